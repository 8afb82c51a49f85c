"""Choose where to draw each vertex. Every layout is deterministic, and returns (n, 2) positions."""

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

_MAX_ARRANGED_COMPONENTS = 40  # only the largest get a layout; the rest are drawn as small circles
_MAX_PAIRWISE_VERTICES = 350  # up to this size, the repulsion is summed exactly over all pairs
_MESH_CELLS = 96  # along each side of the mesh that approximates the repulsion in larger graphs

_COORDINATE_ATTRIBUTES = (("x", "y"), ("longitude", "latitude"), ("lon", "lat"), ("lng", "lat"))
_MAX_FILLING_HOPS = 10


def natural(graph: Graph) -> Floats:
    """Return the usual drawing of a family such as a grid. Put any other graph on a circle, by label."""
    return graph.positions() if isinstance(graph, StructuredGraph) else circle_positions(graph.n)


def given(graph: Graph) -> Floats:
    """Return the graph's own coordinates: those of its points, or attributes such as x and y.

    More than two coordinates are replaced by two principal components. A vertex without coordinates is put
    among its neighbours. Raise an InputError if no vertex has any.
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
    """Put each vertex u at (v₂(u), v₃(u)), its entries in the Laplacian's second and third eigenvectors.

    Each component is drawn apart, with its own eigenvectors. `random_walk`, together with `normalized`, takes
    the eigenvectors of I − D⁻¹A.
    """
    return _by_component(
        graph,
        lambda component: _eigenvector_positions(
            component, normalized, limits, monitor, random_walk=random_walk
        ),
    )


def spring(graph: Graph, limits: Limits, monitor: Monitor = UNMONITORED) -> Floats:
    """Return a force-directed layout, in which edges pull and vertices repel. Weights are ignored."""
    unweighted = graph if graph.weights is None else replace(graph, weights=None)
    return _by_component(unweighted, lambda component: _spring_positions(component, limits, monitor))


def _by_component(graph: Graph, arrange: Callable[[Graph], Floats]) -> Floats:
    """Lay out each component with `arrange`, and stack the drawings in columns, largest first.

    Each drawing is scaled so that its longer side is the square root of its number of vertices.
    """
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
            arrange(subgraph(graph, vertices))
            if rank < _MAX_ARRANGED_COMPONENTS
            else circle_positions(len(vertices))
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
    """Return `positions` with each missing row set to the mean of the vertex's positioned neighbours.

    A vertex that is too many hops from any known position gets the mean of all known positions.
    """
    is_placed = np.isfinite(positions.sum(axis=1))
    positions = np.where(is_placed[:, None], positions, positions[is_placed].mean(axis=0))
    tails, heads = np.vstack([graph.edges, graph.edges[:, ::-1]]).T
    for _ in range(_MAX_FILLING_HOPS):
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
    """Return v₂ and v₃ of a connected graph as columns, with zeros for any that a tiny graph lacks."""
    lowest = solve(graph, min(3, graph.n), normalized, limits, monitor)
    vectors = (as_random_walk(lowest) if random_walk else lowest).vectors[:, 1:]
    return np.pad(vectors, ((0, 0), (0, 2 - vectors.shape[1])))


def _spring_positions(graph: Graph, limits: Limits, monitor: Monitor) -> Floats:
    """Lay out a connected graph by Fruchterman and Reingold's forces, with a pull towards the centre."""
    n = graph.n
    if n < 3:
        return np.column_stack([np.arange(n), np.zeros(n)])
    points = _starting_points(graph, limits, monitor)
    low, high = np.ascontiguousarray(graph.edges.T)
    # Springs between vertices of high degree are weaker, or a dense community would shrink to a spot.
    stiffness = 2 / np.minimum(graph.degrees[low], graph.degrees[high])
    repulsion = _pairwise_repulsion if n <= _MAX_PAIRWISE_VERTICES else _mesh_repulsion()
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
    # A screen is wider than it is high: make the long axis horizontal, and stretch a round drawing.
    points *= np.exp(-0.5j * np.angle(np.sum(points**2)))
    stretch = max(1.6 * np.ptp(points.imag) / np.ptp(points.real), 1)
    return np.column_stack([points.real * stretch, points.imag])


def _starting_points(graph: Graph, limits: Limits, monitor: Monitor) -> _Points:
    """Return the normalised spectral layout, spread evenly over a square whose area is 4n."""
    n = graph.n
    positions = _eigenvector_positions(graph, normalized=True, limits=limits, monitor=monitor)
    positions = (positions / np.sqrt(graph.degrees)[:, None]).round(9)
    # Ranks spread out an eigenvector that is concentrated on a few vertices. The noise separates vertices
    # that have the same neighbours.
    ranks = np.argsort(np.argsort(positions, axis=0, kind="stable"), axis=0) / n - 0.5
    ranks += np.random.default_rng(0).normal(0, 0.01, (n, 2))
    return np.asarray(2 * np.sqrt(n) * (ranks[:, 0] + 1j * ranks[:, 1]))


def _pairwise_repulsion(points: _Points) -> _Points:
    """Return the total force on each point, when every other point repels it with strength 1/distance."""
    dx = np.subtract.outer(points.real, points.real)
    dy = np.subtract.outer(points.imag, points.imag)
    closeness = 1 / (dx**2 + dy**2 + 1e-4)
    return np.asarray(
        points * closeness.sum(axis=1) - closeness @ points.real - 1j * (closeness @ points.imag)
    )


def _mesh_repulsion() -> Callable[[_Points], _Points]:
    """Return a function that approximates `_pairwise_repulsion` for many points.

    It shares each point among the corners of its cell in a mesh, and convolves with the force by FFT.
    """
    side = 2 * _MESH_CELLS  # padded, so that the convolution does not wrap round
    steps = np.fft.fftfreq(side, 1 / side)
    offsets = steps[:, None] + 1j * steps
    kernel = np.fft.fft2(offsets / (abs(offsets) ** 2 + 0.1))

    def repulsion(points: _Points) -> _Points:
        """Return the approximate force on each point."""
        cell = max(np.ptp(points.real), np.ptp(points.imag)) / (_MESH_CELLS - 2)
        # Each point lies in the cell (i, j), at the fractions (x, y) of its sides.
        x, i = np.modf((points.real - points.real.min()) / cell)
        y, j = np.modf((points.imag - points.imag.min()) / cell)
        corners = (i * side + j).astype(np.intp) + np.array([[0], [1], [side], [side + 1]])
        shares = np.array([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
        mass = np.bincount(corners.ravel(), shares.ravel(), kernel.size).reshape(kernel.shape)
        field = np.fft.ifft2(np.fft.fft2(mass) * kernel).ravel()
        return np.asarray((field[corners] * shares).sum(axis=0) / cell)

    return repulsion
