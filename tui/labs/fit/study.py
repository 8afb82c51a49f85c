"""From parameters to fitted models: read, split, scale, sweep."""

import contextlib
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.eigensystem import of_design
from engine.errors import InputError
from engine.kernels import KERNELS, Kernel
from engine.limits import require
from engine.methods import METHODS
from engine.subset import require_searchable
from engine.sweep import Sweep
from engine.sweep_kernels import Memory, sweep_kernels
from engine.sweep_methods import sweep_method
from engine.tables import Dataset, encode, prepare
from engine.validation import Problem, first_lowest, pose, split
from tui.core.context import Context
from tui.core.text import counted, number
from tui.labs.fit.budget import CALL, require_affordable
from tui.labs.fit.own_kernel import load_kernel
from tui.labs.fit.params import FitParams, has_gamma
from tui.labs.grid import penalties
from tui.labs.sources import load_table

T = TypeVar("T")
SMALLEST = 1e-100  # range of a column, below which its squares vanish


@dataclass(frozen=True)
class Model:
    name: str  # the kernel or method, as typed
    label: str  # short, and with γ if there are several
    gamma: float | None
    sweep: Sweep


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

    def ranked(self, target: int) -> list[Model]:
        """The models by their lowest cross-validated error; the first is the chosen one."""
        errors = np.array([model.sweep.cv[model.sweep.best(target), target] for model in self.models])
        first = first_lowest(errors)
        return [
            self.models[first],
            *(self.models[i] for i in np.argsort(errors, kind="stable") if i != first),
        ]

    def chosen(self, target: int) -> Model:
        return self.ranked(target)[0]


def conduct(params: FitParams, context: Context) -> Study:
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
    lams = penalties(params) if params.penalised else np.zeros(1)
    (rows, d), targets = dataset.X.shape, len(dataset.targets)
    complexities = len(lams) if params.penalised or params.method == "ols" else d
    require_affordable(params, rows, int(train.sum()), d, targets, complexities, context.limits)
    new_rows = _new_rows(params.predict, dataset, context) if params.predict else None
    problem = memory("problem", lambda: _posed(dataset, train, params.standardize))
    # Overflow becomes a null in the tables; and what a user's kernel prints must not end up inside the JSON.
    with np.errstate(all="ignore"), contextlib.redirect_stdout(sys.stderr):
        rank = len(memory("design", lambda: of_design(problem.X))[0].values)
        fit = _kernels if params.kernelised else _method
        study = Study(dataset, source.credit, problem, rank, fit(params, problem, lams, context, memory))
        return study if new_rows is None else replace(study, new=_predicted(study, *new_rows, context))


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


def _kernels(
    params: FitParams, problem: Problem, lams: Floats, context: Context, memory: Memory
) -> list[Model]:
    kernels = [
        Kernel(name, gamma or 1 / problem.X.shape[1], params.degree if name == "poly" else 1)
        if name in KERNELS
        else Kernel(name, function=load_kernel(name, context))
        for name, gamma in params.models()
    ]
    progress = partial(context.progress, doing="fitting kernels")
    sweeps = memory(
        (*kernels, lams.tobytes()), lambda: sweep_kernels(problem, kernels, lams, progress, memory)
    )
    models = []
    for kernel, sweep in zip(kernels, sweeps, strict=True):
        gamma = kernel.gamma if has_gamma(kernel.name) else None
        which = f" γ={number(gamma)}" if gamma and len(set(params.gamma)) > 1 else ""
        models.append(Model(kernel.name, kernel.name.rpartition(":")[2] + which, gamma, sweep))
    return models


def _method(
    params: FitParams, problem: Problem, lams: Floats, context: Context, memory: Memory
) -> list[Model]:
    name, design = params.method, memory("design", lambda: of_design(problem.X))
    if name == "subset":
        require_searchable(problem.X.shape[1], len(design[0].values), context.limits, "method", "features")
    progress = partial(context.progress, doing=METHODS[name].title)
    sweep = memory(
        (name, lams.tobytes()), lambda: sweep_method(problem, design, name, lams, params.seed, progress)
    )
    return [Model(name, name, None, sweep)]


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
