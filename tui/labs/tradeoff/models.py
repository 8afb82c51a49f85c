"""Each model's range of complexities, its smoother, and the words for it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from engine import curves
from engine.arrays import Floats
from engine.phrases import counted
from tui.charts.model import Axis
from tui.core.context import Context
from tui.formatting import number, penalty
from tui.labs.grid import penalties, penalty_axis
from tui.labs.tradeoff.params import TradeoffParams

EVERY_COUNT = 200  # up to this n, every number of neighbours is tried
KEPT_FACTORS = 4_000_000  # numbers


@dataclass(frozen=True)
class Model:
    title: str
    quantity: str  # what its complexity is called
    complexities: np.ndarray  # from the simplest
    axis: Axis
    settings: list[str]  # each complexity in words
    formula: Callable[[int], str]
    # From inputs and test points; the third argument names those, so that a factorisation can be kept.
    fit: Callable[[Floats, Floats, Hashable], curves.Smoother]
    numbers: int  # in the largest array of one set
    operations: float  # for one set of labels
    factoring: float = 0  # and for one set of inputs


def model_of(p: TradeoffParams, context: Context) -> Model:
    return {"knn": _neighbours, "poly": _polynomials, "kernel": _kernel_ridge}[p.model](p, context)


def _neighbours(p: TradeoffParams, context: Context) -> Model:
    counts = np.arange(p.n, 0, -1)
    if p.n > EVERY_COUNT:
        half = EVERY_COUNT // 2
        counts = np.union1d(np.arange(1, half), np.geomspace(half, p.n, half).round().astype(int))[::-1]
    numbers = len(counts) * (p.n + 100)
    return Model(
        "nearest neighbours",
        "k",
        counts,
        Axis("neighbours k (complexity grows →)", log=True, reverse=True, integer=True),
        [counted(k, "neighbour") for k in counts.tolist()],
        lambda at: f"f̂(x) = the mean of the k = {counts[at]} labels nearest x",
        lambda x, z, _: curves.neighbours(x, z, counts),
        numbers,
        2500.0 * numbers,
    )


def _polynomials(p: TradeoffParams, context: Context) -> Model:
    top = min(15, p.n - 1) if p.max_degree is None else p.max_degree
    numbers = (top + 1) * (p.n + 100)
    return Model(
        "polynomials",
        "degree",
        np.arange(top + 1),
        Axis("degree (complexity grows →)", integer=True),
        [f"degree {degree}" for degree in range(top + 1)],
        lambda at: f"f̂ = the polynomial of degree {at} with the least Σ (yᵢ − f̂(xᵢ))²",
        lambda x, z, _: curves.polynomials(x, z, top),
        numbers,
        (500.0 + 30 * top) * numbers,
    )


def _kernel_ridge(p: TradeoffParams, context: Context) -> Model:
    lams = penalties(p)

    def fit(x: Floats, z: Floats, name: Hashable) -> curves.Smoother:
        def factor() -> curves.KernelFactors:
            return curves.kernel_factors(x, z, p.kernel, p.gamma, p.degree)

        if p.design == "random" and p.trials * p.n * (p.n + len(z)) > KEPT_FACTORS:
            return factor().ridge(lams)
        return context.cached(("curve kernel", name, p.kernel, p.gamma, p.degree), factor).ridge(lams)

    return Model(
        f"{p.kernel} kernel ridge",
        "λ",
        lams,
        penalty_axis(lams),
        [f"λ = {penalty(lam)}" for lam in lams],
        lambda at: (
            f"f̂(x) = Σ αᵢ k(xᵢ, x), α = (K + nλI)⁻¹y; nλ = {number(p.n * lams[at])} is scikit-learn's alpha"
        ),
        fit,
        max(len(lams), p.n) * (p.n + 100),
        (10.0 * p.n + 500) * len(lams) * (p.n + 100),
        10.0 * p.n**3,
    )
