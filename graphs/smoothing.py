"""Smoothing values on the vertices: ŷ = Σ g ⟨u, y⟩ u, with a gain g for each eigenvector u of the Laplacian.

A filter's complexity is λ for ridge and heat, and for truncate the number of eigenvectors kept.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from engine.risk.terms import Risk, smoother_risk
from graphs.arguments import DEFAULT_LIMITS, graph_and_order, require_choice
from graphs.components import components, hops
from graphs.graph import Graph
from graphs.spectral.spectrum import Spectrum, eigenvectors, spectrum

FilterName = Literal["ridge", "heat", "truncate"]
SymmetricKind = Literal["combinatorial", "normalized"]
SignalName = Literal["wave", "step", "ripple", "rough"]

# Each is a function of h, the hops from a component's first vertex, and of t = h / (the greatest h there).
_SIGNALS: dict[SignalName, Callable[[Ints, Floats], Floats]] = {
    "wave": lambda h, t: np.cos(np.pi * t),
    "step": lambda h, t: np.where(t < 0.5, 1.0, -1.0),
    "ripple": lambda h, t: np.cos(4 * np.pi * t),
    "rough": lambda h, t: 1.0 - 2.0 * (h % 2),
}
_CHUNK = 256  # complexities whose gains are held at once
_ROUNDING_POWER = 1e-20  # a squared coordinate up to this is 0 but for rounding


@dataclass(frozen=True)
class SpectralFilter:
    """A filter on one graph, at any complexity. `basis` is (n, n), with an eigenvector in each column."""

    name: FilterName
    spectrum: Spectrum
    basis: Floats

    @property
    def truncation_points(self) -> Ints:
        """The numbers of eigenvectors that can be kept without splitting a repeated eigenvalue."""
        return np.cumsum(self.spectrum.multiplicities)

    def gains(self, complexity: ArrayLike) -> Floats:
        """The share of each eigenvector that is kept: (n,), or such a row for each of many complexities."""
        n = self.spectrum.graph.n
        column = np.asarray(complexity)[..., None]
        if self.name == "truncate":
            return (np.arange(n) < column).astype(float)
        with np.errstate(over="ignore"):  # an infinite strength has the right gain, 0
            strength = column * (n * self.spectrum.values)
        return np.asarray(1 / (1 + strength) if self.name == "ridge" else np.exp(-strength))

    def apply(self, values: Floats, complexity: float) -> Floats:
        """The (n,) `values`, smoothed."""
        return self.basis @ (self.gains(complexity) * (values @ self.basis))

    def risk(
        self, complexities: Floats | Ints, truth: Floats, sigma: float, monitor: Monitor = UNMONITORED
    ) -> Risk:
        """The exact risk at each complexity, when noise of standard deviation `sigma` is added to `truth`."""
        chunks = []
        for start in range(0, len(complexities), _CHUNK):
            monitor.progress(start / len(complexities), "summing the risk")
            gains = self.gains(complexities[start : start + _CHUNK])
            chunks.append(smoother_risk(self.basis, gains, truth, sigma))
        names = [field.name for field in fields(Risk)]
        return Risk(**{name: np.concatenate([getattr(chunk, name) for chunk in chunks]) for name in names})

    def powers(self, truth: Floats) -> Floats:
        """⟨u, f⟩² for the truth f and each eigenvector u: (n,). Noise has σ² in each, on average."""
        multiplicities = self.spectrum.multiplicities
        # Within a repeated eigenvalue only the total of ⟨u, f⟩² is fixed, so its vectors share it equally.
        totals = np.add.reduceat((truth @ self.basis) ** 2, self.truncation_points - multiplicities)
        powers = np.repeat(totals / multiplicities, multiplicities)
        return np.where(powers > _ROUNDING_POWER, powers, 0)


def ideal_gains(powers: Floats, sigma: float) -> Floats:
    """The gains of least risk, ⟨u, f⟩²/(⟨u, f⟩² + σ²), given the truth's `powers` ⟨u, f⟩²."""
    return np.divide(powers, powers + sigma**2, out=np.zeros(len(powers)), where=powers > 0)


def kept_share(gains: Floats, powers: Floats) -> float:
    """The share of a signal's sum of squares that a filter keeps, given its `powers`, not all of them 0."""
    return float(gains**2 @ powers / powers.sum())


