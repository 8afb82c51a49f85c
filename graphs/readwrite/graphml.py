"""GraphML, as a stream: a tree of the whole file would take many times its size."""

from xml.parsers import expat

from engine.errors import InputError
from engine.tables.unpack import DataFile
from graphs.convert import Arcs
from graphs.readwrite.collector import ArcCollector
from graphs.readwrite.common import ReadOptions, entity_error
from graphs.readwrite.counting import check_markers

_YED_LABEL_DEPTH = 6  # at most so many elements lie between a node and yEd's label for it


# Its tag without a namespace, its XML attributes, and the fields from the <data> elements inside it.
_Element = tuple[str, dict[str, str], dict[str, str]]


def read(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of a GraphML file."""
    text = file.text().lstrip()
    check_markers(text, file, vertex=r"<node\s+id", edge=r"<edge\s")
    collector = ArcCollector(file, options)
    handler = _Handler(collector, file.name)
    parser = expat.ParserCreate("utf-8")  # the text is decoded already, whatever encoding it declares
    parser.buffer_text = True
    parser.StartElementHandler = handler.start_element
    parser.EndElementHandler = handler.end_element
    parser.CharacterDataHandler = handler.text_pieces.append
    parser.EntityDeclHandler = handler.refuse_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(
            f"{file.name} is cut short or is not valid GraphML: {error}. Mend it, or download it again."
        ) from None
    return collector.arcs()


class _Handler:
    """Passes nodes and edges to the collector as expat meets them."""

    def __init__(self, collector: ArcCollector, file_name: str) -> None:
        self.text_pieces: list[str] = []  # since the last tag
        self._collector = collector
        self._file_name = file_name
        self._field_names: dict[str, str] = {}  # by the id of their <key>
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self._open: list[_Element] = []  # from the outermost
        self._keeps_spaces = False  # around a value; otherwise they are taken for indentation

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        """Open an element, and take in what its XML attributes declare."""
        tag = tag.rpartition(":")[2]
        self._open.append((tag, attributes, {}))
        self.text_pieces.clear()
        if tag == "graphml":
            self._keeps_spaces = attributes.get("xml:space") == "preserve"
        elif tag == "key":
            if "attr.name" in attributes or "yfiles.type" not in attributes:
                key_id = attributes.get("id", "")
                self._field_names[key_id] = attributes.get("attr.name", key_id)
        elif tag == "hyperedge":
            raise InputError(f"{self._file_name} has hyperedges. Save it with edges that join two vertices.")
        elif attributes.get("edgedefault") == "directed" or attributes.get("directed") == "true":
            self._collector.directed = True

    def end_element(self, _tag: str) -> None:
        """Close the innermost element, and pass on the node, edge or value that it holds."""
        tag, attributes, fields = self._open.pop()
        text = "".join(self.text_pieces)
        if not self._keeps_spaces:
            text = text.strip()
        self.text_pieces.clear()
        if tag == "node":
            self._collector.add_vertex(attributes.get("id"), self._defaults["node"] | fields)
        elif tag == "edge":
            fields = self._defaults["edge"] | fields
            self._collector.add_edge(attributes.get("source"), attributes.get("target"), fields)
        elif not text or not self._open:
            return
        elif tag == "data":
            key_id = attributes.get("key", "")
            if name := self._field_names.get(key_id, key_id):
                _, _, parent_fields = self._open[-1]
                parent_fields[name] = text
        elif tag == "default":
            _, key_attributes, _ = self._open[-1]
            self._set_default(key_attributes, text)
        elif tag == "NodeLabel":  # yEd keeps the label inside its drawing of the vertex
            for outer_tag, _, outer_fields in self._open[-_YED_LABEL_DEPTH:]:
                if outer_tag == "node":
                    outer_fields.setdefault("label", text)

    def refuse_entity(self, *_declaration: object) -> None:
        """Refuse the file, since entities can expand without bound."""
        raise entity_error(self._file_name)

    def _set_default(self, key_attributes: dict[str, str], value: str) -> None:
        name = self._field_names.get(key_attributes.get("id", ""))
        for tag, defaults in self._defaults.items():
            if name and key_attributes.get("for", "all") in (tag, "all"):
                defaults[name] = value
