"""A background task that fails is reported: to the event loop, and in the server's log."""

import asyncio

from tests.tui.classroom.support import PATIENCE, SMALL_CLASS, Server
from tui.classroom.tasks import start_task

FAILING_UPKEEP = """
from tui.classroom.server.places import Places
store = Places.store_changes
def fail_once(self):
    Places.store_changes = store
    raise LookupError("out of order")
Places.store_changes = fail_once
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


def test_the_server_logs_a_failed_duty_and_stops(tmp_path):
    server = Server(tmp_path, *SMALL_CLASS, setup=FAILING_UPKEEP)
    assert server.process.wait(PATIENCE) == 1
    assert "fault: a background task failed" in server.log
    assert "LookupError: out of order" in server.log
