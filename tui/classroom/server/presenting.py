"""The server's side of presenting: the teacher's state and polls go out, and the responses come back."""

import asyncio
import contextlib
import socket
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import pydantic

from engine.errors import InputError
from tui.classroom.identity import StudentId
from tui.classroom.messages import MessageChannel, Payload
from tui.classroom.overview import Overview, StudentRow
from tui.classroom.polls import PollNews
from tui.classroom.server.live_session import LiveSession
from tui.classroom.server.log import Log
from tui.classroom.server.logins import Logins
from tui.classroom.server.poll_count import PollCount
from tui.classroom.settings import Settings, student_policy
from tui.classroom.store.records import Records, StoredAnswer
from tui.classroom.store.writer import RecordsWriter
from tui.lessons.format import state_from, state_table

OVERVIEW_SECONDS = 0.5  # between looks at the class, while a private page is open


class Presenting:
    """The one presenter, if there is one, what they show and ask, and any private pages."""

    def __init__(
        self,
        settings: Settings,
        sessions: Sequence[LiveSession],
        logins: Logins,
        records: RecordsWriter,
        log: Log,
    ) -> None:
        self.teacher_state: Payload | None = None
        self.teacher_is_asking = False  # whether a question about that state is open
        self._settings = settings
        self._sessions = sessions
        self._logins = logins
        self._records = records
        self._log = log
        self._presenter: MessageChannel | None = None
        self._count = PollCount()

    def report_count(self) -> None:
        """Tell the presenter how many students are in the app, how many follow, and their responses."""
        if self._presenter:
            apps = self._apps
            report = self._count.report({session.person: session.student.name for session in apps})
            self._presenter.send(
                students=len(apps),
                following=sum(session.following for session in apps),
                report=report and report.model_dump(),
            )

    def news_for(self, person: Hashable) -> Payload:
        """The PollNews for a student's process."""
        return self._count.news_for(person).model_dump(mode="json")

    def count_answers(
        self, person: Hashable, name: str, lesson: str, answers: Mapping[str, str], *, final: bool
    ) -> None:
        """Count any answer to the open question among these, which have been stored."""
        if self._count.add_answers(person, name, lesson, answers, final=final):
            self._announce_response(person)

    def count_choice(self, person: Hashable, name: str, token: str, index: int) -> None:
        """Count a student's choice of complexity, or refuse it."""
        if not self._count.add_choice(person, name, token, index):
            raise InputError("The teacher is taking no more choices.")
        self._announce_response(person)

    async def serve(self, peer: socket.socket) -> None:
        """Serve one of the teacher's apps until it leaves. Its first message says whether it only watches."""
        channel = MessageChannel()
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
                if isinstance(title := message["watch"], str):
                    watching = asyncio.create_task(self._send_overviews(channel, title))

        try:
            await channel.run(peer, receive)
        finally:
            if watching is not None:
                watching.cancel()
            if channel is self._presenter:
                self._presenter = None
                self._set_asking(False)
                self._broadcast(None)
                self._set_poll(PollNews())
                self._log("presenting ended")

    @property
    def _apps(self) -> list[LiveSession]:
        return [session for session in self._sessions if session.in_app]

    def _greet(self, channel: MessageChannel, *, presents: bool) -> None:
        data = self._settings.data
        taken = presents and self._presenter is not None
        channel.send(taken=taken, data=data and str(data))
        if taken:
            self._log("refused a second presenter")
        elif presents:
            self._presenter = channel
            self._log("presenting began")
            self.report_count()

    def _receive_from_presenter(self, message: Payload) -> None:
        def offered(name: str) -> str:
            student_policy(self._settings.data).locate(name)
            return name

        try:
            if "polling" in message:
                self._set_poll(PollNews.model_validate(message["polling"]))
            if "asking" in message:
                self._set_asking(bool(message["asking"]))
            if "state" in message:
                if not isinstance(message["state"], dict):
                    raise InputError("There is no state.")
                self._broadcast(state_table(state_from(message["state"], offered)))
        except (InputError, pydantic.ValidationError) as error:
            self._log(f"refused the presenter's state: {self._log.quoted(str(error), 120)}")

    def _broadcast(self, state: Payload | None) -> None:
        self.teacher_state = state
        for session in self._sessions:
            session.link.send(teacher=state)

    def _set_asking(self, is_asking: bool) -> None:
        self.teacher_is_asking = is_asking
        for session in self._sessions:
            session.link.send(asking=is_asking)

    def _set_poll(self, news: PollNews) -> None:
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

    async def _send_overviews(self, channel: MessageChannel, title: str) -> None:
        """Send the class overview whenever it changes, until cancelled.

        If `title` is empty, report on the lesson that was answered last.
        """

        def read(records: Records) -> tuple[str | None, list[StoredAnswer]]:
            homework = title or records.latest_lesson()
            return homework, records.all_answers(homework) if homework else []

        sent: Overview | None = None
        while True:
            with contextlib.suppress(InputError):  # the records cannot be read just now
                homework, answers = await self._records.read(read)
                roster = self._logins.roster.names if self._logins.roster else None
                overview = _overview_of(self._apps, roster, homework, answers, self._count)
                if overview != sent:
                    sent = overview
                    channel.send(overview=overview.model_dump())
            await asyncio.sleep(OVERVIEW_SECONDS)


def _overview_of(
    apps: Sequence[LiveSession],
    roster: Mapping[str, str] | None,
    homework: str | None,
    answers: Sequence[StoredAnswer],
    count: PollCount,
) -> Overview:
    """List each person in the app, then the absent students known from the roster or their answers."""
    answered: dict[StudentId, list[str]] = defaultdict(list)
    for answer in answers:
        answered[answer.student.id].append(answer.question)

    here = []
    for app in {app.person: app for app in apps}.values():
        place = app.place or {}
        row = StudentRow(
            name=app.student.name,
            presence="following" if app.following else "here",
            answered=answered[app.student.id],
            has_responded=app.person in count.responses,
            lab=place.get("state", {}).get("lab", ""),
            lesson=place.get("lesson"),
            step=place.get("step", 0),
        )
        here.append(row)

    if roster is None:
        known = {answer.student.id: answer.student.name for answer in answers}
    else:
        known = {(key, True): name for key, name in roster.items()}
    present = {app.student.id for app in apps}
    absent = [
        StudentRow(name=name, presence="absent", answered=answered[id], has_responded=id in count.responses)
        for id, name in known.items()
        if id not in present
    ]
    students = sorted(here + absent, key=lambda row: (row.presence == "absent", row.name.casefold()))
    return Overview(
        students=students, homework=homework, has_roster=roster is not None, has_poll=count.poll is not None
    )
