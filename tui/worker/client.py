"""Start the worker process, submit jobs to it, and kill it when a job will not stop."""

import asyncio
import contextlib
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from queue import SimpleQueue
from typing import IO, Any

from tui.core.policy import Policy
from tui.core.state import State
from tui.worker.loop import serve
from tui.worker.messages import Job, WorkerMessage
from tui.workspace.workspace import Failure

# An outdated job gets this many seconds to stop by itself, since killing the worker loses its cache.
CANCEL_TIMEOUT = 1.5
USER_CANCEL_TIMEOUT = 0.3
CRASHED = Failure("The computation ended abruptly, perhaps for lack of memory. Choose smaller sizes.")


class WorkerProcess:
    """Manage one worker process, and the threads that write to its input and read its output.

    With `fork` the worker shares the app's memory, which a class server needs. Otherwise it is a new
    interpreter, which is safe on every platform.
    """

    def __init__(self, policy: Policy, fork: bool) -> None:
        self._outbox: SimpleQueue[Job | Policy | None] = SimpleQueue()
        self._child: subprocess.Popen[bytes] | None = None
        self._ended = False
        if fork:
            self._pid, self._jobs, self._messages = _fork_worker(policy)
        else:
            # -P: a file of the user's that is named like one of our packages must not shadow it.
            command = [sys.executable, "-P", "-m", "tui.worker.loop"]
            pipe = subprocess.PIPE
            self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
            assert self._child.stdin
            assert self._child.stdout
            self._pid = self._child.pid
            self._jobs = self._child.stdin
            self._messages = self._child.stdout
            self._outbox.put(policy)
        threading.Thread(target=self._write, daemon=True).start()

    def send(self, job: Job) -> None:
        """Queue the job. This never blocks, however busy the worker is."""
        self._outbox.put(job)

    def listen(self, receive: Callable[[WorkerMessage | None], None]) -> None:
        """Call `receive` from another thread with each message, and with None when the process has ended."""
        threading.Thread(target=self._read, args=(receive,), daemon=True).start()

    def kill(self) -> None:
        """End the process at once."""
        if self._child is not None:
            self._child.kill()
        elif not self._ended:
            os.kill(self._pid, signal.SIGKILL)
        self._outbox.put(None)

    def _write(self) -> None:
        """Write the queued objects to the worker's pipe, until None is queued or the pipe breaks."""
        with contextlib.suppress(OSError), self._jobs:
            while (item := self._outbox.get()) is not None:
                self._jobs.write(pickle.dumps(item))
                self._jobs.flush()

    def _read(self, receive: Callable[[WorkerMessage | None], None]) -> None:
        """Pass each message to `receive` until the pipe closes, then reap the process and pass None."""
        try:
            with contextlib.suppress(EOFError, pickle.UnpicklingError), self._messages:
                while True:
                    receive(pickle.load(self._messages))
        finally:
            self.kill()
            self._ended = True
            if self._child is not None:
                self._child.wait()
            else:
                os.waitpid(self._pid, 0)
            receive(None)


