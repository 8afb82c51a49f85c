"""The graphs that have a name."""

from collections.abc import Callable
from dataclasses import dataclass

import graphs
from graphs.classics import CLASSICS
from tui.core.datasets import DATASETS


@dataclass(frozen=True)
class Recipe:
    make: Callable[..., graphs.Graph]
    takes: tuple[str, ...]  # the parameters that are its arguments
    about: str


FAMILIES = {
    "example": Recipe(graphs.example, (), "Six vertices and seven edges, to work by hand"),
    "path": Recipe(graphs.path, ("n",), "n vertices in a line: the eigenvectors are cosines"),
    "ring": Recipe(graphs.ring, ("n",), "n vertices in a circle: the eigenvalues come in pairs"),
    "hypercube": Recipe(graphs.hypercube, ("k",), "Strings of k bits, joined where they differ in one"),
    "complete": Recipe(graphs.complete, ("n",), "n vertices, every two of them joined"),
    "star": Recipe(graphs.star, ("n",), "One hub, joined to every other vertex"),
    "grid": Recipe(graphs.grid, ("n", "width"), "Rows and columns, like the pixels of an image"),
    "torus": Recipe(graphs.torus, ("n", "width"), "A grid whose rows and columns close into rings"),
    "tree": Recipe(graphs.tree, ("k",), "A binary tree with k levels below its root"),
    "barbell": Recipe(graphs.barbell, ("n",), "Two complete graphs and one bridge: a bottleneck"),
    "random": Recipe(graphs.random, ("n", "p", "seed"), "n vertices, each two joined with chance p"),
    "planted": Recipe(
        graphs.planted,
        ("n", "groups", "p", "q", "seed"),
        "Random groups, with edges by chance p within and q between",
    ),
}
# Every named graph, with a line that describes it.
ABOUT = {
    **{name: recipe.about for name, recipe in FAMILIES.items()},
    **{name: classic.about for name, classic in CLASSICS.items()},
    **{name: entry.title for name, entry in DATASETS.items() if entry.kind == "graph"},
}
NAMES = tuple(ABOUT)
