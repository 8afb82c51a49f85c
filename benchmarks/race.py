"""Timing eigenlab and a peer on the same work."""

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
BUDGET = 4.0  # seconds of repeats, after the first three

Work = Callable[[], Any]


@dataclass(frozen=True)
class Timing:
    seconds: float  # the median
    result: Any
    stopped: bool = False
    megabytes: float | None = None  # at the peak, of a whole command

    def __str__(self) -> str:
        if self.stopped:
            return f"> {duration(self.seconds)} (stopped)"
        return duration(self.seconds) + ("" if self.megabytes is None else f", {self.megabytes:.0f} MB")


def public_file(name: str) -> Path | None:
    folder = os.environ.get("EIGENLAB_TEST_DATA")
    if not folder:
        print(f"| {name} | skipped: EIGENLAB_TEST_DATA is not set | | | | | |")
    return Path(folder, name) if folder else None


def timed(work: Work, limit: float = TIME_LIMIT) -> Timing:
    """Time it in a process of its own, which can be stopped. The first call counts only if it is long."""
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
    """The time, peak memory and output of Python with these arguments.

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
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def gap(ours: Any, theirs: Any) -> float:
    """The largest relative difference."""
    return float(np.max(abs(np.asarray(ours) / np.asarray(theirs) - 1)))


def heading(title: str = "") -> None:
    """Print the head of a table of `report` rows."""
    if title:
        print(f"\n**{title}**\n")
    print(f"| work | against | eigenlab | peer | speed-up | target | results differ by |\n{'|---' * 7}|")


def report(
    work: str,
    peer: str,
    ours: Timing,
    theirs: Timing,
    target: float | None,
    differ: float | None,
    most: float = 1e-6,
) -> None:
    """Print a row of the table. `target` is the least speed-up wanted: 0.5 is "within 2×".

    The run fails if the results `differ` by more than `most`.
    """
    if differ is not None and not differ <= most:
        raise SystemExit(f"{work}: the results differ from those of {peer} by {differ:.1e}")
    ratio = theirs.seconds / ours.seconds
    speed_up = ("> " if theirs.stopped else "") + f"{ratio:,.{0 if ratio >= 20 else 2}f}×"
    is_met = ratio >= (target or 0) and (ours.megabytes or 0) <= (theirs.megabytes or 0)
    verdict = "" if target is None else f"{target:.2g}× {'met' if is_met else 'MISSED'}"
    cells = [
        work,
        peer,
        str(ours),
        str(theirs),
        speed_up,
        verdict,
        "–" if differ is None else f"{differ:.0e}",
    ]
    print("|", " | ".join(cells), "|", flush=True)
