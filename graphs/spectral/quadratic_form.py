"""Evaluate the quadratic form xᵀLx of one vector edge by edge, and its Rayleigh quotient."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from graphs.graph import Graph
from graphs.laplacian import Laplacian, LaplacianKind

_ROUNDING = 2e-15  # a difference up to this share of what is subtracted is 0 but for rounding


@dataclass(frozen=True)
class QuadraticForm:
    """Hold the terms of xᵀLx = Σ over edges a-b of w(a, b) (z(a) − z(b))².

    z is x, or x/√degree if L is normalised. The Rayleigh quotient divides the sum by xᵀx. For the random-walk
    Laplacian, L is D − A and the divisor is xᵀDx.
    """

    ends: Floats  # (m, 2): z at the two ends of each edge
    differences: Floats  # (m,)
    terms: Floats  # (m,)
    divisor: float
    rayleigh: float | None  # None if the divisor is 0

    @property
    def total(self) -> float:
        """Return xᵀLx."""
        return float(self.terms.sum())


def quadratic_form(graph: Graph, x: Floats, kind: LaplacianKind) -> QuadraticForm:
    """Evaluate xᵀLx and its Rayleigh quotient, for an (n,) vector `x` and this `kind` of Laplacian.

    >>> from graphs import path
    >>> form = quadratic_form(path(3), np.array([1.0, 2.0, 0.0]), "combinatorial")
    >>> form.terms.tolist(), form.rayleigh
    ([1.0, 4.0], 1.0)
    """
    laplacian = Laplacian.of(graph, normalized=kind == "normalized")
    ends = (x * laplacian.scale)[graph.edges]
    differences = ends[:, 0] - ends[:, 1]
    differences[abs(differences) <= _ROUNDING * abs(ends[:, 0])] = 0
    masses = graph.degrees if kind == "random-walk" else np.ones(graph.n)

    # The quotient does not depend on the length of x. A power of 2 keeps its squares in range, exactly.
    _, exponent = np.frexp(abs(x).max())
    numerator = float(laplacian.weights @ np.ldexp(differences, -exponent) ** 2)
    denominator = float(masses @ np.ldexp(x, -exponent) ** 2)
    rayleigh = numerator / denominator if denominator else None
    return QuadraticForm(
        ends, differences, laplacian.weights * differences**2, float(masses @ x**2), rayleigh
    )


def centred_rayleigh(graph: Graph, x: Floats, normalized: bool) -> float | None:
    """Return the Rayleigh quotient of x after removing its part along the Laplacian's null vector.

    The null vector is constant, or √degree if `normalized`. The result is never below the second eigenvalue.
    It is None if nothing is left of x.
    """
    null_vector = Laplacian.of(graph, normalized).null_vector
    rest = x - (x @ null_vector) * null_vector
    return quadratic_form(graph, rest, "normalized" if normalized else "combinatorial").rayleigh
