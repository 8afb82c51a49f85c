"""Edges as people type them: 1-2 2-3, a chain 1-2-3, a weight 1-2:0.5, pairs {1,2}, or a lone vertex 7."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import InputError

_DASHES = r"\-–—−"
_WORD = re.compile(rf"""[^\s,;:(){{}}\[\]"<>{_DASHES}]+""")
_QUOTED = re.compile(r""""([^"]+)"|'([^']+)'|“([^”]+)”""")
_BETWEEN = re.compile(r"[\s,;]*")
_LINK = re.compile(rf"\s*<?[{_DASHES}]{{1,2}}>?\s*")
_OPEN = re.compile(r"[\s,;]*(?:[({\[]\s*)+")
_COMMA = re.compile(r"\s*,\s*|\s+")
_CLOSE = re.compile(r"(?:\s*[)}\]])+")
_DECIMAL = re.compile(r"\d*\.\d+")
_WEIGHT = re.compile(r"\s*:\s*([^\s,;)}\]]*)(,\d+(?![^\s,;]))?")


@dataclass(frozen=True)
class Typed:
    edges: list[tuple[str, str, float | None]]
    vertices: list[str]  # those typed alone


def parse(text: str, field: str, labels: Sequence[str] = ()) -> Typed:
    """What `text` names. Existing `labels` are recognised whole, even with spaces or hyphens in them.

    >>> parse("New York-Rome:2", "add", ["New York", "Rome"]).edges
    [('New York', 'Rome', 2.0)]
    """
    reader, typed = _Reader(text, field, labels), Typed([], [])
    while True:
        bracket = reader.take(_OPEN)
        reader.take(_BETWEEN)
        if reader.at == len(text):
            return typed
        chain = [reader.name()]
        while reader.link():
            chain.append(reader.name())
        if bracket and len(chain) == 1 and reader.take(_COMMA):
            chain.append(reader.name())
            if not _CLOSE.match(text, reader.at):
                raise reader.confused("a bracket holds just the two ends of an edge")
        reader.take(_CLOSE)
        weight = reader.weight() if len(chain) > 1 else None
        reader.take(_CLOSE)
        typed.edges.extend((chain[i], chain[i + 1], weight) for i in range(len(chain) - 1))
        if len(chain) == 1:
            if _DECIMAL.fullmatch(chain[0]) and chain[0] not in reader.labels:
                raise InputError(
                    f"{chain[0]} looks like a weight. Put it after a colon: 1-2:{chain[0]}.", field
                )
            typed.vertices.append(chain[0])


class _Reader:
    def __init__(self, text: str, field: str, labels: Sequence[str]) -> None:
        self.text, self.field, self.at = text, field, 0
        self.labels = set(labels)
        self.longest = max(map(len, labels), default=0)
        self.folded: dict[str, str | None] = {}  # a label in another case will do, if only one fits
        for label in labels:
            key = label.casefold()
            self.folded[key] = None if key in self.folded else label

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def link(self) -> bool:
        match = self.take(_LINK)
        if match and len(match[0]) > 1 and match[0][-1] == "-" and self._known(self.at - 1):
            self.at -= 1  # the last dash is a label's minus sign
            return not match[0][:-1].isspace()
        return bool(match)

    def name(self) -> str:
        if quoted := self.take(_QUOTED):
            return quoted[1] or quoted[2] or quoted[3]
        if known := self._known(self.at):
            stop, label = known[-1]
            for earlier, _ in known[:-1]:
                link = _LINK.match(self.text, earlier)
                if link and any(end >= stop for end, _ in self._known(link.end())):
                    raise self.confused('it reads in two ways, so put each name in "double quotes"')
            self.at = stop
            return label
        if word := self.take(_WORD):
            return word[0]
        raise self.confused("a vertex should come here")

    def weight(self) -> float | None:
        start = self.at
        if not (match := self.take(_WEIGHT)):
            return None
        try:
            return float(match[1].replace("−", "-") + (match[2] or ""))
        except ValueError:
            self.at = start
            raise self.confused("a weight is a number with a decimal point") from None

    def _known(self, start: int) -> list[tuple[int, str]]:
        """The labels that begin here and stop at the end of a word, each after where it stops."""
        found = []
        for stop in range(start + 1, min(start + self.longest, len(self.text)) + 1):
            piece = self.text[start:stop]
            label = piece if piece in self.labels else self.folded.get(piece.casefold())
            if label is not None and not _WORD.match(self.text, stop):
                found.append((stop, label))
        return found

    def confused(self, cause: str) -> InputError:
        place = repr(self.text[self.at : self.at + 20]) if self.at < len(self.text) else "its end"
        return InputError(
            f"Cannot read {self.field} at {place}: {cause}. Write edges like 1-2 2-3, or 1-2:0.5 with a "
            "weight.",
            self.field,
        )
