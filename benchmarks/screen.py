"""Time the app's launch and keys in a real pseudo-terminal, and follow its memory over a long session.

If EIGENLAB_RELEASE names another `eigenlab` command, that is measured too, in turns with this one.
"""

import itertools
import os
import select
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pexpect
import psutil

from benchmarks.race import duration

EIGENLAB = [str(Path(sys.executable).with_name("eigenlab"))]
BARE = [sys.executable, str(Path(__file__).with_name("bare_app.py"))]
DOWN, RIGHT = "\x1b[B", "\x1b[C"
ESCAPE = "\x1b[27u"  # in the kitty protocol, since a bare escape could join the next key
SMALL, LARGE = (80, 24), (120, 36)  # each lab opens with one chart in the first, and two in the second
LAUNCHES = 5
PRESSES = 20
QUIET_SECONDS = 0.03
# For each lab: what changes, the keys that lead there, and the timed keys, which never find a cached result.
STEPS = {
    "tradeoff": ("σ", "", [RIGHT]),
    "linear": ("seed", "", ["r"]),
    "fit": ("seed", "", ["r"]),
    "spectrum": ("seed and cursor", "", ["r.", "r,"]),
    "cluster": ("seed", "", ["r"]),
    "smooth": ("σ", DOWN * 5, [RIGHT]),
}
SESSION_KEYS = [key for lab in "123456" for key in (lab, *"r]r.?", ESCAPE, "i", ESCAPE, *"tt")]
SESSION_PARTS, LAPS_PER_PART = 4, 4


class RunningApp:
    """Drive one app through its terminal, and measure it together with its worker."""

    def __init__(self, command: Sequence[str], size: tuple[int, int]) -> None:
        environment = {**os.environ, "TERM": "xterm-256color"}
        self.terminal = pexpect.spawn(command[0], list(command[1:]), dimensions=size[::-1], env=environment)
        self.terminal.delaybeforesend = None
        self.processes = [psutil.Process(self.terminal.pid)]

    def wait_for_chart(self) -> None:
        """Wait for the corner of a chart's axes, or for a graph's vertex."""
        self.terminal.expect_exact(["└".encode(), "●".encode()], timeout=120)
        self.processes += self.processes[0].children()

    def read_until_idle(self, quiet: float = QUIET_SECONDS, *, with_worker: bool = True) -> float:
        """Read until the app is silent and asleep, and return the time at which it last wrote."""
        last = time.perf_counter()
        watched = self.processes if with_worker else self.processes[:1]
        idle_checks = 0
        while idle_checks < 2:  # one check could fall between the worker's message and the app's waking
            if select.select([self.terminal.child_fd], [], [], quiet / 2)[0]:
                os.read(self.terminal.child_fd, 1 << 16)
                last, idle_checks = time.perf_counter(), 0
            elif any(process.status() == psutil.STATUS_RUNNING for process in watched):
                idle_checks = 0
            else:
                idle_checks += 1
        return last

    def press(self, keys: str) -> float:
        """Send the keys, and return the seconds until the last byte that they cause."""
        start = time.perf_counter()
        self.terminal.send(keys)
        select.select([self.terminal.child_fd], [], [], 1)
        return self.read_until_idle() - start

    def processor_seconds(self) -> float:
        """Return the processor time that the app and its worker have used, in all their threads."""
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    def megabytes(self) -> list[float]:
        """Return the resident memory of the app, and that of its worker."""
        app = self.processes[0]
        return [sum(each.memory_info().rss for each in group) / 1e6 for group in ([app], app.children())]


@contextmanager
def running(command: Sequence[str], size: tuple[int, int] = LARGE) -> Iterator[RunningApp]:
    """Start an app, wait for its first chart, and afterwards end it and its worker."""
    app = RunningApp(command, size)
    try:
        app.wait_for_chart()
        yield app
    finally:
        # A worker that is still computing would slow the next measurement down.
        for worker in app.processes[0].children():
            worker.kill()
        app.terminal.close(force=True)


@contextmanager
def one_core_busy() -> Iterator[None]:
    """Keep one core busy with another process."""
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def time_launches(commands: Sequence[Sequence[str]], count: int = LAUNCHES) -> list[tuple[float, float]]:
    """Return each command's median time to its first chart, and its median processor time until then."""
    samples: list[list[tuple[float, float]]] = [[] for _ in commands]
    for _ in range(count):
        for command, times in zip(commands, samples, strict=True):
            start = time.perf_counter()
            with running(command) as app:
                times.append((time.perf_counter() - start, app.processor_seconds()))
    return [tuple(map(statistics.median, zip(*times, strict=True))) for times in samples]


