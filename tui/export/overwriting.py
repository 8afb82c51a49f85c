"""Decide which existing files a save may overwrite. It never overwrites a person's work."""

import hashlib
import json
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from engine.errors import InputError
from tui.core.private_files import is_class_record
from tui.lessons.state_tables import STATE_KEYS

_CHECKSUM_COMMENT = "\n# eigenlab may replace this file until it is edited. Checksum: "
_RESULT_START = b'{"lab":'


def with_checksum(lesson_text: str) -> str:
    """Append a checksum comment to a generated lesson, so that a later save can tell if it was edited."""
    checksum = hashlib.sha256(lesson_text.encode(errors="replace")).hexdigest()[:8]
    return f"{lesson_text}{_CHECKSUM_COMMENT}{checksum}\n"


def is_saved_screen(path: Path) -> bool:
    """Return whether the file is a one-step lesson that eigenlab saved and nobody has edited."""
    steps = _generated_lesson(path).get("steps", [])
    return len(steps) == 1 and steps[0].keys() <= {*STATE_KEYS, "text"} and "lab" in steps[0]


def check_replaceable(path: Path, name: str, *, by_handout: bool = False) -> None:
    """Raise an InputError if the file holds a lesson, answers or marks, or is damaged and may hold some.

    With `by_handout`, an unedited file from `eigenlab assign` may be replaced. `name` is the file's name as
    the user gave it.
    """
    path = path.resolve()
    try:
        if not path.is_file() or not path.stat().st_size:
            return
        reason = _reason_to_keep(path, by_handout)
    except OSError as error:
        reason = f"cannot be read ({error.strerror})"
    if reason:
        raise InputError(f"{name} {reason}, so it is not replaced. Choose another name, or delete it first.")


def _reason_to_keep(path: Path, by_handout: bool) -> str:
    """Return a phrase that says why the file must not be overwritten, or "" if it may be."""
    if is_class_record(path):
        return "holds students' answers or records"
    if path.suffix.lower() == ".json":
        return _reason_to_keep_json(path.read_bytes())
    if path.suffix.lower() != ".toml" or is_saved_screen(path):
        return ""
    try:
        steps = _steps_of(tomllib.loads(path.read_text("utf-8-sig")))
    except (ValueError, RecursionError):
        return "is not valid TOML, and may be a key with a typo"
    if any("answer" in step for step in steps):
        return "is a key, whose answers would be lost"
    if by_handout and _generated_lesson(path).get("feedback") == "later":
        return ""
    return "is a lesson, whose steps would be lost" if steps else "was written by hand"


def _reason_to_keep_json(raw: bytes) -> str:
    if raw.startswith(_RESULT_START):
        return ""
    try:
        document = json.loads(raw)
    except (ValueError, RecursionError):
        return "is not valid JSON, and may be a damaged answers file"
    has_answers = isinstance(document, dict) and document.keys() & {"answers", "attempts", "student"}
    return "holds a student's answers" if has_answers else ""


def _steps_of(document: dict[str, Any]) -> list[dict[str, Any]]:
    steps = document.get("steps")
    return [step for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []


def _generated_lesson(path: Path) -> dict[str, Any]:
    """Return the lesson in the file if eigenlab wrote it and nobody has edited it, and otherwise {}."""
    try:
        text = path.read_text("utf-8")
        document = tomllib.loads(text)
    except (OSError, ValueError, RecursionError):
        return {}
    body, has_checksum, _ = text.partition(_CHECKSUM_COMMENT)
    # A file from before checksums counts as unedited if it still has the TOML writer's exact layout.
    expected = with_checksum(body) if has_checksum else tomli_w.dumps(document)
    return document | {"steps": _steps_of(document)} if text == expected and "title" in document else {}
