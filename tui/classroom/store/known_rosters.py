"""Keep a copy of each roster that was used with a state folder, and recognise files that list its students.

The copy shows who has left a roster since it was last read, even while no server ran. It also lets any
process recognise a file that lists the class, so that students are never offered the roster under any name or
in any format.
"""

import contextlib
import filecmp
import gzip
import json
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from engine.errors import InputError
from tui.classroom.store.database import Database
from tui.classroom.store.folders import write_secret

FILE_NAME = "rosters.json"
# A file lists the class if it names half of a roster, or this many of its students:
ENOUGH_FULL_NAMES = 5  # by a name of several words, or an address
ENOUGH_SINGLE_WORDS = 20  # by one word or number, which is more often a coincidence
_SCAN_BYTES = 100_000  # read from the start of a file, or of each part of a workbook
_MAX_PARTS = 50

Students = Mapping[str, Sequence[str]]  # by each student's key: their name, then any ids and addresses
Words = tuple[str, ...]


def remember_roster(database: Database, roster: Path, students: Students, *, is_complete: bool) -> None:
    """Store a copy of a roster, and replace the passwords of the students who have left it.

    Unless `is_complete`, `students` is only part of the roster, and nobody counts as having left. A student
    who is on another roster of the same state folder, such as another section's, keeps their password. Call
    this inside a transaction, which keeps two processes from writing at once.
    """
    file = database.path.with_name(FILE_NAME)
    rosters = _read(file)
    name = str(roster.resolve())
    before = rosters.get(name, {})
    rosters[name] = students if is_complete else {**before, **students}
    if rosters[name] == before:
        return
    current = [listed for path, listed in rosters.items() if Path(path).exists()]
    departed = [key for key in before if not any(key in listed for listed in current)]
    database.issue_passwords(departed, replace=True)
    write_secret(file, json.dumps(rosters).encode())


def exposes_students(state: Path, path: Path, root: Path) -> bool:
    """Return whether `path`, under `root`, lists a roster's students or is in a folder named after one."""
    file = state / FILE_NAME
    if not file.exists():
        return False
    folders = (path if path.is_dir() else path.parent).relative_to(root).parts
    for roster in _load_indexes(file, _file_version(file)):
        if any(_words(folder) in roster.names for folder in folders):
            return True
        # A lesson may mention students, and never opens as data.
        if path.is_file() and path.suffix != ".toml" and _lists_roster(roster, path, _file_version(path)):
            return True
    return False


def _read(file: Path) -> dict[str, Students]:
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (ValueError, TypeError):
        raise InputError(f"{file} is damaged. Restore it from a copy, or delete it.") from None


def _file_version(path: Path) -> Hashable:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_ctime_ns


class _RosterIndex:
    """Hold a roster's students as the sequences of words that identify each of them in a text."""

    def __init__(self, path: str, students: Students) -> None:
        self.path = Path(path)
        self.names = {_words(name) for name, *_ in students.values()}
        self.spellings = [
            {rotation for text in texts for rotation in _rotations(text)} for texts in students.values()
        ]


@lru_cache(maxsize=1)
def _load_indexes(file: Path, version: Hashable) -> list[_RosterIndex]:
    """Return an index of each stored roster. `version` is unused, except as part of the cache key."""
    return [_RosterIndex(path, students) for path, students in _read(file).items()]


def _words(text: str) -> Words:
    """Split a text into words, without letter case or accents."""
    folded = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return tuple(re.findall(r"[^\W_]+", folded))


def _rotations(text: str) -> list[Words]:
    """Return a name's words, starting from each word in turn so that the surname may come first.

    A single letter or a short number identifies nobody, and gives an empty list.
    """
    words = _words(text)
    if not any(len(word) >= (6 if word.isdecimal() else 2) for word in words):
        return []
    return [words[start:] + words[:start] for start in range(len(words))]


@lru_cache(maxsize=4096)
def _lists_roster(roster: _RosterIndex, path: Path, version: Hashable) -> bool:
    """Return whether a file is a copy of the roster, or names too many of its students.

    Too many is half of them, or ENOUGH_FULL_NAMES, or ENOUGH_SINGLE_WORDS. `version` is only a cache key.
    """
    if roster.path.is_file() and filecmp.cmp(roster.path, path, shallow=False):
        return True
    half = (len(roster.spellings) + 1) // 2
    raw = _read_start(path)
    for text in {
        raw.decode(encoding, "ignore") for encoding in ("utf-8", "utf-16-le", "utf-16-be", "cp1252")
    }:
        lines = [_words(line) for line in text.splitlines()]
        words = [word for line in lines for word in line]
        lengths = {len(rotation) for rotations in roster.spellings for rotation in rotations} - {1}
        phrases = {tuple(words[i : i + length]) for length in lengths for i in range(len(words))}
        if sum(not phrases.isdisjoint(rotations) for rotations in roster.spellings) >= min(
            half, ENOUGH_FULL_NAMES
        ):
            return True
        # One student to a line: a header such as "s1,s2,s3" does not list the students s1, s2 and s3.
        owners = {
            rotation[0]: index
            for index, rotations in enumerate(roster.spellings)
            for rotation in rotations
            if len(rotation) == 1
        }
        listed = {next((owners[word] for word in line if word in owners), None) for line in lines} - {None}
        if len(listed) >= min(half, ENOUGH_SINGLE_WORDS):
            return True
    return False


def _read_start(path: Path) -> bytes:
    """Return the start of a file's content, unpacked if it is gzip, a workbook or another zip archive."""
    with (
        contextlib.suppress(zipfile.BadZipFile, RuntimeError, EOFError, zlib.error),
        zipfile.ZipFile(path) as archive,
    ):
        parts = [archive.open(part).read(_SCAN_BYTES) for part in archive.infolist()[:_MAX_PARTS]]
        return re.sub(rb"<[^<>]*>", b"\n", b"\n".join(parts))
    with contextlib.suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(path) as packed:
        return packed.read(_SCAN_BYTES)
    with path.open("rb") as file:
        return file.read(_SCAN_BYTES)
