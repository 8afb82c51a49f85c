"""Points with what is known about each, and their coordinates on a common scale or in a plane."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class PointSet:
    """Points from a table, an array or a rule. `attributes` and `notes` are as in a Graph."""

    coordinates: Floats  # (n, d)
    names: tuple[str, ...]  # of the d coordinates
    rows: Ints  # (n,), ascending: each point's row number from 1, which becomes its label
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    omits_identifiers: bool = False  # whether a column was left out as row numbers or identifiers


def standardized(coordinates: Floats) -> Floats:
    """The (n, d) coordinates with mean 0 and standard deviation 1 in each column. A constant column is 0.

    >>> standardized(np.array([[1.0, 7.0], [5.0, 7.0]])).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]
    """
    ranges = np.ptp(coordinates, axis=0)
    varies = ranges > 0
    # From 0 to 1 first, so that no square overflows or vanishes.
    columns = (coordinates - coordinates.min(axis=0))[:, varies] / ranges[varies]
    result = np.zeros(coordinates.shape)
    result[:, varies] = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    return result


def unit_scaled(coordinates: Floats) -> tuple[Floats, float]:
    """The coordinates in a unit near their widest range, with 0 for a constant column, and that unit.

    Squared distances then neither overflow nor vanish. The unit is a power of 2, so no digit changes.
    """
    ranges = np.ptp(np.asfortranarray(coordinates), axis=0)  # numpy is slow along the long axis of rows
    _, exponent = np.frexp(ranges.max())
    return np.ldexp(np.where(ranges > 0, coordinates, 0), -exponent), float(np.ldexp(1.0, exponent))


def needs_projection(coordinates: Floats) -> bool:
    """Whether more than two coordinates vary, so that `in_plane` takes principal components."""
    return bool(np.count_nonzero(np.ptp(coordinates, axis=0)) > 2)


def in_plane(coordinates: Floats) -> Floats:
    """(n, 2) positions: the coordinates themselves, or their first two principal components.

    >>> in_plane(np.array([[1.0], [3.0]])).tolist()
    [[1.0, 0.0], [3.0, 0.0]]
    """
    if needs_projection(coordinates):
        return _principal_components(coordinates)
    if coordinates.shape[1] > 2:
        coordinates = coordinates[:, np.ptp(coordinates, axis=0) > 0]
    return np.pad(coordinates, ((0, 0), (0, 2 - coordinates.shape[1])))


def _principal_components(coordinates: Floats) -> Floats:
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
