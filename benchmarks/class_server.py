"""The server of the classroom benchmark, with a roster, and what /proc and its records say of it."""

import asyncio
import contextlib
import csv
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.class_clients import PATIENCE
from tui.classroom.store.records import Records
from tui.classroom.web.assets import load_assets
from tui.lessons.scoring import replay

EIGENLAB = sys.executable, "-m", "tui"
LESSON = """format = 2
title = "{title}"

[[steps]]
id = "risk"
lab = "tradeoff"
question = "What is the least test error?"
answer = "{{best_test}}"
"""


class ClassServer:
    """A class in a folder of its own. It can be started again, with the same records."""

    def __init__(self, folder, size):
        self.state = folder / "state"
        self.page_files = list(load_assets())
        self._folder = folder
        self._data = folder / "data"
        self._data.mkdir(parents=True)
        roster = folder / "roster.txt"
        roster.write_text("".join(f"student{number}\n" for number in range(size)))
        self._flags = ["--roster", roster, "--state", self.state]
        codes = subprocess.check_output([*EIGENLAB, "class", "codes", *self._flags], text=True)
        self.passwords = {row["login"]: row["password"] for row in csv.DictReader(codes.splitlines())}

    @contextlib.contextmanager
    def running(self):
        flags = f"--host 127.0.0.1 --port 0 --web-port 0 --max-students {len(self.passwords)}".split()
        command = [*EIGENLAB, "serve", *flags, *self._flags, "--data", self._data]
        log = self._folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + PATIENCE
            while " ready\n" not in (said := log.read_text()):
                if self.process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"The server did not start:\n{said}")
                time.sleep(0.1)
            self.port = int(re.search(r"ssh -p (\d+)", said)[1])
            self.web_port = int(re.search(r"http://127.0.0.1:(\d+)", said)[1])
            yield
        finally:
            self.process.terminate()
            self.process.wait()

    def write_lesson(self, title):
        """Offer a lesson of one question, and return its path."""
        path = self._data / f"{title}.toml"
        path.write_text(LESSON.format(title=title))
        return path

    def stored_answers(self, title):
        """The answers to that lesson in the records on disk, by student."""
        with contextlib.closing(Records(self.state, create=False)) as records:
            return {
                student.name: replay(history).answer.text for student, history in records.histories(title)
            }

    @property
    def pids(self):
        """The server, then its fork server, and then the students' apps and workers."""
        return _family(self.process.pid)

    async def busy_share(self, seconds):
        """The cores that it uses, on average over the next `seconds`."""
        pids = self.pids
        before = processor_seconds(pids)
        await asyncio.sleep(seconds)
        return (processor_seconds(pids) - before) / seconds

    async def settle(self):
        """Wait until it has nothing left to do."""
        while await self.busy_share(1) > 0.05:
            pass


def _family(pid):
    children = []
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            children += task.read_text().split()
    return [pid, *(member for child in children for member in _family(int(child)))]


def _proc_files(pids, name):
    for pid in pids:
        with contextlib.suppress(OSError):  # a worker that has been replaced
            yield Path(f"/proc/{pid}/{name}").read_text()


def pss_megabytes(pids):
    sizes = re.findall(r"^Pss: +(\d+)", "".join(_proc_files(pids, "smaps_rollup")), re.M)
    return sum(map(int, sizes)) * 1024 / 1e6


def processor_seconds(pids):
    fields = (text.rpartition(")")[2].split() for text in _proc_files(pids, "stat"))
    return sum(int(field[11]) + int(field[12]) for field in fields) / os.sysconf("SC_CLK_TCK")
