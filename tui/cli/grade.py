"""`eigenlab grade` and `eigenlab mark`, and the code that `class grades` and `class mark` share with them."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.errors import InputError
from engine.phrases import counted
from tui import lessons
from tui.charts.model import Columns
from tui.classroom.roster import Roster, read_roster
from tui.classroom.teacher.gradebook import Total, fill_export
from tui.cli.flags import Parser, add_roster_flag
from tui.cli.stderr import print_notes, with_progress
from tui.core.context import Context
from tui.core.policy import Policy
from tui.export.json_csv import JsonTable, json_line, table_csv
from tui.export.marked_sheet import write_sheets
from tui.export.marks_file import read_marks, read_marks_for_editing, save_mark
from tui.lessons import class_grades, collect_answers
from tui.lessons.class_grades import Grades, StudentWork
from tui.lessons.marked_sheet import Sheet, make_sheet
from tui.lessons.model import Lesson
from tui.workspace.scene import evaluator


def grade(argv: Sequence[str], policy: Policy) -> None:
    """Run `eigenlab grade`: print the marks of the answers files, and report any unreadable file."""
    parser = Parser("eigenlab grade", "Work out every student's marks from the key.")
    add_marking_flags(parser)
    add_output_flags(parser)
    options = _parse_with_files(parser, argv)
    key = lessons.open_with_questions(options.key, policy)
    export = read_export(options)
    roster = read_roster(options.roster) if options.roster else export
    works, notes = _collect_work(key, options.answers, roster)
    print_grades(key, works, options, policy, export, earlier_notes=notes)


def mark(argv: Sequence[str], policy: Policy) -> int:
    """Run `eigenlab mark`: open the marking screen on the answers files, and return the exit status."""
    parser = Parser("eigenlab mark", "Mark the written answers, one question at a time and without names.")
    add_marking_flags(parser, marks_required=True)
    options = _parse_with_files(parser, argv)
    key = lessons.open_with_questions(options.key, policy)
    works, _ = _collect_work(key, options.answers, read_roster(options.roster) if options.roster else None)
    return mark_on_screen(key, works, options, policy)


def _parse_with_files(parser: Parser, argv: Sequence[str]) -> Namespace:
    parser.add_argument("answers", nargs="+", metavar="ANSWERS", help="Answers files, or folders of them.")
    return parser.parse_intermixed_args(argv)


def _collect_work(
    key: Lesson, paths: Sequence[str], roster: Roster | None
) -> tuple[list[StudentWork], list[str]]:
    """Read each student's work from the files and folders at `paths`, and return it with any warnings.

    The warnings are also printed. Raise an InputError if there are no answers to this lesson.
    """
    works, notes = collect_answers.collect(paths, key, roster.entries if roster else ())
    notes = [*(roster.notes if roster else ()), *notes]
    print_notes(*notes)
    if not works or (roster and not any(work.answers for work in works)):
        raise InputError(f"There are no answers to {key.title!r} in {', '.join(paths[:5])}.")
    return works, notes


def add_marking_flags(parser: Parser, marks_required: bool = False) -> None:
    """Add the argument KEY.toml, and the flags --roster, --count-late and --marks, which may be required."""
    flag = parser.add_argument
    flag("key", metavar="KEY.toml", help="The lesson with its answers, or a shipped one.")
    add_roster_flag(parser, "The class. Each student on it gets a row, even one who answered nothing.")
    about = "Your own points and comments, as CSV with the columns student, id, points and comment."
    flag("--marks", metavar="FILE", required=marks_required, help=about)
    flag("--count-late", action="store_true", help="Give late answers their points too.")


def add_output_flags(parser: ArgumentParser) -> None:
    """Add the flags --format, --table, --feedback and --gradebook."""
    flag = parser.add_argument
    flag("--format", choices=("csv", "json"), type=str.lower, default="csv", help="Default: csv.")
    about = "For CSV: the gradebook (default), what is left to mark, each question, or every answer."
    flag("--table", choices=class_grades.TABLES, type=str.lower, default=class_grades.TABLES[0], help=about)
    flag("--feedback", metavar="FOLDER", help="Also write a marked sheet for each student there, as HTML.")
    about = "Print this export of a course system again, with the totals in a column named by the title."
    flag("--gradebook", metavar="EXPORT.csv", help=about)


def read_export(options: Namespace) -> Roster | None:
    """Read the course system's export that --gradebook names, or return None without that flag."""
    if options.gradebook is None:
        return None
    if (options.format, options.table) != ("csv", class_grades.TABLES[0]):
        raise InputError("--gradebook prints the course system's own table. Leave out --format and --table.")
    return read_roster(Path(options.gradebook).expanduser())


