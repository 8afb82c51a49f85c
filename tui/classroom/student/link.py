"""The link between a student's app and the class."""

import asyncio
import contextlib
import ctypes
import gc
import os
import signal
import socket
from typing import Any

from engine.errors import InputError
from tui.app import keys
from tui.app.class_page import ClassPage
from tui.app.controller import ClassAction, ClassLink, Controller, Status
from tui.classroom.messages import MessageChannel, Payload
from tui.classroom.polls import PollNews
from tui.classroom.student.account import ServerAccount
from tui.classroom.student.polls import StudentPolls
from tui.core.state import State
from tui.lessons.format import migrated_step, state_from, state_table
from tui.workspace.workspace import Place

# Returning freed memory, and taking it again, costs as much as a chart. So it waits for a real pause.
QUIET_SECONDS = 5.0


def _valid_state(table: Any) -> State | None:
    try:
        return state_from(table) if isinstance(table, dict) else None
    except InputError:
        return None


def _valid_place(table: Payload | None) -> Place | None:
    """Read a stored place. One from schema 1 omits the defaults that have changed since."""
    if table is None or (state := _valid_state(migrated_step(table["state"]))) is None:
        return None
    return Place(state, table["lesson"], table["step"])


def _place_table(place: Place) -> Payload:
    """The place as JSON. The class's records hold these, so a key never changes its meaning."""
    return {"state": state_table(place.state), "lesson": place.lesson, "step": place.step}


class StudentLink(ClassLink):
    """A student's link to the class: the teacher's state and polls come in, and their place goes out."""

    frame_seconds = 1 / 15

    def __init__(
        self, server: socket.socket, account: ServerAccount, greeting: Payload, *, offers_resume: bool
    ) -> None:
        self.join_command = greeting["join"]
        self.resume = _valid_place(greeting["resume"]) if offers_resume else None
        self._server = server
        self._account = account
        self._greeting = greeting
        self._last_news = PollNews()
        self._teacher_is_asking = False
        self._channel = MessageChannel()
        self._sent_place: Place | None = None
        self._sent_following = False
        self._quiet_timer: asyncio.TimerHandle | None = None

    def opened(self, controller: Controller) -> None:
        """Start to listen to the server."""
        self._controller = controller
        self._polls = StudentPolls(controller, self._account)
        if controller.workspace.lesson is None:  # nobody needs an offer to return to the opening screen
            self._sent_place = controller.workspace.place
        self._receive(self._greeting)
        self._task = asyncio.create_task(self._listen())

    def changed(self, controller: Controller) -> None:
        """Tell the server where the student is, and whether they follow the teacher."""
        if self._quiet_timer:
            self._quiet_timer.cancel()
        self._quiet_timer = asyncio.get_running_loop().call_later(QUIET_SECONDS, release_memory)
        if controller.following != self._sent_following:
            self._sent_following = controller.following
            self._channel.send(following=controller.following)
        if (place := self._polls.work_place or controller.workspace.place) != self._sent_place:
            self._sent_place = place
            with contextlib.suppress(InputError):  # such as a Python kernel, which was refused anyway
                self._channel.send(place=_place_table(place))

    @property
    def page(self) -> ClassPage | None:
        """The student's own sample, while that is in front."""
        return self._polls.page

    @property
    def status(self) -> Status | None:
        """How the teacher's poll stands."""
        return self._polls.status

    @property
    def hints(self) -> tuple[keys.Hint, ...]:
        """The key that leads to a poll which is not on screen."""
        return (keys.POLL_HINT,) if self._polls.is_away else ()

    def screen_is_free(self) -> None:
        """Show a new poll, or put an old one away."""
        self._polls.catch_up()

    def act(self, action: ClassAction) -> None:
        """Go to the teacher's poll. The other keys are the teacher's."""
        if action == "poll":
            self._polls.show()
        else:
            super().act(action)

    async def _listen(self) -> None:
        await self._channel.run(self._server, self._receive)
        os.killpg(0, signal.SIGKILL)  # the server has gone, and perhaps the fork server with it

    def _receive(self, message: Payload) -> None:
        if "teacher" in message or "asking" in message:
            self._receive_teacher(message)
        if "news" in message and (news := PollNews.model_validate(message["news"])) != self._last_news:
            has_moved_on = (news.poll, news.withheld) != (self._last_news.poll, self._last_news.withheld)
            self._last_news = self._account.news = news
            if has_moved_on and (lesson := self._controller.workspace.lesson) is not None:
                with contextlib.suppress(InputError):  # the next news, or the next answer, tries again
                    lesson.attempt.reload()
            self._controller.message = None  # it would hide the news
            self._controller.redraw()
        if "banner" in message:
            self._controller.set_banner(message["banner"])

    def _receive_teacher(self, message: Payload) -> None:
        """Take the teacher's state, or whether a question about it is open, or both."""
        controller = self._controller
        state = _valid_state(message["teacher"]) if "teacher" in message else controller.teacher
        self._teacher_is_asking = message.get("asking", self._teacher_is_asking)
        asked_about = state.params if state is not None and self._teacher_is_asking else None
        if asked_about != controller.workspace.asked_about:
            controller.workspace.asked_about = asked_about
            controller.redraw()
        if state != controller.teacher:
            controller.set_teacher(state)


def release_memory() -> None:
    """Return freed memory to the system. Drawing a chart takes megabytes, which glibc would keep."""
    gc.collect()  # Textual's old rows are cycles; this is quick, since all that was preloaded is frozen
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):
        libc.malloc_trim(ctypes.c_size_t(0))
