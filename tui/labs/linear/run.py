"""Run the linear lab: call `linear_risk`, and build the summary, tables and notes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import Bools
from engine.errors import Caution, Message, Parameter
from engine.linear.methods import RIDGE
from engine.risk.linear.api import LinearRisk, linear_risk
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import Result
from tui.labs.grid import grid_end_notes
from tui.labs.linear.display import setting
from tui.labs.linear.params import LinearParams
from tui.labs.risk import RISK_LABELS, risk_table

LABELS = RISK_LABELS | {
    "samples_needed": "rows needed, ≥ d",
    "expected_norm2": "E‖θ̂‖²",
    "effective_dimension": "effective dim.",
    "simulated_se": "± simulated",
    "singular_value": "singular value",
}

LinearResult = Result[LinearParams, LinearRisk]


def run(params: LinearParams, context: Context) -> LinearResult:
    """Compute the method's risk at each complexity."""
    as_result = partial(_result, params)
    monitor = context.subtask(convert=as_result)
    return as_result(linear_risk(**dict(params), limits=context.limits, monitor=monitor))


def _result(params: LinearParams, risk: LinearRisk) -> LinearResult:
    tables: dict[str, Columns | Callable[[], Columns]] = {
        "risk": _risk_table(risk),
        "directions": _directions_table(risk),
        "coefficients": partial(_coefficients_table, risk),
    }
    return Result(
        params, risk, summary=_summary(risk), tables=tables, notes=_notes(params, risk), labels=LABELS
    )


def _summary(risk: LinearRisk) -> dict[str, Any]:
    return {
        "best_complexity": risk.complexity[risk.best].item(),
        "best_test": float(risk.test[risk.best]),
        "best_test_se": float(risk.test_se[risk.best]),
        "samples_needed": risk.samples_needed,
        "expected_norm2": risk.example.expected_norm2,
        "effective_dimension": risk.example.effective_dimension,
    }


def _risk_table(risk: LinearRisk) -> Columns:
    table = {
        **risk_table(risk.complexity.tolist(), risk),
        "approximation": risk.approximation,
        "estimation": risk.estimation,
        "theory": np.where(np.isfinite(risk.theory), risk.theory, np.nan),
    }
    if risk.simulated is not None and risk.simulated_se is not None:
        table["simulated"] = risk.simulated
        table["simulated_se"] = risk.simulated_se
    return table


def _directions_table(risk: LinearRisk) -> Columns:
    example = risk.example
    return {
        "singular_value": example.svd.singular,
        "shrinkage": example.gains(risk.method, risk.complexity, risk.best),
        "signal": example.signal,
        "noise": example.noise,
    }


def _coefficients_table(risk: LinearRisk) -> Columns:
    return {
        "column": np.arange(1, risk.problem.design.d + 1),
        "truth": risk.problem.theta,
        "estimate": risk.example.path(risk.method, risk.complexity)[risk.best],
    }


def _notes(params: LinearParams, risk: LinearRisk) -> list[str]:
    """Return notes on rough means, a best λ that is first or last, approximations and a sparsity over d."""
    notes: list[str] = []
    if 0 < risk.trials < params.trials:
        notes.append(Caution(f"A first estimate, from {risk.trials:,} of {params.trials:,} training sets."))
    notes.extend(_unsteady_mean_notes(risk))
    if risk.method.penalised and risk.best_is_at_end and risk.best_is_zero_fit:
        notes.append(
            "The best λ is the largest on the grid. Every coefficient is 0 there, so a larger one changes "
            "nothing."
        )
    elif risk.method.penalised:
        notes.extend(grid_end_notes(risk.complexity, risk.best, errors=risk.test))
    if risk.method is RIDGE and risk.problem.design.random and risk.complexity.max() > 0:
        notes.append(
            "Ridge's theory in random design is a limit for large n and d, so it is approximate here."
        )
    if risk.approximation_is_bound:
        notes.append(
            "There are too many columns to search exactly, so approximation is a bound from above, from the "
            "best columns that stepwise selection finds without noise."
        )
    if params.sparsity > params.d and "sparsity" in params.given():
        above = Message(Parameter("sparsity"), f" ({params.sparsity}) is above ", Parameter("d"))
        notes.append(Message(above, f" ({params.d}), so every entry of θ* is non-zero."))
    return notes


def _unsteady_mean_notes(risk: LinearRisk) -> list[Caution]:
    """Return warnings on each simulated mean that is infinite in theory, or rests on rare training sets."""
    n, d = risk.problem.design.n, risk.problem.design.d
    infinite = np.isinf(risk.theory)
    texts = []
    if infinite.any():
        texts.append(
            f"{_where(risk, infinite)} the expected test error is infinite: with n = {n} rows, some random X "
            "are all but singular. So theory is blank there, and the simulated mean never settles."
        )
    elif risk.least_squares_is_infinite:
        texts.append(
            f"With n = {n} and d = {d}, least squares on all columns has an infinite expected test error, so "
            "a simulated mean never settles for fits that come close to it."
        )
    if (risk.heavy_tailed & ~infinite).any():
        texts.append(
            f"{_where(risk, risk.heavy_tailed)} the fit has about as many degrees of freedom as rows, and "
            "rare training sets carry much of the mean test error. A simulation tends to fall short there, "
            "by more than its standard error suggests."
        )
    if (risk.dominated & ~risk.heavy_tailed & ~infinite).any():
        texts.append(
            f"{_where(risk, risk.dominated)} a few training sets carry much of the mean test error, which is "
            "therefore less sure than its standard error suggests. The median shows a typical set."
        )
    return [Caution(text) for text in texts]


def _where(risk: LinearRisk, marked: Bools) -> str:
    """Return the range of the `marked` complexities, to open a sentence: "Between … and …"."""
    first, last = np.flatnonzero(marked)[[0, -1]]
    if first == last:
        return f"At {setting(risk, first)}"
    between = "Between" if marked[first:last].all() else "In places between"
    return f"{between} {setting(risk, first)} and {setting(risk, last)}"
