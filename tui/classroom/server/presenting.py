"""The server's side of presenting: the teacher's state and polls go out, and the responses come back."""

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
from tui.classroom.server.live_session import LiveSession
from tui.classroom.server.log import Log
from tui.classroom.server.logins import Logins
from tui.classroom.server.poll_count import PollCount
from tui.classroom.settings import Settings, student_policy
from tui.classroom.store.async_database import AsyncDatabase
from tui.classroom.store.database import Database
from tui.classroom.tasks import start_task
from tui.lessons import scoring
from tui.lessons.history import Answer, Event, Notice, NoticeKind
from tui.lessons.state_tables import state_from_table, state_to_table

OVERVIEW_SECONDS = 0.5  # between looks at the class, while a private page is open


class Presenting:
    """The one presenter, if there is one, what they show and ask, and any private pages."""

    def __init__(
        self,
        settings: Settings,
        sessions: Sequence[LiveSession],
        logins: Logins,
        database: AsyncDatabase,
        log: Log,
    ) -> None:
        self.presentation: Payload | None = None  # without its result; None while nobody presents
        self._result: str | None = None
        self._settings = settings
        self._sessions = sessions
        self._logins = logins
        self._records = database
        self._log = log
        self._presenter: MessageChannel | None = None
        self._count = PollCount()
        self._last_poll: Poll | None = None  # `_count` takes it once its notices are stored
        self._storing: asyncio.Future[None] | None = None  # the last write of notices
        self._reveals: list[LiveQuestion] = []  # by this presenter

    def report_count(self) -> None:
        """Tell the presenter how many students are in the app, how many follow, and their responses."""
        if self._presenter:
            present = self._present
            report = self._count.report({session.person: session.student.name for session in present})
            self._presenter.send(
                students=len(present),
                following=sum(session.following for session in present),
                report=report and report.model_dump(),
            )

    def send_presentation(self, session: LiveSession) -> None:
        """Send a student the presentation, with its result if they follow or are being asked about it."""
        presentation = self.presentation
        if presentation is not None and self._needs_result(session):
            presentation = presentation | {"result": self._result}
        session.link.send(presentation=presentation)

    def news_for(self, person: Hashable) -> Payload:
        """The PollUpdate for a student's process."""
        return self._count.news_for(person).model_dump(mode="json")

    async def add_events(
        self, person: Hashable, student: Student, lesson: str, events: Sequence[Event]
    ) -> list[Event]:
        """Store a student's events, tally any answer to the open question, and return their whole history."""
        poll = self._count.poll
        events = [
            event.model_copy(update={"is_live": self._count.asks(lesson, event)})
            if isinstance(event, Answer)
            else event
            for event in events
        ]

        def add(database: Database) -> list[Event]:
            database.add_events(lesson, student, events)
            return database.history(student, lesson)

        def tally(stored: asyncio.Future[list[Event]]) -> None:
            if stored.cancelled() or stored.exception() or self._count.poll != poll:
                return
            history = stored.result()
            for index in range(len(history) - len(events), len(history)):
                if isinstance(answer := history[index], Answer) and answer.is_live and answer.version:
                    counts = scoring.last_answer_counts(history[: index + 1])
                    self._count.add_answer(person, answer, counts=counts)
                    self._announce_response(person)

        # Callbacks run in the order of the writes, so the tally and the records agree on what came before a
        # closing. The shield keeps that so if the student leaves meanwhile.
        stored = self._records.write(add)
        stored.add_done_callback(tally)
        return await asyncio.shield(stored)

    def count_choice(self, person: Hashable, name: str, token: str, index: int) -> None:
        """Count a student's choice of complexity, or refuse it."""
        if not self._count.add_choice(person, name, token, index):
            raise InputError("The teacher is taking no more choices.")
        self._announce_response(person)

    async def serve(self, peer: socket.socket) -> None:
        """Serve one of the teacher's apps until it leaves. Its first message says whether it only watches."""
        channel = MessageChannel(MAX_LINE_BYTES + MAX_RESULT)
        is_greeted = False
        watching: asyncio.Task[None] | None = None

        def receive(message: Payload) -> None:
            nonlocal is_greeted, watching
            if not is_greeted:
                is_greeted = True
                self._greet(channel, presents=message.get("role") != "watcher")
            if channel is self._presenter:
                self._receive_from_presenter(message)
            if "watch" in message:
                if watching is not None:
                    watching.cancel()
                if message["watch"] is not None:
                    homework = Homework.model_validate(message["watch"])
                    watching = start_task(self._send_overviews(channel, homework))

        try:
            await channel.run(peer, receive)
        finally:
            if watching is not None:
                watching.cancel()
            if channel is self._presenter:
                self._presenter = None
                self._reveals = []
                self._broadcast(None)
                self._set_poll(PollUpdate())
                self._log("presenting ended")

    @property
    def _apps(self) -> list[LiveSession]:
        return [session for session in self._sessions if session.in_app]

    @property
    def _present(self) -> list[LiveSession]:
        """One connected app for each person. Someone with several counts as following if any of them does."""
        apps = sorted((app for app in self._apps if app.is_connected), key=lambda app: app.following)
        return list({app.person: app for app in apps}.values())

    def _greet(self, channel: MessageChannel, *, presents: bool) -> None:
        data = self._settings.data
        taken = presents and self._presenter is not None
        channel.send(
            taken=taken,
            data=data and str(data),
            state=str(self._settings.state.resolve()),
            max_seconds=self._settings.max_seconds,
        )
        if taken:
            self._log("refused a second presenter")
        elif presents:
            self._presenter = channel
            self._log("presenting began")
            self.report_count()

    def _receive_from_presenter(self, message: Payload) -> None:
        def offered(name: str) -> str:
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
                state = presentation.state and state_to_table(state_from_table(presentation.state, offered))
                table = presentation.model_dump(mode="json") | {"state": state, "result": None}
                self._broadcast(table, presentation.result)
        except (InputError, pydantic.ValidationError) as error:
            self._log(f"refused the presenter's state: {self._log.quoted(str(error), 120)}")

    def _needs_result(self, session: LiveSession) -> bool:
        return session.following or (self.presentation is not None and self.presentation["is_asking"])

    def _broadcast(self, presentation: Payload | None, result: str | None = None) -> None:
        has_changed = presentation != self.presentation
        self.presentation = presentation
        self._result = result
        for session in self._apps:
            if has_changed or self._needs_result(session):
                self.send_presentation(session)

    def _reveal(self, question: LiveQuestion) -> None:
        """Record that the answer is on the projector, and that those who are connected have seen it."""
        self._reveals.append(question)
        self._store_notice(question, "revealed", [None])
        present = {session.student.id: session.student for session in self._sessions}
        self._store_notice(question, "told", list(present.values()))

    def _store_notice(
        self, question: LiveQuestion, kind: NoticeKind, students: Sequence[Student | None]
    ) -> None:
        def add(database: Database) -> None:
            for student in students:
                database.add_events(
                    question.title, student, [Notice(kind=kind, id=question.id, version=question.version)]
                )

        self._storing = self._records.write(add)

    def _set_poll(self, news: PollUpdate) -> None:
        """Record that a question was asked or closed, and once that is stored, tell the class."""
        poll, last = news.poll, self._last_poll
        self._last_poll = poll
        if poll is not None and poll != last and isinstance(question := poll.subject, LiveQuestion):
            if poll.phase == "closed":
                self._store_notice(question, "closed", [None])
            elif poll.phase == "open" and question not in self._reveals:  # the same room has seen the answer
                self._store_notice(question, "asked", [None])
        self._count.withheld |= news.withheld
        if self._storing is None:
            self._announce_poll(news)
        else:
            self._storing.add_done_callback(lambda _: self._announce_poll(news))

    def _announce_poll(self, news: PollUpdate) -> None:
        self._count.set_poll(news.poll)
        self._count.withheld = news.withheld
        for session in self._apps:
            session.link.send(news=self.news_for(session.person))
        self.report_count()

    def _announce_response(self, person: Hashable) -> None:
        for session in self._apps:
            if session.person == person:
                session.link.send(news=self.news_for(person))
        self.report_count()

    async def _send_overviews(self, channel: MessageChannel, homework: Homework) -> None:
        """Send the class overview whenever it changes, until cancelled."""

        def read(database: Database) -> tuple[tuple[str, str] | None, dict[StudentId, StudentRow]]:
            histories = database.histories(homework.title)
            rows = {student.id: _absent_row(student, history, homework) for student, history in histories}
            return database.latest_lesson(), rows

        sent: Overview | None = None
        events_read = -1
        while True:
            with contextlib.suppress(InputError):  # the records cannot be read just now
                if (event_count := await self._records.read(Database.event_count)) != events_read:
                    latest, progress = await self._records.read(read)
                    events_read = event_count
                roster = await self._logins.names()
                overview = Overview(
                    students=_student_rows(self._present, roster, progress, self._count),
                    homework=homework,
                    latest=latest,
                    has_roster=roster is not None,
                    has_poll=self._count.poll is not None,
                )
                if overview != sent:
                    sent = overview
                    channel.send(overview=overview.model_dump(mode="json"))
            await asyncio.sleep(OVERVIEW_SECONDS)


