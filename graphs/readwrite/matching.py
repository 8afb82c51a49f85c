"""Match the names in a table of values to the labels of a graph's vertices."""

import re
from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution
from engine.files.names import folded
from engine.phrases import counted, listed, quoted

NO_MATCH = -1

_WHOLE_NUMBER = re.compile(r"0*([0-9]+?)(?:\.0+)?")


def match_labels(names: Sequence[str], labels: Sequence[str]) -> Ints:
    """Return, for each name, the index of the label that it matches, or NO_MATCH.

    A name may match in another letter case or spacing, or as 7 matches 007 and 7.0. Such an inexact match
    counts only if it fits a single label, which no other name matches exactly.

    >>> match_labels(["bo", "ANN", "7.0", "Bo", "cy"], ["007", "Ann", "Bo"]).tolist()
    [-1, 1, 0, 2, -1]
    """
    index_of = {label: index for index, label in enumerate(labels)}
    indices = np.array([index_of.get(name, NO_MATCH) for name in names], np.intp)
    inexact = np.flatnonzero(indices == NO_MATCH).tolist()
    if not inexact:
        return indices
    keys = [_matching_key(names[row]) for row in inexact]
    fitting: dict[str, list[int]] = {key: [] for key in keys}
    for index, label in enumerate(labels):
        if (key := _matching_key(label)) in fitting:
            fitting[key].append(index)
    is_taken = np.zeros(len(labels), bool)
    is_taken[indices[indices != NO_MATCH]] = True
    for row, key in zip(inexact, keys, strict=True):
        if len(fitting[key]) == 1 and not is_taken[fitting[key][0]]:
            indices[row] = fitting[key][0]
    return indices


def values_by_vertex(
    names: Sequence[str], numbers: Floats, labels: Sequence[str], source: str
) -> tuple[Floats, list[str]]:
    """Arrange `numbers`, one for each of the `names`, in the order of the vertex `labels`.

    Returns the values, with NaN for a vertex that has none and the mean for one that has several; and notes
    on names that matched inexactly or not at all. `source` is what the notes call the names' origin.
    """
    vertices = match_labels(names, labels)
    is_matched = vertices != NO_MATCH
    notes: list[str] = []
    unmatched = [
        names[row] for row in np.flatnonzero(~is_matched).tolist() if names[row] or not np.isnan(numbers[row])
    ]
    if unknown := [quoted(name) for name in dict.fromkeys(unmatched)]:
        amount = counted(len(unknown), "name")
        notes.append(Caution(f"Left out {amount} in {source} matching no vertex: {listed(unknown)}."))
    respelled = {
        name: labels[vertex]
        for name, vertex in zip(names, vertices.tolist(), strict=True)
        if vertex != NO_MATCH and name != labels[vertex]
    }
    if respelled:
        name, label = map(quoted, next(iter(respelled.items())))
        amount = counted(len(respelled), "name")
        notes.append(f"Matched {amount} with another spelling, such as {name} for the vertex {label}.")

    is_used = is_matched & ~np.isnan(numbers)
    counts = np.bincount(vertices[is_used], minlength=len(labels))
    totals = np.bincount(vertices[is_used], numbers[is_used], len(labels))
    if repeated := [quoted(labels[vertex]) for vertex in np.flatnonzero(counts > 1).tolist()]:
        amount = counted(len(repeated), "vertex", "vertices")
        notes.append(Caution(f"Took the mean of repeated values for {amount}: {listed(repeated)}."))
    return totals / np.where(counts > 0, counts, np.nan), notes


def _matching_key(name: str) -> str:
    """Normalise a name for inexact matching: ignore letter case, spacing, leading zeros and a final ".0"."""
    number = _WHOLE_NUMBER.fullmatch(name)
    return number[1] if number else folded(name)
