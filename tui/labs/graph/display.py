"""Format the symbols, notes and summary values that the three graph labs share."""

from collections.abc import Sequence

from engine.errors import Message, Parameter
from graphs.graph import Graph
from graphs.spectral.spectrum import Spectrum, component_count
from tui.formatting import subscript
from tui.labs.graph.params import GraphParams

_NO_WEIGHTS = Parameter("weights", False)


def eigenvalue_symbol(number: int, normalized: bool) -> str:
    """Return the symbol for eigenvalue `number`, from 1: λ₂ for L, or ν₂ if it is `normalized`."""
    return ("ν" if normalized else "λ") + subscript(number)


def matrix_name(normalized: bool) -> str:
    """Return the formula of the normalised or the combinatorial Laplacian."""
    return "D^−½ L D^−½" if normalized else "L = D − A"


def joined_labels(labels: Sequence[str]) -> str:
    """Join labels with commas, or with semicolons if the labels contain commas, as a grid's do."""
    separator = "; " if any("," in label for label in labels) else ", "
    return separator.join(labels)


def is_unedited(params: GraphParams) -> bool:
    """Return whether the parameters add and remove no edge or vertex."""
    return not (params.add or params.remove)


def is_named_graph(params: GraphParams) -> bool:
    """Return whether the graph is neither typed nor edited, so that switching to another loses no typing."""
    return is_unedited(params) and not params.edges


def graph_summary(spectrum: Spectrum) -> dict[str, int]:
    """Return the numbers of vertices, edges and components, for a summary."""
    return {"vertices": spectrum.graph.n, "edges": spectrum.graph.m, "components": component_count(spectrum)}


def graph_notes(graph: Graph) -> list[str]:
    """Return `graph.notes`. For a weighted graph, add how to ignore the weights unless a note says so."""
    notes = list(graph.notes)
    is_noted = any(isinstance(note, Message) and _NO_WEIGHTS in note.parts for note in notes)
    if graph.weights is not None and not is_noted:
        notes.append(Message("The edges have weights, and L uses them; ", _NO_WEIGHTS, " ignores them."))
    return notes
