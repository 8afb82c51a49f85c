"""The view of the eigengap, which suggests the number of clusters."""

import numpy as np

from graphs.clustering.clusters import MOST_SUGGESTED, widest_gaps
from tui.charts.model import Axis, Bars, Chart, Layer, Rule
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.cluster.run import ClusterResult, gap_limit_phrase
from tui.labs.cluster.views import clusters_readout
from tui.labs.graph.drawing import exact_zeros
from tui.labs.graph.wording import eigenvalue_symbol, matrix_name

_BAR_WIDTH = 0.7


def draw_gap(result: ClusterResult, cursor: int, context: Context) -> Picture:
    """The lowest eigenvalues as bars, so that the least above 0 shows, with the widest gap marked."""
    k = result.data.clustering.k
    normalized = result.params.normalized
    values = result.data.clustering.spectrum.values
    numbers = np.arange(1, len(values) + 1)
    layers: list[Layer] = [exact_zeros(int(np.sum(values == 0)))]
    if values[:k].any():
        layers.append(Bars(f"the {k} used", numbers[:k], values[:k], colour="orange", width=_BAR_WIDTH))
    if values[k:].any():
        layers.append(Bars("the rest", numbers[k:], values[k:], colour="blue", width=_BAR_WIDTH))
    readout = clusters_readout(result)
    if len(values) > 2:
        suggested = widest_gaps(values)[0]
        low, high = values[suggested - 1 : suggested + 1]
        gap = f"{eigenvalue_symbol(suggested + 1, normalized)} − {eigenvalue_symbol(suggested, normalized)}"
        if high > low:
            layers.insert(0, Rule("widest gap", "x", suggested + 0.5, colour="red"))
        readout = {gap: high - low, **readout}
        formula = f"{gap} = {number(high)} − {number(low)} = {number(high - low)}"
        sentence = _sentence(result)
    else:
        sentence = formula = "With fewer than 3 vertices there is no gap to compare."
    chart = Chart(
        f"Eigengap of {result.data.chosen.name}",
        layers,
        x=Axis("eigenvalue number", integer=True),
        y=Axis("eigenvalue", low=0),
    )
    explanation = Explanation(
        what=f"The lowest eigenvalues of {matrix_name(normalized)}. K separate pieces would give K zeros, so "
        "K loosely joined communities give K small values and then a jump. An exact 0 is a cross, and any "
        f"other value has a bar. Jumps are compared for K from 2 to {MOST_SUGGESTED}.",
        formula=formula,
        suggestion="Choose planted and change groups: the jump moves with it. A long path has no "
        "communities, and its first steps only grow.",
    )
    return Picture([chart], sentence, readout, explanation)


def _sentence(result: ClusterResult) -> str:
    clustering = result.data.clustering
    values = clustering.spectrum.values
    if result.summary["components"] > MOST_SUGGESTED:
        return f"With {result.summary['components']:,} components, every gap compared is 0."
    widest = widest_gaps(values)
    suggested = widest[0]
    if values[suggested] == values[suggested - 1]:
        return "Every gap compared is 0, so the spectrum suggests no number of clusters."
    if len(widest) > 1:
        return f"{len(widest)} gaps tie for the widest, so the spectrum suggests no one number of clusters."
    symbol = eigenvalue_symbol(suggested, result.params.normalized)
    contrast = "" if suggested == clustering.k else f", not {clustering.k}"
    sentence = (
        f"For K from 2 to {min(MOST_SUGGESTED, len(values) - 1)}, the widest gap follows "
        f"{symbol} = {number(values[suggested - 1])}, which suggests {suggested} clusters{contrast}."
    )
    limit = gap_limit_phrase(clustering)
    return f"{sentence} {limit}" if limit else sentence
