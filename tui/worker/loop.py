"""The worker's main loop: jobs come in on one pipe, and reports go out on another."""

import os
import pickle
import queue
import signal
import threading
from typing import IO

from tui.core.policy import Policy
from tui.worker.context import WorkerContext
from tui.worker.memory import QUIET_SECONDS, release_memory
from tui.worker.messages import Job, Report


def serve(jobs: IO[bytes], reports: IO[bytes], policy: Policy) -> None:
    """Work until the app's pipe closes, and then end the process at once."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # A user's kernel may print or read, and the screen is not its to use.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)

    def send(report: Report) -> None:
        reports.write(pickle.dumps(report))
        reports.flush()

    def listen() -> None:
        try:
            while True:
                job: Job = pickle.load(jobs)
                if not job.is_save:
                    context.newest = job
                waiting.put(job)
        finally:
            os._exit(0)

    context = WorkerContext(policy, send)
    waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            job = waiting.get(timeout=QUIET_SECONDS if policy.guest else None)
        except queue.Empty:
            context.cache.shrink()
            release_memory()
            job = waiting.get()
        if job.reread:
            context.cache.clear()
        if job.is_save or job is context.newest:
            context.run(job)


if __name__ == "__main__":
    with open(os.dup(0), "rb") as incoming, open(os.dup(1), "wb") as outgoing:
        serve(incoming, outgoing, pickle.load(incoming))
