"""The bias-variance decomposition of test error: exact for a linear smoother, or estimated by simulation.

A "trial" is one simulated training set. The "excess risk" is the test error less the noise σ².
"""

from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Bools, Floats
from engine.printing import text_table
from engine.selection.grid import first_minimum

MIN_TRIALS_TO_COMPARE = 10  # with fewer, a standard error is itself mostly chance


@dataclass(frozen=True, repr=False)
class Risk:
    """Hold the expected mean squared errors at each of m complexities.

        test = noise + bias2 + variance

    Attributes
    ----------
    bias2, variance, noise : array (m,)
        The three parts of the test error.
    train, test : array (m,)
        The training error and the test error.
    test_se : array (m,)
        The standard error of `test`; 0 where it is exact.
    df : array (m,)
        The degrees of freedom.
    best : int
        The index of the least test error.
    table : table
        The arrays above by name, with any `complexity`, ready for a `DataFrame`.
    """

    bias2: Floats
    variance: Floats
    noise: Floats
    train: Floats
    test: Floats
    test_se: Floats
    df: Floats
    # How far `test` must lie above its least value for a simulation to tell the two apart; 0 if exact.
    tie_margin: Floats = field(default_factory=lambda: np.zeros(1))

    @property
    def table(self) -> dict[str, Floats]:
        """Return the arrays by name, with `complexity` first if a subclass has it."""
        names = ("complexity", "bias2", "variance", "noise", "train", "test", "test_se", "df")
        return {name: getattr(self, name) for name in names if hasattr(self, name)}

    def __repr__(self) -> str:
        marks = np.where(np.arange(len(self.test)) == self.best, "best", "")
        table = text_table(self.table | {"": marks}, around=self.best)
        return f"{type(self).__name__}: test = noise + bias2 + variance\n{table}"

    @property
    def excess(self) -> Floats:
        """Return the excess risk, which is the test error less σ²."""
        return self.bias2 + self.variance

    @property
    def best(self) -> int:
        """Return the index of the least test error; the first, if several tie."""
        return first_minimum(self.test)

    @property
    def is_flat(self) -> bool:
        """Return whether the test error is the same at every complexity, apart from rounding."""
        return bool(np.ptp(self.test) <= 1e-9 * self.test.max() + 1e-20)

    @property
    def ties_with_best(self) -> Bools:
        """Return a mask of the test errors that equal the least, within rounding and simulation noise."""
        least = self.test[self.best]
        return np.asarray(self.test - least <= self.tie_margin + 1e-9 * least + 1e-20)

    @property
    def may_fall_past_last(self) -> bool:
        """Return whether a model more complex than the last could beat the best.

        True if the last model's noise plus variance, without its bias², is over 1% below the least test
        error.
        """
        return bool(self.noise[-1] + self.variance[-1] < 0.99 * self.test[self.best] - 1e-20)

    def cause_of_loss(self, index: int) -> str | None:
        """Name the part, "bias2" or "variance", that most makes the fit at `index` worse than the best.

        Return None if the two test errors tie, or if simulation noise hides which part does more.
        """
        best = self.best
        lead = (self.bias2[index] - self.bias2[best]) - (self.variance[index] - self.variance[best])
        margin = np.broadcast_to(self.tie_margin, self.test.shape)[index]
        if self.ties_with_best[index] or abs(lead) <= margin + 1e-9 * self.test[index]:
            return None
        return "bias2" if lead > 0 else "variance"


def exact_risk(
    *, bias2: Floats, df: Floats, hat_norm2: Floats, residual_norm2: Floats, sigma: float, n: int
) -> Risk:
    """Return the fixed-design risk of smoothers ŷ = Hy on n points, with noise of standard deviation `sigma`.

    Each array has an entry for each H: `df` is tr H, `hat_norm2` is the squared Frobenius norm ‖H‖², and
    `residual_norm2` is ‖I − H‖². The training error equals test − 2σ²df/n, but is summed from positive terms
    so that it can reach exactly 0.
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
        tie_margin=np.zeros(len(bias2)),
    )


def smoother_risk(basis: Floats, gains: Floats, f: Floats, sigma: float, rows: int | None = None) -> Risk:
    """Return the exact fixed-design risk of each smoother H = U diag(g) Uᵀ.

    `basis` U is (n, r) with orthonormal columns, each row of `gains` (complexities, r) is one g, and `f`
    holds the n noiseless labels. If rows that are 0 in both U and f were left out, `rows` is the full n.

    >>> smoother_risk(np.eye(4)[:, :2], np.ones((1, 2)), np.zeros(4), sigma=1).variance
    array([0.5])
    """
    n, rank = rows or len(basis), basis.shape[1]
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
    """Correct an estimate of bias² for the variance of a mean of only `trials` fits, and floor it at 0.

    `raw_bias2` is the squared error of the mean fit, and `scatter` is the mean squared distance of the fits
    from their mean. The mean fit has the variance scatter/(trials − 1).
    """
    return np.maximum(raw_bias2 - scatter / (trials - 1), 0)


def simulated_risk(*, excess: Floats, bias2: Floats, train: Floats, df: Floats, sigma: float) -> Risk:
    """Average the errors of two or more trials into a Risk, whose variance is the mean excess less `bias2`.

    `excess` (test error less σ²), `train` and `df` are (trials, complexities). `bias2` (complexities,) must
    already be `debiased`.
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
        tie_margin=tie_margin(excess - excess[:, [first_minimum(noise + mean)]]),
    )


def standard_error(draws: Floats) -> Floats:
    """Return the standard error of the mean of `draws` along their first axis."""
    return np.asarray(draws.std(axis=0, ddof=1) / np.sqrt(len(draws)))


def tie_margin(differences: Floats) -> Floats:
    """Return the least mean that counts as non-zero, for each column of `differences` (trials, columns).

    The margin is two standard errors, or infinity below MIN_TRIALS_TO_COMPARE trials. One huge difference
    makes the standard error as large as the mean, so the margin is capped at half the mean where positive
    differences outnumber negative ones by over 3√trials.
    """
    trials = len(differences)
    if trials < MIN_TRIALS_TO_COMPARE:
        return np.full(differences.shape[1], np.inf)
    margin = 2 * standard_error(differences)
    mostly_positive = np.sign(differences).sum(axis=0) > 3 * np.sqrt(trials)
    return np.where(mostly_positive, np.minimum(margin, abs(differences.mean(axis=0)) / 2), margin)


def is_dominated(errors: Floats) -> Bools:
    """Return whether rare large values dominate the mean of each column of `errors` (trials, complexities).

    Such a mean tends to fall short of the expected error, by more than its standard error suggests. True if
    the mean is over twice the median; or if the skewness is over max(2, √(trials/10)), which is Cochran's
    rule eased until mild tails pass, and the standard error is over 0.5% of the mean.
    """
    trials = len(errors)
    mean = errors.mean(axis=0)
    deviation = errors.std(axis=0)
    skewness = np.mean(((errors - mean) / np.where(deviation > 0, deviation, 1)) ** 3, axis=0)
    is_skewed = skewness > max(2, np.sqrt(trials / 10))
    matters = deviation / np.sqrt(trials) > 0.005 * mean + 1e-12
    return np.asarray((is_skewed & matters) | (mean > 2 * np.median(errors, axis=0) + 1e-12))
