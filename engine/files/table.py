"""Define a table as it was read from a file: named, typed columns that have no role in a model yet."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Bools, Floats
from engine.files.strings import Strings, as_strings
from engine.phrases import numeral

ColumnKind = Literal["numbers", "text", "dates", "mixed", "empty"]


@dataclass(frozen=True, eq=False)
class Column:
    """Hold one column of a file, with a value or a missing value for each row of data."""

    name: str
    position: int  # in the file, from 1
    kind: ColumnKind
    numbers: Floats | None = None  # for numbers and mixed; NaN where there is none
    words: Strings | None = None  # for every kind but numbers; blank where missing
    notes: tuple[str, ...] = ()  # on units, flags or cells taken as missing; shown only if it is used
    problem: str = ""  # a sentence on why it cannot be used
    remedy: str = ""  # for the problem; without a full stop, so that a caller can offer another way
    named: bool = True  # False if the file gives no name, so that `name` is made from the position
    is_index: bool = False  # the header declares that it labels the rows
    alias: str = ""  # a second name by which the user may select it

    def __len__(self) -> int:
        return len(self.words if self.words is not None else np.asarray(self.numbers))

    def text(self) -> Strings:
        """Return every cell as text, blank where it is missing."""
        if self.words is not None:
            return self.words
        values, codes = np.unique(np.asarray(self.numbers), return_inverse=True)
        return as_strings(["" if np.isnan(value) else numeral(value) for value in values])[codes]

    def missing(self) -> Bools:
        """Return a mask of the rows that have no value."""
        return np.isnan(self.numbers) if self.numbers is not None else np.asarray(self.words == "")


@dataclass(frozen=True, eq=False)
class Table:
    """Hold the columns of a file, which have equal lengths and distinct names.

    `len` gives the number of rows.
    """

    columns: tuple[Column, ...]
    targets: tuple[str, ...] = ()  # the columns that the file itself declares as targets
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0])


def positional_name(position: int) -> str:
    """Return the name, such as "column 3", of a column that has only its `position` in the file, from 1."""
    return f"column {position}"
