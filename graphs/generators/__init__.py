"""Graphs that are made by a rule, drawn at random, typed in or edited.

Importing this package fills FAMILIES: each function marked with `@family` enters it.
"""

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
from graphs.generators.registry import FAMILIES

__all__ = [
    "FAMILIES",
    "barbell",
    "complete",
    "example",
    "grid",
    "hypercube",
    "path",
    "planted",
    "random",
    "ring",
    "star",
    "torus",
    "tree",
]
