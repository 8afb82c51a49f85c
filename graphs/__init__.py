"""Graphs, their Laplacians and their spectra, with clustering and smoothing by those."""

from graphs.clustering.clusters import cluster
from graphs.generators.families import (
    barbell,
    complete,
    example,
    grid,
    hypercube,
    path,
    ring,
    star,
    torus,
    tree,
)
from graphs.generators.random_graphs import planted, random
from graphs.graph import Graph
from graphs.laplacian import laplacian_matrix
from graphs.points.similarity import from_points
from graphs.readwrite import read, write
from graphs.smoothing import smooth
from graphs.spectral.spectrum import Spectrum, spectrum

__all__ = [
    "Graph",
    "Spectrum",
    "barbell",
    "cluster",
    "complete",
    "example",
    "from_points",
    "grid",
    "hypercube",
    "laplacian_matrix",
    "path",
    "planted",
    "random",
    "read",
    "ring",
    "smooth",
    "spectrum",
    "star",
    "torus",
    "tree",
    "write",
]
