"""Run the fit lab: read the table and any code of the user's, and call `select_model`."""

import contextlib
import sys
import types
from collections.abc import Hashable
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.files import Table
from engine.kernel.kernels import KERNELS, Kernel
from engine.selection.api import select_model
from engine.selection.arguments import NAMED_MODELS
from engine.selection.estimators import UserEstimator
from engine.selection.prediction import FittedModel, TrainingRegion, fit_final_models, predict_targets
from engine.selection.result import ModelSelection
from engine.tables import Dataset, encode, prepare
from tui.core.context import Context
from tui.core.lab import Result
from tui.core.sources import load_table
from tui.labs.fit.notes import notes
from tui.labs.fit.params import FitParams
from tui.labs.fit.result import LABELS, FitData, FitResult, NewPredictions, main_tables, summary, tables

# For each parameter that takes FILE.py:NAME, the kind of object that NAME must be, and how to write one.
_EXPECTED_OBJECTS = {
    "kernel": ("function", "Define a function of two points, k(x, z), in it."),
    "against": ("estimator", "Define an object or a class with fit(X, y) and predict(X) in it."),
}


def run(params: FitParams, context: Context) -> FitResult:
    """Compare the models on the table, and evaluate the chosen ones at any new rows."""
    source = load_table(params.data, context, encoding=params.encoding)
    dataset_key = _dataset_key(params, source.key)
    dataset = context.cached(dataset_key, lambda: _prepare_dataset(params, source.value, context))
    new_rows = _read_new_rows(params.predict, params, dataset, context) if params.predict else None

    def as_result(selection: ModelSelection) -> FitResult:
        """Build the lab's Result from a selection, which may be a first estimate."""
        split_key = (params.test_fraction, params.standardize, params.seed)
        fit_key = (dataset_key, split_key, selection.candidates)
        is_final = not (selection.draft or selection.pending)
        new = (
            _predict_new_rows(new_rows, selection, params.level, fit_key, context)
            if new_rows and is_final
            else None
        )
        data = FitData(dataset=dataset, selection=selection, new=new, fit_key=fit_key)
        return Result(
            params,
            data,
            summary=summary(data),
            tables=tables(params, data),
            notes=notes(params, data),
            credit=source.credit,
            main_tables=main_tables(params, data),
            labels=LABELS,
            corrected=_differs_from_old_formats(data),
            unaffected=() if dataset.has_guessed_roles else ("best", "rank", "features", "targets"),
        )

    # What a user's code prints must not end up inside the JSON.
    with contextlib.redirect_stdout(sys.stderr):
        selection = select_model(
            dataset.X,
            dataset.Y,
            method=params.method,
            kernel=_kernels(params, context),
            gamma=params.gamma,
            degree=params.degree,
            lam=params.lam,
            s_min=params.s_min,
            s_max=params.s_max,
            s_step=params.s_step,
            test_fraction=params.test_fraction,
            standardize=params.standardize,
            seed=params.seed,
            repeats=params.repeats,
            against=_comparison_models(params, context),
            missing="mean",  # `prepare` has dropped any rows that are to be dropped.
            landmarks=params.landmarks,
            train=dataset.train,
            time=dataset.dependence.times,
            group=dataset.dependence.groups,
            split="random",  # `prepare` has looked for groups and time already, in the whole table.
            feature_names=dataset.features,
            target_names=dataset.targets,
            limits=context.limits,
            monitor=context.subtask(key=dataset_key, convert=as_result),
        )
        return as_result(selection)


def _dataset_key(params: FitParams, file_key: Hashable) -> Hashable:
    """Return the prepared table's cache key, which holds all that `_prepare_dataset` depends on."""
    columns = (params.target, params.features, params.drop, params.split_column, params.missing)
    structure = (params.split, params.time, params.group)
    # The seed is in the key only where it matters, so that a new split does not prepare the table again.
    sample = None if params.sample is None else (params.sample, params.seed)
    return "fit dataset", file_key, columns, structure, sample


