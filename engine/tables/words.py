"""Arrays of text, and matching names."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints
from engine.errors import InputError
from engine.phrases import listed, quoted

# Sixteen bytes a cell, where a Python string takes sixty.
Strings = NDArray[Any]
CHUNK = 20_000


def strings(cells: Any) -> Strings:
    return np.array(cells, dtype=np.dtypes.StringDType())


def chunks(cells: Strings) -> Iterator[tuple[slice, Strings]]:
    for start in range(0, len(cells), CHUNK):
        where = slice(start, start + CHUNK)
        yield where, cells[where]


def spread(cells: Strings, count: int = 500) -> list[str]:
    """About `count` cells that are not blank, from all along the column."""
    filled = np.flatnonzero(cells != "")
    sample: list[str] = cells[filled[:: max(len(filled) // count, 1)]].tolist()
    return sample


class _Codes(dict[str, int]):
    def __missing__(self, word: str) -> int:
        self[word] = code = len(self)
        return code


def _packed(cells: Strings) -> NDArray[np.uint64] | None:
    """Short ASCII cells as integers, which sort far faster than text can be looked up."""
    if np.strings.str_len(cells).max() > 8:
        return None
    try:
        return cells.astype("S8").view(np.uint64)
    except UnicodeEncodeError:
        return None


def factorise(cells: Strings, most: int) -> tuple[list[str], Ints]:
    """The distinct cells, and each cell's place among them. Both are unfinished if there are over `most`."""
    if len(cells) > CHUNK and (keys := _packed(cells)) is not None:
        packed, places = np.unique(keys, return_inverse=True)
        return packed[: most + 1].view("S8").astype(str).tolist(), places
    known = _Codes()
    codes = np.zeros(len(cells), np.intp)
    for where, chunk in chunks(cells):
        codes[where] = np.fromiter(map(known.__getitem__, chunk.tolist()), np.intp, len(chunk))
        if len(known) > most:
            break
    return list(known), codes


def folded(word: str) -> str:
    """One spelling for all that differ only in letter case, spacing or the encoding of accents."""
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split())


def squeezed(name: str) -> str:
    return re.sub(r"[\s_]", "", folded(name))


def find_column(wanted: str | int, names: Sequence[str], positions: Sequence[int], field: str) -> int:
    """The index of the column that is named `wanted`, or else stands at that position."""
    text = str(wanted).strip()
    if isinstance(wanted, str):
        for spell in (str, squeezed, lambda name: re.sub(r"[.\-]", "", squeezed(name))):
            found = [index for index, name in enumerate(names) if name and spell(name) == spell(text)]
            if len(found) == 1:
                return found[0]
            if found:
                places = listed([str(positions[index]) for index in found])
                raise InputError(f"{quoted(text)} could be columns {places}. Give its position.", field)
    if re.fullmatch(r"[0-9]{1,9}", text) and int(text) in positions:
        return positions.index(int(text))
    close = difflib.get_close_matches(text, names, 1)
    hint = f"Did you mean {quoted(close[0])}? " if close else ""
    known = f"one of {listed([name for name in names if name], 12, 'or')}, or " if any(names) else ""
    raise InputError(
        f"There is no column {quoted(text)}. {hint}Give {known}a position from 1 to {max(positions)}.", field
    )


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with (2), (3) and so on after each repeat."""
    taken, seen, result = set(names), dict[str, int](), []
    for name in names:
        unique = name
        while name in seen and unique in taken:
            seen[name] += 1
            unique = f"{name} ({seen[name]})"
        seen.setdefault(name, 1)
        taken.add(unique)
        result.append(unique)
    return result
