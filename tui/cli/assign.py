"""`eigenlab assign`: test a key's steps in several variants, and write the students' handout."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.errors import InputError
from engine.phrases import counted
from tui import lessons
from tui.charts.model import TextPanel
from tui.cli.flags import Parser
from tui.cli.stderr import print_notes, with_progress
from tui.core.context import Context
from tui.core.file_writing import write_atomically
from tui.core.input_files import InputFiles
from tui.core.policy import Policy
from tui.export.overwriting import with_checksum
from tui.export.save import check_destination
from tui.formatting import value_text
from tui.lessons import handout
from tui.lessons.answer_parsing import fold_text
from tui.lessons.handout import TriedStep
from tui.lessons.model import Lesson
from tui.lessons.questions import FilledQuestion
from tui.workspace.scene import Scene, evaluator, result_and_scene

_NUMBER = re.compile(r"(?<![\w.])[-−]?(?:2[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+|[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:e-?[0-9]+)?%?)")


def assign(argv: Sequence[str], policy: Policy) -> None:
    """Run `eigenlab assign`: copy a lesson without its answers, unless a step fails for some students."""
    parser = Parser("eigenlab assign", "Try a lesson over its variants, and copy it without its answers.")
    parser.add_argument("key", metavar="KEY.toml", help="The lesson with its answers, or a shipped one.")
    parser.add_argument("--save", metavar="HANDOUT.toml", required=True, help="The copy for students.")
    options = parser.parse_args(argv)
    key = lessons.open_lesson(options.key, policy)
    if key.format == 1:
        raise InputError(f"{options.key} has format 1, which takes no answers. Start it with: format = 3")
    path = _handout_path(options.save, key, policy)

    def try_steps(context: Context) -> tuple[list[TriedStep], list[str]]:
        tried = [handout.try_step(key, step, evaluator(context)) for step in key.steps]
        return tried, [note for one in tried for note in _giveaway_notes(key, one, context)]

    tried, giveaways = with_progress(try_steps, policy)
    text = with_checksum(handout.handout_text(key, tried, path.parent))
    write_atomically(path, options.save, text.encode(errors="replace"))
    print_notes(*_key_notes(key, tried, policy), *giveaways, f"saved {options.save}")


def _handout_path(name: str, key: Lesson, policy: Policy) -> Path:
    if not name.lower().endswith(".toml"):
        raise InputError(f"A handout is a lesson, so end its name with .toml, unlike {name}.")
    read = InputFiles()
    key.record_files(read)
    if key.file in lessons.shipped():
        read.add(str(lessons.shipped()[key.file]))
    return check_destination(name, read, policy, is_handout=True)


def _key_notes(key: Lesson, tried: Sequence[TriedStep], policy: Policy) -> Iterator[str]:
    """Yield messages for the teacher: variants run per step, `handout.cautions`, and clashing titles.

    `key` is the lesson with its answers, and `tried` has `handout.try_step`'s result for each step.
    """
    for one in tried:
        if one.step.vary:
            count = min(len(one.variants), one.variant_count)
            yield f"{key.location(one.step)}: ran {count} of {counted(one.variant_count, 'variant')}."
    yield from (f"note: {caution}" for caution in handout.cautions(key, tried))
    for path in sorted(Path(key.file).parent.glob("*.toml")) if Path(key.file).is_file() else ():
        other = None if path.samefile(key.file) else lessons.try_open_lesson(str(path), policy)
        if other is not None and other.title == key.title and other.has_answers:
            yield (
                f"note: {path} has this title too. If that is another assignment, give each a title of its "
                "own: answers and gradebook columns are filed under the title."
            )
    for name, title in lessons.shipped_titles().items():
        if key.has_answers and title == key.title:
            yield (
                f"note: The shipped lesson {name} has this title, and so the same variants, and it tells "
                "its answers. For marked work, give your copy a title of its own."
            )


def _giveaway_notes(key: Lesson, tried: TriedStep, context: Context) -> Iterator[str]:
    """Yield a warning if one part of the step's screen shows the answer in each of `tried.variants`."""
    question = tried.step.question
    if tried.step.state is None or question is None or question.answer is None or question.predict:
        return
    locations = []
    for variant, asked in zip(tried.variants, tried.questions, strict=True):
        assert variant.state is not None
        texts = _texts_on_screen(result_and_scene(variant.state, context)[1])
        locations.append(
            [location for location in texts if any(_shows_answer(text, asked) for text in texts[location])]
        )
    # A match in only some variants is a coincidence.
    if always := [location for location in locations[0] if all(location in others for others in locations)]:
        yield (
            f"note: {key.location(tried.step)}: the answer stands on the step's own screen, in {always[0]}. "
            "Add predict = true to hide the result until it is answered, or ask for something else."
        )


def _texts_on_screen(scene: Scene) -> dict[str, list[str]]:
    """Return the texts that a student can read at a step, grouped by a description of where they appear."""
    panels = scene.picture.panels
    tables = [panel for panel in panels if isinstance(panel, TextPanel)]
    cells = [cell for panel in tables for column in (panel.lines, *panel.table.values()) for cell in column]
    return {
        "the read-out": [value_text(value) for value in scene.picture.readout.values()],
        "a table or a title": [*map(value_text, cells), *(panel.title for panel in panels)],
        "the summary, which the key i opens": [value_text(value, 7) for _, value in scene.summary],
        "the sentence, which `eigenlab run` prints": [scene.picture.sentence],
    }


def _shows_answer(text: str, question: FilledQuestion) -> bool:
    if fold_text(text) == fold_text(question.expected_text):
        return True
    return any(question.is_right(number) for number in _NUMBER.findall(text))
