"""Starting, hiding and ending the presenter's polls. There is one at a time."""

from pathlib import Path

from engine.errors import InputError
from tui.app import keys
from tui.app.class_page import ClassPage
from tui.app.controller import Controller
from tui.classroom.ipc import MessageChannel
from tui.classroom.messages import LiveQuestion, PollReport, PollUpdate, QuestionKey
from tui.classroom.teacher.poll_page import PollControls, PollPage
from tui.classroom.teacher.question_page import QuestionPage, live_question
from tui.classroom.teacher.samples_page import SamplesPage
from tui.labs.tradeoff.params import TradeoffParams


class PresenterPolls:
    """The current poll, whether its page is in front, and the questions that are still to be revealed."""

    def __init__(self, controller: Controller, channel: MessageChannel, data: Path | None) -> None:
        self._controller = controller
        self._channel = channel
        self._data = data
        self._controls = PollControls(changed=self._changed, hide=self._hide, end=self.end)
        self._current: PollPage | None = None
        self._is_shown = False
        self._page: ClassPage | None = None  # None once it is out of date
        self._withheld: set[QuestionKey] = set()
        self._reveals: list[LiveQuestion] = []
        self._sent = PollUpdate()

    @property
    def page(self) -> ClassPage | None:
        """The poll's page, while that is in front."""
        if self._current is None or not self._is_shown:
            return None
        self._page = self._page or self._current.page()
        return self._page

    @property
    def is_asking(self) -> bool:
        """Whether the current poll is a question that is still to be revealed."""
        return isinstance(self._current, QuestionPage) and self._current.poll.phase != "revealed"

    @property
    def reminder(self) -> str:
        """A line for the main screen on a poll that has not ended."""
        if self._current is None:
            return ""
        key = "k" if isinstance(self._current, QuestionPage) else "x"
        state = "is open" if self._is_open else "is closed, but not ended"
        return f"The poll {state}: {self._current.progress}. Press {key} to return to it."

    @property
    def hints(self) -> list[keys.Hint]:
        """The keys that would start a poll here, or return to one."""
        workspace = self._controller.workspace
        is_at_question = workspace.lesson is not None and workspace.lesson.step.takes_answer
        is_in_tradeoff = workspace.state.lab == "tradeoff" and workspace.lesson is None
        applying = {
            keys.ASK_HINT: is_at_question or isinstance(self._current, QuestionPage),
            keys.SAMPLES_HINT: is_in_tradeoff or isinstance(self._current, SamplesPage),
        }
        return [hint for hint, applies in applying.items() if applies]

    def ask_question(self) -> None:
        """Open the current step's question to the class, or return to the poll in hand."""
        lesson = self._controller.workspace.lesson
        if self._is_open or (isinstance(self._current, QuestionPage) and not self._is_at_new_question):
            self._is_shown = True
        elif lesson is None:
            raise InputError(
                "A live question is a step of a lesson. Open one with l, and go to its question."
            )
        else:
            subject = live_question(lesson.attempt.lesson, lesson.step, self._data)
            self._start(QuestionPage(subject, lesson, self._controller.policy, self._controls))

    def hand_out_samples(self) -> None:
        """Give each student a training set of the problem on screen, or return to the poll in hand."""
        params = self._controller.workspace.state.params
        if self._is_open or isinstance(self._current, SamplesPage):
            self._is_shown = True
        elif not isinstance(params, TradeoffParams):
            raise InputError("Training sets are handed out from the tradeoff lab. Press 1 to go there.")
        else:
            self._start(SamplesPage(params, self._controller.policy, self._controls))

    def accept_report(self, report: PollReport) -> None:
        """Take the server's count."""
        if self._current is not None:
            self._current.accept_report(report)

    def end(self) -> None:
        """End the poll. The students go back to what they were doing."""
        if self._current is not None:
            self._current.close()
            self._current = None
            self._changed()

    @property
    def _is_open(self) -> bool:
        return self._current is not None and self._current.poll.phase == "open"

    @property
    def _is_at_new_question(self) -> bool:
        lesson = self._controller.workspace.lesson
        if lesson is None or not lesson.step.takes_answer:
            return False
        subject = self._current.poll.subject if self._current else None
        return not isinstance(subject, LiveQuestion) or subject.key != (lesson.title, lesson.step.id)

    def _start(self, poll: PollPage) -> None:
        self.end()
        self._current = poll
        self._is_shown = True
        self._changed()

    def _hide(self) -> None:
        self._is_shown = False

    def _changed(self) -> None:
        poll = self._current.poll if self._current else None
        if poll is not None and isinstance(poll.subject, LiveQuestion):
            if poll.phase == "revealed":
                self._withheld.discard(poll.subject.key)
                if poll != self._sent.poll:
                    self._reveals.append(poll.subject)
                    self._channel.send(reveals=[one.model_dump(mode="json") for one in self._reveals])
            else:
                self._withheld.add(poll.subject.key)
        news = PollUpdate(poll=poll, withheld=frozenset(self._withheld))
        if news != self._sent:
            self._sent = news
            self._channel.send(polling=news.model_dump(mode="json"))
        self._page = None
        self._controller.redraw()
