"""The learning curve: a model's errors against the number of rows that it is trained on."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.limits import require
from engine.monitor import UNMONITORED, Monitor
from engine.selection.candidates import Candidates, ValidatedModel
from engine.selection.evaluation import EvaluatedModels
from engine.selection.resampling import RowStructure
from engine.selection.resource_limits import DataSize, draws_within_budget
from engine.selection.splits import TargetIndex, TrainTestSplit
from engine.selection.uncertainty import ROUNDING, UNKNOWN, Estimate, paired_gap, rmse, target_scale

DOUBLINGS = 5  # from the smallest size to all the training rows
FEWEST_ROWS = 8
MAX_ORDERS = 10
PLATEAU_GAIN = (
    0.02  # a doubling of the rows that surely gains less than this share of the error is not worth it
)
MAX_HALVINGS = 20


@dataclass(frozen=True, kw_only=True)
class LearningCurve:
    """Root mean squared errors on one target, at each training size."""

    train_rows: Ints  # rising, up to all the training rows
    train: Floats
    test: Floats
    test_se: Floats
    half: int  # the index of the size that is half of all
    gain: Estimate  # the fall in test error from that size to all the rows
    is_exact: bool  # whether half the rows leave no test error but rounding
    orders: int  # how many random orders of the rows each size is averaged over

    @property
    def is_falling(self) -> bool:
        """Whether the last doubling of the rows clearly lowered the test error."""
        return self.gain.is_significant and self.gain.value > 0

    @property
    def has_plateaued(self) -> bool:
        """Whether it surely moved the test error by less than the share PLATEAU_GAIN."""
        return bool(self.gain.magnitude_bound <= PLATEAU_GAIN * self.test[self.half])


def training_sizes(n: int) -> Ints:
    """The sizes below n ≥ 4: two for each doubling, and always n/2.

    >>> training_sizes(100).tolist()
    [8, 12, 17, 25, 35, 50, 70]
    """
    sizes = np.unique((n / 2 ** (np.arange(1, 2 * DOUBLINGS + 1) / 2)).astype(np.intp))
    return sizes[sizes >= min(FEWEST_ROWS, n // 2)]


@np.errstate(all="ignore")
def learning_curve(
    selection: EvaluatedModels, target: TargetIndex, monitor: Monitor = UNMONITORED
) -> LearningCurve:
    """Train the one model of `candidates` on nested subsets of the training rows.

    The complexity is chosen again in each, and the test rows stay the same. `model` is the fit to all the
    training rows. Its estimates are curves from the sizes and orders so far.
    """
    candidates = _chosen_candidates(selection, target)
    split, seed, limits = selection.split, selection.seed, selection.limits
    n = len(split.X)
    structure = split.training_structure
    sizes = training_sizes(n)
    sizes = sizes[sizes > structure.largest_group]
    one_target = split.with_target(target)
    subsets = [DataSize.of(one_target).with_training_rows(size) for size in sizes.tolist()]
    orders = draws_within_budget(
        candidates, subsets, limits, most=1 if structure.name == "time" else MAX_ORDERS
    )
    unit = float(target_scale(split.Y_test)[target])

    def errors(fitted: ValidatedModel, on: TrainTestSplit, column: int) -> tuple[float, Floats]:
        best = fitted.path.best(column)
        misses = fitted.path.on_test_rows(on, best, column) - on.Y_test[:, column]
        return float(fitted.path.train[best, column]), (misses / unit) ** 2

    whole_train, whole_squares = errors(selection.chosen_model(target), split, target)
    # For each size, a row for each order.
    trains: list[list[float]] = [[] for _ in sizes] + [[whole_train]]
    squares: list[list[Floats]] = [[] for _ in sizes] + [[whole_squares]]
    clusters = split.test_clusters
    half = int(np.searchsorted(sizes, n // 2))

    def curve() -> LearningCurve:
        tests = [rmse(np.array(each), clusters).scaled(unit) if each else UNKNOWN for each in squares]
        gain = (
            paired_gap(np.array(squares[half]), whole_squares[None], clusters) if squares[half] else UNKNOWN
        )
        return LearningCurve(
            train_rows=np.append(sizes, n),
            train=np.array([np.sqrt(np.mean(np.square(each))) if each else np.nan for each in trains]),
            test=np.array([test.value for test in tests]),
            test_se=np.array([test.error for test in tests]),
            half=half,
            gain=gain.scaled(unit),
            is_exact=bool(tests[half].value <= ROUNDING * unit),
            orders=len(trains[0]),
        )

    rng = np.random.default_rng([seed, 3])
    for order in range(orders):
        shuffled = structure.learning_order(rng)
        for index, size in enumerate(sizes):
            part = monitor.part(order, orders).part(index, len(sizes)).uncached()
            part.progress(0)
            subset = one_target.with_training_rows(np.sort(shuffled[:size]))
            (fitted,) = candidates.validate(subset, seed, part)
            train, test_squares = errors(fitted, subset, 0)
            trains[index].append(train)
            squares[index].append(test_squares)
            monitor.estimate(curve)
    return curve()


@dataclass(frozen=True, kw_only=True)
class ErrorDecomposition:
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


@np.errstate(all="ignore")
def decompose_error(
    selection: EvaluatedModels, target: TargetIndex, monitor: Monitor = UNMONITORED
) -> ErrorDecomposition:
    """Decompose the test error of the one model of `candidates`, on a split with one target.

    Its estimates are decompositions from the halvings so far.
    """
    candidates = _chosen_candidates(selection, target)
    split, seed, limits = selection.split.with_target(target), selection.seed, selection.limits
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
        so_far = ErrorDecomposition(
            complexity=model.path.complexity,
            train_rows=rows,
            variance=np.mean(variances, axis=0),
            test=np.mean(tests, axis=0),
            halvings=halving + 1,
            rounding=float(ROUNDING * target_scale(split.Y_test)[0]) ** 2,
        )
        monitor.estimate(lambda: so_far)  # noqa: B023 (it is called at once, if at all)
    return so_far


def _mean_square(values: Floats) -> Floats:
    return np.asarray(np.einsum("im,im->m", values, values) / len(values))


def why_no_refits(split: TrainTestSplit) -> str:
    """Return why the split allows no learning curve or decomposition, or "" if it allows both."""
    n = len(split.X)
    if not split.has_test:
        return Message("This needs test rows. Keep some with ", Parameter("test_fraction", 0.5), ".")
    if n < 4:
        return f"This needs two halves of 2 training rows or more, and there are {n} in all."
    if split.training_structure.largest_group >= n // 2:
        return "This needs two halves of the training rows, and one group or time holds half of them."
    return ""


def _chosen_candidates(selection: EvaluatedModels, target: TargetIndex) -> Candidates:
    """Return the candidates that refit the target's chosen model. Raise InputError if rows are too few."""
    if reason := why_no_refits(selection.split):
        raise InputError(reason, "test_fraction")
    return selection.candidates_of(selection.chosen_model(target))
