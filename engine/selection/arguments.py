"""Check the arguments of `select_model`. Each check raises InputError, naming the argument at fault."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import checks
from engine.arrays import Bools, Floats
from engine.errors import InputError, Message, Parameter
from engine.kernel.kernels import KERNELS, MAX_DEGREE, Kernel
from engine.labels import has_index, rows_like
from engine.linear.methods import METHODS
from engine.selection.candidates import kernel_settings
from engine.selection.estimators import ESTIMATORS, Estimator, UserEstimator
from engine.selection.resource_limits import DataSize

MAX_REPEATS = 1_000
MAX_AGAINST = 20
MIN_LEVEL = 0.01
MAX_LEVEL = 0.9999
# The squares of a column vanish or overflow if its range lies outside these bounds.
SMALLEST_RANGE = 1e-100
LARGEST_RANGE = 1e101

NAMED_MODELS = ("kernel", *METHODS, *ESTIMATORS)  # the names that `against` accepts

# Parameters of the fit lab that change no number once X and y are given.
_WITHOUT_EFFECT = ("data", "encoding", "level", "show_model", "show_target")
# Parameters of the fit lab that apply to files, each with advice on what to do instead.
_FOR_FILES = {
    "target": "Pass it to read_table; or as y, if X is a DataFrame.",
    "features": "Pass it to read_table, or choose the columns of X, or pass a DataFrame.",
    "drop": "Pass it to read_table, or leave those columns out of X, or pass a DataFrame.",
    "split_column": "Pass train, which is true for each training row.",
    "predict": "Call predict(X) on the result.",
}


def check_lab_params(params: Mapping[str, object]) -> None:
    """Check the keywords that are parameters of the `fit` lab but not of `select_model`.

    Ignore those that change no number. Raise InputError for a file option that is set, and TypeError for an
    unknown name.
    """
    for name, value in params.items():
        if name in _FOR_FILES:
            is_unset = value is None or (isinstance(value, list | tuple) and not value)
            if not is_unset:
                raise InputError(
                    f"{name} is for a file, but select_model takes arrays. {_FOR_FILES[name]}", name
                )
        elif name not in _WITHOUT_EFFECT:
            raise TypeError(f"select_model() got an unexpected keyword argument {name!r}")


def align_with_y(y: object, **beside: object) -> list[object]:
    """Return the values of `beside`, with each pandas object reordered to match y's index.

    If y has no index, the first index among `beside` gives the order.
    """
    indexed = [(name, value) for name, value in {"y": y, **beside}.items() if has_index(value)]
    first_name, first = indexed[0] if indexed else ("y", y)
    return [rows_like(value, name, first, first_name) for name, value in beside.items()]


def checked_features(X: object, *, allows_gaps: bool) -> Floats:
    """Return X as floats (rows, d), without copying it. NaN is refused unless `allows_gaps`."""
    features = checks.matrix(X, "X", copy=False, gaps=True)
    if not allows_gaps and np.isnan(features).any():
        position = np.argwhere(np.isnan(features))[0].tolist()
        remedy = Message("Drop such rows, or fill them with ", Parameter("missing", "mean"), ".")
        raise InputError(Message(f"X must be finite, but X{position} is nan. ", remedy), "X")
    return features


def checked_row_values(values: object, name: str, rows: int) -> NDArray[Any]:
    """Return the argument `time` or `group` as an array with an entry for each row."""
    array = np.asarray(values)
    if array.shape != (rows,):
        remedy = " Pass the column's values, and not its name." if isinstance(values, str) else ""
        raise InputError(f"{name} must have shape ({rows},) to match X, not {array.shape}.{remedy}", name)
    return array


def checked_targets(y: object, rows: int) -> Floats:
    """Return y, of shape (rows,) or (rows, targets), without copying it."""
    targets = checks.numbers(y, "y", copy=False)
    if targets.ndim not in (1, 2) or len(targets) != rows:
        raise InputError(
            f"y must have shape ({rows},) or ({rows}, targets) to match X, not {targets.shape}.", "y"
        )
    return targets


def checked_names(names: object, argument: str, *, letter: str, count: int) -> tuple[str, ...]:
    """Return `count` column names, from the value `names` of the parameter called `argument`.

    If `names` is None, they are `letter` for one column, and `letter` followed by 1, 2, … for several.
    """
    if names is None:
        return (letter,) if count == 1 else tuple(f"{letter}{number}" for number in range(1, count + 1))
    given = tuple(map(str, _as_list(names)))
    if len(given) != count:
        raise InputError(
            f"{argument} has {len(given)} names for {count} columns. Give one for each.", argument
        )
    return given


def checked_mask(train: object, rows: int) -> Bools:
    """Return the argument `train` as a new boolean array (rows,)."""
    mask = checks.vector(train, "train", rows)
    if not np.isin(mask, (0, 1)).all():
        raise InputError("train must be true for each training row and false for the others.", "train")
    return mask.astype(bool)


def checked_kernels(kernel: object, gamma: object, degree: object, d: int) -> tuple[Kernel, ...]:
    """Return a Kernel for each entry of `kernel`, at each γ if it takes one. The default γ is 1/d."""
    degree = checks.whole(degree, "degree", 1, MAX_DEGREE)
    gammas = (
        [] if gamma is None else [checks.between(value, "gamma", 1e-12, 1e12) for value in _as_list(gamma)]
    )
    user_kernels: dict[str, Kernel] = {}
    names = []
    for entry in _as_list(kernel):
        if not callable(entry):
            names.append(_built_in_name(entry))
            continue
        named = (
            entry
            if isinstance(entry, Kernel)
            else Kernel(_unused_name(entry, [*user_kernels, *KERNELS]), function=entry)
        )
        user_kernels[named.name] = named
        names.append(named.name)
    if not names:
        raise InputError(f"No kernel is given. Choose from {', '.join(KERNELS)}.", "kernel")

    kernels = []
    for name, given_gamma in kernel_settings(list(dict.fromkeys(names)), gammas):
        if name in user_kernels:
            kernels.append(user_kernels[name])
        else:
            # Only poly keeps the degree, so that changing it leaves the other kernels in the cache.
            kernels.append(Kernel(name, gamma=given_gamma or 1 / d, degree=degree if name == "poly" else 1))
    return tuple(kernels)


def checked_against(against: object) -> list[str | Estimator]:
    """Return the models of `against` without duplicates: names of methods, and estimators."""
    # A scikit-learn pipeline or ensemble can be iterated, but is one estimator.
    entries = [against] if hasattr(against, "fit") else [] if against is None else _as_list(against)
    if len(entries) > MAX_AGAINST:
        cause = Message(Parameter("against"), f" has {len(entries):,} models: the limit is {MAX_AGAINST}.")
        raise InputError(Message(cause, " Give fewer."), "against")
    models: dict[str, str | Estimator] = {}
    for entry in entries:
        if isinstance(entry, str):
            name = checks.choice(entry, "against", NAMED_MODELS)
            models[name] = ESTIMATORS.get(name, name)
            continue
        if not isinstance(entry, UserEstimator):
            entry = UserEstimator(_unused_name(entry, [*models, *NAMED_MODELS, *KERNELS]), entry)
        entry.new()  # refuses a faulty estimator before any work is done
        models[entry.name] = entry
    return list(models.values())


def _built_in_name(entry: object) -> str:
    """Return `entry` if it names a built-in kernel, and raise InputError otherwise."""
    if not isinstance(entry, str) or entry not in KERNELS:
        choices = f"Choose from {', '.join(KERNELS)}, or pass a function of two points."
        raise InputError(f"There is no kernel {entry!r:.60}. {choices}", "kernel")
    return entry


def _unused_name(function: object, taken: Sequence[str]) -> str:
    """Return the function's name, with a number added if the name is taken, as for a second lambda."""
    base = getattr(function, "__name__", type(function).__name__)
    name = base
    number = 1
    while name in taken:
        number += 1
        name = f"{base} {number}"
    return name


