"""The learning curve: a model's errors against the number of rows that it is trained on."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.limits import Limits
from engine.monitor import Monitor
from engine.selection.candidates import Candidates, ValidatedModel
from engine.selection.cost import DataSize, draws_within_budget
from engine.selection.splits import TrainTestSplit
from engine.selection.uncertainty import ROUNDING, UNKNOWN, Estimate, paired_gap, rmse, unit_of

DOUBLINGS = 5  # from the smallest size to all the training rows
FEWEST_ROWS = 8
MAX_ORDERS = 10
LEVEL = 0.02  # a doubling of the rows that surely gains less than this share of the error is not worth it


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
        return self.gain.is_clear and self.gain.value > 0

    @property
    def is_level(self) -> bool:
        """Whether it surely moved the test error by less than the share LEVEL."""
        return bool(self.gain.largest_size <= LEVEL * self.test[self.half])


def training_sizes(n: int) -> Ints:
    """The sizes below n ≥ 4: two for each doubling, and always n/2.

    >>> training_sizes(100).tolist()
    [8, 12, 17, 25, 35, 50, 70]
    """
    sizes = np.unique((n / 2 ** (np.arange(1, 2 * DOUBLINGS + 1) / 2)).astype(np.intp))
    return sizes[sizes >= min(FEWEST_ROWS, n // 2)]


def learning_curve(
    candidates: Candidates,
    model: ValidatedModel,
    split: TrainTestSplit,
    target: int,
    seed: int,
    limits: Limits,
    monitor: Monitor,
) -> LearningCurve:
    """Train the one model of `candidates` on nested subsets of the training rows.

    The complexity is chosen again in each, and the test rows stay the same. `model` is the fit to all the
    training rows. Its estimates are curves from the sizes and orders so far.
    """
    n = len(split.X)
    structure = split.training_structure
    sizes = training_sizes(n)
    sizes = sizes[sizes > structure.largest_unit]
    one_target = split.with_target(target)
    subsets = [DataSize.of(one_target).with_training_rows(size) for size in sizes.tolist()]
    orders = draws_within_budget(
        candidates, subsets, limits, most=1 if structure.name == "time" else MAX_ORDERS
    )
    unit = float(unit_of(split.Y_test)[target])

    def errors(fitted: ValidatedModel, on: TrainTestSplit, column: int) -> tuple[float, Floats]:
        best = fitted.path.best(column)
        misses = fitted.path.on_test_rows(on, best, column) - on.Y_test[:, column]
        return float(fitted.path.train[best, column]), (misses / unit) ** 2

    whole_train, whole_squares = errors(model, split, target)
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
