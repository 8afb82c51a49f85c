"""`eigenlab class`: manage passwords, attendance, marks and files, whether or not the server is running."""

import contextlib
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.errors import InputError
from engine.phrases import counted, listed, quoted
from tui import lessons
from tui.charts.model import Columns
from tui.classroom.enrolment import ClassList, enrol, match_roster
from tui.classroom.identity import Enrolment, Student
from tui.classroom.roster import Roster, read_roster
from tui.classroom.store.database import FILE_NAME, Database
from tui.classroom.teacher import collecting
from tui.classroom.teacher.marks import load_work, return_sheets
from tui.cli import grade
from tui.cli.classroom import add_state_flag
from tui.cli.flags import Parser, add_roster_flag
from tui.cli.stderr import print_notes
from tui.core.policy import Policy
from tui.export.json_csv import table_csv
from tui.lessons.class_grades import StudentWork
from tui.lessons.model import Lesson

SUBCOMMANDS = {
    "codes": "Print each student's login and password, as CSV.",
    "attendance": "Print who was there on each day, as CSV.",
    "grades": "Print the marks of the stored answers to a lesson.",
    "mark": "Mark the written answers, one question at a time and without names.",
    "return": "Let each student read their own marked sheet in the app.",
    "collect": "Copy each student's files into a subfolder of their name.",
}


def class_records(argv: Sequence[str], policy: Policy) -> int:
    """Run the `eigenlab class` subcommand in `argv`, and return the exit status."""
    lines = "\n".join(f"  eigenlab class {name:12}{about}" for name, about in SUBCOMMANDS.items())
    if not argv or argv[0] in ("-h", "--help"):
        print(f"What a class server has kept in its --state folder.\n\n{lines}")
        return 0
    subcommand, *rest = argv
    if subcommand not in SUBCOMMANDS:
        raise InputError(f"eigenlab class has no {quoted(subcommand)}. It has: {', '.join(SUBCOMMANDS)}.")
    parser = Parser(f"eigenlab class {subcommand}", SUBCOMMANDS[subcommand])
    add_state_flag(parser)
    if subcommand == "codes":
        add_roster_flag(parser, "A list of names, or a course system's export.", required=True)
        parser.add_argument("--reset", metavar="NAME", help="Give this student a new password first.")
        _print_codes(parser.parse_args(rest))
    elif subcommand == "attendance":
        _print_attendance(parser.parse_args(rest).state)
    elif subcommand == "grades":
        grade.add_marking_flags(parser)
        grade.add_output_flags(parser)
        _print_grades(parser.parse_args(rest), policy)
    elif subcommand == "mark":
        grade.add_marking_flags(parser, marks_required=True)
        return _mark(parser.parse_args(rest), policy)
    elif subcommand == "return":
        grade.add_marking_flags(parser)
        _return_sheets(parser.parse_args(rest), policy)
    else:
        parser.add_argument("folder", metavar="FOLDER", help="Where the copies go.")
        options = parser.parse_args(rest)
        with _open_records(options.state) as database:
            print_notes(*collecting.collect_files(options.state, database, Path(options.folder).expanduser()))
    return 0


@contextlib.contextmanager
def _open_records(state: Path, create: bool = False) -> Iterator[Database]:
    with contextlib.closing(Database(state, create=create)) as database, database.explaining_errors():
        yield database


def _require_unambiguous(students: ClassList) -> ClassList:
    """Return the class list, or raise an InputError if a roster's row could be several stored students."""
    if students.ambiguities:
        raise InputError(students.ambiguities[0])
    return students


def _print_codes(options: Namespace) -> None:
    """Enrol the roster, issue any missing passwords, and print each login and password as CSV."""
    roster = read_roster(options.roster)
    notes = list(roster.notes)
    if options.reset is not None and not (options.state / FILE_NAME).exists():
        _student_to_reset(
            options, ClassList([Enrolment(one.name, one.name, one.identifiers) for one in roster.entries])
        )
    with _open_records(options.state, create=options.reset is None) as database, database.transaction():
        had_password = database.passwords().keys()
        students = _require_unambiguous(enrol(roster, database))
        if options.reset is not None:
            notes.append(_reset_password(options, students, database))
        elif not had_password:
            notes.append(f"These are the first passwords in {options.state}. Give `serve` the same --state.")
        else:
            new = [student.name for key, student in students.students.items() if key not in had_password]
            gone = [student.name for student in database.enrolments() if student.key not in students.students]
            if new and gone:
                notes.append(
                    f"New on the roster: {listed(new)}. No longer on it: {listed(gone)}. A renamed "
                    "student keeps their work only if the roster has the same id or address for both names."
                )
        database.issue_passwords(students.students)
        passwords = database.passwords()
    table = {
        "student": [student.name for student in students.students.values()],
        "login": [student.student().login for student in students.students.values()],
        "password": [passwords[key] for key in students.students],
    }
    print(table_csv(table), end="", flush=True)
    print_notes(*notes)


