"""What the user has set up: each lab's state, the chosen parameter, undo, and the lesson in hand."""

from collections import deque
from dataclasses import dataclass, field, replace
from typing import Any

from engine.errors import InputError
from tui import labs
from tui.charts.model import Chart
from tui.core import editing
from tui.core.lab import AnyLab, View
from tui.core.params import Field, Params, fields
from tui.core.state import State
from tui.lessons.format import Lesson, Step
from tui.workspace.scene import Scene

UNDO_DEPTH = 200


@dataclass(frozen=True)
class Problem:
    message: str
    fields: tuple[str, ...] = ()


@dataclass
class Place:
    """One lab as the user left it."""

    state: State
    along: str | None = None  # the track on which the cursor was set
    scene: Scene | None = None  # the last good one
    chosen: str = ""  # the parameter
    draft: dict[str, Any] = field(default_factory=dict)  # values that conflict, kept until another gives way
    refusal: Problem | None = None  # of the last thing typed or stepped
    failure: Problem | None = None  # of the computation
    history: deque[State] = field(default_factory=lambda: deque(maxlen=UNDO_DEPTH))


class Desk:
    def __init__(self, state: State) -> None:
        self.places = {state.lab: Place(state)}
        self.place = self.places[state.lab]
        self.lesson: Lesson | None = None
        self.step_index = 0
        self.asking = False  # the lesson's question hides the chart

    @property
    def state(self) -> State:
        return self.place.state

    @property
    def lab(self) -> AnyLab:
        return labs.load(self.state.lab)

    @property
    def view(self) -> View[Any, Any]:
        return self.lab.view(self.state.view, self.state.params)

    @property
    def values(self) -> Params:
        """The parameters in the panel, which may conflict."""
        return self.state.params.model_copy(update=self.place.draft)

    @property
    def fields(self) -> list[Field]:
        values, problem = self.values, self.place.refusal or self.place.failure
        named = (*self.place.draft, *(problem.fields if problem else ()))
        return [
            field
            for field in fields(self.lab.params).values()
            if field.applies(values) or field.name in named
        ]

    @property
    def field(self) -> Field:
        shown = self.fields
        return next((field for field in shown if field.name == self.place.chosen), shown[0])

    @property
    def step(self) -> Step | None:
        return self.lesson.steps[self.step_index] if self.lesson else None

    def visit(self, lab: str) -> None:
        if lab not in self.places:
            self.places[lab] = Place(State(lab, labs.load(lab).params.parse({})))
        self.place = self.places[lab]
        self.asking = False

    def adopt(self, state: State) -> None:
        """Take a whole state, from a lesson or a teacher."""
        self.visit(state.lab)
        self._change(state)
        self.place.along = None

    def _change(self, state: State) -> None:
        place = self.place
        if (state.params, state.pinned) != (place.state.params, place.state.pinned):
            place.history.append(place.state)
        if all(view.name != state.view for view in self.lab.views_for(state.params)):
            state = replace(state, view=None)
        place.state, place.draft, place.refusal = state, {}, None

    def choose(self, direction: int) -> None:
        shown = self.fields
        self.place.chosen = shown[(shown.index(self.field) + direction) % len(shown)].name

    def nudge(self, direction: int) -> None:
        self.set(self.field, editing.stepped(self.field, getattr(self.values, self.field.name), direction))

    def enter(self, text: str) -> None:
        try:
            self.set(self.field, self.lab.params.parse_one(self.field.name, editing.read(self.field, text)))
        except InputError as error:
            self.place.refusal = Problem(str(error), (self.field.name,))

    def set(self, field: Field, value: Any) -> None:
        """Give a parameter a value that is valid by itself."""
        known = fields(self.lab.params)
        reset = field.info.dependents if value != getattr(self.values, field.name) else ()
        draft = {**self.place.draft, **{name: known[name].default for name in reset}, field.name: value}
        try:
            self._change(replace(self.state, params=self.state.params.changed(**draft)))
        except InputError as error:
            self.place.draft = draft
            self.place.refusal = Problem(str(error), (field.name, *error.fields))

    def reseed(self) -> None:
        seed = fields(self.lab.params)["seed"]
        self.set(seed, editing.stepped(seed, dict(self.values)["seed"], 1))

    def discard(self) -> bool:
        """Forget a refused value, if there is one."""
        had = self.place.refusal is not None
        self.place.draft, self.place.refusal = {}, None
        return had

    def undo(self) -> bool:
        if self.place.draft or not self.place.history:
            return self.discard()
        self.place.state, self.place.along, self.place.refusal = self.place.history.pop(), None, None
        return True

    def reset(self) -> None:
        self._change(State(self.state.lab, self.lab.params.parse({}), self.state.view))

    def pin(self) -> None:
        self._change(replace(self.state, pinned=None if self.state.pinned else self.state.params))

    def show(self, view: str) -> None:
        self.place.state = replace(self.state, view=view, scale=None)

    def turn(self, direction: int) -> None:
        views = self.lab.views_for(self.state.params)
        self.show(views[(views.index(self.view) + direction) % len(views)].name)

    def rescale(self) -> None:
        scene, scale = self.place.scene, self.state.scale
        if scale is None and scene is not None:
            charts = [panel for panel in scene.picture.panels if isinstance(panel, Chart)]
            scale = "log" if any((c.x if c.y.names else c.y).log for c in charts[:1]) else "linear"
        self.place.state = replace(self.state, scale="linear" if scale == "log" else "log")

    def move(self, steps: int = 0, to: float | None = None) -> None:
        """Move the cursor by `steps`, or to the place nearest a value."""
        track = self.place.scene.track if self.place.scene else None
        if track is not None:
            now = self.state.cursor if self.place.along in (None, track.name) else None
            at = min(max(track.nearest(now if to is None else to) + steps, 0), len(track.values) - 1)
            self.place.state, self.place.along = (
                replace(self.state, cursor=float(track.values[at])),
                track.name,
            )

    def arrived(self, asked: State, scene: Scene) -> None:
        place = self.places[asked.lab]
        place.scene, place.failure = scene, None
        if asked == place.state and scene.track is not None:
            place.state, place.along = replace(asked, cursor=scene.state.cursor), scene.track.name

    def teach(self, lesson: Lesson, index: int) -> None:
        self.lesson, self.step_index = lesson, index
        self.adopt(lesson.steps[index].state)
        self.asking = bool(lesson.steps[index].question)

    def leave_lesson(self) -> None:
        self.lesson, self.asking = None, False
