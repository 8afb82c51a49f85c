"""Going through the elements of GraphML or GEXF one by one: a tree would take many times the file's size."""

from collections.abc import Callable
from dataclasses import dataclass
from xml.parsers import expat

from engine.errors import InputError
from engine.files import DataFile
from graphs.readwrite.counting import check_markers


@dataclass(slots=True)
class Element:
    """An XML element, without its children."""

    tag: str  # without a namespace
    attributes: dict[str, str]
    fields: dict[str, str]  # for the reader to fill from the children
    text: str = ""  # since the last tag inside it


def stream_elements(
    file: DataFile, format_name: str, read_element: Callable[[Element, list[Element]], None]
) -> None:
    """Call `read_element` at the end of each element, with its ancestors from the outermost."""
    text = file.text().lstrip()
    check_markers(text, file, vertex=r"<node\s+id", edge=r"<edge\s")
    ancestors: list[Element] = []
    pieces: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        ancestors.append(Element(tag.rpartition(":")[2], attributes, {}))
        pieces.clear()

    def end(_tag: str) -> None:
        element = ancestors.pop()
        element.text = "".join(pieces)
        pieces.clear()
        read_element(element, ancestors)

    def refuse_entity(*_declaration: object) -> None:
        # Entities can expand without bound.
        raise InputError(f"{file.name} declares XML entities, which are not read. Save it without them.")

    parser = expat.ParserCreate("utf-8")  # the text is decoded already, whatever encoding it declares
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = pieces.append
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(
            f"{file.name} is cut short or is not valid {format_name}: {error}. Mend it, or download it again."
        ) from None
