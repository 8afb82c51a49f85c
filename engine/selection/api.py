"""`select_model`: choosing a kernel or a method's complexity by cross-validation."""

from collections.abc import Sequence

import numpy as np

from engine import checks
from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.kernel.kernels import Kernel, PairFunction
from engine.limits import Limits
from engine.linear.methods import METHODS, SUBSET
from engine.linear.subset import require_searchable
from engine.monitor import UNMONITORED, Monitor
from engine.phrases import counted
from engine.selection import arguments
from engine.selection.candidates import (
    MAX_EXACT_ROWS,
    Candidates,
    KernelCandidates,
    MethodCandidates,
    landmark_count,
)
from engine.selection.cost import DataSize, require_affordable
from engine.selection.first_estimates import with_models
from engine.selection.grid import penalty_grid
from engine.selection.method_paths import factorised_design
from engine.selection.repeats import with_further_fits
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
    repeats: int = 1,
    against: object = (),
    missing: str = "drop",
    landmarks: int | None = None,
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
    those of `linear_risk`, with an intercept. Past 5,000 training rows, or with `landmarks`, kernels go
    through that many landmark rows. With `missing="mean"`, NaN in X stands for the training rows' mean.

    `against` holds further models to compare: methods, "knn", "boosting", or estimators with `fit` and
    `predict`. `repeats` compares them all on that many splits, with the seeds from `seed` on.

    The result's `path`, `best`, `chosen`, `comparison`, `learning` and `decomposition` map the names of
    columns to arrays, and `predict(X)` evaluates the chosen model. Of the lab's other parameters, `data`,
    `show_model` and `show_target` are ignored, and those that work on a file are refused unless empty.
    A `monitor` that caches must have X and y in its key.

    >>> X = np.linspace(-1, 1, 40).reshape(-1, 1)
    >>> selection = select_model(X, X[:, 0] ** 2, kernel=["linear", "poly"])
    >>> selection.chosen["model"].tolist(), selection.predict([[0.5]]).round(3)
    (['poly'], array([0.25]))
    """
    limits = limits or Limits()
    arguments.check_lab_params(lab_params)
    fills_gaps = checks.choice(missing, "missing", ("drop", "mean")) == "mean"
    features = arguments.checked_features(X, fills_gaps=fills_gaps)
    labels = arguments.checked_targets(y, len(features))
    Y = labels.reshape(len(labels), -1)
    d = features.shape[1]
    feature_names = arguments.checked_names(feature_names, "feature_names", letter="x", count=d)
    target_names = arguments.checked_names(target_names, "target_names", letter="y", count=Y.shape[1])
    seed = checks.whole(seed, "seed", 0)
    test_fraction = checks.between(test_fraction, "test_fraction", 0, 1)
    repeats = checks.whole(repeats, "repeats", 1, arguments.MAX_REPEATS)
    if landmarks is not None:
        landmarks = checks.whole(landmarks, "landmarks", 1, MAX_EXACT_ROWS)
    if not isinstance(standardize, bool | np.bool_):
        raise InputError(f"standardize must be True or False, not {standardize!r:.40}.", "standardize")

    rows = _sampled_rows(len(features), sample, seed)
    marked = None if train is None else arguments.checked_mask(train, len(features))[rows]
    marks_key = None if marked is None else marked.tobytes()
    split_key = ("split", len(rows), test_fraction, marks_key, seed, standardize)
    monitor = monitor.subtask(key=split_key, convert=_unchanged)
    is_train = monitor.cached("training rows", lambda: _training_rows(len(rows), marked, test_fraction, seed))
    size = DataSize(rows=len(rows), n=int(is_train.sum()), d=d, targets=Y.shape[1])

    def candidates_of(name: str, one_lam: float | None = None) -> Candidates:
        is_penalised = name == "kernel" or METHODS[name].penalised
        lams = tuple(penalty_grid(s_min, s_max, s_step, one_lam).tolist()) if is_penalised else (0.0,)
        if name != "kernel":
            return MethodCandidates(lams, METHODS[name])
        kernels = arguments.checked_kernels(kernel, gamma, degree, d)
        return KernelCandidates(lams, kernels, landmark_count(kernels, landmarks, size.n))

    candidates = candidates_of(checks.choice(method, "method", ("kernel", *METHODS)), lam)
    contenders = [
        candidates_of(each) if isinstance(each, str) else each
        for each in arguments.checked_against(against)
        if each != method
    ]
    _require_comparable(size, repeats, has_others=bool(contenders), is_marked=marked is not None)
    require_affordable([candidates, *contenders], repeats, size, limits)

    def split_by(mask: Bools) -> TrainTestSplit:
        used = features if len(rows) == len(features) else features[rows]
        _require_ranges(used, feature_names)
        _require_ranges(Y[rows], target_names)
        return split_and_scale(used, Y[rows], mask, standardize=standardize)

    split, actual = monitor.cached("scaled rows", lambda: (split_by(is_train), Y[rows]))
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
            fills_gaps=fills_gaps,
            seed=seed,
            limits=limits,
            contenders=contenders,
        )
        _require_searchable(unfitted)
        first_share = 1 / repeats / (1 + len(contenders))
        fitted = with_models(unfitted, features, monitor.subtask(end=first_share, convert=_unchanged))
        return with_further_fits(
            fitted,
            repeats,
            lambda later_seed: split_by(training_mask(len(rows), test_fraction, later_seed)),
            monitor.subtask(start=first_share, convert=_unchanged),
        )


def _unchanged(estimate: ModelSelection) -> ModelSelection:
    return estimate


def _require_comparable(size: DataSize, repeats: int, *, has_others: bool, is_marked: bool) -> None:
    if repeats > 1 and is_marked:
        cause = Message(Parameter("repeats"), " draws new splits, but the training rows are marked. ")
        remedy = Message("Leave out it or ", Parameter("split_column"), ".")
        raise InputError(Message(cause, remedy), "repeats", "split_column", "train")
    if size.n == size.rows and (repeats > 1 or has_others):
        name = "against" if has_others else "repeats"
        cause = Message(Parameter(name), " compares models on test rows, and there are none. ")
        remedy = Message("Keep some with ", Parameter("test_fraction", 0.5), ".")
        raise InputError(Message(cause, remedy), name, "test_fraction")


def _require_searchable(unfitted: ModelSelection) -> None:
    """Refuse best subset on too many features, whether it is the method or one to compare with."""
    d = unfitted.split.X.shape[1]
    for contender in (unfitted.candidates, *unfitted.contenders):
        if isinstance(contender, MethodCandidates) and contender.method is SUBSET:
            field = "method" if contender is unfitted.candidates else "against"
            require_searchable(d, unfitted.rank, unfitted.limits, field, "features")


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
        widths = np.fmax.reduce(columns) - np.fmin.reduce(columns)  # without the gaps
    for name, width in zip(names, widths, strict=True):
        if 0 < width < SMALLEST_RANGE:
            raise InputError(
                f"Column {name} varies by {width:g} only: the least is {SMALLEST_RANGE:g}. Rescale it."
            )
        if width > LARGEST_RANGE:
            raise InputError(f"Column {name} varies by {width:g}: the most is {LARGEST_RANGE:g}. Rescale it.")
