"""Keep the questions that shipped lessons have replaced, so that stored answers to them keep their marks.

Each file in this folder has the title of a shipped lesson, and its retired steps as they were released.
"""

import tomllib
from dataclasses import replace
from pathlib import Path

from tui.lessons.model import Lesson
from tui.lessons.reader import parse

# The id of each retired question, and that of the question which is worth the same and took its place.
SUCCESSORS = {"best-penalty": "ridge-saves", "own-code": "own-result", "to-report": "which-error"}


def retired_questions(key: Lesson) -> Lesson | None:
    """Return the lesson `key` with only the questions that an earlier release asked and it lacks, or None."""
    ids = {step.id for step in key.questions}
    if ids.isdisjoint(SUCCESSORS.values()):
        return None
    for path in Path(__file__).parent.glob("*.toml"):
        if tomllib.loads(path.read_text("utf-8"))["title"] == key.title:  # parsing it would import its labs
            retired = parse(path.read_bytes(), key.file)
            return replace(key, steps=tuple(step for step in retired.steps if step.id not in ids))
    return None
