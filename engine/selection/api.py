"""Provide `select_model`, which chooses a kernel or a method's complexity by cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine import checks
from engine.arrays import Floats
from engine.kernel.kernels import Kernel, PairFunction
from engine.labels import is_frame
from engine.limits import Limits
from engine.linear.methods import LASSO, METHODS, SUBSET
from engine.linear.subset import require_searchable
from engine.monitor import UNMONITORED, Monitor
from engine.selection import arguments
from engine.selection.candidates import (
    MAX_EXACT_ROWS,
    Candidates,
    KernelCandidates,
    MethodCandidates,
    landmark_count,
)
from engine.selection.fitting import fit_comparisons, validate_candidates
from engine.selection.grid import data_penalty_grid, missing_lasso_penalties
from engine.selection.preprocessing import prepare_frame, usable_rows
from engine.selection.resource_limits import DataSize, require_affordable
from engine.selection.result import ModelSelection
from engine.selection.splits import TrainTestSplit, choose_training_rows, split_and_scale

AnyKernel = str | PairFunction | Kernel


def select_model(
    X: object,
    y: object,
    *,
    method: str = "kernel",
    kernel: AnyKernel | Sequence[AnyKernel] = ("linear", "poly", "gaussian", "laplace"),
    gamma: float | Sequence[float] | None = (),
    degree: int = 3,
    lam: float | None = None,
    s_min: float | None = None,
    s_max: float | None = None,
    s_step: float = 1,
    test_fraction: float = 0.5,
    standardize: bool = True,
    sample: int | None = None,
    seed: int = 0,
    repeats: int = 1,
    against: object = (),
    missing: str = "auto",
    landmarks: int | None = None,
    train: object = None,
    time: object = None,
    group: object = None,
    split: str = "auto",
    feature_names: Sequence[str] | None = None,
    target_names: Sequence[str] | None = None,
    limits: Limits | None = None,
    monitor: Monitor = UNMONITORED,
    **lab_params: object,
) -> ModelSelection:
    """Fit kernels or a linear method at every complexity, and choose by cross-validation, as `fit` does.

        Each kernel minimises ‖y − f(X)‖²/2n + λ‖f‖²/2 on the n training rows.

    The training rows alone give the centring, the scaling and the intercept. The test rows play no part
    in the choice.

    A pandas or polars DataFrame follows the rules of a file, in docs/labs/fit.md: text and categories become
    indicators, identifiers and dates are left out, gaps are dropped or filled, and repeats, groups and time
    decide the split. A pandas index with a name or with dates can give the time or the groups, but is not
    a feature. y, `train`, `time` and `group` may then name its columns, or be those columns:
    with y = X["price"], the price is left out of the features.

    Parameters
    ----------
    X : array (rows, d) or DataFrame
        The features.
    y : array (rows,) or (rows, targets), or names of columns
        The targets. Each target gets its own model.
    method : str, default "kernel"
        "kernel" for kernel ridge, or a method of `linear_risk`, which here has an intercept.
    kernel : str or callable, or a sequence of them, default ("linear", "poly", "gaussian", "laplace")
        The kernels to choose among. Each is the name of a kernel, or a function of two points.
    gamma : float or sequence of float, default ()
        The kernels' scales γ to try. If none is given, γ is 1/d.
    degree : int, default 3
        The degree of "poly".
    lam : float, default None
        A single penalty λ, in place of the grid.
    s_min : float, default None
        The lower end of the grid λ = 2^s. None means −30, or lower if the lasso's best λ lies there.
    s_max : float, default None
        The upper end of the grid. None means 10, or higher if the lasso's best λ lies there.
    s_step : float, default 1
        The step between the exponents s.
    test_fraction : float, default 0.5
        The share of the rows that is kept for testing.
    standardize : bool, default True
        Whether the features are z-scored. If not, they are only centred.
    sample : int, default None
        How many rows to draw at random; None uses all. The lab draws the same rows. It codes text after
        sampling, so it can have fewer indicators than `read_table` gives.
    seed : int, default 0
        The seed of every random choice.
    repeats : int, default 1
        The number of splits on which to compare the models, with the seeds from `seed` on.
    against : str or estimator, or a sequence of them, default ()
        Further models to compare: methods, "knn", "boosting", or objects with `fit` and `predict`.
    missing : {"auto", "drop", "mean"}, default "auto"
        "mean" fills a gap in X with the training rows' mean. "auto" drops such rows if they are at most a
        tenth, and fills otherwise. "drop" drops them from a DataFrame, and refuses NaN in an array.
    landmarks : int, default None
        The number of training rows on which a kernel is expanded (the Nyström method). None fits exactly
        up to 5,000 training rows, and takes 1,000 landmarks above that.
    train : bool array (rows,), default None
        True for each training row, in place of `test_fraction`. It is the lab's `split_column`.
    time : array (rows,), default None
        Each row's time, as a number or a date. The latest rows are tested, and validation runs forwards.
    group : array (rows,), default None
        Each row's group. Rows of one group stay together, in the split and in validation.
    split : {"auto", "random"}, default "auto"
        "auto" keeps repeated rows together, and in a DataFrame also looks for a time or a group. "random"
        looks for none of these.
    feature_names : sequence of d str, default None
        The features' names in tables and errors. None takes a DataFrame's names, or else x1, x2, …
    target_names : sequence of str, default None
        The targets' names. None takes a DataFrame's names, or else y, or y1, y2, …
    **lab_params
        The lab's other parameters. `features` and `drop` pick columns of a DataFrame. `data`, `encoding`,
        `level`, `show_model` and `show_target` change no number, and are ignored. `target`, `split_column`
        and `predict` are refused unless empty: use y, `train` and the result's `predict`.

    Returns
    -------
    ModelSelection
        The errors of every model, the choice for each target, and a `predict` method.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 40).reshape(-1, 1)
    >>> selection = select_model(X, X[:, 0] ** 2, kernel=["linear", "poly"])
    >>> selection.chosen["model"].tolist(), selection.predict([[0.5]]).round(3)
    (['poly'], array([0.25]))
    >>> import pandas as pd
    >>> flats = pd.DataFrame({"area": np.linspace(30, 90, 40), "city": ["Lima", "Oslo"] * 20})
    >>> flats["price"] = 2 * flats["area"] + 50 * (flats["city"] == "Oslo")
    >>> selection = select_model(flats, "price", method="ols")
    >>> selection.predict(pd.DataFrame({"city": ["Oslo"], "area": [60]})).round(3)
    array([170.])
    """
    # If `monitor` caches, its key must name X, y, `time` and `group`.
    limits = limits or Limits()
    missing = checks.choice(missing, "missing", ("auto", "drop", "mean"))
    split = checks.choice(split, "split", ("auto", "random"))
    seed = checks.whole(seed, "seed", 0)
    sample = None if sample is None else checks.whole(sample, "sample", 2)
    frame = None
    if is_frame(X):
        roles = {name: lab_params.pop(name, None) for name in ("features", "drop")}
        roles |= {"train": train, "time": time, "group": group}
        arguments.check_lab_params(lab_params)
        frame = prepare_frame(
            X, y, roles, split=split, sample=sample, seed=seed, missing=missing, limits=limits
        )
        table = frame.dataset
        X, y = table.X, table.Y[:, 0] if frame.flat_target else table.Y
        train, time, group = table.train, table.dependence.times, table.dependence.groups
        feature_names = frame.feature_names(feature_names)
        target_names = table.targets if target_names is None else target_names
        missing, split, sample = "mean", "random", None  # the rows have been dropped, searched and drawn
    else:
        arguments.check_lab_params(lab_params)
        train, time, group = arguments.align_with_y(y, train=train, time=time, group=group)
    finds_repeats = split == "auto"
    features = arguments.checked_features(X, allows_gaps=missing != "drop")
    labels = arguments.checked_targets(y, len(features))
    Y = labels.reshape(len(labels), -1)
    d = features.shape[1]
    feature_names = arguments.checked_names(feature_names, "feature_names", letter="x", count=d)
    target_names = arguments.checked_names(target_names, "target_names", letter="y", count=Y.shape[1])
    test_fraction = checks.between(test_fraction, "test_fraction", 0, 1)
    repeats = checks.whole(repeats, "repeats", 1, arguments.MAX_REPEATS)
    if landmarks is not None:
        landmarks = checks.whole(landmarks, "landmarks", 1, MAX_EXACT_ROWS)
    standardize = checks.switch(standardize, "standardize")

    rows_key = ("usable rows", missing, finds_repeats, None if sample is None else (sample, seed))
    usable = monitor.cached(
        rows_key,
        lambda: usable_rows(
            features,
            Y,
            missing=missing,
            time=time,
            group=group,
            finds_repeats=finds_repeats,
            sample=sample,
            seed=seed,
        ),
    )
    features, rows, structure = usable.X, usable.rows, usable.structure
    marked = None if train is None else arguments.checked_mask(train, len(features))[rows]
    marks_key = None if marked is None else marked.tobytes()
    split_key = ("split", rows_key, test_fraction, marks_key, seed, standardize)
    monitor = monitor.subtask(key=split_key, convert=_unchanged)
    is_train = monitor.cached(
        "training rows", lambda: choose_training_rows(structure, marked, test_fraction, seed)
    )
    needs_folds = not structure.allows_leave_one_out
    size = DataSize(rows=len(rows), n=int(is_train.sum()), d=d, targets=Y.shape[1], needs_folds=needs_folds)

    def candidates_of(name: str, one_lam: float | None = None) -> Candidates:
        """Return the kernels or the method of this name, at `one_lam` alone or else on the whole grid."""
        is_penalised = name == "kernel" or METHODS[name].penalised
        lams = tuple(data_penalty_grid(s_min, s_max, s_step, one_lam).tolist()) if is_penalised else (0.0,)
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
    arguments.require_comparable(
        size, repeats, has_against=bool(contenders), is_split_given=marked is not None
    )
    require_affordable([candidates, *contenders], repeats, size, limits)

    def first_split() -> tuple[TrainTestSplit, Floats]:
        """Return the scaled split that chooses the model, and its rows' unscaled targets."""
        used = features if len(rows) == len(features) else features[rows]
        actual = Y.take(rows, axis=0)
        arguments.require_ranges(used, feature_names)
        arguments.require_ranges(actual, target_names)
        return split_and_scale(used, actual, is_train, structure, standardize=standardize), actual

    def later_split(repeat: int) -> TrainTestSplit:
        """Return the scaled split with this number, from 1, on which the models are compared again."""
        kept = structure.rows_for_repeat(repeat, repeats)
        part = structure.take(kept)
        mask = choose_training_rows(part, None, test_fraction, seed + repeat)
        return split_and_scale(features[rows[kept]], Y[rows[kept]], mask, part, standardize=standardize)

    scaled, actual = monitor.cached("scaled rows", first_split)
    with np.errstate(all="ignore"):  # what overflows becomes infinite or NaN in the tables
        widened = partial(
            _widen_lasso_grid,
            split=scaled,
            seed=seed,
            monitor=monitor,
            below=s_min is None,
            above=s_max is None,
        )
        candidates = candidates if lam is not None else widened(candidates)
        contenders = [widened(each) if isinstance(each, Candidates) else each for each in contenders]
        design, _ = monitor.cached("design eigensystem", lambda: scaled.factors)
        unfitted = ModelSelection(
            candidates=candidates,
            models=[],
            split=scaled,
            rows=rows,
            actual=actual,
            features=feature_names,
            targets=target_names,
            rank=len(design.values),
            flat_target=labels.ndim == 1,
            fills_gaps=usable.fills_gaps,
            is_split_given=marked is not None,
            notes=usable.notes if frame is None else frame.dataset.notes,
            frame=frame,
            seed=seed,
            limits=limits,
            contenders=contenders,
        )
        _require_searchable(unfitted)
        first_share = 1 / repeats / (1 + len(contenders))
        fitted = validate_candidates(unfitted, features, monitor.subtask(end=first_share, convert=_unchanged))
        return fit_comparisons(
            fitted,
            repeats,
            later_split,
            monitor.subtask(start=first_share, convert=_unchanged),
        )


