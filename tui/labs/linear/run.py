"""The linear lab's run: `linear_risk`, with its summary and tables."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from engine.risk.linear.api import LinearRisk, linear_risk
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import Result
from tui.labs.linear.notes import notes
from tui.labs.linear.params import LinearParams
from tui.labs.risk import RISK_LABELS, risk_table

LinearResult = Result[LinearParams, LinearRisk]

LABELS = RISK_LABELS | {
    "samples_needed": "rows needed, ≥ d",
    "expected_norm2": "E‖θ̂‖²",
    "effective_dimension": "effective dim.",
    "simulated_se": "± simulated",
    "singular_value": "singular value",
}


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
        params, risk, summary=_summary(risk), tables=tables, notes=notes(params, risk), labels=LABELS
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
