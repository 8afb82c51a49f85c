"""Where to draw each vertex. Every layout is an (n, 2) array of positions, the same for the same graph."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.errors import InputError, Message, Parameter
from engine.limits import Limits
from engine.monitor import UNMONITORED, Monitor
from graphs.components import components, subgraph
from graphs.generators.structured import StructuredGraph, circle_positions
from graphs.graph import Graph
from graphs.points.point_set import in_plane
from graphs.spectral.spectrum import as_random_walk, solve

_Points = NDArray[np.complex128]  # a point or a force is x + iy

_MOST_ARRANGED = 40  # the largest so many components are laid out with care; the rest are small circles
_MOST_PAIRWISE = 350  # up to this many vertices, every pair's repulsion is summed
_MESH = 96  # cells along each side of the mesh on which it is approximated past that

_COORDINATE_ATTRIBUTES = (("x", "y"), ("longitude", "latitude"), ("lon", "lat"), ("lng", "lat"))
_MOST_FILLING_HOPS = 10


def natural(graph: Graph) -> Floats:
    """A family's usual drawing. Any other graph goes round a circle, in the order of its labels."""
    return graph.positions() if isinstance(graph, StructuredGraph) else circle_positions(graph.n)


def given(graph: Graph) -> Floats:
    """The data's own coordinates: a point set's, or those in attributes such as x and y.

    More than two are replaced by their principal components. A vertex that has none is put among its
    neighbours.
    """
    if graph.coordinates is not None:
        return in_plane(graph.coordinates)
    texts_of = {name.casefold(): texts for name, texts in graph.attributes.items()}
    for names in _COORDINATE_ATTRIBUTES:
        if all(name in texts_of for name in names):
            positions = np.column_stack([list(map(_number_or_nan, texts_of[name])) for name in names])
            if np.isfinite(positions).all(axis=1).any():
                return _with_gaps_filled(graph, positions)
    cause = "This graph has no coordinates: no points, and no attributes x and y or longitude and latitude. "
    raise InputError(Message(cause, "Use ", Parameter("layout", "auto"), "."), "layout")


def spectral(
    graph: Graph,
    normalized: bool,
    limits: Limits,
    monitor: Monitor = UNMONITORED,
    *,
    random_walk: bool = False,
) -> Floats:
    """Vertex u at (v₂(u), v₃(u)). Each component has its own eigenvectors, and is then set apart."""
    return _by_component(
        graph,
        lambda component: _eigenvector_positions(
            component, normalized, limits, monitor, random_walk=random_walk
        ),
    )


def spring(graph: Graph, limits: Limits, monitor: Monitor = UNMONITORED) -> Floats:
    """A drawing in which edges pull and vertices repel, from a spectral start. Weights play no part."""
    unweighted = graph if graph.weights is None else replace(graph, weights=None)
    return _by_component(unweighted, lambda component: _spring_positions(component, limits, monitor))


def _by_component(graph: Graph, arrange: Callable[[Graph], Floats]) -> Floats:
    """The components stacked in columns, largest first, each as long as the square root of its size."""
    component = components(graph)
    sizes = np.bincount(component)
    if len(sizes) == 1:
        return arrange(graph)
    members = np.split(np.argsort(component, kind="stable"), np.cumsum(sizes)[:-1])
    sides = np.sqrt(sizes)
    gap = 0.3 + sides.max() / 12 / np.sqrt(1 + len(sizes) / 20)
    column_height = np.sqrt(np.sum((sides + gap) ** 2) / 4)
    positions = np.empty((graph.n, 2))
    left = top = column_width = 0.0
    for rank, index in enumerate(np.argsort(-sizes, kind="stable")):
        vertices = members[index]
        drawing = (
            arrange(subgraph(graph, vertices)) if rank < _MOST_ARRANGED else circle_positions(len(vertices))
        )
        drawing = (drawing - drawing.min(axis=0)) * (sides[index] / (np.ptp(drawing, axis=0).max() or 1))
        width, height = drawing.max(axis=0)
        if rank == 0:
            column_height = max(height, column_height)
        if top + height > column_height:
            left = left + column_width + gap
            top = column_width = 0.0
        positions[vertices] = drawing + np.array([left, -top - height])
        top = top + height + gap
        column_width = max(column_width, width)
    return positions


def _number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _with_gaps_filled(graph: Graph, positions: Floats) -> Floats:
    """Put each vertex that lacks a position at the mean of its placed neighbours, or else of all."""
    is_placed = np.isfinite(positions.sum(axis=1))
    positions = np.where(is_placed[:, None], positions, positions[is_placed].mean(axis=0))
    tails, heads = np.vstack([graph.edges, graph.edges[:, ::-1]]).T
    for _ in range(_MOST_FILLING_HOPS):
        arcs = is_placed[tails] & ~is_placed[heads]
        counts = np.bincount(heads[arcs], minlength=graph.n)
        sums = np.zeros((graph.n, 2))
        np.add.at(sums, heads[arcs], positions[tails[arcs]])
        is_reached = counts > 0
        positions[is_reached] = sums[is_reached] / counts[is_reached, None]
        is_placed |= is_reached
    return positions


