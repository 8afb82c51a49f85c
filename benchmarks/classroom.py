"""Benchmark a class on loopback, with windows of mixed sizes, half in a browser and half over SSH.

    python -m benchmarks.classroom costs --students 6      processor time and memory for each student
    python -m benchmarks.classroom classes --students 100  waiting times when a whole class acts at once
    python -m benchmarks.classroom kills --kills 20        answers that outlive a killed server

If EIGENLAB_RELEASE names another `eigenlab` command, `costs` measures that too, at the same time.
The benchmark starts and stops its own servers. It needs Linux, since it reads /proc.
"""

import argparse
import asyncio
import contextlib
import itertools
import os
import random
import resource
import shlex
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.class_clients import BrowserStudent, Presenter, SshStudent
from benchmarks.class_server import EIGENLAB, ClassServer
from benchmarks.race import duration
from tui.workspace.scene import COMPANION_WIDTH

SIZES = (80, 24), (143, 41), (97, 31), (120, 36), (104, 27), (173, 47), (87, 45)
RIGHT, LEFT, ESCAPE = "\x1b[C", "\x1b[D", "\x1b"
KEYS = RIGHT, RIGHT, RIGHT, LEFT, "r", ".", ","  # step the noise, draw new data, or move the cursor
TOUR = [key for lab in "234561" for key in (lab, "r", "]", "r", ".", "?", ESCAPE, "i", ESCAPE, "t", "t")]
KEYS_TIMED = 16
KEY_PERIOD = 5.0  # seconds between one student's keys in a whole class
KEYS_IN_CLASS = 4
TYPING_SECONDS = 0.2  # between the characters of an answer
ANSWER_SECONDS = 2.0  # the whole class presses Enter within this time
QUIET_SECONDS = 5.5  # an idle student's process has returned its freed memory by then
QUESTION_PATTERN = b"press a to answer"
ACKNOWLEDGEMENT_PATTERN = b"Saved in|is in the tally"


