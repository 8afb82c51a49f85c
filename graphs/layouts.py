"""Where to draw each vertex. Every layout is (n, 2), and the same for the same graph."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Progress, unwatched
from engine.limits import Limits
from graphs.components import components, subgraph
from graphs.families import Family, circle
from graphs.graph import Graph
from graphs.spectra import solve

Plane = NDArray[np.complex128]  # a point is x + iy

_ARRANGED = 40  # the largest so many components are laid out with care; the rest are small circles
_EXACT = 350  # up to this many vertices, every pair's repulsion is summed
_MESH = 96


def natural(graph: Graph) -> Floats:
    """A family's usual drawing. Any other graph goes round a circle, in the order of its labels."""
    return graph.places() if isinstance(graph, Family) else circle(graph.n)


def spectral(graph: Graph, normalized: bool, limits: Limits, progress: Progress = unwatched) -> Floats:
    """Vertex u at (v₂(u), v₃(u)). Each component has its own eigenvectors, and is then set apart."""
    return _apart(graph, lambda piece: _low_pair(piece, normalized, limits, progress))


def spring(graph: Graph, limits: Limits, progress: Progress = unwatched) -> Floats:
    """Edges pull and vertices repel, starting from a spectral drawing. Weights play no part."""
    plain = graph if graph.weights is None else replace(graph, weights=None)
    return _apart(plain, lambda piece: _relax(piece, limits, progress))


def _low_pair(graph: Graph, normalized: bool, limits: Limits, progress: Progress) -> Floats:
    vectors = solve(graph, 3, normalized, limits, progress).vectors[:, 1:]
    return np.pad(vectors, ((0, 0), (0, 2 - vectors.shape[1])))


def _apart(graph: Graph, arrange: Callable[[Graph], Floats]) -> Floats:
    """The components stacked in columns, largest first, each as long as the square root of its size."""
    part = components(graph)
    sizes = np.bincount(part)
    if len(sizes) == 1:
        return arrange(graph)
    members = np.split(np.argsort(part, kind="stable"), np.cumsum(sizes)[:-1])
    sides = np.sqrt(sizes)
    gap = 0.3 + sides.max() / 12 / np.sqrt(1 + len(sizes) / 20)
    height = np.sqrt(np.sum((sides + gap) ** 2) / 4)
    places = np.empty((graph.n, 2))
    left = top = width = 0.0
    for rank, which in enumerate(np.argsort(-sizes, kind="stable")):
        vertices, side = members[which], sides[which]
        own = arrange(subgraph(graph, vertices)) if rank < _ARRANGED else circle(len(vertices))
        own = (own - own.min(axis=0)) * (side / (np.ptp(own, axis=0).max() or 1))
        across, down = own.max(axis=0)
        if rank == 0:
            height = max(down, height)
        if top + down > height:
            left, top, width = left + width + gap, 0.0, 0.0
        places[vertices] = own + np.array([left, -top - down])
        top, width = top + down + gap, max(width, across)
    return places


def _relax(graph: Graph, limits: Limits, progress: Progress) -> Floats:
    """Fruchterman and Reingold's forces on a connected graph, with gravity to hold stragglers in."""
    n = graph.n
    if n < 3:
        return np.column_stack([np.arange(n), np.zeros(n)])
    # Ranks undo the crowding of eigenvectors that sit on a few vertices, and a shake parts twins.
    start = (_low_pair(graph, True, limits, progress) / np.sqrt(graph.degrees)[:, None]).round(9)
    ranks = np.argsort(np.argsort(start, axis=0, kind="stable"), axis=0) / n - 0.5
    ranks += np.random.default_rng(0).normal(0, 0.01, (n, 2))
    points = 2 * np.sqrt(n) * (ranks[:, 0] + 1j * ranks[:, 1])

    low, high = np.ascontiguousarray(graph.edges.T)
    # Weaker springs between busy vertices, or a dense community would shrink to a spot.
    stiffness = 2 / np.minimum(graph.degrees[low], graph.degrees[high])
    repulsion = _pairwise if n <= _EXACT else _on_mesh()
    steps = 150 if n <= 100 else 80
    for step, heat in enumerate(np.geomspace(0.15, 0.003, steps) * np.sqrt(n)):
        progress(step / steps)
        pull = points.take(high) - points.take(low)
        pull *= stiffness * np.sqrt(pull.real**2 + pull.imag**2)
        force = repulsion(points) - 0.5 * points
        np.add.at(force, low, pull)
        np.subtract.at(force, high, pull)
        points += force * (heat / np.maximum(abs(force), 5 * heat))
        points -= points.mean()
    # A screen is wider than it is high: turn the long way across it, and stretch a round drawing.
    points *= np.exp(-0.5j * np.angle(np.sum(points**2)))
    stretch = max(1.6 * np.ptp(points.imag) / np.ptp(points.real), 1)
    return np.column_stack([points.real * stretch, points.imag])


def _pairwise(points: Plane) -> Plane:
    """The push on each point from all others, 1/distance from each."""
    squares = (
        np.subtract.outer(points.real, points.real) ** 2 + np.subtract.outer(points.imag, points.imag) ** 2
    )
    near = 1 / (squares + 1e-4)
    return np.asarray(points * near.sum(axis=1) - near @ points.real - 1j * (near @ points.imag))


def _on_mesh() -> Callable[[Plane], Plane]:
    """The same push, from points shared among the corners of a mesh and convolved by Fourier transform."""
    steps = np.fft.fftfreq(2 * _MESH, 0.5 / _MESH)
    offsets = steps[:, None] + 1j * steps
    kernel = np.fft.fft2(offsets / (abs(offsets) ** 2 + 0.1))

    def repulsion(points: Plane) -> Plane:
        cell = max(np.ptp(points.real), np.ptp(points.imag)) / (_MESH - 2)
        x, i = np.modf((points.real - points.real.min()) / cell)
        y, j = np.modf((points.imag - points.imag.min()) / cell)
        corners = (i * 2 * _MESH + j).astype(np.intp) + np.array([[0], [1], [2 * _MESH], [2 * _MESH + 1]])
        shares = np.array([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
        mass = np.bincount(corners.ravel(), shares.ravel(), kernel.size).reshape(kernel.shape)
        field = np.fft.ifft2(np.fft.fft2(mass) * kernel).ravel()
        return np.asarray((field[corners] * shares).sum(axis=0) / cell)

    return repulsion
