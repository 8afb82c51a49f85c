"""`eigenlab class`: passwords, attendance, grades and files, whether or not the server is running."""

import contextlib
import filecmp
import os
import re
import shutil
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.phrases import counted, listed, quoted
from tui import lessons
from tui.charts.model import Columns
from tui.classroom.identity import login_name, matching_key
from tui.classroom.marks import grade_stored
from tui.classroom.roster import read_roster
from tui.classroom.store.folders import files_in, folder_of
from tui.classroom.store.records import Records
from tui.cli.classroom import add_roster, add_state
from tui.cli.flags import Parser
from tui.cli.grade import add_output_flags, print_grades
from tui.cli.progress import with_progress
from tui.cli.remarks import remark
from tui.core.policy import Policy
from tui.export.data import table_csv
from tui.workspace.scene import evaluator

ABOUT = {
    "codes": "Print each student's login and password, as CSV.",
    "attendance": "Print who was there on each day, as CSV.",
    "grades": "Mark the stored answers to a lesson.",
    "collect": "Copy each student's files into a subfolder of their name.",
}


def class_records(words: Sequence[str], policy: Policy) -> None:
    """Carry out the `eigenlab class` command in the words."""
    lines = "\n".join(f"  eigenlab class {name:12}{about}" for name, about in ABOUT.items())
    if not words or words[0] in ("-h", "--help"):
        print(f"What a class server has kept in its --state folder.\n\n{lines}")
        return
    what, *rest = words
    if what not in ABOUT:
        raise InputError(f"eigenlab class has no {quoted(what)}. It has: {', '.join(ABOUT)}.")
    parser = Parser(f"eigenlab class {what}", ABOUT[what])
    add_state(parser)
    if what == "codes":
        add_roster(parser, "The students' names.", required=True)
        parser.add_argument("--reset", metavar="NAME", help="Give this student a new password first.")
        _print_codes(parser.parse_args(rest))
    elif what == "attendance":
        _print_attendance(parser.parse_args(rest).state)
    elif what == "grades":
        parser.add_argument("key", metavar="KEY.toml", help="The lesson with its answers, or a shipped one.")
        add_roster(parser, "Give each of these students a row, even one who answered nothing.")
        add_output_flags(parser)
        _print_grades(parser.parse_args(rest), policy)
    else:
        parser.add_argument("folder", metavar="FOLDER", help="Where the copies go.")
        options = parser.parse_args(rest)
        _collect(options.state, Path(os.path.expanduser(options.folder)))


@contextlib.contextmanager
def _opened(state: Path, create: bool = False) -> Iterator[Records]:
    with contextlib.closing(Records(state, create=create)) as records, records.explaining_faults():
        yield records


def _print_codes(options: Namespace) -> None:
    roster = read_roster(options.roster)
    reset = [] if options.reset is None else [matching_key(options.reset)]
    if reset and reset[0] not in roster.names:
        raise InputError(f"{quoted(options.reset)} is not in {options.roster}. Give a name from there.")
    with _opened(options.state, create=True) as records, records.transaction():
        records.issue_passwords(reset, replace=True)
        records.issue_passwords(roster.names)
        passwords = records.passwords()
    names = list(roster.names.values())
    table = {
        "student": names,
        "login": list(map(login_name, names)),
        "password": [passwords[key] for key in roster.names],
    }
    print(table_csv(table), end="", flush=True)
    remark(*roster.notes, *(f"{roster.names[key]} has a new password." for key in reset))


def _print_attendance(state: Path) -> None:
    with _opened(state) as records:
        days = records.attendance()

    def clock(when: float) -> str:
        return time.strftime("%H:%M:%S", time.localtime(when))

    table: Columns = {
        "student": [day.student.name for day in days],
        "date": [day.day for day in days],
        "first_seen": [clock(day.first) for day in days],
        "last_seen": [clock(day.last) for day in days],
        "visits": [day.visits for day in days],
        "identity": [_identity(day.student.is_proven) for day in days],
    }
    print(table_csv(table), end="")


def _identity(is_proven: bool) -> str:
    return "roster" if is_proven else "unproven"


def _print_grades(options: Namespace, policy: Policy) -> None:
    key = lessons.open_with_questions(options.key, policy)
    roster = None if options.roster is None else read_roster(options.roster)
    names = [] if roster is None else list(roster.names.values())
    with _opened(options.state) as records:
        stored = records.histories(key.title)
        titles = records.lessons()
        silent = records.passwords().keys() - {student.key for student, _ in stored if student.is_proven}
    grades, proven = with_progress(
        lambda context: grade_stored(key, stored, names, evaluator(context)), policy
    )
    notes = list(grades.notes)
    if not stored:
        others = f" There are answers to {listed(list(map(quoted, titles)), most=10)}." if titles else ""
        notes.append(f"Nobody has answered {quoted(key.title)}.{others}")
    if roster is not None:
        notes += roster.notes
    elif silent:
        notes.append(
            f"{counted(len(silent), 'student')} with a password answered nothing. "
            "For a row of zeros each, add: --roster FILE"
        )
    grades = replace(grades, notes=notes)
    identities = {} if all(proven) else {"identity": list(map(_identity, proven))}
    print_grades(grades, options.format, options.table, further_columns=identities)


def _collect(state: Path, target: Path) -> None:
    """Copy the files. One that is in the way with other content, perhaps the teacher's marking, is kept."""
    with _opened(state) as records:
        names = {day.student.key: day.student.name for day in records.attendance() if day.student.is_proven}
    copied = 0
    students = 0
    notes = []
    try:
        target.mkdir(parents=True, exist_ok=True)
        for key, name in names.items():
            source = folder_of(state, key)
            files = files_in(source)
            students += bool(files)
            # No two names share a subfolder, since they differ in their letters or digits.
            subfolder = target / re.sub(r"^\.|[/\\]", "_", name)
            for file in files:
                subfolder.mkdir(exist_ok=True)
                copy = _free_path(source / file, subfolder)
                if copy.name != file:
                    notes.append(
                        f"{subfolder / file} differs and is kept. The student's file is {copy.name}."
                    )
                shutil.copy2(source / file, copy)
                copied += 1
    except OSError as error:
        raise InputError(f"Cannot collect into {target}: {error.strerror}. Choose another folder.") from None
    remark(*notes, f"Collected {counted(copied, 'file')} of {counted(students, 'student')} in {target}.")


def _free_path(source: Path, folder: Path) -> Path:
    """The first of NAME, NAME (2), … in the folder that is free, or holds this very content."""
    path = folder / source.name
    number = 1
    while os.path.lexists(path) and not (path.is_file() and filecmp.cmp(source, path, shallow=False)):
        number += 1
        path = folder / f"{source.stem} ({number}){source.suffix}"
    return path