def time_keys(
    commands: Sequence[Sequence[str]], size: tuple[int, int], first: str, keys: Sequence[str]
) -> list[tuple[float, float]]:
    """Return each command's median time from a key to its chart, and its mean processor time for a key."""
    with ExitStack() as stack:
        apps = [stack.enter_context(running(command, size)) for command in commands]
        for app in apps:
            app.press(first + keys[-1])
        apps[-1].read_until_idle(0.6)  # long enough for any work that an app puts off until after its launch
        starts = [app.processor_seconds() for app in apps]
        waits: list[list[float]] = [[] for _ in apps]
        # Each app takes its keys in two runs, so that neither has all of a slow spell of the machine.
        for _ in range(2):
            for app, times in zip(apps, waits, strict=True):
                times += map(app.press, itertools.islice(itertools.cycle(keys), PRESSES // 2))
                app.read_until_idle(0.1)
        return [
            (statistics.median(times), (app.processor_seconds() - start) / PRESSES)
            for app, times, start in zip(apps, waits, starts, strict=True)
        ]


def follow_memory(app: RunningApp) -> list[str]:
    """Go round the labs, their views, pages and tables, and return the memory after each part of that."""
    sizes = []
    for _ in range(SESSION_PARTS):
        for key in SESSION_KEYS * LAPS_PER_PART:
            app.terminal.send(key)
            app.read_until_idle(0.02, with_worker=False)
        sizes.append(" + ".join(f"{size:.0f}" for size in app.megabytes()))
    return sizes


def print_row(work: str, results: Sequence[tuple[float, float]], columns: int) -> None:
    """Print the time and processor time of each command, and the ratio of the processor times."""
    cells = [duration(seconds) for result in results for seconds in result]
    if len(results) == 2:
        cells.append(f"{results[0][1] / results[1][1]:.2f}")
    print("| " + " | ".join([work, *cells, *[""] * (columns - len(cells))]) + " |", flush=True)


def main() -> None:
    """Print the table of times, and the table of memory."""
    commands = {"this version": EIGENLAB}
    headings = ["time", "processor time"]
    if release := os.environ.get("EIGENLAB_RELEASE"):
        commands["the release"] = shlex.split(release)
        headings += ["the release's time", "its processor time", "ratio of processor times"]
    columns = len(headings)
    print("| work | " + " | ".join(headings) + " |\n" + "|---" * (columns + 1) + "|")

    def opening(*words: str) -> list[list[str]]:
        return [[*command, *words] for command in commands.values()]

    print_row("launch to the first chart", time_launches(opening()), columns)
    print_row("the same, bare app", time_launches([BARE], 3), columns)
    if data := os.environ.get("EIGENLAB_TEST_DATA"):
        smooth = opening("smooth", str(Path(data, "graphs", "facebook_combined.txt")))
        print_row("the same, `smooth` on facebook: a first estimate", time_launches(smooth, 1), columns)
    for size, charts in ((SMALL, "one chart"), (LARGE, "two charts")):
        for lab, (what, first, keys) in STEPS.items():
            work = f"a key, {charts} at {size[0]}×{size[1]}: {lab}, {what}"
            print_row(work, time_keys(opening(lab), size, first, keys), columns)
    print_row("a key, bare app", time_keys([BARE], LARGE, "", [RIGHT]), columns)
    with one_core_busy():
        print_row("a key in fit, with one core busy", time_keys(opening("fit"), LARGE, "", ["r"]), columns)

    counts = [part * LAPS_PER_PART * len(SESSION_KEYS) for part in range(1, SESSION_PARTS + 1)]
    print("\n| MB in the app + its worker | " + " | ".join(f"{count:,} keys" for count in counts) + " |")
    print("|---" * (SESSION_PARTS + 1) + "|")
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        apps = [stack.enter_context(running(command)) for command in commands.values()]
        for name, sizes in zip(commands, pool.map(follow_memory, apps), strict=True):
            print("| " + " | ".join([name, *sizes]) + " |", flush=True)
