"""Summarise a spectrum: the spread of its eigenvalues, a check by LAPACK, and its eigenvectors' signs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from engine.threads import allow_threads_for
from graphs.components import components, subgraph
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.spectral.spectrum import Spectrum, eigenvalue_count, eigenvectors


@dataclass(frozen=True)
class Histogram:
    """Hold the number of eigenvalues of each spectrum in each bin. The bins are equal, and start at 0."""

    centres: Floats  # (bins,)
    bin_width: float
    counts: Floats  # (spectra, bins)


@dataclass(frozen=True)
class DenseCheck:
    """Hold a spectrum's eigenvalues as LAPACK finds them, and their greatest difference from those listed."""

    values: Floats
    difference: float


def histogram(spectra: Sequence[Spectrum], bins: int) -> Histogram:
    """Count the eigenvalues of each spectrum, repeats included, in the same bins from 0 to the largest."""
    largest = max(spectrum.distinct[-1] for spectrum in spectra)
    boundaries = np.linspace(0, largest or 1, bins + 1)
    bin_width = float(boundaries[1])
    counts = []
    for spectrum in spectra:
        # The nudge keeps a value that sits on a boundary from falling either way by rounding.
        bin_index = np.minimum(spectrum.distinct / bin_width + 1e-9, bins - 1).astype(int)
        counts.append(np.bincount(bin_index, spectrum.multiplicities, bins))
    return Histogram((boundaries[1:] + boundaries[:-1]) / 2, bin_width, np.array(counts))


def mean_eigenvalue(spectrum: Spectrum) -> float:
    """Return the mean of the listed eigenvalues, repeats included."""
    return float(spectrum.distinct @ spectrum.multiplicities) / eigenvalue_count(spectrum)


def dense_check(spectrum: Spectrum, monitor: Monitor = UNMONITORED) -> DenseCheck:
    """Find a small graph's listed eigenvalues again from its matrix, to compare with a closed form."""
    allow_threads_for(spectrum.graph.n, spectrum.graph.n)
    values = monitor.cached(
        ("dense eigenvalues", spectrum.normalized),
        lambda: np.linalg.eigvalsh(Laplacian.of(spectrum.graph, spectrum.normalized).dense()),
    )
    values = values[: eigenvalue_count(spectrum)]
    return DenseCheck(np.maximum(values, 0), float(abs(values - spectrum.values).max()))


def signed_eigenvector(spectrum: Spectrum, index: int) -> Floats:
    """Return the eigenvector at `index`, with 0 for each entry so small that its sign is only rounding."""
    vector = eigenvectors(spectrum, range(index, index + 1))[0]
    return np.where(abs(vector) > 1e-9 * abs(vector).max(), vector, 0)


def supporting_component(graph: Graph, vector: Floats) -> tuple[Graph, Floats]:
    """Return the component on which the eigenvector `vector` is not 0, and the vector's entries there."""
    component = components(graph)
    vertices = np.flatnonzero(component == component[abs(vector).argmax()])
    return subgraph(graph, vertices), vector[vertices]


def sign_change_edges(graph: Graph, vector: Floats) -> Ints:
    """Return the edges at whose ends `vector` has opposite signs, as (edges, 2) vertex indices."""
    tail_signs, head_signs = np.sign(vector)[graph.edges.T]
    return graph.edges[np.flatnonzero(tail_signs * head_signs < 0)]


def sign_changes(graph: Graph, vector: Floats) -> int | None:
    """Count the edges at whose ends `vector` has opposite signs.

    Return None if an edge joins a zero entry to a non-zero one, since the count would then miss sign changes
    that pass through 0.
    """
    tail_is_zero, head_is_zero = (vector == 0)[graph.edges.T]
    if np.any(tail_is_zero != head_is_zero):
        return None
    return len(sign_change_edges(graph, vector))


def sign_counts(vector: Floats) -> tuple[int, int]:
    """Return the numbers of positive and of negative entries."""
    return int(np.sum(vector > 0)), int(np.sum(vector < 0))
