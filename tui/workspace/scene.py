"""From a state to what it shows. The app's worker, the printer and saved files all come through here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tui import labs
from tui.charts.model import Chart, Panel
from tui.core.context import Context
from tui.core.lab import AnyResult, CursorAxis, Picture
from tui.core.params import Params, fields
from tui.core.state import AxisScale, State
from tui.workspace.compare import compared, difference


@dataclass(frozen=True)
class Scene:
    """All that the screen needs, and nothing that cannot cross between processes."""

    state: State
    view: str
    track: CursorAxis | None
    at: int
    picture: Picture
    summary: Mapping[str, Any]
    notes: Sequence[str]
    credit: str
    tables: Sequence[str]
    difference: str = ""  # from the pinned result


def result_of(lab: str, params: Params, context: Context) -> AnyResult:
    key = ("result", lab, params, _file_versions(params, context))
    return context.cached(key, lambda: labs.load(lab).run(params, context))


def _file_versions(params: Params, context: Context) -> tuple[tuple[int, int], ...]:
    """So that a file which was edited is read again."""
    versions = []
    for name, field in fields(type(params)).items():
        values = getattr(params, name) if field.many else [getattr(params, name)]
        for value in values if field.info.refers_to else ():
            if value and value not in field.info.options:
                file = value.rpartition(":")[0] if field.info.refers_to == "code" else value
                try:
                    stat = Path.stat(context.policy.locate(file))
                except (InputError, OSError):
                    continue  # the lab says what is wrong
                versions.append((stat.st_mtime_ns, stat.st_size))
    return tuple(versions)


def scene_of(
    state: State,
    result: AnyResult,
    context: Context,
    along: str | None = None,
    picture: Picture | None = None,
) -> Scene:
    """`along` names the track on which the cursor was set; on another it goes back to rest.

    A `picture` stands in for the view's own, while that is being refined.
    """
    view = labs.load(state.lab).view(state.view, state.params)
    track = view.cursor_axis(result) if view.cursor_axis else None
    if track is not None and (not len(track.values) or along not in (None, track.name)):
        state, track = replace(state, cursor=None), track if len(track.values) else None
    at = track.nearest(state.cursor) if track else 0
    picture = picture or view.draw(result, at, context)
    return Scene(
        state, view.name, track, at, picture, result.summary, result.notes, result.credit, list(result.tables)
    )


def finished(scene: Scene, context: Context) -> Scene:
    """The scene beside its pinned result, on the axis scale that was asked for."""
    state, picture, changed = scene.state, scene.picture, ""
    if state.pinned is not None:
        if all(view.name != scene.view for view in labs.load(state.lab).views_for(state.pinned)):
            changed = "The pinned result has no such view."
        else:
            then = replace(state, params=state.pinned, view=scene.view)
            along = scene.track.name if scene.track else None
            old = scene_of(then, result_of(state.lab, state.pinned, context), context, along).picture
            changed = difference(state.params, state.pinned, picture, old)
            picture = picture if state.pinned == state.params else compared(picture, old)
    panels = [_scaled(panel, state.scale) for panel in picture.panels]
    return replace(scene, picture=replace(picture, panels=panels), difference=changed)


def _scaled(panel: Panel, scale: AxisScale | None) -> Panel:
    if scale is None or not isinstance(panel, Chart):
        return panel
    side = "x" if panel.y.names else "y"  # the axis that carries the values
    axis, log = getattr(panel, side), scale == "log"
    # A log axis has room for the peaks that a linear one must clip.
    axis = replace(axis, log=log, high=None if log and not axis.log else axis.high)
    return replace(panel, **{side: axis})


def staged(state: State, context: Context) -> tuple[AnyResult, Scene]:
    labs.load(state.lab).view(state.view, state.params)  # a wrong view is refused before any work
    result = result_of(state.lab, state.params, context)
    return result, finished(scene_of(state, result, context), context)
