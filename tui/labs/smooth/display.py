"""Format a filter's complexity and formula, and order the vertices, for the smooth lab's views."""

from engine.arrays import Floats, Ints
from graphs.components import hops
from tui.charts.model import Axis
from tui.core.context import Context
from tui.formatting import number, penalty
from tui.labs.graph.load import LoadedGraph
from tui.labs.grid import penalty_axis
from tui.labs.smooth.params import SmoothParams

MAX_VERTICES_PLOTTED = 5000  # in a chart with the vertices along its x axis


def hop_counts(loaded: LoadedGraph, context: Context) -> Ints:
    """Return each vertex's distance in edges from the first vertex of its component: (n,)."""
    return loaded.monitor(context).cached(("hops",), lambda: hops(loaded.graph))


def is_path(loaded: LoadedGraph, context: Context) -> bool:
    """Return whether the graph is a path that starts at its first vertex."""
    return bool(hop_counts(loaded, context).max() == loaded.graph.n - 1)


def complexity_text(params: SmoothParams, complexity: float) -> str:
    """Format a complexity: a λ as a power of two if it is one, and a k as a whole number."""
    return penalty(complexity) if params.has_penalty else str(complexity)


def setting(params: SmoothParams, complexity: float) -> str:
    """Format a complexity with its symbol, for a sentence: "k = 3"."""
    return f"{params.complexity_symbol} = {complexity_text(params, complexity)}"


def complexity_axis(params: SmoothParams, complexities: Floats | Ints) -> Axis:
    """Return the axis of a chart against these complexities."""
    if params.has_penalty:
        return penalty_axis(complexities.astype(float))
    is_long = bool(complexities[-1] > 100)
    return Axis("eigenvectors kept, k", log=is_long, integer=not is_long)


def filter_formula(params: SmoothParams, n: int, complexity: float) -> str:
    """Return the formula for the estimate when all `n` vertices have a value, with its numbers put in."""
    strength = number(n * complexity)
    gain = {
        "ridge": f"1/(1 + nλμ) = 1/(1 + {strength} μ), which minimises ‖y − ŷ‖²/2n + λ ŷᵀLŷ/2",
        "heat": f"exp(−nλμ) = exp(−{strength} μ): y spreads along the edges like heat, for time nλ",
        "truncate": f"1 for the lowest {complexity} and 0 for the rest: least squares on those eigenvectors",
    }[params.filter]
    return f"ŷ = Σ g ⟨u, y⟩ u, over the eigenvectors u with eigenvalues μ\ng = {gain}"
