"""`select_model`: choosing a kernel or a method's complexity by cross-validation."""

from collections.abc import Sequence

import numpy as np

from engine import checks
from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.kernel.kernels import Kernel, PairFunction
from engine.limits import Limits
from engine.linear.methods import METHODS
from engine.monitor import UNMONITORED, Monitor
from engine.phrases import counted
from engine.selection import arguments
from engine.selection.candidates import Candidates, KernelCandidates, MethodCandidates
from engine.selection.comparison import with_models
from engine.selection.cost import DataSize, require_affordable
from engine.selection.grid import penalty_grid
from engine.selection.method_paths import factorised_design
from engine.selection.result import ModelSelection
from engine.selection.splits import TrainTestSplit, split_and_scale, training_mask

AnyKernel = str | PairFunction | Kernel

# Outside these, the squares of a column vanish or overflow.
SMALLEST_RANGE = 1e-100
LARGEST_RANGE = 1e101


def select_model(
    X: object,
    y: object,
    *,
    method: str = "kernel",
    kernel: AnyKernel | Sequence[AnyKernel] = ("linear", "poly", "gaussian", "laplace"),
    gamma: float | Sequence[float] | None = (),
    degree: int = 3,
    lam: float | None = None,
    s_min: float = -30,
    s_max: float = 10,
    s_step: float = 1,
    test_fraction: float = 0.5,
    standardize: bool = True,
    sample: int | None = None,
    seed: int = 0,
    train: object = None,
    feature_names: Sequence[str] | None = None,
    target_names: Sequence[str] | None = None,
    limits: Limits | None = None,
    monitor: Monitor = UNMONITORED,
    **lab_params: object,
) -> ModelSelection:
    """Fit kernels or a linear method at every complexity, and choose by cross-validation, as `fit` does.

    X is (rows, d), and y is (rows,) or (rows, targets). `test_fraction` of the rows is kept for testing,
    unless `train` (rows,) marks the training rows. Features are centred, and z-scored if `standardize`,
    and targets are centred, all by the n training rows. The test rows choose nothing.

    With `method="kernel"`, each `kernel` (a name or a function of two points) at each `gamma` minimises
    ‖y − f(X)‖²/2n + λ‖f‖²/2, for λ = `lam` or each 2^s from `s_min` to `s_max`. The other methods are
    those of `linear_risk`, with an intercept.

    The result's `path`, `best` and `chosen` map the names of columns to arrays, and `predict(X)` evaluates
    the chosen model. Of the lab's other parameters, `data`, `show_model` and `show_target` are ignored, and
    those that work on a file are refused unless empty. A `monitor` that caches must have X and y in its key.

    >>> X = np.linspace(-1, 1, 40).reshape(-1, 1)
    >>> selection = select_model(X, X[:, 0] ** 2, kernel=["linear", "poly"])
    >>> selection.chosen["model"].tolist(), selection.predict([[0.5]]).round(3)
    (['poly'], array([0.25]))
    """
    limits = limits or Limits()
    arguments.check_lab_params(lab_params)
    features = checks.matrix(X, "X", copy=False)
    labels = arguments.checked_targets(y, len(features))
    Y = labels.reshape(len(labels), -1)
    d = features.shape[1]
    feature_names = arguments.checked_names(feature_names, "feature_names", letter="x", count=d)
    target_names = arguments.checked_names(target_names, "target_names", letter="y", count=Y.shape[1])
    seed = checks.whole(seed, "seed", 0)
    test_fraction = checks.between(test_fraction, "test_fraction", 0, 1)
    if not isinstance(standardize, bool | np.bool_):
        raise InputError(f"standardize must be True or False, not {standardize!r:.40}.", "standardize")

    rows = _sampled_rows(len(features), sample, seed)
    marked = None if train is None else arguments.checked_mask(train, len(features))[rows]
    marks_key = None if marked is None else marked.tobytes()
    split_key = ("split", len(rows), test_fraction, marks_key, seed, standardize)
    monitor = monitor.subtask(key=split_key, convert=lambda estimate: estimate)
    is_train = monitor.cached("training rows", lambda: _training_rows(len(rows), marked, test_fraction, seed))
    size = DataSize(rows=len(rows), n=int(is_train.sum()), d=d, targets=Y.shape[1])

    candidates: Candidates
    if checks.choice(method, "method", ("kernel", *METHODS)) == "kernel":
        kernels = arguments.checked_kernels(kernel, gamma, degree, d)
        candidates = KernelCandidates(penalty_grid(s_min, s_max, s_step, lam), kernels)
    else:
        lams = penalty_grid(s_min, s_max, s_step, lam) if METHODS[method].penalised else np.zeros(1)
        candidates = MethodCandidates(lams, METHODS[method], seed, train_shape=(size.n, d))
    require_affordable(candidates, size, limits)

    def scaled_split() -> tuple[TrainTestSplit, Floats]:
        used = features if len(rows) == len(features) else features[rows]
        actual = Y[rows]
        _require_ranges(used, feature_names)
        _require_ranges(actual, target_names)
        return split_and_scale(used, actual, is_train, standardize=standardize), actual

    split, actual = monitor.cached("scaled rows", scaled_split)
    with np.errstate(all="ignore"):  # what overflows becomes infinite or NaN in the tables
        design, _ = factorised_design(split, monitor)
        unfitted = ModelSelection(
            candidates=candidates,
            models=[],
            split=split,
            rows=rows,
            actual=actual,
            targets=target_names,
            rank=len(design.values),
            flat_target=labels.ndim == 1,
            limits=limits,
        )
        return with_models(unfitted, features, seed, monitor)


def _sampled_rows(rows: int, sample: int | None, seed: int) -> Ints:
    """The indices of a seeded sample, which is the one that the lab draws from a file."""
    if rows < 2:
        raise InputError("X has 1 row, and cross-validation needs 2. Give more.", "X")
    if sample is None or checks.whole(sample, "sample", 2) >= rows:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, sample, replace=False))


def _training_rows(rows: int, marked: Bools | None, test_fraction: float, seed: int) -> Bools:
    is_train = training_mask(rows, test_fraction, seed) if marked is None else marked
    count = int(is_train.sum())
    if count >= 2:
        return is_train
    too_few = f"{counted(count, 'training row')} of {rows:,}, and cross-validation needs 2."
    if marked is None:
        message = Message(Parameter("test_fraction", test_fraction), f" leaves {too_few} Lower it.")
        raise InputError(message, "test_fraction")
    raise InputError(f"The split leaves {too_few} Mark more rows true.", "train", "split_column")


def _require_ranges(columns: Floats, names: Sequence[str]) -> None:
    with np.errstate(over="ignore"):
        widths = np.ptp(columns, axis=0)
    for name, width in zip(names, widths, strict=True):
        if 0 < width < SMALLEST_RANGE:
            raise InputError(
                f"Column {name} varies by {width:g} only: the least is {SMALLEST_RANGE:g}. Rescale it."
            )
        if width > LARGEST_RANGE:
            raise InputError(f"Column {name} varies by {width:g}: the most is {LARGEST_RANGE:g}. Rescale it.")
