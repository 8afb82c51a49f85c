"""Describe what a view draws, as plain data. Values that are NaN or infinite are left out of the drawing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Numbers = Sequence[float] | NDArray[Any]
# Columns of equal length, by name. Cells are numbers, text, booleans or None.
Columns = Mapping[str, Sequence[Any] | NDArray[Any]]

# Each theme gives these its own shades. "plain" is the colour of text, and "dim" that of a faded series.
Colour = Literal["orange", "blue", "green", "purple", "red", "sky", "yellow", "plain", "grey", "dim"]
COLOUR_CYCLE: tuple[Colour, ...] = ("blue", "orange", "green", "purple", "red", "sky", "yellow", "plain")


@dataclass(frozen=True)
class Axis:
    """Describe the label, scale and limits of one axis of a chart."""

    label: str = ""
    _: KW_ONLY
    log: bool = False
    base: Literal[2, 10] = 10  # of a log axis's ticks
    reverse: bool = False
    low: float | None = None  # None fits the data; data past a limit is clipped
    high: float | None = None
    integer: bool = False  # ticks on whole numbers only
    names: Sequence[str] = ()  # categories, at 0, 1, 2, …


@dataclass(frozen=True)
class Line:
    """Describe a curve. Like every layer, it stays out of the legend if its label is empty.

    The "bold" curve is the main curve, and is drawn on top. A "faint" curve lies behind all others.
    """

    label: str
    x: Numbers
    y: Numbers
    _: KW_ONLY
    colour: Colour
    style: Literal["solid", "bold", "dashed", "faint"] = "solid"
    decorative: bool = False  # it only leads the eye to other layers, so tables leave it out
    error: Numbers | None = None  # half the height of an error bar at each point; a few of them are drawn


@dataclass(frozen=True)
class Points:
    """Describe separate points, with optional error bars."""

    label: str
    x: Numbers
    y: Numbers
    _: KW_ONLY
    colour: Colour
    glyph: Literal["dot", "ring", "cross", "mark"] = "dot"  # "mark" singles out one point, such as a minimum
    error: Numbers | None = None  # half the length of each error bar
    horizontal: bool = False  # whether the error is that of x


@dataclass(frozen=True)
class CurveSet:
    """Describe many faint curves behind the other layers. `x` is (points,), and `y` is (curves, points).

    A terminal draws only the first curves, as many as it has room for. A saved figure has them all.
    """

    label: str
    x: NDArray[Any]
    y: NDArray[Any]
    _: KW_ONLY
    colour: Colour
    most: int | None = None  # how many a terminal draws, whatever its room


@dataclass(frozen=True)
class Band:
    """Describe a faint area between two curves, such as the spread of many fits."""

    label: str
    x: Numbers
    low: Numbers
    high: Numbers
    _: KW_ONLY
    colour: Colour


@dataclass(frozen=True)
class Region:
    """Describe a lightly filled convex polygon with an outline. `x` and `y` are its corners, in order."""

    label: str
    x: Numbers
    y: Numbers
    _: KW_ONLY
    colour: Colour


@dataclass(frozen=True)
class Bars:
    """Describe bars, one of each `length`, centred on the positions in `at`."""

    label: str
    at: Numbers
    length: Numbers
    _: KW_ONLY
    colour: Colour
    start: Numbers | None = None  # where each bar begins, to stack it on another layer
    width: float = 0.8
    horizontal: bool = False


@dataclass(frozen=True)
class Rule:
    """Describe a straight line across the chart, where the named axis has the given value."""

    label: str
    axis: Literal["x", "y"]
    value: float
    _: KW_ONLY
    colour: Colour = "grey"


@dataclass(frozen=True)
class Network:
    """Describe a drawn graph. Vertices are shaded by signed `values`, or coloured and shaped by `groups`."""

    label: str  # what the values or groups are
    positions: NDArray[Any]  # (vertices, 2)
    edges: NDArray[Any]  # (edges, 2) indices
    _: KW_ONLY
    values: NDArray[Any] | None = None  # NaN for a vertex that has none
    centre: float = 0.0  # the value between the two colours
    scale: float | None = None  # from the centre to the deepest shade, to share it between charts
    groups: NDArray[Any] | None = None  # whole numbers from 0, shown from 1
    names: Sequence[str] = ()
    labelled: bool = True  # whether names are drawn where they fit; the table has them either way
    marked: NDArray[Any] = field(default_factory=lambda: np.empty((0, 2), int))  # edges that stand out
    marked_label: str = ""
    edges_name: str = "edges"  # for a remark that counts `edges`, if those are only some of the graph's
    elastic: bool = False  # whether the drawing's proportions mean nothing, so that a terminal may stretch it
    # If set, a click on two vertices adds or removes their edge. It is called with their names and whether
    # they are joined now, and returns the parameters to change. It must be small, and possible to pickle.
    toggle_edge: Callable[[str, str, bool], Mapping[str, Any]] | None = None


@dataclass(frozen=True)
class Heatmap:
    """Describe a matrix, drawn with its first row on top and shaded by the sign and size of each entry."""

    label: str
    values: NDArray[Any]


Layer = Line | Points | CurveSet | Band | Region | Bars | Rule | Network | Heatmap


@dataclass(frozen=True)
class Chart:
    """Describe layers on a pair of axes, later layers on top, or else one Network or Heatmap without axes."""

    title: str
    layers: Sequence[Layer]
    _: KW_ONLY
    x: Axis = Axis()
    y: Axis = Axis()
    cursor: float | None = None  # on the x axis; a click on such a chart moves the cursor
    square: bool = False  # a unit is as long across as it is up
    optional: bool = False  # a terminal leaves it out unless all of the picture's charts fit side by side
    # The labels of the curves that are kept, dashed, when this chart is pinned. By default, the bold ones.
    compared: Sequence[str] = ()

    @property
    def frameless_layer(self) -> Network | Heatmap | None:
        """Return the Network or Heatmap that fills the chart without axes, or None if there is none."""
        return next((layer for layer in self.layers if isinstance(layer, Network | Heatmap)), None)


@dataclass(frozen=True)
class TextPanel:
    """Describe a table, a few lines of text above it, or both."""

    title: str
    table: Columns = field(default_factory=dict)
    lines: Sequence[str] = ()
    is_matrix: bool = False  # the table's first column names the rows; it is ruled off, and zeros are dim


Panel = Chart | TextPanel
