"""What several views word alike: a method's complexity, its axis and cursor, and a simulated mean."""

from engine.linear.methods import Method
from engine.phrases import counted
from engine.risk.linear.api import LinearRisk
from tui.charts.model import Axis
from tui.core.lab import CursorAxis, Result
from tui.formatting import number, penalty, with_error
from tui.labs.grid import penalty_axis
from tui.labs.linear.params import LinearParams


def method_setting(method: Method, complexity: float) -> str:
    """A complexity of any method in words: "λ = 2⁻³", or "5 columns"."""
    return f"λ = {penalty(complexity)}" if method.penalised else counted(int(complexity), method.unit)


def setting(risk: LinearRisk, index: int) -> str:
    """One of the risk's complexities in words."""
    return method_setting(risk.method, risk.complexity[index])


def simulated_mean(mean: float, error: float, *, is_unsteady: bool) -> str:
    """A simulated mean with its standard error, unless that would claim a precision that it lacks."""
    return f"{number(mean)} (unsteady)" if is_unsteady else with_error(mean, error)


def complexity_axis(risk: LinearRisk) -> Axis:
    """The axis of a chart against the risk's complexities."""
    if risk.method.penalised:
        return penalty_axis(risk.complexity)
    if risk.method.iterative:
        return Axis("gradient steps (complexity grows →)", log=True, integer=True)
    return Axis(f"{risk.method.unit}s used", integer=True)


def complexity_cursor(result: Result[LinearParams, LinearRisk]) -> CursorAxis:
    """The cursor that walks the complexities, starting at the best."""
    risk = result.data
    name = "λ" if risk.method.penalised else f"{risk.method.unit}s"
    return CursorAxis(name, risk.complexity, default_index=risk.best, log=risk.method.shrinks)
