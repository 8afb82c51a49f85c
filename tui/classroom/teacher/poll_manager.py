"""Start, hide and end the teacher's polls, of which one runs at a time."""

from pathlib import Path

from engine.errors import InputError
from tui.app import keys
from tui.app.class_page import ClassPage
from tui.app.controller import Controller
from tui.classroom.ipc import MessageChannel
from tui.classroom.messages import LiveQuestion, PollReport, PollUpdate, QuestionKey
from tui.classroom.teacher.base_poll import BasePoll, PollCallbacks
from tui.classroom.teacher.question_poll import QuestionPoll, make_live_question
from tui.classroom.teacher.samples_poll import SamplesPoll
from tui.labs.tradeoff.params import TradeoffParams


class PollManager:
    """Track the current poll, whether its page is shown, and which questions are still to be revealed.

    Every change goes to the server over `channel`. `data_folder` is the server's --data folder, if it has
    one.
    """

    def __init__(self, controller: Controller, channel: MessageChannel, data_folder: Path | None) -> None:
        self._controller = controller
        self._channel = channel
        self._data_folder = data_folder
        self._callbacks = PollCallbacks(on_change=self._publish, on_hide=self._hide, on_end=self.end)
        self._current: BasePoll | None = None
        self._is_shown = False
        self._cached_page: ClassPage | None = None  # None once it is out of date
        self._unrevealed_keys: set[QuestionKey] = set()
        self._revealed_questions: list[LiveQuestion] = []
        self._last_sent = PollUpdate()

    @property
    def page(self) -> ClassPage | None:
        """Return the current poll's page, or None if there is no poll or its page is hidden."""
        if self._current is None or not self._is_shown:
            return None
        self._cached_page = self._cached_page or self._current.render()
        return self._cached_page

    @property
    def is_asking(self) -> bool:
        """Return whether the current poll is a question whose answer has not been revealed."""
        return isinstance(self._current, QuestionPoll) and self._current.poll.phase != "revealed"

    @property
    def reminder(self) -> str:
        """Return a status line about the current poll for the main screen, or "" if there is no poll."""
        if self._current is None:
            return ""
        key = "k" if isinstance(self._current, QuestionPoll) else "x"
        state = "is open" if self._is_open else "is closed, but not ended"
        return f"The poll {state}: {self._current.progress}. Press {key} to return to it."

    @property
    def hints(self) -> list[keys.Hint]:
        """Return the footer's hints for the keys that would start a poll here, or return to the current
        poll.
        """
        workspace = self._controller.workspace
        is_at_question = workspace.lesson is not None and workspace.lesson.step.takes_answer
        is_in_tradeoff = workspace.state.lab == "tradeoff" and workspace.lesson is None
        applies_by_hint = {
            keys.ASK_HINT: is_at_question or isinstance(self._current, QuestionPoll),
            keys.SAMPLES_HINT: is_in_tradeoff or isinstance(self._current, SamplesPoll),
        }
        return [hint for hint, applies in applies_by_hint.items() if applies]

    def ask_question(self) -> None:
        """Ask the class the current step's question, or show the current poll again if it is open or the
        same.

        Raise InputError if the step has no question that students can open.
        """
        lesson = self._controller.workspace.lesson
        if self._is_open or (isinstance(self._current, QuestionPoll) and not self._is_at_new_question):
            self._is_shown = True
        elif lesson is None:
            raise InputError(
                "A live question is a step of a lesson. Open one with l, and go to its question."
            )
        else:
            subject = make_live_question(lesson.attempt.lesson, lesson.step, self._data_folder)
            self._start(QuestionPoll(subject, lesson, self._controller.policy, self._callbacks))

    def hand_out_samples(self) -> None:
        """Give each student a training set of the problem on screen, or show the current poll again.

        Raise InputError if a new poll is due and the lab is not tradeoff.
        """
        params = self._controller.workspace.state.params
        if self._is_open or isinstance(self._current, SamplesPoll):
            self._is_shown = True
        elif not isinstance(params, TradeoffParams):
            raise InputError("Training sets are handed out from the tradeoff lab. Press 1 to go there.")
        else:
            self._start(SamplesPoll(params, self._controller.policy, self._callbacks))

    def receive_report(self, report: PollReport) -> None:
        """Pass the responses that the server reports to the current poll, if there is one."""
        if self._current is not None:
            self._current.receive_report(report)

    def end(self) -> None:
        """End the current poll, if any, which returns the students to what they were doing."""
        if self._current is not None:
            self._current.close()
            self._current = None
            self._publish()

    @property
    def _is_open(self) -> bool:
        return self._current is not None and self._current.poll.phase == "open"

    @property
    def _is_at_new_question(self) -> bool:
        """Return whether the teacher's lesson is at a question other than the current poll's."""
        lesson = self._controller.workspace.lesson
        if lesson is None or not lesson.step.takes_answer:
            return False
        subject = self._current.poll.subject if self._current else None
        return not isinstance(subject, LiveQuestion) or subject.key != (lesson.title, lesson.step.id)

    def _start(self, poll: BasePoll) -> None:
        self.end()
        self._current = poll
        self._is_shown = True
        self._publish()

    def _hide(self) -> None:
        self._is_shown = False

    def _publish(self) -> None:
        """Send the server the poll's state if it has changed, and redraw the poll's page."""
        poll = self._current.poll if self._current else None
        if poll is not None and isinstance(poll.subject, LiveQuestion):
            if poll.phase == "revealed":
                self._unrevealed_keys.discard(poll.subject.key)
                if poll != self._last_sent.poll:
                    self._revealed_questions.append(poll.subject)
                    self._channel.send(
                        reveals=[question.model_dump(mode="json") for question in self._revealed_questions]
                    )
            else:
                self._unrevealed_keys.add(poll.subject.key)
        update = PollUpdate(poll=poll, withheld=frozenset(self._unrevealed_keys))
        if update != self._last_sent:
            self._last_sent = update
            self._channel.send(polling=update.model_dump(mode="json"))
        self._cached_page = None
        self._controller.redraw()
