"""The view of the eigengap, which suggests the number of clusters."""

from dataclasses import replace

import numpy as np

import graphs
from graphs.clustering.eigengap import Eigengap
from graphs.clustering.embedding import LowestPairs
from graphs.clustering.result import Clustering
from graphs.spectral.regularized import RegularizedSpectrum
from tui.charts.model import Axis, Bars, Chart, Layer, Rule
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, subscript
from tui.labs.cluster.run import ClusterResult
from tui.labs.cluster.views import clusters_readout
from tui.labs.graph.drawing import exact_zeros
from tui.labs.graph.wording import eigenvalue_symbol, matrix_name

_BAR_WIDTH = 0.7
_USUAL_BARS = 16
_BARS_PAST_GAP = 5
_MOST_POINTS_TO_CHOOSE = 10_000  # past this, a K that is given spares the user the search for one


def draw_gap(result: ClusterResult, cursor: int, context: Context) -> Picture:
    """The lowest eigenvalues as bars, so that the least above 0 shows, with a gap that stands out marked."""
    eigengap = result.data.eigengap
    lowest = eigengap.lowest
    clustering = result.data.clustering
    valleys = _found_by_valleys(result, context)
    second = _second_chart(result, valleys)
    marked = (valleys.k,) if valleys else eigengap.clear
    bars = _bar_count(eigengap, max(clustering.k, valleys.k if valleys else 0), is_alone=second is None)
    title = f"Eigengap of {result.data.chosen.name}"
    charts = [_chart(title, lowest, bars, clustering.k, () if valleys and second else marked)]
    what = (
        f"The lowest eigenvalues of {_matrix_name(lowest)}. K loosely joined communities give K low values "
        "and then a jump; without regularising, K separate pieces give K zeros. A gap stands out if it "
        "multiplies the eigenvalue, or is far wider than those that follow. An exact 0 is a cross, and any "
        "other value has a bar."
    )
    if eigengap.trimmed.crumbs:
        what += " Crumbs, the components too small for a cluster, are left out."
    if clustering.outlier_count and clustering.eigengap:
        what += " So are the outlying points."
    if second is not None:
        title, reason = second
        shown = (valleys or clustering).split.lowest
        charts.append(_chart(title, shown, bars, clustering.k, marked if valleys else ()))
        what += f" {reason}"

    readout = clusters_readout(result)
    sentence = formula = _sentence(eigengap, clustering.k)
    suggested = eigengap.suggested
    if valleys:
        lowest, suggested = valleys.split.lowest, valleys.k
        sentence = _valleys_sentence(valleys)
    if eigengap.most_compared >= 2:
        low, high = lowest.values[suggested - 1 : suggested + 1]
        gap = f"{_symbol(lowest, suggested + 1)} − {_symbol(lowest, suggested)}"
        readout = {gap: high - low, **readout}
        formula = f"{gap} = {number(high)} − {number(low)} = {number(high - low)}"
    explanation = Explanation(
        what,
        formula,
        suggestion="Choose planted and change groups: the jump moves with it. A long path has no "
        "communities, and its first steps only grow.",
    )
    return Picture(charts, sentence, readout, explanation)


def eigenvalues_chart(result: ClusterResult, cursor: int, context: Context) -> Chart:
    """Draw the lowest eigenvalues of the matrix that gave the clusters, with K marked."""
    eigengap, clustering = result.data.eigengap, result.data.clustering
    title, lowest = "Lowest eigenvalues", eigengap.lowest
    if _second_chart(result, clustering if clustering.basis == "valleys" else None):
        lowest = clustering.split.lowest
        title += ", regularised" if clustering.regularized else ""
        title += "" if clustering.unweighted_gap is None else ", without weights"
    chart = _chart(title, lowest, _bar_count(eigengap, clustering.k, is_alone=False), clustering.k, clear=())
    # The rule says what the bars' two colours mean.
    layers = [replace(layer, label="") if isinstance(layer, Bars) else layer for layer in chart.layers]
    return replace(
        chart, layers=[Rule(f"K = {clustering.k}", "x", clustering.k + 0.5, colour="red"), *layers]
    )


def _found_by_valleys(result: ClusterResult, context: Context) -> Clustering | None:
    """Return the clustering with K chosen, if groups of points that touch overrule the gap.

    A gap between two tiny eigenvalues would otherwise be offered as the number of clusters when K is given.
    """
    params, chosen = result.params, result.data.chosen
    found = result.data.clustering
    if params.is_point_set and params.clusters is not None and chosen.graph.n <= _MOST_POINTS_TO_CHOOSE:
        found = graphs.cluster(
            chosen.graph,
            regularize=params.regularize_switch,
            seed=params.seed,
            laplacian=params.laplacian,
            limits=context.limits,
            monitor=chosen.monitor(context),
        )
    return found if found.basis == "valleys" else None


