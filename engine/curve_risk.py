"""The risk of a smoother on a curve. The noise is integrated exactly; only the inputs are simulated."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cache

import numpy as np

from engine.arrays import Floats
from engine.curves import Smoother
from engine.risk.terms import Risk, debiased, exact_risk, simulated_risk

TRUTHS: dict[str, Callable[[Floats], Floats]] = {
    "sine": lambda x: np.sin(np.pi * x),
    "step": lambda x: np.where(x >= 0, 1.0, -1.0),
    "runge": lambda x: 1 / (1 + 25 * x**2),
    "linear": lambda x: x,
}
ROUNDING = 1e-24  # a squared error below this is an exact fit


@cache
def quadrature(nodes: int) -> tuple[Floats, Floats]:
    """Points and weights for a mean over [−1, 1]: Gauss's rule on each half, since the step jumps at 0."""
    z, weights = np.polynomial.legendre.leggauss(nodes)
    return np.concatenate([z - 1, z + 1]) / 2, np.concatenate([weights, weights]) / 4


def even_inputs(n: int) -> Floats:
    # From whole numbers, so that the middle point is exactly 0.
    return np.arange(1 - n, n, 2) / max(n - 1, 1)


def training_sets(n: int, trials: int, batch: int, fixed: bool, seed: int) -> Iterator[tuple[Floats, Floats]]:
    """Batches of inputs and of noise of size 1. The sets are the same whatever the batch."""
    inputs, noise = np.random.default_rng(seed).spawn(2)
    for first in range(0, trials, batch):
        shape = (min(batch, trials - first), n)
        x = even_inputs(n)[None] if fixed else np.sort(inputs.uniform(-1, 1, shape))
        yield x, noise.standard_normal(shape)


@dataclass(frozen=True)
class Survey:
    """What some training sets show, for noise of size 1, so that one survey serves every σ.

    A fit's error is miss + σ·wobble: its error on noiseless labels, and its fit to the noise alone.
    """

    # (sets, complexities, 3): the means of miss², miss·wobble and wobble²
    test_terms: Floats
    train_terms: Floats
    # (sets, complexities)
    spread: Floats  # the expected wobble² of the test error
    residual: Floats  # ‖I − H‖²
    df: Floats
    # (batches, 3, complexities, points): sums over the sets of miss, miss² and expected wobble²
    point_sums: Floats

    @property
    def sets(self) -> int:
        return len(self.df)


def survey(smoother: Smoother, f: Floats, noise: Floats, truth: Floats, weights: Floats) -> Survey:
    """`f` and `noise` are at the inputs; `truth` and `weights` are at the test points."""
    miss, spread = smoother.predicted(f) - truth, smoother.spread()
    test = _terms(miss, smoother.predicted(noise), weights)
    evenly = np.full(f.shape[1], 1 / f.shape[1])
    train = _terms(smoother.fitted(f) - f[:, None], smoother.fitted(noise) - noise[:, None], evenly)
    df, residual = (np.broadcast_to(trace, test.shape[:2]) for trace in smoother.traces())
    sums = len(noise) * np.stack([part.mean(axis=0) for part in (miss, miss**2, spread)])
    return Survey(test, train, np.broadcast_to(spread @ weights, df.shape), residual, df, sums[None])


def _terms(miss: Floats, wobble: Floats, weights: Floats) -> Floats:
    means = np.broadcast_arrays(miss**2 @ weights, (miss * wobble) @ weights, wobble**2 @ weights)
    terms = np.stack(means, axis=-1)
    return np.where(abs(terms) < ROUNDING, 0, terms)


def joined(first: Survey, rest: Sequence[Survey]) -> Survey:
    parts = {f.name: np.concatenate([getattr(one, f.name) for one in (first, *rest)]) for f in fields(Survey)}
    return Survey(**{**parts, "point_sums": parts["point_sums"].sum(axis=0, keepdims=True)})


def set_errors(found: Survey, sigma: float) -> tuple[Floats, Floats]:
    """Each set's training error and conditional test error, with the noise that it drew."""
    powers = np.array([1, 2 * sigma, sigma**2])
    return np.maximum(found.train_terms @ powers, 0), np.maximum(found.test_terms @ powers, 0) + sigma**2


def excess(found: Survey, sigma: float) -> Floats:
    """Each set's test error less σ², expected over the noise: (sets, complexities)."""
    return found.test_terms[..., 0] + sigma**2 * found.spread


def fixed_risk(found: Survey, sigma: float, n: int) -> Risk:
    return exact_risk(
        found.test_terms[0, :, 0], found.df[0], n * found.spread[0], found.residual[0], sigma, n
    )


def random_risk(found: Survey, sigma: float, n: int, weights: Floats) -> Risk:
    miss, miss2, _ = found.point_sums[0] / found.sets
    bias2 = debiased(miss**2 @ weights, np.maximum(miss2 - miss**2, 0) @ weights, found.sets)
    train = found.train_terms[..., 0] + sigma**2 * found.residual / n
    return simulated_risk(excess(found, sigma), bias2, train, found.df, sigma)


def pointwise(found: Survey, sigma: float, at: int, fixed: bool) -> tuple[Floats, Floats, Floats]:
    """The mean fit's error, bias² and variance at each test point, for complexity number `at`."""
    miss, miss2, spread = found.point_sums[0, :, at] / found.sets
    miss2 = np.where(miss2 < ROUNDING, 0, miss2)
    bias2 = miss2 if fixed else debiased(miss**2, np.maximum(miss2 - miss**2, 0), found.sets)
    bias2 = np.minimum(bias2, miss2)
    return miss, bias2, miss2 - bias2 + sigma**2 * spread
