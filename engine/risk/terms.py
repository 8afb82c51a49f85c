"""Risk and its parts: exact for a linear smoother in fixed design, or estimated from simulated sets."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats


@dataclass(frozen=True)
class Risk:
    """Expected mean squared errors, an entry per complexity, with test = noise + bias2 + variance.

    `test_se` is the standard error of `test`: 0 where it is exact.
    """

    bias2: Floats
    variance: Floats
    noise: Floats
    train: Floats
    test: Floats
    test_se: Floats
    df: Floats


def exact_risk(bias2: Floats, df: Floats, spread: Floats, residual: Floats, sigma: float, n: int) -> Risk:
    """The fixed-design risk of ŷ = Hy from df = tr H, spread = ‖H‖² and residual = ‖I − H‖² (Frobenius).

    Training error equals test − 2σ²df/n, but is summed from positive terms so that it reaches exactly 0.
    """
    noise = np.full(len(bias2), float(sigma) ** 2)
    variance = noise * spread / n
    train = bias2 + noise * residual / n
    return Risk(bias2, variance, noise, train, noise + bias2 + variance, np.zeros(len(bias2)), df)


def smoother_risk(basis: Floats, gains: Floats, f: Floats, sigma: float) -> Risk:
    """The exact fixed-design risk of each smoother H = U diag(g) Uᵀ.

    `basis` U is (n, r) with orthonormal columns, `gains` is (complexities, r), and `f` holds the n
    noiseless labels. Keeping both of two directions among four points leaves variance σ²·2/4:

    >>> smoother_risk(np.eye(4)[:, :2], np.ones((1, 2)), np.zeros(4), sigma=1).variance
    array([0.5])
    """
    n, rank = basis.shape
    inside = basis.T @ f
    outside = float(np.sum((f - basis @ inside) ** 2)) if rank < n else 0.0
    lost = (1 - gains) ** 2
    bias2 = (lost @ inside**2 + outside) / n
    return exact_risk(bias2, gains.sum(axis=1), (gains**2).sum(axis=1), lost.sum(axis=1) + n - rank, sigma, n)


def debiased(raw_bias2: Floats, scatter: Floats, trials: int) -> Floats:
    """bias² without the share that comes from averaging only `trials` fits, floored at 0.

    `raw_bias2` is the squared error of the mean fit, and `scatter` the mean squared distance of the
    fits from their mean. That mean still wobbles, by scatter/(trials − 1).
    """
    return np.maximum(raw_bias2 - scatter / (trials - 1), 0)


def simulated_risk(excess: Floats, bias2: Floats, train: Floats, df: Floats, sigma: float) -> Risk:
    """The risk over two or more simulated sets; what `bias2` leaves of the excess is variance.

    `excess` (test error less σ²), `train` and `df` are (trials, complexities); `bias2` is debiased.
    """
    mean = excess.mean(axis=0)
    bias2 = np.minimum(bias2, mean)
    noise = np.full(len(mean), float(sigma) ** 2)
    error = excess.std(axis=0, ddof=1) / np.sqrt(len(excess))
    return Risk(bias2, mean - bias2, noise, train.mean(axis=0), noise + mean, error, df.mean(axis=0))


def dominated(errors: Floats) -> Bools:
    """For each column of (trials, complexities) errors, whether a few sets make most of its mean."""
    return np.asarray(errors.mean(axis=0) > 2 * np.median(errors, axis=0) + 1e-12)
