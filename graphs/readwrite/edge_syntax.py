"""Ways to write edges other than in columns: 1-2, a -> b, (1, 2), and lists of neighbours."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from engine.errors import Caution
from engine.tables.cells.rows import LAYOUT_ROWS, text_lines
from engine.tables.strings import Numbering
from engine.tables.unpack import DataFile
from graphs.convert import Arcs
from graphs.readwrite.common import NETWORKX_PREAMBLE

# networkx ends a line with its attributes: a b {'weight': 2}
_LINE_WITH_ATTRIBUTES = re.compile(r"^(?P<ends>[^{\n]*+)(?<=[ \t,;])\{(?P<attributes>'.*)?\}$", re.MULTILINE)
_WEIGHT_ATTRIBUTE = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")

_TUPLE = r"\([^()\n\"]*+\)"  # networkx's label for a vertex of a grid
_ITEM = r""" *+["']?([^,()\[\]{}\n"']++)["']?"""
_LINK = r"(?:<?--?>?|[–—→])"
# Each captures the two ends and any weight.
_EDGE_PATTERNS = [
    rf"({_TUPLE})[ \t,;]({_TUPLE})[ \t,;]*+([^\s,;]*+)",  # (0, 1) (0, 2) 0.5
    rf"[(\[{{]{_ITEM},{_ITEM}(?:,{_ITEM})?[)\]}}],?",  # ('a', 'b', 0.5),
    rf"([^\s,]++) ++{_LINK} ++([^\s,:;]++)(?:(?:: *+| ++)([\d.]++))?;?",  # a -> b 0.5
    rf"(\w++){_LINK}(\w++)(?::([\d.]++))?;?",  # a-b:0.5
]
_ARROW = re.compile("[^<-]-+>|→")
_VERTEX_AND_COLON = re.compile(r"[^\s:,;]+ ?:(\s|$)")
_LABEL = re.compile(rf"{_TUPLE}|[^\s,;]+")


def as_delimited_text(text: str) -> tuple[str, bool]:
    """Return the same lines with each edge in plain cells, and whether the edges were arrows.

    >>> as_delimited_text("1 2 {'weight': 3}")
    ('1 2 3', False)
    >>> as_delimited_text("a -> b")
    ('a\\tb', True)
    """
    if "{" in text:
        text = _LINE_WITH_ATTRIBUTES.sub(_ends_and_weight, text)
    first_lines = _first_data_lines(text)
    for pattern in _EDGE_PATTERNS:
        edge_line = re.compile(rf"^[ \t]*+(?![#%]){pattern}[ \t]*$", re.MULTILINE)
        if first_lines and all(map(edge_line.match, first_lines)):
            with_tabs = edge_line.sub(r"\1\t\2\t\3", text)
            return re.sub(r"(?m)\t$", "", with_tabs), any(map(_ARROW.search, first_lines))
    return text, False


def _ends_and_weight(line: re.Match[str]) -> str:
    weight = _WEIGHT_ATTRIBUTE.search(line["attributes"] or "")
    return line["ends"] + weight[1] if weight else line["ends"]


def read_neighbour_lists(text: str, file: DataFile) -> Arcs | None:
    """Return the arcs of lines like `1: 2 3`, or as networkx saves them. Returns None for any other text."""
    first_lines = _first_data_lines(text)
    has_colons = all(map(_VERTEX_AND_COLON.match, first_lines))
    if not first_lines or not (has_colons or re.match(NETWORKX_PREAMBLE, text)):
        return None
    index_of = Numbering()
    tails: list[int] = []
    heads: list[int] = []
    for line in _data_lines(text):
        labels = _LABEL.findall(line.replace(":", " ", 1) if has_colons else line)
        if not labels:
            continue
        vertex, *neighbours = map(index_of.__getitem__, labels)
        tails += [vertex] * len(neighbours)
        heads += neighbours
        if len(index_of) > file.limits.vertices or len(heads) > file.limits.edges:
            file.check_limit("vertices", len(index_of))
            file.check_limit("edges", len(heads))
    note = Caution("Read each line as a vertex and then its neighbours.")
    return Arcs(list(index_of), np.array(tails, np.intp), np.array(heads, np.intp), notes=[note])


def _data_lines(text: str) -> Iterator[str]:
    """Yield the lines that are neither blank nor comments."""
    return (line for line in text_lines(text) if line.lstrip()[:1] not in ("", "#", "%"))


def _first_data_lines(text: str) -> list[str]:
    return [line.strip() for line in islice(_data_lines(text), LAYOUT_ROWS)]
