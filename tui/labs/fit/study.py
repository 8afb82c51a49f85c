"""From parameters to fitted models: read, split, scale, sweep."""

import contextlib
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from engine.arrays import Bools, Floats, Ints, unwatched
from engine.eigensystem import of_design
from engine.errors import InputError
from engine.kernels import KERNELS
from engine.limits import require
from engine.linear_risk import Watcher
from engine.methods import METHODS
from engine.phrases import counted
from engine.selection.minimum import first_minimum
from engine.subset import require_searchable
from engine.sweep_kernels import Memory, forgetful
from engine.tables import Dataset, encode, prepare
from engine.validation import FOLDS, Problem, pose, split
from tui.core.context import Context
from tui.core.sources import load_table
from tui.labs.fit.budget import CALL, require_affordable
from tui.labs.fit.models import Model, fit_kernels, fit_method
from tui.labs.fit.params import FitParams, has_gamma

T = TypeVar("T")
SLOW_ROWS = 1_200  # from here one factorisation takes long enough to need a draft before it
SMALLEST = 1e-100  # range of a column, below which its squares vanish


@dataclass(frozen=True)
class NewRows:
    rows: Ints
    predicted: Floats  # (rows, targets), each target by its chosen model
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Study:
    dataset: Dataset
    credit: str
    problem: Problem
    rank: int  # of the centred training features
    models: list[Model]
    new: NewRows | None = None
    draft: str = ""  # how it was made, if it is only a first estimate

    def ranked(self, target: int) -> list[Model]:
        """The models by their lowest cross-validated error; the first is the chosen one."""
        errors = np.array([model.sweep.cv[model.sweep.best(target), target] for model in self.models])
        first = first_minimum(errors)
        return [
            self.models[first],
            *(self.models[i] for i in np.argsort(errors, kind="stable") if i != first),
        ]

    def chosen(self, target: int) -> Model:
        return self.ranked(target)[0]


def conduct(params: FitParams, context: Context, offer: Callable[[Callable[[], Study], bool], None]) -> Study:
    source = load_table(params.data, context)
    columns = params.target, params.features, params.drop, params.split_column
    # The seed is in the key only where it matters, so that a new split does not prepare the table again.
    data_key = source.key, columns, params.sample, params.sample and params.seed
    dataset = context.cached(
        ("fit dataset", data_key),
        lambda: prepare(
            source.value,
            targets=params.target,
            features=params.features,
            drop=params.drop,
            split_column=params.split_column,
            sample=params.sample,
            seed=params.seed,
            limits=context.limits,
        ),
    )
    problem_key = data_key, params.test_fraction, params.seed, params.standardize

    def memory(key: Hashable, compute: Callable[[], T]) -> T:
        return context.cached(("fit", problem_key, key), compute)

    train = memory("split", lambda: _training_rows(params, dataset))
    (rows, d), targets = dataset.X.shape, len(dataset.targets)
    complexities = len(params.lams()) if params.penalised or params.method == "ols" else d
    require_affordable(params, rows, int(train.sum()), d, targets, complexities, context.limits)
    new_rows = _new_rows(params.predict, dataset, context) if params.predict else None
    problem = memory("problem", lambda: _posed(dataset, train, params.standardize))

    def completed(study: Study) -> Study:
        return study if new_rows is None else replace(study, new=_predicted(study, *new_rows, context))

    def watch(estimate: Callable[[], Study]) -> None:
        offer(lambda: completed(estimate()), params.kernelised and len(problem.X) > SLOW_ROWS)

    # Overflow becomes a null in the tables; and what a user's kernel prints must not end up inside the JSON.
    with np.errstate(all="ignore"), contextlib.redirect_stdout(sys.stderr):
        rank = len(memory("design", lambda: of_design(problem.X))[0].values)
        if params.method == "subset":
            require_searchable(d, rank, context.limits, "method", "features")
        unfitted = Study(dataset, source.credit, problem, rank, [])
        return completed(replace(unfitted, models=_models(params, unfitted, context, memory, watch)))


