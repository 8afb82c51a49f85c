"""From a state to what it shows. The app's worker, the printer and saved files all come through here."""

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
from tui.core.input_files import input_file_names
from tui.core.lab import AnyResult, CursorAxis, Explanation, Picture, View
from tui.core.messages import warnings_first, with_labels
from tui.core.params import Params, fields
from tui.core.policy import Policy
from tui.core.state import AxisScale, State, differences
from tui.formatting import value_text
from tui.lessons.placeholders import LiveValues, flag_corrected, screen_values, table_values
from tui.lessons.questions import Evaluate

COMPANION_WIDTH = 110  # columns; a narrower window shows one chart at a time
COMPANION_HEIGHT = 36  # rows, from which a companion stands above tables
SMALL_TABLE = 8  # rows; a longer table needs the room itself


def compared(now: Picture, then: Picture) -> Picture:
    """The two pictures as one: curves on the same axes overlaid, and anything else side by side."""
    pairs = list(zip(now.panels, then.panels, strict=False))
    if len(now.panels) == len(then.panels) and all(_same_axes(*pair) for pair in pairs):
        panels = [_overlaid(a, b) for a, b in pairs if isinstance(a, Chart) and isinstance(b, Chart)]
        return replace(now, panels=panels)
    before = [_titled_as_pinned(panel) for panel in _chief_panel(then)]
    return replace(now, panels=[*before, *_chief_panel(now)] if now.panels else [])


@dataclass(frozen=True)
class Scene:
    """All that the screen needs of a state's result, and nothing that cannot cross between processes."""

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
    difference: str = ""  # from the pinned result
    pinned_values: LiveValues = field(default_factory=dict)
    corrected: bool = False  # as in Result
    unaffected: Sequence[str] = ()  # as in Result
    # The view's companion chart, if it has one and was asked for, and whether that stands on the left.
    companion: Chart | None = None
    companion_is_cause: bool = True
    frames: int = 0  # of the view's animation

    @property
    def all_panels(self) -> Sequence[Panel]:
        """Return the picture's panels together with any companion, the cause before the effect."""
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
        """Return what a window of this size shows: both charts, or else the picture or its companion."""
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
        """What a lesson's {name} can stand for on this screen."""
        axis = self.cursor_axis
        cursor = None if axis is None else axis.values[axis.nearest(self.state.cursor)]
        values = screen_values(self.state.params, self.summary_by_name, self.picture.readout, cursor)
        pinned = {f"pinned.{name}": value for name, value in self.pinned_values.items()}
        values = table_values(self.table_heads) | values
        return (flag_corrected(values, self.unaffected) if self.corrected else values) | pinned

    def map_text(self, wording: Callable[[str], str]) -> "Scene":
        """The scene with every text that may mention a parameter written by a front end's `wording`."""
        picture = self.picture
        panels = [
            replace(panel, lines=list(map(wording, panel.lines))) if isinstance(panel, TextPanel) else panel
            for panel in picture.panels
        ]
        explanation = picture.explanation and Explanation(*map(wording, astuple(picture.explanation)))
        picture = replace(picture, panels=panels, sentence=wording(picture.sentence), explanation=explanation)
        notes = [
            Caution(wording(note)) if isinstance(note, Caution) else wording(note) for note in self.notes
        ]
        return replace(self, picture=picture, notes=notes)

    def with_labels(self) -> "Scene":
        """The scene as the app and reports word it."""
        return self.map_text(partial(with_labels, model=type(self.state.params)))


def result_and_scene(state: State, context: Context, *, companion: bool = False) -> tuple[AnyResult, Scene]:
    """Run the state's lab, unless the cache has its result, and draw its view, perhaps with its companion."""
    labs.load(state.lab).view(state.view, state.params)  # a wrong view is refused before any work
    result = run_lab(state.lab, state.params, context)
    return result, rescaled(with_pinned(build_scene(state, result, context, companion=companion), context))


def evaluator(context: Context) -> Evaluate:
    """The function from a state to its screen's values, with which lessons are filled in and marked."""
    return lambda state: result_and_scene(state, context)[1].live_values()


def file_versions(state: State, policy: Policy) -> frozenset[Hashable]:
    """Return the versions of the files that the state reads, which change whenever one of the files does."""
    names = (name for params in (state.params, state.pinned) if params for name in input_file_names(params))
    return frozenset(map(policy.version, names))


