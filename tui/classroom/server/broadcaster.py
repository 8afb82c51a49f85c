"""Broadcast the teacher's screen and polls to the students, and report on the class to the teacher."""

import asyncio
import contextlib
import socket
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pydantic

from engine.errors import InputError
from tui.classroom.identity import Student, StudentId
from tui.classroom.ipc import MAX_LINE_BYTES, MessageChannel, Payload
from tui.classroom.messages import (
    MAX_RESULT,
    Homework,
    LiveQuestion,
    Overview,
    Poll,
    PollUpdate,
    Presentation,
    StudentRow,
)
from tui.classroom.server.authentication import Authenticator
from tui.classroom.server.log import Log
from tui.classroom.server.session import Session
from tui.classroom.server.vote_counter import VoteCounter
from tui.classroom.settings import Settings, student_policy
from tui.classroom.store.async_database import AsyncDatabase
from tui.classroom.store.database import Database
from tui.classroom.tasks import start_task
from tui.lessons import scoring
from tui.lessons.history import Answer, Event, Notice, NoticeKind
from tui.lessons.state_tables import state_from_table, state_to_table

OVERVIEW_SECONDS = 0.5  # between updates of a private page


class Broadcaster:
    """Relay between the teacher's apps and the students' sessions.

    At most one of the teacher's apps presents. Any number may watch the overview on their private page.
    """

    def __init__(
        self,
        settings: Settings,
        sessions: Sequence[Session],
        authenticator: Authenticator,
        database: AsyncDatabase,
        log: Log,
    ) -> None:
        self.presentation: Payload | None = None  # without its result; None while nobody presents
        self._result: str | None = None
        self._settings = settings
        self._sessions = sessions
        self._authenticator = authenticator
        self._records = database
        self._log = log
        self._presenter: MessageChannel | None = None
        self._votes = VoteCounter()
        self._last_poll: Poll | None = None  # passed on to `_votes` once its notices are stored
        self._notice_write: asyncio.Future[None] | None = None  # the last write of notices
        self._reveals: list[LiveQuestion] = []  # the questions that this presenter has revealed

    def send_counts(self) -> None:
        """Send the presenter the numbers of connected and following students, and the poll's responses."""
        if self._presenter:
            present = self._connected_apps
            report = self._votes.report({session.participant: session.student.name for session in present})
            self._presenter.send(
                students=len(present),
                following=sum(session.is_following for session in present),
                report=report and report.model_dump(),
            )

    def send_presentation(self, session: Session) -> None:
        """Send a student the teacher's screen, with its result if they follow or are being asked."""
        presentation = self.presentation
        if presentation is not None and self._needs_result(session):
            presentation = presentation | {"result": self._result}
        session.link.send(presentation=presentation)

    def poll_update_for(self, participant: Hashable) -> Payload:
        """Return the PollUpdate for this participant (see `Session.participant`), as JSON."""
        return self._votes.poll_update_for(participant).model_dump(mode="json")

    async def add_events(
        self, participant: Hashable, student: Student, lesson: str, events: Sequence[Event]
    ) -> list[Event]:
        """Store a student's events in the lesson titled `lesson`, and return their whole history of it.

        An event is an answer, or a notice such as that the student was shown the correct answer. An answer to
        the open poll's question also counts as the participant's vote, once it is on the disk.
        """
        poll = self._votes.poll
        events = [
            event.model_copy(update={"is_live": self._votes.is_for_open_question(lesson, event)})
            if isinstance(event, Answer)
            else event
            for event in events
        ]

        def add(database: Database) -> list[Event]:
            database.add_events(lesson, student, events)
            return database.history(student, lesson)

        def count_votes(stored: asyncio.Future[list[Event]]) -> None:
            """Count the stored answers to the open question, unless the poll has changed meanwhile."""
            if stored.cancelled() or stored.exception() or self._votes.poll != poll:
                return
            history = stored.result()
            for index in range(len(history) - len(events), len(history)):
                if isinstance(answer := history[index], Answer) and answer.is_live and answer.version:
                    counts = scoring.last_answer_counts(history[: index + 1])
                    self._votes.add_answer(participant, answer, counts=counts)
                    self._confirm_vote(participant)

        # Callbacks run in the order of the writes, so the votes and the database agree on which answers came
        # before the poll closed. The shield keeps the write alive if the student disconnects meanwhile.
        stored = self._records.write(add)
        stored.add_done_callback(count_votes)
        return await asyncio.shield(stored)

    def add_choice(self, participant: Hashable, name: str, token: str, index: int) -> None:
        """Count a student's choice of complexity as in `VoteCounter.add_choice`, or raise InputError."""
        if not self._votes.add_choice(participant, name, token, index):
            raise InputError("The teacher is taking no more choices.")
        self._confirm_vote(participant)

    async def serve_teacher(self, peer: socket.socket) -> None:
        """Serve a teacher's app until it disconnects. Its first message says whether it presents."""
        channel = MessageChannel(MAX_LINE_BYTES + MAX_RESULT)
        has_replied = False
        overview_task: asyncio.Task[None] | None = None

        def receive(message: Payload) -> None:
            nonlocal has_replied, overview_task
            if not has_replied:
                has_replied = True
                self._reply_to_hello(channel, wants_to_present=message.get("role") != "watcher")
            if channel is self._presenter:
                self._receive_from_presenter(message)
            if "watch" in message:
                if overview_task is not None:
                    overview_task.cancel()
                if message["watch"] is not None:
                    homework = Homework.model_validate(message["watch"])
                    overview_task = start_task(self._send_overviews(channel, homework))

        try:
            await channel.run(peer, receive)
        finally:
            if overview_task is not None:
                overview_task.cancel()
            if channel is self._presenter:
                self._presenter = None
                self._reveals = []
                self._broadcast_presentation(None)
                self._set_poll(PollUpdate())
                self._log("presenting ended")

    @property
    def _apps(self) -> list[Session]:
        return [session for session in self._sessions if session.in_app]

    @property
    def _connected_apps(self) -> list[Session]:
        """Return one connected app for each participant, preferring an app that follows the teacher."""
        apps = sorted((app for app in self._apps if app.is_connected), key=lambda app: app.is_following)
        return list({app.participant: app for app in apps}.values())

    def _reply_to_hello(self, channel: MessageChannel, *, wants_to_present: bool) -> None:
        """Send a teacher's app the settings, and make it the presenter if it asks and there is none."""
        data = self._settings.data
        taken = wants_to_present and self._presenter is not None
        channel.send(
            taken=taken,
            data=data and str(data),
            state=str(self._settings.state.resolve()),
            max_seconds=self._settings.max_seconds,
        )
        if taken:
            self._log("refused a second presenter")
        elif wants_to_present:
            self._presenter = channel
            self._log("presenting began")
            self.send_counts()

    def _receive_from_presenter(self, message: Payload) -> None:
        """Apply the presenter's reveals, poll and screen. A state that names a withheld file is refused."""

        def require_visible(name: str) -> str:
            student_policy(self._settings.data, state=self._settings.state).locate(name)
            return name

        try:
            # The whole list comes each time, since the channel may skip a value.
            for question in message.get("reveals", [])[len(self._reveals) :]:
                self._reveal(LiveQuestion.model_validate(question))
            if "polling" in message:
                self._set_poll(PollUpdate.model_validate(message["polling"]))
            if "presentation" in message:
                presentation = Presentation.model_validate(message["presentation"])
                state = presentation.state and state_to_table(
                    state_from_table(presentation.state, require_visible)
                )
                table = presentation.model_dump(mode="json") | {"state": state, "result": None}
                self._broadcast_presentation(table, presentation.result)
        except (InputError, pydantic.ValidationError) as error:
            self._log(f"refused the presenter's state: {self._log.quoted(str(error), 120)}")

    def _needs_result(self, session: Session) -> bool:
        return session.is_following or (self.presentation is not None and self.presentation["is_asking"])

    def _broadcast_presentation(self, presentation: Payload | None, result: str | None = None) -> None:
        """Set the presentation (None ends it) and its packed result, and send them to the students."""
        has_changed = presentation != self.presentation
        self.presentation = presentation
        self._result = result
        for session in self._apps:
            if has_changed or self._needs_result(session):
                self.send_presentation(session)

    def _reveal(self, question: LiveQuestion) -> None:
        """Record that a question's answer is on the projector, and was seen by the connected students."""
        self._reveals.append(question)
        self._store_notice(question, "revealed", [None])
        present = {session.student.id: session.student for session in self._sessions}
        self._store_notice(question, "told", list(present.values()))

    def _store_notice(
        self, question: LiveQuestion, kind: NoticeKind, students: Sequence[Student | None]
    ) -> None:
        """Start storing that a question was asked, closed, revealed or told, as `kind` says.

        The notice goes into the history of each of `students`, where None is the whole class.
        """

        def add(database: Database) -> None:
            for student in students:
                database.add_events(
                    question.title, student, [Notice(kind=kind, id=question.id, version=question.version)]
                )

        self._notice_write = self._records.write(add)

    def _set_poll(self, update: PollUpdate) -> None:
        """Record that a question was asked or closed, and broadcast the poll once that is stored."""
        poll, last = update.poll, self._last_poll
        self._last_poll = poll
        if poll is not None and poll != last and isinstance(question := poll.subject, LiveQuestion):
            if poll.phase == "closed":
                self._store_notice(question, "closed", [None])
            elif poll.phase == "open" and question not in self._reveals:  # else its answer is already known
                self._store_notice(question, "asked", [None])
        self._votes.withheld |= update.withheld
        if self._notice_write is None:
            self._broadcast_poll(update)
        else:
            self._notice_write.add_done_callback(lambda _: self._broadcast_poll(update))

    def _broadcast_poll(self, update: PollUpdate) -> None:
        self._votes.set_poll(update.poll)
        self._votes.withheld = update.withheld
        for session in self._apps:
            session.link.send(poll_update=self.poll_update_for(session.participant))
        self.send_counts()

    def _confirm_vote(self, participant: Hashable) -> None:
        """Tell a participant's apps and the presenter that the participant's vote was counted."""
        for session in self._apps:
            if session.participant == participant:
                session.link.send(poll_update=self.poll_update_for(participant))
        self.send_counts()

    async def _send_overviews(self, channel: MessageChannel, homework: Homework) -> None:
        """Send the class overview whenever it changes, until cancelled."""

        def read(database: Database) -> tuple[tuple[str, str] | None, dict[StudentId, StudentRow]]:
            histories = database.histories(homework.title)
            rows = {student.id: _progress_row(student, history, homework) for student, history in histories}
            return database.latest_lesson(), rows

        sent: Overview | None = None
        events_read = -1
        while True:
            with contextlib.suppress(InputError):  # The database cannot be read. Retry next time.
                if (event_count := await self._records.read(Database.event_count)) != events_read:
                    latest, progress = await self._records.read(read)
                    events_read = event_count
                roster = await self._authenticator.roster_names()
                overview = Overview(
                    students=_student_rows(self._connected_apps, roster, progress, self._votes),
                    homework=homework,
                    latest=latest,
                    has_roster=roster is not None,
                    has_poll=self._votes.poll is not None,
                )
                if overview != sent:
                    sent = overview
                    channel.send(overview=overview.model_dump(mode="json"))
            await asyncio.sleep(OVERVIEW_SECONDS)


