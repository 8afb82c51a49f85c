"""Refit the chosen model to subsets of the training rows, for its learning curve and its variance."""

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
PLATEAU_GAIN = 0.02  # the curve is level if doubling the rows gains less than this share of the error
MAX_HALVINGS = 20


@dataclass(frozen=True, kw_only=True)
class LearningCurve:
    """Hold the training and test RMSE on one target, at each size of the training set."""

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
        """Return whether doubling to all the rows lowered the test RMSE by over two standard errors."""
        return self.gain.is_significant and self.gain.value > 0

    @property
    def has_plateaued(self) -> bool:
        """Return whether |`gain`| plus two standard errors is at most 2% of the RMSE on half the rows."""
        return bool(self.gain.magnitude_bound <= PLATEAU_GAIN * self.test[self.half])


def training_sizes(n: int) -> Ints:
    """Return a learning curve's training sizes below n ≥ 4: two for each doubling, and always n/2.

    >>> training_sizes(100).tolist()
    [8, 12, 17, 25, 35, 50, 70]
    """
    sizes = np.unique((n / 2 ** (np.arange(1, 2 * DOUBLINGS + 1) / 2)).astype(np.intp))
    return sizes[sizes >= min(FEWEST_ROWS, n // 2)]


@np.errstate(all="ignore")
def learning_curve(
    selection: EvaluatedModels, target: TargetIndex, monitor: Monitor = UNMONITORED
) -> LearningCurve:
    """Return the learning curve of a target's chosen model, from fits to nested subsets of the training rows.

    The complexity is chosen again in each subset, and the test rows stay the same. The monitor is offered the
    curve so far. Raise InputError if `why_no_refits` gives a reason, or the work passes the limits.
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
    scale = float(target_scale(split.Y_test)[target])

    def errors(fitted: ValidatedModel, on: TrainTestSplit, column: int) -> tuple[float, Floats]:
        """Return the training RMSE and the scaled squared test errors of the target in `column`."""
        best = fitted.path.best(column)
        test_errors = fitted.path.on_test_rows(on, best, column) - on.Y_test[:, column]
        return float(fitted.path.train[best, column]), (test_errors / scale) ** 2

    whole_train, whole_squares = errors(selection.chosen_model(target), split, target)
    # These lists are indexed by training size, and then by order of the rows.
    trains: list[list[float]] = [[] for _ in sizes] + [[whole_train]]
    squares: list[list[Floats]] = [[] for _ in sizes] + [[whole_squares]]
    clusters = split.test_clusters
    half = int(np.searchsorted(sizes, n // 2))

    def curve() -> LearningCurve:
        """Return the curve from the fits so far, with NaN at sizes that have none."""
        tests = [rmse(np.array(each), clusters).scaled(scale) if each else UNKNOWN for each in squares]
        gain = (
            paired_gap(np.array(squares[half]), whole_squares[None], clusters) if squares[half] else UNKNOWN
        )
        return LearningCurve(
            train_rows=np.append(sizes, n),
            train=np.array([np.sqrt(np.mean(np.square(each))) if each else np.nan for each in trains]),
            test=np.array([test.value for test in tests]),
            test_se=np.array([test.error for test in tests]),
            half=half,
            gain=gain.scaled(scale),
            is_exact=bool(tests[half].value <= ROUNDING * scale),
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
    """Hold a target's test MSE and its variance term at each complexity, for fits to `train_rows` rows."""

    complexity: Floats
    train_rows: int
    variance: Floats
    test: Floats
    halvings: int  # the number of random divisions into halves that are averaged
    rounding: float  # a test error up to this counts as 0

    @property
    def bias2_and_noise(self) -> Floats:
        """Return the test error minus the variance. By chance it can be below 0."""
        with np.errstate(invalid="ignore"):
            return self.test - self.variance

    @property
    def variance_share(self) -> Floats:
        """Return the variance divided by the test error, or NaN where the error is 0."""
        with np.errstate(invalid="ignore"):
            return self.variance / np.where(self.test > self.rounding, self.test, np.nan)


@np.errstate(all="ignore")
def decompose_error(
    selection: EvaluatedModels, target: TargetIndex, monitor: Monitor = UNMONITORED
) -> ErrorDecomposition:
    """Split the test MSE of a target's chosen model into variance and the rest, at every complexity.

    The model is fitted to disjoint halves of the training rows. Two halves are independent training sets, so
    half the mean squared difference of their predictions is an unbiased estimate of the variance. The rest is
    bias² plus noise, which cannot be separated without the true function. A bootstrap would repeat rows, and
    that distorts a model that interpolates.

    The monitor is offered the decomposition so far. Raise InputError as `learning_curve` does.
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
        test_errors = []
        for side, half in enumerate(split.training_structure.halves(rng)):
            part = monitor.part(2 * halving + side, 2 * halvings).uncached()
            part.progress(0)
            subset = split.with_training_rows(half)
            # Only the fits are wanted here, so no time is spent on folds.
            subset = replace(subset, structure=RowStructure(len(subset.is_train)))
            (model,) = candidates.validate(subset, seed, part)
            test_errors.append(model.path.on_test_rows(subset, slice(None), 0) - subset.Y_test)
        first, second = test_errors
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
    """Return the mean square of each column."""
    return np.asarray(np.einsum("im,im->m", values, values) / len(values))


def why_no_refits(split: TrainTestSplit) -> str:
    """Return why the model cannot be refitted to parts of the training rows, or "" if it can.

    The learning curve and the bias-variance decomposition both need such refits.
    """
    n = len(split.X)
    if not split.has_test:
        return Message("This needs test rows. Keep some with ", Parameter("test_fraction", 0.5), ".")
    if n < 4:
        return f"This needs two halves of 2 training rows or more, and there are {n} in all."
    if split.training_structure.largest_group >= n // 2:
        return "This needs two halves of the training rows, and one group or time holds half of them."
    return ""


def _chosen_candidates(selection: EvaluatedModels, target: TargetIndex) -> Candidates:
    """Return the candidates that refit the chosen model. Raise InputError if `why_no_refits` objects."""
    if reason := why_no_refits(selection.split):
        raise InputError(reason, "test_fraction")
    return selection.candidates_of(selection.chosen_model(target))