def run_lab(lab: str, params: Params, context: Context) -> AnyResult:
    """The lab's result, from the cache if neither the parameters nor their files have changed."""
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
    """The state's view of `result`, or of a `picture` that stands in while that view is being refined.

    `cursor_axis` names the axis on which the cursor was set. On another, it goes back to its default.
    `companion` asks for the view's companion chart too, and `frame` for one frame of its animation.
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
    """Draw the view's companion. One that is past a limit is left out, and does not cost the view itself."""
    try:
        return view.companion.draw(result, index, context) if view.companion else None
    except InputError:
        return None


def with_pinned(scene: Scene, context: Context) -> Scene:
    """The scene together with the same view of its pinned result, if it has one."""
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
        picture = compared(picture, pinned.picture)
        companion = compared_companion(companion, pinned.companion)
    return replace(
        scene,
        picture=picture,
        companion=companion,
        difference=difference(state.params, state.pinned, scene.picture, pinned.picture),
        pinned_values=pinned.live_values(),
    )


def rescaled(scene: Scene) -> Scene:
    """The scene with its charts on the axis scale that its state asks for."""
    panels = [_on_scale(panel, scene.state.scale) for panel in scene.picture.panels]
    return replace(scene, picture=replace(scene.picture, panels=panels))


def _on_scale(panel: Panel, scale: AxisScale | None) -> Panel:
    if scale is None or not isinstance(panel, Chart):
        return panel
    side = "x" if panel.y.names else "y"  # the axis that carries the values
    axis = getattr(panel, side)
    log = scale == "log"
    # A log axis has room for the peaks that a linear one must clip.
    high = None if log and not axis.log else axis.high
    return replace(panel, **{side: replace(axis, log=log, high=high)})


def compared_companion(now: Chart | None, then: Chart | None) -> Chart | None:
    """Return the current companion chart, over the pinned one's chief curves if they share their axes."""
    return _overlaid(now, then) if now and then and _same_axes(now, then) else now


def _chief_panel(picture: Picture) -> list[Panel]:
    """Return the first panel that is not optional, in a list that is empty if there is none."""
    return [panel for panel in picture.panels if not (isinstance(panel, Chart) and panel.optional)][:1]


def _titled_as_pinned(panel: Panel) -> Panel:
    if isinstance(panel, Chart) and isinstance(network := panel.frameless_layer, Network):
        panel = replace(panel, layers=[replace(network, toggle_edge=None)])
    return replace(panel, title=f"Pinned: {panel.title}")


def difference(now: Params, then: Params, new: Picture, old: Picture) -> str:
    """What was changed since pinning, and what that did to the values under the cursor."""
    known = fields(type(now))
    changes = [
        f"{known[name].label} " + " → ".join(display_text(known[name], getattr(p, name)) for p in (then, now))
        for name in differences(now, then)
    ]
    if not changes:
        return "Pinned. Now change a parameter to see both results."
    effects = [
        f"{name} {_brief(old.readout[name])} → {_brief(value)}"
        for name, value in new.readout.items()
        if name in old.readout and name not in new.on_request and _brief(old.readout[name]) != _brief(value)
    ]
    return f"Pinned → now: {', '.join(changes)}" + (f"; so {', '.join(effects[:4])}" if effects else "")


def _brief(value: object) -> str:
    return value_text(value, 3) if isinstance(value, Real) else value_text(value).split(" ± ")[0]


def _same_axes(now: Panel, then: Panel) -> bool:
    if not isinstance(now, Chart) or not isinstance(then, Chart):
        return False
    plain = not any(isinstance(layer, Network | Heatmap | Bars) for layer in (*now.layers, *then.layers))
    axes = ((now.x, then.x), (now.y, then.y))
    return plain and all((a.label, list(a.names)) == (b.label, list(b.names)) for a, b in axes)


def _overlaid(now: Chart, then: Chart) -> Chart:
    """The pinned chart's chief curves, dashed, behind the current ones."""
    lines = [layer for layer in then.layers if isinstance(layer, Line)]
    chief = [line for line in lines if line.label in (*now.compared, *then.compared)]
    chief = chief or [line for line in lines if line.style == "bold"] or lines
    pinned: list[Layer] = []
    for line in chief:
        colour = "sky" if len(chief) == 1 else line.colour
        pinned.append(replace(line, label=f"pinned {line.label}".strip(), colour=colour, style="dashed"))
    for layer in then.layers:
        if isinstance(layer, Points) and (layer.glyph == "mark" or not lines):
            pinned.append(Points("" if lines else "pinned", layer.x, layer.y, colour="sky", glyph="ring"))
    y = replace(
        now.y,
        high=max((high for high in (now.y.high, then.y.high) if high is not None), default=None),
        low=min((low for low in (now.y.low, then.y.low) if low is not None), default=None),
    )
    return replace(now, layers=[*pinned, *now.layers], y=y)
