"""Declare the parameters that specify a graph, which the three graph labs inherit."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import pydantic

from engine.errors import InputError, Message, Parameter
from graphs.classics import CLASSICS
from graphs.generators import FAMILIES
from graphs.laplacian import LaplacianKind
from graphs.points.shapes import SHAPES
from graphs.points.similarity import DEFAULT_NEIGHBORS, Similarity
from graphs.readwrite.common import Form
from tui.core.datasets import DATASETS
from tui.core.params import SEED, Group, ParamInfo, Params, fields

# This maps the name of each family, point set, classic network and data set to its description.
NAMED_GRAPHS = {
    **{name: family.description for name, family in FAMILIES.items()},
    **{name: shape.description for name, shape in SHAPES.items()},
    **{name: classic.description for name, classic in CLASSICS.items()},
    **{name: dataset.title for name, dataset in DATASETS.items() if dataset.kind == "graph"},
}

DEFAULT_POINTS = 300

GRAPH = Group("Graph")
EDITS = Group("Edits", folded=True)
READING = Group("Reading the file", folded=True)
DRAWING = Group("Layout and seed", folded=True)
POINT_GRAPH = Group("Joining the points")
COLUMNS = Group("Columns", folded=True)

# Together with `graph` and `seed`, these parameters determine the graph.
_GRAPH_FIELDS = (
    "n",
    "width",
    "k",
    "groups",
    "p",
    "q",
    "edges",
    "add",
    "remove",
    "columns",
    "airline",
    "read_as",
    "encoding",
    "weights",
    "largest_component",
    "points",
    "features",
    "drop",
    "noise",
    "similarity",
    "neighbors",
    "radius",
    "standardize",
    "attribute",
)
# These parameters apply to one particular source, so they are reset when the source changes.
_SOURCE_FIELDS = ("columns", "airline", "read_as", "encoding", "points", "features", "drop", "attribute")


def _is_point_set(params: "GraphParams") -> bool:
    return params.is_point_set


def _is_point_table(params: "GraphParams") -> bool:
    return params.is_point_table


def _has_radius(params: "GraphParams") -> bool:
    return _is_point_set(params) and params.similarity != "knn"


def _has_neighbors(params: "GraphParams") -> bool:
    """Return whether `neighbors` applies: it sets knn's edges, the default radius or local scales."""
    return _is_point_set(params) and (params.similarity == "knn" or params.radius is None)


def _family_takes(name: str) -> Callable[["GraphParams"], bool]:
    """Return a test of whether the graph's family or shape has the parameter `name`."""
    return lambda params: name in params.family_parameters


def _is_user_file(params: "GraphParams") -> bool:
    return params.graph not in NAMED_GRAPHS


def _is_graph_file(params: "GraphParams") -> bool:
    return _is_user_file(params) and not params.points


def _may_have_airlines(params: "GraphParams") -> bool:
    return params.graph == "flights" or (_is_graph_file(params) and bool(params.columns or params.airline))


def _may_have_weights(params: "GraphParams") -> bool:
    is_radius_graph = params.is_point_set and params.similarity == "epsilon"
    return not (params.is_family or is_radius_graph) or ":" in params.add


def _may_be_disconnected(params: "GraphParams") -> bool:
    return not params.is_family or "seed" in params.family_parameters


# A lab may declare the next parameters again, to give them its own default, group or dependents.
GRAPH_NAME = ParamInfo(
    "A family, a point set, a data set's name, or a file.",
    label="graph",
    group=GRAPH,
    options=NAMED_GRAPHS,
    refers_to="file",
    positional=True,
    dependents=("edges", "add", "remove", "radius", *_SOURCE_FIELDS),
)
SIZE = ParamInfo(
    f"How many vertices (per group in barbell and planted), grid rows, or points ({DEFAULT_POINTS} by "
    "default).",
    low=1,
    high=2_000_000,
    step="round",
    label="size n",
    when=_family_takes("n"),
    group=GRAPH,
)
LAPLACIAN = ParamInfo(
    "combinatorial is L = D − A; normalized is D^−½ L D^−½; random-walk is D⁻¹L.",
    label="Laplacian",
    group=GRAPH,
)
ADD = ParamInfo("Edges to add, like 1-3 2-4; 1-3:0.5 has a weight.", label="add", group=EDITS, unset="none")
REMOVE = ParamInfo(
    "Edges to remove, like 1-2; a single label removes that vertex.",
    label="remove",
    group=EDITS,
    unset="none",
)
TYPED_EDGES = ParamInfo(
    "Type a whole graph, like 1-2 1-5 2-3.",
    label="type edges",
    group=EDITS,
    unset="none",
    dependents=("graph", "add", "remove", *_SOURCE_FIELDS),
)
WEIGHTS = ParamInfo(
    "Use the edges' weights; otherwise each counts 1.",
    label="use weights",
    when=_may_have_weights,
    group=EDITS,
)
LARGEST_COMPONENT = ParamInfo(
    "Keep only the component with most vertices, before any edit.",
    label="largest only",
    when=_may_be_disconnected,
    group=EDITS,
)


