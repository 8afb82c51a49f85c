"""Choosing which of very many points to draw."""

import numpy as np

from engine.arrays import Bools, Floats, Ints


def thinned(count: int, most: int, heights: Floats | None = None) -> Ints:
    """Rising indices below `count`: all of them, or `most` evenly spread, the first and last among them.

    Given the points' `heights`, the `outline` between those is kept too, so that no spike is lost.

    >>> thinned(9, 3).tolist(), thinned(9, 3, np.array([0, 0, 5, 0, 0, 0, 0, 0, 0])).tolist()
    ([0, 4, 8], [0, 2, 4, 8])
    """
    if count <= most:
        return np.arange(count)
    kept = np.unique(np.linspace(0, count - 1, most).round().astype(np.intp))
    return kept if heights is None else outline(heights, kept)


def outline(heights: Floats, starts: Ints) -> Ints:
    """The indices that keep a curve's shape, when it is cut into stretches at `starts`, the first being 0.

    They are each stretch's first point, its lowest, its highest, and its first NaN, which is a gap.
    """
    stretch = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(heights)))

    def first_in_each(chosen: Bools) -> Ints:
        indices = np.flatnonzero(chosen)
        return indices[np.diff(stretch[indices], prepend=-1) > 0]

    lowest = first_in_each(heights == np.fmin.reduceat(heights, starts)[stretch])
    highest = first_in_each(heights == np.fmax.reduceat(heights, starts)[stretch])
    return np.unique(np.concatenate([starts, lowest, highest, first_in_each(np.isnan(heights))]))


def thinned_curve(x: Floats, y: Floats, resolution: float) -> tuple[Floats, Floats]:
    """The outline of a curve, in stretches over which x changes by less than `resolution`."""
    placed = np.isfinite(x) & np.isfinite(y)
    column = np.where(placed, np.floor(x / resolution), np.inf)
    starts = np.flatnonzero(np.append(True, column[1:] != column[:-1]))
    if 2 * len(starts) >= len(x):
        return x, y
    ends = np.append(starts[1:], len(x)) - 1
    kept = np.union1d(outline(y, starts), ends)
    return x[kept], y[kept]
