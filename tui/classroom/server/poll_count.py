"""The server's count of the responses to a poll."""

from collections.abc import Hashable, Mapping

from tui.classroom.messages import (
    LiveQuestion,
    OwnSamples,
    Poll,
    PollReport,
    PollUpdate,
    QuestionKey,
    Response,
)
from tui.lessons.history import Answer
from tui.lessons.scoring import replaces_vote
from tui.lessons.versions import is_same_question


class PollCount:
    """The current poll, if there is one, and one response for each person. A person is a `Session.person`."""

    def __init__(self) -> None:
        self.poll: Poll | None = None
        self.withheld: frozenset[QuestionKey] = frozenset()
        self.responses: dict[Hashable, Response] = {}
        self._set_numbers: dict[Hashable, int] = {}

    def set_poll(self, poll: Poll | None) -> None:
        """Take another phase of the same poll, or start afresh."""
        if poll is None or self.poll is None or poll.token != self.poll.token:
            self.responses = {}
            self._set_numbers = {}
        self.poll = poll

    def asks(self, lesson: str, answer: Answer) -> bool:
        """Return whether this is an answer to the question that is open."""
        match self.poll:
            case Poll(phase="open", subject=LiveQuestion() as question) if answer.version is not None:
                return question.key == (lesson, answer.id) and is_same_question(
                    answer.version, question.version
                )
        return False

    def add_answer(self, person: Hashable, answer: Answer, *, counts: bool) -> None:
        """Tally an answer to the open question. `counts` says whether it also earns marks."""
        earlier = self.responses.get(person)
        if earlier is None or replaces_vote(answer, counts=counts, earlier_counts=earlier.counts):
            self.responses[person] = Response(
                name=answer.student,
                set_number=self._set_number(person),
                answer=answer.text,
                shown=answer.shown,
                counts=counts,
            )

    def add_choice(self, person: Hashable, name: str, token: str, index: int) -> bool:
        """Count a choice of complexity, if its poll is still open, and return whether it was counted."""
        match self.poll:
            case Poll(phase="open", subject=OwnSamples()) if self.poll.token == token:
                self.responses[person] = Response(
                    name=name, set_number=self._set_number(person), answer=index
                )
                return True
        return False

    def news_for(self, person: Hashable) -> PollUpdate:
        """What this person's processes need to know."""
        if self.poll is None:
            return PollUpdate(withheld=self.withheld)
        own = self.responses.get(person)
        return PollUpdate(
            poll=self.poll,
            set_number=self._set_number(person),
            answer=None if own is None else own.answer,
            counts=own is None or own.counts,
            withheld=self.withheld,
        )

    def report(self, present: Mapping[Hashable, str]) -> PollReport | None:
        """The responses, given the name of each person who is in the app."""
        if self.poll is None:
            return None
        waiting = [name for person, name in present.items() if person not in self.responses]
        return PollReport(poll=self.poll, responses=list(self.responses.values()), waiting=waiting)

    def _set_number(self, person: Hashable) -> int:
        return self._set_numbers.setdefault(person, len(self._set_numbers))
