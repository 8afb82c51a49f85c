"""Compute the Scene that a state shows: run the lab, draw the view, and compare it with a pinned result.

The app's worker, printed output and saved files all use this module.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from numbers import Real
from typing import Any

from engine.errors import Caution, InputError
from engine.threads import one_thread_unless_large
from tui import labs
from tui.charts.model import Bars, Chart, Columns, Heatmap, Layer, Line, Network, Panel, Points, TextPanel
from tui.core.context import Context
from tui.core.editing import display_text
from tui.core.input_files import input_file_names, state_file_names
from tui.core.lab import AnyResult, CursorAxis, Explanation, Picture, View
from tui.core.messages import warnings_first, with_labels
from tui.core.params import Params, fields
from tui.core.policy import Policy
from tui.core.state import AxisScale, State, differences
from tui.formatting import value_text
from tui.lessons.placeholders import LiveValues, flag_corrected, screen_values, table_values
from tui.lessons.questions import Evaluate

COMPANION_WIDTH = 110  # columns; a narrower window shows one chart at a time
COMPANION_HEIGHT = 36  # rows, from which a companion is drawn above tables
SMALL_TABLE = 8  # rows; a longer table needs the room itself


@dataclass(frozen=True)
class Scene:
    """Hold everything that the screen shows of a state's result, in a form that can be pickled."""

    state: State
    view: str
    cursor_axis: CursorAxis | None
    picture: Picture
    summary: Sequence[tuple[str, Any]]  # labels and values
    notes: Sequence[str]  # warnings first
    credit: str
    tables: Sequence[tuple[str, str]]  # names and labels
    summary_by_name: Mapping[str, Any]
    table_heads: Mapping[str, Columns]  # the cells that a lesson can name
    difference: str = ""  # a sentence on how this differs from the pinned result
    pinned_values: LiveValues = field(default_factory=dict)
    corrected: bool = False  # as in Result
    unaffected: Sequence[str] = ()  # as in Result
    # The view's companion chart, if it has one and was asked for, and whether it is on the left.
    companion: Chart | None = None
    companion_is_cause: bool = True
    frames: int = 0  # the number of frames in the view's animation

    @property
    def all_panels(self) -> Sequence[Panel]:
        """Return the picture's panels and the view's companion (its second chart), the cause on the left."""
        panels = self.picture.panels
        if self.companion is None or not panels:
            return panels
        return [self.companion, *panels] if self.companion_is_cause else [*panels, self.companion]

    def has_room_for_both(self, width: int, height: int) -> bool:
        """Return whether a window of this size shows the companion beside a chart, or above small tables."""
        panels = self.picture.panels
        if width < COMPANION_WIDTH or not panels:
            return False
        if len(texts := [panel for panel in panels if isinstance(panel, TextPanel)]) == len(panels):
            columns = [column for panel in texts for column in panel.table.values()]
            return height >= COMPANION_HEIGHT and all(len(column) <= SMALL_TABLE for column in columns)
        return len(panels) == 1 and isinstance(panels[0], Chart)

    def panels_for(self, width: int, height: int, *, is_swapped: bool = False) -> Sequence[Panel]:
        """Return the panels that a window of this size shows.

        If the picture and its companion chart do not both fit, `is_swapped` selects the companion.
        """
        if self.has_room_for_both(width, height):
            return self.all_panels
        return (
            [self.companion] if is_swapped and self.companion and self.picture.panels else self.picture.panels
        )

    @property
    def readout(self) -> dict[str, Any]:
        """Return the values at the cursor that are shown without being asked for."""
        return {
            name: value for name, value in self.picture.readout.items() if name not in self.picture.on_request
        }

    def live_values(self) -> LiveValues:
        """Return the value of each {placeholder} that a lesson's text can use with this scene."""
        axis = self.cursor_axis
        cursor = None if axis is None else axis.values[axis.nearest(self.state.cursor)]
        values = screen_values(self.state.params, self.summary_by_name, self.picture.readout, cursor)
        pinned = {f"pinned.{name}": value for name, value in self.pinned_values.items()}
        values = table_values(self.table_heads) | values
        return (flag_corrected(values, self.unaffected) if self.corrected else values) | pinned

    def map_text(self, format_text: Callable[[str], str]) -> "Scene":
        """Return a copy with `format_text` applied to every text that may mention a parameter."""
        picture = self.picture
        panels = [
            replace(panel, lines=list(map(format_text, panel.lines)))
            if isinstance(panel, TextPanel)
            else panel
            for panel in picture.panels
        ]
        explanation = picture.explanation and Explanation(*map(format_text, astuple(picture.explanation)))
        picture = replace(
            picture, panels=panels, sentence=format_text(picture.sentence), explanation=explanation
        )
        notes = [
            Caution(format_text(note)) if isinstance(note, Caution) else format_text(note)
            for note in self.notes
        ]
        return replace(self, picture=picture, notes=notes)

    def with_labels(self) -> "Scene":
        """Return a copy whose texts name parameters by their panel labels, as the app and reports do."""
        return self.map_text(partial(with_labels, model=type(self.state.params)))


