"""A table as it was read, before any column is given a role."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.phrases import numeral
from engine.tables.words import Strings, strings

Kind = Literal["numbers", "text", "dates", "mixed", "empty"]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    position: int  # in the file, from 1
    kind: Kind
    numbers: Floats | None = None  # for numbers and mixed; NaN where there is none
    words: Strings | None = None  # for every kind but numbers; blank where missing
    notes: tuple[str, ...] = ()  # worth telling only if the column is used
    problem: str = ""  # why it cannot be used
    named: bool = True
    alias: str = ""  # another name that it answers to

    def __len__(self) -> int:
        return len(self.words if self.words is not None else np.asarray(self.numbers))

    def text(self, rows: slice = slice(None)) -> Strings:
        if self.words is not None:
            return self.words[rows]
        values, codes = np.unique(np.asarray(self.numbers)[rows], return_inverse=True)
        return strings(["" if np.isnan(value) else numeral(value) for value in values])[codes]

    def missing(self) -> np.ndarray:
        return np.isnan(self.numbers) if self.numbers is not None else np.asarray(self.words == "")


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    targets: tuple[str, ...] = ()  # the columns that the file itself declares as targets
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0])