def _second_chart(result: ClusterResult, valleys: Clustering | None) -> tuple[str, str] | None:
    """Return a title and a reason, if the clusters come from another matrix than the gaps do."""
    clustering = result.data.clustering
    if valleys and valleys.unweighted_gap is not None:
        return "Without weights", "Between groups that touch, the weights make the gaps tiny and uneven."
    if not result.params.normalized:
        reason = "Those of L do not choose K, since any vertex of low degree gives L a low eigenvalue."
        return "Those of L = D − A", reason
    if clustering.regularized and not result.params.regularize:
        return (
            "Regularised",
            "The clusters come from the regularised Laplacian, whose eigenvalues are also drawn.",
        )
    return None


def _symbol(lowest: LowestPairs, position: int) -> str:
    """Return the symbol for an eigenvalue, counted from 1. The regularised Laplacian's are ρ₁, ρ₂, …"""
    if isinstance(lowest, RegularizedSpectrum):
        return "ρ" + subscript(position)
    return eigenvalue_symbol(position, lowest.normalized)


def _from_to(lowest: LowestPairs, k: int) -> str:
    """Return the words for the gap after eigenvalue `k`."""
    low, high = (f"{_symbol(lowest, at)} = {number(lowest.values[at - 1])}" for at in (k, k + 1))
    return f"from {low} to {high}"


def _valleys_sentence(clustering: Clustering) -> str:
    subject = (
        "The eigenvalues step"
        if clustering.unweighted_gap is None
        else "Without weights the eigenvalues step"
    )
    step = _from_to(clustering.split.lowest, clustering.k)
    return f"{subject} {step}, and the points thin out between those {clustering.k} clusters."


def _bar_count(eigengap: Eigengap, k: int, *, is_alone: bool) -> int:
    """How many eigenvalues to draw. A gap that stands out by its ratio alone is lost beside many more."""
    last = max(k, eigengap.suggested)
    enough = last + _BARS_PAST_GAP
    usual = max(enough, _USUAL_BARS)
    gaps = np.diff(eigengap.lowest.values[:usual])
    is_narrow = eigengap.clear and gaps[eigengap.suggested - 1] < gaps[1:].max()
    return usual if is_alone and not is_narrow else enough


def _chart(title: str, lowest: LowestPairs, bars: int, k: int, clear: tuple[int, ...]) -> Chart:
    values = lowest.values[:bars]
    numbers = np.arange(1, len(values) + 1)
    layers: list[Layer] = [Rule("clear gap", "x", best + 0.5, colour="red") for best in clear[:1]]
    if zeros := int(np.sum(values == 0)):
        layers.append(exact_zeros(zeros))
    if values[:k].any():
        layers.append(Bars(f"the {k} used", numbers[:k], values[:k], colour="orange", width=_BAR_WIDTH))
    if values[k:].any():
        layers.append(Bars("the rest", numbers[k:], values[k:], colour="blue", width=_BAR_WIDTH))
    return Chart(title, layers, x=Axis("eigenvalue number", integer=True), y=Axis("eigenvalue", low=0))


def _matrix_name(lowest: LowestPairs) -> str:
    if isinstance(lowest, RegularizedSpectrum):
        return f"I − (D + τI)^−½ A (D + τI)^−½, with τ = {number(lowest.tau)}"
    return matrix_name(lowest.normalized)


def _sentence(eigengap: Eigengap, k: int) -> str:
    lowest = eigengap.lowest
    most = eigengap.most_compared
    if most < 2:
        return "With fewer than 3 vertices there is no gap to compare."
    if lowest.values[most] == 0:
        return f"With {eigengap.trimmed.kept_components:,} components, every gap compared is 0."
    if not eigengap.clear:
        return f"No gap stands out for K from 2 to {most}, so the spectrum suggests no number of clusters."
    suggested = eigengap.suggested
    contrast = "" if suggested == k else f", not {k}"
    sentence = (
        f"The gap {_from_to(lowest, suggested)} stands out, which suggests {suggested} clusters{contrast}."
    )
    if len(eigengap.clear) > 1:
        sentence += f" Another suggests {eigengap.clear[1]}."
    return sentence
