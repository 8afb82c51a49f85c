"""Finding the vertices that names in another file stand for."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.arrays import Ints
from engine.tables.names import folded

NO_MATCH = -1

_WHOLE_NUMBER = re.compile(r"0*([0-9]+?)(?:\.0+)?")


def match_labels(names: Sequence[str], labels: Sequence[str]) -> Ints:
    """The index of the label that each name stands for, or NO_MATCH.

    A name that is no label may still match one in another letter case or spacing, or as 7 matches 007 and
    7.0. It must then fit just one label, and one that no other name spells exactly.

    >>> match_labels(["bo", "ANN", "7.0", "Bo", "cy"], ["007", "Ann", "Bo"]).tolist()
    [-1, 1, 0, 2, -1]
    """
    index_of = {label: index for index, label in enumerate(labels)}
    keys = [_key(label) for label in labels]
    key_counts = Counter(keys)
    spelled_exactly = set(names)
    index_of_key = {
        key: index
        for index, (key, label) in enumerate(zip(keys, labels, strict=True))
        if key_counts[key] == 1 and label not in spelled_exactly
    }
    indices = [
        index_of[name] if name in index_of else index_of_key.get(_key(name), NO_MATCH) for name in names
    ]
    return np.array(indices, np.intp)


def _key(name: str) -> str:
    """One spelling for the names that a spreadsheet or a person may have turned into each other."""
    number = _WHOLE_NUMBER.fullmatch(name)
    return number[1] if number else folded(name)