class WorkerClient:
    """Submit jobs to a worker process, where each new job cancels the earlier jobs.

    The worker is replaced if it dies, exceeds the policy's time limit or ignores a cancellation.
    """

    def __init__(self, policy: Policy, fork: bool = False, *, fork_first: bool = False) -> None:
        """Start a worker, by default as a new interpreter.

        With `fork`, this worker and every replacement are forked. With `fork_first`, only this worker is.
        """
        self._policy = policy
        self._fork = fork
        self._process: WorkerProcess | None = WorkerProcess(policy, fork or fork_first)
        self._last_number = 0
        self._pending: dict[int, Job] = {}  # by number: sent, and neither finished nor skipped
        self._running: Job | None = None
        self._timers: list[asyncio.TimerHandle] = []
        self._on_message: Callable[[Job, WorkerMessage], None] = lambda job, message: None

    def attach(self, on_message: Callable[[Job, WorkerMessage], None]) -> None:
        """Register a callback, which the running event loop calls with each message and the message's job."""
        self._on_message = on_message
        self._listen()

    @property
    def busy(self) -> bool:
        """Return whether any submitted job is unfinished."""
        return any(job.state is not None for job in self._pending.values())

    @property
    def saving(self) -> bool:
        """Return whether any unfinished job writes a file."""
        return any(job.is_save for job in self._pending.values())

    def submit(self, state: State | None, **details: Any) -> Job:
        """Send a job for `state` to the worker, and return the job. `details` are the other fields of Job."""
        self._last_number += 1
        job = self._pending[self._last_number] = Job(self._last_number, state, **details)
        self._send(job)
        self._kill_if_outdated_after(CANCEL_TIMEOUT)
        return job

    def cancel(self) -> None:
        """Cancel all unfinished jobs, including saves."""
        self._pending.clear()
        self.submit(None)
        self._kill_if_outdated_after(USER_CANCEL_TIMEOUT)

    def close(self) -> None:
        """Drop all unfinished jobs, and kill the worker."""
        self._pending.clear()
        self._kill()

    def _send(self, job: Job) -> None:
        """Send a job, first starting a new worker if the last worker was killed."""
        if self._process is None:
            self._process = WorkerProcess(self._policy, self._fork)
            self._listen()
        self._process.send(job)

    def _listen(self) -> None:
        """Forward the current worker's messages from its reader thread to the event loop."""
        loop = asyncio.get_running_loop()
        process = self._process
        assert process is not None

        def receive(message: WorkerMessage | None) -> None:
            with contextlib.suppress(RuntimeError):  # the app has quit
                loop.call_soon_threadsafe(self._receive, process, message)

        process.listen(receive)

    def _receive(self, process: WorkerProcess, message: WorkerMessage | None) -> None:
        """Update the job's status from a message, and pass the message to the callback.

        None means that the process has died. Messages from a process that was already replaced are ignored.
        """
        if process is not self._process:
            return
        if message is None:
            self._restart(CRASHED)
            return
        job = self._pending.get(message.number)
        if message.done:
            self._set_idle()
            self._pending.pop(message.number, None)
        elif self._running is None or self._running.number != message.number:
            self._set_running(job or Job(message.number, None))
        if job is not None:
            self._on_message(job, message)

    def _set_running(self, job: Job) -> None:
        """Record that a job has started, forget the earlier jobs that were skipped, and start its
        timeouts.
        """
        self._running = job
        self._pending = {number: other for number, other in self._pending.items() if number >= job.number}
        if seconds := self._policy.seconds:
            timeout = Failure(f"This took more than {seconds:g} s, the limit here. Choose smaller sizes.")
            self._timers.append(asyncio.get_running_loop().call_later(seconds, self._restart, timeout))
        self._kill_if_outdated_after(CANCEL_TIMEOUT)

    def _set_idle(self) -> None:
        """Record that no job is running, and cancel all timeouts."""
        self._running = None
        while self._timers:
            self._timers.pop().cancel()

    def _is_outdated(self) -> bool:
        """Return whether the running job was cancelled, or a newer job has no use for its lab run."""
        job = self._running
        if job is None:
            return False
        if job.number not in self._pending:
            return True
        newer = [other for other in self._pending.values() if other.number > job.number and not other.is_save]
        return bool(newer) and not job.is_save and not newer[-1].can_reuse_run(job)

    def _kill_if_outdated_after(self, seconds: float) -> None:
        """Restart the worker after this delay, if its job is outdated both now and then."""

        def check() -> None:
            if self._is_outdated():
                self._restart(None)

        if self._is_outdated():
            self._timers.append(asyncio.get_running_loop().call_later(seconds, check))

    def _restart(self, failure: Failure | None) -> None:
        """Kill the worker, end its running job with `failure`, and send the waiting jobs to a new worker."""
        number = self._running.number if self._running else min(self._pending, default=0)
        job = self._pending.pop(number, None)
        self._kill()
        for waiting in self._pending.values():
            self._send(waiting)
        if job is not None:
            self._on_message(job, WorkerMessage(number, done=True, failure=failure))

    def _kill(self) -> None:
        self._set_idle()
        if self._process is not None:
            self._process.kill()
            self._process = None


def _fork_worker(policy: Policy) -> tuple[int, IO[bytes], IO[bytes]]:
    """Fork a worker, and return its process id, the pipe for its jobs and the pipe for its messages."""
    jobs, to_worker = os.pipe()
    from_worker, messages = os.pipe()
    with warnings.catch_warnings():
        # The app's other threads only move bytes, and hold no lock that a lab takes.
        warnings.simplefilter("ignore", DeprecationWarning)
        pid = os.fork()
    if pid == 0:
        try:
            signal.set_wakeup_fd(-1)
            keep_open = [jobs, messages] + ([policy.account.descriptor] if policy.account else [])
            for below, above in itertools.pairwise([2, *sorted(keep_open), max(*keep_open, 1023) + 1]):
                os.closerange(below + 1, above)
            serve(open(jobs, "rb"), open(messages, "wb"), policy)  # noqa: SIM115
        finally:
            os._exit(1)
    os.close(jobs)
    os.close(messages)
    return pid, open(to_worker, "wb"), open(from_worker, "rb")
