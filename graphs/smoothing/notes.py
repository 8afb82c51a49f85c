"""Write the notes on smoothing a user's values, for the lab and for `graphs.smooth`."""

import numpy as np

from engine.arrays import Ints
from engine.errors import Caution, Message, Parameter
from engine.phrases import counted, listed, quoted
from engine.selection.grid import is_still_falling
from graphs.graph import Graph
from graphs.smoothing.iterative import FOLDS
from graphs.smoothing.smoother import Coverage, Validation


def unreached_notes(graph: Graph, coverage: Coverage) -> list[str]:
    """Return a note on the vertices that cannot be predicted, if there are any."""
    unreached = coverage.unreached
    if not len(unreached):
        return []
    vertices = counted(len(unreached), "vertex", "vertices")
    components = counted(len(np.unique(coverage.component[unreached])), "component")
    return [
        Caution(
            f"No prediction for {vertices} in {components} with no value: {_label_list(graph, unreached)}."
        )
    ]


def validation_notes(graph: Graph, coverage: Coverage, validation: Validation) -> list[str]:
    """Return notes on the values that cannot be left out, and on an error that is estimated from folds."""
    notes = []
    if len(alone := np.flatnonzero(coverage.has_value & (coverage.values_in_component == 1))):
        method = "Cross-validation" if validation.held_out else "Leave-one-out"
        amount = counted(len(alone), "value")
        notes.append(
            f"{method} skips {amount} with no other in the same component: {_label_list(graph, alone)}."
        )
    if validation.held_out:
        notes.append(
            f"The graph is too large for exact leave-one-out. The errors are estimated by hiding "
            f"{validation.held_out:,} of the {len(coverage.measured):,} values, 1 in {FOLDS} at a time."
        )
    return notes


def truncation_notes(n: int, largest: int) -> list[str]:
    """Return a warning if the `largest` k that was tried keeps fewer than all n eigenvectors."""
    if largest == n:
        return []
    fact = f"The graph is large, so k stops at {largest:,}, and a larger k may do better. "
    return [Caution(fact, Parameter("filter", "heat"), " has no such limit.")]


def laplacian_notes(normalized: bool) -> list[str]:
    """Return a note that the normalised Laplacian changes constant values, or none for L = D − A."""
    if not normalized:
        return []
    fact = "The normalised Laplacian pulls values towards a multiple of √degree. "
    return [Message(fact, Parameter("laplacian", "combinatorial"), " pulls them towards each other.")]


def choice_notes(validation: Validation) -> list[str]:
    """Return warnings on the λ or k that validation chose.

    They say that no value can be left out, that the error still falls at the most or the least smoothing
    tried, or that the best error is no lower than that of guessing the mean.
    """
    best = validation.best
    lam = Parameter("lam")
    if np.isnan(validation.baseline):
        return [Caution("No component has two values, so there is nothing to choose ", lam, " by.")]
    notes: list[str] = []
    if (
        best in (0, len(validation.cv) - 1)
        and not validation.is_flat
        and is_still_falling(validation.cv, best)
    ):
        end = "most" if best == 0 else "least"
        fact = f"The error is still falling at the {end} smoothing that was tried. To go further, give "
        notes.append(Caution(fact, lam, "."))
    if validation.cv[best] >= validation.baseline * (1 - 1e-9) > 0:
        notes.append(Caution("The graph predicts a hidden value no better than the mean of the others does."))
    return notes


def _label_list(graph: Graph, vertices: Ints) -> str:
    """Return the quoted labels of `vertices`, as a list in prose."""
    return listed([quoted(graph.labels[vertex]) for vertex in vertices.tolist()])
