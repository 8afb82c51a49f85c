"""The sections of a Pajek file, each under a heading such as `*Vertices 5` or `*Arcs :2 "trade"`.

A project file holds several networks, and partitions and vectors whose own *Vertices starts no network.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.files.rows import text_blocks

EDGE_SECTIONS = {"edges", "edgeslist", "arcs", "arcslist", "matrix"}
VERTEX_DATA_SECTIONS = {"partition", "vector", "permutation"}

_HEADING = re.compile(r"^[^\S\n]*\*(?P<kind>[A-Za-z]+)(?P<rest>.*)\n?", re.MULTILINE)
_RELATION = re.compile(r"\s*:\s*(?P<number>\d+)(?P<name>.*)")


@dataclass(frozen=True)
class Section:
    """A heading. The text above the first one is a section with a blank kind."""

    kind: str = ""  # in lower case, without the star
    line: int = 0
    network: int = 0  # how many networks have begun, this one included
    name: str = ""
    relation: str = ""  # its number, in a section of edges
    sizes: tuple[int, ...] = ()  # after *Vertices


class Piece(NamedTuple):
    """Some consecutive lines of a section."""

    section: Section
    first_line: int
    lines: str


def pieces(text: str) -> Iterator[Piece]:
    """Yield the text without its headings, in short pieces. Each section has at least one."""
    section = Section()
    line = 1
    for block in text_blocks(text):
        start = 0
        for heading in _HEADING.finditer(block) if "*" in block else ():
            yield Piece(section, line, block[start : heading.start()])
            line += block.count("\n", start, heading.start())
            section = _next_section(section, heading, line)
            line += 1
            start = heading.end()
        yield Piece(section, line, block[start:])
        line += block.count("\n", start)


def _next_section(previous: Section, heading: re.Match[str], line: int) -> Section:
    kind = heading["kind"].lower()
    rest = heading["rest"].partition("%")[0]
    section = Section(kind, line, previous.network, name=rest.strip().strip('"'))
    if kind in EDGE_SECTIONS:
        relation = _RELATION.match(rest)
        number, name = (relation["number"], relation["name"].strip().strip('"')) if relation else ("", "")
        return replace(section, network=max(previous.network, 1), name=name, relation=number)
    if kind != "vertices":
        return section
    sizes = tuple(int(size) for size in re.findall(r"\d{1,30}", rest))
    if previous.kind in VERTEX_DATA_SECTIONS and not previous.sizes:
        return replace(previous, sizes=sizes or (0,))
    return replace(section, network=previous.network + 1, sizes=sizes)
