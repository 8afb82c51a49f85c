"""Time eigenlab and a peer on the same work, and print the comparison as a row of a Markdown table."""

import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

TIME_LIMIT = 60.0  # seconds for one call
LONG_CALL = 10.0  # seconds, beside which a first call's imports do not matter
BUDGET = 1.0  # seconds of repeats, after the first three

Work = Callable[[], Any]


@dataclass(frozen=True)
class Timing:
    """Hold how long a piece of work took, and what it returned."""

    seconds: float  # the median
    result: Any
    stopped: bool = False
    megabytes: float | None = None  # at the peak, of a whole command

    def __str__(self) -> str:
        if self.stopped:
            return f"> {duration(self.seconds)} (stopped)"
        return duration(self.seconds) + ("" if self.megabytes is None else f", {self.megabytes:.0f} MB")


def public_file(name: str) -> Path | None:
    """Return the path of a public data file, or None if EIGENLAB_TEST_DATA names no folder."""
    folder = os.environ.get("EIGENLAB_TEST_DATA")
    if not folder:
        print(f"| {name} | skipped: EIGENLAB_TEST_DATA is not set | | | |")
    return Path(folder, name) if folder else None


def timed(work: Work, limit: float = TIME_LIMIT) -> Timing:
    """Time `work` in a child process, and stop the child if the first call passes `limit` seconds.

    The first call warms up, and counts only if it is long.
    """
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=_repeat, args=(work, theirs))
    child.start()
    theirs.close()
    try:
        start = time.perf_counter()
        if not ours.poll(limit):
            return Timing(limit, None, stopped=True)
        result = ours.recv()
        if (first := time.perf_counter() - start) > LONG_CALL:
            return Timing(first, result)
        times: list[float] = []
        while len(times) < 3 or (sum(times) < BUDGET and len(times) < 200):
            times.append(ours.recv())
        return Timing(statistics.median(times), result)
    finally:
        child.kill()
        child.join()


def timed_command(arguments: Sequence[str], folder: Path | None = None, repeats: int = 1) -> Timing:
    """Run Python with these arguments, and return its median time, peak memory and output.

    A child's peak memory starts at its parent's, so the caller must have stayed small.
    """
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        command = [sys.executable, *arguments]
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as child:
            output = child.stdout.read() if child.stdout else b""
            _, status, usage = os.wait4(child.pid, 0)
        times.append(time.perf_counter() - start)
        if status:
            raise SystemExit(f"{' '.join(command)} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Timing(statistics.median(times), output.decode(), megabytes=megabytes)


def _repeat(work: Work, pipe: Connection) -> None:
    pipe.send(work())
    while True:
        start = time.perf_counter()
        work()
        pipe.send(time.perf_counter() - start)


def duration(seconds: float) -> str:
    """Format a time to three digits, in seconds or milliseconds."""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def gap(ours: Any, theirs: Any) -> float:
    """Return the largest relative difference between two arrays."""
    return float(np.max(abs(np.asarray(ours) / np.asarray(theirs) - 1)))


def distance(ours: Any, theirs: Any) -> float:
    """Return the largest difference between two dense or sparse arrays, over the second's largest entry."""
    return float(np.max(abs(ours - theirs)) / np.max(abs(theirs)))


def heading(title: str = "") -> None:
    """Print the head of a table of `report` rows."""
    if title:
        print(f"\n**{title}**\n")
    print(f"| work | against | eigenlab | peer | speed-up |\n{'|---' * 5}|")


def report(
    work: str,
    peer: str,
    ours: Timing,
    theirs: Timing,
    differ: float | None,
    most: float = 1e-6,
) -> None:
    """Print one row that compares two timings. Stop the run if the results `differ` by more than `most`."""
    if differ is not None and not differ <= most:
        raise SystemExit(f"{work}: the results differ from those of {peer} by {differ:.1e}")
    ratio = theirs.seconds / ours.seconds
    decimals = 0 if ratio >= 20 else 2 if ratio >= 0.1 else 3
    speed_up = ("> " if theirs.stopped else "") + f"{ratio:,.{decimals}f}×"
    print(f"| {work} | {peer} | {ours} | {theirs} | {speed_up} |", flush=True)
