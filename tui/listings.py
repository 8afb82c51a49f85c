"""`eigenlab lessons` and `eigenlab data`."""

from collections.abc import Sequence
from functools import partial

from engine.errors import InputError
from tui import lessons
from tui.core import datasets
from tui.core.policy import Policy
from tui.flags import Parser
from tui.headless import Meter


def list_lessons(words: Sequence[str], policy: Policy) -> None:
    Parser("eigenlab lessons", "List the shipped lessons.").parse_args(words)
    for name in lessons.shipped():
        lesson = lessons.open_lesson(name, policy)
        print(f"{name:20}{lesson.title} ({len(lesson.steps)} steps)")
    print("\nOpen one with `eigenlab NAME`, or press l in the app. `eigenlab run NAME` prints it.")


def data(words: Sequence[str]) -> None:
    parser = Parser("eigenlab data", "See which named data sets are on this machine, or fetch some.")
    parser.add_argument("action", choices=("list", "get"))
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"For get: {', '.join(datasets.DATASETS)}.")
    options = parser.parse_args(words)
    if options.action == "list":
        for name, entry in datasets.DATASETS.items():
            print(
                f"{name:10}{'present' if datasets.present(name) else 'absent':9}{entry.kind:7}{entry.title}"
            )
            print(f"{'':26}{entry.credit}")
        return
    names = [name.lower() for name in options.names]
    if not names or not set(names) <= set(datasets.DATASETS):
        raise InputError(f"data get takes one or more of: {', '.join(datasets.DATASETS)}.")
    meter = Meter(Policy())
    for name in names:
        try:
            path = datasets.fetch(name, partial(meter.progress, stage=f"downloading {name}"))
        finally:
            meter.clear()
        print(f"{name}: {path}\n  {datasets.DATASETS[name].credit}")