def _unchanged(estimate: ModelSelection) -> ModelSelection:
    """Return the estimate as it is. A subtask forwards early estimates only if it has a converter."""
    return estimate


def _widen_lasso_grid(
    candidates: Candidates, split: TrainTestSplit, seed: int, monitor: Monitor, *, below: bool, above: bool
) -> Candidates:
    """Return the candidates, with the `missing_lasso_penalties` added if one lowers the lasso's CV error.

    `below` and `above` allow penalties below the grid's smallest, and above its largest.
    """
    if not (isinstance(candidates, MethodCandidates) and candidates.method is LASSO):
        return candidates
    beyond = missing_lasso_penalties(candidates.lams, split.X, split.Y, below=below, above=above)
    if not len(beyond):
        return candidates
    subtask = monitor.subtask(candidates.title, end=0)
    inside, outside = (
        each.validate(split, seed, subtask)[0].path.cv.min(axis=0)
        for each in (candidates, replace(candidates, penalties=tuple(beyond.tolist())))
    )
    if not (outside < inside * (1 - 1e-6)).any():
        return candidates
    return replace(candidates, penalties=tuple(np.union1d(candidates.lams, beyond)[::-1].tolist()))


def _require_searchable(unfitted: ModelSelection) -> None:
    """Raise InputError if best subset, as the method or in `against`, has too many features."""
    d = unfitted.split.X.shape[1]
    for contender in (unfitted.candidates, *unfitted.contenders):
        if isinstance(contender, MethodCandidates) and contender.method is SUBSET:
            field = "method" if contender is unfitted.candidates else "against"
            require_searchable(d, unfitted.rank, unfitted.limits, field, "features")
