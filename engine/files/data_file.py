"""A file's bytes: read and decompressed within the limit on size, and turned into text."""

import gzip
import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from engine.errors import InputError
from engine.files.decoding import decode_with_notes, encoding_to_try, known_encoding, to_text
from engine.limits import Limits, require

BLOCK_BYTES = 1 << 22
SPARE_LINES = 200  # allowed past a limit on rows or edges, for titles and comments

_OPENING_CHARACTERS = 100_000
_REMEDIES = {
    "rows": "Save a part of it, such as its first rows, as a smaller file.",
    "columns": "Keep the columns that you need.",
    "cells": "Keep fewer rows or columns.",
    "vertices": "Save a part of the graph as a smaller file.",
    "edges": "Save a part of the graph as a smaller file.",
}

LimitName = Literal["rows", "columns", "cells", "vertices", "edges"]


@dataclass(frozen=True, eq=False)
class DataFile:
    """What the reader of every format is given: the bytes without gzip, a name for messages, and limits."""

    raw: bytes
    name: str
    limits: Limits
    encoding: str | None = None  # as the user gave it
    notes: list[str] = field(default_factory=list)  # on the encoding, once `text` has been called

    def text(self) -> str:
        """Decode the whole file. The text is not kept, so that its reader can free it."""
        text, notes = decode_with_notes(self.raw, self.name, self.encoding)
        self.notes[:] = notes
        return text

    @cached_property
    def opening(self) -> str:
        """The start of the file as text, exact enough to recognise a format by. It never fails."""
        start = self.raw[: 4 * _OPENING_CHARACTERS]
        return to_text(start, encoding_to_try(start, self.encoding)).text[:_OPENING_CHARACTERS]

    @cached_property
    def zip_members(self) -> list[str] | None:
        """The names inside the file, or None if it is no zip archive. One that is too large is refused."""
        if not self.raw.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return None
        with refusing_damage(self.name, "an Excel, NumPy or zip file"), self.open_zip() as archive:
            require_size(sum(member.file_size for member in archive.infolist()), self.name, self.limits)
            return archive.namelist()

    @cached_property
    def line_ends(self) -> int:
        """The number of line feeds or, if there is none, of carriage returns."""
        line_end = ord("\n" if b"\n" in self.raw else "\r")
        # This is several times as quick as `bytes.count`.
        blocks = np.array_split(np.frombuffer(self.raw, np.uint8), len(self.raw) // BLOCK_BYTES + 1)
        return sum(int(np.count_nonzero(block == line_end)) for block in blocks)

    def open_zip(self) -> zipfile.ZipFile:
        """Open the file as a zip archive."""
        return zipfile.ZipFile(io.BytesIO(self.raw))

    def check_limit(self, limit: LimitName, amount: int, remedy: str = "") -> None:
        """Refuse the file if `amount` is past the limit of that name. `remedy` replaces the usual advice."""
        require(amount, getattr(self.limits, limit), f"{limit} in {self.name}", remedy or _REMEDIES[limit])

    def check_line_count(self, limit: Literal["rows", "edges"]) -> None:
        """Refuse a file of one row or edge a line, before it is decoded, if it is clearly too long."""
        if self.line_ends > getattr(self.limits, limit) + SPARE_LINES:
            self.check_limit(limit, self.line_ends)


def require_size(size: int, name: str, limits: Limits) -> None:
    """Refuse the file `name` if `size` bytes are past the limit."""
    if size > limits.file_bytes:
        raise InputError(
            f"{name} is too large: the limit is {limits.file_bytes:,} bytes, after decompression. "
            "Save a part of it as a smaller file."
        )


@contextmanager
def refusing_damage(name: str, description: str) -> Iterator[None]:
    """Turn whatever a library's parser raises into an InputError: none of them lists its exceptions."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} is cut short or damaged, and cannot be read as {description}. Download or save it again."
        ) from error


def read_file(path: Path, name: str, limits: Limits) -> bytes:
    """Return the bytes at `path`, which messages call `name`."""
    try:
        if path.is_dir():
            raise InputError(f"{name} is a folder. Name a file inside it.")
        size = path.stat().st_size
        require_size(size, name, limits)
        with path.open("rb") as stream:
            return _joined(_blocks_within_limit(stream, name, limits, first_block=size))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check its name and permissions.") from None


def read_path(file: str | os.PathLike[str], limits: Limits) -> tuple[bytes, str]:
    """Return the bytes of the file that a caller of the library names, and its name for messages."""
    if not isinstance(file, str | bytes | os.PathLike) or "\0" in os.fsdecode(file):
        raise InputError(f"Give the path of a file, not {file!r:.40}.", "file")
    name = os.fsdecode(file)
    return read_file(Path(name), name, limits), name


def _blocks_within_limit(
    stream: io.BufferedIOBase, name: str, limits: Limits, first_block: int = 0
) -> Iterator[bytes]:
    """Yield a stream's bytes and stop at the limit, since a pipe tells no size and gzip may lie."""
    size = 0
    while block := stream.read(max(first_block - size, BLOCK_BYTES)):
        size += len(block)
        require_size(size, name, limits)
        yield block


def _joined(blocks: Iterator[bytes]) -> bytes:
    """Join the blocks in half the memory that `bytes.join` takes. A single block is not copied."""
    buffer = io.BytesIO(next(blocks, b""))
    buffer.seek(0, io.SEEK_END)
    buffer.writelines(blocks)
    return buffer.getvalue()


def unpack(raw: bytes, name: str, limits: Limits, *, encoding: str | None = None) -> DataFile:
    """Return the bytes as a DataFile, decompressed if they are gzipped."""
    require_size(len(raw), name, limits)
    if raw.startswith(b"\x1f\x8b"):
        stated_size = int.from_bytes(raw[-4:], "little")
        with refusing_damage(name, "gzip"), gzip.open(io.BytesIO(raw)) as stream:
            blocks = _blocks_within_limit(stream, name, limits)
            # If the stated size is too large, keep nothing, and read on only to tell that from damage.
            raw = _joined(block for block in blocks if stated_size <= limits.file_bytes)
    if not raw:
        raise InputError(f"{name} is empty. Check that it was saved or downloaded whole.")
    return DataFile(raw, name, limits, known_encoding(encoding))


def decode(raw: bytes, name: str, *, encoding: str | None = None) -> str:
    """Return the bytes as text, with every line but perhaps the last ended by \\n."""
    text, _ = decode_with_notes(raw, name, encoding)
    return text
