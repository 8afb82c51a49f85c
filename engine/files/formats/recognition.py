"""Recognise a file's format, for tables and graphs alike, as the first entry of a list that matches it.

Only the content is used, since standard input has no suffix and downloads often have a wrong one.
"""

import pkgutil
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from engine.errors import InputError
from engine.files.data_file import DataFile

Recogniser = Callable[[DataFile], bool]


@dataclass(frozen=True)
class Format:
    """Describe a format that can be read.

    Its `reader`, written as "module:function", is imported on first use.
    """

    name: str
    recognises: Recogniser
    reader: str

    def read(self, file: DataFile, *options: object) -> Any:
        """Import the format's reader, and return its result for `file` and any `options`."""
        return pkgutil.resolve_name(self.reader)(file, *options)


@dataclass(frozen=True)
class Refusal:
    """Describe a format that is recognised but not read.

    `explanation` completes "FILE is …" and gives a remedy.
    """

    recognises: Recogniser
    explanation: str


def identify(file: DataFile, formats: Sequence[Format | Refusal]) -> Format:
    """Return the first of `formats` that recognises `file`, or raise an InputError if that is a Refusal.

    The last of `formats` must recognise any file.
    """
    entry = next(entry for entry in formats if entry.recognises(file))
    if isinstance(entry, Refusal):
        raise InputError(f"{file.name} is {entry.explanation}")
    return entry


def bytes_match(pattern: bytes) -> Recogniser:
    """Return a function that tells whether a file's first bytes match the regular expression."""
    return lambda file: re.match(pattern, file.raw[:1024]) is not None


def text_matches(pattern: str) -> Recogniser:
    """Return a function that tells whether the start of a file's text matches the regular expression."""
    return lambda file: re.match(pattern, file.opening) is not None


def zip_holds(*members: str) -> Recogniser:
    """Return a recogniser of zip archives that hold any of these members."""
    return lambda file: not set(members).isdisjoint(file.zip_members or ())


def any_of(*recognisers: Recogniser) -> Recogniser:
    """Return a recogniser of files that any of these recognises."""
    return lambda file: any(recognises(file) for recognises in recognisers)


def any_file(file: DataFile) -> bool:
    """Recognise every file, as the last resort."""
    return True
