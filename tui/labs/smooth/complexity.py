"""A filter's complexities, λ or k: which are tried, and how they are written and drawn."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution, Parameter
from engine.monitor import Monitor
from graphs.graph import Graph
from graphs.smoothing.choice import penalties_to_try
from graphs.smoothing.notes import truncation_notes
from graphs.smoothing.smoother import Smoother
from graphs.smoothing.truncation import Truncation
from tui.charts.model import Axis
from tui.formatting import number, penalty
from tui.labs.grid import edge_note, penalty_axis
from tui.labs.smooth.params import SmoothParams


def complexities_tried(
    params: SmoothParams, graph: Graph, smoother: Smoother, monitor: Monitor
) -> Floats | Ints:
    """Return each λ or k, from the simplest model to the most complex."""
    if isinstance(smoother, Truncation):
        return smoother.lowest.truncation_points
    if params.lam is not None:
        return np.array([params.lam])
    grid = len(smoother.coverage.measured), params.normalized, params.s_min, params.s_max, params.s_step
    return monitor.cached(("penalties", grid), lambda: penalties_to_try(graph, *grid))


def complexity_text(params: SmoothParams, complexity: float) -> str:
    """Write a λ as a power of two where it is one, or a k."""
    return penalty(complexity) if params.has_penalty else str(complexity)


def setting(params: SmoothParams, complexity: float) -> str:
    """Write a complexity with its symbol: "k = 3"."""
    return f"{params.complexity_symbol} = {complexity_text(params, complexity)}"


def complexity_axis(params: SmoothParams, complexities: Floats | Ints) -> Axis:
    """Return the axis of a chart against these complexities."""
    if params.has_penalty:
        return penalty_axis(complexities.astype(float))
    is_long = bool(complexities[-1] > 100)
    return Axis("eigenvectors kept, k", log=is_long, integer=not is_long)


def complexity_labels(params: SmoothParams) -> dict[str, str]:
    """Return the words for the summary's and the tables' complexity."""
    return {"complexity": params.complexity_symbol, "best_complexity": f"best {params.complexity_symbol}"}


def end_notes(
    params: SmoothParams, n: int, complexities: Floats | Ints, errors: Floats, best: int
) -> list[str]:
    """Return a note if the best complexity is the first or last of those tried, on n vertices."""
    if params.has_penalty:
        return edge_note(complexities.astype(float), best, errors=errors)
    if best == len(errors) - 1 and complexities[best] < n:
        fact = "The best k is the largest that was tried, so a better one may lie past it: raise "
        return [Caution(fact, Parameter("count"), ".")]
    if best == 0:
        return ["The best k is the least there is: it keeps only the eigenvectors of eigenvalue 0."]
    if best == len(errors) - 1:
        return ["The best k is the most there is: it keeps every eigenvector, and so smooths nothing."]
    return []


def skipping_notes(params: SmoothParams, n: int, complexities: Floats | Ints) -> list[str]:
    """Return notes if k does not take every value up to n."""
    if params.has_penalty:
        return []
    notes = truncation_notes(n, complexities[-1]) if params.count is None else []
    if len(complexities) < complexities[-1]:
        notes.append(
            "A repeated eigenvalue's eigenvectors are kept or dropped together, so k skips some numbers."
        )
    return notes


def filter_formula(params: SmoothParams, n: int, complexity: float) -> str:
    """Write the formula for the estimate when all n vertices have a value, with the numbers put in."""
    strength = number(n * complexity)
    gain = {
        "ridge": f"1/(1 + nλμ) = 1/(1 + {strength} μ), which minimises ‖y − ŷ‖²/2n + λ ŷᵀLŷ/2",
        "heat": f"exp(−nλμ) = exp(−{strength} μ): y spreads along the edges like heat, for time nλ",
        "truncate": f"1 for the lowest {complexity} and 0 for the rest: least squares on those eigenvectors",
    }[params.filter]
    return f"ŷ = Σ g ⟨u, y⟩ u, over the eigenvectors u with eigenvalues μ\ng = {gain}"
