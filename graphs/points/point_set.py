"""Hold a set of points, and rescale or project their coordinates."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class PointSet:
    """Hold points from a table, an array or a built-in shape. `attributes` and `notes` are as in a Graph."""

    coordinates: Floats  # (n, d)
    names: tuple[str, ...]  # of the d coordinates
    rows: Ints  # (n,), ascending: each point's row number from 1, which becomes its label
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    omits_identifiers: bool = False  # whether a column was left out as row numbers or identifiers


def unit_scaled(coordinates: Floats) -> tuple[Floats, float]:
    """Return the (n, d) coordinates divided by a unit near their widest range, and that unit.

    A constant column becomes 0. Squared distances then neither overflow nor vanish. The unit is a power of 2,
    so the division is exact.
    """
    ranges = np.ptp(np.asfortranarray(coordinates), axis=0)  # numpy is slow along the long axis of rows
    _, exponent = np.frexp(ranges.max())
    return np.ldexp(np.where(ranges > 0, coordinates, 0), -exponent), float(np.ldexp(1.0, exponent))


def needs_projection(coordinates: Floats) -> bool:
    """Return whether more than two coordinates vary, so that `in_plane` takes principal components."""
    return bool(np.count_nonzero(np.ptp(coordinates, axis=0)) > 2)


def in_plane(coordinates: Floats) -> Floats:
    """Return (n, 2) positions for drawing: the coordinates themselves, or two principal components.

    >>> in_plane(np.array([[1.0], [3.0]])).tolist()
    [[1.0, 0.0], [3.0, 0.0]]
    """
    if needs_projection(coordinates):
        return _principal_components(coordinates)
    if coordinates.shape[1] > 2:
        coordinates = coordinates[:, np.ptp(coordinates, axis=0) > 0]
    return np.pad(coordinates, ((0, 0), (0, 2 - coordinates.shape[1])))


def _principal_components(coordinates: Floats) -> Floats:
    """Return the (n, 2) scores of the points on their first two principal components."""
    scaled, unit = unit_scaled(coordinates)
    centred = scaled - scaled.mean(axis=0)
    n, d = centred.shape
    if d <= n:
        directions = np.linalg.eigh(centred.T @ centred)[1][:, [-1, -2]]
    else:
        directions = np.linalg.svd(centred, full_matrices=False)[2][:2].T
    # A direction's sign is arbitrary, and the drawing should not flip from one machine to the next.
    signs = np.sign(directions[abs(directions).round(9).argmax(axis=0), [0, 1]])
    return np.asarray(centred @ (directions * signs) * unit)
