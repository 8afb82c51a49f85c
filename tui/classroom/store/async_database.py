"""Use the database from the server's event loop, which must never block on the disk."""

import asyncio
import sqlite3
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from engine.errors import InputError
from tui.classroom.store.database import Database
from tui.classroom.tasks import start_task

T = TypeVar("T")
Change = Callable[[Database], Any]
DEBOUNCE_SECONDS = 2.0


class AsyncDatabase:
    """Run queries and changes, which are functions of the Database, on one background thread.

    Changes that arrive during one commit are batched into the next. So a class that answers all at once waits
    for the disk twice, and not once for each student.
    """

    def __init__(self, database: Database, log: Callable[[str], None]) -> None:
        self._records = database
        self._log = log
        self._thread = ThreadPoolExecutor(1)
        self._queue: list[tuple[Change, asyncio.Future[Any]]] = []
        self._commit_task: asyncio.Task[None] | None = None
        self._debounced: dict[Hashable, Change] = {}
        self._error = ""  # the last one logged, so that repeats are not

    async def read(self, query: Callable[[Database], T]) -> T:
        """Run a query and return its result, or raise an InputError that a student may be shown."""
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, query, self._records)
        except sqlite3.Error as error:
            raise self._to_input_error(error, "read its records") from None

    def write(self, change: Callable[[Database], T]) -> "asyncio.Future[T]":
        """Queue a change, and return a future of its result, which completes once the change is on the disk.

        If the commit fails, the future holds an InputError that a student may be shown.
        """
        self._flush_debounced()  # Keep the changes in order.
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        # Errors are logged by this class, so mark them as retrieved: a caller need not await the future.
        future.add_done_callback(lambda done: done.cancelled() or done.exception())
        self._queue.append((change, future))
        if self._commit_task is None:
            self._commit_task = start_task(self._commit_all())
        return future

    def write_debounced(self, key: Hashable, change: Change) -> None:
        """Queue a change within DEBOUNCE_SECONDS, unless a newer change with the same `key` replaces it.

        This suits a draft answer, which changes at every key press.
        """
        if not self._debounced:
            asyncio.get_running_loop().call_later(DEBOUNCE_SECONDS, self._flush_debounced)
        self._debounced[key] = change

    def _flush_debounced(self) -> None:
        changes, self._debounced = self._debounced, {}
        for change in changes.values():
            self.write(change)

    async def wait_for_writes(self) -> None:
        """Wait until the changes so far have been committed or have failed, so that a read will see them."""
        if self._debounced or self._commit_task is not None:
            await asyncio.wait([self.write(lambda database: None)])

    async def flush(self) -> None:
        """Wait until no change is left to commit, including any that is queued meanwhile."""
        self._flush_debounced()
        if self._commit_task is not None:
            await self._commit_task

    async def _commit_all(self) -> None:
        loop = asyncio.get_running_loop()
        while self._queue:
            batch = self._queue
            self._queue = []
            try:
                results = await loop.run_in_executor(self._thread, self._commit, [each for each, _ in batch])
            except Exception as error:
                for _, future in batch:
                    if not future.done():
                        future.set_exception(self._to_input_error(error, "store this"))
            else:
                self._error = ""
                for (_, future), result in zip(batch, results, strict=True):
                    if not future.done():
                        future.set_result(result)
        self._commit_task = None

    def _commit(self, changes: list[Change]) -> list[Any]:
        with self._records.transaction():
            return [change(self._records) for change in changes]

    def _to_input_error(self, error: Exception, action: str) -> InputError:
        """Log a database error unless it is a repeat, and reword it as "The server could not `action`"."""
        if str(error) != self._error:
            self._error = str(error)
            self._log(f"cannot use {self._records.path}: {error}")
        is_full = getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")
        cause = ": its disk is full" if is_full else ""
        return InputError(
            f"The server could not {action}{cause}. What was stored before is safe. "
            "Tell the teacher, and then try again."
        )
