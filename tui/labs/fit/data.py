"""What the fit lab's run hands to its tables, notes and views."""

from collections.abc import Hashable
from dataclasses import dataclass

from engine.arrays import Bools, Floats, Ints
from engine.selection.result import ModelSelection
from engine.tables import Dataset
from tui.core.lab import Result
from tui.labs.fit.params import FitParams


@dataclass(frozen=True, kw_only=True)
class NewPredictions:
    """The chosen models at the rows of another file."""

    row_numbers: Ints  # in that file, from 1
    predicted: Floats  # (rows, targets)
    margins: Floats  # (2, targets): what to add for the low and the high end of an interval
    outside: Bools  # (rows,)
    residual_count: int  # how many held-out residuals the margins come from
    notes: tuple[str, ...]

    @property
    def low(self) -> Floats:
        """The low end of each interval, (rows, targets)."""
        return self.predicted + self.margins[:1]

    @property
    def high(self) -> Floats:
        """The high end of each interval, (rows, targets)."""
        return self.predicted + self.margins[1:]


@dataclass(frozen=True, kw_only=True)
class FitData:
    """A table, the models that were compared on it, and their predictions at new rows."""

    dataset: Dataset
    selection: ModelSelection
    new: NewPredictions | None
    fit_key: Hashable  # all that the models of the first split depend on, for the cache

    @property
    def row_numbers(self) -> Ints:
        """The number in the file, from 1, of each row of the selection."""
        return self.dataset.rows[self.selection.rows]


FitResult = Result[FitParams, FitData]
