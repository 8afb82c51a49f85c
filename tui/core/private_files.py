"""Recognise a class's lessons, marks, passwords and collected work by their content, under any file name.

A class server never gives students these files as data, and `--save` never replaces a record.
"""

import contextlib
import gzip
import re
import zlib
from functools import lru_cache
from pathlib import Path

PRIVATE_MARKER = ".eigenlab-private"  # a file that lists the private folders beside it, one on each line
SHEET_TAG = '<meta name="generator" content="eigenlab marked sheet">'

_START_BYTES = 16_000  # enough for the header of a gradebook with hundreds of questions
# The columns that identify each table. A spreadsheet may have added others, or changed their order.
_TABLE_COLUMNS = [
    {"student", "total", "possible"},  # the gradebook
    {"student", "id", "question", "answer"},  # every answer, or those left to mark
    {"id", "answered", "commonest_wrong"},  # each question's record
    {"student", "id", "points", "comment"},  # a marks file
    {"student", "login", "password"},
    {"student", "first_seen", "last_seen"},
]
_GRADES_JSON = re.compile(r'"tables"\s*:\s*\{\s*"marks"\s*:')
_ANSWERS_JSON = re.compile(r'\s*\{(?=.*"lesson"\s*:\s*")(?=.*"student"\s*:\s*")', re.DOTALL)

_LESSON_BYTES = 1_000_000  # the most that a lesson may have
_STEPS = re.compile(r"""\[\[\s*["']?steps["']?\s*\]\]|^[ \t]*["']?steps["']?\s*=\s*\[\s*[{#]""", re.MULTILINE)


def holds_class_records(path: Path, root: Path) -> bool:
    """Return whether a file under `root` holds answers, marks, passwords or attendance.

    Any file in a folder of students' collected work counts too.
    """
    folders = (folder for folder in (path, *path.parents) if folder.is_relative_to(root))
    return any(folder.name in _private_folders(folder.parent) for folder in folders) or is_class_record(path)


def mark_private(folder: Path) -> None:
    """Mark a folder as holding students' work, by listing it in a marker file beside it.

    Its parent is not marked as a whole, since that may hold the class's data too.
    """
    if folder.name not in _private_folders(folder.parent):
        with (folder.parent / PRIVATE_MARKER).open("a", encoding="utf-8") as marker:
            marker.write(f"{folder.name}\n")


def _private_folders(parent: Path) -> list[str]:
    marker = parent / PRIVATE_MARKER
    return marker.read_text("utf-8", "replace").splitlines() if marker.is_file() else []


def is_class_record(path: Path) -> bool:
    """Return whether a file holds answers, marks, passwords or attendance, as eigenlab writes them."""
    if not path.is_file():
        return False
    status = path.stat()
    return _starts_like_record(path, (status.st_ino, status.st_size, status.st_ctime_ns))


def ascii_start(path: Path, size: int) -> str:
    """Return the ASCII characters among a file's first `size` bytes, after any gzip is unpacked.

    Dropping the other bytes reads UTF-8, UTF-16 and Windows' encodings alike.
    """
    with path.open("rb") as file:
        start = file.read(size)
    if start.startswith(b"\x1f\x8b"):
        with contextlib.suppress(OSError, EOFError, zlib.error), gzip.open(path) as packed:
            start = packed.read(size)
    return start.replace(b"\0", b"").decode("ascii", "ignore")


@lru_cache(maxsize=1024)
def _starts_like_record(path: Path, version: tuple[int, ...]) -> bool:
    start = ascii_start(path, _START_BYTES)
    if SHEET_TAG in start or _GRADES_JSON.search(start) or _ANSWERS_JSON.match(start):
        return True
    for line in start.lower().splitlines()[:10]:
        headings = {cell.strip(' "') for cell in re.split("[,;\t]", line)}
        if any(columns <= headings for columns in _TABLE_COLUMNS):
            return True
    return False


def holds_lesson(path: Path) -> bool:
    """Return whether the file is named like a lesson or a backup of one, or contains a lesson's steps."""
    if ".toml" in path.name.lower():
        return True
    status = path.stat()
    return _has_steps(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=256)
def _has_steps(path: Path, version: tuple[int, ...]) -> bool:
    """Return whether the file declares a lesson's steps. `version` is only part of the cache's key."""
    start = ascii_start(path, _LESSON_BYTES)
    return "steps" in start and _STEPS.search(start) is not None
