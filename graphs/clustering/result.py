"""Hold the result of spectral clustering, and write its notes on what was chosen and what to doubt."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Bools, Ints
from engine.errors import Caution, Message, Parameter
from engine.phrases import counted
from engine.printing import text_table, with_notes
from graphs.clustering.eigengap import Eigengap
from graphs.clustering.modularity_search import GAP_SHARE, ModularitySearch
from graphs.clustering.partition import PartitionMeasures, measure_partition
from graphs.clustering.significance import Doubt
from graphs.clustering.splitting import Split
from graphs.convert import VertexOrder
from graphs.eigenspaces import SAME_VALUE
from graphs.graph import Graph
from graphs.spectral.regularized import RegularizedSpectrum
from graphs.spectral.spectrum import copies_of, knows_all_copies

# How K was chosen: by the caller; at an eigengap that stands out; by the highest modularity; by the low
# density between clusters of points; at a large ratio of two eigenvalues; for want of evidence; or as the
# best so far of a search that is still running.
Criterion = Literal["given", "gap", "modularity", "valleys", "step", "default", "estimate"]

_SET_CLUSTERS = Message(" Set ", Parameter("clusters"), " for another.")


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """Hold the partition that `cluster` found.

    Attributes
    ----------
    assignment : array (n,)
        Each vertex's cluster. Clusters are numbered from 1, in the order of their first labels.
    modularity : float
        The partition's modularity, with any weights, as docs/mathematics/graphs.md defines it.
    regularized : bool
        Whether the clusters come from the regularised Laplacian.
    notes : tuple of str
        The graph's notes, and sentences on what was chosen and on what to doubt.
    """

    graph: Graph
    groups: Ints  # (n,); numbers the clusters from 0
    split: Split  # the clusters from the eigenvectors, before local moves and without the `outliers`
    criterion: Criterion
    order: VertexOrder  # from the graph's vertices to the caller's
    _: KW_ONLY
    eigengap: Eigengap | None = None  # None if K was given
    unweighted_gap: Eigengap | None = None  # of a point set's graph without its weights, if that gave K
    search: ModularitySearch | None = None
    moved: int = 0  # the number of vertices that local moves put in another cluster
    plain_modularity: float | None = None  # at this K, if regularising was chosen over it
    outliers: Bools | None = None  # (n,): the points that were left out of the eigenvectors
    doubt: Doubt | None = None
    chance: float | None = None  # the modularity that random graphs with these degrees reach, if estimated

    @property
    def k(self) -> int:
        """Return the number of clusters."""
        return self.split.k

    @cached_property
    def assignment(self) -> Ints:
        """Return each vertex's cluster, from 1, in the order of the vertices of the graph that was given."""
        return self.groups[self.order] + 1

    @property
    def modularity(self) -> float:
        """Return the share of the weight that lies within clusters, less its mean for random edges."""
        return self.measures.modularity

    @property
    def regularized(self) -> bool:
        """Return whether the clusters come from the regularised Laplacian."""
        return self.split.regularized

    @cached_property
    def measures(self) -> PartitionMeasures:
        """Return the edges that are cut, and each cluster's size, volume and conductance."""
        return measure_partition(self.graph, self.groups)

    @property
    def outlier_count(self) -> int:
        """Return how many points were left out of the eigenvectors as outliers."""
        return 0 if self.outliers is None else int(self.outliers.sum())

    @property
    def embedded_groups(self) -> Ints:
        """Return the cluster of each row of `split.embedding`."""
        groups = self.groups if self.outliers is None else self.groups[~self.outliers]
        return groups[self.split.trimmed.is_kept]

    @property
    def ambiguity(self) -> Literal["components", "repeated eigenvalue", "tie"] | None:
        """Return why another partition would be as good an answer, or None if there is no such sign."""
        split = self.split
        if self.k in (1, split.trimmed.kept_components, split.trimmed.graph.n):
            return None
        if not split.splits_components:
            return "components"
        last_used, following = split.lowest.values[self.k - 1 : self.k + 1]
        if following - last_used <= SAME_VALUE * following:
            return "repeated eigenvalue"
        return "tie" if split.is_tied else None

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Return sentences on how the graph was made, on what was chosen, and on what to doubt."""
        notes = [
            *self.graph.notes,
            *_choice_notes(self),
            *_regularizing_notes(self),
            *_unembedded_notes(self),
        ]
        if doubt := doubt_sentence(self):
            notes.append(Caution(doubt, " Modularity alone does not show that there are communities."))
        if self.measures.is_lopsided:
            notes.append(Caution(lopsided_sentence(self)))
        if ambiguity := ambiguity_phrase(self):
            notes.append(Caution(f"The answer is not unique: {ambiguity}."))
        return tuple(notes)

    def __repr__(self) -> str:
        measures = self.measures
        title = (
            f"Clustering of {counted(self.graph.n, 'vertex', 'vertices')} into {counted(self.k, 'cluster')}: "
            f"modularity {self.modularity:.3g}, {counted(measures.cut_edges, 'edge')} cut"
        )
        columns = {
            "cluster": range(1, len(measures.sizes) + 1),
            "size": measures.sizes,
            "conductance": measures.conductances,
        }
        return with_notes([title, text_table(columns)], self.notes)


def doubt_sentence(result: Clustering) -> str:
    """Return a sentence on why the clusters are no evidence of communities, or "" if there is no doubt."""
    if result.doubt is None:
        return ""
    if result.chance is None:
        return "There is no bottleneck, so the cuts could lie anywhere."
    found, chance = (round(value, 2) + 0 for value in (result.modularity, result.chance))
    return f"Chance gives about as much modularity: {found:.2f} here, {chance:.2f} with random edges."


def lopsided_sentence(result: Clustering) -> str:
    """Return the sentence for a result in which one cluster holds nearly every vertex."""
    largest = result.measures.sizes.max()
    return f"One of the {result.k} clusters holds {largest:,} of {result.graph.n:,} vertices, nearly all."


def ambiguity_phrase(result: Clustering) -> str:
    """Return why the clusters are not the only answer, or "" if they are."""
    lowest = result.split.lowest
    match result.ambiguity:
        case None:
            return ""
        case "components":
            return f"any grouping of the {result.split.trimmed.all_components:,} components cuts nothing"
        case "tie":
            return "another grouping scores as well"
        case "repeated eigenvalue":
            if isinstance(lowest, RegularizedSpectrum):
                return f"eigenvalue {result.k} is repeated"
            copies = len(copies_of(lowest, result.k - 1))
            times = {2: "double", 3: "triple"}.get(copies, f"repeated {copies:,} times")
            return f"eigenvalue {result.k} is {times}{'' if knows_all_copies(lowest) else ' or more'}"


def _choice_notes(result: Clustering) -> list[str]:
    """Return notes on how K was chosen, and on the vertices that were moved afterwards."""
    eigengap, k = result.eigengap, result.k
    if eigengap is None or eigengap.most_compared < 2:
        return []
    if result.criterion == "estimate":
        return [f"K = {k} is the best so far. The search goes on."]
    if result.search is None and k < eigengap.suggested:
        return [Caution(f"K is only {k}, the number of distinct points.")]
    no_gap = f"No eigengap up to K = {eigengap.most_compared} stands out"
    if result.search is not None:
        note = _search_note(result.search, eigengap, no_gap)
    elif result.criterion == "gap":
        note = f"K = {k} is at the eigengap that stands out most, of those up to {eigengap.most_compared}."
    elif result.criterion == "valleys":
        note = f"K = {k} is at a step in the eigenvalues, and the points thin out between these clusters."
        if result.unweighted_gap is not None:
            note += " The weights blur that step, so every edge counted equally in finding them."
    elif result.criterion == "step":
        return [Caution(f"{no_gap}. K = {k} is at a large step between two eigenvalues.", _SET_CLUSTERS)]
    else:
        return [Caution(f"{no_gap}, so K is {k}.", _SET_CLUSTERS)]
    if result.criterion == "gap" and (others := sorted(set(eigengap.clear) - {k})):
        note += f" A gap also stands out at K = {', '.join(map(str, others))}."
    notes: list[str] = [Message(note, _SET_CLUSTERS)]
    if result.moved:
        notes.append(
            f"After k-means, {counted(result.moved, 'vertex', 'vertices')} moved to a better cluster, which "
            f"raised the modularity from {result.split.modularity:.3f} to {result.modularity:.3f}."
        )
    return notes


def _search_note(search: ModularitySearch, eigengap: Eigengap, no_gap: str) -> str:
    """Return a sentence on why the search chose its K. `no_gap` is the phrase for finding no eigengap."""
    k, best = search.chosen.k, search.best
    if best.modularity <= 0 and not search.is_at_gap:
        return f"No K that was tried gives a modularity above 0, so K is {k}. {no_gap}."
    if search.is_at_gap and k == best.k:
        return f"K = {k} is at an eigengap that stands out, and has the highest modularity of those tried."
    if search.is_at_gap:
        return (
            f"K = {k} is at an eigengap that stands out, and its modularity is within {1 - GAP_SHARE:.0%} of "
            f"the highest found, {best.modularity:.3f} at K = {best.k}."
        )
    method = "regularised" if search.chosen.regularized else "plain"
    most = max(search.curve(search.chosen.regularized))
    peak = f"K = {k} gives the {method} clusters their highest modularity, of the values tried up to {most}."
    if not eigengap.clear:
        return f"{peak} {no_gap}."
    return f"{peak} An eigengap stands out at K = {eigengap.suggested}, but that K scores less."


def _regularizing_notes(result: Clustering) -> list[str]:
    """Return notes on τ, the modularity gained and any vanishing eigenvectors; [] if not regularised."""
    lowest = result.split.lowest
    if not isinstance(lowest, RegularizedSpectrum):
        return []
    note: str = f"Each degree was raised by their mean, τ = {lowest.tau:.3g}, before normalising."
    if result.plain_modularity is not None:
        gain = f"{result.split.modularity:.3f}, against {result.plain_modularity:.3f} with "
        note = Message(note, f" At this K that gives modularity {gain}", Parameter("regularize", False), ".")
    notes = [note]
    if vanished := int(np.isnan(result.split.embedding[:, 0]).sum()):
        cause = f"The regularised eigenvectors vanish at {counted(vanished, 'vertex', 'vertices')}. "
        remedy = (
            "Each joins the cluster fewest hops away or, with no path to any, counts as a tiny component."
        )
        notes.append(Caution(cause, remedy))
        if result.graph.coordinates is not None:
            notes.append(Caution("Points often cluster better without ", Parameter("regularize"), "."))
    return notes


def _unembedded_notes(result: Clustering) -> list[str]:
    """Return notes on the vertices that no eigenvector assigned: outliers, and whole or tiny components."""
    split, k = result.split, result.k
    trimmed = split.trimmed
    is_point_set = result.graph.coordinates is not None
    if k == 1:
        return []
    notes: list[str] = []
    if result.outlier_count:
        cause = (
            f"Set aside {counted(result.outlier_count, 'outlying point')} that would have taken a cluster. "
        )
        notes.append(Caution(cause, "Each joined the cluster of its nearest point."))
    component_count = trimmed.all_components
    if is_point_set and k < trimmed.kept_components:
        notes.append(
            Caution(
                f"The graph is in {component_count:,} pieces, so the closest were merged until {k} were left."
            )
        )
    elif not split.splits_components:
        notes.append("No component is split.")
    if not (is_point_set or split.splits_components or result.search):
        if k < component_count:
            largest = (
                "largest component is a cluster"
                if k == 2
                else f"{k - 1} largest components are a cluster each"
            )
            notes.append(f"The {largest}, and the other {component_count - k + 1:,} share one.")
    elif trimmed.tiny_components:
        notes.append(_tiny_component_note(result))
    return notes


def _tiny_component_note(result: Clustering) -> str:
    """Return a warning that says which clusters the tiny components joined."""
    trimmed = result.split.trimmed
    if result.graph.coordinates is not None:
        destination = "the cluster of the nearest point"
    else:
        hosts = np.unique(result.groups[~trimmed.is_kept]) + 1
        destination = f"cluster {hosts[0]}" if len(hosts) == 1 else f"the {len(hosts)} smallest clusters"
    tiny = counted(trimmed.tiny_components, "tiny component")
    vertices = counted(trimmed.tiny_vertices, "vertex", "vertices")
    reason = "Such a component is too small for a cluster of its own."
    return Caution(f"Put {tiny}, with {vertices} in all, in {destination}. {reason}")
