"""A class with a roster on loopback, every second student in a browser and the rest over SSH.

    python -m benchmarks.classroom --students 100 --seconds 60 --lab linear --kills 20

Everyone joins at once, answers the presenter's question, steps a parameter every 2 s, and sits idle.
Then the server is killed during the answers, time after time, with a new join and a new question each time.
An answer is typed beforehand, as while thinking; it is the Enter keys that fall within two seconds.

It starts its own servers and stops them. Linux only, since memory and processor time are read from /proc.
"""

import argparse
import asyncio
import contextlib
import os
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.class_clients import COLUMNS, ROWS, BrowserStudent, Presenter, SshStudent
from benchmarks.class_server import ClassServer, processor_seconds, pss_megabytes
from tui.labs import LABS

PERIOD = 2.0  # between a student's steps
ANSWER_SECONDS = 2.0
SETTLING_SECONDS = 6.0  # after which a student who has paused has returned their freed memory
IDLE_SECONDS = 10.0
DOWN, RIGHT = "\x1b[B", "\x1b[C"
# The keys that open each lab and choose its noise level.
OPENING = {
    "tradeoff": "",
    "linear": "2" + DOWN * 4,
    "smooth": "6" + DOWN * 5,
}
ASKED = b"press a to answer"
ACKNOWLEDGED = b"Saved in|is in the tally"


def show(label, value):
    print(f"| {label.strip()} | {value} |", flush=True)


def percentiles(seconds):
    if not seconds:
        return "none"
    p50, p95, worst = np.percentile(seconds, [50, 95, 100], method="higher") * 1000
    return f"median {p50:.0f} ms, 95th percentile {p95:.0f} ms, worst {worst:.0f} ms"


def show_times(label, seconds_by_student):
    """The percentiles of everyone's lists of times, and then those of each way in."""
    show(label, percentiles([one for times in seconds_by_student.values() for one in times]))
    for way in (SshStudent.way, BrowserStudent.way):
        own = [one for student, times in seconds_by_student.items() if student.way == way for one in times]
        show(f"the same, {way}", percentiles(own))


def since(start, end):
    return "never" if end is None else f"{1000 * (end - start):.0f} ms"


@contextlib.asynccontextmanager
async def joined(server):
    """Have everyone join at once, and yield the seconds to the first chart of those who got one."""
    everyone = [
        (BrowserStudent if number % 2 else SshStudent)(name, password)
        for number, (name, password) in enumerate(server.passwords.items())
    ]
    try:
        times = await asyncio.gather(*(student.join(server) for student in everyone))
        if not any(times):
            sys.exit("Nobody could join.")
        yield {one: seconds for one, seconds in zip(everyone, times, strict=True) if seconds is not None}
    finally:
        await asyncio.gather(*(student.leave() for student in everyone))


async def open_question(server, presenter, students):
    """Ask the class, and return the seconds until the last of them had the question."""
    if await presenter.sees("Presenting") is None:
        sys.exit("The presenter did not start.")
    await server.settle()
    start = presenter.press("k")
    shown = await asyncio.gather(*(student.sees(ASKED) for student in students))
    if None in shown:
        sys.exit(f"{shown.count(None)} students never got the question.")
    await server.settle()
    return max(shown) - start


async def type_answers(server, students, rng):
    """Have each student type an answer of their own, without Enter, and return these by student."""
    answers = {student: f"0.{rng.randrange(1000, 10000)}" for student in students}
    await asyncio.gather(*(student.press(f"a{text}") for student, text in answers.items()))
    await asyncio.gather(*(student.sees(text.encode()) for student, text in answers.items()))
    await server.settle()
    return answers


async def send_answer(student, delay):
    """Press Enter after the delay, and return when the answer was acknowledged, or None."""
    await asyncio.sleep(delay)
    await student.press("\r")
    return await student.sees(ACKNOWLEDGED)


def missing_from(stored, answers):
    return sum(stored.get(student.name) != text for student, text in answers.items())


async def measure_answers(server, students, rng):
    count = len(students)
    with contextlib.closing(Presenter(server.state, server.write_lesson("Question"))) as presenter:
        show("question on every screen", since(0, await open_question(server, presenter, students)))
        answers = await type_answers(server, students, rng)
        counting = asyncio.create_task(presenter.sees(rf"\b{count} of {count} answered"))
        times = await asyncio.gather(*(send_answer(one, rng.uniform(0, ANSWER_SECONDS)) for one in students))
        last_key = max(student.pressed for student in students)
        show("answers lost", f"{missing_from(server.stored_answers('Question'), answers)} of {count}")
        show("not acknowledged", f"{times.count(None)} of {count}")
        waits = {one: [when - one.pressed] for one, when in zip(students, times, strict=True) if when}
        show_times("enter to acknowledgement", waits)
        show("last enter to full count", since(last_key, await counting))
        closing = presenter.press(" ")
        show(
            "closing to the tally", since(closing, await presenter.sees(r"(?s)closed, \d+ answer.*students"))
        )


