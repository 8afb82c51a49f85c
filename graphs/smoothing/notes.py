"""Notes on smoothing a user's values, which the lab and `graphs.smooth` share."""

import numpy as np

from engine.arrays import Ints
from engine.errors import Caution, Message, Parameter
from engine.phrases import counted, listed, quoted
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
        Caution(f"No prediction for {vertices} in {components} with no value: {_named(graph, unreached)}.")
    ]


def validation_notes(graph: Graph, coverage: Coverage, validation: Validation) -> list[str]:
    """Return notes on the values that cannot be left out, and on an error that is estimated from folds."""
    notes = []
    if len(alone := np.flatnonzero(coverage.has_value & (coverage.values_nearby == 1))):
        method = "Cross-validation" if validation.held_out else "Leave-one-out"
        amount = counted(len(alone), "value")
        notes.append(f"{method} skips {amount} with no other in the same component: {_named(graph, alone)}.")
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
    """Return a note if the Laplacian does not leave equal values alone."""
    if not normalized:
        return []
    fact = "The normalised Laplacian pulls values towards a multiple of √degree. "
    return [Message(fact, Parameter("laplacian", "combinatorial"), " pulls them towards each other.")]


def _named(graph: Graph, vertices: Ints) -> str:
    return listed([quoted(graph.labels[vertex]) for vertex in vertices.tolist()])
