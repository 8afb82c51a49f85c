"""Risk and its parts: exact for a linear smoother in fixed design, or estimated from simulated sets."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats
from engine.selection.minimum import first_minimum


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

    @property
    def excess(self) -> Floats:
        """The excess risk: test error less σ²."""
        return self.bias2 + self.variance

    @property
    def best(self) -> int:
        """The index of the least test error; the first, if several tie."""
        return first_minimum(self.test)


def exact_risk(
    *, bias2: Floats, df: Floats, hat_norm2: Floats, residual_norm2: Floats, sigma: float, n: int
) -> Risk:
    """The fixed-design risk of ŷ = Hy from df = tr H, and the Frobenius norms ‖H‖² and ‖I − H‖².

    Training error equals test − 2σ²df/n, but is summed from positive terms so that it reaches exactly 0.
    """
    noise = np.full(len(bias2), float(sigma) ** 2)
    variance = noise * hat_norm2 / n
    return Risk(
        bias2=bias2,
        variance=variance,
        noise=noise,
        train=bias2 + noise * residual_norm2 / n,
        test=noise + bias2 + variance,
        test_se=np.zeros(len(bias2)),
        df=df,
    )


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
    return exact_risk(
        bias2=(lost @ inside**2 + outside) / n,
        df=gains.sum(axis=1),
        hat_norm2=(gains**2).sum(axis=1),
        residual_norm2=lost.sum(axis=1) + n - rank,
        sigma=sigma,
        n=n,
    )


def debiased(raw_bias2: Floats, scatter: Floats, trials: int) -> Floats:
    """bias² without the share that comes from averaging only `trials` fits, floored at 0.

    `raw_bias2` is the squared error of the mean fit, and `scatter` the mean squared distance of the
    fits from their mean. That mean still has the variance scatter/(trials − 1).
    """
    return np.maximum(raw_bias2 - scatter / (trials - 1), 0)


def simulated_risk(*, excess: Floats, bias2: Floats, train: Floats, df: Floats, sigma: float) -> Risk:
    """The risk over two or more simulated sets; what `bias2` leaves of the excess is variance.

    `excess` (test error less σ²), `train` and `df` are (trials, complexities); `bias2` is debiased.
    """
    mean = excess.mean(axis=0)
    bias2 = np.minimum(bias2, mean)
    noise = np.full(len(mean), float(sigma) ** 2)
    return Risk(
        bias2=bias2,
        variance=mean - bias2,
        noise=noise,
        train=train.mean(axis=0),
        test=noise + mean,
        test_se=standard_error(excess),
        df=df.mean(axis=0),
    )


def standard_error(draws: Floats) -> Floats:
    """The standard error of the mean of `draws` along their first axis."""
    return np.asarray(draws.std(axis=0, ddof=1) / np.sqrt(len(draws)))


def is_dominated(errors: Floats) -> Bools:
    """For each column of (trials, complexities) errors, whether a few sets make most of its mean."""
    return np.asarray(errors.mean(axis=0) > 2 * np.median(errors, axis=0) + 1e-12)
