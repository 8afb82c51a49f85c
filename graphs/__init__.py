"""Graphs, their Laplacians and their spectra."""

from graphs.families import barbell, complete, example, grid, hypercube, path, ring, star, torus, tree
from graphs.graph import Graph
from graphs.random_graphs import planted, random
from graphs.readwrite import read
from graphs.spectra import Spectrum, spectrum

__all__ = [
    "Graph",
    "Spectrum",
    "barbell",
    "complete",
    "example",
    "grid",
    "hypercube",
    "path",
    "planted",
    "random",
    "read",
    "ring",
    "spectrum",
    "star",
    "torus",
    "tree",
]
