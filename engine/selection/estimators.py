"""Fit the outside models that `against` compares with: nearest neighbours, boosting and the user's own.

Each is tuned on the training rows alone. scikit-learn is imported on first use.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.monitor import Monitor
from engine.selection.grid import first_minimum
from engine.selection.resampling import row_blocks
from engine.selection.splits import TargetIndex, TrainTestSplit
from engine.selection.uncertainty import target_scale

T = TypeVar("T")

MAX_NEIGHBOURS = 100
TREE_LEAVES = (4, 31)  # shallow trees, and scikit-learn's default
MAX_TREES = 1_000
PATIENCE = 20  # trees without a gain, after which boosting stops


@contextmanager
def _one_thread() -> Iterator[None]:
    """Keep scikit-learn to one thread. Its threads wait by spinning: 100 times slower on busy cores."""
    import sklearn  # noqa: F401 (only a library that is loaded can be limited)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "openmp"):
        yield


@dataclass(frozen=True)
class TunedFit:
    """Hold a model's test predictions of one centred target, and the setting that tuning chose."""

    predictions: Floats  # (test rows,)
    setting: Mapping[str, float]  # such as {"neighbours": 12}


@dataclass(frozen=True)
class Estimator(ABC):
    """Describe a model that is fitted to one target at a time, and has no path of complexities to plot."""

    name: str

    @abstractmethod
    def fit(self, split: TrainTestSplit, target: TargetIndex, seed: int, monitor: Monitor) -> TunedFit:
        """Tune and fit on the training rows, and predict the test rows."""

    @abstractmethod
    def work(self, n: int, total_rows: int, d: int) -> float:
        """Estimate the operations of `fit`, for n training rows among `total_rows`, with d features."""


class NearestNeighbours(Estimator):
    """Predict the mean target of the k nearest training rows, with k chosen by cross-validation."""

    @_one_thread()
    def fit(self, split: TrainTestSplit, target: TargetIndex, seed: int, monitor: Monitor) -> TunedFit:
        """Try every k up to MAX_NEIGHBOURS from one search, and predict with the best."""
        from sklearn.neighbors import NearestNeighbors

        y = split.Y[:, target]
        # k-d trees are slower than brute force from about six features, and their time is unpredictable.
        search = NearestNeighbors(algorithm="brute").fit(split.X)
        max_k = min(MAX_NEIGHBOURS, len(y) - 1)
        squares = np.zeros(max_k)
        done = 0
        for rows, neighbours in _held_out_neighbours(split, max_k, seed):
            monitor.progress(0.5 * done / len(y))
            done += len(rows)
            # In a fold with fewer than k training rows, all of them are the neighbours.
            counts = np.minimum(np.arange(1, max_k + 1), neighbours.shape[1])
            means = y[neighbours].cumsum(axis=1)[:, counts - 1] / counts
            squares += np.sum((means - y[rows, None]) ** 2, axis=0)
        k = max_k - first_minimum(squares[::-1])  # ties go to the largest k

        predictions = np.empty(len(split.X_test))
        for block in row_blocks(len(predictions), max_k):
            monitor.progress(0.5 + 0.5 * block.start / len(predictions))
            nearest = search.kneighbors(split.X_test[block], k, return_distance=False)
            predictions[block] = y[nearest].mean(axis=1)
        return TunedFit(predictions, {"neighbours": k})

    def work(self, n: int, total_rows: int, d: int) -> float:
        """Count the operations that compare each of `total_rows` with each of the n training rows."""
        return float(total_rows * n * (d + 50))


def _held_out_neighbours(split: TrainTestSplit, max_k: int, seed: int) -> Iterator[tuple[Ints, Ints]]:
    """Yield blocks of training rows (m,), each with its rows' nearest neighbours (m, up to `max_k`).

    A row's neighbours never include the row. For grouped or time-ordered rows, they come from the training
    part of the row's fold.
    """
    from sklearn.neighbors import NearestNeighbors

    n = len(split.X)
    if split.training_structure.clusters is None:
        search = NearestNeighbors(algorithm="brute").fit(split.X)
        for block in row_blocks(n, max_k):
            rows = np.arange(n)[block]
            nearest = search.kneighbors(split.X[rows], max_k + 1, return_distance=False)
            # Among many equal rows a row may not find itself, and then its last neighbour is left out.
            is_self = nearest == rows[:, None]
            is_self[:, -1] |= ~is_self.any(axis=1)
            yield rows, nearest[~is_self].reshape(-1, max_k)
        return
    for train, held_out in split.training_structure.folds(seed):
        search = NearestNeighbors(algorithm="brute").fit(split.X[train])
        for block in row_blocks(len(held_out), max_k):
            rows = held_out[block]
            yield rows, train[search.kneighbors(split.X[rows], min(max_k, len(train)), return_distance=False)]


