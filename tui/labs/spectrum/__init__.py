"""Declare the spectrum lab and its views: a graph and its Laplacian."""

from tui.core.lab import Companion, Lab, View
from tui.labs.graph.drawing import graph_files
from tui.labs.spectrum.display import eigenvalue_cursor
from tui.labs.spectrum.eigenvalue_views import draw_density, draw_values
from tui.labs.spectrum.eigenvector_views import (
    draw_graph,
    draw_plain,
    draw_wave,
    form_chart,
    plain_chart,
    shaded_chart,
    values_beside_graph,
)
from tui.labs.spectrum.form_view import draw_form, form_cursor
from tui.labs.spectrum.matrix_view import draw_matrices
from tui.labs.spectrum.params import SpectrumParams
from tui.labs.spectrum.run import run

_GRAPH = Companion("graph", shaded_chart)
_EIGENVALUES = Companion("eigenvalues", values_beside_graph, is_cause=False)
_EXTREME_VALUES = ("lambda2", "lambda2_before", "lambda_max")

LAB = Lab(
    "spectrum",
    params=SpectrumParams,
    run=run,
    views=[
        View(
            "values",
            "The eigenvalues, with their multiplicities",
            draw_values,
            eigenvalue_cursor,
            label="eigenvalues",
            companion=_GRAPH,
            summary=_EXTREME_VALUES,
        ),
        View(
            "graph",
            "The graph, coloured by an eigenvector",
            draw_graph,
            eigenvalue_cursor,
            label="eigenvector",
            companion=_EIGENVALUES,
            summary=_EXTREME_VALUES,
        ),
        View("drawing", "The graph, drawn plainly", draw_plain, label="plain graph", summary=()),
        View(
            "density",
            "How the eigenvalues are spread",
            draw_density,
            eigenvalue_cursor,
            summary=_EXTREME_VALUES,
        ),
        View(
            "wave",
            "An eigenvector along the vertices",
            draw_wave,
            eigenvalue_cursor,
            companion=_GRAPH,
            summary=(),
        ),
        View(
            "matrices",
            "The vertex and edge sets, with A, D and L",
            draw_matrices,
            companion=Companion("graph", plain_chart),
            summary=(),
        ),
        View(
            "form",
            "The quadratic form xᵀLx, edge by edge",
            draw_form,
            form_cursor,
            label="roughness",
            companion=Companion("graph", form_chart),
            summary=("lambda2", "quadratic_form", "rayleigh"),
        ),
    ],
    files=graph_files(),
)
