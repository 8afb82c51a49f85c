"""A filter's complexities, λ or k: which are tried, and how they are written and drawn."""

from engine.arrays import Floats, Ints
from graphs.smoothing.filters import SpectralFilter
from tui.charts.model import Axis
from tui.formatting import number, penalty
from tui.labs.grid import edge_note, penalties, penalty_axis
from tui.labs.smooth.params import SmoothParams


def complexities_tried(params: SmoothParams, graph_filter: SpectralFilter) -> Floats | Ints:
    """Each λ or k, from the simplest model to the most complex."""
    return penalties(params) if params.has_penalty else graph_filter.truncation_points


def complexity_text(params: SmoothParams, complexity: float) -> str:
    """A λ as a power of two where it is one, or a k."""
    return penalty(complexity) if params.has_penalty else str(complexity)


def setting(params: SmoothParams, complexity: float) -> str:
    """A complexity with its symbol: "k = 3"."""
    return f"{params.complexity_symbol} = {complexity_text(params, complexity)}"


def complexity_axis(params: SmoothParams, complexities: Floats | Ints) -> Axis:
    """The axis of a chart against these complexities."""
    if params.has_penalty:
        return penalty_axis(complexities.astype(float))
    is_long = bool(complexities[-1] > 100)
    return Axis("eigenvectors kept, k", log=is_long, integer=not is_long)


def complexity_labels(params: SmoothParams) -> dict[str, str]:
    """The words for the summary's and the tables' complexity."""
    return {"complexity": params.complexity_symbol, "best_complexity": f"best {params.complexity_symbol}"}


def end_notes(params: SmoothParams, errors: Floats, best: int) -> list[str]:
    """A note if the best complexity is the first or last of those tried."""
    if params.has_penalty:
        return edge_note(penalties(params), best, errors=errors)
    if best == 0:
        return ["The best k is the least there is: it keeps only the eigenvectors of eigenvalue 0."]
    if best == len(errors) - 1:
        return ["The best k is the most there is: it keeps every eigenvector, and so smooths nothing."]
    return []


def skipping_notes(params: SmoothParams, complexities: Floats | Ints) -> list[str]:
    """A note if k does not take every value."""
    if params.has_penalty or len(complexities) == complexities[-1]:
        return []
    return ["A repeated eigenvalue's eigenvectors are kept or dropped together, so k skips some numbers."]


def filter_formula(params: SmoothParams, n: int, complexity: float) -> str:
    """The estimate for a value at each of n vertices, with the numbers put in."""
    strength = number(n * complexity)
    gain = {
        "ridge": f"1/(1 + nλμ) = 1/(1 + {strength} μ), which minimises ‖y − ŷ‖²/2n + λ ŷᵀLŷ/2",
        "heat": f"exp(−nλμ) = exp(−{strength} μ): y spreads along the edges like heat, for time nλ",
        "truncate": f"1 for the lowest {complexity} and 0 for the rest: least squares on those eigenvectors",
    }[params.filter]
    return f"ŷ = Σ g ⟨u, y⟩ u, over the eigenvectors u with eigenvalues μ\ng = {gain}"