def _eigenvector_positions(
    graph: Graph, normalized: bool, limits: Limits, monitor: Monitor, *, random_walk: bool = False
) -> Floats:
    """(v₂, v₃) of a connected graph, with zeros for those that so small a graph lacks."""
    lowest = solve(graph, min(3, graph.n), normalized, limits, monitor)
    vectors = (as_random_walk(lowest) if random_walk else lowest).vectors[:, 1:]
    return np.pad(vectors, ((0, 0), (0, 2 - vectors.shape[1])))


def _spring_positions(graph: Graph, limits: Limits, monitor: Monitor) -> Floats:
    """Fruchterman and Reingold's forces on a connected graph, with gravity to hold stragglers in."""
    n = graph.n
    if n < 3:
        return np.column_stack([np.arange(n), np.zeros(n)])
    points = _starting_points(graph, limits, monitor)
    low, high = np.ascontiguousarray(graph.edges.T)
    # Weaker springs between busy vertices, or a dense community would shrink to a spot.
    stiffness = 2 / np.minimum(graph.degrees[low], graph.degrees[high])
    repulsion = _pairwise_repulsion if n <= _MOST_PAIRWISE else _mesh_repulsion()
    steps = 150 if n <= 100 else 80
    for step, longest_move in enumerate(np.geomspace(0.15, 0.003, steps) * np.sqrt(n)):
        monitor.progress(step / steps)
        pull = points.take(high) - points.take(low)
        pull *= stiffness * np.sqrt(pull.real**2 + pull.imag**2)
        force = repulsion(points) - 0.5 * points
        np.add.at(force, low, pull)
        np.subtract.at(force, high, pull)
        points += force * (longest_move / np.maximum(abs(force), 5 * longest_move))
        points -= points.mean()
    # A screen is wider than it is high: turn the long way across it, and stretch a round drawing.
    points *= np.exp(-0.5j * np.angle(np.sum(points**2)))
    stretch = max(1.6 * np.ptp(points.imag) / np.ptp(points.real), 1)
    return np.column_stack([points.real * stretch, points.imag])


def _starting_points(graph: Graph, limits: Limits, monitor: Monitor) -> _Points:
    """The normalised spectral drawing, spread evenly over a square with room for each vertex."""
    n = graph.n
    positions = _eigenvector_positions(graph, normalized=True, limits=limits, monitor=monitor)
    positions = (positions / np.sqrt(graph.degrees)[:, None]).round(9)
    # Ranks undo the crowding of eigenvectors that sit on a few vertices, and a little noise parts twins.
    ranks = np.argsort(np.argsort(positions, axis=0, kind="stable"), axis=0) / n - 0.5
    ranks += np.random.default_rng(0).normal(0, 0.01, (n, 2))
    return np.asarray(2 * np.sqrt(n) * (ranks[:, 0] + 1j * ranks[:, 1]))


def _pairwise_repulsion(points: _Points) -> _Points:
    """The push on each point from all others, 1/distance from each."""
    across = np.subtract.outer(points.real, points.real)
    down = np.subtract.outer(points.imag, points.imag)
    closeness = 1 / (across**2 + down**2 + 1e-4)
    return np.asarray(
        points * closeness.sum(axis=1) - closeness @ points.real - 1j * (closeness @ points.imag)
    )


def _mesh_repulsion() -> Callable[[_Points], _Points]:
    """A function for the same push, which shares points among the corners of a mesh and convolves by FFT."""
    side = 2 * _MESH  # padded, so that the convolution does not wrap round
    steps = np.fft.fftfreq(side, 1 / side)
    offsets = steps[:, None] + 1j * steps
    kernel = np.fft.fft2(offsets / (abs(offsets) ** 2 + 0.1))

    def repulsion(points: _Points) -> _Points:
        cell = max(np.ptp(points.real), np.ptp(points.imag)) / (_MESH - 2)
        # Each point lies in the cell (i, j), at the fractions (x, y) of its sides.
        x, i = np.modf((points.real - points.real.min()) / cell)
        y, j = np.modf((points.imag - points.imag.min()) / cell)
        corners = (i * side + j).astype(np.intp) + np.array([[0], [1], [side], [side + 1]])
        shares = np.array([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
        mass = np.bincount(corners.ravel(), shares.ravel(), kernel.size).reshape(kernel.shape)
        field = np.fft.ifft2(np.fft.fft2(mass) * kernel).ravel()
        return np.asarray((field[corners] * shares).sum(axis=0) / cell)

    return repulsion
