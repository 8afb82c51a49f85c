"""The spectrum lab: a graph and its Laplacian."""

from tui.core.lab import Lab, View
from tui.labs.graph.export import graph_files
from tui.labs.spectrum.eigenvalue_views import draw_density, draw_values
from tui.labs.spectrum.eigenvector_views import draw_graph, draw_wave
from tui.labs.spectrum.form_view import draw_form, form_cursor_axis
from tui.labs.spectrum.matrix_view import draw_matrices
from tui.labs.spectrum.params import SpectrumParams
from tui.labs.spectrum.run import cursor_axis, run_spectrum

LAB = Lab(
    "spectrum",
    params=SpectrumParams,
    run=run_spectrum,
    views=[
        View("graph", "The graph, coloured by an eigenvector", draw_graph, cursor_axis),
        View("values", "The eigenvalues, with their multiplicities", draw_values, cursor_axis),
        View("density", "How the eigenvalues are spread", draw_density, cursor_axis),
        View("wave", "An eigenvector along the vertices", draw_wave, cursor_axis),
        View("matrices", "The vertex and edge sets, with A, D and L", draw_matrices),
        View("form", "The quadratic form xᵀLx, edge by edge", draw_form, form_cursor_axis),
    ],
    files=graph_files(),
)
