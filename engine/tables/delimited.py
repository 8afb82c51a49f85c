"""Text to rows of cells: which separator it uses, and which of its lines are comments."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from engine.errors import InputError
from engine.limits import Limits, require
from engine.tables.numerals import is_number
from engine.tables.words import Strings, strings

Row = list[str]
# Line numbers, and the rows that start there: as a matrix if they are all as wide.
Batch = tuple[list[int] | range, list[Row] | Strings]

SPACES = " "
_BLOCK = 1 << 18
_PROBE = 120
_END = "\0"
_MARKED = re.compile(r"\n[ \t]*((?:[#%]|//).*)")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_COMMA_WEIGHT = re.compile(r"\s*[^\s,]+\s+[^\s,]+\s+\d+(,\d+)?\s*")
_JAMMED = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?(?:[\s;|]+[-+]?[\d.,]+(?:[eE][-+]?\d+)?)+")


@dataclass(frozen=True)
class Delimited:
    text: str  # with comments blanked, so that lines keep their numbers
    separator: str
    comments: tuple[str, ...]  # those above the first row
    comment_count: int

    def split(self, line: str) -> Row:
        return _split(line, self.separator)

    def batches(self, name: str) -> Iterator[Batch]:
        if '"' in self.text:
            yield from self._quoted_batches(name)
            return
        line = 1
        for block in blocks(self.text):
            rows = self._unquoted(block.removesuffix("\n"))
            yield range(line, line + len(rows)), rows
            line += len(rows)

    def _unquoted(self, block: str) -> list[Row] | Strings:
        mark, at = self.separator, None if self.separator == SPACES else self.separator
        # One split of the whole block is several times quicker than one for each line.
        cells = (block + "\n").replace("\n", mark + _END + mark).removesuffix(mark).split(at)
        height, step = block.count("\n") + 1, cells.index(_END) + 1
        if len(cells) != height * step or cells[step - 1 :: step].count(_END) != height or step == 1:
            return [line.split(at) for line in block.split("\n")]
        del cells[step - 1 :: step]
        return strings(cells).reshape(height, step - 1)

    def _quoted_batches(self, name: str) -> Iterator[Batch]:
        # An open quotation swallows the rest of the file in silence, and this last line with it.
        reader = _reader(chain(text_lines(self.text), [_END]), self.separator)
        lines: list[int] = []
        rows: list[Row] = []
        line, cells = 1, 0
        try:
            for row in reader:
                if row == [_END]:
                    yield lines, rows
                    return
                if cells > 50_000:
                    yield lines, rows
                    lines, rows, cells = [], [], 0
                lines.append(line)
                rows.append(row)
                line, cells = reader.line_num + 1, cells + len(row) + 1
            line = lines[-1]
        except csv.Error:
            pass
        raise InputError(
            f"{name}, line {line}: a quotation mark opens a cell that does not end. Close or remove it."
        )


def delimited(text: str, name: str, limits: Limits) -> Delimited:
    declared = re.match(r'"?sep=([^\n])"?[,;\t ]*\n', text, re.IGNORECASE)  # Excel's own hint
    if declared:
        text = text[declared.end() - 1 :]
    probe = _probe(line for line in text_lines(text) if not _MARKED.match("\n" + line))
    unmarked = bool(probe)
    probe = probe or _probe(text_lines(text))
    for line in probe:
        if len(line) > limits.columns:
            marks = max(*map(line.count, ",;\t|"), len(line[: 100 * limits.columns].split()) // 8)
            require(marks, limits.columns, f"or more columns in {name}", "Keep the columns that you need.")
    separator = declared[1] if declared else _separator(probe)
    rows = [_split(line, separator) for line in probe]
    width = modal(map(len, rows))
    numbered = unmarked and 2 * sum(is_number(row[0]) for row in rows if row) > len(rows)
    above: list[str] = []
    count, reach = 0, 0

    def blank(match: re.Match[str]) -> str:
        nonlocal count, reach
        line = match[1]
        # #N/A is a gap, and #python may be a label.
        if _SPREADSHEET_ERROR.match(line) or (
            not numbered and re.match(r"[#%]\w", line) and len(_split(line, separator)) == width
        ):
            return match[0]
        count += 1
        if count == len(above) + 1 and not match.string[reach : match.start()].strip():
            above.append(line)
            reach = match.end()
        return "\n"

    if "#" in text or "%" in text or "//" in text:
        text = _MARKED.sub(blank, "\n" + text)[1:]
        if separator == SPACES and '"' not in text and "# " in text:
            text, inline = re.subn(r"[ \t]# .*", "", text)
            count += inline
    return Delimited(text, separator, tuple(above), count)


def modal(counts: Iterable[int]) -> int:
    """The commonest count; of two as common, the larger."""
    return max(Counter(counts).items(), key=lambda item: item[::-1], default=(0, 0))[0]


def blocks(text: str) -> Iterator[str]:
    """Whole lines. The first blocks are small, since titles and comments make them slow to split."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + min(start + 4096, _BLOCK)) + 1 or len(text)
        yield text[start:end]
        start = end


def text_lines(text: str) -> Iterator[str]:
    for block in blocks(text):
        yield from io.StringIO(block) if len(block) < 4 * _BLOCK else re.findall(r".*\n|.+", block)


def _probe(lines: Iterable[str]) -> list[str]:
    probe, size = [], 0
    for line in islice((line for line in lines if line.strip(" \t\n,;")), _PROBE):
        probe.append(line)
        size += len(line)
        if size > _BLOCK and len(probe) > 5:
            break
    return probe


def _reader(lines: Iterable[str], separator: str) -> "csv._reader":  # type: ignore[name-defined]
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split(line: str, separator: str) -> Row:
    try:
        return [cell.strip() for cell in next(_reader([line.rstrip("\n")], separator), [])]
    except csv.Error:
        return [line]


def _separator(probe: list[str]) -> str:
    """Spaces are the last resort, since words and titles are full of them."""
    probe = probe[len(probe) // 3 :]
    scores = {mark: _score(probe, mark) for mark in "\t;|,"}
    best = max(scores, key=scores.__getitem__)
    spaces = _score(probe, SPACES)
    if best == "\t" and spaces == 1 > scores[best] and not all("\t" in line for line in probe[1:-1]):
        return SPACES
    if best == "," and all(_COMMA_WEIGHT.fullmatch(line) for line in probe):
        return SPACES
    if scores[best] > 0.5 or scores[best] >= spaces:
        return best
    return SPACES


def _score(probe: list[str], separator: str) -> float:
    """1 if every line splits into as many cells, and no cell is several numbers left together."""
    if separator != SPACES and not any(separator in line for line in probe):
        return 0
    rows = [_split(line, separator) for line in probe]
    width = modal(len(row) for row in rows if len(row) > 1)
    total = 0.0
    for row in rows:
        jammed = any(len(cell) < 1e5 and _JAMMED.fullmatch(cell) and not is_number(cell) for cell in row[:20])
        total += (len(row) > 1) * (1 if len(row) == width else 0.7) * (0.2 if jammed else 1)
    return total / max(len(rows), 1)
