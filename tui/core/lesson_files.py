"""Telling a lesson file, or a copy of one under any name, so that a class never gets it as data."""

import contextlib
import gzip
import re
import zlib
from functools import lru_cache
from pathlib import Path

_LOOKED_THROUGH = 1_000_000  # bytes: as many as a lesson may have
_STEPS = re.compile(
    rb"""\[\[\s*["']?steps["']?\s*\]\]|^[ \t]*["']?steps["']?\s*=\s*\[\s*[{#]""", re.MULTILINE
)


def holds_lesson(path: Path) -> bool:
    """Whether the file is named like a lesson or an editor's backup of one, or has a lesson's steps."""
    if ".toml" in path.name.lower():
        return True
    status = path.stat()
    return _has_steps(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=256)
def _has_steps(path: Path, version: tuple[int, ...]) -> bool:
    with path.open("rb") as file:
        start = file.read(_LOOKED_THROUGH)
    if start.startswith(b"\x1f\x8b"):
        with contextlib.suppress(OSError, EOFError, zlib.error), gzip.open(path) as packed:
            start = packed.read(_LOOKED_THROUGH)
    start = start.replace(b"\0", b"")  # so that UTF-16 and UTF-32 are seen through
    return b"steps" in start and _STEPS.search(start) is not None
