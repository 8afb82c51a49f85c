"""Bias and variance measured across a class, in which each student fits an independent training set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.monitor import UNMONITORED
from engine.risk.curves.models import CurveModel, LinearModel
from engine.risk.curves.problem import CurveProblem, even_inputs
from engine.risk.curves.simulation import drawing_grid

HAT_BATCH = 20  # columns of H at a time, since a smoother gives them at every complexity


@dataclass(frozen=True, kw_only=True)
class StudentSample:
    """Hold one student's training set, and its fit at every complexity."""

    x: Floats  # (n,)
    y: Floats
    grid: Floats  # (m,): fine enough to draw, and the same for every set of a problem
    curves: Floats  # the fits on the grid, (complexities, m)
    tested: Floats  # the fits at the problem's test points, (complexities, points)
    train: Floats  # the mean squared error on its own labels, (complexities,)


@dataclass(frozen=True, kw_only=True)
class GroupFits:
    """Hold one fit from each student's sample, with their spread. Means over x use the risk's test points."""

    grid: Floats  # (m,)
    truth: Floats  # (m,)
    curves: Floats  # (samples, m)
    miss2: float  # the mean fit's squared distance from the truth; it expects bias² + variance/samples
    variance: float  # of the fits about their mean, divided by samples − 1; NaN for one sample

    @property
    def mean(self) -> Floats:
        """Return the mean of the fits, on the grid: (m,)."""
        return np.asarray(self.curves.mean(axis=0))


def draw_student_sample(
    problem: CurveProblem, model: CurveModel, sigma: float, key: Sequence[int]
) -> StudentSample:
    """Draw a student's training set, and fit it at every complexity.

    `key` identifies the student. The same key and seed give the same set, and other keys give independent
    sets.
    """
    seed = np.random.SeedSequence(problem.seed, spawn_key=tuple(key)).generate_state(1, np.uint64)[0]
    students_problem = replace(problem, seed=int(seed))
    x, noise = next(students_problem.training_sets(1, batch=1))
    y = problem.truth(x) + sigma * noise
    grid = drawing_grid(problem, model)
    points, _ = problem.test_points(model.polynomial_degree)
    fits = model.fit(x, y, np.concatenate([grid, points]), students_problem.resampling_rng())
    curves, tested = np.split(fits.predicted[0], [len(grid)], axis=1)
    train = np.mean((fits.fitted[0] - y) ** 2, axis=1)
    return StudentSample(x=x[0], y=y[0], grid=grid, curves=curves, tested=tested, train=train)


def group_fits(
    problem: CurveProblem, model: CurveModel, samples: Sequence[StudentSample], chosen: Ints
) -> GroupFits:
    """Collect one fit from each of the `samples`, where `chosen[i]` is the index of sample i's complexity."""
    points, weights = problem.test_points(model.polynomial_degree)
    pairs = list(zip(samples, chosen, strict=True))
    tested = np.array([sample.tested[index] for sample, index in pairs])
    grid = samples[0].grid
    return GroupFits(
        grid=grid,
        truth=problem.truth(grid),
        curves=np.array([sample.curves[index] for sample, index in pairs]),
        miss2=float((tested.mean(axis=0) - problem.truth(points)) ** 2 @ weights),
        variance=float(tested.var(axis=0, ddof=1) @ weights) if len(samples) > 1 else np.nan,
    )


def group_variance(problem: CurveProblem, model: CurveModel, samples: Sequence[StudentSample]) -> Floats:
    """Return the variance (ddof 1) among two or more samples' fits, averaged over x: (complexities,).

    This is an unbiased estimate of the variance term of the risk.
    """
    _, weights = problem.test_points(model.polynomial_degree)
    return np.asarray(np.var([sample.tested for sample in samples], axis=0, ddof=1) @ weights)


def group_variance_sd(model: CurveModel, sigma: float, index: int, samples: int) -> float:
    """Return the standard deviation of `group_variance` over groups of `samples` students.

    `index` picks the complexity. The design must be fixed and the model linear. The fits then have covariance
    C = σ²HHᵀ at the n inputs, so the result is √(2 tr C² / (samples − 1)) / n.
    """
    assert isinstance(model, LinearModel)
    x = even_inputs(model.n)
    smoother = model.smoother(x[None], x, UNMONITORED)
    batches = np.split(np.eye(model.n), range(HAT_BATCH, model.n, HAT_BATCH))
    hat = np.concatenate([smoother.fitted(units)[:, index].copy() for units in batches]).T
    return float(sigma**2 * np.linalg.norm(hat @ hat.T) * np.sqrt(2 / (samples - 1)) / model.n)
