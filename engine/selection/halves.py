"""A model's variance on real data, from fits to disjoint halves of the training rows.

Two halves are independent training sets, so half the mean squared difference of their predictions is an
unbiased estimate of the variance. The rest of their test error is bias² plus noise, which no data can part
without the truth. A bootstrap would repeat rows, and that distorts a model that interpolates.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import Monitor
from engine.selection.candidates import Candidates
from engine.selection.cost import DataSize, draws_within_budget
from engine.selection.splits import TrainTestSplit
from engine.selection.structure import RowStructure
from engine.selection.uncertainty import ROUNDING, unit_of

MAX_HALVINGS = 20


@dataclass(frozen=True, kw_only=True)
class HalvesDecomposition:
    """Mean squared errors on one target, at each complexity, for training sets of `train_rows`."""

    complexity: Floats
    train_rows: int
    variance: Floats
    test: Floats
    halvings: int  # how many they are averaged over
    rounding: float  # a test error up to this is none

    @property
    def bias2_and_noise(self) -> Floats:
        """What the variance leaves of the test error. By chance it can be below 0."""
        with np.errstate(invalid="ignore"):
            return self.test - self.variance

    @property
    def variance_share(self) -> Floats:
        """The variance over the test error; NaN where there is no error."""
        with np.errstate(invalid="ignore"):
            return self.variance / np.where(self.test > self.rounding, self.test, np.nan)


def decompose_by_halves(
    candidates: Candidates, split: TrainTestSplit, seed: int, limits: Limits, monitor: Monitor
) -> HalvesDecomposition:
    """Decompose the test error of the one model of `candidates`, on a split with one target.

    Its estimates are decompositions from the halvings so far.
    """
    n, d = split.X.shape
    rows = n // 2
    predictions = 2 * len(split.X_test) * candidates.path_length(d)
    remedy = Message("Use fewer rows (", Parameter("sample"), "), or fewer complexities.")
    require(predictions, limits.cells, "predictions to compare", remedy, "sample")
    half_size = replace(DataSize.of(split), n=rows, rows=rows + len(split.X_test), needs_folds=False)
    halvings = draws_within_budget(candidates, [half_size, half_size], limits, most=MAX_HALVINGS)

    rng = np.random.default_rng([seed, 4])
    variances = []
    tests = []
    for halving in range(halvings):
        misses = []
        for side, half in enumerate(split.training_structure.halves(rng)):
            part = monitor.part(2 * halving + side, 2 * halvings).uncached()
            part.progress(0)
            subset = split.with_training_rows(half)
            # Only the fits are wanted here, so no time is spent on folds.
            subset = replace(subset, structure=RowStructure(len(subset.is_train)))
            (model,) = candidates.validate(subset, seed, part)
            misses.append(model.path.on_test_rows(subset, slice(None), 0) - subset.Y_test)
        first, second = misses
        variances.append(_mean_square(first - second) / 2)
        tests.append((_mean_square(first) + _mean_square(second)) / 2)
        so_far = HalvesDecomposition(
            complexity=model.path.complexity,
            train_rows=rows,
            variance=np.mean(variances, axis=0),
            test=np.mean(tests, axis=0),
            halvings=halving + 1,
            rounding=float(ROUNDING * unit_of(split.Y_test)[0]) ** 2,
        )
        monitor.estimate(lambda: so_far)  # noqa: B023 (it is called at once, if at all)
    return so_far


def _mean_square(values: Floats) -> Floats:
    return np.asarray(np.einsum("im,im->m", values, values) / len(values))
