"""A class on loopback: everyone joins at once, steps a parameter every 2 s, and then sits idle.

    python -m benchmarks.classroom --students 100 --seconds 60 --lab linear

It starts its own server and stops it. Linux only, since memory and processor time are read from /proc.
The clients share the server's processors, so they only search what they receive, and emulate no terminal.
"""

import argparse
import asyncio
import contextlib
import os
import random
import re
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import asyncssh
import numpy as np

from tui.labs import LABS

PERIOD = 2.0
PATIENCE = 90.0  # for a login or a first chart
SETTLING_SECONDS = 6.0  # after which a student who has paused has returned their freed memory
IDLE_SECONDS = 10.0
BRAILLE = re.compile(rb"\xe2[\xa0-\xa3]")
ROW = re.compile(rb"\x1b\[(\d+);\d+H")
DOWN, RIGHT = b"\x1b[B", b"\x1b[C"
# The keys that open each lab and choose its noise level.
OPENING = {
    "tradeoff": b"",
    "linear": b"2" + DOWN * 4,
    "smooth": b"6" + DOWN * 5,
}


class Student(asyncssh.SSHClientSession):
    def __init__(self):
        self.received = bytearray()  # since the last key
        self.arrivals = []  # the time, and how much had come by then
        self.total = 0

    def data_received(self, data, datatype):
        self.received += data
        self.total += len(data)
        self.arrivals.append((time.perf_counter(), len(self.received)))

    def press(self, keys):
        self.received, self.arrivals, self.pressed = bytearray(), [], time.perf_counter()
        self.channel.write(keys)

    def redrawn(self):
        """Seconds from the key to the last chart that followed it, or None.

        Not to the first: a repaint of the panel alone also resends the old chart's rows beside it.
        """
        last = max(self.received.rfind(bytes([0xE2, second])) for second in range(0xA0, 0xA4))
        if last < 0 or len(set(ROW.findall(self.received))) < 4:
            return None
        return next(when for when, count in self.arrivals if count > last) - self.pressed

    async def join(self, port, password, name):
        """Seconds until the first chart."""
        start = time.perf_counter()
        self.connection = await asyncssh.connect(
            "127.0.0.1",
            port,
            username=name,
            password=password,
            known_hosts=None,
            client_keys=None,
            agent_path=None,
            config=None,
            gss_host=None,
        )
        self.channel, _ = await self.connection.create_session(
            lambda: self, term_type="xterm-256color", term_size=(120, 36), encoding=None
        )
        while not BRAILLE.search(self.received):
            if self.channel.is_closing():
                raise ConnectionError(self.received.decode(errors="replace"))
            await asyncio.sleep(0.05)
        return time.perf_counter() - start

    async def work(self, steps, offset):
        await asyncio.sleep(offset)
        delays = []
        for _ in range(steps):
            self.press(RIGHT)  # always to a new value, so that no result comes from the cache
            await asyncio.sleep(PERIOD)
            delays.append(self.redrawn())
        return delays


def family(pid):
    """The process and all its descendants."""
    children = []
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            children += task.read_text().split()
    return [pid, *(member for child in children for member in family(int(child)))]


def pss_megabytes(pids):
    texts = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(re.search(r"^Pss: +(\d+)", text, re.M)[1]) for text in texts) * 1024 / 1e6


def processor_seconds(pids):
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(field[11]) + int(field[12]) for field in fields) / os.sysconf("SC_CLK_TCK")


def percentiles(seconds):
    p50, p95, worst = np.percentile(seconds, [50, 95, 100], method="higher") * 1000
    return f"median {p50:.0f} ms, 95th percentile {p95:.0f} ms, worst {worst:.0f} ms"


async def measure(options, server, port, password):
    empty = pss_megabytes(family(server))
    everyone = [Student() for _ in range(options.students)]
    joins = (
        asyncio.wait_for(one.join(port, password, f"s{at}"), PATIENCE) for at, one in enumerate(everyone)
    )
    outcomes = await asyncio.gather(*joins, return_exceptions=True)
    students = [one for one, outcome in zip(everyone, outcomes, strict=True) if isinstance(outcome, float)]
    print(
        f"\n{options.students} students, {options.lab}, {options.seconds} s, 120×36, {os.cpu_count()} cores"
    )
    print(f"failed logins         {len(everyone) - len(students)}")
    if not students:
        return
    print(f"login to first chart  {percentiles([one for one in outcomes if isinstance(one, float)])}")

    for student in students:
        student.press(OPENING[options.lab])
    while await busy_share(family(server), 1) > 0.1:
        pass
    pids, offsets = family(server), random.Random(0)
    before, own, sent = processor_seconds(pids), time.process_time(), sum(one.total for one in students)
    steps = round(options.seconds / PERIOD)
    results = await asyncio.gather(*(one.work(steps, offsets.uniform(0, PERIOD)) for one in students))
    delays = [delay for result in results for delay in result]
    # A key with no new chart by the next key counts as that whole time.
    print(f"key to redrawn chart  {percentiles([PERIOD if delay is None else delay for delay in delays])}")
    print(f"keys with no chart    {delays.count(None)} of {len(delays)}")
    used, own = processor_seconds(pids) - before, time.process_time() - own
    sent = sum(one.total for one in students) - sent
    each = f"{1000 * used / len(delays):.1f} ms of processor time, {sent / len(delays) / 1000:.1f} kB"
    print(f"for each key          {each} (the clients used {1000 * own / len(delays):.1f} ms)")

    pids = family(server)
    whole, theirs = pss_megabytes(pids), pss_megabytes(pids[2:])  # after the server and its fork server
    print(f"PSS for each student  {theirs / len(students):.1f} MB, app and worker")
    print(f"PSS in all            {whole:.0f} MB, of which the empty server took {empty:.0f} MB")
    await asyncio.sleep(SETTLING_SECONDS)
    idle = await busy_share(pids, min(IDLE_SECONDS, options.seconds))
    print(f"idle processor use    {100 * idle:.2f}% of one core, in all")


async def busy_share(pids, seconds):
    before = processor_seconds(pids)
    await asyncio.sleep(seconds)
    return (processor_seconds(pids) - before) / seconds


def main(arguments=()):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=100, choices=range(1, 201), metavar="1..200")
    parser.add_argument("--seconds", type=int, default=60, choices=range(2, 601), metavar="2..600")
    parser.add_argument("--lab", default=next(iter(LABS)), choices=OPENING)
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        password, folder = secrets.token_hex(12), Path(scratch)
        (folder / "password").write_text(password)
        flags = f"--host 127.0.0.1 --port 0 --max-students {options.students}".split()
        files = ["--state", folder / "state", "--password-file", folder / "password"]
        with (folder / "log").open("w") as log:
            command = [sys.executable, "-m", "tui", "serve", *flags, *files]
            server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + PATIENCE
            while " ready\n" not in (said := (folder / "log").read_text()):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"The server did not start:\n{said}")
                time.sleep(0.1)
            port = int(re.search(r"ssh -p (\d+)", said)[1])
            run = measure(options, server.pid, port, password)
            asyncio.run(asyncio.wait_for(run, options.seconds + 3 * PATIENCE))
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main(sys.argv[1:])
