"""`eigenlab assign`: try a key's steps, and write the handout."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.errors import InputError
from engine.phrases import counted
from tui import lessons
from tui.cli.flags import Parser
from tui.cli.progress import with_progress
from tui.cli.remarks import remark
from tui.core.context import Context
from tui.core.policy import Policy
from tui.core.read_files import ReadFiles
from tui.export.overwriting import with_checksum
from tui.export.save import destination
from tui.lessons import handout
from tui.lessons.handout import TriedStep
from tui.lessons.schema import Lesson
from tui.lessons.writing import write_whole
from tui.workspace.scene import evaluator


def assign(words: Sequence[str], policy: Policy) -> None:
    """Write a handout of the key, unless one of its steps fails in a variant."""
    parser = Parser("eigenlab assign", "Try a lesson over its variants, and copy it without its answers.")
    parser.add_argument("key", metavar="KEY.toml", help="The lesson with its answers, or a shipped one.")
    parser.add_argument("--save", metavar="HANDOUT.toml", required=True, help="The copy for students.")
    options = parser.parse_args(words)
    key = lessons.open_lesson(options.key, policy)
    if key.format == 1:
        raise InputError(f"{options.key} has format 1, which takes no answers. Start it with: format = 2")
    path = _handout_path(options.save, key, policy)

    def try_steps(context: Context) -> list[TriedStep]:
        return [handout.try_step(key, step, evaluator(context)) for step in key.steps]

    tried = with_progress(try_steps, policy)
    text = with_checksum(handout.handout_text(key, tried, path.parent))
    write_whole(path, options.save, text.encode(errors="replace"))
    remark(*_remarks(key, tried), f"saved {options.save}")


def _handout_path(name: str, key: Lesson, policy: Policy) -> Path:
    if not name.lower().endswith(".toml"):
        raise InputError(f"A handout is a lesson, so end its name with .toml, unlike {name}.")
    read = ReadFiles()
    key.record_files(read)
    if key.file in lessons.shipped():
        read.add(str(lessons.shipped()[key.file]))
    return destination(name, read, policy, is_handout=True)


def _remarks(key: Lesson, tried: Sequence[TriedStep]) -> Iterator[str]:
    for one in tried:
        if one.step.vary:
            count = min(len(one.variants), one.variant_count)
            yield f"{key.place(one.step)}: ran {count} of {counted(one.variant_count, 'variant')}."
    yield from (f"note: {caution}" for caution in handout.cautions(key, tried))
    for name, title in lessons.shipped_titles().items():
        if key.has_answers and title == key.title:
            yield (
                f"note: The shipped lesson {name} has this title, and so the same variants, and it tells "
                "its answers. For marked work, give your copy a title of its own."
            )
