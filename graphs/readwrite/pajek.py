"""Pajek's .net. networkx's reader merges vertices that share a label, and needs every vertex listed."""

import re
from array import array

import numpy as np

from engine.errors import Caution, InputError
from engine.phrases import counted
from engine.tables.cells.rows import text_lines
from engine.tables.unpack import DataFile
from graphs.convert import Arcs
from graphs.readwrite.common import ReadOptions, syntax_error

_VERTEX_LINE = re.compile(r'(?P<number>\d+)(?:\s+(?:"(?P<quoted>[^"]*)"|(?P<word>\S+)))?')
_DIRECTED_SECTIONS = {"arcs", "arcslist", "matrix"}
_EDGE_SECTIONS = {"edges", "edgeslist"} | _DIRECTED_SECTIONS
_UNDECLARED = -1


def read(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of the first network in the file."""
    network = _Network(file, options)
    notes = []
    for line_number, line in enumerate(text_lines(file.text()), 1):
        words = line.split()
        if not words or words[0][0] == "%":
            continue
        try:
            if words[0][0] != "*":
                network.read_line(line, words)
            elif not network.start_section(words):
                notes.append(Caution(f"Read the first network only, up to line {line_number}."))
                break
        except InputError:
            raise
        except (ValueError, IndexError, ArithmeticError):
            raise syntax_error(file.name, line_number, line.strip(), "Pajek") from None
    return network.arcs(notes)


class _Network:
    """What has been read so far. A line that is not valid raises whatever indexing or converting it does."""

    def __init__(self, file: DataFile, options: ReadOptions) -> None:
        self._file = file
        self._reads_weights = options.weights
        self._vertex_count = _UNDECLARED
        self._labels: dict[int, str] = {}  # by the vertex's number
        self._ends = array("q")  # tail, head, tail, head…
        self._weights = array("d")
        self._directed = False
        self._has_edge_section = False
        self._section = ""
        self._matrix_entries_read = 0

    def start_section(self, words: list[str]) -> bool:
        """Take a line such as `*Vertices 5`. Returns False if it is past the end of the network."""
        self._section = words[0].removeprefix("*").lower()
        self._matrix_entries_read = 0
        if self._section in _EDGE_SECTIONS:
            self._has_edge_section = True
        elif self._vertex_count >= 0:
            return False
        elif self._section == "vertices":
            self._vertex_count = int(words[1])
            self._file.check_limit("vertices", self._vertex_count)
        return True

    def read_line(self, line: str, words: list[str]) -> None:
        """Take a line of the current section."""
        if self._section == "vertices":
            self._read_vertex(line)
            return
        if self._section == "matrix":
            self._read_matrix_entries(words)
        elif self._section.endswith("list"):
            for neighbour in words[1:]:
                self._ends.extend((int(words[0]), int(neighbour)))
                self._weights.append(1)
        else:
            self._ends.extend((int(words[0]), int(words[1])))
            has_weight = self._reads_weights and len(words) > 2 and not _is_drawing_option(words[2])
            self._weights.append(float(words[2]) if has_weight else 1)
        if self._section in _DIRECTED_SECTIONS:
            self._directed = True
        if len(self._weights) > self._file.limits.edges:
            self._file.check_limit("edges", len(self._weights))

    def arcs(self, notes: list[Caution]) -> Arcs:
        """Return the whole network. A vertex that is not listed is labelled by its number."""
        n = self._vertex_count
        stops_among_vertices = 0 < len(self._labels) < n and not self._has_edge_section
        if n < 0 or stops_among_vertices:
            raise InputError(
                f"{self._file.name} is cut short: it stops before its list of edges. Download it again."
            )
        first = 0 if 0 in self._labels else 1  # networkx may number the vertices from 0
        numbers = range(first, first + n)
        ends = np.array(self._ends, np.intp)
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
            notes=notes,
        )

    def _read_vertex(self, line: str) -> None:
        match = _VERTEX_LINE.match(line.strip())
        if not match:
            raise ValueError("a vertex starts with its number")
        self._labels[int(match["number"])] = match["quoted"] or match["word"] or match["number"]

    def _read_matrix_entries(self, words: list[str]) -> None:
        for entry, word in enumerate(words, self._matrix_entries_read):  # a row may span several lines
            if weight := float(word):
                row, column = divmod(entry, self._vertex_count)
                self._ends.extend((row + 1, column + 1))
                self._weights.append(weight)
        self._matrix_entries_read += len(words)


def _is_drawing_option(word: str) -> bool:
    """Return whether the word after an edge's ends starts options such as `c Blue`, and is no weight."""
    return word[0].isalpha() and word.lower() not in ("nan", "inf")
