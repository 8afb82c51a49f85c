"""The cells at the ends of edges, as vertices."""

import re
import unicodedata
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from engine.arrays import Ints
from engine.errors import Caution
from engine.files import DataFile
from engine.files.grids import Cells, from_numpy, map_in_threads
from engine.files.names import all_folded
from engine.files.strings import new_numbering
from engine.phrases import counted, listed, quoted

NO_VERTEX = -1

# 7, 7.0, 7.000e+00 or, as R writes 100000, 1e+05
_WHOLE_NUMBER_OR_BLANK = re.compile(r"\d{0,15}(\.0+)?|\d(\.\d+)?[eE]\+\d\d")
_STRAY_SHARE = 0.1  # of the labels: so few among whole numbers may be slips


class Vertices(NamedTuple):
    """The vertices that an edge list names."""

    labels: list[str]
    ends: Ints  # (2, rows): each row's two indices into `labels`, or NO_VERTEX for a blank
    notes: list[str]
    are_ordered: bool = False  # the labels are known to be in natural order


def number_vertices(tails: Cells, heads: Cells, file: DataFile) -> Vertices:
    """Give each label an index. Labels stay as written, but for the encoding of accents and 1.0 for 1."""
    if numbered := _numbered_vertices(tails, heads, file):
        return numbered
    distinct, codes = Cells.joined([tails, heads]).encoded()
    has_blank = not distinct.filled().all()
    file.check_limit("vertices", len(distinct) - has_blank)
    cells = distinct.tolist()
    spellings, notes = _standard_spellings(cells)
    labels = cells
    if has_blank or spellings != cells:
        index_of = new_numbering()
        codes = np.array([index_of[label] if label else NO_VERTEX for label in spellings], np.intp)[codes]
        labels = list(index_of)
    notes += _notes_on_similar_labels(labels) or _notes_on_stray_labels(labels)
    return Vertices(labels, codes.reshape(2, -1), notes)


def _numbered_vertices(tails: Cells, heads: Cells, file: DataFile) -> Vertices | None:
    """Return the vertices if all labels are whole numbers, which are quicker to order than text."""
    columns = map_in_threads(Cells.whole_numbers, (tails, heads), is_large=len(tails) > 100_000)
    ends = [numbers for numbers in columns if numbers is not None]
    if len(ends) < 2:
        return None
    numbers = np.concatenate(ends)
    if numbers.max() > 2 * len(numbers):
        distinct, indices = np.unique(numbers, return_inverse=True)
    else:  # a table of all the numbers up to the largest takes a tenth of the time of sorting
        is_used = np.zeros(numbers.max() + 1, bool)
        is_used[numbers] = True
        distinct, indices = np.flatnonzero(is_used), (np.cumsum(is_used) - 1).take(numbers)
    file.check_limit("vertices", len(distinct))
    return Vertices(
        Cells.from_values(from_numpy(distinct)).tolist(), indices.reshape(2, -1), [], are_ordered=True
    )


def _standard_spellings(cells: list[str]) -> tuple[list[str], list[str]]:
    """Return the label that each cell stands for, and a note if numbers were respelled."""
    joined = "".join(cells)
    if ("." in joined or "+" in joined) and all(map(_WHOLE_NUMBER_OR_BLANK.fullmatch, cells)):
        values = [float(cell or 0) for cell in cells]
        if all(value.is_integer() and value < 1e15 for value in values):
            labels = [
                f"{value:.0f}" if "." in cell or "+" in cell else cell
                for cell, value in zip(cells, values, strict=True)
            ]
            return labels, [Caution("Read labels such as 1.0 or 1e+05 as whole numbers.")]
    if joined.isascii():
        return cells, []
    return [unicodedata.normalize("NFC", cell) for cell in cells], []


def _notes_on_stray_labels(labels: list[str]) -> list[str]:
    """Point out a few labels, such as NaN or #N/A, among many whole numbers."""
    strays = list(filterfalse(str.isdecimal, labels))
    if not 0 < len(strays) <= _STRAY_SHARE * len(labels):
        return []
    return [
        Caution(
            f"Most labels are whole numbers, but not {listed(list(map(quoted, strays)), most=3)}. "
            "Each is read as a vertex: if it marks a missing value, delete its lines."
        )
    ]


def _notes_on_similar_labels(labels: list[str]) -> list[str]:
    """Point out labels that differ only in letter case, spacing or a final full stop."""
    joined = "\0".join(labels)
    if re.fullmatch(r"[0-9\0]*", joined):
        return []
    keys = all_folded(labels)
    if "." not in "".join(keys) and len(set(keys)) == len(keys):
        return []
    first_with_key: dict[str, str] = {}
    pairs = []
    for key, label in zip(keys, labels, strict=True):
        earlier = first_with_key.setdefault(key.rstrip("."), label)
        if earlier != label:
            pairs.append((earlier, label))
    if not pairs:
        return []
    example = listed([quoted(label) for label in pairs[0]])
    amount = counted(len(pairs), "such pair")
    return [Caution(f"{example} are spelled almost alike, and stay two vertices ({amount}).")]
