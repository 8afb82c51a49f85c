"""Bytes to text, for every kind of file that is read."""

import codecs
import re
from typing import NamedTuple

from engine.errors import Caution, InputError, Message, Parameter
from engine.phrases import quoted

# Latin-1 fits any bytes, so the library never reaches its detector, which errs on tables of numbers.
_USUAL_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
# Python's codecs that are not for the text of files.
_OTHER_CODECS = re.compile(r"idna|punycode|undefined|.*escape|base64|bz2|hex|quopri|rot-13|uu|zlib")
_EXAMPLES = "such as cp1250, cp1251, mac-roman, shift-jis or gbk"


class Decoded(NamedTuple):
    """A file's text, in which every line but perhaps the last ends in \\n."""

    text: str
    encoding: str  # Python's name for the one that was used


def known_encoding(name: str | None) -> str | None:
    """Return Python's own name for the encoding that a user names, or refuse an unknown one."""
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
    """Return the known name of the user's `encoding`, or None if a byte-order mark states the file's own."""
    encoding = known_encoding(encoding)
    marks = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
    return None if raw.startswith(marks) else encoding


def _is_binary(text: str) -> bool:
    control_characters = re.findall("[\x01-\x08\x0e-\x19]", text[:1000])
    return "\0" in text or len(control_characters) > 20
