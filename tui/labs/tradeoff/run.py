"""Run the tradeoff lab: call `curve_risk`, and build the summary, table and notes."""

from functools import partial

from engine.errors import Caution, Parameter
from engine.risk.curves.api import CurveRisk, curve_risk
from engine.risk.curves.models import PenalisedModel, Polynomials, Trees
from tui.core.context import Context
from tui.core.lab import Result
from tui.labs.grid import grid_end_notes
from tui.labs.risk import RISK_LABELS, risk_table
from tui.labs.tradeoff.display import setting
from tui.labs.tradeoff.params import TradeoffParams

TradeoffResult = Result[TradeoffParams, CurveRisk]

TREE_LABELS = {"df": "leaves", "best_df": "leaves at the best"}


def run(params: TradeoffParams, context: Context) -> TradeoffResult:
    """Compute the model's risk at each complexity."""
    as_result = partial(_result, params)
    monitor = context.subtask(convert=as_result)
    return as_result(curve_risk(**dict(params), limits=context.limits, monitor=monitor))


def _result(params: TradeoffParams, risk: CurveRisk) -> TradeoffResult:
    summary = {
        "best_complexity": risk.complexity[risk.best],
        "best_test": risk.test[risk.best],
        "best_df": risk.df[risk.best],
        "noise": risk.noise[risk.best],
        "exact": risk.is_exact,
    }
    tables = {"risk": risk_table(risk.complexity, risk)}
    labels = RISK_LABELS | (TREE_LABELS if isinstance(risk.model, Trees) else {})
    return Result(params, risk, summary=summary, tables=tables, notes=_notes(risk), labels=labels)


def _notes(risk: CurveRisk) -> list[str]:
    """Return notes on unreliable or infinite means, and on a best λ that is the largest or smallest."""
    model = risk.model
    notes: list[str] = []
    if risk.dominated.any():
        first = setting(risk, int(risk.dominated.argmax()))
        notes.append(
            Caution(
                f"A few training sets can carry the mean test error, first at {first}. Such a mean changes "
                "with the seed, and tends to fall short by more than its standard error suggests."
            )
        )
    if risk.problem.outruns_test_points(model.polynomial_degree):
        notes.append(
            Caution(
                "The true curve changes too quickly for the points at which a random design is tested, so "
                "bias² and the test error are rough. With ",
                Parameter("design", "fixed"),
                " the test is at the inputs themselves.",
            )
        )
    can_be_infinite = risk.problem.random and risk.sigma > 0
    if can_be_infinite and isinstance(model, Polynomials) and model.max_degree >= model.first_infinite_degree:
        notes.append(
            Caution(
                f"From degree {model.first_infinite_degree} on, the expected test error over random inputs "
                "is infinite (2·degree ≥ n − 1): those rows are means of the sets drawn, and do not settle "
                "with more sets."
            )
        )
    if isinstance(model, PenalisedModel):
        notes.extend(grid_end_notes(risk.complexity, risk.best, errors=risk.test))
        if model.nears_rounding:
            notes.append("The smallest λ is near the size of rounding: eigenvalues below that count as 0.")
    return notes
