"""Read Pajek's .net and .paj files.

A file consists of sections, each under a heading such as `*Vertices 5` or `*Arcs :2 "trade"`. A project file
holds several networks, and also partitions and vectors, whose own *Vertices line does not start a network.
networkx's reader is not used, because it merges vertices that share a label and needs each vertex to be
listed.
"""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import filterfalse, groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from engine.errors import Caution, InputError
from engine.files import DataFile
from engine.files.rows import text_blocks
from engine.phrases import counted, listed, quoted
from graphs.convert import Arcs
from graphs.readwrite.common import ReadOptions, syntax_error
from graphs.readwrite.counting import words_per_line

_EDGE_SECTIONS = {"edges", "edgeslist", "arcs", "arcslist", "matrix"}
_VERTEX_DATA_SECTIONS = {"partition", "vector", "permutation"}

_HEADING = re.compile(r"^[^\S\n]*\*(?P<kind>[A-Za-z]+)(?P<rest>.*)\n?", re.MULTILINE)
_RELATION = re.compile(r"\s*:\s*(?P<number>\d+)(?P<name>.*)")

_VERTEX_LINE = re.compile(r'(?P<number>\d+)(?:\s+(?:"(?P<quoted>[^"]*)"|(?P<word>\S+)))?')
_PLAIN_EDGES = re.compile(
    r"(?:[ \t\n]*+[0-9]{1,9}+[ \t]++[0-9]{1,9}+(?:[ \t]++[-0-9.]++)?+[ \t]*+(?:\n|\Z))*+\n*+"
)
_DIRECTED_SECTIONS = {"arcs", "arcslist", "matrix"}


@dataclass(frozen=True)
class _Section:
    """Describe a section's heading. The text above the first heading is a section with a blank kind."""

    kind: str = ""  # in lower case, without the star
    line: int = 0
    network: int = 0  # how many networks have begun, this one included
    name: str = ""
    relation: str = ""  # its number, in a section of edges
    sizes: tuple[int, ...] = ()  # after *Vertices


class _Chunk(NamedTuple):
    """Hold some consecutive lines of one section as a single text, and the number of the first line."""

    section: _Section
    first_line: int
    lines: str


def _chunks(text: str) -> Iterator[_Chunk]:
    """Split a Pajek text into runs of lines, and yield each with the section that it belongs to.

    A heading is a line such as `*Edges`. It starts a section, and is itself in no chunk. A long section comes
    as several chunks of up to about BLOCK_CHARACTERS each, to save memory, and an empty section as one empty
    chunk.
    """
    section = _Section()
    line = 1
    for block in text_blocks(text):
        start = 0
        for heading in _HEADING.finditer(block) if "*" in block else ():
            yield _Chunk(section, line, block[start : heading.start()])
            line += block.count("\n", start, heading.start())
            section = _next_section(section, heading, line)
            line += 1
            start = heading.end()
        yield _Chunk(section, line, block[start:])
        line += block.count("\n", start)


def _next_section(previous: _Section, heading: re.Match[str], line: int) -> _Section:
    """Return the section that the `heading` on this `line` starts, given the `previous` section.

    The *Vertices line of a partition or vector continues that section, and starts no network.
    """
    kind = heading["kind"].lower()
    rest = heading["rest"].partition("%")[0]
    section = _Section(kind, line, previous.network, name=rest.strip().strip('"'))
    if kind in _EDGE_SECTIONS:
        relation = _RELATION.match(rest)
        number, name = (relation["number"], relation["name"].strip().strip('"')) if relation else ("", "")
        return replace(section, network=max(previous.network, 1), name=name, relation=number)
    if kind != "vertices":
        return section
    sizes = tuple(int(size) for size in re.findall(r"\d{1,30}", rest))
    if previous.kind in _VERTEX_DATA_SECTIONS and not previous.sizes:
        return replace(previous, sizes=sizes or (0,))
    return replace(section, network=previous.network + 1, sizes=sizes)