async def step(student, steps, offset):
    await asyncio.sleep(offset)
    delays = []
    for _ in range(steps):
        await student.press(RIGHT)  # always to a new value, so that no result comes from the cache
        await asyncio.sleep(PERIOD)
        delays.append(student.redrawn())
    return delays


async def measure_keys(server, students, options, rng):
    await server.settle()
    for student in students:
        await student.press(OPENING[options.lab])
    await server.settle()
    pids = server.pids
    used_before = processor_seconds(pids)
    own_before = time.process_time()
    sent_before = sum(student.total for student in students)
    steps = round(options.seconds / PERIOD)
    results = await asyncio.gather(*(step(student, steps, rng.uniform(0, PERIOD)) for student in students))
    keys = steps * len(students)
    # A key with no new chart by the next key counts as that whole time.
    filled = [[PERIOD if delay is None else delay for delay in delays] for delays in results]
    show_times("key to redrawn chart", dict(zip(students, filled, strict=True)))
    show("keys with no chart", f"{sum(delays.count(None) for delays in results)} of {keys}")
    used = 1000 * (processor_seconds(pids) - used_before) / keys
    own = 1000 * (time.process_time() - own_before) / keys
    sent = (sum(student.total for student in students) - sent_before) / 1000 / keys
    show("for each key", f"{used:.1f} ms of processor time, {sent:.1f} kB (the clients used {own:.1f} ms)")


async def measure_lesson(server, options, rng):
    empty = pss_megabytes(server.pids)
    async with joined(server) as joins:
        students = list(joins)
        show("failed logins", options.students - len(students))
        show_times("login to first chart", {student: [seconds] for student, seconds in joins.items()})
        await measure_answers(server, students, rng)
        await measure_keys(server, students, options, rng)
        pids = server.pids
        show("PSS for each student", f"{pss_megabytes(pids[2:]) / len(students):.1f} MB, app and worker")
        show("PSS in all", f"{pss_megabytes(pids):.0f} MB, of which the empty server took {empty:.0f} MB")
        await asyncio.sleep(SETTLING_SECONDS)
        idle = await server.busy_share(min(IDLE_SECONDS, options.seconds))
        show("idle processor use", f"{100 * idle:.2f}% of one core, in all")


async def answer_until_killed(server, title, rng):
    """Kill the server at a random one of the acknowledgements, and return the acknowledged answers."""
    async with joined(server) as joins:
        students = list(joins)
        with contextlib.closing(Presenter(server.state, server.write_lesson(title))) as presenter:
            await open_question(server, presenter, students)
            answers = await type_answers(server, students, rng)
            sending = {
                student: asyncio.create_task(send_answer(student, rng.uniform(0, ANSWER_SECONDS)))
                for student in students
            }
            in_order = asyncio.as_completed(sending.values())
            for _ in range(rng.randint(1, max(1, len(students) - 1))):
                await next(in_order)
            server.process.kill()
            await asyncio.gather(*in_order)
    return {student: text for student, text in answers.items() if sending[student].result()}


def measure_kills(server, kills, rng):
    rounds = {}
    for number in range(kills):
        title = f"Round{number + 1}"
        with server.running():
            rounds[title] = asyncio.run(answer_until_killed(server, title, rng))
    # Read at the end, so that an answer must also outlive the later kills and restarts.
    missing = sum(missing_from(server.stored_answers(title), answers) for title, answers in rounds.items())
    acknowledged = sum(len(answers) for answers in rounds.values())
    typed = kills * len(server.passwords)
    show(
        f"killed {kills} times", f"{acknowledged} of {typed} answers acknowledged, {missing} of those missing"
    )


def measure(arguments):
    """Print the table of one class. With --seconds 0, only the kills are tried."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=100, choices=range(1, 201), metavar="1..200")
    parser.add_argument("--seconds", type=int, default=60, choices=(0, *range(2, 601)), metavar="0, 2..600")
    parser.add_argument("--kills", type=int, default=20, choices=range(101), metavar="0..100")
    parser.add_argument("--lab", default=next(iter(LABS)), choices=OPENING)
    options = parser.parse_args(arguments)
    rng = random.Random(0)
    print(
        f"\n{options.students} students ({options.students // 2} in a browser), {options.lab}, "
        f"{options.seconds} s, {COLUMNS}×{ROWS}, {os.cpu_count()} cores:\n\n| what | measured |\n|---|---|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        if options.seconds:
            server = ClassServer(Path(scratch, "lesson"), options.students)
            with server.running():
                asyncio.run(measure_lesson(server, options, rng))
        if options.kills:
            # With records of its own, so that nobody is offered the place where they left off.
            measure_kills(ClassServer(Path(scratch, "kills"), options.students), options.kills, rng)


def main():
    """Print the tables of a full class and of an ordinary one."""
    measure(["--students", "100", "--seconds", "20", "--kills", "0"])
    measure(["--students", "30", "--seconds", "20", "--kills", "0"])
    measure(["--students", "12", "--seconds", "0", "--kills", "20"])


if __name__ == "__main__":
    measure(sys.argv[1:])
