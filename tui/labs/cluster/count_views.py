"""Draw the evidence on the number of clusters K: the eigengap, and the modularity at each K."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

import graphs
from graphs.clustering.eigengap import Eigengap
from graphs.clustering.embedding import LowestPairs
from graphs.clustering.modularity_search import GAP_SHARE, ModularitySearch
from graphs.clustering.result import Clustering, doubt_sentence
from graphs.spectral.regularized import RegularizedSpectrum
from tui.charts.model import Axis, Bars, Chart, Colour, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import MAX_SENTENCE, CursorAxis, Explanation, Picture
from tui.formatting import number, subscript
from tui.labs.cluster.display import clusters_readout
from tui.labs.cluster.params import MAX_CLUSTERS
from tui.labs.cluster.run import ClusterResult
from tui.labs.graph.display import eigenvalue_symbol, matrix_name
from tui.labs.graph.drawing import exact_zeros

ClusterCountIndex = int  # a position among the numbers of clusters that were tried, in ascending order

_BAR_WIDTH = 0.7
_USUAL_BARS = 16
_BARS_PAST_GAP = 5
_MAX_POINTS_TO_CHOOSE = 10_000  # With more points and a given K, the search for an automatic K is skipped.

_K = "clusters K"
_METHODS: dict[bool, tuple[str, Colour]] = {False: ("plain", "blue"), True: ("regularised", "orange")}


def draw_gap(result: ClusterResult, _index: int, context: Context) -> Picture:
    """Draw the lowest eigenvalues as bars, and mark any gap that stands out."""
    eigengap = result.data.eigengap
    lowest = eigengap.lowest
    clustering = result.data.clustering
    valleys = _density_clustering(result, context)
    second = _second_chart_text(result, valleys)
    marked = (valleys.k,) if valleys else eigengap.clear
    bars = _bar_count(eigengap, max(clustering.k, valleys.k if valleys else 0), is_alone=second is None)
    title = f"Eigengap of {result.data.loaded.name}"
    charts = [_eigenvalue_bars(title, lowest, bars, clustering.k, () if valleys and second else marked)]
    what = (
        f"The lowest eigenvalues of {_matrix_name(lowest)}. K loosely joined communities give K low values "
        "and then a jump; without regularising, K separate pieces give K zeros. A gap stands out if it "
        "multiplies the eigenvalue, or is far wider than those that follow. An exact 0 is a cross, and any "
        "other value has a bar."
    )
    if eigengap.trimmed.tiny_components:
        what += " Components that are too small for a cluster are left out."
    if clustering.outlier_count and clustering.eigengap:
        what += " So are the outlying points."
    if second is not None:
        title, reason = second
        shown = (valleys or clustering).split.lowest
        charts.append(_eigenvalue_bars(title, shown, bars, clustering.k, marked if valleys else ()))
        what += f" {reason}"

    readout = clusters_readout(result)
    sentence = formula = _gap_sentence(eigengap, clustering.k)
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
        "communities, and its eigenvalues rise with no jump.",
    )
    return Picture(charts, sentence, readout, explanation)


def eigenvalues_chart(result: ClusterResult, _index: int, context: Context) -> Chart:
    """Draw the lowest eigenvalues of the matrix that gave the clusters, with K marked."""
    eigengap, clustering = result.data.eigengap, result.data.clustering
    title, lowest = "Lowest eigenvalues", eigengap.lowest
    if _second_chart_text(result, clustering if clustering.criterion == "valleys" else None):
        lowest = clustering.split.lowest
        title += ", regularised" if clustering.regularized else ""
        title += "" if clustering.unweighted_gap is None else ", without weights"
    chart = _eigenvalue_bars(
        title, lowest, _bar_count(eigengap, clustering.k, is_alone=False), clustering.k, clear=()
    )
    # The rule says what the bars' two colours mean.
    layers = [replace(layer, label="") if isinstance(layer, Bars) else layer for layer in chart.layers]
    return replace(
        chart, layers=[Rule(f"K = {clustering.k}", "x", clustering.k + 0.5, colour="red"), *layers]
    )


def _density_clustering(result: ClusterResult, context: Context) -> Clustering | None:
    """Return the clustering with an automatic K, if valleys in the points' density chose that K; else None.

    This is needed even if the user gives K. A gap between two tiny eigenvalues would otherwise be offered as
    the number of clusters.
    """
    params, loaded = result.params, result.data.loaded
    found = result.data.clustering
    if params.is_point_set and params.clusters is not None and loaded.graph.n <= _MAX_POINTS_TO_CHOOSE:
        found = graphs.cluster(
            loaded.graph,
            regularize=params.regularize_switch,
            seed=params.seed,
            laplacian=params.laplacian,
            limits=context.limits,
            monitor=loaded.monitor(context),
        )
    return found if found.criterion == "valleys" else None


def _second_chart_text(result: ClusterResult, valleys: Clustering | None) -> tuple[str, str] | None:
    """Return the title of a second chart and the reason for it, or None if one chart is enough.

    A second chart is needed if the clusters come from a different matrix than the eigengap does. `valleys` is
    the result of `_density_clustering`.
    """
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


def _gap_phrase(lowest: LowestPairs, k: int) -> str:
    """Return a phrase for the gap after eigenvalue `k`, from 1: "from ν₃ = 0.1 to ν₄ = 0.6" for 3."""
    low, high = (f"{_symbol(lowest, at)} = {number(lowest.values[at - 1])}" for at in (k, k + 1))
    return f"from {low} to {high}"


def _valleys_sentence(clustering: Clustering) -> str:
    subject = (
        "The eigenvalues step"
        if clustering.unweighted_gap is None
        else "Without weights the eigenvalues step"
    )
    step = _gap_phrase(clustering.split.lowest, clustering.k)
    return f"{subject} {step}, and the points thin out between those {clustering.k} clusters."


def _bar_count(eigengap: Eigengap, k: int, *, is_alone: bool) -> int:
    """Return how many eigenvalues to draw: _BARS_PAST_GAP past both `k` and the suggested K.

    If the chart `is_alone` in its view, draw at least _USUAL_BARS, unless a wider gap among those would
    distract from the suggested one.
    """
    last = max(k, eigengap.suggested)
    enough = last + _BARS_PAST_GAP
    usual = max(enough, _USUAL_BARS)
    gaps = np.diff(eigengap.lowest.values[:usual])
    is_narrow = eigengap.clear and gaps[eigengap.suggested - 1] < gaps[1:].max()
    return usual if is_alone and not is_narrow else enough


def _eigenvalue_bars(title: str, lowest: LowestPairs, bars: int, k: int, clear: tuple[int, ...]) -> Chart:
    """Draw the first `bars` eigenvalues, with the `k` that are in use in their own colour.

    `clear` lists each K whose gap stands out, and the first of them is marked.
    """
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


def _gap_sentence(eigengap: Eigengap, k: int) -> str:
    """Return a sentence on which number of clusters the eigengap suggests, compared with the `k` in use."""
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
        f"The gap {_gap_phrase(lowest, suggested)} stands out, which suggests {suggested} clusters{contrast}."
    )
    if len(eigengap.clear) > 1:
        sentence += f" Another suggests {eigengap.clear[1]}."
    return sentence


def modularity_cursor(result: ClusterResult) -> CursorAxis | None:
    """Return the cursor axis over each K that was tried, or None if the graph has no edge."""
    search = result.data.search()
    if search is None:
        return None
    ks = _values_of_k(result, search)
    return CursorAxis(_K, ks, default_index=ks.index(result.data.clustering.k))


def draw_modularity(result: ClusterResult, index: ClusterCountIndex, context: Context) -> Picture:
    """Draw the modularity of the plain and the regularised clusters at each K, and mark those in use."""
    search = result.data.search()
    if search is None:
        return Picture([], "With no edge, every partition has modularity 0.")
    clustering = result.data.clustering
    k = _values_of_k(result, search)[index]
    layers: list[Layer] = [
        Rule("clear gap", "x", gap, colour="red") for gap in result.data.eigengap.clear[:1]
    ]
    readout: dict[str, Any] = {_K: k}
    for regularized, (name, colour) in _METHODS.items():
        if curve := search.curve(regularized):
            style: Literal["bold", "solid"] = "bold" if regularized == clustering.regularized else "solid"
            layers.append(Line(name, list(curve), list(curve.values()), colour=colour, style=style))
            readout[name] = curve.get(k)
    readout["in use"] = f"{number(clustering.modularity)} at K = {clustering.k}"
    if clustering.chance is not None:
        layers.append(Points("chance", [clustering.k], [clustering.chance], colour="purple", glyph="cross"))
    layers.append(Points("in use", [clustering.k], [clustering.modularity], colour="green", glyph="mark"))
    chart = Chart(
        f"Modularity of {result.data.loaded.name}",
        layers,
        x=Axis(_K, integer=True),
        y=Axis("modularity"),
        cursor=k,
    )
    explanation = Explanation(
        what="The modularity of the clusters that each Laplacian's eigenvectors give at each K. Unless you "
        f"set K, the highest is chosen, or a K whose eigengap stands out if it reaches {GAP_SHARE:.0%} of "
        "that. Single vertices then move, which raises the marked modularity above the curve. A cross is "
        "what a random graph with the same degrees scores at the K in use.",
        formula="modularity = Σ over clusters of (weight inside)/(all weight) − (volume/all volume)²",
        suggestion="Choose ring, and then random. Both have a peak and neither has communities.",
    )
    change = {} if k == clustering.k or k > MAX_CLUSTERS else {"clusters": k}
    return Picture([chart], _modularity_sentence(result, search), readout, explanation, try_instead=change)


def _values_of_k(result: ClusterResult, search: ModularitySearch) -> list[int]:
    return sorted({result.data.clustering.k, *(trial.k for trial in search.trials)})


def _modularity_sentence(result: ClusterResult, search: ModularitySearch) -> str:
    """Return a sentence on the highest modularity, and on how the clustering in use differs from it."""
    clustering = result.data.clustering
    best = search.best
    peak = f"The highest is {number(best.modularity)}, {_METHODS[best.regularized][0]} at K = {best.k}."
    if (doubt := doubt_sentence(clustering)) and (best.k == clustering.k or clustering.doubt == "anywhere"):
        remark = doubt
    elif best.k != clustering.k and clustering.criterion == "gap":
        remark = f"K = {clustering.k} is kept, since its eigengap stands out and it scores nearly as well."
    elif (best.k, best.regularized) != (clustering.k, clustering.regularized):
        remark = f"The clustering in use, with K = {clustering.k}, has {number(clustering.modularity)}."
    elif clustering.moved:
        remark = f"Moving {clustering.moved:,} of the vertices raises it to {number(clustering.modularity)}."
    else:
        remark = ""
    sentence = f"{peak} {remark}".strip()
    return sentence if len(sentence) <= MAX_SENTENCE else peak
