"""Thin points and curves, and clip, merge and measure line segments.

Segments are a (4, count) array with the rows x₀, y₀, x₁, y₁, in units of terminal cells.
"""

import numpy as np

from engine.arrays import Bools, Floats, Ints


def thinned(count: int, most: int, heights: Floats | None = None) -> Ints:
    """Return increasing indices below `count`: all of them, or `most` evenly spread from first to last.

    If the points' `heights` are given, the extremes between those indices are added, so that no spike is
    lost.

    >>> thinned(9, 3).tolist(), thinned(9, 3, np.array([0, 0, 5, 0, 0, 0, 0, 0, 0])).tolist()
    ([0, 4, 8], [0, 2, 4, 8])
    """
    if count <= most:
        return np.arange(count)
    indices = np.unique(np.linspace(0, count - 1, most).round().astype(np.intp))
    return indices if heights is None else outline(heights, indices)


_FAR = 1e9  # a segment that ends this far out already points the right way


def outline(heights: Floats, starts: Ints) -> Ints:
    """Return the indices that preserve a curve's shape, given the `starts` of its sections, beginning at 0.

    They are each section's first point, its lowest, its highest, and its first NaN, which is a gap.
    """
    section = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(heights)))

    def first_in_each(chosen: Bools) -> Ints:
        found = np.flatnonzero(chosen)
        return found[np.diff(section[found], prepend=-1) > 0]

    lowest = first_in_each(heights == np.fmin.reduceat(heights, starts)[section])
    highest = first_in_each(heights == np.fmax.reduceat(heights, starts)[section])
    return np.unique(np.concatenate([starts, lowest, highest, first_in_each(np.isnan(heights))]))


def thinned_curve(x: Floats, y: Floats, resolution: float) -> tuple[Floats, Floats]:
    """Return a curve's x and y with only the ends and extremes of each x interval of width `resolution`."""
    is_finite = np.isfinite(x) & np.isfinite(y)
    column = np.where(is_finite, np.floor(x / resolution), np.inf)
    starts = np.flatnonzero(np.append(True, column[1:] != column[:-1]))
    if 2 * len(starts) >= len(x):
        return x, y
    ends = np.append(starts[1:], len(x)) - 1
    indices = np.union1d(outline(y, starts), ends)
    return x[indices], y[indices]


def segments_of(x: Floats, y: Floats) -> Floats:
    """Return the segments between a curve's consecutive points."""
    return np.array([x[:-1], y[:-1], x[1:], y[1:]])


def clipped(segments: Floats, width: float, height: float) -> Floats:
    """Return the parts of the finite segments inside [0, width] × [0, height], by Liang and Barsky's
    method.
    """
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
    """Return the segments with each consecutive pair joined, if the two meet and are nearly collinear.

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
    """Return each segment's apparent length in columns, given that a cell is twice as high as it is wide."""
    x0, y0, x1, y1 = segments
    return np.asarray(np.hypot(x1 - x0, 2 * (y1 - y0)))


def points_along(segments: Floats, spacing: float, offset: float = 0.0) -> tuple[Floats, Floats]:
    """Return the x and y of points `spacing` columns apart along the segments, the first at `offset`."""
    each = lengths(segments)
    ends = np.cumsum(each)
    distances = np.arange(offset, each.sum(), spacing)
    index = np.minimum(np.searchsorted(ends, distances, side="right"), len(each) - 1)
    share = 1 - (ends[index] - distances) / np.maximum(each[index], 1e-12)
    x0, y0, x1, y1 = segments[:, index]
    return x0 + share * (x1 - x0), y0 + share * (y1 - y0)
