"""Drawing, launching and answering keys, in a real pseudo-terminal of 120×36."""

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
import plotext
import psutil
from tui.charts.canvas import TerminalStyle

from benchmarks.race import Timing, heading, report, timed
from tui.charts.terminal import draw
from tui.cli import request_of
from tui.core.context import Context
from tui.core.policy import Policy
from tui.workspace.scene import result_and_scene

EIGENLAB = [str(Path(sys.executable).with_name("eigenlab"))]
BARE = [sys.executable, str(Path(__file__).with_name("bare_app.py"))]
DOWN, RIGHT = "\x1b[B", "\x1b[C"
QUIET = 0.35  # longer than the app waits before it shows progress, so silence means that it is done
PRESSES = 40
# Each key asks for a result that is not in the cache: the lab, what changes, keys to get there, the key.
STEPS = [
    ("tradeoff", "σ", "", RIGHT),
    ("linear", "σ", DOWN * 4, RIGHT),
    ("linear", "seed", "", "r"),
    ("fit", "seed", "", "r"),
    ("spectrum", "seed and cursor", "", ("r.", "r,")),
    ("cluster", "seed", "", "r"),
    ("smooth", "σ", DOWN * 3, RIGHT),
]


@contextmanager
def running(command: Sequence[str]) -> Iterator[pexpect.spawn]:
    environment = {**os.environ, "TERM": "xterm-256color"}
    child = pexpect.spawn(command[0], list(command[1:]), dimensions=(36, 120), env=environment)
    child.delaybeforesend = None
    try:
        yield child
    finally:
        child.close(force=True)


def last_output(child: pexpect.spawn, quiet: float = QUIET) -> float:
    """Read until the program falls silent, and return when it last wrote."""
    last = time.perf_counter()
    while select.select([child.child_fd], [], [], quiet)[0]:
        os.read(child.child_fd, 1 << 16)
        last = time.perf_counter()
    return last


def launch(command: Sequence[str]) -> Timing:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        with running(command) as child:
            child.expect_exact("└".encode())
            times.append(time.perf_counter() - start)
    return Timing(statistics.median(times), None)


def key_to_chart(command: Sequence[str], first: str, keys: str | tuple[str, ...]) -> Timing:
    times = []
    with running(command) as child:
        last_output(child, 2)
        child.send(first)
        last_output(child)
        for key in itertools.islice(itertools.cycle([keys] if isinstance(keys, str) else keys), PRESSES):
            start = time.perf_counter()
            child.send(key)
            times.append(last_output(child) - start)
    return Timing(float(np.percentile(times, 95)), None)


def many_curves() -> None:
    state = request_of(["tradeoff", "--view", "sets"], Policy(), headless=False).state
    (chart,) = result_and_scene(state, Context())[1].picture.panels
    x = np.log(chart.layers[0].x).tolist()
    curves = [curve.tolist() for layer in chart.layers for curve in np.atleast_2d(layer.y)]

    def plain() -> int:
        plotext.terminal.limit(False, False)
        figure = plotext.figure
        figure.clear()
        figure.plot_size(120, 36)
        for curve in curves:
            figure.draw(figure.signal(x, curve, marker="braille").lines())
        return len(figure.build().string())

    ours = timed(lambda: len(draw([chart], 120, 36, TerminalStyle()).rows))
    report(f"a chart of {len(curves)} curves", "plain plotext", ours, timed(plain), 20, None)


def memory_over_keys() -> None:
    keys = itertools.cycle(key for lab in "123456" for key in (lab, *"r].r],r]r.rr,"))
    sizes = []
    with running(EIGENLAB) as child:
        last_output(child, 2)
        app = psutil.Process(child.pid)
        for count in range(1, 10_001):
            child.send(next(keys))
            last_output(child, 0.015)
            if count % 2000 == 0:
                last_output(child, 1)
                sizes.append(sum(process.memory_info().rss for process in (app, *app.children())) / 1e6)
    print(
        "\nMB in the app and its worker after each 2,000 of 10,000 keys:",
        ", ".join(f"{size:.0f}" for size in sizes),
    )


def main() -> None:
    heading("The screen")
    many_curves()
    report("launch to the first chart", "bare app", launch(EIGENLAB), launch(BARE), 0.5, None)
    bare = key_to_chart(BARE, "", RIGHT)
    for lab, what, first, keys in STEPS:
        ours = key_to_chart([*EIGENLAB, lab], first, keys)
        report(f"key to chart, p95: {lab}, {what}", "bare app", ours, bare, 1 / 3, None)
    memory_over_keys()