def _models(
    params: FitParams, study: Study, context: Context, memory: Memory, offer: Watcher[Study]
) -> list[Model]:
    """Fit them, and meanwhile offer a quick draft, then what the folds so far give."""
    n, doing = len(study.problem.X), "fitting kernels" if params.kernelised else METHODS[params.method].title
    pending = params.method == "subset" or (params.kernelised and n > 2 * _draft_rows(params))

    def draft() -> Study:
        nonlocal pending
        pending = False
        return _on_fewer_rows(params, study, context) if params.kernelised else _by_forward(params, study)

    def progress(fraction: float) -> None:
        context.progress(fraction, doing)
        if pending:
            offer(draft)

    def watch(models: list[Model], folds: int) -> None:
        nonlocal pending
        pending = False
        if folds < min(FOLDS, n):
            offer(lambda: replace(study, models=models, draft=f"from {folds} of {min(FOLDS, n)} folds"))

    if params.kernelised:
        return fit_kernels(params, study.problem, context, memory, progress)
    return fit_method(params, study.problem, memory, progress, watch)


def _draft_rows(params: FitParams) -> int:
    """A user's kernel is called once for each pair of rows, and so gets fewer."""
    return 200 if set(params.kernel) <= set(KERNELS) else 50


def _on_fewer_rows(params: FitParams, study: Study, context: Context) -> Study:
    whole, train, most = study.dataset, study.problem.train, _draft_rows(params)
    rng = np.random.default_rng(params.seed)
    kept = np.sort(np.concatenate([rng.permutation(np.flatnonzero(rows))[:most] for rows in (train, ~train)]))
    dataset = replace(whole, X=whole.X[kept], Y=whole.Y[kept], rows=whole.rows[kept])
    problem = pose(dataset.X, dataset.Y, train[kept], params.standardize)
    models = fit_kernels(params, problem, context, forgetful, unwatched)
    draft = f"from {most} of the {train.sum():,} training rows"
    return replace(study, dataset=dataset, problem=problem, models=models, draft=draft)


def _by_forward(params: FitParams, study: Study) -> Study:
    (model,) = fit_method(
        params.model_copy(update={"method": "forward"}), study.problem, forgetful, unwatched
    )
    return replace(study, models=[model], draft="by forward stepwise, while the exact search runs")


def _training_rows(params: FitParams, dataset: Dataset) -> Bools:
    rows = len(dataset.X)
    train = split(rows, params.test_fraction, params.seed) if dataset.train is None else dataset.train
    if (count := int(train.sum())) < 2:
        left = f"leaves {counted(count, 'training row')} of {rows:,}, and cross-validation needs 2"
        if dataset.train is None:
            raise InputError(f"test-fraction {params.test_fraction:g} {left}. Lower it.", "test_fraction")
        raise InputError(f"split-column {left}. Mark more rows true.", "split_column")
    return train


def _posed(dataset: Dataset, train: Bools, standardize: bool) -> Problem:
    ranges = np.append(np.ptp(dataset.X, axis=0), np.ptp(dataset.Y, axis=0))
    for name, width in zip((*dataset.features, *dataset.targets), ranges, strict=True):
        if 0 < width < SMALLEST:
            raise InputError(
                f"Column {name} varies by {width:g} only: the least is {SMALLEST:g}. Rescale it."
            )
    return pose(dataset.X, dataset.Y, train, standardize)


def _new_rows(name: str, dataset: Dataset, context: Context) -> tuple[Floats, Ints, tuple[str, ...]]:
    try:
        return encode(dataset, load_table(name, context).value)
    except InputError as error:
        raise InputError(f"--predict: {error}", "predict") from None


def _predicted(study: Study, X: Floats, rows: Ints, notes: tuple[str, ...], context: Context) -> NewRows:
    n, d = study.problem.X.shape
    predicted = []
    for target in range(len(study.dataset.targets)):
        model = study.chosen(target)
        pair = 5 * d + 50 if has_gamma(model.name) else 0 if model.name in ("linear", *METHODS) else CALL
        work = len(X) * len(study.dataset.targets) * (n * pair + 2 * d)
        remedy = "Give fewer new rows at a time."
        require(work, context.limits.work, "arithmetic operations to predict", remedy, "predict")
        require(len(X) * len(study.dataset.targets), context.limits.cells, "predictions", remedy, "predict")
        predicted.append(model.sweep.predict(study.problem, X, model.sweep.best(target), target))
    return NewRows(rows, np.column_stack(predicted), notes)