def smooth(
    g: Any,
    values: ArrayLike,
    lam: float,
    filter: FilterName = "ridge",
    *,
    laplacian: SymmetricKind = "combinatorial",
) -> Floats:
    """Return the (n,) `values` on the vertices of `g`, smoothed so that neighbours are more alike.

    `g` is a Graph, a networkx graph or an adjacency matrix, and both arrays follow the order of its vertices.
    "ridge" returns the f that minimises ‖values − f‖²/2n + λ fᵀLf/2, and "heat" returns exp(−nλL) values.
    For "truncate", `lam` is the number of the lowest eigenvectors onto which the values are projected.

    >>> from graphs import path
    >>> smooth(path(2), [0, 3], lam=0.5).round(9)
    array([1., 2.])
    """
    graph, order = graph_and_order(g)
    require_choice(filter, "filter", get_args(FilterName))
    normalized = symmetric_kind(laplacian) == "normalized"
    if not (isinstance(lam, Real) and 0 <= float(lam) < math.inf):
        rule = f" must be a finite number that is 0 or more, not {lam!r:.40}."
        raise InputError(Message(Parameter("lam"), rule), "lam")
    checked_values = _checked_values(values, graph.n)
    graph_filter = spectral_filter(graph, filter, normalized, DEFAULT_LIMITS)
    if filter == "truncate":
        _require_truncation_point(lam, graph_filter.truncation_points)
    in_graph_order = np.empty(graph.n)
    in_graph_order[order] = checked_values
    return graph_filter.apply(in_graph_order, float(lam))[order]


def symmetric_kind(laplacian: Any) -> Any:
    """Return the argument `laplacian` if it is a SymmetricKind. The random-walk one gets its own refusal."""
    if isinstance(laplacian, str) and laplacian == "random-walk":
        reason = "The random-walk Laplacian is not symmetric, and smoothing needs orthogonal eigenvectors. "
        remedy = Message("Use ", Parameter("laplacian", "normalized"), ", which has the same eigenvalues.")
        raise InputError(Message(reason, remedy), "laplacian")
    require_choice(laplacian, "laplacian", get_args(SymmetricKind))
    return laplacian


def spectral_filter(
    graph: Graph, name: FilterName, normalized: bool, limits: Limits, monitor: Monitor = UNMONITORED
) -> SpectralFilter:
    """The named filter on a graph. This finds every eigenvector, which is nearly all of its cost."""
    most_vertices = min(limits.whole_spectrum, math.isqrt(limits.cells))
    remedy = "Choose a smaller graph."
    require(graph.n, most_vertices, "vertices to smooth on, which needs every eigenvector", remedy, "graph")
    require(graph.m, limits.edges, "edges", remedy, "graph")
    complete = spectrum(graph, normalized=normalized, limits=limits, monitor=monitor)
    # A filter treats all of an eigenspace alike, so any basis of it gives the same result.
    basis = monitor.cached(
        ("eigenbasis", normalized), lambda: eigenvectors(complete, range(graph.n), canonical=False).T
    )
    return SpectralFilter(name, complete, basis)


def true_signal(graph: Graph, name: SignalName) -> Floats:
    """The named signal, from −1 to 1, as a function of each vertex's hops from its component's first."""
    distances = hops(graph)
    component = components(graph)
    farthest = np.ones(component.max() + 1)
    np.maximum.at(farthest, component, distances)
    return _SIGNALS[name](distances, distances / farthest[component])


def with_noise(truth: Floats, sigma: float, seed: int) -> Floats:
    """`truth` plus one draw of independent Gaussian noise of standard deviation `sigma`."""
    return truth + sigma * np.random.default_rng(seed).standard_normal(len(truth))


def squared_error(signal: Floats, truth: Floats) -> float:
    """The mean over the vertices of (signal − truth)²."""
    return float(np.mean((signal - truth) ** 2))


def _checked_values(values: ArrayLike, n: int) -> Floats:
    rule = Message(Parameter("values"), f" must hold a finite number for each vertex, {n:,} in all")
    try:
        if np.iscomplexobj(values):
            raise TypeError
        array = np.asarray(values, float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(Message(rule, ", but it is not an array of real numbers."), "values") from None
    if array.shape != (n,):
        raise InputError(Message(rule, f", but its shape is {array.shape}."), "values")
    if not np.isfinite(array).all():
        raise InputError(Message(rule, f", but it holds {array[~np.isfinite(array)][0]}."), "values")
    return array


def _require_truncation_point(kept: float, points: Ints) -> None:
    if kept not in points:
        following = int(np.searchsorted(points, kept))
        nearest = " or ".join(map(str, points[max(following - 1, 0) : following + 1]))
        rule = " counts the eigenvectors that truncate keeps, and may not split a repeated eigenvalue. "
        raise InputError(Message(Parameter("lam"), rule, f"Use {nearest}, not {kept}."), "lam")
