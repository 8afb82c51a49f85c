"""Read a file's bytes within the size limit, decompress them, and decode them as text."""

import codecs
import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from engine.errors import Caution, InputError, Message, Parameter
from engine.limits import Limits, require
from engine.phrases import quoted

BLOCK_BYTES = 1 << 22  # read or scanned at a time, to bound the memory of a pass over a file
SPARE_LINES = 200  # allowed past a limit on rows or edges, for titles and comments

_OPENING_CHARACTERS = 100_000  # enough to see past the comments that may precede a format's first mark
_REMEDIES = {
    "rows": "Save a part of it, such as its first rows, as a smaller file.",
    "columns": "Keep the columns that you need.",
    "cells": "Keep fewer rows or columns.",
    "vertices": "Save a part of the graph as a smaller file.",
    "edges": "Save a part of the graph as a smaller file.",
}

LimitName = Literal["rows", "columns", "cells", "vertices", "edges"]

# Latin-1 fits any bytes, so the library never reaches its detector, which errs on tables of numbers.
_USUAL_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
# Python's codecs that are not for the text of files.
_OTHER_CODECS = re.compile(r"idna|punycode|undefined|.*escape|base64|bz2|hex|quopri|rot-13|uu|zlib")
_EXAMPLES = "such as cp1250, cp1251, mac-roman, shift-jis or gbk"


@dataclass(frozen=True, eq=False)
class DataFile:
    """Hold the input of every reader: a file's decompressed bytes, its name, and the size limits."""

    raw: bytes
    name: str
    limits: Limits
    encoding: str | None = None  # as the user gave it
    notes: list[str] = field(default_factory=list)  # on the encoding, once `text` has been called

    def text(self) -> str:
        """Decode the whole file afresh, with \\n for every line end, and record any guess in `notes`.

        The text is not cached, so that its reader can free it. Binary data raises an InputError.
        """
        text, notes = decode_with_notes(self.raw, self.name, self.encoding)
        self.notes[:] = notes
        return text

    @cached_property
    def opening(self) -> str:
        """Return the first 100,000 characters, for recognising the format. Decoding them never fails."""
        start = self.raw[: 4 * _OPENING_CHARACTERS]
        return to_text(start, encoding_to_try(start, self.encoding)).text[:_OPENING_CHARACTERS]

    @cached_property
    def zip_members(self) -> list[str] | None:
        """Return the names of the files in a zip archive, or None if the file is not one.

        Raise an InputError if the archive is damaged, or would unpack to more than `limits.file_bytes`.
        """
        if not self.raw.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return None
        with report_damage(self.name, "an Excel, NumPy or zip file"), self.open_zip() as archive:
            require_size(sum(member.file_size for member in archive.infolist()), self.name, self.limits)
            return archive.namelist()

    @cached_property
    def line_ends(self) -> int:
        """Return the number of line feeds, or of carriage returns if there is no line feed."""
        line_end = ord("\n" if b"\n" in self.raw else "\r")
        # This is several times as quick as `bytes.count`.
        blocks = np.array_split(np.frombuffer(self.raw, np.uint8), len(self.raw) // BLOCK_BYTES + 1)
        return sum(int(np.count_nonzero(block == line_end)) for block in blocks)

    def open_zip(self) -> zipfile.ZipFile:
        """Open the file as a zip archive."""
        return zipfile.ZipFile(io.BytesIO(self.raw))

    def check_limit(self, limit: LimitName, amount: int, remedy: str = "") -> None:
        """Raise an InputError if `amount` is greater than the field of `limits` that `limit` names.

        `remedy` replaces the usual sentence of advice.
        """
        require(amount, getattr(self.limits, limit), f"{limit} in {self.name}", remedy or _REMEDIES[limit])

    def check_line_count(self, limit: Literal["rows", "edges"]) -> None:
        """Raise an InputError if the file has over SPARE_LINES more lines than `limits.rows` or `.edges`."""
        if self.line_ends > getattr(self.limits, limit) + SPARE_LINES:
            self.check_limit(limit, self.line_ends)


def require_size(size: int, name: str, limits: Limits) -> None:
    """Raise an InputError that names the file `name` if `size` is over `limits.file_bytes`."""
    if size > limits.file_bytes:
        raise InputError(
            f"{name} is too large: the limit is {limits.file_bytes:,} bytes, after decompression. "
            "Save a part of it as a smaller file."
        )


@contextmanager
def report_damage(name: str, description: str) -> Iterator[None]:
    """Report any exception in the block as an InputError that says that the file `name` is damaged.

    `description` names the expected format. Every exception is caught, because the libraries that parse files
    do not list the ones that they raise.
    """
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} is cut short or damaged, and cannot be read as {description}. Download or save it again."
        ) from error


def read_file(path: Path, name: str, limits: Limits) -> bytes:
    """Return the bytes of the file at `path`, which messages call `name`.

    Raise an InputError if it cannot be read, or is over `limits.file_bytes`.
    """
    try:
        if path.is_dir():
            raise InputError(f"{name} is a folder. Name a file inside it.")
        size = path.stat().st_size
        require_size(size, name, limits)
        with path.open("rb") as stream:
            return _join_blocks(_blocks_within_limit(stream, name, limits, expected_size=size))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check its name and permissions.") from None


def read_path(file: str | os.PathLike[str], limits: Limits) -> tuple[bytes, str]:
    """Read the `file` that a user passed to a public function. Return its bytes, and its path as text.

    Raise an InputError if `file` is not a path, cannot be read, or is over `limits.file_bytes`.
    """
    if not isinstance(file, str | bytes | os.PathLike) or "\0" in os.fsdecode(file):
        raise InputError(f"Give the path of a file, not {file!r:.40}.", "file")
    name = os.fsdecode(file)
    return read_file(Path(name), name, limits), name


