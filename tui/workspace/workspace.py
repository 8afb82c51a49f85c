"""Hold what the user has set up: each lab's state and undo history, the shared graph and the open lesson."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from engine.errors import InputError
from tui import labs
from tui.charts.model import Chart
from tui.core import editing
from tui.core.lab import AnyLab, View
from tui.core.params import Field, Params, fields
from tui.core.state import State
from tui.lessons.attempt import Attempt
from tui.workspace.browsing import RecentValues
from tui.workspace.drafts import Drafts
from tui.workspace.open_lesson import Caption, OpenLesson
from tui.workspace.request import Request
from tui.workspace.scene import Scene

UNDO_DEPTH = 200


@dataclass(frozen=True)
class Failure:
    """Hold the reason why a value was rejected or a computation failed, and the parameters at fault."""

    message: str
    fields: tuple[str, ...] = ()


@dataclass(frozen=True)
class ResumePoint:
    """Hold a user's position: the state on screen, and the file and step index of any open lesson."""

    state: State
    lesson: str | None = None
    step: int = 0


@dataclass
class LabState:
    """Hold one lab's state, last scene, errors and undo history, as the user left them."""

    state: State
    cursor_axis: str | None = None  # the name of the axis on which the cursor was set
    scene: Scene | None = None  # the last scene that was computed without a failure
    draft: dict[str, Any] = field(default_factory=dict)  # values that conflict, until an edit resolves that
    refusal: Failure | None = None  # why the last value entered was rejected
    failure: Failure | None = None  # why the last computation failed
    history: deque[State] = field(default_factory=lambda: deque(maxlen=UNDO_DEPTH))