def _absent_row(student: Student, history: Sequence[Event], homework: Homework) -> StudentRow:
    """Return a row that holds only the student's progress with the homework."""
    standings = [
        scoring.replay(scoring.events_for_question(history, id, version), homework.due)
        for id, version in homework.questions.items()
    ]
    answered = sum(own.counted is not None for own in standings)
    late = sum(own.answer is not None for own in standings) - answered
    return StudentRow(name=student.name, presence="absent", answered=answered, late=late)


def _student_rows(
    apps: Sequence[LiveSession],
    roster: Mapping[str, str] | None,
    progress: Mapping[StudentId, StudentRow],
    count: PollCount,
) -> list[StudentRow]:
    """List each person in the app, then the absent students known from the roster or their answers."""

    def row(id: StudentId, name: str, **facts: Any) -> StudentRow:
        return progress.get(id, StudentRow(name=name, presence="absent")).model_copy(
            update={"name": name, **facts}
        )

    here = []
    for app in apps:
        place = app.place or {}
        here.append(
            row(
                app.student.id,
                app.student.name,
                presence="following" if app.following else "here",
                has_responded=app.person in count.responses,
                lab=place.get("state", {}).get("lab", ""),
                lesson=place.get("lesson"),
                step=place.get("step", 0),
            )
        )

    if roster is None:
        known = {id: own.name for id, own in progress.items()}
    else:
        known = {(key, True): name for key, name in roster.items()}
    present = {app.student.id for app in apps}
    absent = [
        row(id, name, has_responded=id in count.responses) for id, name in known.items() if id not in present
    ]
    return sorted(here + absent, key=lambda row: (row.presence == "absent", row.name.casefold()))
