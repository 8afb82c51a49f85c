"""A method's complexity in words, on an axis, and under the cursor."""

from engine.linear.methods import Method
from engine.phrases import counted
from engine.risk.linear.api import LinearRisk
from tui.charts.model import Axis
from tui.core.lab import CursorAxis, Result
from tui.formatting import penalty
from tui.labs.grid import penalty_axis
from tui.labs.linear.params import LinearParams


def method_setting(method: Method, complexity: float) -> str:
    """A complexity of any method in words: "λ = 2⁻³", or "5 columns"."""
    return f"λ = {penalty(complexity)}" if method.penalised else counted(int(complexity), method.unit)


def setting(risk: LinearRisk, index: int) -> str:
    """One of the risk's complexities in words."""
    return method_setting(risk.method, risk.complexity[index])


def complexity_axis(risk: LinearRisk) -> Axis:
    """The axis of a chart against the risk's complexities."""
    if risk.method.penalised:
        return penalty_axis(risk.complexity)
    return Axis(f"{risk.method.unit}s used", integer=True)


def complexity_cursor(result: Result[LinearParams, LinearRisk]) -> CursorAxis:
    """The cursor that walks the complexities, starting at the best."""
    risk = result.data
    name = "λ" if risk.method.penalised else f"{risk.method.unit}s"
    return CursorAxis(name, risk.complexity, default_index=risk.best, log=risk.method.penalised)