def _progress_row(student: Student, history: Sequence[Event], homework: Homework) -> StudentRow:
    """Return a student's row, marked absent, with their numbers of timely and late homework answers."""
    standings = [
        scoring.replay(scoring.events_for_question(history, id, version), homework.due)
        for id, version in homework.questions.items()
    ]
    answered = sum(each.counted is not None for each in standings)
    late = sum(each.answer is not None for each in standings) - answered
    return StudentRow(name=student.name, presence="absent", answered=answered, late=late)


def _student_rows(
    apps: Sequence[Session],
    roster: Mapping[str, str] | None,
    progress: Mapping[StudentId, StudentRow],
    votes: VoteCounter,
) -> list[StudentRow]:
    """Return the overview's rows: connected students first, then the absent ones.

    `roster` has the names by student key. Without it, the absent students are those in `progress`, which has
    a `_progress_row` for everyone who has answered the homework.
    """

    def row(id: StudentId, name: str, **fields: Any) -> StudentRow:
        return progress.get(id, StudentRow(name=name, presence="absent")).model_copy(
            update={"name": name, **fields}
        )

    here = []
    for app in apps:
        resume_point = app.resume_point or {}
        here.append(
            row(
                app.student.id,
                app.student.name,
                presence="following" if app.is_following else "here",
                has_responded=app.participant in votes.responses,
                lab=resume_point.get("state", {}).get("lab", ""),
                lesson=resume_point.get("lesson"),
                step=resume_point.get("step", 0),
            )
        )

    if roster is None:
        known = {id: each.name for id, each in progress.items()}
    else:
        known = {(key, True): name for key, name in roster.items()}
    present = {app.student.id for app in apps}
    absent = [
        row(id, name, has_responded=id in votes.responses) for id, name in known.items() if id not in present
    ]
    return sorted(here + absent, key=lambda row: (row.presence == "absent", row.name.casefold()))
