"""What is particular to the flights data set: its columns of airports, and keeping one airline's routes."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from engine.errors import InputError
from engine.files.names import folded
from engine.phrases import listed, quoted
from graphs.readwrite import RowFilter

if TYPE_CHECKING:
    from engine.files.grids import CellGrid

AIRPORT_COLUMNS = (3, 5)


def airline_filter(airline: str) -> RowFilter:
    """Return a filter for the rows with this code in the column named airline, or else in the first."""
    return RowFilter("airline", partial(_routes_of, airline))


def _routes_of(airline: str, grid: "CellGrid", header: list[str] | None) -> "CellGrid":
    names = [folded(name) for name in header or []]
    airlines, codes = grid.columns[names.index("airline") if "airline" in names else 0].factorise()
    kept = np.array([folded(each) == folded(airline) for each in airlines])[codes]
    if not kept.any():
        busiest = listed([airlines[code] for code in np.argsort(-np.bincount(codes))[:5]], last="or")
        raise InputError(
            f"{grid.file_name} has no airline {quoted(airline)}. Give its code, such as {busiest}.", "airline"
        )
    note = f"Kept the {int(kept.sum()):,} of {len(kept):,} rows that belong to {airline}."
    return grid.take(kept).with_notes(note)
