"""Cross-validation by refitting, for models and rows that the leave-one-out shortcut does not suit."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from engine.arrays import Floats
from engine.monitor import Monitor
from engine.selection.paths import ValidationPath
from engine.selection.residuals import ResidualCollector
from engine.selection.splits import TrainTestSplit
from engine.selection.structure import FOLDS, Fold, row_blocks

Path = TypeVar("Path", bound=ValidationPath)
# Predicts the centred targets at scaled rows (m, d), for every complexity: (m, complexities, targets).
Predictor = Callable[[Floats], Floats]
# Fits a model to the training rows of a split.
Fitter = Callable[[TrainTestSplit, Monitor], Predictor]

# The share of the work that is the fit to all training rows, beside one for each fold.
WHOLE_FIT = 1 / (FOLDS + 1)


def with_folds(path: Path, split: TrainTestSplit, fit: Fitter, seed: int, monitor: Monitor) -> Path:
    """Return `path` with the residuals from the training rows' folds. It is an estimate after each fold."""
    folds = split.training_structure.folds(seed)
    collector = ResidualCollector(len(split.X), *path.train.shape)

    def current_path() -> Path:
        return path

    for done, fold in enumerate(folds, start=1):
        _hold_out(fold, split, fit, collector, path.train.size, monitor.part(done - 1, len(folds)))
        path = replace(path, held_out=collector.result(), folds=done)
        if done < len(folds):
            monitor.estimate(current_path)
    return path


def with_single_folds(path: Path, split: TrainTestSplit, fit: Fitter, monitor: Monitor) -> Path:
    """Return `path` with the residuals from refitting without each training row, or each group."""
    n = len(split.X)
    collector = ResidualCollector(n, *path.train.shape)
    for done, fold in enumerate(split.training_structure.single_folds()):
        _hold_out(fold, split, fit, collector, path.train.size, monitor.part(done, n))
    return replace(path, held_out=collector.result())


def _hold_out(
    fold: Fold, split: TrainTestSplit, fit: Fitter, collector: ResidualCollector, fits: int, monitor: Monitor
) -> None:
    """Scale and fit the fold's training rows anew, and record the residuals of the rows that it holds out."""
    monitor.progress(0)
    training = split.of_fold(fold.train)
    predict = fit(training, monitor.uncached())
    for block in row_blocks(len(fold.held_out), fits):
        rows = fold.held_out[block]
        actual = split.Y[rows] - training.target_means
        collector.add(rows, actual[:, None, :] - predict(training.scaling(split.X[rows])))