def _student_to_reset(options: Namespace, students: ClassList) -> Enrolment:
    """Return the student whom --reset names, or raise an InputError."""
    student = students.find(options.reset)
    if student is None:
        raise InputError(
            f"{quoted(options.reset)} is not in {options.roster}, or fits several students. Give their login."
        )
    return student


def _reset_password(options: Namespace, students: ClassList, database: Database) -> str:
    """Replace the password of the student whom --reset names, and return a note that says so."""
    student = _student_to_reset(options, students)
    if student.key not in database.passwords():
        raise InputError(
            f"{student.name} has no password in {options.state}, so nothing was reset. "
            "Give the --state of `eigenlab serve`, or for a new student leave out --reset."
        )
    database.issue_passwords([student.key], replace=True)
    return f"{student.name} has a new password, in the class whose --state is {options.state}."


def _print_attendance(state: Path) -> None:
    with _open_records(state) as database:
        days = collecting.list_attendance(state, database)

    def clock(when: float) -> str:
        return time.strftime("%H:%M:%S", time.localtime(when))

    table: Columns = {
        "student": [day.student.name for day in days],
        "date": [day.day for day in days],
        "first_seen": [clock(day.first) for day in days],
        "last_seen": [clock(day.last) for day in days],
        "visits": [day.visits for day in days],
        "identity": [_identity(day.student) for day in days],
    }
    print(table_csv(table), end="")


def _identity(student: Student) -> str:
    return "roster" if student.is_proven else "unproven"


def _load_stored_work(
    key: Lesson, options: Namespace, export: Roster | None = None
) -> tuple[dict[Student, StudentWork], list[str]]:
    """Return each student's answers to the lesson `key` from the class database, and printed warnings.

    They report an unanswered lesson, names without a password, and absent students. `export` is the course
    system's table from --gradebook, if that was given.
    """
    roster = None if options.roster is None else read_roster(options.roster)
    with _open_records(options.state) as database:
        enrolled = {student.key: student for student in database.enrolments()}
        # An export can name the students of a class whose records are from before enrolments were kept.
        exported = match_roster(export, database).students if export else {}
        listed_now = _require_unambiguous(match_roster(roster, database)).students if roster else {}
        works, notes = load_work(database, key.title, exported | enrolled | listed_now, list(listed_now))
        titles = database.lessons()
        without_answers = database.passwords().keys() - {
            student.key for student in works if student.is_proven
        }
    if not any(work.answers for work in works.values()):
        others = f" There are answers to {listed(list(map(quoted, titles)), most=10)}." if titles else ""
        notes.append(f"Nobody has answered {quoted(key.title)}.{others}")
        if export is not None:  # its column would be all zeros
            raise InputError(notes[-1])
    if unproven := sum(not student.is_proven for student in works):
        notes.append(f"Unproven: {counted(unproven, 'name')}. Without --roster, anyone can give any name.")
    if roster is not None:
        notes += roster.notes
    elif without_answers and export is None:
        notes.append(
            f"{counted(len(without_answers), 'student')} with a password answered nothing. "
            "For a row of zeros each, add: --roster FILE"
        )
    print_notes(*notes)
    return works, notes


def _print_grades(options: Namespace, policy: Policy) -> None:
    key = lessons.open_with_questions(options.key, policy)
    export = grade.read_export(options)
    works, notes = _load_stored_work(key, options, export)
    are_proven = all(student.is_proven for student in works)
    identities = {} if are_proven else {"identity": list(map(_identity, works))}
    grade.print_grades(key, list(works.values()), options, policy, export, notes, identities)


def _mark(options: Namespace, policy: Policy) -> int:
    key = lessons.open_with_questions(options.key, policy)
    works, _ = _load_stored_work(key, options)
    return grade.mark_on_screen(key, list(works.values()), options, policy)


def _return_sheets(options: Namespace, policy: Policy) -> None:
    """Grade the class, and store each enrolled student's marked sheet for them to read."""
    key = lessons.open_with_questions(options.key, policy)
    works, _ = _load_stored_work(key, options)
    if not any(student.is_proven and work.answers for student, work in works.items()):
        raise InputError(
            "Nothing was returned: no student on a roster has answered, and anyone could read the sheet "
            "of an unproven name. To send sheets yourself, use: eigenlab class grades KEY --feedback FOLDER"
        )
    grades, sheets = grade.compute_grades(key, list(works.values()), options, policy, with_sheets=True)
    own = {student: sheet for student, sheet in zip(works, sheets, strict=True) if student.is_proven}
    with _open_records(options.state) as database:
        is_closed = return_sheets(database, grades, own)
    print_notes(
        *grades.notes,
        *grade.unmarked_notes(grades),
        f"Returned {counted(len(own), 'sheet')}. Students press l in the app to read theirs.",
        "Any further answer is late."
        if is_closed
        else "Questions not yet answered stay open until they are due.",
    )
