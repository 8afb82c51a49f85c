"""What the user has set up: each lab's state, undo, the graph that labs share, and the lesson in hand."""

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
from tui.workspace.browsing import Choices
from tui.workspace.drafts import Drafts
from tui.workspace.open_lesson import Caption, OpenLesson
from tui.workspace.request import Request
from tui.workspace.scene import Scene

UNDO_DEPTH = 200


@dataclass(frozen=True)
class Failure:
    """Why a value was refused or a computation failed, and the parameters at fault."""

    message: str
    fields: tuple[str, ...] = ()


@dataclass(frozen=True)
class ResumePoint:
    """Where a user is: the state on screen, and the file and step (from 0) of any open lesson."""

    state: State
    lesson: str | None = None
    step: int = 0


@dataclass
class LabState:
    """One lab as the user left it."""

    state: State
    cursor_axis: str | None = None  # the name of the axis on which the cursor was set
    scene: Scene | None = None  # the last good one
    draft: dict[str, Any] = field(default_factory=dict)  # values that conflict, kept until another gives way
    refusal: Failure | None = None  # of the last value typed or stepped to
    failure: Failure | None = None  # of the computation
    history: deque[State] = field(default_factory=lambda: deque(maxlen=UNDO_DEPTH))


class Workspace:
    """The state of every lab that was visited. Each method is one thing that a user can do."""

    def __init__(self, request: Request) -> None:
        state = request.state
        self.files_read = request.files_read()
        self.labs = {state.lab: LabState(state)}
        self.current = self.labs[state.lab]
        self.lesson: OpenLesson | None = None
        self.asked_about: Params | None = None  # the presenter's parameters, while their question is open
        self.caption: Caption | None = None  # the presenter's words, while the user follows them
        self.student: str | None = None  # once named, they are the student of every lesson that is opened
        account = request.policy.account
        self.login_name = account.name if account else ""  # in a class, variants may follow an older spelling
        self.answers_files: dict[str, str] = {}  # by the lesson's file
        self.drafts = Drafts()
        self.has_outside_form = False  # whether the class's page takes answers, in place of the answer panel
        self._report = state.report  # goes with the user to every lab and step
        self._scene_before_step: Scene | None = None
        self._choices = Choices(request.policy)
        # The graph that the user chose, and the labs that have it. Until there is one, each has its own.
        self._subject: dict[str, Any] = {}
        self._have_subject: set[str] = set()
        given = state.params.given().keys() - {"seed"}
        if request.attempt is None and given & state.params.shared().keys():
            self._share_subject()
        if request.attempt is not None:
            self.open_lesson(request.attempt, request.step or 0)
            self.current.state = state  # with the command's flags
            self.current.history.clear()

    @property
    def state(self) -> State:
        """The current lab's state."""
        return self.current.state

    @property
    def resume_point(self) -> ResumePoint:
        """Where the user is."""
        if self.lesson is None:
            return ResumePoint(self.state)
        return ResumePoint(self.state, self.lesson.attempt.lesson.file, self.lesson.index)

    @property
    def lab(self) -> AnyLab:
        """The current lab."""
        return labs.load(self.state.lab)

    @property
    def view(self) -> View[Any, Any]:
        """The current view."""
        return self.lab.view(self.state.view, self.state.params)

    @property
    def values(self) -> Params:
        """The parameters as the panel shows them, which may conflict."""
        return self.state.params.model_copy(update=self.current.draft)

    @property
    def error(self) -> Failure | None:
        """What is wrong with the current parameters, if anything."""
        return self.current.refusal or self.current.failure

    @property
    def fields(self) -> list[Field]:
        """The parameters that have an effect now, or are at fault."""
        values = self.values
        named = (*self.current.draft, *(self.error.fields if self.error else ()))
        return [one for one in fields(self.lab.params).values() if one.applies(values) or one.name in named]

    @property
    def hides_result(self) -> bool:
        """Whether the result is kept back until the lesson's prediction is made."""
        return self.lesson is not None and self.lesson.hides_result

    @property
    def hides_sentence(self) -> bool:
        """Whether the lab's sentence is kept back, since it often states the answer to an open question."""
        is_asked_by_lesson = self.lesson is not None and self.lesson.awaits_answer
        return is_asked_by_lesson or self.state.params == self.asked_about

    @property
    def shows_result(self) -> bool:
        """Whether the result is on screen, and not a lesson's words in its place."""
        return not (self.hides_result or self.is_reading)

    @property
    def is_reading(self) -> bool:
        """Whether words fill the window: those of a step without a lab, or of the presenter's step."""
        if self.lesson is not None:
            return self.lesson.is_reading
        return self.caption is not None and self.caption.replaces_result

    @property
    def shows_lesson_text(self) -> bool:
        """Whether a lesson's words are on screen, be it the user's own lesson or the presenter's."""
        return self.lesson is not None or self.caption is not None

    @property
    def lesson_scene(self) -> Scene | None:
        """The scene that the lesson's text follows: the last one, unless that is left from another step."""
        scene = self.current.scene
        is_left_over = scene is not None and scene is self._scene_before_step and scene.state != self.state
        return None if is_left_over else scene

    def visit(self, lab: str) -> None:
        """Make a lab the current one. It takes over the user's graph, if it works on one."""
        self._choices.remember(self.state.params)
        if lab not in self.labs:
            self.labs[lab] = self._first_visit(lab)
        self.current = self.labs[lab]
        if self.lesson is not None:
            self.lesson.note_visit()
        if self._subject and lab not in self._have_subject:
            self._take_subject()

    def adopt(self, state: State) -> None:
        """Take a whole state, from a lesson or a teacher."""
        self._have_subject.add(state.lab)
        self.visit(state.lab)
        self._change(state)
        self.current.cursor_axis = None

    def step_value(self, parameter: Field, direction: int) -> None:
        """Give a parameter its next value to the right (1) or left (−1)."""
        self._choices.remember(self.state.params)
        value = getattr(self.values, parameter.name)
        self.set_value(parameter, self._choices.stepped(parameter, value, direction))

    def type_value(self, parameter: Field, text: str) -> None:
        """Give a parameter the value that was typed, or note why it is refused."""
        try:
            value = self.lab.params.parse_one(parameter.name, editing.parse_input(parameter, text))
        except InputError as error:
            self.current.refusal = Failure(error.message, (parameter.name,))
        else:
            self.set_value(parameter, value)

    def set_value(self, parameter: Field, value: Any) -> None:
        """Give a parameter a value that is valid by itself. If it conflicts, it waits in the draft."""
        draft = {**self.current.draft, **self._with_dependents({parameter.name: value})}
        try:
            self._change(replace(self.state, params=self.state.params.changed(**draft)))
        except InputError as error:
            self.current.draft = draft
            self.current.refusal = Failure(error.message, (parameter.name, *error.fields))
            return
        # A new draw of a lab's default graph is not a graph of the user's choosing.
        if parameter.name in self.state.params.shared() and (self._subject or parameter.name != "seed"):
            self._share_subject()

    @property
    def suggested_values(self) -> dict[str, Any]:
        """The values that the view suggests, because the current ones cannot show its point."""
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
        self._change(replace(self.state, params=self.state.params.changed(**values), cursor=None))
        if self._subject and values.keys() & self.state.params.shared().keys():
            self._share_subject()

    def edit_graph(self, values: Mapping[str, Any]) -> None:
        """Make the edits that a click on the drawn graph asks for, unless that drawing is out of date."""
        if self.current.scene is not None and self.current.scene.state.params == self.state.params:
            self._change(replace(self.state, params=self.state.params.changed(**values)))
            self._share_subject()

    def reseed(self) -> None:
        """Take the next seed."""
        self.step_value(fields(self.lab.params)["seed"], 1)

    def discard_draft(self) -> bool:
        """Forget a refused value, and return whether there was one."""
        was_refused = self.current.refusal is not None
        self.current.draft = {}
        self.current.refusal = None
        return was_refused

    def undo(self) -> bool:
        """Take back the last change of parameters, and return whether there was one."""
        current = self.current
        if current.draft or not current.history:
            return self.discard_draft()
        self._choices.remember(self.state.params)
        subject = self.state.params.shared()
        current.state = current.history.pop()
        current.cursor_axis = None
        current.refusal = None
        if self._subject and self.state.params.shared() != subject:
            self._share_subject()
        return True

    def reset(self) -> None:
        """Return the current lab to its defaults."""
        self._change(replace(labs.default_state(self.state.lab), view=self.state.view))
        if self.state.params.shared():
            self._subject = {}

    def toggle_pin(self) -> None:
        """Pin the current parameters to compare with, or unpin."""
        self._change(replace(self.state, pinned=None if self.state.pinned else self.state.params))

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
        """Move the cursor by `steps` places, or to the place nearest a value."""
        axis = self.current.scene.cursor_axis if self.current.scene else None
        if axis is None:
            return
        if to is None and self.current.cursor_axis in (None, axis.name):
            to = self.state.cursor
        index = min(max(axis.nearest(to) + steps, 0), len(axis.values) - 1)
        self.current.state = replace(self.state, cursor=float(axis.values[index]))
        self.current.cursor_axis = axis.name

    def restore_cursor(self, cursor: float | None) -> None:
        """Put the cursor back at an earlier value, or with None let it rest where the view puts it."""
        self.current.state = replace(self.state, cursor=cursor)

    def accept_scene(self, asked: State, scene: Scene) -> None:
        """Take the scene that was computed for the state `asked`."""
        lab = self.labs[asked.lab]
        lab.scene = scene
        lab.failure = None
        if asked == lab.state and scene.cursor_axis is not None:
            lab.state = replace(asked, cursor=scene.state.cursor)
            lab.cursor_axis = scene.cursor_axis.name

    def open_lesson(self, attempt: Attempt, index: int) -> None:
        """Start or carry on with an attempt, at a step."""
        attempt.record_files(self.files_read)
        self.student = attempt.student
        if attempt.store.name:
            self.answers_files[attempt.lesson.file] = attempt.store.name
        self.lesson = OpenLesson(attempt)
        self.go_to_step(index)

    def go_to_step(self, index: int) -> None:
        """Go to a step of the open lesson."""
        if self.lesson is None:
            return
        if (state := self.lesson.state_for(index)) is not None:
            self.adopt(state)
            self._scene_before_step = self.current.scene
        self.lesson.go_to(index)

    def next_step(self) -> None:
        """Reveal what the step holds back, or else go on to the next, or after the last leave the lesson."""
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
        """A function that brings back the lab, the lesson and each lab's state and undo, as they are now."""
        lesson = self.lesson
        current = self.current
        subject = dict(self._subject)
        have_subject = set(self._have_subject)
        saved = {name: replace(lab, history=lab.history.copy()) for name, lab in self.labs.items()}

        def restore() -> None:
            for name, lab in self.labs.items():
                earlier = saved.get(name) or self._first_visit(name)
                if earlier.state != lab.state:
                    vars(lab).update(vars(earlier))
            self.lesson = lesson
            self.current = current
            self._subject = subject
            self._have_subject = have_subject

        return restore

    def _first_visit(self, lab: str) -> LabState:
        return LabState(replace(labs.default_state(lab), report=self._report))

    def _change(self, state: State) -> None:
        current = self.current
        self._choices.remember(current.state.params)
        if (state.params, state.pinned) != (current.state.params, current.state.pinned):
            current.history.append(current.state)
        if all(view.name != state.view for view in self.lab.views_for(state.params)):
            state = replace(state, view=None)
        current.state = replace(state, report=self._report)
        self.files_read.add_state(state)
        self.discard_draft()

    def _with_dependents(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The changes, with those that follow for the parameters that belong to a changed value."""
        values = self.values
        following: dict[str, Any] = {}
        for name, value in changes.items():
            if value != getattr(values, name):
                following |= self._choices.dependents(fields(self.lab.params)[name], value, values)
        return following | changes

    def _share_subject(self) -> None:
        self._subject = self.state.params.shared()
        self._have_subject = {self.state.lab}

    def _take_subject(self) -> None:
        if self.state.params.shared().keys() != self._subject.keys():
            return
        self._have_subject.add(self.state.lab)
        known = fields(self.lab.params)
        values = {
            name: known[name].default if value is None else value for name, value in self._subject.items()
        }
        self._change(replace(self.state, params=self.state.params.changed(**self._with_dependents(values))))
