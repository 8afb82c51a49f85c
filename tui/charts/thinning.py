"""Choosing which of very many points to draw."""

import numpy as np

from engine.arrays import Floats, Ints


def thinned(count: int, most: int, heights: Floats | None = None) -> Ints:
    """Rising indices below `count`: all of them, or `most` evenly spread, the first and last among them.

    Given the points' `heights`, the lowest and the highest between each two of those are kept too, so that
    no spike is lost, and so is a NaN, which is a gap in a curve.

    >>> thinned(9, 3).tolist(), thinned(9, 3, np.array([0, 0, 5, 0, 0, 0, 0, 0, 0])).tolist()
    ([0, 4, 8], [0, 2, 4, 8])
    """
    if count <= most:
        return np.arange(count)
    kept = np.unique(np.linspace(0, count - 1, most).round().astype(np.intp))
    if heights is None:
        return kept
    stretch = np.repeat(np.arange(len(kept)), np.diff(kept, append=count))
    extras = []
    for extreme in (np.fmin, np.fmax):
        extras.append(_first_of_each(heights == extreme.reduceat(heights, kept)[stretch], stretch))
    extras.append(_first_of_each(np.isnan(heights), stretch))
    return np.unique(np.concatenate([kept, *extras]))


def _first_of_each(chosen: np.ndarray, stretch: Ints) -> Ints:
    """The first chosen index in each stretch that has one."""
    indices = np.flatnonzero(chosen)
    return indices[np.diff(stretch[indices], prepend=-1) > 0]
