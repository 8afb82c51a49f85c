"""An app that is opened once in the fork server, and that each student's process then takes over.

Mounting and styling the widgets is most of the time that a login takes. Here it is done before the fork, so a
student waits only for their own size to be laid out, and shares the memory of all that they leave unchanged.
"""

import asyncio
import os
import selectors
import time
from typing import Any

from textual.pilot import Pilot

from tui.app.app import Eigenlab
from tui.app.controller import ClassLink, Controller
from tui.app.launch import check_files, prepare_process
from tui.app.paint_delay import painting_held
from tui.classroom.student.link import StudentLink
from tui.classroom.terminal import Abilities, abilities
from tui.worker.client import WorkerClient
from tui.workspace.request import Request
from tui.workspace.workspace import Workspace

# Rows and columns. A change of size restyles every widget if it crosses one of the screen's widths.
SIZES = ((24, 80), (36, 120), (48, 180))
IDLE_SECONDS = 0.15  # longer than any timer that the app sets while it opens


class WaitingApp:
    """The suspended app. It has no thread, no worker and no running event loop, so it can be forked."""

    def __init__(self, opening: Request) -> None:
        """Open the app on this process's terminal, and suspend it once it shows its first chart."""
        self._opening = opening
        self._size = os.get_terminal_size(0)
        # Unlike epoll and kqueue, poll keeps nothing in the kernel that forked processes would share.
        self._loop = asyncio.SelectorEventLoop(selectors.PollSelector())
        self._student: asyncio.Future[tuple[Request, WorkerClient, ClassLink]] = self._loop.create_future()
        link = ClassLink()
        link.frame_seconds = StudentLink.frame_seconds
        self._controller = Controller(
            opening, Workspace(opening), WorkerClient(opening.policy, fork=True), link
        )
        self._app = Eigenlab(self._controller)
        self._running = self._loop.create_task(self._app.run_async(auto_pilot=self._wait_for_student))
        self._running.add_done_callback(lambda _: self._loop.stop())
        self._loop.run_forever()
        # Each process needs wake-up sockets of its own, and asyncio has no public way to renew them. If
        # these two names change, no student can join, and every test of the class fails.
        self._loop._close_self_pipe()  # type: ignore[attr-defined]

    def suits(self, request: Request, terminal: Abilities) -> bool:
        """Whether the app looks as this student needs it to. Textual fixes its colours at the start."""
        looks_alike = (request.theme, request.ascii) == (self._opening.theme, self._opening.ascii)
        return looks_alike and terminal == abilities("xterm-256color") and not self._running.done()

    def distance_from_terminal(self) -> tuple[int, int]:
        """How far this process's terminal is from the app's size, in columns and then in rows."""
        columns, rows = os.get_terminal_size(0)
        return abs(columns - self._size.columns), abs(rows - self._size.lines)

    def take_over(self, request: Request, link: ClassLink) -> int:
        """In a forked process, run the app for a student until it is quit, and return the exit status."""
        check_files(request)
        worker = WorkerClient(request.policy, fork=True)
        self._loop._make_self_pipe()  # type: ignore[attr-defined]
        self._student.set_result((request, worker, link))
        try:
            self._loop.run_until_complete(self._running)
        finally:
            worker.close()
        return self._app.return_code or 0

    async def _wait_for_student(self, pilot: Pilot[Any]) -> None:
        app, controller = self._app, self._controller
        while not await _stays_idle() or controller.busy:
            pass
        controller.close()
        # Nothing is painted until the panels show what the student asked for.
        with app.suspend(), painting_held(app):
            self._loop.stop()
            controller.hand_over(*await self._student)
            prepare_process(app)
            await app.begin_again()
        if os.get_terminal_size(0) == self._size:  # otherwise the change of size repaints it all
            app.screen.refresh()


async def _stays_idle() -> bool:
    """Whether the app has nothing to do for a while. What it left undone, every student would have to do."""
    used = time.process_time()
    await asyncio.sleep(IDLE_SECONDS)
    return time.process_time() - used < IDLE_SECONDS / 50
