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


_FAR = 1e9  # a segment that ends this far out already points the right way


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


def segments_of(x: Floats, y: Floats) -> Floats:
    """The segments between a curve's consecutive points."""
    return np.array([x[:-1], y[:-1], x[1:], y[1:]])


def clipped(segments: Floats, width: float, height: float) -> Floats:
    """The parts of the finite segments that lie in the box (Liang and Barsky's method)."""
    if not segments.size or (
        segments.min() >= 0 and segments[::2].max() <= width and segments[1::2].max() <= height
    ):
        return segments
    segments = np.clip(segments[:, np.isfinite(segments).all(axis=0)], -_FAR, _FAR)
    start, end = segments[:2], segments[2:]
    box = np.array([[width], [height]])
    step = np.where(abs(end - start) < 1e-12, 1e-12, end - start)
    to_zero = -start / step
    to_far_side = (box - start) / step
    enter = np.maximum(np.minimum(to_zero, to_far_side).max(axis=0), 0)
    leave = np.minimum(np.maximum(to_zero, to_far_side).min(axis=0), 1)
    # An end that is inside stays exactly as it is, so that a curve's segments still meet.
    first = np.where(enter > 0, start + enter * step, start)
    last = np.where(leave < 1, start + leave * step, end)
    return np.concatenate([np.clip(first, 0, box), np.clip(last, 0, box)])[:, enter <= leave]


def merged(segments: Floats, tolerance: float) -> Floats:
    """The segments, with every second one joined to the one before if they meet and are nearly in line.

    No point moves by more than `tolerance` columns.
    """
    pairs = segments.shape[1] // 2
    if not pairs:
        return segments
    x0, y0, x1, y1 = segments[:, 0 : 2 * pairs : 2]
    x2, y2, x3, y3 = segments[:, 1 : 2 * pairs : 2]
    joined = (x1 == x2) & (y1 == y2)
    if not joined.any():
        return segments
    dx_before, dy_before, dx_after, dy_after = x1 - x0, y1 - y0, x3 - x1, y3 - y1
    twice_the_area = 2 * abs(dx_before * dy_after - dy_before * dx_after)
    joined &= dx_before * dx_after + dy_before * dy_after >= 0
    joined &= twice_the_area <= tolerance * np.hypot(x3 - x0, 2 * (y3 - y0))
    seconds = 2 * joined.nonzero()[0] + 1
    longer = segments.copy()
    longer[2:, seconds - 1] = segments[2:, seconds]
    is_kept = np.ones(segments.shape[1], bool)
    is_kept[seconds] = False
    return longer[:, is_kept]


def lengths(segments: Floats) -> Floats:
    """How long each segment looks, in columns: a cell is twice as high as it is wide."""
    x0, y0, x1, y1 = segments
    return np.asarray(np.hypot(x1 - x0, 2 * (y1 - y0)))


def points_along(segments: Floats, spacing: float, offset: float = 0.0) -> tuple[Floats, Floats]:
    """Points at even distances along the segments, the first at `offset`."""
    each = lengths(segments)
    ends = np.cumsum(each)
    distances = np.arange(offset, each.sum(), spacing)
    index = np.minimum(np.searchsorted(ends, distances, side="right"), len(each) - 1)
    share = 1 - (ends[index] - distances) / np.maximum(each[index], 1e-12)
    x0, y0, x1, y1 = segments[:, index]
    return x0 + share * (x1 - x0), y0 + share * (y1 - y0)
