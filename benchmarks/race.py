"""Timing eigenlab and a peer on the same work."""

import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

TIME_LIMIT = 60.0  # seconds for one call
BUDGET = 4.0  # seconds of repeats, after the first three

Work = Callable[[], Any]


@dataclass(frozen=True)
class Timing:
    seconds: float  # the median
    result: Any
    stopped: bool = False


def public_file(name: str) -> Path | None:
    folder = os.environ.get("EIGENLAB_TEST_DATA")
    if not folder:
        print(f"| {name} | skipped: EIGENLAB_TEST_DATA is not set | | | | | |")
    return Path(folder, name) if folder else None


def timed(work: Work) -> Timing:
    """In a process of its own, so that it can be stopped. The first call, which imports, is not counted."""
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=_repeat, args=(work, theirs))
    child.start()
    theirs.close()
    try:
        if not ours.poll(TIME_LIMIT):
            return Timing(TIME_LIMIT, None, stopped=True)
        result, times = ours.recv(), list[float]()
        while len(times) < 3 or (sum(times) < BUDGET and len(times) < 200):
            times.append(ours.recv())
        return Timing(statistics.median(times), result)
    finally:
        child.kill()
        child.join()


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


def heading(title: str) -> None:
    print(
        f"\n## {title}\n\n| work | against | eigenlab | peer | speed-up | target | results differ by "
        f"|\n{'|---' * 7}|"
    )


def report(
    work: str,
    peer: str,
    ours: Timing,
    theirs: Timing,
    target: float,
    differ: float | None,
    most: float = 1e-6,
) -> None:
    """A row of the table. `target` is the least speed-up wanted: 0.5 is "within 2×"."""
    if differ is not None and not differ <= most:
        raise SystemExit(f"{work}: the results differ from {peer}'s by {differ:.1e}")
    ratio, over = theirs.seconds / ours.seconds, "> " * theirs.stopped
    cells = [
        work,
        peer,
        duration(ours.seconds),
        over + duration(theirs.seconds) + " (stopped)" * theirs.stopped,
    ]
    cells += [
        f"{over}{ratio:,.{0 if ratio >= 20 else 2}f}×",
        f"{target:,.{0 if target >= 1 else 2}f}× {'met' if ratio >= target else 'MISSED'}",
    ]
    print("|", " | ".join([*cells, "–" if differ is None else f"{differ:.0e}"]), "|", flush=True)