class GraphParams(Params):
    """Hold the parameters of a graph: its source, its edits, its Laplacian and its layout."""

    graph: Annotated[str, GRAPH_NAME] = "example"
    n: Annotated[int, SIZE] = 12
    width: Annotated[
        int | None,
        ParamInfo(
            "Columns of a grid or torus.",
            low=1,
            high=2_000_000,
            step="round",
            label="columns",
            when=_family_takes("width"),
            group=GRAPH,
            unset="n",
            start=12,
        ),
    ] = None
    k: Annotated[
        int,
        ParamInfo(
            "A hypercube's dimension, or a tree's depth.",
            low=0,
            high=50,
            label="size k",
            when=_family_takes("k"),
            group=GRAPH,
        ),
    ] = 3
    groups: Annotated[
        int,
        ParamInfo(
            "How many communities are planted, or how many blobs.",
            low=1,
            high=1000,
            label="groups",
            when=_family_takes("groups"),
            group=GRAPH,
        ),
    ] = 3
    p: Annotated[
        float,
        ParamInfo(
            "The chance of each edge; in planted, of each edge within a group.",
            low=0,
            high=1,
            step=0.05,
            label="edge chance p",
            when=_family_takes("p"),
            group=GRAPH,
        ),
    ] = 0.6
    q: Annotated[
        float,
        ParamInfo(
            "The chance of each edge between groups.",
            low=0,
            high=1,
            step=0.01,
            label="chance across q",
            when=_family_takes("q"),
            group=GRAPH,
        ),
    ] = 0.02
    noise: Annotated[
        float,
        ParamInfo(
            "The standard deviation of the noise added to each coordinate.",
            low=0,
            high=100,
            step=0.01,
            label="point noise",
            when=_family_takes("noise"),
            group=GRAPH,
        ),
    ] = 0.05
    points: Annotated[
        bool,
        ParamInfo(
            "Read the file as a table with a point in each row, and join near points.",
            label="rows are points",
            when=_is_user_file,
            group=GRAPH,
        ),
    ] = False
    neighbors: Annotated[
        int,
        ParamInfo(
            "How many of its nearest neighbours each point is joined to.",
            low=1,
            high=1000,
            step="round",
            label="neighbours",
            when=_has_neighbors,
            group=POINT_GRAPH,
        ),
    ] = DEFAULT_NEIGHBORS
    similarity: Annotated[
        Similarity,
        ParamInfo(
            "knn joins nearest neighbours; epsilon, points within the radius; gaussian, every pair.",
            label="similarity",
            when=_is_point_set,
            group=POINT_GRAPH,
        ),
    ] = "knn"
    radius: Annotated[
        float | None,
        ParamInfo(
            "The greatest distance for epsilon, or the width for gaussian; auto uses the neighbours.",
            low=1e-100,
            high=1e100,
            step="round",
            label="radius",
            when=_has_radius,
            group=POINT_GRAPH,
            start=0.3,
        ),
    ] = None
    standardize: Annotated[
        bool | None,
        ParamInfo(
            "Give each coordinate standard deviation 1; auto does so if their units seem to differ.",
            label="standardize",
            when=_is_point_set,
            group=POINT_GRAPH,
            format_2_default=False,
        ),
    ] = None
    features: Annotated[
        tuple[str, ...],
        ParamInfo(
            "The coordinates, by name or position; auto takes the columns of measurements.",
            label="coordinates",
            when=_is_point_table,
            group=COLUMNS,
        ),
    ] = ()
    drop: Annotated[
        tuple[str, ...],
        ParamInfo(
            "Columns to leave out of the coordinates, by name or position.",
            label="leave out",
            when=_is_point_table,
            group=COLUMNS,
            unset="none",
        ),
    ] = ()
    attribute: Annotated[
        str,
        ParamInfo(
            "The column of known groups, which is never a coordinate.",
            label="known groups",
            when=_is_point_table,
            group=COLUMNS,
        ),
    ] = ""
    laplacian: Annotated[LaplacianKind, LAPLACIAN] = "combinatorial"
    add: Annotated[str, ADD] = ""
    remove: Annotated[str, REMOVE] = ""
    edges: Annotated[str, TYPED_EDGES] = ""
    weights: Annotated[bool, WEIGHTS] = True
    largest_component: Annotated[bool, LARGEST_COMPONENT] = False
    columns: Annotated[
        tuple[str, ...],
        ParamInfo(
            "The table's columns for the two ends and the weight: A B [W], by name or position.",
            label="edge columns",
            when=_is_graph_file,
            group=READING,
        ),
    ] = ()
    airline: Annotated[
        str,
        ParamInfo(
            "Keep one airline's routes, by its code, such as VX.",
            label="airline",
            when=_may_have_airlines,
            group=READING,
            unset="all",
        ),
    ] = ""
    read_as: Annotated[
        Form | None,
        ParamInfo(
            "How to read the file's rows, if the guess is wrong.",
            label="read as",
            when=_is_graph_file,
            group=READING,
        ),
    ] = None
    encoding: Annotated[
        str,
        ParamInfo(
            "For a text file that is not Unicode or Windows-1252, such as cp1251 or shift_jis.",
            label="encoding",
            when=_is_user_file,
            group=READING,
        ),
    ] = ""
    layout: Annotated[
        Literal["auto", "natural", "spectral", "spring", "given"],
        ParamInfo(
            "Where vertices go: a family's usual places, at (v₂, v₃), by forces, or the data's coordinates.",
            label="layout",
            group=DRAWING,
        ),
    ] = "auto"
    seed: Annotated[int, replace(SEED, group=DRAWING)] = 0

    @property
    def normalized(self) -> bool:
        """Return whether the Laplacian is normalized or random-walk, which have equal eigenvalues."""
        return self.laplacian != "combinatorial"

    @property
    def is_family(self) -> bool:
        """Return whether the graph is generated by a family, such as `ring`, and not typed or read."""
        return not self.edges and self.graph in FAMILIES

    @property
    def is_point_table(self) -> bool:
        """Return whether the graph is built from a table with a point in each row."""
        return self.points and _is_user_file(self)

    @property
    def is_point_set(self) -> bool:
        """Return whether the graph is built from points, either of a named shape or of a table."""
        return self.graph in SHAPES or self.is_point_table

    @property
    def attribute_columns(self) -> tuple[str, ...]:
        """Return the columns of a table of points that are vertex attributes, and so are not coordinates."""
        return (self.attribute,) if self.attribute else ()

    @property
    def family_parameters(self) -> tuple[str, ...]:
        """Return the names of the parameters of the graph's family or shape, or () for any other graph."""
        if self.graph in SHAPES:
            return SHAPES[self.graph].parameters
        return FAMILIES[self.graph].parameters if self.is_family else ()

    def shared(self) -> dict[str, Any]:
        """Return the parameter values with which another graph lab opens the same graph."""
        return {
            "graph": None if self.edges else self.graph,
            **{name: getattr(self, name) for name in _GRAPH_FIELDS},
            "seed": self.seed if "seed" in self.family_parameters else None,
        }

    def given(self) -> dict[str, Any]:
        """Return the values that differ from their defaults. The default of `n` depends on the graph."""
        values = super().given() | {"n": self.n}
        if self.n == self._default_size(self.graph):
            del values["n"]
        return {name: values[name] for name in fields(type(self)) if name in values}

    def changed(self, **values: Any) -> Self:
        """Return a validated copy with these values changed.

        Switching to or from a point shape resets `n`, because a family's 12 vertices are too few to show a
        shape.
        """
        graph = values.get("graph", self.graph)
        if self._default_size(graph) != self._default_size(self.graph):
            values = {"n": self._default_size(graph), **values}
        return super().changed(**values)

    @classmethod
    def _default_size(cls, graph: object) -> int:
        return DEFAULT_POINTS if str(graph).strip().lower() in SHAPES else int(fields(cls)["n"].default)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _add_default_size(cls, values: Any) -> Any:
        return {"n": cls._default_size(values.get("graph")), **values}

    @pydantic.field_validator("graph")
    @classmethod
    def _lowercase_known_name(cls, name: str) -> str:
        return name.strip().lower() if name.strip().lower() in NAMED_GRAPHS else name

    @pydantic.field_validator("edges", "add", "remove", "airline", "encoding", "attribute")
    @classmethod
    def _strip(cls, text: str) -> str:
        return text.strip()

    @pydantic.model_validator(mode="after")
    def _check_single_source(self) -> Self:
        if self.edges and self.graph != fields(type(self))["graph"].default:
            message = Message(
                f"The graph {self.graph} and ",
                Parameter("edges"),
                " each give a whole graph. Leave one out, or use ",
                Parameter("add"),
                ".",
            )
            raise InputError(message, "edges", "graph")
        return self
