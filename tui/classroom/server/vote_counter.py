"""Count the students' responses to the current poll."""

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


class VoteCounter:
    """Hold the current poll, if any, and one response for each participant.

    A participant is the key for one voter: the student's id with a roster, and otherwise their connection.
    """

    def __init__(self) -> None:
        self.poll: Poll | None = None
        self.withheld: frozenset[QuestionKey] = frozenset()
        self.responses: dict[Hashable, Response] = {}
        self._set_numbers: dict[Hashable, int] = {}

    def set_poll(self, poll: Poll | None) -> None:
        """Make `poll` current, and clear the responses unless it is a new phase of the same poll."""
        if poll is None or self.poll is None or poll.token != self.poll.token:
            self.responses = {}
            self._set_numbers = {}
        self.poll = poll

    def is_for_open_question(self, lesson: str, answer: Answer) -> bool:
        """Return whether an answer in the lesson with the title `lesson` is to the question that is open."""
        match self.poll:
            case Poll(phase="open", subject=LiveQuestion() as question) if answer.version is not None:
                return question.key == (lesson, answer.id) and is_same_question(
                    answer.version, question.version
                )
        return False

    def add_answer(self, participant: Hashable, answer: Answer, *, counts: bool) -> None:
        """Count an answer to the open question. `scoring.replaces_vote` decides if it replaces a vote.

        `counts` says whether this is also the answer from which the student's mark is computed.
        """
        earlier = self.responses.get(participant)
        if earlier is None or replaces_vote(answer, counts=counts, earlier_counts=earlier.counts):
            self.responses[participant] = Response(
                name=answer.student,
                set_number=self._set_number(participant),
                answer=answer.text,
                shown=answer.shown,
                counts=counts,
            )

    def add_choice(self, participant: Hashable, name: str, token: str, index: int) -> bool:
        """Count a student's choice of model complexity, by its `index` among the model's complexities.

        Return False, and count nothing, unless `token` identifies the poll that is open.
        """
        match self.poll:
            case Poll(phase="open", subject=OwnSamples()) if self.poll.token == token:
                self.responses[participant] = Response(
                    name=name, set_number=self._set_number(participant), answer=index
                )
                return True
        return False

    def poll_update_for(self, participant: Hashable) -> PollUpdate:
        """Return the state of the poll as this participant sees it, with their own response."""
        if self.poll is None:
            return PollUpdate(withheld=self.withheld)
        response = self.responses.get(participant)
        return PollUpdate(
            poll=self.poll,
            set_number=self._set_number(participant),
            answer=None if response is None else response.answer,
            counts=response is None or response.counts,
            withheld=self.withheld,
        )

    def report(self, connected_names: Mapping[Hashable, str]) -> PollReport | None:
        """Return the responses and who has yet to respond, or None if there is no poll.

        `connected_names` has the name of each participant who is in the app.
        """
        if self.poll is None:
            return None
        waiting = [name for participant, name in connected_names.items() if participant not in self.responses]
        return PollReport(poll=self.poll, responses=list(self.responses.values()), waiting=waiting)

    def _set_number(self, participant: Hashable) -> int:
        """Return the number of the participant's own training set, assigning the next one on first use."""
        return self._set_numbers.setdefault(participant, len(self._set_numbers))
