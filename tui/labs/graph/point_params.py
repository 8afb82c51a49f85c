"""The declarations of the parameters that turn points into a graph. GraphParams has them as fields."""

from typing import Any

from tui.core.params import Group, ParamInfo

POINT_GRAPH = Group("Joining the points")
COLUMNS = Group("Columns", folded=True)


def _is_point_set(params: Any) -> bool:
    return bool(params.is_point_set)


def _is_point_table(params: Any) -> bool:
    return bool(params.is_point_table)


def _has_radius(params: Any) -> bool:
    return _is_point_set(params) and params.similarity != "knn"


def _has_neighbors(params: Any) -> bool:
    """Whether neighbours are joined, or else set the default radius or the local scales."""
    return _is_point_set(params) and (params.similarity == "knn" or params.radius is None)


NOISE = ParamInfo(
    "The standard deviation of the noise added to each coordinate.",
    low=0,
    high=100,
    step=0.01,
    label="point noise",
)
POINTS = ParamInfo(
    "Read the file as a table with a point in each row, and join near points.", label="rows are points"
)
NEIGHBORS = ParamInfo(
    "How many of its nearest neighbours each point is joined to.",
    low=1,
    high=1000,
    step="round",
    label="neighbours",
    when=_has_neighbors,
    group=POINT_GRAPH,
)
SIMILARITY = ParamInfo(
    "knn joins nearest neighbours; epsilon, points within the radius; gaussian, every pair.",
    label="similarity",
    when=_is_point_set,
    group=POINT_GRAPH,
)
RADIUS = ParamInfo(
    "epsilon's greatest distance, or gaussian's width; auto follows from the neighbours.",
    low=1e-100,
    high=1e100,
    step="round",
    label="radius",
    when=_has_radius,
    group=POINT_GRAPH,
    start=0.3,
)
STANDARDIZE = ParamInfo(
    "Give each coordinate standard deviation 1; auto does so if their units seem to differ.",
    label="standardize",
    when=_is_point_set,
    group=POINT_GRAPH,
    format_2_default=False,
)
FEATURES = ParamInfo(
    "The coordinates, by name or from 1; auto takes the columns of measurements.",
    label="coordinates",
    when=_is_point_table,
    group=COLUMNS,
)
DROP = ParamInfo(
    "Columns that are no coordinates, by name or from 1.",
    label="leave out",
    when=_is_point_table,
    group=COLUMNS,
    unset="none",
)
ATTRIBUTE = ParamInfo(
    "The column of known groups, which is never a coordinate.",
    label="known groups",
    when=_is_point_table,
    group=COLUMNS,
)
