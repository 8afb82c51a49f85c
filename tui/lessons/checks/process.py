"""Run one of a student's functions in a child process, with a timeout.

Results come back as JSON in a file. So nothing that the code prints can be mistaken for a result, and a
process that it leaves behind holds no pipe open.
"""

import contextlib
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

import numpy as np
from pydantic import BaseModel

from engine.arrays import Floats
from tui.lessons.checks.task import Function, as_source

_START_SECONDS = 60  # for Python and numpy, which is not the student's time
_POLL_SECONDS = 0.01
# With no window, a chart that the file shows does not wait to be closed.
_ENVIRONMENT = {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1", "PYTHONBREAKPOINT": "0"}


class Outcome(BaseModel):
    """Hold the result or the error of loading the student's file, or of one call."""

    stopped: Literal["timeout", "exit"] | None = None  # the process gave no record
    error: str | None = None  # the type of the exception
    message: str = ""  # of the exception
    line: int | None = None  # where it was raised
    defined: bool = False  # after loading: whether the function exists
    shape: tuple[int, ...] = ()
    entries: list[float] | None = None
    other_type: str | None = None  # of a result that is no array of numbers
    changed: list[str] = []  # the arguments that the call changed

    @property
    def value(self) -> Floats | None:
        """Return the call's result as an array, or None if it gave no array of numbers."""
        if self.entries is None or len(self.entries) != math.prod(self.shape):
            return None
        return np.array(self.entries).reshape(self.shape)


@dataclass(frozen=True)
class Run:
    """Hold the outcomes of loading the file and of each case in order.

    `calls` ends early if the process stopped.
    """

    loading: Outcome
    calls: list[Outcome]


def run_function(function: Function, source: str, path: Path, seconds: float) -> Run:
    """Load `source` as the file `path` in a child process, and call the function on each of its cases.

    `seconds` is the timeout for loading, and again for all the calls together.
    """
    job = {
        "source": source,
        "path": str(path.absolute()),
        "function": function.name,
        "calls": [{name: as_source(value) for name, value in case.items()} for case in function.cases],
        "lifetime": 2 * seconds + 5,
    }
    with tempfile.TemporaryDirectory(prefix="eigenlab-", ignore_cleanup_errors=True) as folder:
        job_path = Path(folder, "job.json")
        job_path.write_text(json.dumps(job), encoding="utf-8")
        records_path = Path(folder, "records.jsonl")
        records_path.touch()
        with records_path.open("rb") as records, _child(job_path, records_path) as child:
            if _next_outcome(records, child, time.monotonic() + _START_SECONDS).stopped:
                raise RuntimeError("Python did not start for the check")
            loading = _next_outcome(records, child, time.monotonic() + seconds)
            deadline = time.monotonic() + seconds
            calls = []
            for _ in function.cases if loading.defined else ():
                calls.append(_next_outcome(records, child, deadline))
                if calls[-1].stopped:
                    break
    return Run(loading, calls)


@contextlib.contextmanager
def _child(job_path: Path, records_path: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Start `child.py`, and on leaving the block kill it and every process that it started."""
    # -P: the modules beside the script must not shadow the student's. -B: leave no __pycache__ behind.
    child = subprocess.Popen(
        [sys.executable, "-P", "-B", Path(__file__).with_name("child.py"), job_path, records_path],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | _ENVIRONMENT,
        start_new_session=True,  # Windows ignores this
    )
    try:
        yield child
    finally:
        with contextlib.suppress(OSError):  # they have all ended already
            if sys.platform != "win32":
                os.killpg(child.pid, signal.SIGKILL)
            elif child.poll() is None:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
        child.kill()
        child.wait()


def _next_outcome(records: IO[bytes], child: subprocess.Popen[bytes], deadline: float) -> Outcome:
    """Wait for the child's next record.

    Return a stopped Outcome if the child exits or the deadline passes.
    """
    line = b""
    while True:
        ended = child.poll() is not None  # asked before reading, so that its last record is not missed
        line += records.readline()
        if line.endswith(b"\n"):
            try:
                return Outcome.model_validate(json.loads(line))
            except ValueError:
                return Outcome(stopped="exit")
        if time.monotonic() > deadline:
            return Outcome(stopped="timeout")
        if ended:
            return Outcome(stopped="exit")
        time.sleep(_POLL_SECONDS)