def compute_grades(
    key: Lesson, works: Sequence[StudentWork], options: Namespace, policy: Policy, *, with_sheets: bool
) -> tuple[Grades, list[Sheet]]:
    """Grade the class as --marks and --count-late say. Return the grades, and any marked sheets.

    There is a sheet for each of `works` if `with_sheets`, and otherwise none.
    """
    rows = [] if options.marks is None else read_marks(options.marks, key.title)
    teacher_marks, notes = class_grades.match_teacher_marks(rows, options.marks, key, works)
    if not key.has_answers and key.feedback == "later":
        notes.append(f"{key.file} holds no answers. If it is the handout, give the key instead.")

    def compute(context: Context) -> tuple[Grades, list[Sheet]]:
        grades = class_grades.grade(
            key, works, evaluator(context), teacher_marks, count_late=options.count_late
        )
        sheets = [make_sheet(grades, work) for work in works if with_sheets]
        return replace(grades, notes=[*notes, *grades.notes]), sheets

    return with_progress(compute, policy)


def print_grades(
    key: Lesson,
    works: Sequence[StudentWork],
    options: Namespace,
    policy: Policy,
    export: Roster | None,
    earlier_notes: Sequence[str] = (),
    extra_columns: Columns | None = None,
) -> None:
    """Grade the class, write any sheets, and print the result as `options` say.

    The output is the course system's `export` with the totals filled in, or one table as CSV, or all tables
    as JSON. `earlier_notes` were printed already, and are only added to JSON. `extra_columns` are appended to
    the gradebook.
    """
    grades, sheets = compute_grades(key, works, options, policy, with_sheets=options.feedback is not None)
    notes = list(grades.notes)
    tables = class_grades.tables(grades)
    tables["marks"] = {**tables["marks"], **(extra_columns or {})}
    if export is not None:
        totals = [
            Total(work.name, work.listed_name, work.identifiers, grades.total(work.name), bool(work.answers))
            for work in works
        ]
        output, unmatched = fill_export(export, key.title, totals, grades.possible)
        notes += unmatched
    elif options.format == "json":
        rows = {name: JsonTable(columns) for name, columns in tables.items()}
        output = json_line({"lesson": key.title, "tables": rows, "notes": [*earlier_notes, *notes]})
    else:
        output = table_csv(tables[options.table])
    if options.format == "csv" and options.table == "marks":
        notes += unmarked_notes(grades)
    if options.feedback is not None:
        write_sheets(sheets, options.feedback)
        notes.append(f"Wrote {counted(len(sheets), 'sheet')} in {options.feedback}.")
    print(output, end="", flush=True)
    print_notes(*notes)


def unmarked_notes(grades: Grades) -> list[str]:
    """Return a list of one note on the unmarked answers that the totals omit, or [] if there are none."""
    count = counted(grades.unmarked, "answer")
    note = f"The totals leave out {count} for you to mark. Use `mark`, and then give its file as --marks."
    return [note] if grades.unmarked else []


def mark_on_screen(key: Lesson, works: Sequence[StudentWork], options: Namespace, policy: Policy) -> int:
    """Open the screen for marking the answers that the key cannot mark, and return the exit status."""
    from tui.app.marking import MarkingApp, cards_for  # Textual is slow to load

    teacher_marks, notes = class_grades.match_teacher_marks(
        read_marks_for_editing(options.marks, key.title), options.marks, key, works
    )
    print_notes(*notes)
    grades = with_progress(
        lambda context: class_grades.grade(key, works, evaluator(context), count_late=options.count_late),
        policy,
    )
    cards = cards_for(grades, teacher_marks)
    if not cards:
        print_notes(*grades.notes, f"No answer to {key.title!r} needs marking by hand.")
        return 0
    if not _has_terminal():
        raise InputError(
            "The marking screen needs a terminal. Without one, list the answers with --table free, "
            f"and write {options.marks} in a spreadsheet."
        )
    app = MarkingApp(key.title, cards, partial(save_mark, options.marks, key.title))
    status = app.run_in_terminal()
    done = sum(card.is_marked for card in cards)
    print_notes(f"Marked {done} of {counted(len(cards), 'answer')} in {options.marks}.")
    return status


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