class Workspace:
    """Hold the state of every visited lab and the open lesson. Each public method is one user action."""

    def __init__(self, request: Request) -> None:
        state = request.state
        self.files_read = request.files_read()
        self.labs = {state.lab: LabState(state)}
        self.current = self.labs[state.lab]
        self.lesson: OpenLesson | None = None
        self.asked_about: Params | None = None  # the presenter's parameters, while their question is open
        self.caption: Caption | None = None  # the presenter's lesson text, while the user follows them
        self.student: str | None = None  # once named, they are the student of every lesson that is opened
        account = request.policy.account
        self.login_name = account.name if account else ""  # in a class, variants may follow an older spelling
        self.answers_files: dict[str, str] = {}  # by the lesson's file
        self.drafts = Drafts()
        self.has_outside_form = False  # whether the class's page takes answers, in place of the answer panel
        self._report = state.report  # the report's settings apply to every lab and step
        self._scene_before_step: Scene | None = None
        self._recent = RecentValues(request.policy)
        # The graph that the user chose, and the labs that have it. Until there is one, each has its own.
        self._shared_graph: dict[str, Any] = {}
        self._labs_with_graph: set[str] = set()
        given = state.params.given().keys() - {"seed"}
        if request.attempt is None and given & state.params.shared().keys():
            self._share_graph()
        if request.attempt is not None:
            self.open_lesson(request.attempt, request.step or 0)
            self.current.state = state  # with the command's flags
            self.current.history.clear()

    @property
    def state(self) -> State:
        """Return the current lab's state."""
        return self.current.state

    @property
    def resume_point(self) -> ResumePoint:
        """Return the state and lesson step from which the user could resume later."""
        if self.lesson is None:
            return ResumePoint(self.state)
        return ResumePoint(self.state, self.lesson.attempt.lesson.file, self.lesson.index)

    @property
    def lab(self) -> AnyLab:
        """Return the current lab."""
        return labs.load(self.state.lab)

    @property
    def view(self) -> View[Any, Any]:
        """Return the current view."""
        return self.lab.view(self.state.view, self.state.params)

    @property
    def values(self) -> Params:
        """Return the parameters as the panel shows them, including conflicting values that are not in
        effect.
        """
        return self.state.params.model_copy(update=self.current.draft)

    @property
    def error(self) -> Failure | None:
        """Return the last rejected value's error, or else the last computation's, or None."""
        return self.current.refusal or self.current.failure

    @property
    def fields(self) -> list[Field]:
        """Return the parameters to list in the panel: those that have an effect, or that an error names."""
        values = self.values
        named = (*self.current.draft, *(self.error.fields if self.error else ()))
        return [
            item for item in fields(self.lab.params).values() if item.applies(values) or item.name in named
        ]

    @property
    def hides_result(self) -> bool:
        """Return whether the result is hidden until the student makes the lesson's prediction."""
        return self.lesson is not None and self.lesson.hides_result

    @property
    def hides_sentence(self) -> bool:
        """Return whether the lab's summary sentence is hidden, since it could answer an open question."""
        is_asked_by_lesson = self.lesson is not None and self.lesson.awaits_answer
        return is_asked_by_lesson or self.state.params == self.asked_about

    @property
    def shows_result(self) -> bool:
        """Return whether the result is on screen, and neither hidden nor replaced by a lesson's text."""
        return not (self.hides_result or self.is_reading)

    @property
    def is_reading(self) -> bool:
        """Return whether lesson text fills the window, from a step without a lab or from the presenter."""
        if self.lesson is not None:
            return self.lesson.is_reading
        return self.caption is not None and self.caption.replaces_result

    @property
    def shows_lesson_text(self) -> bool:
        """Return whether text from the user's own lesson or from the presenter's is on screen."""
        return self.lesson is not None or self.caption is not None

    @property
    def lesson_scene(self) -> Scene | None:
        """Return the scene that fills in the lesson's text, or None if the last scene is of an earlier
        step.
        """
        scene = self.current.scene
        is_left_over = scene is not None and scene is self._scene_before_step and scene.state != self.state
        return None if is_left_over else scene

    def visit(self, lab: str) -> None:
        """Switch to the named lab. A graph lab takes over the graph that the user last chose in another
        lab.
        """
        self._recent.remember(self.state.params)
        if lab not in self.labs:
            self.labs[lab] = self._new_lab_state(lab)
        self.current = self.labs[lab]
        if self.lesson is not None:
            self.lesson.note_visit()
        if self._shared_graph and lab not in self._labs_with_graph:
            self._adopt_shared_graph()

    def adopt(self, state: State) -> None:
        """Switch to a complete state, such as a lesson step's or the teacher's."""
        self._labs_with_graph.add(state.lab)
        self.visit(state.lab)
        self._set_state(state)
        self.current.cursor_axis = None

    def step_value(self, parameter: Field, direction: int) -> None:
        """Give a parameter its next (`direction` 1) or previous (−1) value."""
        self._recent.remember(self.state.params)
        value = getattr(self.values, parameter.name)
        self.set_value(parameter, self._recent.next_value(parameter, value, direction))

    def type_value(self, parameter: Field, text: str) -> None:
        """Give a parameter the value that was typed, or record why the text was rejected."""
        try:
            value = self.lab.params.parse_one(parameter.name, editing.parse_input(parameter, text))
        except InputError as error:
            self.current.refusal = Failure(error.message, (parameter.name,))
        else:
            self.set_value(parameter, value)

    def set_value(self, parameter: Field, value: Any) -> None:
        """Give a parameter a value that is valid by itself.

        If it conflicts with other parameters, it is kept in the lab's `draft` and the state is unchanged.
        """
        draft = {**self.current.draft, **self._with_dependents({parameter.name: value})}
        try:
            self._set_params(draft)
        except InputError as error:
            self.current.draft = draft
            self.current.refusal = Failure(error.message, (parameter.name, *error.fields))
            return
        # A new draw of a lab's default graph is not a graph of the user's choosing.
        if parameter.name in self.state.params.shared() and (self._shared_graph or parameter.name != "seed"):
            self._share_graph()

    @property
    def suggested_values(self) -> dict[str, Any]:
        """Return the parameter values that the view suggests when the current values cannot show its
        point.
        """
        scene = self.current.scene
        if (
            scene is None
            or not self.shows_result
            or (scene.state.params, scene.view) != (self.state.params, self.view.name)
        ):
            return {}
        return dict(scene.picture.try_instead)

    def take_suggestion(self) -> None:
        """Give the parameters the suggested values, all at once."""
        values = self._with_dependents(self.suggested_values)
        self._set_state(replace(self.state, params=self.state.params.changed(**values), cursor=None))
        if self._shared_graph and values.keys() & self.state.params.shared().keys():
            self._share_graph()

    def edit_graph(self, values: Mapping[str, Any]) -> None:
        """Apply the parameter `values` that a click on the drawn graph gave, unless the drawing is
        outdated.
        """
        if self.current.scene is not None and self.current.scene.state.params == self.state.params:
            self._set_params(values)
            self._share_graph()

    def reseed(self) -> None:
        """Increase the random seed by one step."""
        self.step_value(fields(self.lab.params)["seed"], 1)

    def discard_draft(self) -> bool:
        """Discard any rejected or conflicting values, and return whether there were any."""
        was_refused = self.current.refusal is not None
        self.current.draft = {}
        self.current.refusal = None
        return was_refused

    def undo(self) -> bool:
        """Undo the last change of parameters, and return whether there was anything to undo."""
        current = self.current
        if current.draft or not current.history:
            return self.discard_draft()
        self._recent.remember(self.state.params)
        graph = self.state.params.shared()
        current.state = current.history.pop()
        current.cursor_axis = None
        current.refusal = None
        if self._shared_graph and self.state.params.shared() != graph:
            self._share_graph()
        return True

    def reset(self) -> None:
        """Reset the current lab's parameters to their defaults, keeping the view."""
        self._set_state(replace(labs.default_state(self.state.lab), view=self.state.view))
        if self.state.params.shared():
            self._shared_graph = {}

    def toggle_pin(self) -> None:
        """Pin the current parameters, so that later results are drawn beside theirs, or remove the pin."""
        self._set_state(replace(self.state, pinned=None if self.state.pinned else self.state.params))

    def show_view(self, view: str) -> None:
        """Show the named view, on its own axis scale."""
        name = self.lab.view(view, self.state.params).name
        self.current.state = replace(self.state, view=name, scale=None)

    def step_view(self, direction: int) -> None:
        """Show the next (1) or previous (−1) view."""
        names = [view.name for view in self.lab.views_for(self.state.params)]
        self.show_view(next(editing.cycle_from(names, self.view.name, direction)))

    def toggle_scale(self) -> None:
        """Switch between a linear and a log axis of values."""
        is_log = self.state.scale == "log"
        if self.state.scale is None and self.current.scene is not None:
            charts = [panel for panel in self.current.scene.picture.panels if isinstance(panel, Chart)]
            is_log = any((chart.x if chart.y.names else chart.y).log for chart in charts[:1])
        self.current.state = replace(self.state, scale="linear" if is_log else "log")

    def move_cursor(self, steps: int = 0, to: float | None = None) -> None:
        """Move the cursor by `steps` values along its axis, starting from the value nearest `to` if given."""
        axis = self.current.scene.cursor_axis if self.current.scene else None
        if axis is None:
            return
        if to is None and self.current.cursor_axis in (None, axis.name):
            to = self.state.cursor
        index = min(max(axis.nearest(to) + steps, 0), len(axis.values) - 1)
        self.current.state = replace(self.state, cursor=float(axis.values[index]))
        self.current.cursor_axis = axis.name

    def restore_cursor(self, cursor: float | None) -> None:
        """Put the cursor back at an earlier value, or at the view's default if `cursor` is None."""
        self.current.state = replace(self.state, cursor=cursor)

    def accept_scene(self, requested: State, scene: Scene) -> None:
        """Store the scene that was computed for the `requested` state, and clear that lab's failure."""
        lab = self.labs[requested.lab]
        lab.scene = scene
        lab.failure = None
        if requested == lab.state and scene.cursor_axis is not None:
            lab.state = replace(requested, cursor=scene.state.cursor)
            lab.cursor_axis = scene.cursor_axis.name

    def open_lesson(self, attempt: Attempt, index: int) -> None:
        """Start or resume a student's attempt at a lesson, at the step with this index."""
        attempt.record_files(self.files_read)
        self.student = attempt.student
        if attempt.store.name:
            self.answers_files[attempt.lesson.file] = attempt.store.name
        self.lesson = OpenLesson(attempt)
        self.go_to_step(index)

    def go_to_step(self, index: int) -> None:
        """Go to the step with this index (from 0), if a lesson is open."""
        if self.lesson is None:
            return
        if (state := self.lesson.state_for(index)) is not None:
            self.adopt(state)
            self._scene_before_step = self.current.scene
        self.lesson.go_to(index)

    def next_step(self) -> None:
        """Reveal what the step hides, or else go to the next step. After the last step, leave the lesson."""
        lesson = self.lesson
        if lesson is not None and lesson.waits_to_reveal:
            lesson.is_revealed = True
        elif lesson is not None and lesson.step is not lesson.steps[-1]:
            self.go_to_step(lesson.index + 1)
        else:
            self.leave_lesson()

    def previous_step(self) -> None:
        """Go back a step in the lesson."""
        if self.lesson is not None:
            self.go_to_step(max(self.lesson.index - 1, 0))

    def leave_lesson(self) -> None:
        """Close the lesson, and stay in its last state."""
        self.lesson = None

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that restores the current lab, the lesson, and each lab's state and undo
        history.
        """
        lesson = self.lesson
        current = self.current
        graph = dict(self._shared_graph)
        labs_with_graph = set(self._labs_with_graph)
        saved = {name: replace(lab, history=lab.history.copy()) for name, lab in self.labs.items()}

        def restore() -> None:
            for name, lab in self.labs.items():
                earlier = saved.get(name) or self._new_lab_state(name)
                if earlier.state != lab.state:
                    vars(lab).update(vars(earlier))
            self.lesson = lesson
            self.current = current
            self._shared_graph = graph
            self._labs_with_graph = labs_with_graph

        return restore

    def _new_lab_state(self, lab: str) -> LabState:
        return LabState(replace(labs.default_state(lab), report=self._report))

    def _set_params(self, changes: Mapping[str, Any]) -> None:
        """Change some of the current lab's parameters. Raise InputError if the values conflict."""
        self._set_state(replace(self.state, params=self.state.params.changed(**changes)))

    def _set_state(self, state: State) -> None:
        """Replace the current lab's state, and add the old state to the undo history if parameters
        changed.
        """
        current = self.current
        self._recent.remember(current.state.params)
        if (state.params, state.pinned) != (current.state.params, current.state.pinned):
            current.history.append(current.state)
        if all(view.name != state.view for view in self.lab.views_for(state.params)):
            state = replace(state, view=None)
        current.state = replace(state, report=self._report)
        self.files_read.add_state(state)
        self.discard_draft()

    def _with_dependents(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Return `changes` with new values for their dependent parameters, such as a new file's target
        column.
        """
        values = self.values
        following: dict[str, Any] = {}
        for name, value in changes.items():
            if value != getattr(values, name):
                following |= self._recent.dependents(fields(self.lab.params)[name], value, values)
        return following | changes

    def _share_graph(self) -> None:
        """Make the current lab's graph the graph that the other graph labs adopt when they are visited."""
        self._shared_graph = self.state.params.shared()
        self._labs_with_graph = {self.state.lab}

    def _adopt_shared_graph(self) -> None:
        """Give the current lab the shared graph, if the lab works on a graph."""
        if self.state.params.shared().keys() != self._shared_graph.keys():
            return
        self._labs_with_graph.add(self.state.lab)
        known = fields(self.lab.params)
        values = {
            name: known[name].default if value is None else value
            for name, value in self._shared_graph.items()
        }
        self._set_params(self._with_dependents(values))
