"""Using the records from the server's event loop, which must never wait for the disk."""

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
DEFER_SECONDS = 2.0


class AsyncDatabase:
    """Runs functions of the Records on one thread.

    The changes that arrive during one commit share the next, so a class that answers at once waits for the
    disk twice, and not once for each student.
    """

    def __init__(self, database: Database, log: Callable[[str], None]) -> None:
        self._records = database
        self._log = log
        self._thread = ThreadPoolExecutor(1)
        self._waiting: list[tuple[Change, asyncio.Future[Any]]] = []
        self._committing: asyncio.Task[None] | None = None
        self._deferred: dict[Hashable, Change] = {}
        self._fault = ""

    async def read(self, query: Callable[[Database], T]) -> T:
        """The query's result, or an InputError for a student."""
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, query, self._records)
        except sqlite3.Error as error:
            raise self._explained(error, "read its records") from None

    def write(self, change: Callable[[Database], T]) -> "asyncio.Future[T]":
        """Make the change. The future gives its result once that is on the disk, or else an InputError."""
        self._write_deferred()  # they came first
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        # A fault is logged here, so a caller need not wait for the outcome.
        future.add_done_callback(lambda done: done.cancelled() or done.exception())
        self._waiting.append((change, future))
        if self._committing is None:
            self._committing = start_task(self._commit_all())
        return future

    def write_debounced(self, key: Hashable, change: Change) -> None:
        """Make the change within DEFER_SECONDS, unless a newer one with the same key replaces it.

        This suits a draft, which changes at every key press.
        """
        if not self._deferred:
            asyncio.get_running_loop().call_later(DEFER_SECONDS, self._write_deferred)
        self._deferred[key] = change

    def _write_deferred(self) -> None:
        changes, self._deferred = self._deferred, {}
        for change in changes.values():
            self.write(change)

    async def wait_for_writes(self) -> None:
        """Wait until the changes so far have been made or refused, so that a read will see them."""
        if self._deferred or self._committing is not None:
            await asyncio.wait([self.write(lambda database: None)])

    async def finish(self) -> None:
        """Wait until every change has been made."""
        self._write_deferred()
        if self._committing is not None:
            await self._committing

    async def _commit_all(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            batch = self._waiting
            self._waiting = []
            try:
                results = await loop.run_in_executor(self._thread, self._commit, [each for each, _ in batch])
            except Exception as error:
                for _, future in batch:
                    if not future.done():
                        future.set_exception(self._explained(error, "store this"))
            else:
                self._fault = ""
                for (_, future), result in zip(batch, results, strict=True):
                    if not future.done():
                        future.set_result(result)
        self._committing = None

    def _commit(self, changes: list[Change]) -> list[Any]:
        with self._records.transaction():
            return [change(self._records) for change in changes]

    def _explained(self, error: Exception, doing: str) -> InputError:
        if str(error) != self._fault:
            self._fault = str(error)
            self._log(f"cannot use {self._records.path}: {error}")
        is_full = getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")
        cause = ": its disk is full" if is_full else ""
        return InputError(
            f"The server could not {doing}{cause}. What was stored before is safe. "
            "Tell the teacher, and then try again."
        )
