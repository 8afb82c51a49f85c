"""The controller, which keeps the worker, the classroom and the screen in step with the workspace.

Nothing here imports Textual, so the worker can start computing before Textual has loaded.
"""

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
from tui.worker.messages import Job, WorkerMessage
from tui.workspace.request import Request
from tui.workspace.scene import COMPANION_WIDTH, Scene, file_versions
from tui.workspace.workspace import Failure, ResumePoint, Workspace

SLOW_SECONDS = 0.3  # how long work runs before the status bar shows its progress
FILE_SECONDS = 1.0  # the interval at which input files are polled for changes
COURSE_OFFER = "New here? Press l for the course: short lessons with charts and questions."
STOPPED = Failure(
    "Stopped, so this is not the finished chart for these parameters. Change one, or undo with u."
)


@dataclass(frozen=True)
class Status:
    """Hold a message for the status bar. Its `kind` sets the colour."""

    text: str
    kind: Literal["info", "success", "warning", "error", "busy"] = "info"
    fraction: float | None = None  # how much of the work is done, from 0 to 1


@dataclass(frozen=True)
class OpenDialog:
    """Tell the classroom link that a dialog covers the main screen."""

    prompt: str | None = None  # the label of the dialog's text field, if it has one


ClassAction = Literal["follow", "poll", "samples", "private_page"]


class ClassLink:
    """Define the hooks through which a classroom drives the app.

    This base class serves a user who is not in a class, and does nothing. The student's and the teacher's
    links override it.
    """

    join_command = ""  # the ssh command that reaches the server
    resume_point: ResumePoint | None = None  # the student's position at their last logout
    frame_seconds = 1 / 60  # the minimum interval between redraws of the chart
    is_teacher = False

    @property
    def page(self) -> ClassPage | None:
        """Return the classroom page to show over the main screen, or None."""
        return None

    @property
    def status(self) -> Status | None:
        """Return the classroom's message for the status bar, or None."""
        return None

    @property
    def alert(self) -> str:
        """Return a warning to show over everything, even a dialog, or an empty string."""
        return ""

    @property
    def hints(self) -> tuple[Hint, ...]:
        """Return the classroom keys that the footer should list at the moment."""
        return ()

    def on_start(self, controller: "Controller") -> None:
        """Connect to the app's controller. Called once, when the app has started."""

    def perform(self, action: Callable[[], object]) -> None:
        """Run a user's action. A subclass can watch what the action changes, or refuse it."""
        action()

    def update_workspace(self) -> None:
        """Apply the classroom's changes to the workspace. Called before each job goes to the worker."""

    def shared_message(self, state: State, versions: frozenset[Hashable]) -> WorkerMessage | None:
        """Return the class's shared result for this state and these files, or None to compute it here."""
        return None

    def before_screen_update(self, dialog: OpenDialog | None) -> None:
        """Prepare for an update of the screen. `dialog` is the open dialog, or None."""

    def run_class_action(self, action: ClassAction) -> None:
        """Run the action of a classroom key. Outside a class, raise an InputError that says who it is for."""
        if action == "follow":
            raise InputError("This key is for a student in a class, to follow `eigenlab present`.")
        raise InputError("This key is for the teacher of a class, in `eigenlab present`.")

    def on_close(self) -> None:
        """Release the link's resources. Called once, when the app exits."""


def _opening_message(request: Request) -> Status | None:
    """Return the first status message: the command's warnings, an offer of the course, or None."""
    if request.warnings:
        return Status(" ".join(request.warnings), "warning")
    return Status(COURSE_OFFER) if request.offers_course else None