def print_table(corner, columns):
    """Print a Markdown table from a dict of columns, each a dict from a row's label to its cell."""
    print(f"| {corner} | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
    for label in next(iter(columns.values())):
        print(f"| {label} | {' | '.join(str(column[label]) for column in columns.values())} |")
    print(flush=True)


@contextlib.asynccontextmanager
async def logged_in_students(server):
    """Log every student in at once, and yield a dict from each who succeeded to their seconds to a chart."""
    everyone = [
        (BrowserStudent if number // 2 % 2 else SshStudent)(name, password, size)
        for number, ((name, password), size) in enumerate(
            zip(server.passwords.items(), itertools.cycle(SIZES))
        )
    ]
    try:
        times = await asyncio.gather(*(student.join(server) for student in everyone))
        if not any(times):
            sys.exit("Nobody could join.")
        yield {
            student: seconds for student, seconds in zip(everyone, times, strict=True) if seconds is not None
        }
    finally:
        await asyncio.gather(*(student.leave() for student in everyone))


@contextlib.asynccontextmanager
async def presenting(server, *arguments):
    """Start `eigenlab present` with these arguments, and yield its Presenter once the server is idle."""
    with contextlib.closing(Presenter(server, *arguments)) as presenter:
        if await presenter.wait_for("Presenting") is None:
            sys.exit("The presenter did not start.")
        await server.wait_until_idle()
        yield presenter


async def open_question(presenter, students):
    """Ask the class, and return the seconds until each student had the question, or None for never."""
    start = presenter.press("k")
    shown = await asyncio.gather(*(student.wait_for(QUESTION_PATTERN) for student in students))
    return [when and when - start for when in shown]


async def type_answers(server, students, rng):
    """Have each student type an answer character by character, without Enter. Return the answers."""
    answers = {student: f"0.{rng.randrange(1000, 10000)}" for student in students}
    for characters in zip(*(f"a{text}" for text in answers.values()), strict=True):
        await asyncio.gather(*(student.press(key) for student, key in zip(students, characters, strict=True)))
        await server.wait_until_idle(TYPING_SECONDS)
    return answers


async def send_answer(student, delay):
    """Press Enter after the delay, and return the seconds until the acknowledgement, or None."""
    await asyncio.sleep(delay)
    await student.press("\r")
    when = await student.wait_for(ACKNOWLEDGEMENT_PATTERN)
    return when and when - student.press_time


def count_lost(stored, answers):
    """Return how many of the students' `answers` are missing from `stored`, or differ there."""
    return sum(stored.get(student.name) != text for student, text in answers.items())


# Processor time and memory for each student


class Costs:
    """Measure what each student's actions cost one server, in all of its processes."""

    def __init__(self, server, barrier):
        self.seconds = {}  # by action
        self.megabytes = {}  # by moment
        self._server = server
        self._barrier = barrier  # starts each action on all servers together, so that they meet the same load
        self._rng = random.Random(0)

    @contextlib.asynccontextmanager
    async def _timing(self, label, count):
        """Record under `label` the processor time of the block and the pause after it, divided by `count`."""
        await self._barrier.wait()
        before = self._server.processor_seconds()
        yield
        await self._pause()
        self.seconds[label] = (self._server.processor_seconds() - before) / count

    async def _pause(self):
        await self._server.wait_until_idle(0.2)
        await asyncio.sleep(QUIET_SECONDS)
        await self._server.wait_until_idle(0.1)

    async def _press(self, students, keys):
        await asyncio.gather(*(student.press(key) for student, key in zip(students, keys, strict=False)))
        await self._server.wait_until_idle(
            0.12
        )  # longer than the app takes to tell Esc from the start of a sequence

    async def measure(self, tours):
        """Fill in `seconds` and `megabytes`, ending with this many tours of all six labs."""
        server = self._server
        empty = server.megabytes()
        count = len(server.passwords)
        async with contextlib.AsyncExitStack() as stack:
            async with self._timing("a login", count):
                students = list(await stack.enter_async_context(logged_in_students(server)))
            if len(students) < count:
                sys.exit("A student could not join.")
            self.megabytes["memory after the login"] = (server.megabytes() - empty) / count
            await self._measure_keys(students)
            await self._measure_question(students)
            self.megabytes["memory after the keys and the question"] = (server.megabytes() - empty) / count
            await self._measure_following(students)
            # Two students take the long session alone, on top of what everyone has used so far.
            each = (server.megabytes() - empty) / count
            before = server.megabytes()
            for tour in range(1, tours + 1):
                for key in TOUR:
                    await self._press(students[:2], itertools.repeat(key))
                if tour >= tours - 1 or tour == 1:
                    await self._pause()
                    label = f"memory after {tour * len(TOUR)} more keys, in all six labs"
                    self.megabytes[label] = each + (server.megabytes() - before) / 2

    async def _measure_keys(self, students):
        for charts, is_wide in (("one chart", False), ("two linked charts", True)):
            group = [student for student in students if (student.size[0] >= COMPANION_WIDTH) == is_wide]
            async with self._timing(f"a key, in a view of {charts}", KEYS_TIMED * len(group)):
                for _ in range(KEYS_TIMED):
                    await self._press(group, self._rng.choices(KEYS, k=len(group)))

    async def _measure_question(self, students):
        server = self._server
        async with presenting(server, server.write_lesson("Question")) as presenter:
            async with self._timing("a question opens", len(students)):
                if None in await open_question(presenter, students):
                    sys.exit("A student never got the question.")
            async with self._timing("typing and sending an answer", len(students)):
                await type_answers(server, students, self._rng)
                if None in await asyncio.gather(*(send_answer(student, 0) for student in students)):
                    sys.exit("An answer was not acknowledged.")

    async def _measure_following(self, students):
        async with presenting(self._server, "tradeoff") as presenter:
            await self._press(students, itertools.repeat("f"))
            for lab, number, key in (("tradeoff", "1", RIGHT), ("cluster", "5", "r")):
                await self._press_as_teacher(presenter, students, number + key)
                async with self._timing(f"following the teacher's key, in {lab}", 8 * len(students)):
                    for _ in range(8):
                        await self._press_as_teacher(presenter, students, key)
            await self._press_as_teacher(presenter, students, "1")

    async def _press_as_teacher(self, presenter, students, keys):
        await asyncio.gather(*(student.press("") for student in students))  # forgets the output so far
        presenter.press(keys)
        await asyncio.gather(*(student.wait_for(rb"\S") for student in students))
        await self._server.wait_until_idle(0.3)


def print_costs(students=6, tours=3):
    """Print the processor time and the memory for each student, beside those of any release."""
    commands = {"this version": EIGENLAB}
    if release := os.environ.get("EIGENLAB_RELEASE"):
        commands["the release"] = shlex.split(release)

    async def measure(servers):
        barrier = asyncio.Barrier(len(servers))
        costs = [Costs(server, barrier) for server in servers]
        await asyncio.gather(*(cost.measure(tours) for cost in costs))
        return costs

    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        servers = [ClassServer(Path(scratch, name), students, command) for name, command in commands.items()]
        for server in servers:
            stack.enter_context(server.running())
        costs = asyncio.run(measure(servers))
    columns = {
        name: {label: duration(seconds) for label, seconds in cost.seconds.items()}
        | {label: f"{size:.1f} MB" for label, size in cost.megabytes.items()}
        for name, cost in zip(commands, costs, strict=True)
    }
    if release:
        ours, theirs = (cost.seconds | cost.megabytes for cost in costs)
        columns["ratio"] = {label: f"{ours[label] / theirs[label]:.2f}" for label in ours}
    print_table(f"for each of {students} students", columns)


# Waiting times in a whole class


def format_percentiles(seconds):
    """Format the median, the 95th percentile and the longest of the times that are not None."""
    known = [wait for wait in seconds if wait is not None]
    if not known:
        return "never"
    return " / ".join(map(duration, np.percentile(known, [50, 95, 100], method="higher")))


async def time_question(server, students, rng):
    """Ask the class a question, have everyone answer, and return table rows of the waiting times."""
    count = len(students)
    async with presenting(server, server.write_lesson("Question")) as presenter:
        shown = await open_question(presenter, students)
        await server.wait_until_idle()
        answers = await type_answers(server, students, rng)
        counting = asyncio.create_task(presenter.wait_for(rf"\b{count} of {count} answered"))
        waits = await asyncio.gather(
            *(send_answer(student, rng.uniform(0, ANSWER_SECONDS)) for student in students)
        )
        last_key = max(student.press_time for student in students)
        counted = await counting
        return {
            "question to the screen": format_percentiles(shown),
            "Enter to acknowledgement": format_percentiles(waits),
            "last Enter to the teacher's full count": duration(counted - last_key) if counted else "never",
            "questions not shown": shown.count(None),
            "answers not acknowledged": waits.count(None),
            "answers lost": count_lost(server.stored_answers("Question"), answers),
        }


async def press_keys(student, keys, offset):
    """Wait `offset` seconds, press a key every KEY_PERIOD, and return the seconds to each chart, or None."""
    await asyncio.sleep(offset)
    waits = []
    for key in keys:
        await student.press(key)
        await asyncio.sleep(KEY_PERIOD)
        waits.append(student.redraw_seconds())
    return waits


async def time_keys(server, students, rng):
    """Have every student press keys at the class's rate, and return table rows of the waits and costs."""
    await server.wait_until_idle()
    before = server.processor_seconds()
    # Each student keeps to one direction, so that no result comes from the cache.
    results = await asyncio.gather(
        *(
            press_keys(student, [rng.choice((RIGHT, LEFT))] * KEYS_IN_CLASS, rng.uniform(0, KEY_PERIOD))
            for student in students
        )
    )
    waits = list(itertools.chain(*results))
    used = (server.processor_seconds() - before) / len(waits)
    return {
        # A key with no new chart by the next key counts as that whole time.
        f"key to chart, at a key every {KEY_PERIOD:g} s each": format_percentiles(
            wait or KEY_PERIOD for wait in waits
        ),
        "keys with no chart": f"{waits.count(None)} of {len(waits)}",
        "processor time for each key": duration(used),
        "students who fill one core at that rate": int(KEY_PERIOD / used),
    }


async def time_class(server, rng):
    """Run logins, a question and keys on one server, and return all the table rows."""
    empty = server.megabytes()
    async with logged_in_students(server) as logins:
        students = list(logins)
        rows = {
            "failed logins": len(server.passwords) - len(students),
            "login to first chart": format_percentiles(logins.values()),
        }
        rows |= await time_question(server, students, rng)
        rows |= await time_keys(server, students, rng)
        await asyncio.sleep(1)  # the last keys were a period ago, so the pause is then long enough
        await server.wait_until_idle()
        rows["idle processor use, in all"] = f"{100 * await server.cores_in_use(3):.2f}% of a core"
        rows["memory for each student"] = f"{(server.megabytes() - empty) / len(students):.1f} MB"
        rows["memory in all"] = f"{server.megabytes(with_files=True):,.0f} MB"
    return rows


def print_classes(sizes=(30, 100, 200)):
    """Print the waiting times in a class of each size."""
    _, max_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max_files, max_files))  # a browser opens seven sockets
    columns = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            server = ClassServer(Path(scratch), size)
            with server.running():
                columns[f"{size} students"] = asyncio.run(time_class(server, random.Random(0)))
    print_table("median / 95% / longest", columns)


