"""Parse and format typed edges: 1-2 2-3, a chain 1-2-3, a weight 1-2:0.5, pairs {1,2}, or a lone vertex 7."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from engine.errors import InputError, Message, Parameter

_DASHES = r"\-–—−"
_WORD = re.compile(rf"""[^\s,;:(){{}}\[\]"<>{_DASHES}]+""")
_QUOTED = re.compile(r""""([^"]+)"|'([^']+)'|“([^”]+)”""")
_BETWEEN_ITEMS = re.compile(r"[\s,;]*")
_LINK = re.compile(rf"\s*<?[{_DASHES}]{{1,2}}>?\s*")
_OPENING_BRACKETS = re.compile(r"[\s,;]*(?:[({\[]\s*)+")
_BETWEEN_ENDS = re.compile(r"\s*,\s*|\s+")
_CLOSING_BRACKETS = re.compile(r"(?:\s*[)}\]])+")
_DECIMAL = re.compile(r"\d*\.\d+")
# A decimal comma is matched so that it can be refused. Otherwise its digits would be read as a vertex.
_WEIGHT = re.compile(r"\s*:\s*(?P<number>[^\s,;)}\]]*(?:,\d+(?![^\s,;]))?)")


@dataclass(frozen=True)
class TypedGraph:
    """Hold the edges and vertices that a typed text names, in the order of the text."""

    edges: list[tuple[str, str, float | None]]  # two labels, and any weight
    vertices: list[str]  # those typed alone


def parse(text: str, field: str, labels: Sequence[str] = ()) -> TypedGraph:
    """Return the edges and vertices in `text`, which is the value of the parameter `field`.

    Existing `labels` are recognised whole, even with spaces or hyphens in them.

    >>> parse("New York-Rome:2", "add", ["New York", "Rome"]).edges
    [('New York', 'Rome', 2.0)]
    """
    scanner = _Scanner(text, field, labels)
    edges: list[tuple[str, str, float | None]] = []
    vertices = []
    while chain := scanner.read_chain():
        weight = scanner.read_weight() if len(chain) > 1 else None
        scanner.take(_CLOSING_BRACKETS)
        edges += [(tail, head, weight) for tail, head in pairwise(chain)]
        if len(chain) == 1:
            vertex = chain[0]
            if _DECIMAL.fullmatch(vertex) and vertex not in labels:
                raise InputError(f"{vertex} looks like a weight. Put it after a colon: 1-2:{vertex}.", field)
            vertices.append(vertex)
    return TypedGraph(edges, vertices)


def format_edges(graph: TypedGraph, *, quote_all: bool = False) -> str:
    """Return a text that `parse` reads as these edges and vertices.

    `quote_all` is for a graph with dashes in its labels, where a-b may be an edge or a vertex.

    >>> format_edges(TypedGraph([("1", "New York", 0.5)], ["7"]))
    '1-"New York":0.5 7'
    """

    def name(label: str) -> str:
        if label.isalnum() and not quote_all:
            return label
        return f"'{label}'" if '"' in label else f'"{label}"'

    edges = [
        f"{name(u)}-{name(v)}" + ("" if weight is None else f":{weight!r}") for u, v, weight in graph.edges
    ]
    return " ".join([*edges, *map(name, graph.vertices)])


class _Scanner:
    """Read labels, links and weights from typed edges, from left to right.

    A link is the dash or arrow between two labels. `field` is the parameter that errors point to, and
    `labels` are the names of the existing vertices.
    """

    def __init__(self, text: str, field: str, labels: Sequence[str]) -> None:
        self._text = text
        self._field = field
        self._position = 0
        self._labels = set(labels)
        self._longest_label = max(map(len, labels), default=0)
        # A label may be typed in another letter case, unless that matches several labels.
        self._label_by_casefold: dict[str, str | None] = {}
        for label in labels:
            key = label.casefold()
            self._label_by_casefold[key] = None if key in self._label_by_casefold else label

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Move past `pattern` and return the match if it comes next. Otherwise stay, and return None."""
        if match := pattern.match(self._text, self._position):
            self._position = match.end()
        return match

    def read_chain(self) -> list[str]:
        """Read the next chain 1-2-3, bracketed pair or lone vertex. Return its labels, or [] at the end."""
        in_brackets = self.take(_OPENING_BRACKETS)
        self.take(_BETWEEN_ITEMS)
        if self._position == len(self._text):
            return []
        chain = [self._read_label()]
        while self._take_link():
            chain.append(self._read_label())
        if in_brackets and len(chain) == 1 and self.take(_BETWEEN_ENDS):
            chain.append(self._read_label())
            if not _CLOSING_BRACKETS.match(self._text, self._position):
                raise self._error("a bracket holds just the two ends of an edge")
        self.take(_CLOSING_BRACKETS)
        return chain

    def read_weight(self) -> float | None:
        """Read a colon and the number after it. Return None if no colon comes next."""
        match = self.take(_WEIGHT)
        if not match:
            return None
        try:
            return float(match["number"].replace("−", "-"))
        except ValueError:
            self._position = match.start()
            raise self._error("a weight is a number with a decimal point") from None

    def _take_link(self) -> bool:
        """Move past the dash or arrow between two labels, and return whether there was one."""
        match = self.take(_LINK)
        if not match:
            return False
        link = match[0]
        if len(link) > 1 and link.endswith("-") and self._labels_at(self._position - 1):
            self._position -= 1  # the last dash is a label's minus sign
            return not link[:-1].isspace()
        return True

    def _read_label(self) -> str:
        """Read a quoted name, or else the longest existing label, or else a word."""
        if quoted := self.take(_QUOTED):
            return quoted[1] or quoted[2] or quoted[3]
        if candidates := self._labels_at(self._position):
            *shorter_ends, end = candidates
            if any(self._has_edge_reaching(shorter_end, end) for shorter_end in shorter_ends):
                raise self._error('it reads in two ways, so put each name in "double quotes"')
            self._position = end
            return candidates[end]
        if word := self.take(_WORD):
            return word[0]
        raise self._error("a vertex should come here")

    def _has_edge_reaching(self, start: int, end: int) -> bool:
        """Return whether a link at offset `start` is followed by a label that reaches offset `end`."""
        link = _LINK.match(self._text, start)
        return link is not None and any(label_end >= end for label_end in self._labels_at(link.end()))

    def _labels_at(self, start: int) -> dict[int, str]:
        """Return the existing labels that match whole words from offset `start`.

        The keys are the offsets at which the labels end, in ascending order.
        """
        labels = {}
        for end in range(start + 1, min(start + self._longest_label, len(self._text)) + 1):
            piece = self._text[start:end]
            label = piece if piece in self._labels else self._label_by_casefold.get(piece.casefold())
            if label is not None and not _WORD.match(self._text, end):
                labels[end] = label
        return labels

    def _error(self, cause: str) -> InputError:
        """Return an InputError that quotes the text at the current position, and gives the `cause`."""
        rest = self._text[self._position :]
        where = repr(rest[:20]) if rest else "its end"
        advice = "Write edges like 1-2 2-3, or 1-2:0.5 with a weight."
        message = Message("Cannot read ", Parameter(self._field), f" at {where}: {cause}. {advice}")
        return InputError(message, self._field)
