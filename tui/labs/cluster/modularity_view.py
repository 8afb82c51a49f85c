"""The view of modularity against K, by which a network's number of clusters is chosen."""

from typing import Any, Literal

from graphs.clustering.modularity_search import GAP_SHARE, ModularitySearch
from graphs.clustering.result import doubt_sentence
from tui.charts.model import Axis, Chart, Colour, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import MAX_SENTENCE, CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.cluster.params import MOST_CLUSTERS
from tui.labs.cluster.run import ClusterResult

_K = "clusters K"
_METHODS: dict[bool, tuple[str, Colour]] = {False: ("plain", "blue"), True: ("regularised", "orange")}


def modularity_axis(result: ClusterResult) -> CursorAxis | None:
    """Return each K that was tried, with the cursor resting on the one in use."""
    search = result.data.search()
    if search is None:
        return None
    ks = _values_of_k(result, search)
    return CursorAxis(_K, ks, default_index=ks.index(result.data.clustering.k))


def draw_modularity(result: ClusterResult, cursor: int, context: Context) -> Picture:
    """Draw the modularity of the plain and the regularised clusters at each K, and mark those in use."""
    search = result.data.search()
    if search is None:
        return Picture([], "With no edge, every partition has modularity 0.")
    clustering = result.data.clustering
    k = _values_of_k(result, search)[cursor]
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
        f"Modularity of {result.data.chosen.name}",
        layers,
        x=Axis(_K, integer=True),
        y=Axis("modularity"),
        cursor=k,
    )
    explanation = Explanation(
        what="The modularity of the clusters that each Laplacian's eigenvectors give at each K. Unless you "
        f"set K, the highest is chosen, or a K whose eigengap stands out if it reaches {GAP_SHARE:.0%} of "
        "that. Single vertices then move, which lifts the mark above its curve. A cross is what a random "
        "graph with the same degrees scores at the K in use.",
        formula="modularity = Σ over clusters of (weight inside)/(all weight) − (volume/all volume)²",
        suggestion="Choose ring, and then random. Both have a peak and neither has communities.",
    )
    change = {} if k == clustering.k or k > MOST_CLUSTERS else {"clusters": k}
    return Picture([chart], _sentence(result, search), readout, explanation, try_instead=change)


def _values_of_k(result: ClusterResult, search: ModularitySearch) -> list[int]:
    return sorted({result.data.clustering.k, *(trial.k for trial in search.trials)})


def _sentence(result: ClusterResult, search: ModularitySearch) -> str:
    clustering = result.data.clustering
    best = search.best
    peak = f"The highest is {number(best.modularity)}, {_METHODS[best.regularized][0]} at K = {best.k}."
    if (doubt := doubt_sentence(clustering)) and (best.k == clustering.k or clustering.doubt == "anywhere"):
        remark = doubt
    elif best.k != clustering.k and clustering.basis == "gap":
        remark = f"K = {clustering.k} is kept, since its eigengap stands out and it scores nearly as well."
    elif (best.k, best.regularized) != (clustering.k, clustering.regularized):
        remark = f"The clustering in use, with K = {clustering.k}, has {number(clustering.modularity)}."
    elif clustering.moved:
        remark = f"Moving {clustering.moved:,} of the vertices raises it to {number(clustering.modularity)}."
    else:
        remark = ""
    sentence = f"{peak} {remark}".strip()
    return sentence if len(sentence) <= MAX_SENTENCE else peak
