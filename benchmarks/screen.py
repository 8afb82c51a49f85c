"""Launching and answering keys, in a real pseudo-terminal of 120×36."""

import itertools
import os
import select
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pexpect
import psutil

from benchmarks.race import duration

EIGENLAB = [str(Path(sys.executable).with_name("eigenlab"))]
BARE = [sys.executable, str(Path(__file__).with_name("bare_app.py"))]
DOWN, RIGHT = "\x1b[B", "\x1b[C"
QUIET = 0.35  # longer than the app waits before it shows progress, so silence means that it is done
PRESSES = 40
KEY_TO_CHART, MOVING_THE_FOCUS = 0.080, 0.030  # the targets, in seconds
FIRST_ESTIMATE = 2.0
# Each key asks for a result that is not in the cache: the lab, what changes, keys to get there, the key.
STEPS = [
    ("tradeoff", "σ", "", RIGHT),
    ("linear", "σ", DOWN * 4, RIGHT),
    ("linear", "seed", "", "r"),
    ("fit", "seed", "", "r"),
    ("spectrum", "seed and cursor", "", ("r.", "r,")),
    ("cluster", "seed", "", "r"),
    ("smooth", "σ", DOWN * 5, RIGHT),
]


@contextmanager
def running(command: Sequence[str]) -> Iterator[pexpect.spawn]:
    environment = {**os.environ, "TERM": "xterm-256color"}
    child = pexpect.spawn(command[0], list(command[1:]), dimensions=(36, 120), env=environment)
    child.delaybeforesend = None
    try:
        yield child
    finally:
        # A worker that is still computing would slow the next measurement down.
        for worker in psutil.Process(child.pid).children():
            worker.kill()
        child.close(force=True)


def last_output(child: pexpect.spawn, quiet: float = QUIET) -> float:
    """Read until the program falls silent, and return when it last wrote."""
    last = time.perf_counter()
    while select.select([child.child_fd], [], [], quiet)[0]:
        os.read(child.child_fd, 1 << 16)
        last = time.perf_counter()
    return last


def launch(command: Sequence[str]) -> float:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        with running(command) as child:
            child.expect_exact("└".encode())
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def key_to_screen(command: Sequence[str], first: str, keys: str | tuple[str, ...]) -> float:
    """The 95th percentile of the time from a key to the last byte that it causes."""
    times = []
    with running(command) as child:
        last_output(child, 2)
        child.send(first)
        last_output(child)
        for key in itertools.islice(itertools.cycle([keys] if isinstance(keys, str) else keys), PRESSES):
            start = time.perf_counter()
            child.send(key)
            times.append(last_output(child) - start)
    return float(np.percentile(times, 95))


def memory_over_keys() -> None:
    keys = itertools.cycle(key for lab in "123456" for key in (lab, *"r].r],r]r.rr,"))
    sizes = []
    with running(EIGENLAB) as child:
        last_output(child, 2)
        app = psutil.Process(child.pid)
        for count in range(1, 4_001):
            child.send(next(keys))
            last_output(child, 0.015)
            if count % 1000 == 0:
                last_output(child, 1)
                sizes.append(sum(process.memory_info().rss for process in (app, *app.children())) / 1e6)
    print(
        "\nMB in the app and its worker after each 1,000 of 4,000 keys:",
        ", ".join(f"{size:.0f}" for size in sizes),
    )


def row(work: str, seconds: float, target: float | None = None) -> None:
    verdict = "" if target is None else f"{duration(target)} {'met' if seconds <= target else 'MISSED'}"
    print(f"| {work} | {duration(seconds)} | {verdict} |", flush=True)


def main() -> None:
    print("| work | time | target |\n|---|---|---|")
    row("launch to the first chart, median", launch(EIGENLAB))
    row("the same, bare app", launch(BARE))
    if data := os.environ.get("EIGENLAB_TEST_DATA"):
        smooth = [*EIGENLAB, "smooth", str(Path(data, "graphs", "facebook_combined.txt"))]
        row("the same, `smooth` on facebook: a first estimate", launch(smooth), FIRST_ESTIMATE)
    for lab, what, first, keys in STEPS:
        row(f"key to chart: {lab}, {what}", key_to_screen([*EIGENLAB, lab], first, keys), KEY_TO_CHART)
    row("key to chart: bare app", key_to_screen(BARE, "", RIGHT))
    for lab in ("tradeoff", "fit"):
        row(f"moving the focus: {lab}", key_to_screen([*EIGENLAB, lab], "", DOWN), MOVING_THE_FOCUS)
    memory_over_keys()
