"""Geometry in cell units with y upward: clipping, and braille dots by the thousand."""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from tui.charts.canvas import Canvas

BRAILLE = np.array([chr(0x2800 + bits) for bits in range(256)])
_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], dtype=np.uint8)
_FAR = 1e9  # a segment that ends this far out already points the right way
_CHUNK = 1_000_000


def segments(x: Floats, y: Floats) -> Floats:
    """The pieces of one curve or of a stack of curves, as rows x₀, y₀, x₁, y₁."""
    x, y = np.broadcast_arrays(x, y)
    return np.stack([part.ravel() for part in (x[..., :-1], y[..., :-1], x[..., 1:], y[..., 1:])])


def clipped(pieces: Floats, width: float, height: float) -> Floats:
    """The parts of the finite segments that lie in the box (Liang and Barsky's method)."""
    pieces = np.clip(pieces[:, np.isfinite(pieces).all(axis=0)], -_FAR, _FAR)
    start, step = pieces[:2], pieces[2:] - pieces[:2]
    box = np.array([[width], [height]])
    if pieces.min(initial=0) >= 0 and (start <= box).all() and (pieces[2:] <= box).all():
        return pieces
    step = np.where(abs(step) < 1e-12, 1e-12, step)
    near, far = -start / step, (box - start) / step
    enter = np.maximum(np.minimum(near, far).max(axis=0), 0)
    leave = np.minimum(np.maximum(near, far).min(axis=0), 1)
    ends = [np.clip(start + t * step, 0, box) for t in (enter, leave)]
    return np.concatenate(ends)[:, enter <= leave]


def sampled(pieces: Floats) -> tuple[Floats, Floats]:
    """Points along the segments, no more than a braille dot apart."""
    x0, y0, x1, y1 = pieces
    counts = np.ceil(np.maximum(2 * abs(x1 - x0), 4 * abs(y1 - y0))).astype(np.intp) + 1
    share = 1 / np.maximum(counts - 1, 1)
    step = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    x = np.repeat(x0, counts) + step * np.repeat((x1 - x0) * share, counts)
    return x, np.repeat(y0, counts) + step * np.repeat((y1 - y0) * share, counts)


def dots(x: Floats, y: Floats, canvas: Canvas) -> Bools:
    """Which of the canvas's 2×4 dots per cell the points fall on."""
    inside = (x >= 0) & (x <= canvas.width) & (y >= 0) & (y <= canvas.height)
    columns = np.minimum((2 * x[inside]).astype(np.intp), 2 * canvas.width - 1)
    rows = np.minimum((4 * (canvas.height - y[inside])).astype(np.intp), 4 * canvas.height - 1)
    lit = np.zeros((4 * canvas.height, 2 * canvas.width), bool)
    lit[rows, columns] = True
    return lit


def traced(pieces: Floats, canvas: Canvas) -> Bools:
    """The dots that the segments cross."""
    pieces = clipped(pieces, canvas.width, canvas.height)
    lit = np.zeros((4 * canvas.height, 2 * canvas.width), bool)
    at_once = _CHUNK // max(lit.shape)
    for first in range(0, pieces.shape[1], at_once):
        lit |= dots(*sampled(pieces[:, first : first + at_once]), canvas)
    return lit


def stamp(canvas: Canvas, lit: Bools, style: str, glyph: str = "", together: Bools | None = None) -> None:
    """Draw each cell that has a lit dot: as `glyph`, or in braille with the dots of `together` too."""
    bits = _packed(lit)
    rows, columns = np.nonzero(bits)
    shown = bits if together is None else _packed(together)
    canvas.put(rows, columns, glyph or BRAILLE[shown[rows, columns]], style)


def _packed(lit: Bools) -> Ints:
    bits = np.zeros((len(lit) // 4, lit.shape[1] // 2), np.uint8)
    for (row, column), bit in np.ndenumerate(_BITS):
        bits |= lit[row::4, column::2] * bit
    return bits.astype(np.intp)


def thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A curve with only the first, last, lowest and highest point of each run within one column of dots."""
    finite = np.isfinite(x) & np.isfinite(y)
    column = np.where(finite, np.floor(2 * np.clip(x, -1, _FAR)), -9)
    starts = np.flatnonzero(np.diff(column, prepend=np.nan) != 0)
    if 4 * len(starts) >= len(x):
        return x, y
    order = np.lexsort((y, np.repeat(starts, np.diff(starts, append=len(x)))))
    ends = np.append(starts[1:], len(x)) - 1
    keep = np.unique(np.concatenate([starts, ends, order[starts], order[ends]]))
    return x[keep], y[keep]


def airy(lit: Bools) -> Bools:
    """Solid areas thinned to a stipple, so that a crowd of faint curves stays faint without colour."""
    around = np.pad(lit, 1)
    solid = around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
    solid[::4, ::2] = solid[2::4, 1::2] = False
    return lit & ~solid


def spaced(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Of a sampled curve, points at even distances along it."""
    travelled = np.cumsum(np.hypot(np.diff(x, prepend=0), 2 * np.diff(y, prepend=0)))
    _, first = np.unique(travelled // 1.5, return_index=True)
    return x[first], y[first]


def thickened(lit: Bools) -> Bools:
    """Each dot as a square of four, within its own cell's columns."""
    wide = np.repeat(lit[:, ::2] | lit[:, 1::2], 2, axis=1)
    wide[1:] |= wide[:-1].copy()
    return np.asarray(wide)


def alternate_cells(lit: Bools) -> Bools:
    """All the dots of each cell that has a lit one, in every second column of cells."""
    cells = _packed(lit) > 0
    cells[:, ::2] = False
    return np.asarray(cells.repeat(4, axis=0).repeat(2, axis=1))
