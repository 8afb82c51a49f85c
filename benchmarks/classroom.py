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
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.class_clients import COLUMNS, ROWS, BrowserStudent, Presenter, SshStudent
from benchmarks.class_server import ClassServer, processor_seconds, pss_megabytes
from benchmarks.race import duration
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


def percentiles(seconds):
    if not seconds:
        return "none"
    return " / ".join(map(duration, np.percentile(seconds, [50, 95, 100], method="higher")))


def time_rows(label, seconds_by_student):
    """The percentiles of everyone's lists of times, and then those of the students in a browser."""
    everyone = [one for times in seconds_by_student.values() for one in times]
    in_browser = [
        one
        for student, times in seconds_by_student.items()
        if isinstance(student, BrowserStudent)
        for one in times
    ]
    return {label: percentiles(everyone), f"{label}, in a browser": percentiles(in_browser)}


def since(start, end):
    return "never" if end is None else duration(end - start)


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
        rows = {"question on every screen": duration(await open_question(server, presenter, students))}
        answers = await type_answers(server, students, rng)
        counting = asyncio.create_task(presenter.sees(rf"\b{count} of {count} answered"))
        times = await asyncio.gather(*(send_answer(one, rng.uniform(0, ANSWER_SECONDS)) for one in students))
        last_key = max(student.pressed for student in students)
        rows["answers lost"] = missing_from(server.stored_answers("Question"), answers)
        rows["not acknowledged"] = times.count(None)
        waits = {one: [when - one.pressed] for one, when in zip(students, times, strict=True) if when}
        rows |= time_rows("enter to acknowledgement", waits)
        rows["last enter to full count"] = since(last_key, await counting)
        closing = presenter.press(" ")
        rows["closing to the tally"] = since(
            closing, await presenter.sees(r"(?s)closed, \d+ answer.*students")
        )
    return rows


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
    used = (processor_seconds(pids) - used_before) / keys
    own = (time.process_time() - own_before) / keys
    sent = (sum(student.total for student in students) - sent_before) / 1000 / keys
    return time_rows("key to redrawn chart", dict(zip(students, filled, strict=True))) | {
        "keys with no chart": f"{sum(delays.count(None) for delays in results)} of {keys}",
        "processor time for each key": f"{duration(used)} (clients: {duration(own)})",
        "sent for each key": f"{sent:.1f} kB",
    }


async def measure_lesson(server, options, rng):
    empty = pss_megabytes(server.pids)
    async with joined(server) as joins:
        students = list(joins)
        rows = {"failed logins": options.students - len(students)}
        rows |= time_rows("login to first chart", {student: [seconds] for student, seconds in joins.items()})
        rows |= await measure_answers(server, students, rng)
        rows |= await measure_keys(server, students, options, rng)
        pids = server.pids
        rows["memory for each student"] = f"{pss_megabytes(pids[2:]) / len(students):.1f} MB"
        rows["memory in all"] = f"{pss_megabytes(pids):,.0f} MB (empty: {empty:.0f} MB)"
        await asyncio.sleep(SETTLING_SECONDS)
        idle = await server.busy_share(min(IDLE_SECONDS, options.seconds))
        rows["idle processor use, in all"] = f"{100 * idle:.2f}% of a core"
    return rows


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
    return (
        f"The server of {len(server.passwords)} students was killed {kills} times during their answers. "
        f"{acknowledged} of {typed} answers were acknowledged, and {missing} of those were lost."
    )


def print_lessons(classes):
    """Measure each class, given as its students, lab and seconds of keys, and print a column for each."""
    columns = {}
    for options in classes:
        with tempfile.TemporaryDirectory() as scratch:
            server = ClassServer(Path(scratch, "lesson"), options.students)
            with server.running():
                rows = asyncio.run(measure_lesson(server, options, random.Random(0)))
        columns[f"{options.students} students, {options.lab}"] = rows
    print(f"| at {COLUMNS}×{ROWS} | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
    for label in rows:
        print(f"| {label} | {' | '.join(str(column[label]) for column in columns.values())} |", flush=True)


def print_kills(students, kills):
    with tempfile.TemporaryDirectory() as scratch:
        print("\n" + measure_kills(ClassServer(Path(scratch, "kills"), students), kills, random.Random(0)))


def main():
    """Print the figures of an ordinary class and of a full one, in the quickest lab and in a slower one."""
    print_lessons(
        argparse.Namespace(students=students, lab=lab, seconds=20)
        for students in (30, 100)
        for lab in ("tradeoff", "smooth")
    )
    print_kills(12, 20)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=100, choices=range(1, 201), metavar="1..200")
    parser.add_argument("--seconds", type=int, default=60, choices=(0, *range(2, 601)), metavar="0, 2..600")
    parser.add_argument("--kills", type=int, default=20, choices=range(101), metavar="0..100")
    parser.add_argument("--lab", default=next(iter(LABS)), choices=OPENING)
    chosen = parser.parse_args()
    if chosen.seconds:
        print_lessons([chosen])
    if chosen.kills:
        print_kills(chosen.students, chosen.kills)
