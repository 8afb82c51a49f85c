"""Saving a graph lab's graph for Gephi, as it is drawn."""

from collections.abc import Callable
from functools import partial

from engine.arrays import Ints
from graphs.readwrite.writing import SUFFIXES, file_content
from tui.core.context import Context
from tui.core.lab import AnyResult
from tui.labs.graph.drawing import has_positions, vertex_positions

ClustersOf = Callable[[AnyResult], Ints]


def graph_files(clusters: ClustersOf | None = None) -> dict[str, Callable[[AnyResult, Context], bytes]]:
    """The `files` of a lab whose result has `data.chosen`. `clusters` gives each vertex's cluster."""
    return {suffix: partial(_graph_file, suffix, clusters) for suffix in SUFFIXES}


def _graph_file(suffix: str, clusters: ClustersOf | None, result: AnyResult, context: Context) -> bytes:
    chosen = result.data.chosen
    params = result.params
    positions = vertex_positions(chosen, params, context) if has_positions(chosen, params) else None
    assignment = clusters(result) if clusters else None
    return file_content(chosen.graph, suffix, positions=positions, clusters=assignment)