def result_and_scene(state: State, context: Context, *, companion: bool = False) -> tuple[AnyResult, Scene]:
    """Return the state's result, from the cache if possible, and its finished scene.

    `companion` asks for the view's second chart too.
    """
    labs.load(state.lab).view(state.view, state.params)  # a wrong view is refused before any work
    result = run_lab(state.lab, state.params, context)
    return result, rescaled(with_pinned(build_scene(state, result, context, companion=companion), context))


def evaluator(context: Context) -> Evaluate:
    """Return a function from a state to its placeholder values, for filling in and marking lessons."""
    return lambda state: result_and_scene(state, context)[1].live_values()


def file_versions(state: State, policy: Policy) -> frozenset[Hashable]:
    """Return a cache key that changes whenever a file that the state reads changes.

    `policy` resolves the files' names to paths.
    """
    return frozenset(map(policy.version, state_file_names(state)))


def run_lab(lab: str, params: Params, context: Context) -> AnyResult:
    """Return the named lab's result, from the cache if neither the parameters nor their files have
    changed.
    """
    key = ("result", lab, params, tuple(map(context.policy.version, input_file_names(params))))
    run = labs.load(lab).run
    with one_thread_unless_large():
        return context.cached(key, lambda: run(params, context))


@one_thread_unless_large()
def build_scene(
    state: State,
    result: AnyResult,
    context: Context,
    *,
    cursor_axis: str | None = None,
    picture: Picture | None = None,
    companion: bool = False,
    frame: int | None = None,
) -> Scene:
    """Return the state's view of `result`, without the pinned result or the state's axis scale.

    `cursor_axis` names the axis on which the cursor was set. If the view has another axis, the cursor is
    reset. A provisional `picture` is used in place of drawing the view. `companion` asks for the view's
    second chart too, and `frame` for one frame of its animation.
    """
    view = labs.load(state.lab).view(state.view, state.params)
    axis = view.cursor_axis(result) if view.cursor_axis else None
    if axis is not None and cursor_axis not in (None, axis.name):
        state = replace(state, cursor=None)
    if axis is not None and not len(axis.values):
        state = replace(state, cursor=None)
        axis = None
    index = axis.nearest(state.cursor) if axis else 0
    frames = view.animation.frames(result) if view.animation else 0
    if picture is None and view.animation and frame is not None and frame < frames:
        picture = view.animation.draw(result, index, frame, context)
    picture = picture or view.draw(result, index, context)
    return Scene(
        state,
        view=view.name,
        cursor_axis=axis,
        picture=picture,
        summary=[(result.label(name), value) for name, value in result.summary.items()],
        notes=warnings_first(result.notes),
        credit=result.credit,
        tables=[(name, result.label(name)) for name in result.tables],
        summary_by_name=result.summary,
        table_heads=result.table_heads,
        corrected=result.corrected or picture.corrected,
        unaffected=result.unaffected,
        companion=_companion_chart(view, result, index, context) if companion else None,
        companion_is_cause=view.companion is None or view.companion.is_cause,
        frames=frames,
    )


def _companion_chart(view: View[Any, Any], result: AnyResult, index: int, context: Context) -> Chart | None:
    """Return the view's second chart for the cursor at `index`, or None if it has none.

    A chart that exceeds a limit also gives None, so that the view itself is still shown.
    """
    try:
        return view.companion.draw(result, index, context) if view.companion else None
    except InputError:
        return None


def with_pinned(scene: Scene, context: Context) -> Scene:
    """Return the scene combined with the same view of its pinned parameters, or unchanged if there are none.

    Pinned parameters are earlier values that the user has saved, to compare later results with.
    """
    state = scene.state
    if state.pinned is None:
        return scene
    if all(view.name != scene.view for view in labs.load(state.lab).views_for(state.pinned)):
        return replace(scene, difference="The pinned result has no such view.")
    pinned = build_scene(
        replace(state, params=state.pinned, view=scene.view),
        run_lab(state.lab, state.pinned, context),
        context,
        cursor_axis=scene.cursor_axis.name if scene.cursor_axis else None,
        companion=scene.companion is not None,
    )
    picture, companion = scene.picture, scene.companion
    if state.pinned != state.params:
        picture = _compare_pictures(picture, pinned.picture)
        if companion and pinned.companion and _same_axes(companion, pinned.companion):
            companion = _overlay(companion, pinned.companion)
    return replace(
        scene,
        picture=picture,
        companion=companion,
        difference=_describe_difference(state.params, state.pinned, scene.picture, pinned.picture),
        pinned_values=pinned.live_values(),
    )


