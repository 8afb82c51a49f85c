"""Keeps the worker, the class and the screen in step with the workspace. No Textual."""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Literal

from engine.errors import InputError
from tui.app.class_page import ClassPage
from tui.app.keys import Hint
from tui.app.player import Player
from tui.core.messages import with_labels
from tui.core.policy import Policy
from tui.core.state import PLAIN_REPORT, State
from tui.worker.client import WorkerClient
from tui.worker.messages import Job, Report
from tui.workspace.request import Request
from tui.workspace.scene import COMPANION_WIDTH, Scene, file_versions
from tui.workspace.workspace import Failure, Place, Workspace

SLOW_SECONDS = 0.3  # before work is shown as such
FILE_SECONDS = 1.0  # between checks that the files on screen are unchanged
COURSE_OFFER = "New here? Press l for the course: short lessons with charts and questions."
STOPPED = Failure(
    "Stopped, so this is not the finished chart for these parameters. Change one, or undo with u."
)


@dataclass(frozen=True)
class Status:
    """A line for the status bar."""

    text: str
    kind: Literal["info", "success", "warning", "error", "busy"] = "info"
    fraction: float | None = None  # of the work that is done


@dataclass(frozen=True)
class OpenDialog:
    """A dialog that covers the screen."""

    prompt: str | None = None  # its label, if it takes text


ClassAction = Literal["follow", "poll", "samples", "private_page"]


class ClassLink:
    """The app's link to a classroom. This one, for a user on their own, does nothing."""

    join_command = ""  # the ssh command that reaches the server
    resume: Place | None = None  # where this student was before
    frame_seconds = 1 / 60  # the least time between two drawings of the chart
    is_teacher = False

    @property
    def page(self) -> ClassPage | None:
        """What the class has in front of the main screen, if anything."""
        return None

    @property
    def status(self) -> Status | None:
        """The status line's news of the class."""
        return None

    @property
    def alert(self) -> str:
        """A warning to show in front of everything, even a dialog."""
        return ""

    @property
    def hints(self) -> tuple[Hint, ...]:
        """The class's keys that the footer is to list just now."""
        return ()

    def opened(self, controller: "Controller") -> None:
        """Called once, when the app is up."""

    def perform(self, action: Callable[[], object]) -> None:
        """Carry out an action of the user's."""
        action()

    def update_workspace(self) -> None:
        """Make the class's changes to the workspace. Called before the worker is asked for its state."""

    def shared_report(self, state: State, versions: frozenset[Hashable]) -> Report | None:
        """Return the class's latest report on this state and these files, or None to compute it here."""
        return None

    def before_drawing(self, dialog: OpenDialog | None) -> None:
        """Called before each update of the screen, with the dialog that is open."""

    def act(self, action: ClassAction) -> None:
        """Do what one of the class's keys asks."""
        if action == "follow":
            raise InputError("This key is for a student in a class, to follow `eigenlab present`.")
        raise InputError("This key is for the teacher of a class, in `eigenlab present`.")

    def closed(self) -> None:
        """Called once, when the app ends."""


def _opening_message(request: Request) -> Status | None:
    if request.warnings:
        return Status(" ".join(request.warnings), "warning")
    return Status(COURSE_OFFER) if request.offers_course else None


