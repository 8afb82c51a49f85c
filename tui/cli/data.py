"""`eigenlab data`: list the named data sets, or download or install some."""

from collections.abc import Sequence

from engine.errors import InputError
from tui.cli.flags import Parser
from tui.cli.stderr import ProgressLine
from tui.core import datasets
from tui.core.policy import Policy


def data(argv: Sequence[str]) -> None:
    """Run `eigenlab data`: list the named data sets, or fetch those in `argv`."""
    parser = Parser("eigenlab data", "See which named data sets are on this machine, or fetch some.")
    parser.add_argument("action", choices=("list", "get"))
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"For get: {', '.join(datasets.DATASETS)}.")
    parser.add_argument(
        "--from",
        dest="file",
        metavar="FILE",
        help="For get: take a copy that you have, and download nothing.",
    )
    options = parser.parse_intermixed_args(argv)
    if options.action == "list":
        _list()
    else:
        _fetch([name.lower() for name in options.names], options.file)


def _list() -> None:
    for name, entry in datasets.DATASETS.items():
        presence = "present" if datasets.present(name) else "absent"
        print(f"{name:10}{presence:9}{entry.kind:7}{entry.title}")
        print(f"{'':26}{entry.credit}")


def _fetch(names: Sequence[str], file: str | None) -> None:
    if not names or not set(names) <= set(datasets.DATASETS):
        raise InputError(f"data get takes one or more of: {', '.join(datasets.DATASETS)}.")
    if file is not None and len(names) > 1:
        raise InputError("--from takes the file of one data set. Name just that one.")
    progress = ProgressLine(Policy())
    for name in names:
        try:
            path = datasets.fetch(name, progress) if file is None else datasets.install(name, file)
        finally:
            progress.clear()
        print(f"{name}: {path}\n  {datasets.DATASETS[name].credit}")
