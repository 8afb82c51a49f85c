"""Declare the fit lab's parameters."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import pydantic

from engine.errors import InputError, Message, Parameter
from engine.kernel.kernels import KERNELS, has_gamma
from engine.linear.methods import METHODS
from engine.selection.arguments import MAX_LEVEL, MAX_REPEATS, MIN_LEVEL, NAMED_MODELS
from engine.selection.candidates import MAX_EXACT_ROWS, MAX_KERNELS, kernel_settings
from engine.selection.grid import DEFAULT_S_MAX, DEFAULT_S_MIN, data_penalty_grid
from tui.core.params import DATA, SEED, Group, ParamInfo, Params
from tui.labs.grid import LAM, PENALTY_GRID, S_MAX, S_MIN, S_STEP

COMPARISON = Group("Comparison")
COLUMNS = Group("Columns", folded=True)
SPLIT = Group("Split", folded=True)
LARGE_TABLES = Group("Large tables", folded=True)
SHOWN = Group("Shown", folded=True)

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[("kernel", *METHODS)]


def _uses_gamma(params: "FitParams") -> bool:
    return params.uses_kernels and any(map(has_gamma, params.kernel))


def _uses_grid(params: "FitParams") -> bool:
    # A further model is always tuned, even where the method's own λ is fixed.
    others = [name for name in params.against if name != params.method]
    has_tuned_other = any(
        name == "kernel" or (name in METHODS and METHODS[name].penalised) for name in others
    )
    return has_tuned_other or (params.penalised and params.lam is None)


def _checked_names(given: tuple[str, ...], names: Collection[str], noun: str, field: str) -> tuple[str, ...]:
    """Return the `given` entries without repeats: each is one of `names`, in lower case, or FILE.py:NAME.

    Any other entry raises an InputError for the parameter `field`, which calls the entry a `noun`.
    """
    entries = []
    for entry in given:
        file, _, _ = entry.rpartition(":")
        if entry.strip().lower() in names:
            entries.append(entry.strip().lower())
        elif file:
            entries.append(entry)
        else:
            choices = f"Choose from {', '.join(names)}, or give FILE.py:NAME."
            raise InputError(f"There is no {noun} {entry[:60]!r}. {choices}", field)
    return tuple(dict.fromkeys(entries))


def _grid_end(info: ParamInfo, exponent: int) -> ParamInfo:
    """Declare `s_min` or `s_max`, whose default log₂λ is `exponent` unless the lasso needs a wider grid."""
    text = f"{info.help.removesuffix('.')}; auto is {exponent}, or as far as the lasso needs."
    return replace(info, help=text, when=_uses_grid, start=exponent, format_2_default=exponent)


class FitParams(Params):
    """Hold the keywords of `engine.select_model`, and the choice of data and of what is drawn."""

    data: Annotated[
        str,
        ParamInfo(
            "A table file, or the name of a data set.",
            label="data",
            group=DATA,
            options=("diabetes", "energy"),
            refers_to="file",
            positional=True,
            dependents=(
                "target",
                "features",
                "drop",
                "split_column",
                "time",
                "group",
                "predict",
                "show_target",
                "encoding",
            ),
        ),
    ] = "diabetes"
    method: Annotated[
        MethodName, ParamInfo("Kernel ridge, or least squares or one of its remedies.", label="method")
    ] = "kernel"
    kernel: Annotated[
        tuple[str, ...],
        ParamInfo(
            "The kernels to try; give your own as FILE.py:FUNCTION.",
            label="kernels",
            when=lambda params: params.uses_kernels,
            options=tuple(KERNELS),
            refers_to="code",
        ),
    ] = ("linear", "poly", "gaussian", "laplace")
    gamma: Annotated[
        tuple[float, ...],
        ParamInfo(
            "One or more scales γ; larger is wigglier.",
            low=1e-12,
            high=1e12,
            step="round",
            label="scale γ",
            when=_uses_gamma,
            unset="1/d",
            start=0.1,
        ),
    ] = ()
    degree: Annotated[
        int,
        ParamInfo(
            "The polynomial kernel's degree.",
            low=1,
            high=20,
            label="kernel degree",
            when=lambda params: params.uses_kernels and "poly" in params.kernel,
        ),
    ] = 3
    landmarks: Annotated[
        int | None,
        ParamInfo(
            f"Fit kernels through this many rows; auto is exact up to {MAX_EXACT_ROWS:,} training rows.",
            low=1,
            high=MAX_EXACT_ROWS,
            step="round",
            label="landmarks",
            group=LARGE_TABLES,
            when=lambda params: params.uses_kernels and params.kernel != ("linear",),
            start=50,
        ),
    ] = None
    against: Annotated[
        tuple[str, ...],
        ParamInfo(
            "Further models to compare on the same splits; give your own as FILE.py:NAME.",
            label="against",
            group=COMPARISON,
            options=NAMED_MODELS[::-1],
            unset="none",
            refers_to="code",
        ),
    ] = ()
    repeats: Annotated[
        int,
        ParamInfo(
            "Compare the models on this many splits of the rows.",
            low=1,
            high=MAX_REPEATS,
            step="round",
            label="splits",
            group=COMPARISON,
        ),
    ] = 1
    target: Annotated[
        tuple[str, ...],
        ParamInfo("The columns to predict, by name or position from 1.", label="target", group=COLUMNS),
    ] = ()
    features: Annotated[
        tuple[str, ...],
        ParamInfo("The columns to predict from.", label="features", group=COLUMNS, unset="the rest"),
    ] = ()
    drop: Annotated[
        tuple[str, ...],
        ParamInfo("The columns to leave out.", label="leave out", group=COLUMNS, unset="none"),
    ] = ()
    missing: Annotated[
        Literal["auto", "drop", "mean"],
        ParamInfo(
            "Drop rows with a missing value, or fill in the mean; auto drops at most a tenth of the rows.",
            label="gaps",
            group=COLUMNS,
            format_2_default="drop",
        ),
    ] = "auto"
    standardize: Annotated[
        bool,
        ParamInfo("Z-score the features; they are centred either way.", label="standardise", group=COLUMNS),
    ] = True
    encoding: Annotated[
        str | None,
        ParamInfo(
            "The encoding of a text file that is not Unicode or Windows-1252, such as cp1251.",
            label="text encoding",
            group=COLUMNS,
        ),
    ] = None
    test_fraction: Annotated[
        float,
        ParamInfo(
            "The share of rows kept for testing; 0 trains on every row.",
            low=0,
            high=1,
            step=0.05,
            label="test share",
            when=lambda params: not params.split_column,
            group=SPLIT,
        ),
    ] = 0.5
    split: Annotated[
        Literal["auto", "random"],
        ParamInfo(
            "Whether to look for repeated rows, groups and time, or take the rows as independent.",
            label="split",
            group=SPLIT,
            format_2_default="random",
        ),
    ] = "auto"
    time: Annotated[
        str | None,
        ParamInfo(
            "Test on the latest rows by this column, and validate on later rows than those fitted.",
            label="time column",
            group=SPLIT,
        ),
    ] = None
    group: Annotated[
        str | None,
        ParamInfo(
            "Keep rows with the same value in this column together, in training or in testing.",
            label="group column",
            group=SPLIT,
        ),
    ] = None
    split_column: Annotated[
        str | None,
        ParamInfo(
            "A column in which true marks a training row.", label="split column", group=SPLIT, unset="none"
        ),
    ] = None
    sample: Annotated[
        int | None,
        ParamInfo(
            "Use a seeded sample of this many rows.",
            low=2,
            high=10**9,
            step="round",
            label="rows used",
            group=SPLIT,
            unset="all rows",
            start=200,
        ),
    ] = None
    predict: Annotated[
        str | None,
        ParamInfo(
            "A file of new rows at which to evaluate the chosen model.",
            label="new rows",
            group=SPLIT,
            unset="none",
            refers_to="file",
        ),
    ] = None
    level: Annotated[
        float,
        ParamInfo(
            "The share of rows that a prediction interval should hold.",
            low=MIN_LEVEL,
            high=MAX_LEVEL,
            step=0.01,
            label="interval level",
            group=SPLIT,
        ),
    ] = 0.9
    seed: Annotated[int, replace(SEED, group=SPLIT)] = 0
    lam: Annotated[float | None, replace(LAM, when=lambda params: params.penalised, group=PENALTY_GRID)] = (
        None
    )
    s_min: Annotated[float | None, _grid_end(S_MIN, DEFAULT_S_MIN)] = None
    s_max: Annotated[float | None, _grid_end(S_MAX, DEFAULT_S_MAX)] = None
    s_step: Annotated[float, replace(S_STEP, when=_uses_grid)] = 1
    show_model: Annotated[
        int | None,
        ParamInfo(
            "Which kernel to draw, counting from 1; it changes no result.",
            low=1,
            high=MAX_KERNELS,
            label="kernel shown",
            when=lambda params: params.kernelised and len(kernel_settings(params.kernel, params.gamma)) > 1,
            group=SHOWN,
            unset="best",
            start=1,
        ),
    ] = None
    show_target: Annotated[
        int | None,
        ParamInfo(
            "Which target to draw, counting from 1; it changes no result.",
            low=1,
            high=5000,
            label="target shown",
            group=SHOWN,
            start=1,
        ),
    ] = None

    @property
    def kernelised(self) -> bool:
        """Return whether the method is kernel ridge."""
        return self.method == "kernel"

    @property
    def uses_kernels(self) -> bool:
        """Return whether kernel ridge is the method, or is one of the models in `against`."""
        return self.kernelised or "kernel" in self.against

    @property
    def compares(self) -> bool:
        """Return whether more than one split, or any further model, is asked for."""
        return self.repeats > 1 or bool(self.against)

    @property
    def penalised(self) -> bool:
        """Return whether the method's complexity is a penalty λ, and not a count."""
        return self.kernelised or METHODS[self.method].penalised

    @property
    def has_several_gammas(self) -> bool:
        """Return whether any kernel is tried at more than one γ."""
        return _uses_gamma(self) and len(set(self.gamma)) > 1

    @pydantic.field_serializer("s_min", "s_max")
    def _serialize_grid_end(self, end: float | None, info: pydantic.FieldSerializationInfo) -> float | None:
        """Write an unset end of the grid as its default exponent, or as None if the lasso may move it."""
        if end is not None or "lasso" in (self.method, *self.against):
            return end
        return float(DEFAULT_S_MIN if info.field_name == "s_min" else DEFAULT_S_MAX)

    @pydantic.field_validator("kernel")
    @classmethod
    def _check_kernels(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        if not given:
            choices = f"Choose from {', '.join(KERNELS)}, or give FILE.py:FUNCTION."
            raise InputError(f"No kernel is given. {choices}", "kernel")
        return _checked_names(given, KERNELS, "kernel", "kernel")

    @pydantic.field_validator("against")
    @classmethod
    def _check_against(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return _checked_names(given, NAMED_MODELS, "model", "against")

    @pydantic.model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.penalised:
            data_penalty_grid(self.s_min, self.s_max, self.s_step, self.lam)  # This raises for a bad grid.
        if self.uses_kernels:
            kernel_settings(self.kernel, self.gamma)  # This raises for too many combinations.
        if self.data == "-" and self.predict == "-":
            both = Message("The data and ", Parameter("predict"))
            raise InputError(Message(both, " cannot both be standard input. Name a file."), "predict", "data")
        return self
