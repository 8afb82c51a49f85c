"""Format a method's complexity for the linear lab's sentences, axes and cursors."""

from engine.linear.methods import Method
from engine.phrases import counted
from engine.risk.linear.api import LinearRisk
from tui.charts.model import Axis
from tui.core.lab import CursorAxis, Result
from tui.formatting import penalty
from tui.labs.grid import penalty_axis
from tui.labs.linear.params import LinearParams
from tui.labs.risk import ComplexityIndex


def method_setting(method: Method, complexity: float) -> str:
    """Format a complexity of any method for a sentence: "λ = 2⁻³", or "5 columns"."""
    return f"λ = {penalty(complexity)}" if method.penalised else counted(int(complexity), method.unit)


def setting(risk: LinearRisk, index: ComplexityIndex) -> str:
    """Format the complexity with this index for a sentence."""
    return method_setting(risk.method, risk.complexity[index])


def complexity_axis(risk: LinearRisk) -> Axis:
    """Return the x axis of a chart against the method's complexities."""
    if risk.method.penalised:
        return penalty_axis(risk.complexity)
    if risk.method.iterative:
        return Axis("gradient steps (complexity grows →)", log=True, integer=True)
    return Axis(f"{risk.method.unit}s used", integer=True)


def complexity_cursor(result: Result[LinearParams, LinearRisk]) -> CursorAxis:
    """Return the cursor axis over the method's complexities, which starts at the best."""
    risk = result.data
    name = "λ" if risk.method.penalised else f"{risk.method.unit}s"
    return CursorAxis(name, risk.complexity, default_index=risk.best, log=risk.method.shrinks)