def _as_list(value: object) -> Sequence[object]:
    """Return the items of a sequence as a list, or a list of one item for a string or a scalar."""
    if isinstance(value, np.ndarray):
        return np.atleast_1d(value).tolist()  # type: ignore[no-any-return]
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def require_comparable(size: DataSize, repeats: int, *, has_against: bool, is_split_given: bool) -> None:
    """Raise InputError if `repeats` or `against` cannot work on this split.

    Both need test rows, and `repeats` cannot redraw a split that the caller gave. `has_against` says whether
    there are further models to compare.
    """
    if repeats > 1 and is_split_given:
        cause = Message(Parameter("repeats"), " draws new splits, but the training rows are marked. ")
        remedy = Message("Leave out it or ", Parameter("split_column"), ".")
        raise InputError(Message(cause, remedy), "repeats", "split_column", "train")
    if size.n == size.rows and (repeats > 1 or has_against):
        name = "against" if has_against else "repeats"
        cause = Message(Parameter(name), " compares models on test rows, and there are none. ")
        remedy = Message("Keep some with ", Parameter("test_fraction", 0.5), ".")
        raise InputError(Message(cause, remedy), name, "test_fraction")


def require_ranges(columns: Floats, names: Sequence[str]) -> None:
    """Raise InputError if a column's max − min is outside SMALLEST_RANGE to LARGEST_RANGE.

    Its squares would vanish or overflow. `columns` is (rows, len(names)). Constant columns and NaN pass.
    """
    with np.errstate(over="ignore"):
        # numpy is slow to reduce a few long columns. Part of a column spreads no further than the whole,
        # so the first rows and the extremes of the whole array usually settle the matter.
        first = columns[:100]
        is_varied = (np.fmax.reduce(first) - np.fmin.reduce(first) >= SMALLEST_RANGE).all()
        if is_varied and columns.max() - columns.min() <= LARGEST_RANGE:
            return
        widths = np.fmax.reduce(columns) - np.fmin.reduce(columns)  # without the gaps
    for name, width in zip(names, widths, strict=True):
        if 0 < width < SMALLEST_RANGE:
            raise InputError(
                f"Column {name} varies by {width:g} only: the least is {SMALLEST_RANGE:g}. Rescale it."
            )
        if width > LARGEST_RANGE:
            raise InputError(f"Column {name} varies by {width:g}: the most is {LARGEST_RANGE:g}. Rescale it.")
