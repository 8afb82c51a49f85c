"""Find a free position for each curve's label on a chart that is divided into cells."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.arrays import Bools, Ints
from tui.charts.model import Layer, Line
from tui.charts.text import cell_width

MAX_NAME_WIDTH = 18  # a longer label stays in the legend
BLOCKED = 1000  # the cost of a cell that a name must not cover
_OTHER_CURVE_COST = 4  # of each cell of another named curve that touches the name
_RIGHTWARD_BONUS = 2.0  # the gain from the left edge to the right: curves are read from their ends


def nameable_labels(layers: Sequence[Layer]) -> list[str]:
    """Return the labels that are short enough to be written beside their curves, the bold curve's first."""
    lines = [layer for layer in layers if isinstance(layer, Line) and layer.style != "faint"]
    lines.sort(key=lambda line: line.style != "bold")
    return list(dict.fromkeys(line.label for line in lines if 0 < cell_width(line.label) <= MAX_NAME_WIDTH))


def place_labels(curves: Mapping[str, Bools], cost: Ints) -> dict[str, tuple[int, int]]:
    """Return the row and first column of each label that has room beside its curve.

    `curves` gives the cells in which each curve can be seen, and `cost` the price of covering each cell.
    A label touches its own curve, and as little of the others as it can. Earlier labels are placed first.

    >>> level = np.zeros((3, 8), bool); level[2] = True
    >>> place_labels({"test": level}, BLOCKED * level)
    {'test': (1, 3)}
    """
    columns = cost.shape[1]
    # Running totals along each row, with a blank column at both ends, give the sum over any span.
    touching = {label: _running_total(_with_vertical_neighbours(cells)) for label, cells in curves.items()}
    touching_any = sum(touching.values())
    cost = cost.copy()
    positions = {}
    for label, own in touching.items():
        span = cell_width(label) + 2  # with a blank cell at each side
        if span > columns:
            continue
        near_own, near_any, covered = (
            np.asarray(total)[:, span:] - np.asarray(total)[:, :-span]
            for total in (own, touching_any, _running_total(cost))
        )
        score = np.minimum(near_own, span) - _OTHER_CURVE_COST * (near_any - near_own) - covered
        score = score + np.arange(score.shape[1]) * (_RIGHTWARD_BONUS / max(score.shape[1] - 1, 1))
        score = np.where((near_own > 0) & (covered < BLOCKED), score, -np.inf)
        row, column = divmod(int(score.argmax()), score.shape[1])
        if np.isfinite(score[row, column]):
            positions[label] = row, column
            cost[row, column : column + span - 2] = BLOCKED
    return positions


def _with_vertical_neighbours(cells: Bools) -> Bools:
    """Return a copy of the mask that includes the cells directly above and below its cells."""
    spread = cells.copy()
    spread[1:] |= cells[:-1]
    spread[:-1] |= cells[1:]
    return spread


def _running_total(cells: Bools | Ints) -> Ints:
    """Return the cumulative sums along each row, after two zeros and with the last sum repeated."""
    padded = np.zeros((len(cells), cells.shape[1] + 3), np.intp)
    padded[:, 2:-1] = cells
    return padded.cumsum(axis=1)
