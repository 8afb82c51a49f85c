"""The parameters that name a graph.

A lab puts its own fields in a subclass of Shape, and then inherits from GraphParams and that, in this
order. The panel so lists the graph and its size first, then the lab's own fields, then the rest.
"""

from collections.abc import Callable
from typing import Annotated, Literal, Self

import pydantic

from engine.errors import InputError
from tui.core.params import ParamInfo, Params, Seed, fields
from tui.labs.graph.catalogue import FAMILIES, NAMES


def takes(field: str) -> Callable[["GraphParams"], bool]:
    return lambda p: not p.edges and p.graph in FAMILIES and field in FAMILIES[p.graph].takes


def _own_file(p: "GraphParams") -> bool:
    return p.graph not in NAMES


def _not_a_family(p: "GraphParams") -> bool:
    return bool(p.edges) or p.graph not in FAMILIES


GraphName = Annotated[
    str,
    ParamInfo(
        "A family, a data set's name, or a file.",
        options=NAMES,
        refers_to="file",
        positional=True,
        dependents=("edges", "add", "remove", "columns", "airline"),
    ),
]
Size = Annotated[
    int,
    ParamInfo(
        "Vertices; in a grid or torus, rows; in a barbell or planted graph, vertices per group.",
        1,
        2_000_000,
        "round",
        when=takes("n"),
    ),
]
Kind = Annotated[
    Literal["combinatorial", "normalized"],
    ParamInfo("combinatorial: L = D − A. normalized: D^−½ L D^−½, whose eigenvalues lie from 0 to 2."),
]


class Shape(Params):
    graph: GraphName = "example"
    n: Size = 12
    width: Annotated[
        int | None,
        ParamInfo(
            "Columns of a grid or torus.", 1, 2_000_000, "round", when=takes("width"), unset="n", start=12
        ),
    ] = None
    k: Annotated[int, ParamInfo("A hypercube's dimension, or a tree's depth.", 0, 50, when=takes("k"))] = 3
    groups: Annotated[int, ParamInfo("How many communities are planted.", 1, 1000, when=takes("groups"))] = 3
    p: Annotated[
        float,
        ParamInfo("The chance of each edge; if planted, of one within a group.", 0, 1, 0.05, when=takes("p")),
    ] = 0.6
    q: Annotated[float, ParamInfo("The chance of each edge between groups.", 0, 1, 0.01, when=takes("q"))] = (
        0.02
    )


class GraphParams(Shape):
    laplacian: Kind = "combinatorial"
    layout: Annotated[
        Literal["auto", "natural", "spectral", "spring"],
        ParamInfo(
            "Where vertices are drawn: a family's usual places (else a circle), at (v₂, v₃), or by forces."
        ),
    ] = "auto"
    add: Annotated[str, ParamInfo("Edges to add, like 1-3 2-4; 1-3:0.5 has a weight.", unset="none")] = ""
    remove: Annotated[
        str, ParamInfo("Edges to remove, like 1-2; a vertex alone goes with its edges.", unset="none")
    ] = ""
    edges: Annotated[
        str,
        ParamInfo(
            "Type a whole graph, like 1-2 1-5 2-3.",
            label="type edges",
            unset="none",
            dependents=("graph", "add", "remove", "columns", "airline"),
        ),
    ] = ""
    columns: Annotated[
        tuple[str, ...],
        ParamInfo(
            "The table's columns for the two ends and the weight: A B [W], by name or from 1.", when=_own_file
        ),
    ] = ()
    airline: Annotated[
        str,
        ParamInfo(
            "Keep one airline's routes, by its code, such as VX.",
            when=lambda p: p.graph == "flights" or (_own_file(p) and bool(p.columns or p.airline)),
            unset="all",
        ),
    ] = ""
    weights: Annotated[
        bool,
        ParamInfo(
            "Use the edges' weights; otherwise each counts 1.",
            when=lambda p: _not_a_family(p) or ":" in p.add,
        ),
    ] = True
    largest_component: Annotated[
        bool,
        ParamInfo(
            "Keep only the component with most vertices, before any edit.",
            label="largest only",
            when=lambda p: _not_a_family(p) or takes("seed")(p),
        ),
    ] = False
    seed: Seed = 0

    @property
    def normalized(self) -> bool:
        return self.laplacian == "normalized"

    @pydantic.field_validator("graph")
    @classmethod
    def _name_in_any_case(cls, name: str) -> str:
        return name.strip().lower() if name.strip().lower() in NAMES else name

    @pydantic.field_validator("edges", "add", "remove", "airline")
    @classmethod
    def _trimmed(cls, text: str) -> str:
        return text.strip()

    @pydantic.model_validator(mode="after")
    def _one_graph(self) -> Self:
        if self.edges and self.graph != fields(type(self))["graph"].default:
            raise InputError(
                f"graph ({self.graph}) and edges each give a whole graph. Leave one out, or use --add.",
                "edges",
                "graph",
            )
        return self
