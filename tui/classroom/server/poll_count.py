"""The server's count of the responses to a poll."""

from collections.abc import Hashable, Mapping

from tui.classroom.polls import (
    LiveQuestion,
    OwnSamples,
    Poll,
    PollNews,
    PollReport,
    QuestionKey,
    Response,
)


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

    def add_answers(
        self, person: Hashable, name: str, lesson: str, answers: Mapping[str, str], *, final: bool
    ) -> bool:
        """Count the answer to the open question, if it is among these, and return whether it was counted.

        As in the lesson, a `final` answer is the person's first, and any other replaces their last.
        """
        match self.poll:
            case Poll(phase="open", subject=LiveQuestion(title=title, id=id)) if title == lesson:
                if id in answers and not (final and person in self.responses):
                    self._add(person, name, answers[id])
                    return True
        return False

    def add_choice(self, person: Hashable, name: str, token: str, index: int) -> bool:
        """Count a choice of complexity, if its poll is still open, and return whether it was counted."""
        match self.poll:
            case Poll(phase="open", subject=OwnSamples()) if self.poll.token == token:
                self._add(person, name, index)
                return True
        return False

    def news_for(self, person: Hashable) -> PollNews:
        """What this person's processes need to know."""
        if self.poll is None:
            return PollNews(withheld=self.withheld)
        own = self.responses.get(person)
        return PollNews(
            poll=self.poll,
            set_number=self._set_number(person),
            answer=None if own is None else own.answer,
            withheld=self.withheld,
        )

    def report(self, present: Mapping[Hashable, str]) -> PollReport | None:
        """The responses, given the name of each person who is in the app."""
        if self.poll is None:
            return None
        waiting = [name for person, name in present.items() if person not in self.responses]
        return PollReport(poll=self.poll, responses=list(self.responses.values()), waiting=waiting)

    def _add(self, person: Hashable, name: str, answer: str | int) -> None:
        self.responses[person] = Response(name=name, set_number=self._set_number(person), answer=answer)

    def _set_number(self, person: Hashable) -> int:
        return self._set_numbers.setdefault(person, len(self._set_numbers))
