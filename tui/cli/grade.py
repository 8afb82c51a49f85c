"""`eigenlab grade`: mark answers files against the key."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from engine.errors import InputError
from engine.phrases import counted
from tui import lessons
from tui.charts.model import Columns
from tui.cli.flags import Parser
from tui.cli.progress import with_progress
from tui.cli.remarks import remark
from tui.core.policy import Policy
from tui.export.data import JsonTable, json_line, table_csv
from tui.lessons import grading
from tui.lessons.grading import Grades
from tui.workspace.scene import evaluator


def grade(words: Sequence[str], policy: Policy) -> None:
    """Print the marks of every answers file that can be read, and say which cannot."""
    parser = Parser("eigenlab grade", "Work out every student's marks from the key.")
    parser.add_argument("key", metavar="KEY.toml", help="The lesson with its answers, or a shipped one.")
    parser.add_argument("answers", nargs="+", metavar="ANSWERS", help="Answers files, or folders of them.")
    add_output_flags(parser)
    options = parser.parse_intermixed_args(words)
    key = lessons.open_with_questions(options.key, policy)
    submissions, notes = grading.collect(options.answers, key)
    remark(*notes)
    if not submissions:
        raise InputError(f"There are no answers to {key.title!r} in {', '.join(options.answers[:5])}.")
    answers = {submission.student: submission.answers for submission in submissions}
    grades = with_progress(lambda context: grading.grade(key, answers, evaluator(context)), policy)
    print_grades(grades, options.format, options.table, earlier_notes=notes)


def add_output_flags(parser: ArgumentParser) -> None:
    """Add --format and --table."""
    parser.add_argument(
        "--format", choices=("csv", "json"), type=str.lower, default="csv", help="Default: csv."
    )
    parser.add_argument(
        "--table",
        choices=grading.TABLES,
        type=str.lower,
        default=grading.TABLES[0],
        help="For CSV: the gradebook (default), what is left to mark, each question, or every answer.",
    )


def print_grades(
    grades: Grades,
    form: str,
    table: str,
    earlier_notes: Sequence[str] = (),
    further_columns: Columns | None = None,
) -> None:
    """Print one table as CSV, or all as JSON.

    `earlier_notes` were told already, and go only into JSON. `further_columns` end the gradebook.
    """
    tables = grading.tables(grades)
    tables["marks"] = {**tables["marks"], **(further_columns or {})}
    notes = list(grades.notes)
    if not grades.lesson.has_answers:
        notes.append(f"{grades.lesson.file} holds no answers. If it is the handout, give the key instead.")
    if form == "json":
        rows = {name: JsonTable(columns) for name, columns in tables.items()}
        document = {"lesson": grades.lesson.title, "tables": rows, "notes": [*earlier_notes, *notes]}
        print(json_line(document), end="")
    else:
        print(table_csv(tables[table]), end="")
        waiting = sum(map(bool, tables["free"]["possible"]))
        if waiting and table == "marks":
            notes.append(
                f"The totals leave out {counted(waiting, 'answer')} for you to mark: see --table free."
            )
    sys.stdout.flush()
    remark(*notes)