def _prepare_dataset(params: FitParams, table: Table, context: Context) -> Dataset:
    """Convert the table to arrays of features and targets.

    Any sample of the rows is drawn here, so that a table too large to encode whole can still be used.
    """
    return prepare(
        table,
        targets=params.target,
        features=params.features,
        drop=params.drop,
        split_column=params.split_column,
        group=params.group,
        time=params.time,
        split=params.split,
        sample=params.sample,
        seed=params.seed,
        missing=params.missing,
        limits=context.limits,
    )


def _read_new_rows(
    file: str, params: FitParams, dataset: Dataset, context: Context
) -> tuple[Floats, Ints, tuple[str, ...]]:
    """Read the rows to predict, and return their features, their row numbers and the reader's notes."""
    try:
        table = load_table(file, context, encoding=params.encoding).value
        return encode(dataset, table, missing=params.missing)
    except InputError as error:
        raise InputError(Message(Parameter("predict"), ": ", error.message), "predict") from None


def _predict_new_rows(
    new_rows: tuple[Floats, Ints, tuple[str, ...]],
    selection: ModelSelection,
    level: float,
    fit_key: Hashable,
    context: Context,
) -> NewPredictions:
    """Predict the result of `_read_new_rows` with the final models, with intervals at this `level`."""

    def final_models() -> tuple[list[FittedModel], TrainingRegion]:
        models = fit_final_models(selection, context.subtask("fitting to every row"))
        return models, TrainingRegion.of(models[0].split)

    X, row_numbers, new_notes = new_rows
    models, region = context.cached(("final models", fit_key), final_models)
    return NewPredictions(
        row_numbers=row_numbers,
        predicted=predict_targets(models, X, selection.limits),
        margins=np.transpose([model.margins(level) for model in models]),
        outside=region.excludes(X),
        residual_count=len(models[0].residuals),
        notes=new_notes,
    )


def _differs_from_old_formats(data: FitData) -> bool:
    """Return whether a lesson of format 1 or 2 could have got other columns, another kernel or other ties."""
    selection = data.selection
    targets = range(len(selection.targets))
    if data.dataset.has_guessed_roles or any(selection.choice(target).rejection for target in targets):
        return True
    is_compared = bool(selection.later or selection.against)
    return is_compared and any(each.is_erratic for target in targets for each in selection.scores(target))


def _kernels(params: FitParams, context: Context) -> list[str | Kernel]:
    """Return the kernels to try: built-in kernels by name, and the user's own as Kernel objects."""
    if not params.uses_kernels:
        return []
    return [
        name if name in KERNELS else Kernel(name, function=_load_user_object(name, "kernel", context))
        for name in params.kernel
    ]


def _comparison_models(params: FitParams, context: Context) -> list[str | UserEstimator]:
    """Return the models in `against`: built-in models by name, and the user's own as objects."""
    return [
        name if name in NAMED_MODELS else UserEstimator(name, _load_user_object(name, "against", context))
        for name in params.against
    ]


def _load_user_object(spec: str, field: str, context: Context) -> Any:
    """Load the kernel or estimator that `spec` names as FILE.py:NAME, for the parameter `field`.

    The same object is returned for as long as the file is unchanged, so that its cached results are reused.
    """
    context.policy.permit_code()
    file, _, name = spec.rpartition(":")
    try:
        source = context.policy.locate(file).read_bytes()
    except InputError as error:
        raise InputError(error.message, field) from None
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.", field) from None
    module = context.cached(("code file", file, source), lambda: _execute_module(source, file, field))
    found = getattr(module, name, None)
    if callable(found) or (field == "against" and found is not None):
        return found
    defined = [
        key
        for key, value in vars(module).items()
        if getattr(value, "__module__", "") == module.__name__
        or (hasattr(value, "fit") and not isinstance(value, type))
    ]
    noun, advice = _EXPECTED_OBJECTS[field]
    remedy = f"It defines: {', '.join(defined)}." if defined else advice
    raise InputError(f"{file} has no {noun} {name!r}. {remedy}", field)


def _execute_module(source: bytes, file: str, field: str) -> types.ModuleType:
    """Run the user's `source` as a new module, and turn any exception into an InputError for `field`."""
    module = types.ModuleType("eigenlab_own_code")
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    module.__file__ = file
    try:
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Running {file} raised {type(error).__name__}: {error}. Mend it until Python runs it.", field
        ) from error
    return module