# Killing the server


async def answer_until_killed(server, title, rng):
    """Kill the server after a random number of acknowledgements, and return the acknowledged answers."""
    async with (
        logged_in_students(server) as logins,
        presenting(server, server.write_lesson(title)) as presenter,
    ):
        students = list(logins)
        await open_question(presenter, students)
        await server.wait_until_idle(0.2)
        answers = await type_answers(server, students, rng)
        sending = {
            student: asyncio.create_task(send_answer(student, rng.uniform(0, ANSWER_SECONDS / 4)))
            for student in students
        }
        in_order = asyncio.as_completed(sending.values())
        for _ in range(rng.randint(1, max(1, len(students) - 1))):
            await next(in_order)
        server.process.kill()
        await asyncio.gather(*in_order)
    return {student: text for student, text in answers.items() if sending[student].result()}


def print_kills(students=8, kills=6):
    """Kill and restart a server during the answers to each of several questions, and print what was lost."""
    rng = random.Random(0)
    acknowledged = {}
    with tempfile.TemporaryDirectory() as scratch:
        server = ClassServer(Path(scratch), students)
        for number in range(kills):
            title = f"Round{number + 1}"
            with server.running():
                acknowledged[title] = asyncio.run(answer_until_killed(server, title, rng))
        # The records are read at the end, so that an answer must also outlive the later kills and restarts.
        lost = sum(
            count_lost(server.stored_answers(title), answers) for title, answers in acknowledged.items()
        )
    print(
        f"The server of {students} students was killed {kills} times during their answers. "
        f"{sum(map(len, acknowledged.values()))} of {kills * students} answers were acknowledged, "
        f"and {lost} of those were lost."
    )


def main():
    """Print the costs for each student, the waiting times in three classes, and the outcome of the kills."""
    print_costs()
    print_classes()
    print_kills()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=("costs", "classes", "kills"))
    parser.add_argument("--students", type=int, default=6, choices=range(2, 201), metavar="2..200")
    parser.add_argument("--tours", type=int, default=3, help="of all six labs, in the long session")
    parser.add_argument("--kills", type=int, default=6)
    options = parser.parse_args()
    if options.part == "costs":
        print_costs(options.students, options.tours)
    elif options.part == "classes":
        print_classes([options.students])
    else:
        print_kills(options.students, options.kills)