class Controller:
    """Carries out the user's actions, asks the worker for what they need, and says how that is going."""

    def __init__(self, request: Request, workspace: Workspace, worker: WorkerClient, link: ClassLink) -> None:
        self.policy: Policy = request.policy
        self.workspace = workspace
        self.link = link
        self.message = _opening_message(request)
        self.player = Player(workspace, lambda: self.busy, self._perform)
        self.window_size = (0, 0)  # columns and rows
        self._swapped_view: tuple[str, str] | None = None  # the lab and view whose companion was swapped in
        self._worker = worker
        self._on_change: Callable[[], None] = lambda: None
        self._after_saving: Callable[[], None] | None = None
        self._asked: Job | None = None
        self._is_answered = False
        self._shared: Report | None = None  # the class's, while it stands in for the worker's on `_asked`
        self._last_scene: Scene | None = None
        self._reread = False
        self._slow_timer: asyncio.TimerHandle | None = None
        self._file_timer: asyncio.TimerHandle | None = None
        self._drawn_files: dict[str, Hashable] = {}  # by lab: the `file_versions` of its last scene
        self._is_slow = False
        self._progress: tuple[float, str] | None = None

    def start(self, on_change: Callable[[], None]) -> None:
        """Begin to compute, and from now on call `on_change` whenever the screen is out of date."""
        self._on_change = on_change
        self._worker.attach(self._on_report)
        self.link.opened(self)
        self.update()

    def close(self) -> None:
        """Kill the worker, and any work for the class."""
        if self._file_timer is not None:
            self._file_timer.cancel()
        self.player.stop()
        self.link.closed()
        self._worker.close()

    @property
    def busy(self) -> bool:
        """Return whether the worker has unfinished work, or the teacher's result is still to come."""
        return self._worker.busy or (self._shared is not None and not self._is_answered)

    @property
    def expects_result(self) -> bool:
        """Whether a result was asked for a moment ago, and may be about to come."""
        return self.busy and not self._is_answered and not self._is_slow

    @property
    def is_stale(self) -> bool:
        """Whether to grey the last scene, because it is of other parameters, another view or a replaced file.

        A result that is about to come is waited for, so that the chart does not flash at every key.
        """
        workspace, scene = self.workspace, self.workspace.current.scene
        if scene is None or workspace.current.failure:
            return scene is not None
        if workspace.current.draft:  # the panel shows values that conflict, and so were never computed
            return True
        if self.expects_result:
            return False
        state = workspace.state
        drawn = scene.state.params, scene.state.pinned, scene.view, self._drawn_files.get(state.lab)
        return drawn != (
            state.params,
            state.pinned,
            workspace.view.name,
            file_versions(scene.state, self.policy),
        )

    @property
    def status(self) -> Status | None:
        """The most pressing thing to say: slow work, the last action's outcome, or news of the class."""
        if self._after_saving is not None:
            return Status("Saving first, then quitting. Esc stops the save, and stays.", "busy")
        if self._is_slow:
            return self._progress_status()
        if self.message is not None:
            return self.message
        return self.link.status

    def worded(self, text: str) -> str:
        """`text` with the parameters that it mentions as the panel labels them."""
        return with_labels(text, self.workspace.lab.params)

    def perform(self, action: Callable[[], object]) -> None:
        """Do something for the user, and then bring the worker and the screen up to date."""
        self.message = None
        self.player.stop()
        self._perform(action)

    def _perform(self, action: Callable[[], object]) -> None:
        try:
            self.link.perform(action)
        finally:
            self.update()

    @property
    def is_swapped(self) -> bool:
        """Whether the user has asked for the view's companion chart in place of its own."""
        return self._swapped_view == (self.workspace.state.lab, self.workspace.view.name)

    def swap_charts(self) -> None:
        """Show the view's companion chart in place of its own, or its own again."""
        view, scene = self.workspace.view, self.workspace.current.scene
        if view.companion is None:
            self.message = Status("This view has no second chart.")
        elif scene is not None and scene.companion and scene.has_room_for_both(*self.window_size):
            self.message = Status("Both of this view's charts are on screen.")
        else:
            self._swapped_view = None if self.is_swapped else (self.workspace.state.lab, view.name)

    def set_window_size(self, width: int, height: int) -> None:
        """Note the size of the window, and ask for the companion chart if that now has room."""
        has_grown_wide = self.window_size[0] < COMPANION_WIDTH <= width
        self.window_size = width, height
        if has_grown_wide and self._asked is not None:
            self.update()

    def reseed(self) -> None:
        """Draw new random data, and say which."""
        self.workspace.reseed()
        if not self.workspace.current.refusal:
            self.message = Status(f"New random data: seed {dict(self.workspace.values)['seed']}.")

    def take_suggestion(self) -> None:
        """Go to the setting that the view suggests, or say that there is none."""
        if self.workspace.suggested_values:
            self.workspace.take_suggestion()
        else:
            self.message = Status("This view suggests no other setting.")

    def undo(self) -> None:
        """Take back the last change of parameters, or say that there is none."""
        if not self.workspace.undo():
            self.message = Status("There is nothing to undo.")

    def reread_files(self) -> None:
        """Compute again, even for the same state, and from the files as they are now."""
        self._asked = None
        self._reread = True

    def save(self, state: State, file: str, table: str | None = None) -> None:
        """Have the worker write a file."""
        self._worker.submit(state, file=file, table=table)
        self._start_slow_timer()

    def when_saved(self, action: Callable[[], None]) -> None:
        """Call `action` once no file is being saved, unless a save fails or is stopped."""
        if self._worker.saving:
            self._after_saving = action
            self._on_change()
        else:
            action()

    def stop(self) -> bool:
        """Stop the unfinished work, and return whether there was any."""
        if not self.busy:
            return False
        if self._worker.saving:
            self.message = Status("Stopped saving.", "error")
        if not self._is_answered:
            self.workspace.current.failure = STOPPED
            self._is_answered = self._shared is not None  # which ends the wait for the teacher's result
        if (lesson := self.workspace.lesson) is not None and lesson.state_to_evaluate is not None:
            lesson.problem = "Stopped before this step's numbers were ready."
        self._worker.stop()
        self._after_saving = None
        self._clear_progress()
        return True

    def redraw(self) -> None:
        """Have the screen updated, since the link has something new for it."""
        self._on_change()

    def _watch_files(self) -> None:
        """Compute again if a file on screen has been replaced, and otherwise look again soon."""
        self._file_timer = None
        if self._asked is not None and self._asked.file_versions != file_versions(
            self.workspace.state, self.policy
        ):
            self.update()
        elif self._asked is not None and self._asked.file_versions:
            self._file_timer = asyncio.get_running_loop().call_later(FILE_SECONDS, self._watch_files)

    def update(self) -> None:
        """Take in the class's changes, ask the worker for the state unless it has that, and redraw."""
        self.link.update_workspace()
        current = self.workspace.current
        versions = file_versions(current.state, self.policy)
        asked = self._asked and (self._asked.state, self._asked.file_versions)
        # The end of a live question brings back an earlier scene, perhaps under the state last asked for.
        has_lost_scene = self._is_answered and not current.failure and current.scene is not self._last_scene
        if not self.is_swapped:
            self._swapped_view = None
        # A companion that is off the screen is not computed, so a view of one chart pays nothing for it.
        has_place = self.window_size[0] >= COMPANION_WIDTH or self.is_swapped
        companion = has_place and self.workspace.view.companion is not None
        frame = self.player.frame
        lacks_part = self._asked is not None and (
            companion > self._asked.companion or frame != self._asked.frame
        )
        is_outdated = asked != (current.state, versions) or has_lost_scene or lacks_part
        may_share = frame is None and not self._reread and not self._worker.saving
        if may_share and (shared := self.link.shared_report(current.state, versions)) is not None:
            if is_outdated or (shared is not self._shared and not self._has_final_scene):
                self._take_shared(Job(0, current.state, file_versions=versions, companion=True), shared)
        elif is_outdated or (self._shared is not None and not self._is_answered):
            self._shared = None
            self._asked = self._worker.submit(
                current.state,
                cursor_axis=current.cursor_axis,
                reread=self._reread,
                file_versions=versions,
                companion=companion,
                frame=frame,
            )
            self._reread = self._is_answered = False
            self._start_slow_timer()
        if versions and self._file_timer is None:
            self._file_timer = asyncio.get_running_loop().call_later(FILE_SECONDS, self._watch_files)
        self._evaluate_step_if_idle()
        self._on_change()

    @property
    def _has_final_scene(self) -> bool:
        return self._is_answered and self.workspace.current.failure is None

    def _take_shared(self, job: Job, report: Report) -> None:
        """Take the class's report as the answer to `job`, which the worker never gets."""
        if self._worker.busy:
            self._worker.stop()
        self._asked = job
        self._shared = report
        self._is_answered = False
        if not report.done:
            self._start_slow_timer()
        self._on_report(job, report)

    def _evaluate_step_if_idle(self) -> None:
        """Compute the step's own state, if the student moved on from it before its values came."""
        lesson = self.workspace.lesson
        if lesson is None or self.busy or (state := lesson.state_to_evaluate) is None:
            return
        versions = file_versions(state, self.policy)
        if (shared := self.link.shared_report(state, versions)) is not None and shared.done:
            self._pass_to_lesson(state, shared)
        if lesson.state_to_evaluate is not None:
            self._worker.submit(state, for_lesson=True, file_versions=versions)
            self._start_slow_timer()

    def _pass_to_lesson(self, state: State, report: Report) -> None:
        """Give the lesson the outcome of a finished job, if that is the one that it waits for."""
        lesson = self.workspace.lesson
        if lesson is None or lesson.state_to_evaluate != replace(state, report=PLAIN_REPORT):
            return
        if report.failure is not None:
            lesson.problem = self.worded(report.failure.message)
        elif report.scene is not None and report.scene.state == state:
            lesson.accept_values(report.scene.live_values())

    def _on_report(self, job: Job, report: Report) -> None:
        if job.state is None:
            return
        self._progress = report.progress or self._progress
        if report.done and job is self._asked:
            self._is_answered = True
        if job.is_save and report.done:
            self._on_saved(job, report.failure)
        elif report.scene is not None and not job.for_lesson:
            self.workspace.accept_scene(job.state, report.scene)
            self._drawn_files[job.state.lab] = job.file_versions
            self._last_scene = report.scene
        elif report.failure and job is self._asked:
            self.workspace.labs[job.state.lab].failure = report.failure
        if report.done and not job.is_save:
            self._pass_to_lesson(job.state, report)
        if report.done:
            self._evaluate_step_if_idle()
        if report.done and (report.scene is not None or not self.busy):
            self._clear_progress()
            if self.busy:
                self._start_slow_timer()
        if report.done or report.scene or self._is_slow:
            self._on_change()

    def _on_saved(self, job: Job, failure: Failure | None) -> None:
        if failure is not None:
            self.message = Status(self.worded(failure.message), "error")
            self._after_saving = None
            return
        advice = ". Download it from Files, at the top of the page." if self.policy.in_browser else ""
        self.message = Status(f"Saved {job.file}{advice}", "success")
        if self._after_saving is not None and not self._worker.saving:
            self._after_saving()

    def _progress_status(self) -> Status:
        fraction, stage = self._progress or (None, "")
        sentences = [f"{stage}."] if stage else []
        if self.workspace.current.scene and not self._is_answered:
            sentences.append("The chart is stale." if self.is_stale else "The chart is not final.")
        return Status(" ".join([*sentences, "Esc stops."]), "busy", fraction)

    def _start_slow_timer(self) -> None:
        def mark_slow() -> None:
            self._is_slow = True
            self._on_change()

        if self._slow_timer is None:
            self._slow_timer = asyncio.get_running_loop().call_later(SLOW_SECONDS, mark_slow)

    def _clear_progress(self) -> None:
        if self._slow_timer is not None:
            self._slow_timer.cancel()
        self._slow_timer = self._progress = None
        self._is_slow = False