def rescaled(scene: Scene) -> Scene:
    """Return the scene with its charts on the linear or log scale that its state asks for."""
    panels = [_with_scale(panel, scene.state.scale) for panel in scene.picture.panels]
    return replace(scene, picture=replace(scene.picture, panels=panels))


def _with_scale(panel: Panel, scale: AxisScale | None) -> Panel:
    """Return the panel with its value axis on the given scale. Text panels are returned unchanged."""
    if scale is None or not isinstance(panel, Chart):
        return panel
    side = "x" if panel.y.names else "y"  # the axis that carries the values
    axis = getattr(panel, side)
    log = scale == "log"
    # A log axis has room for the peaks that a linear one must clip.
    high = None if log and not axis.log else axis.high
    return replace(panel, **{side: replace(axis, log=log, high=high)})


def _compare_pictures(current: Picture, pinned: Picture) -> Picture:
    """Combine two pictures, overlaid if their charts have the same axes and otherwise side by side."""
    pairs = list(zip(current.panels, pinned.panels, strict=False))
    if len(current.panels) == len(pinned.panels) and all(_same_axes(*pair) for pair in pairs):
        panels = [_overlay(a, b) for a, b in pairs if isinstance(a, Chart) and isinstance(b, Chart)]
        return replace(current, panels=panels)
    before = [_titled_as_pinned(panel) for panel in _main_panel(pinned)]
    return replace(current, panels=[*before, *_main_panel(current)] if current.panels else [])


def _main_panel(picture: Picture) -> list[Panel]:
    """Return the first panel that is not optional, in a list that is empty if there is none."""
    return [panel for panel in picture.panels if not (isinstance(panel, Chart) and panel.optional)][:1]


def _titled_as_pinned(panel: Panel) -> Panel:
    """Return the panel with a title that marks it as pinned, and with graph editing switched off."""
    if isinstance(panel, Chart) and isinstance(network := panel.frameless_layer, Network):
        panel = replace(panel, layers=[replace(network, toggle_edge=None)])
    return replace(panel, title=f"Pinned: {panel.title}")


def _describe_difference(current: Params, pinned: Params, new: Picture, old: Picture) -> str:
    """Return a sentence on the parameters changed since pinning, and their effect on the read-out.

    `new` and `old` are the pictures of the `current` and the `pinned` parameters.
    """
    known = fields(type(current))
    changes = [
        f"{known[name].label} "
        + " → ".join(display_text(known[name], getattr(p, name)) for p in (pinned, current))
        for name in differences(current, pinned)
    ]
    if not changes:
        return "Pinned. Now change a parameter to see both results."
    effects = [
        f"{name} {_short_text(old.readout[name])} → {_short_text(value)}"
        for name, value in new.readout.items()
        if name in old.readout
        and name not in new.on_request
        and _short_text(old.readout[name]) != _short_text(value)
    ]
    return f"Pinned → now: {', '.join(changes)}" + (f"; so {', '.join(effects[:4])}" if effects else "")


def _short_text(value: object) -> str:
    """Format a read-out value to three digits, without its standard error."""
    return value_text(value, 3) if isinstance(value, Real) else value_text(value).split(" ± ")[0]


def _same_axes(current: Panel, pinned: Panel) -> bool:
    """Return whether two panels are charts of curves or points on the same axes, and so can be overlaid."""
    if not isinstance(current, Chart) or not isinstance(pinned, Chart):
        return False
    plain = not any(
        isinstance(layer, Network | Heatmap | Bars) for layer in (*current.layers, *pinned.layers)
    )
    axes = ((current.x, pinned.x), (current.y, pinned.y))
    return plain and all((a.label, list(a.names)) == (b.label, list(b.names)) for a, b in axes)


def _overlay(current: Chart, pinned: Chart) -> Chart:
    """Return the current chart with the pinned chart's main curves drawn dashed behind it."""
    lines = [layer for layer in pinned.layers if isinstance(layer, Line)]
    main = [line for line in lines if line.label in (*current.compared, *pinned.compared)]
    main = main or [line for line in lines if line.style == "bold"] or lines
    behind: list[Layer] = []
    for line in main:
        colour = "sky" if len(main) == 1 else line.colour
        behind.append(replace(line, label=f"pinned {line.label}".strip(), colour=colour, style="dashed"))
    for layer in pinned.layers:
        if isinstance(layer, Points) and (layer.glyph == "mark" or not lines):
            behind.append(Points("" if lines else "pinned", layer.x, layer.y, colour="sky", glyph="ring"))
    y = replace(
        current.y,
        high=max((high for high in (current.y.high, pinned.y.high) if high is not None), default=None),
        low=min((low for low in (current.y.low, pinned.y.low) if low is not None), default=None),
    )
    return replace(current, layers=[*behind, *current.layers], y=y)