def _blocks_within_limit(
    stream: io.BufferedIOBase, name: str, limits: Limits, expected_size: int = 0
) -> Iterator[bytes]:
    """Yield a stream's bytes in blocks, and raise an InputError once they pass `limits.file_bytes`.

    The size cannot be checked beforehand: a pipe has none, and a gzip file may state a false one.
    `expected_size` bytes are asked for at once, so that an ordinary file comes as a single block.
    """
    size = 0
    while block := stream.read(max(expected_size - size, BLOCK_BYTES)):
        size += len(block)
        require_size(size, name, limits)
        yield block


def _join_blocks(blocks: Iterator[bytes]) -> bytes:
    """Join the blocks in half the memory that `bytes.join` takes. A single block is not copied."""
    buffer = io.BytesIO(next(blocks, b""))
    buffer.seek(0, io.SEEK_END)
    buffer.writelines(blocks)
    return buffer.getvalue()


def unpack(raw: bytes, name: str, limits: Limits, *, encoding: str | None = None) -> DataFile:
    """Return the bytes of the file `name` as a DataFile, decompressed if they are gzipped.

    `encoding` is the user's choice for text, or None to detect it. Raise an InputError if the file is empty,
    damaged or over `limits.file_bytes`.
    """
    require_size(len(raw), name, limits)
    if raw.startswith(b"\x1f\x8b"):
        stated_size = int.from_bytes(raw[-4:], "little")
        with report_damage(name, "gzip"), gzip.open(io.BytesIO(raw)) as stream:
            blocks = _blocks_within_limit(stream, name, limits)
            # If the stated size is too large, keep nothing, and read on only to tell that from damage.
            raw = _join_blocks(block for block in blocks if stated_size <= limits.file_bytes)
    if not raw:
        raise InputError(f"{name} is empty. Check that it was saved or downloaded whole.")
    return DataFile(raw, name, limits, known_encoding(encoding))


def decode(raw: bytes, name: str, *, encoding: str | None = None) -> str:
    """Return the text of the file `name`, with \\n for every line end. Binary data raises an InputError.

    Without an `encoding`, the text is read as Unicode if it can be, and else as Windows-1252 or Latin-1.
    """
    text, _ = decode_with_notes(raw, name, encoding)
    return text


class Decoded(NamedTuple):
    """Hold a file's text, with its line ends converted to \\n, and the encoding that was used."""

    text: str
    encoding: str  # Python's name for the one that was used


def known_encoding(name: str | None) -> str | None:
    """Return Python's own name for the encoding that a user names, or None for None.

    Raise an InputError if there is no such encoding of text.
    """
    if name is None:
        return None
    try:
        encoding = codecs.lookup(name).name
    except (LookupError, TypeError, ValueError):
        encoding = "undefined"
    if _OTHER_CODECS.fullmatch(encoding):
        advice = Message("Give ", Parameter("encoding"), f" a name {_EXAMPLES}.")
        raise InputError(Message(f"There is no encoding {quoted(str(name))}. ", advice), "encoding")
    return encoding


def to_text(raw: bytes, encoding: str | None) -> Decoded:
    """Return the bytes as text in the first encoding that fits, trying `encoding` first. It never fails."""
    from bs4.dammit import UnicodeDammit

    if raw in (b"", codecs.BOM_UTF8, codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE):
        return Decoded("", encoding or "utf-8")  # the library logs a warning at an empty text
    result = UnicodeDammit(raw, [encoding] if encoding else [], user_encodings=_USUAL_ENCODINGS)
    text = result.unicode_markup or ""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    used = codecs.lookup(result.original_encoding or "utf-8").name
    return Decoded(text.removeprefix("\ufeff").removesuffix("\x1a"), used)


def decode_with_notes(raw: bytes, name: str, encoding: str | None = None) -> tuple[str, list[str]]:
    """Return the text of the file `name`, and a note if its encoding had to be guessed.

    Binary data is refused, and so is an `encoding` that is unknown or does not fit.
    """
    encoding = encoding_to_try(raw, encoding)
    text, used = to_text(raw, encoding)
    if encoding not in (None, used):
        advice = Message("Give another ", Parameter("encoding"), ", or leave it out.")
        raise InputError(Message(f"{name} is not text in the encoding {encoding}. ", advice), "encoding")
    if _is_binary(text):
        advice = Message("Save the data as CSV in UTF-8, or give ", Parameter("encoding"), ".")
        raise InputError(Message(f"{name} is binary, or text in an unknown encoding. ", advice))
    if encoding or used.startswith("utf"):
        return text, []
    guess = "Windows-1252" if used == "cp1252" else "Latin-1"
    advice = Message("If its letters look wrong, give ", Parameter("encoding"), f" a name {_EXAMPLES}.")
    return text, [Caution(f"{name} is not Unicode, and was read as {guess}. ", advice)]


def encoding_to_try(raw: bytes, encoding: str | None) -> str | None:
    """Return Python's name for `encoding`, or None if none is given or a byte-order mark overrides it."""
    encoding = known_encoding(encoding)
    marks = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
    return None if raw.startswith(marks) else encoding


def _is_binary(text: str) -> bool:
    control_characters = re.findall("[\x01-\x08\x0e-\x19]", text[:1000])
    return "\0" in text or len(control_characters) > 20