class Controller:
    """Run the user's actions, submit the jobs that they need to the worker, and track the progress.

    Every action ends in `update`. The worker replies with a scene: the charts and text for one state.
    """

    def __init__(self, request: Request, workspace: Workspace, worker: WorkerClient, link: ClassLink) -> None:
        self.policy: Policy = request.policy
        self.workspace = workspace
        self.link = link
        self.message = _opening_message(request)
        self.player = Player(workspace, lambda: self.busy, self._perform_and_update)
        self.window_size = (0, 0)  # columns and rows
        self._swapped_view: tuple[str, str] | None = None  # (lab, view) whose companion chart is swapped in
        self._worker = worker
        self._on_change: Callable[[], None] = lambda: None
        self._after_saves: Callable[[], None] | None = None
        self._job: Job | None = None  # the latest job for the screen
        self._is_job_done = False
        self._shared_result: WorkerMessage | None = None  # the teacher's, if used for `_job`
        self._last_scene: Scene | None = None
        self._reread = False
        self._slow_timer: asyncio.TimerHandle | None = None
        self._file_timer: asyncio.TimerHandle | None = None
        self._drawn_files: dict[str, Hashable] = {}  # each lab's `file_versions` at its last scene
        self._is_slow = False
        self._progress: tuple[float, str] | None = None

    def start(self, on_change: Callable[[], None]) -> None:
        """Submit the first job, and register `on_change` to be called whenever the screen needs updating."""
        self._on_change = on_change
        self._worker.attach(self._on_worker_message)
        self.link.on_start(self)
        self.update()

    def close(self) -> None:
        """Cancel the timers, close the classroom link and kill the worker."""
        if self._file_timer is not None:
            self._file_timer.cancel()
        self.player.stop()
        self.link.on_close()
        self._worker.close()

    @property
    def busy(self) -> bool:
        """Return whether the worker has unfinished work, or the teacher's result is still to come."""
        return self._worker.busy or (self._shared_result is not None and not self._is_job_done)

    @property
    def expects_result(self) -> bool:
        """Return whether the latest job is unfinished, but has run for less than `SLOW_SECONDS`."""
        return self.busy and not self._is_job_done and not self._is_slow

    @property
    def is_stale(self) -> bool:
        """Return whether to grey the chart, because it shows other parameters, another view or old data.

        It is not stale while `expects_result` is true, so that it does not flash at every key. It is always
        stale after a failure, or while the typed values conflict.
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
        """Return the most urgent status: progress, the last action's outcome, or the classroom's message."""
        if self._after_saves is not None:
            return Status("Saving first, then quitting. Esc stops the save, and stays.", "busy")
        if self._is_slow:
            return self._progress_status()
        if self.message is not None:
            return self.message
        return self.link.status

    def label_parameters(self, text: str) -> str:
        """Return `text` with each parameter that it mentions written as its label in the parameter panel."""
        return with_labels(text, self.workspace.lab.params)

    def perform(self, action: Callable[[], object]) -> None:
        """Run a user's action, then update the worker and the screen, even if the action raises.

        Any status message is cleared first, and any playback is stopped.
        """
        self.message = None
        self.player.stop()
        self._perform_and_update(action)

    def _perform_and_update(self, action: Callable[[], object]) -> None:
        try:
            self.link.perform(action)
        finally:
            self.update()

    @property
    def is_swapped(self) -> bool:
        """Return whether the view's companion (its second chart) is shown in place of its main chart."""
        return self._swapped_view == (self.workspace.state.lab, self.workspace.view.name)

    def swap_charts(self) -> None:
        """Toggle between the view's main chart and its companion (second) chart, or say why not."""
        view, scene = self.workspace.view, self.workspace.current.scene
        if view.companion is None:
            self.message = Status("This view has no second chart.")
        elif scene is not None and scene.companion and scene.has_room_for_both(*self.window_size):
            self.message = Status("Both of this view's charts are on screen.")
        else:
            self._swapped_view = None if self.is_swapped else (self.workspace.state.lab, view.name)

    def set_window_size(self, width: int, height: int) -> None:
        """Record the window's size in cells, and compute the view's second chart if there is now room."""
        has_grown_wide = self.window_size[0] < COMPANION_WIDTH <= width
        self.window_size = width, height
        if has_grown_wide and self._job is not None:
            self.update()

    def reseed(self) -> None:
        """Advance to the next random seed, and show the seed in the status bar."""
        self.workspace.reseed()
        if not self.workspace.current.refusal:
            self.message = Status(f"New random data: seed {dict(self.workspace.values)['seed']}.")

    def take_suggestion(self) -> None:
        """Apply the parameter values that the view suggests, or say that it suggests none."""
        if self.workspace.suggested_values:
            self.workspace.take_suggestion()
        else:
            self.message = Status("This view suggests no other setting.")

    def undo(self) -> None:
        """Undo the last change of parameters, or say that there is nothing to undo."""
        if not self.workspace.undo():
            self.message = Status("There is nothing to undo.")

    def reread_files(self) -> None:
        """Make the next `update` recompute the state, reading its input files afresh."""
        self._job = None
        self._reread = True

    def save(self, state: State, file: str, table: str | None = None) -> None:
        """Ask the worker to save the state's result to `file`. For CSV, `table` names the table to save."""
        self._worker.submit(state, file=file, table=table)
        self._start_slow_timer()

    def call_after_saves(self, callback: Callable[[], None]) -> None:
        """Call `callback` once no file is being saved. Drop it if a save fails or is cancelled."""
        if self._worker.saving:
            self._after_saves = callback
            self._on_change()
        else:
            callback()

    def cancel_work(self) -> bool:
        """Cancel any unfinished computation or save, and return whether there was one."""
        if not self.busy:
            return False
        if self._worker.saving:
            self.message = Status("Stopped saving.", "error")
        if not self._is_job_done:
            self.workspace.current.failure = STOPPED
            self._is_job_done = self._shared_result is not None  # stop waiting for the teacher
        if (lesson := self.workspace.lesson) is not None and lesson.state_to_evaluate is not None:
            lesson.problem = "Stopped before this step's numbers were ready."
        self._worker.cancel()
        self._after_saves = None
        self._clear_progress()
        return True

    def redraw(self) -> None:
        """Request an update of the screen, without submitting a job."""
        self._on_change()

    def _watch_files(self) -> None:
        """Recompute if one of the state's input files has changed, and otherwise poll again later."""
        self._file_timer = None
        if self._job is not None and self._job.file_versions != file_versions(
            self.workspace.state, self.policy
        ):
            self.update()
        elif self._job is not None and self._job.file_versions:
            self._file_timer = asyncio.get_running_loop().call_later(FILE_SECONDS, self._watch_files)

    def update(self) -> None:
        """Apply the classroom's changes, submit a job if the current state needs one, and redraw.

        A student who follows the teacher takes the teacher's result instead of submitting a job.
        """
        self.link.update_workspace()
        current = self.workspace.current
        versions = file_versions(current.state, self.policy)
        submitted = self._job and (self._job.state, self._job.file_versions)
        # Ending a live question restores an earlier scene, even if the state equals the last job's.
        has_lost_scene = self._is_job_done and not current.failure and current.scene is not self._last_scene
        if not self.is_swapped:
            self._swapped_view = None
        # A companion chart is computed only if it will be visible.
        has_room = self.window_size[0] >= COMPANION_WIDTH or self.is_swapped
        companion = has_room and self.workspace.view.companion is not None
        frame = self.player.frame
        needs_extra_chart = self._job is not None and (
            companion > self._job.companion or frame != self._job.frame
        )
        is_outdated = submitted != (current.state, versions) or has_lost_scene or needs_extra_chart
        may_share = frame is None and not self._reread and not self._worker.saving
        if may_share and (shared := self.link.shared_message(current.state, versions)) is not None:
            if is_outdated or (shared is not self._shared_result and not self._has_final_scene):
                self._use_shared_result(Job(0, current.state, file_versions=versions, companion=True), shared)
        elif is_outdated or (self._shared_result is not None and not self._is_job_done):
            self._shared_result = None
            self._job = self._worker.submit(
                current.state,
                cursor_axis=current.cursor_axis,
                reread=self._reread,
                file_versions=versions,
                companion=companion,
                frame=frame,
            )
            self._reread = self._is_job_done = False
            self._start_slow_timer()
        if versions and self._file_timer is None:
            self._file_timer = asyncio.get_running_loop().call_later(FILE_SECONDS, self._watch_files)
        self._evaluate_step_if_idle()
        self._on_change()

    @property
    def _has_final_scene(self) -> bool:
        return self._is_job_done and self.workspace.current.failure is None

    def _use_shared_result(self, job: Job, message: WorkerMessage) -> None:
        """Treat the teacher's result as the reply to `job`, which is never sent to the worker."""
        if self._worker.busy:
            self._worker.cancel()
        self._job = job
        self._shared_result = message
        self._is_job_done = False
        if not message.done:
            self._start_slow_timer()
        self._on_worker_message(job, message)

    def _evaluate_step_if_idle(self) -> None:
        """Compute the values that the lesson's step needs, if the worker is idle and they are missing.

        They are missing if the student changed a parameter before the step's own state had been computed.
        """
        lesson = self.workspace.lesson
        if lesson is None or self.busy or (state := lesson.state_to_evaluate) is None:
            return
        versions = file_versions(state, self.policy)
        if (shared := self.link.shared_message(state, versions)) is not None and shared.done:
            self._pass_to_lesson(state, shared)
        if lesson.state_to_evaluate is not None:
            self._worker.submit(state, for_lesson=True, file_versions=versions)
            self._start_slow_timer()

    def _pass_to_lesson(self, state: State, message: WorkerMessage) -> None:
        """Give the open lesson a finished job's values or failure, if the lesson is waiting for this
        state.
        """
        lesson = self.workspace.lesson
        if lesson is None or lesson.state_to_evaluate != replace(state, report=PLAIN_REPORT):
            return
        if message.failure is not None:
            lesson.problem = self.label_parameters(message.failure.message)
        elif message.scene is not None and message.scene.state == state:
            lesson.accept_values(message.scene.live_values())

    def _on_worker_message(self, job: Job, message: WorkerMessage) -> None:
        """Handle the worker's message about `job`: store its progress, scene or failure, and redraw."""
        if job.state is None:
            return
        self._progress = message.progress or self._progress
        if message.done and job is self._job:
            self._is_job_done = True
        if job.is_save and message.done:
            self._on_saved(job, message.failure)
        elif message.scene is not None and not job.for_lesson:
            self.workspace.accept_scene(job.state, message.scene)
            self._drawn_files[job.state.lab] = job.file_versions
            self._last_scene = message.scene
        elif message.failure and job is self._job:
            self.workspace.labs[job.state.lab].failure = message.failure
        if message.done and not job.is_save:
            self._pass_to_lesson(job.state, message)
        if message.done:
            self._evaluate_step_if_idle()
        if message.done and (message.scene is not None or not self.busy):
            self._clear_progress()
            if self.busy:
                self._start_slow_timer()
        if message.done or message.scene or self._is_slow:
            self._on_change()

    def _on_saved(self, job: Job, failure: Failure | None) -> None:
        """Report how a save ended, and after the last successful save run the waiting callback."""
        if failure is not None:
            self.message = Status(self.label_parameters(failure.message), "error")
            self._after_saves = None
            return
        advice = ". Download it from Files, at the top of the page." if self.policy.in_browser else ""
        self.message = Status(f"Saved {job.file}{advice}", "success")
        if self._after_saves is not None and not self._worker.saving:
            self._after_saves()

    def _progress_status(self) -> Status:
        fraction, stage = self._progress or (None, "")
        sentences = [f"{stage}."] if stage else []
        if self.workspace.current.scene and not self._is_job_done:
            sentences.append("The chart is stale." if self.is_stale else "The chart is not final.")
        return Status(" ".join([*sentences, "Esc stops."]), "busy", fraction)

    def _start_slow_timer(self) -> None:
        """Start the timer after which the status bar shows progress, unless it has already started."""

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
