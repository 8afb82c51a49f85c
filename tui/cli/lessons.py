"""`eigenlab lessons`: list the shipped lessons, or copy one out."""

import os
from collections.abc import Sequence

from engine.errors import InputError
from engine.phrases import counted
from tui import lessons
from tui.cli.flags import Parser
from tui.cli.stderr import print_notes
from tui.core.file_writing import write_file
from tui.core.input_files import InputFiles
from tui.core.policy import Policy
from tui.export.save import check_destination
from tui.lessons.attempt import is_being_asked


def list_or_copy(argv: Sequence[str], policy: Policy) -> None:
    """Run `eigenlab lessons`: list the shipped lessons, or print or save the file of the named lesson."""
    parser = Parser("eigenlab lessons", "List the shipped lessons, or copy one out to change it.")
    parser.add_argument("name", nargs="?", metavar="NAME", help="The lesson whose file to print.")
    parser.add_argument("--save", metavar="FILE.toml", help="Write it to a new file instead.")
    options = parser.parse_args(argv)
    if options.name is None and options.save is None:
        _list(policy)
        return
    if options.name not in lessons.shipped():
        raise InputError(f"Name one of the shipped lessons: {', '.join(lessons.shipped())}.")
    if is_being_asked(lessons.open_lesson(options.name, policy), policy):
        raise InputError("The teacher is asking a question from this lesson. Try again once it is revealed.")
    content = lessons.read_lesson_bytes(options.name, policy)
    if options.save is None:
        print(content.decode(), end="")
    else:
        _copy(content, options.save, policy)


def _list(policy: Policy) -> None:
    tables = lessons.shipped_tables()
    margin = max(18, *map(len, tables)) + 2
    for name, table in tables.items():
        questions = sum("question" in step and "id" in step for step in table["steps"])
        sizes = f"{counted(len(table['steps']), 'step')}, {counted(questions, 'question')}"
        print(f"{name:{margin}}{table['title']} ({sizes})")
    print("\nOpen one with `eigenlab NAME`, or press l in the app. `eigenlab run NAME` prints it.")
    if policy.may_write:
        print("`eigenlab lessons NAME --save FILE.toml` gives you a copy to change.")


def _copy(content: bytes, name: str, policy: Policy) -> None:
    if not name.lower().endswith(".toml"):
        raise InputError(f"A lesson's name ends with .toml, unlike {name}.")
    path = check_destination(name, InputFiles(), policy)
    if os.path.lexists(path):  # it may be an earlier copy, with the teacher's work in it
        raise InputError(f"{name} exists already. Choose another name, or delete it first.")
    write_file(name, content, policy)
    print_notes(f"saved {name}")
