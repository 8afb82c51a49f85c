"""The errors of a model on some training sets, kept where possible in a form that serves every σ.

A smoother is linear in its labels, so its error is miss + σ·noise_fit: its error on noiseless labels, and its
fit to noise of variance 1. The noise is integrated exactly; only the inputs are simulated.

A tree is not linear, so it is fitted to noisy labels. All of its error is then recorded as `miss`, the
terms of `noise_fit` are 0, and the record holds for that σ alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.risk.curves.models import Fits
from engine.risk.curves.problem import Curve
from engine.risk.curves.smoothers import CurveSmoother
from engine.risk.terms import Risk, debiased, exact_risk, simulated_risk

ROUNDING = 1e-24  # a squared error below this is an exact fit


@dataclass(frozen=True, kw_only=True)
class SetErrors:
    """What some training sets show, at each complexity."""

    # (sets, complexities, 3): the means of miss², miss·noise_fit and noise_fit²
    test_terms: Floats
    train_terms: Floats
    # (sets, complexities)
    noise_variance: Floats  # the expectation of noise_fit², averaged over the test points
    residual_norm2: Floats  # ‖I − H‖²
    df: Floats
    # (3, complexities, points): the sums over the sets of miss, miss² and the expectation of noise_fit²
    point_sums: Floats

    @property
    def sets(self) -> int:
        """How many training sets there are."""
        return len(self.df)

    def as_drawn(self, sigma: float) -> tuple[Floats, Floats]:
        """Each set's training and conditional test error with the noise it drew: (sets, complexities)."""
        powers = np.array([1, 2 * sigma, sigma**2])
        train = np.maximum(self.train_terms @ powers, 0)
        test = np.maximum(self.test_terms @ powers, 0) + sigma**2
        return train, test

    def excess(self, sigma: float) -> Floats:
        """Each set's test error less σ², expected over the noise: (sets, complexities)."""
        return self.test_terms[..., 0] + sigma**2 * self.noise_variance

    def fixed_design_risk(self, sigma: float, n: int) -> Risk:
        """The exact risk, if all the sets have the same n inputs and are tested on those."""
        return exact_risk(
            bias2=self.test_terms[0, :, 0],
            df=self.df[0],
            hat_norm2=n * self.noise_variance[0],
            residual_norm2=self.residual_norm2[0],
            sigma=sigma,
            n=n,
        )

    def simulated_risk(self, sigma: float, n: int, weights: Floats) -> Risk:
        """The risk over the sets, where `weights` are those of the test points."""
        miss, miss2, _ = self.point_sums / self.sets
        scatter = np.maximum(miss2 - miss**2, 0)
        return simulated_risk(
            excess=self.excess(sigma),
            bias2=debiased(miss**2 @ weights, scatter @ weights, self.sets),
            train=self.train_terms[..., 0] + sigma**2 * self.residual_norm2 / n,
            df=self.df,
            sigma=sigma,
        )

    def mean_miss(self) -> Floats:
        """The mean fit less the truth: (complexities, points)."""
        return np.asarray(self.point_sums[0] / self.sets)

    def pointwise(self, sigma: float, index: int, *, simulated: bool) -> tuple[Floats, Floats]:
        """bias² and variance at each test point, for one complexity."""
        miss, miss2, noise_variance = self.point_sums[:, index] / self.sets
        miss2 = np.where(miss2 < ROUNDING, 0, miss2)
        bias2 = miss2
        if simulated:
            bias2 = np.minimum(debiased(miss**2, np.maximum(miss2 - miss**2, 0), self.sets), miss2)
        return bias2, miss2 - bias2 + sigma**2 * noise_variance


def measure(
    smoother: CurveSmoother, truth: Curve, *, x: Floats, noise: Floats, points: Floats, weights: Floats
) -> SetErrors:
    """The errors of a smoother from inputs x to weighted test `points`, for each row of `noise`."""
    f = truth(x)
    n = x.shape[1]
    miss = smoother.predicted(f) - truth(points)
    noise_variance = smoother.noise_variance()
    test_terms = _mean_products(miss, smoother.predicted(noise), weights)
    train_terms = _mean_products(
        smoother.fitted(f) - f[:, None], smoother.fitted(noise) - noise[:, None], np.full(n, 1 / n)
    )
    df, residual_norm2 = smoother.traces()
    shape = test_terms.shape[:2]  # a fixed design has one row for all its sets, until it is broadcast
    return SetErrors(
        test_terms=test_terms,
        train_terms=train_terms,
        noise_variance=np.broadcast_to(noise_variance @ weights, shape),
        residual_norm2=np.broadcast_to(residual_norm2, shape),
        df=np.broadcast_to(df, shape),
        point_sums=len(noise) * np.stack([part.mean(axis=0) for part in (miss, miss**2, noise_variance)]),
    )


def measure_fits(fits: Fits, y: Floats, true_values: Floats, weights: Floats) -> SetErrors:
    """Return the errors of `fits` to noisy labels y (sets, n). `true_values` are those at the test points."""
    miss = fits.predicted - true_values
    squares = miss**2
    errors = np.stack([squares @ weights, np.mean((fits.fitted - y[:, None]) ** 2, axis=2)])
    terms = np.zeros((*errors.shape, 3))
    terms[..., 0] = np.where(errors < ROUNDING, 0, errors)
    return SetErrors(
        test_terms=terms[0],
        train_terms=terms[1],
        noise_variance=np.zeros_like(fits.df),
        residual_norm2=np.zeros_like(fits.df),
        df=fits.df,
        point_sums=np.stack([miss.sum(axis=0), squares.sum(axis=0), np.zeros(miss.shape[1:])]),
    )


def joined(parts: Sequence[SetErrors]) -> SetErrors:
    """The errors of all the sets in `parts`, in order."""
    if len(parts) == 1:
        return parts[0]
    return SetErrors(
        test_terms=np.concatenate([part.test_terms for part in parts]),
        train_terms=np.concatenate([part.train_terms for part in parts]),
        noise_variance=np.concatenate([part.noise_variance for part in parts]),
        residual_norm2=np.concatenate([part.residual_norm2 for part in parts]),
        df=np.concatenate([part.df for part in parts]),
        point_sums=np.sum([part.point_sums for part in parts], axis=0),
    )


def _mean_products(miss: Floats, noise_fit: Floats, weights: Floats) -> Floats:
    means = np.broadcast_arrays(miss**2 @ weights, (miss * noise_fit) @ weights, noise_fit**2 @ weights)
    terms = np.stack(means, axis=-1)
    return np.where(abs(terms) < ROUNDING, 0, terms)
