"""Read GML. networkx's reader refuses repeated edges, repeated labels and accents, which real files have."""

import html
import re

from engine.errors import InputError
from engine.files import DataFile
from graphs.convert import Arcs
from graphs.readwrite.collector import ArcCollector
from graphs.readwrite.common import ReadOptions, syntax_error
from graphs.readwrite.counting import check_markers

_TOKEN = re.compile(
    r"\s*+(?:#.*+"  # a comment
    r"|(?P<closing>\])"
    r'|(?P<key>[\w.-]++)\s*+(?:(?P<opening>\[)|"(?P<string>[^"]*+)"|(?P<word>[^\s\[\]"]++))'
    r"|(?P<stray>\S++)|$)"
)
# networkx writes the repr of NumPy 2's numbers, in capitals.
_NUMPY_NUMBER = re.compile(r"np\.(?:float|u?int)\d*\((.*)\)", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,30};")


def read(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of the first `graph [ node [ … ] edge [ … ] ]` in the file."""
    text = file.text()
    check_markers(text, file, vertex=r"node\s*\[", edge=r"edge\s*\[")
    collector = ArcCollector(file, options)
    open_blocks: list[str] = []  # their keys, from the outermost
    fields: dict[str, str] = {}  # of the node or edge that is open
    for token in _TOKEN.finditer(text):
        closing, key, opening, string, word, stray = token.groups()
        if stray or (closing and not open_blocks):
            raise syntax_error(file.name, text.count("\n", 0, token.end()) + 1, stray or closing, "GML")
        if opening:
            open_blocks.append(key.lower())
            if len(open_blocks) == 2:
                fields = {}
        elif closing:
            if open_blocks == ["graph", "node"]:
                collector.add_vertex(fields.pop("id", None), fields)
            elif open_blocks == ["graph", "edge"]:
                collector.add_edge(fields.pop("source", None), fields.pop("target", None), fields)
            elif open_blocks == ["graph"]:
                return collector.arcs()
            open_blocks.pop()
        elif key and len(open_blocks) == 2:
            lower_key = key.lower()
            is_structure = lower_key in (("source", "target") if open_blocks[1] == "edge" else ("id",))
            value = word or _ENTITY.sub(_unescape, string)
            if "(" in value and (number := _NUMPY_NUMBER.fullmatch(value)):
                value = number[1]
            fields[lower_key if is_structure else key] = value  # an attribute keeps the case of its name
        elif key and open_blocks == ["graph"] and key.lower() == "directed":
            collector.directed = word == "1"
    raise InputError(f"{file.name} is cut short: a [ of its GML is never closed. Download or save it again.")


def _unescape(entity: re.Match[str]) -> str:
    """Return the character for one HTML entity.

    On a whole label, html.unescape would also change R&copy to R©.
    """
    return html.unescape(entity[0])
