"""Straight segments, as an array with the rows x₀, y₀, x₁, y₁, in units of cells."""

import numpy as np

from engine.arrays import Floats

_FAR = 1e9  # a segment that ends this far out already points the right way


def segments_of(x: Floats, y: Floats) -> Floats:
    """The segments between a curve's consecutive points."""
    return np.stack([x[:-1], y[:-1], x[1:], y[1:]])


def clipped(segments: Floats, width: float, height: float) -> Floats:
    """The parts of the finite segments that lie in the box (Liang and Barsky's method)."""
    if segments.size and segments.min() >= 0 and (segments.max(axis=1) <= (width, height) * 2).all():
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
    first, second = segments[:, 0 : 2 * pairs : 2], segments[:, 1 : 2 * pairs : 2]
    start, corner, end = first[:2], first[2:], second[2:]
    before, after = corner - start, end - corner
    twice_the_area = 2 * abs(before[0] * after[1] - before[1] * after[0])
    joined = (corner == second[:2]).all(axis=0) & ((before * after).sum(axis=0) >= 0)
    joined &= twice_the_area <= tolerance * lengths(np.vstack([start, end]))
    seconds = 2 * np.flatnonzero(joined) + 1
    longer = segments.copy()
    longer[2:, seconds - 1] = segments[2:, seconds]
    return np.delete(longer, seconds, axis=1)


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
