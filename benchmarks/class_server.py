"""Run the classroom benchmark's server, and read its processor time, memory and stored answers."""

import asyncio
import contextlib
import csv
import re
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.class_clients import TIMEOUT
from tui.classroom.store.database import Database
from tui.classroom.web.assets import load_assets
from tui.lessons.scoring import replay

EIGENLAB = sys.executable, "-m", "tui"
MIN_CAPACITY = 30  # a server for a very small class skips its warm-up
LESSON = """format = 2
title = "{title}"

[[steps]]
id = "risk"
lab = "tradeoff"
params = {{ sigma = 0.37 }}
question = "What is the least test error?"
answer = "{{best_test}}"
"""


class ClassServer:
    """Run a server for `size` students in `folder`. It can be restarted with the same records."""

    def __init__(self, folder, size, command=EIGENLAB):
        self.command = command
        self.state = folder / "state"
        self.page_files = list(load_assets())
        self._folder = folder
        self._data = folder / "data"
        self._data.mkdir(parents=True)
        roster = folder / "roster.txt"
        roster.write_text("".join(f"student{number}\n" for number in range(size)))
        self._flags = ["--roster", roster, "--state", self.state]
        words = [*command, "class", "codes", *self._flags]
        codes = subprocess.run(words, check=True, capture_output=True, text=True).stdout
        self.passwords = {row["login"]: row["password"] for row in csv.DictReader(codes.splitlines())}

    @contextlib.contextmanager
    def running(self):
        """Start the server, wait until it is ready, and stop it when the block ends."""
        capacity = max(len(self.passwords), MIN_CAPACITY)
        flags = f"--host 127.0.0.1 --port 0 --web-port 0 --max-students {capacity}".split()
        command = [*self.command, "serve", *flags, *self._flags, "--data", self._data]
        log = self._folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + TIMEOUT
            while " ready\n" not in (text := log.read_text()):
                if self.process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"The server did not start:\n{text}")
                time.sleep(0.1)
            self.port = int(re.search(r"ssh -p (\d+)", text)[1])
            self.web_port = int(re.search(r"http://127.0.0.1:(\d+)", text)[1])
            yield
        finally:
            self.process.terminate()
            self.process.wait()

    def write_lesson(self, title):
        """Write a lesson of one question into the server's data folder, and return its path."""
        path = self._data / f"{title}.toml"
        path.write_text(LESSON.format(title=title))
        return path

    def stored_answers(self, title):
        """Return the answers on disk to the lesson with this title, by student name."""
        with contextlib.closing(Database(self.state, create=False)) as database:
            return {
                student.name: replay(history).answer.text for student, history in database.histories(title)
            }

    @property
    def pids(self):
        """List the ids of the server, its fork server, and the students' apps and workers."""
        return _process_tree(self.process.pid)

    def processor_seconds(self):
        """Return the processor time that the server and all of its living processes have used."""
        seconds = 0.0
        for pid in self.pids:
            with contextlib.suppress(OSError):  # a worker that has been replaced
                seconds += time.clock_gettime(~pid << 3 | 2)  # the id that clock_getcpuclockid gives
        return seconds

    def megabytes(self, *, with_files=False):
        """Return the memory (PSS) of the server and all of its processes.

        Mapped files count only `with_files`: they are loaded once, and their share moves with other programs.
        """
        field = "Pss" if with_files else "Pss_Anon"
        sizes = re.findall(rf"^{field}: +(\d+)", "".join(_read_proc_files(self.pids, "smaps_rollup")), re.M)
        return sum(map(int, sizes)) * 1024 / 1e6

    async def cores_in_use(self, seconds):
        """Return the number of cores in use, on average over the next `seconds`."""
        before = self.processor_seconds()
        await asyncio.sleep(seconds)
        return (self.processor_seconds() - before) / seconds

    async def wait_until_idle(self, seconds=0.5):
        """Wait until the server has been idle for `seconds`, and no process waits for a core."""
        deadline = time.monotonic() + TIMEOUT
        while await self.cores_in_use(seconds) > 0.05 or ") R " in "".join(
            _read_proc_files(self.pids, "stat")
        ):
            if time.monotonic() > deadline:
                sys.exit("The server never became idle.")


def _process_tree(pid):
    """Return `pid` and the ids of all its descendants."""
    children = []
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            children += task.read_text().split()
    return [pid, *(member for child in children for member in _process_tree(int(child)))]


def _read_proc_files(pids, name):
    """Yield the text of /proc/PID/`name` for each process that still exists."""
    for pid in pids:
        with contextlib.suppress(OSError):  # a worker that has been replaced
            yield Path(f"/proc/{pid}/{name}").read_text()
