"""Describe the cluster lab's method in paragraphs, for a saved report."""

from graphs.clustering.result import Criterion
from tui.labs.cluster.display import method_sentence
from tui.labs.cluster.run import ClusterResult

_CHOICES: dict[Criterion, str] = {
    "given": "was given",
    "gap": "is at an eigengap that stands out",
    "modularity": "has the highest modularity of those tried",
    "valleys": "is at a step in the eigenvalues, and the points thin out between the clusters",
    "step": "is at a large step between two eigenvalues, though no gap stands out",
    "default": "is a default, and not a finding",
    "estimate": "is the best so far",
}


def method_paragraphs(result: ClusterResult) -> list[str]:
    """Return paragraphs on how any points became a graph, how K was chosen, and how the graph was split."""
    params = result.params
    found = result.data.clustering
    clustering = f"The number of clusters, {found.k}, {_CHOICES[found.criterion]}. {method_sentence(result)}"
    return [_similarity_paragraph(result), clustering] if params.is_point_set else [clustering]


def _similarity_paragraph(result: ClusterResult) -> str:
    params = result.params
    scale = "standardised" if result.data.loaded.standardized else "as given"
    distances = f"The points became a graph by their Euclidean distances d, with the coordinates {scale}."
    if params.similarity == "epsilon" or not params.weights:
        return f"{distances} Its edges have no weights."
    if params.similarity == "gaussian" and params.radius is not None:
        return f"{distances} An edge weighs exp(−d²/2r²), with r = {params.radius:g}."
    return (
        f"{distances} An edge weighs exp(−4d²/(sᵢsⱼ)), where the local scale sᵢ is the distance from point i "
        "to a near neighbour (Zelnik-Manor and Perona, 2004)."
    )
