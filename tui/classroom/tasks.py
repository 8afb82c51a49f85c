"""Start background tasks whose failure is reported at once."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_running: set[asyncio.Task[Any]] = set()  # the event loop holds only weak references to its tasks


def start_task(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """Run a coroutine that nobody awaits, and pass any exception to the event loop's exception handler.

    asyncio reports a task's exception only when the task is garbage collected, which may be never.
    """
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_report_failure)
    return task


def _report_failure(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()) is not None:
        task.get_loop().call_exception_handler({"message": "a background task failed", "exception": error})
