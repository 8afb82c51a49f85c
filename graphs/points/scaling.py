"""Decide whether the columns of a point set are in different units, and standardise them."""

import string
from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.files.names import alphanumeric
from graphs.points.point_set import PointSet, unit_scaled

# A column with under a tenth of another's spread adds under a hundredth as much to a squared distance.
_SPREAD_RATIO = 10
# Two or three columns may be positions along a road or a coast. They are likely to be if their names say so,
# and are not if their names are those of different quantities.
_SPREAD_RATIO_OF_FEW = 20
_SPREAD_RATIO_OF_POSITIONS = 50
_POSITION_NAMES = {"x", "y", "z", "lat", "latitude", "lon", "lng", "long", "longitude", "easting", "northing"}
_SHARE_OF_COLUMNS = 0.25
_WINDOWS = 20  # a window holds this fraction of a column's sorted values
_WINDOW_OF_NORMAL = 3.1  # for a standard normal variable, the median window's width times _WINDOWS
_MAX_ROWS = 5000


def needs_scaling(points: PointSet) -> bool:
    """Return whether a quarter of the columns or more are too narrow to affect the distances.

    Columns that share their bounds, as pixels and ratings do, are in one unit whatever their spreads.
    """
    coordinates = np.asfortranarray(points.coordinates)  # so that each column is contiguous
    varying = coordinates[:, np.ptp(coordinates, axis=0) > 0]
    if varying.shape[1] < 2 or _share_bounds(varying):
        return False
    if all(alphanumeric(name) in _POSITION_NAMES for name in points.names):
        ratio = _SPREAD_RATIO_OF_POSITIONS
    elif varying.shape[1] <= 3 and _are_placeholders(points.names):
        ratio = _SPREAD_RATIO_OF_FEW
    else:
        ratio = _SPREAD_RATIO
    spreads = occupied_spreads(unit_scaled(varying)[0])
    return bool(np.mean(ratio * spreads < spreads.max()) >= _SHARE_OF_COLUMNS)


def standardized(coordinates: Floats) -> Floats:
    """Return (n, d) coordinates with mean 0 and standard deviation 1 in each column, or 0 if it is constant.

    >>> standardized(np.array([[1.0, 7.0], [5.0, 7.0]])).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]
    """
    ranges = np.ptp(coordinates, axis=0)
    varies = ranges > 0
    # The columns are first mapped to [0, 1], so that no square overflows or vanishes.
    columns = (coordinates - coordinates.min(axis=0))[:, varies] / ranges[varies]
    result = np.zeros(coordinates.shape)
    result[:, varies] = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    return result


def occupied_spreads(coordinates: Floats) -> Floats:
    """Return each column's spread, without the empty space between groups or before an outlier.

    It is measured by the median width of a twentieth of the sorted values, and is about the standard
    deviation for a normal column. A column with mostly equal values gets its standard deviation.

    >>> far_apart = np.append(np.arange(50.0), 1e6 + np.arange(50))
    >>> occupied_spreads(far_apart[:, None]).round()
    array([32.])
    """
    ordered = np.sort(coordinates, axis=0)[:: 1 + len(coordinates) // _MAX_ROWS]
    n = len(ordered)
    window = max(n // _WINDOWS, 1)
    widths = np.median(ordered[window:] - ordered[:-window], axis=0) * n / window / _WINDOW_OF_NORMAL
    deviations = coordinates.std(axis=0)
    return np.asarray(np.where(widths > 0, np.minimum(widths, deviations), deviations))


def _are_placeholders(names: Sequence[str]) -> bool:
    """Return whether the names say nothing of the columns: single letters, or V1, V2 and so on."""
    stems = {alphanumeric(name).rstrip(string.digits) for name in names}
    return len(stems) == 1 or all(len(stem) <= 1 for stem in stems)


def _share_bounds(coordinates: Floats) -> bool:
    """Return whether most columns have the same minimum, and several of those also the same maximum."""
    starts_lowest = coordinates.min(axis=0) == coordinates.min()
    spans_all = starts_lowest & (coordinates.max(axis=0) == coordinates.max())
    return bool(starts_lowest.mean() > 0.5 and spans_all.sum() >= max(3, _SHARE_OF_COLUMNS * len(spans_all)))
