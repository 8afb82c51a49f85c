"""A background task that fails is reported: to the event loop, and in the server's log."""

import asyncio
import os
import sys

from tests.tui.classroom.support import PATIENCE, SMALL_CLASS, Server, Terminal
from tui.classroom.tasks import start_task

FAILING_LINK = """
from tui.app.controller import ClassLink
from tui.app.launch import launch
from tui.classroom.tasks import start_task
from tui.cli.arguments import app_request
from tui.core.policy import Policy
async def fail():
    raise LookupError("out of order")
class Link(ClassLink):
    def on_start(self, controller):
        self.task = start_task(fail())
raise SystemExit(launch(app_request([], Policy()), Link()))
"""
FAILING_MAINTENANCE = """
from tui.classroom.server.classroom import ResumePoints
store = ResumePoints.save_changes
def fail_once(self):
    ResumePoints.save_changes = store
    raise LookupError("out of order")
ResumePoints.save_changes = fail_once
"""


def test_a_failure_is_reported_while_the_task_is_still_referenced_and_a_cancellation_is_not():
    error = LookupError()
    reported = []

    async def fail():
        raise error

    async def main():
        asyncio.get_running_loop().set_exception_handler(lambda _, fault: reported.append(fault["exception"]))
        tasks = [start_task(fail()), start_task(asyncio.Event().wait())]
        await asyncio.sleep(0)
        tasks[1].cancel()
        await asyncio.wait(tasks)
        assert reported == [error]

    asyncio.run(main())


def test_the_server_logs_a_failed_background_task_and_stops(tmp_path):
    server = Server(tmp_path, *SMALL_CLASS, setup=FAILING_MAINTENANCE)
    assert server.process.wait(PATIENCE) == 1
    assert "fault: a background task failed" in server.log
    assert "LookupError: out of order" in server.log


def test_an_app_ends_with_the_fault_of_its_background_task(tmp_path):
    app = Terminal([sys.executable, "-c", FAILING_LINK], os.environ, tmp_path, (120, 30))
    assert app.end() == 1
    assert b"LookupError: out of order" in app.raw
