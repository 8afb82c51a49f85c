"""Draw the point sets on which spectral clustering is taught. The attribute `group` holds the true groups."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from graphs.points.point_set import PointSet

_BLOB_SPREAD = 0.25
_SPIRAL_ANGLES = (0.5 * math.pi, 3 * math.pi)  # at the two ends of an arm
_SPIRAL_ARM_GAP = 0.8

_Points = NDArray[np.complex128]  # a point is x + iy
# A rule takes each point's group (from 0), its position along the group (0 to 1), and a random generator.
_Rule = Callable[[Ints, Floats, np.random.Generator], _Points]


@dataclass(frozen=True)
class Shape:
    """Hold a rule that puts points in the plane, with its description and parameters."""

    rule: _Rule
    description: str
    parameters: tuple[str, ...] = ("n", "noise", "seed")  # the arguments of `draw` that it takes

    def draw(self, n: int, noise: float, seed: int, groups: int = 2) -> PointSet:
        """Draw n points in equal `groups`, and add Gaussian noise of standard deviation `noise`."""
        group = np.arange(n) * groups // n
        sizes = np.bincount(group)
        rank_in_group = np.arange(n) - (np.cumsum(sizes) - sizes)[group]
        fraction = (rank_in_group + 0.5) / sizes[group]
        rng = np.random.default_rng(seed)
        points = self.rule(group, fraction, rng)
        coordinates = np.column_stack([points.real, points.imag]) + noise * rng.standard_normal((n, 2))
        truth = tuple(map(str, (group + 1).tolist()))
        return PointSet(coordinates, names=("x", "y"), rows=np.arange(1, n + 1), attributes={"group": truth})


def _moons(group: Ints, fraction: Floats, rng: np.random.Generator) -> _Points:
    upper = np.exp(1j * np.pi * fraction)
    return np.asarray(np.where(group == 0, upper, 1 + 0.5j - upper))


def _circles(group: Ints, fraction: Floats, rng: np.random.Generator) -> _Points:
    radius = np.where(group == 0, 1, 0.5)
    return np.asarray(radius * np.exp(2j * np.pi * fraction))


def _spirals(group: Ints, fraction: Floats, rng: np.random.Generator) -> _Points:
    first, last = _SPIRAL_ANGLES
    # An arm's length grows as the square of the angle, so this spaces the points evenly along it.
    angle = np.sqrt(first**2 + fraction * (last**2 - first**2))
    radius = _SPIRAL_ARM_GAP * angle / np.pi
    return np.asarray(radius * np.exp(1j * (angle + np.pi * group)))


def _blobs(group: Ints, fraction: Floats, rng: np.random.Generator) -> _Points:
    # The centres are 2 apart, in rows of which every other is shifted, as in a honeycomb.
    row, column = np.divmod(group, math.ceil(math.sqrt(group.max() + 1)))
    centres = 2 * column + row % 2 + 1j * math.sqrt(3) * row
    dx, dy = _BLOB_SPREAD * rng.standard_normal((2, len(group)))
    return np.asarray(centres + dx + 1j * dy)


SHAPES = {
    "moons": Shape(_moons, "Points on two interlocking half circles"),
    "circles": Shape(_circles, "Points on a circle within a circle"),
    "spirals": Shape(_spirals, "Points on two arms of a spiral"),
    "blobs": Shape(_blobs, "Points in round clouds", parameters=("n", "groups", "noise", "seed")),
}