def read(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of the first network in the file, with its partitions and vectors as attributes."""
    text = file.text()
    if len(text) > 2 * file.limits.edges:
        _check_size(text, file)
    network = _Network(file, options)
    for section, chunks in groupby(_chunks(text), attrgetter("section")):
        if section.network > 1:
            network.notes.append(Caution(f"Read the first network only, up to line {section.line}."))
            break
        network.read_section(section, chunks)
    return network.arcs()


def _check_size(text: str, file: DataFile) -> None:
    """Raise an InputError if the file's first network has more vertices or edges than the limits.

    Counting them is far quicker than reading them.
    """
    edge_count = 0
    for section, _, lines in _chunks(text):
        if section.network > 1:
            return
        if section.kind == "vertices":
            file.check_limit("vertices", section.sizes[0] if section.sizes else 0)
        elif section.kind == "matrix":
            words = lines.split() if "%" not in lines and "#" not in lines else []
            zeros = sum(words.count(word) for word in set(words) if not word.strip("-+.0eE"))
            edge_count += len(words) - zeros
        elif section.kind in _EDGE_SECTIONS:
            word_counts = words_per_line(lines)
            neighbour_counts = word_counts[word_counts > 1] - 1
            is_list = section.kind.endswith("list") and ":" not in lines
            edge_count += int(neighbour_counts.sum()) if is_list else len(neighbour_counts)
        file.check_limit("edges", edge_count)


class _Network:
    """Accumulate the vertices, edges and attributes of a Pajek network, section by section."""

    def __init__(self, file: DataFile, options: ReadOptions) -> None:
        self.notes: list[str] = []
        self._file = file
        self._reads_weights = options.weights
        self._sizes: tuple[int, ...] = ()  # the vertices, and in a two-mode network those of the first mode
        self._labels: dict[int, str] = {}  # by the vertex's number
        self._vertex_data: dict[str, list[str]] = {}  # by the name of the partition or vector
        self._ends = array("q")  # tail, head, tail, head…
        self._weights = array("d")
        self._directed = False
        self._has_edge_section = False
        self._relations: dict[str, str] = {}  # their names, by number
        self._matrix_count = 0

    def read_section(self, section: _Section, chunks: Iterator[_Chunk]) -> None:
        """Add the vertices, edges or vertex data in the `chunks` of one section to the network.

        The lines of an unknown section are skipped, with a warning.
        """
        if section.kind in ("edges", "arcs"):
            chunks = filterfalse(self._read_plain_edges, chunks)
        lines = _numbered_lines(chunks)
        if section.kind in _VERTEX_DATA_SECTIONS:
            self._vertex_data.setdefault(section.name or section.kind, []).extend(line for _, line in lines)
        elif section.kind == "vertices":
            self._sizes = section.sizes
            self._file.check_limit("vertices", self._sizes[0] if self._sizes else 0)
            self._read_lines(section, lines)
        elif section.kind in _EDGE_SECTIONS:
            self._read_edge_section(section, lines)
        elif skipped := [line for _, line in lines]:
            location = f"under *{section.kind}" if section.kind else "above the network"
            amount = counted(len(skipped), "line")
            self.notes.append(Caution(f"Skipped {amount} {location}, starting {quoted(skipped[0])}."))

    def arcs(self) -> Arcs:
        """Return the whole network. A vertex that is not listed is labelled by its number."""
        ends = np.array(self._ends, np.intp)
        first = 0 if 0 in self._labels else 1  # networkx may number the vertices from 0
        if self._sizes:
            n = self._sizes[0]
        else:
            n = max(self._labels, default=int(ends.max(initial=0))) + 1 - first
            self._file.check_limit("vertices", n)
            self.notes.append(f"No count follows *Vertices, so the highest number gave it: {n:,}.")
        if not self._has_edge_section and (not n or 0 < len(self._labels) < n):
            raise InputError(
                f"{self._file.name} is cut short, or holds no network: it stops before its list of edges. "
                "Download it again, or give the .net file."
            )
        numbers = range(first, first + n)
        out_of_range = ends[(ends < numbers.start) | (ends >= numbers.stop)][:1].tolist()
        out_of_range += [number for number in self._labels if number not in numbers]
        if out_of_range:
            raise InputError(
                f"{self._file.name} declares {counted(n, 'vertex', 'vertices')}, but uses the number "
                f"{out_of_range[0]}. Correct the count after *Vertices, and number them from 1."
            )
        weights = np.array(self._weights)
        return Arcs(
            [self._labels.get(number) or str(number) for number in numbers],
            tails=ends[0::2] - first,
            heads=ends[1::2] - first,
            weights=None if (weights == 1).all() else weights,
            directed=self._directed,
            attributes={name: values for name, values in self._vertex_data.items() if len(values) == n},
            notes=[*self.notes, *self._notes_on_content(n)],
        )

    def _notes_on_content(self, n: int) -> list[Caution]:
        notes = []
        if len(self._relations) > 1:
            names = listed(list(self._relations.values()))
            notes.append(
                Caution(
                    f"Merged {len(self._relations):,} relations into one graph: {names}. "
                    "To study one, save it alone."
                )
            )
        if wrong_length := [name for name, values in self._vertex_data.items() if len(values) != n]:
            notes.append(Caution(f"Did not use {listed(wrong_length)}, for want of one value per vertex."))
        return notes

    def _read_edge_section(self, section: _Section, lines: Iterator[tuple[int, str]]) -> None:
        self._has_edge_section = True
        edges_before = len(self._weights)
        if section.kind == "matrix":
            self._matrix_count += 1
            is_two_mode = self._read_matrix(section, lines)
            relation = section.relation or str(self._matrix_count)
        else:
            self._read_lines(section, lines)
            is_two_mode = False
            relation = section.relation
        has_edges = len(self._weights) > edges_before
        if relation and (has_edges or section.name):
            self._relations[relation] = section.name or self._relations.get(relation, relation)
        if has_edges and section.kind in _DIRECTED_SECTIONS and not is_two_mode:
            self._directed = True

    def _read_lines(self, section: _Section, lines: Iterator[tuple[int, str]]) -> None:
        """Add the vertex or the edges on each numbered line. A malformed line raises an InputError."""
        limits = self._file.limits
        is_vertex, is_list = section.kind == "vertices", section.kind.endswith("list")
        for line_number, line in lines:
            try:
                if is_vertex:
                    self._read_vertex(line)
                else:
                    self._read_edges(line.split(), is_list)
            except (ValueError, IndexError, ArithmeticError):
                raise syntax_error(self._file.name, line_number, line, "Pajek") from None
            if len(self._weights) > limits.edges or len(self._labels) > limits.vertices:
                self._file.check_limit("edges", len(self._weights))
                self._file.check_limit("vertices", len(self._labels))

    def _read_plain_edges(self, chunk: _Chunk) -> bool:
        """Add a chunk's edges all at once and return True, if each line is just two ends and any weight.

        Otherwise add nothing and return False, so that the chunk is read line by line.
        """
        if not chunk.lines.strip() or not _PLAIN_EDGES.fullmatch(chunk.lines):
            return False
        try:
            rows = np.loadtxt(chunk.lines.split("\n"), ndmin=2)
        except ValueError:  # only some of the lines have a weight
            return False
        has_weights = self._reads_weights and rows.shape[1] == 3
        self._ends.frombytes(rows[:, :2].astype(np.int64).tobytes())
        self._weights.frombytes((rows[:, 2] if has_weights else np.ones(len(rows))).tobytes())
        self._file.check_limit("edges", len(self._weights))
        return True

    def _read_vertex(self, line: str) -> None:
        match = _VERTEX_LINE.match(line)
        if not match:
            raise ValueError("a vertex starts with its number")
        self._labels[int(match["number"])] = match["quoted"] or match["word"] or match["number"]

    def _read_edges(self, words: list[str], is_list: bool) -> None:
        """Add the edge in a line's `words`; or with `is_list`, edges from the first word to the others."""
        if words[0].endswith(":"):  # as in 2: 5 7, an edge of the second relation
            relation = words.pop(0).removesuffix(":")
            self._relations.setdefault(relation, relation)
        if is_list:
            for neighbour in words[1:]:
                self._ends.extend((int(words[0]), int(neighbour)))
                self._weights.append(1)
        else:
            self._ends.extend((int(words[0]), int(words[1])))
            has_weight = self._reads_weights and len(words) > 2 and not _is_drawing_option(words[2])
            self._weights.append(float(words[2]) if has_weight else 1)

    def _read_matrix(self, section: _Section, lines: Iterator[tuple[int, str]]) -> bool:
        """Add an edge for each nonzero entry of a *Matrix section, whose rows may span several lines.

        Return whether it is a two-mode matrix, whose rows and columns are two separate sets of vertices.
        """
        positions = array("q")  # of the entries that are not 0, counted row by row
        entry_count = 0
        for line_number, line in lines:
            try:
                entries = np.array(line.split(), float)
            except ValueError:
                raise syntax_error(self._file.name, line_number, line, "Pajek") from None
            nonzero = np.flatnonzero(entries)
            positions.extend((nonzero + entry_count).tolist())
            self._weights.extend(entries[nonzero].tolist())
            self._file.check_limit("edges", len(self._weights))
            entry_count += len(entries)
        if not entry_count:
            return False

        n = self._sizes[0] if self._sizes else len(self._labels) or round(entry_count**0.5)
        is_two_mode = len(self._sizes) > 1 and 0 < self._sizes[1] < n and entry_count != n * n
        height = self._sizes[1] if is_two_mode else n
        width = n - height if is_two_mode else n
        if entry_count != height * width:
            raise InputError(
                f"{self._file.name}, line {section.line}: the matrix should be {height:,}×{width:,}, but has "
                f"{counted(entry_count, 'entry', 'entries')}. Correct the counts after *Vertices, "
                "or download the file again if it is cut short."
            )
        rows, columns = np.divmod(np.array(positions, np.intp), width)
        first = 0 if 0 in self._labels else 1
        self._ends.extend((np.column_stack([rows, columns + n - width]) + first).ravel().tolist())
        self._sizes = self._sizes or (n,)
        if is_two_mode:
            self.notes.append(
                f"Read a two-mode matrix, which joins {height:,} vertices to the other {width:,}."
            )
        return is_two_mode


def _numbered_lines(chunks: Iterator[_Chunk]) -> Iterator[tuple[int, str]]:
    """Yield the lines that are neither blank nor comments, stripped, with their numbers."""
    for chunk in chunks:
        for number, line in enumerate(map(str.strip, chunk.lines.split("\n")), chunk.first_line):
            if line and line[0] not in "%#":
                yield number, line


def _is_drawing_option(word: str) -> bool:
    """Return whether the word after an edge's ends starts an option such as `c Blue`, not a weight."""
    return word[0].isalpha() and word.lower() not in ("nan", "inf")