class Boosting(Estimator):
    """Predict with gradient-boosted trees, whose size and number are tuned on held-out training rows."""

    @_one_thread()
    def fit(self, split: TrainTestSplit, target: TargetIndex, seed: int, monitor: Monitor) -> TunedFit:
        """Tune the number of trees for each of TREE_LEAVES, and refit the best to all the training rows."""
        from sklearn.ensemble import HistGradientBoostingRegressor

        scale = float(target_scale(split.Y)[target])  # scikit-learn's gradients are in single precision
        y = split.Y[:, target] / scale
        shared = {"min_samples_leaf": int(np.clip(len(y) // 10, 1, 20)), "random_state": seed % 2**32}
        tuning: dict[str, Floats] = {"X": split.X, "y": y}
        if split.training_structure.clusters is not None:  # scikit-learn would draw its fifth at random
            train, held_out = split.training_structure.folds(seed)[-1]
            tuning = {"X": split.X[train], "y": y[train], "X_val": split.X[held_out], "y_val": y[held_out]}
        trials = []
        for done, leaves in enumerate(TREE_LEAVES):
            monitor.progress(done / (len(TREE_LEAVES) + 1))
            trial = HistGradientBoostingRegressor(
                max_leaf_nodes=leaves,
                max_iter=MAX_TREES,
                early_stopping=True,
                validation_fraction=0.2,
                n_iter_no_change=PATIENCE,
                tol=0,
                **shared,
            ).fit(**tuning)
            scores = trial.validation_score_[1:]  # the first score is from before any tree
            trials.append((-scores.max(), leaves, int(scores.argmax()) + 1))
        _, leaves, trees = min(trials)
        monitor.progress(len(TREE_LEAVES) / (len(TREE_LEAVES) + 1))
        model = HistGradientBoostingRegressor(
            max_leaf_nodes=leaves, max_iter=trees, early_stopping=False, **shared
        ).fit(split.X, y)
        return TunedFit(scale * model.predict(split.X_test), {"trees": trees, "leaves": leaves})

    def work(self, n: int, total_rows: int, d: int) -> float:
        """Count the operations of MAX_TREES trees, each with a fixed cost and a pass over the rows."""
        return float(MAX_TREES * (1e7 + 1e6 * d + 100 * total_rows * d))


@dataclass(frozen=True, eq=False)
class UserEstimator(Estimator):
    """Wrap the user's object with `fit` and `predict`, or a class or function that makes such an object."""

    source: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UserEstimator) and other.name == self.name and other.source is self.source

    def __hash__(self) -> int:
        return hash((self.name, id(self.source)))

    def new(self) -> Any:
        """Return a fresh estimator, which shares no state with earlier fits. Raise InputError if that
        fails.
        """
        is_instance = hasattr(self.source, "fit") and not isinstance(self.source, type)
        if is_instance or not callable(self.source):
            estimator = self._guarded("being copied", lambda: copy.deepcopy(self.source))
        else:
            estimator = self._guarded("being called without arguments", self.source)
        for method in ("fit", "predict"):
            if not callable(getattr(estimator, method, None)):
                raise self._error(f"has no method {method}", "It needs fit(X, y) and predict(X).")
        return estimator

    def fit(self, split: TrainTestSplit, target: TargetIndex, seed: int, monitor: Monitor) -> TunedFit:
        """Fit a fresh estimator to a copy of the scaled features and the uncentred target, and predict the
        test rows.
        """
        mean = split.target_means[target]
        rows = len(split.X_test)
        estimator = self.new()
        self._guarded("in fit(X, y)", lambda: estimator.fit(split.X.copy(), split.Y[:, target] + mean))
        returned = self._guarded("in predict(X)", lambda: estimator.predict(split.X_test.copy()))
        remedy = "predict(X) must return one finite number for each row of X."
        try:
            predictions = np.asarray(returned).astype(float, casting="same_kind")
        except (TypeError, ValueError):
            kind = "None" if returned is None else f"a {type(returned).__name__} that is not of real numbers"
            raise self._error(f"predicted {kind}", remedy) from None
        if predictions.shape not in ((rows,), (rows, 1)):
            raise self._error(f"predicted the shape {predictions.shape} for {rows:,} rows", remedy)
        if unusable := np.count_nonzero(~np.isfinite(predictions)):
            raise self._error(f"predicted NaN or infinity for {unusable:,} of {rows:,} rows", remedy)
        return TunedFit(predictions.ravel() - mean, {})

    def work(self, n: int, total_rows: int, d: int) -> float:
        """Return a nominal cost of one pass over the rows, since the true cost is unknown."""
        return float(1e9 + 1000 * total_rows * d)

    def _guarded(self, when: str, call: Callable[[], T]) -> T:
        """Return `call()`. If the user's code raises, raise InputError with `when` ("in fit(X, y)") in its
        text.
        """
        try:
            return call()
        except (Exception, SystemExit) as error:
            fault = f"raised {type(error).__name__} {when}: {str(error)[:300].rstrip('.')}"
            raise self._error(fault, "Mend it, or leave it out.") from error

    def _error(self, fault: str, remedy: str) -> InputError:
        return InputError(f"The estimator {self.name} {fault}. {remedy}", "against")


ESTIMATORS = {estimator.name: estimator for estimator in (NearestNeighbours("knn"), Boosting("boosting"))}
