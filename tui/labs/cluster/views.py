"""The views of any number of clusters."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.phrases import counted
from graphs.clusters import MOST_GUESSED
from tui.charts.model import Axis, Chart, Layer, Line, Points, TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.cluster.study import Clustered
from tui.labs.graph.drawing import LAYOUTS, joined, layout_of, matrix_name, network, symbol, too_large

_MARKED = 40  # more cut edges than this would hide the clusters
_LISTED = 200  # members of one cluster
_KINDS = 30  # values of an attribute

CONDUCTANCE = "conductance = weight cut / the smaller volume, where a volume is a sum of degrees"


def readout(result: Clustered) -> dict[str, Any]:
    summary = result.summary
    values = {
        "clusters": summary["clusters"],
        "edges cut": f"{summary['cut_edges']:,} of {summary['edges']:,}",
    }
    optional = {"conductance": "conductance", "agreement": "adjusted_rand"}
    return values | {label: summary[name] for label, name in optional.items() if name in summary}


def verdict(result: Clustered) -> str:
    summary, study = result.summary, result.data
    k, sizes = summary["clusters"], sorted(study.clusters["size"], reverse=True)
    if k == 1:
        return "One cluster holds every vertex, and cuts no edge."
    spread = f"{sizes[0]:,} and {sizes[1]:,}" if k == 2 else f"{sizes[-1]:,} to {sizes[0]:,}"
    spread = f"{sizes[0]:,}" if sizes[0] == sizes[-1] else spread
    noun = ("vertex" if sizes[0] == 1 else "vertices") + " each" * bool(sizes[0] == sizes[-1])
    found = (
        f"{k} clusters of {spread} {noun} cut {summary['cut_edges']:,} of {counted(summary['edges'], 'edge')}"
    )
    if study.doubt:
        return f"{found}. Not unique: {study.doubt}."
    return f"{found}: they are the graph's components." if k == summary["components"] else f"{found}."


def on_graph(result: Clustered, at: int, context: Context) -> Picture:
    subject, groups, k = result.data.subject, result.data.groups, result.summary["clusters"]
    if reason := too_large(subject.graph):
        return replace(members(result, at, context), sentence=f"{reason} These are its clusters.")
    edges, sentence = subject.graph.edges, verdict(result)
    cut = groups[edges[:, 0]] != groups[edges[:, 1]]
    layer = replace(network(subject, result.params, context), label="cluster", groups=groups)
    if cut.sum() <= _MARKED:
        layer = replace(layer, marked=edges[cut], marked_label="cut")
    else:
        layer, sentence = replace(layer, edges=edges[~cut]), f"{sentence} Cut edges are not drawn."
    if k <= result.summary["components"]:
        method = "No component is split, since whole components can be parted at no cost."
    elif k == 2:
        method = "The vertices are sorted by the second eigenvector, and cut where conductance is least."
    else:
        method = (
            f"Each vertex is a point: its entries in the {k} lowest eigenvectors, scaled to length 1. "
            "k-means groups those."
        )
    explanation = Explanation(
        f"Each cluster has its own colour and shape. {method} {LAYOUTS[layout_of(subject, result.params)]}",
        CONDUCTANCE
        + "\nof each cluster: "
        + ", ".join(number(c) for c in result.data.clusters["conductance"][:15]),
        "Choose planted and raise q towards p: the eigengap closes, and then the clusters lose the groups.",
    )
    chart = Chart(f"{counted(k, 'cluster')} in {subject.name}", [layer], square=True)
    return Picture([chart], sentence, readout(result), explanation)


def gap(result: Clustered, at: int, context: Context) -> Picture:
    study, k, normalized = result.data, result.summary["clusters"], result.params.normalized
    values, guess = study.found.values, study.guesses[0]
    numbers = np.arange(1, len(values) + 1)
    layers: list[Layer] = []
    values_shown = readout(result)
    sentence = formula = "With fewer than 3 vertices there is no gap to compare."
    if len(values) > 2:
        low, high = values[guess - 1 : guess + 1]
        below, above = symbol(normalized, guess), symbol(normalized, guess + 1)
        layers.append(Line("widest gap", [guess, guess + 1], [low, high], "red", "bold"))
        formula = f"{above} − {below} = {number(high)} − {number(low)} = {number(high - low)}"
        values_shown = {f"{above} − {below}": high - low, **values_shown}
        sentence = (
            f"Of the gaps for K from 2 to {min(MOST_GUESSED, len(values) - 1)}, the widest follows {below}"
        )
        sentence += f", which suggests {guess} clusters"
        sentence += "." if guess == k else f" and not the {k} asked for."
        if result.summary["components"] > MOST_GUESSED:
            sentence = f"With {result.summary['components']:,} components, every gap compared is 0."
        elif len(study.guesses) > 1:
            sentence = (
                f"{len(study.guesses)} gaps tie for the widest, so the spectrum suggests no one number of "
                "clusters."
            )
    layers.append(Points(f"the {k} used", numbers[:k], values[:k], "orange"))
    if k < len(values):
        layers.append(Points("the rest", numbers[k:], values[k:], "blue", "ring"))
    explanation = Explanation(
        f"The lowest eigenvalues of {matrix_name(normalized)}. K separate pieces would give K zeros, so K "
        "loosely joined communities give K small values and then a jump. Jumps are compared for K from 2 "
        f"to {MOST_GUESSED}.",
        formula,
        "Choose planted and change groups: the jump moves with it. A long path has no communities, and its "
        "first steps only grow.",
    )
    axes = Axis("eigenvalue number", integer=True), Axis("eigenvalue", low=0)
    return Picture(
        [Chart(f"Eigengap of {study.subject.name}", layers, *axes)], sentence, values_shown, explanation
    )


def members(result: Clustered, at: int, context: Context) -> Picture:
    study = result.data
    labels, sheets = study.subject.graph.labels, []
    for group, ratio in enumerate(study.clusters["conductance"]):
        inside = np.flatnonzero(study.groups == group)
        more = f" and {len(inside) - _LISTED:,} more" if len(inside) > _LISTED else ""
        title = (
            f"Cluster {group + 1}: {counted(len(inside), 'vertex', 'vertices')}, conductance {number(ratio)}"
        )
        sheets.append(TextPanel(title, lines=[joined([labels[i] for i in inside[:_LISTED]]) + more]))
    explanation = Explanation(
        "The vertices of each cluster. Clusters are numbered in the order of their first labels. A low "
        "conductance means that few of a cluster's edges leave it.",
        CONDUCTANCE,
        "Raise clusters by one, and see which cluster splits.",
    )
    return Picture(sheets, verdict(result), readout(result), explanation)


def agreement(result: Clustered, at: int, context: Context) -> Picture:
    if "attribute" not in result.summary:
        return Picture(
            [], "No vertex attribute puts this graph's vertices in known groups. Try karate or planted."
        )
    name, score, k = (result.summary[key] for key in ("attribute", "adjusted_rand", "clusters"))
    texts = np.array(result.data.subject.graph.attributes[name], object)
    kinds, codes = np.unique(texts[texts != ""], return_inverse=True)
    groups = result.data.groups[texts != ""]
    common = np.argsort(-np.bincount(codes), kind="stable")[:_KINDS]
    counts = np.array([np.bincount(groups[codes == code], minlength=k) for code in common])
    order = np.argsort(counts.argmax(axis=1), kind="stable")  # so that good agreement is a diagonal
    columns = {str(group + 1): [int(c) or "" for c in counts[order, group]] for group in range(k)}
    lines = [f"The {_KINDS} commonest of {len(kinds):,} values."] if len(kinds) > _KINDS else []
    sheet = TextPanel(
        f"Vertices by {name} (down) and cluster (across)",
        {f"{name} ": kinds[common[order]].tolist(), **columns},
        lines,
    )
    explanation = Explanation(
        "How many vertices have each value of the attribute and lie in each cluster. The clustering saw only "
        "the edges, so agreement shows that the groups shape who is joined to whom.",
        "adjusted Rand index = (pairs together in both − chance) / (the most possible − chance) = "
        f"{number(score)}",
        "Choose karate with 2 clusters: the friendships foretell how the club split.",
    )
    sentence = (
        f"Agreement with {name[:40]} is {number(score)} by the adjusted Rand index, where 1 is a perfect "
        "match and 0 is chance."
    )
    return Picture([sheet], sentence, readout(result), explanation)
