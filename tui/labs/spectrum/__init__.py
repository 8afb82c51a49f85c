"""A graph and its Laplacian."""

from tui.core.lab import Lab, View
from tui.labs.spectrum import eigenvalues, eigenvectors, matrices
from tui.labs.spectrum.params import SpectrumParams
from tui.labs.spectrum.study import run, track

LAB = Lab(
    "spectrum",
    SpectrumParams,
    run,
    [
        View("graph", "The graph, coloured by an eigenvector", eigenvectors.on_graph, track),
        View("values", "The eigenvalues, with their multiplicities", eigenvalues.in_order, track),
        View("density", "How the eigenvalues are spread", eigenvalues.density, track),
        View("wave", "An eigenvector along the vertices", eigenvectors.as_wave, track),
        View("matrices", "The vertex and edge sets, with A, D and L", matrices.written_out),
    ],
)
