"""What a student wrote, in Markdown or Python, read as text."""

from dataclasses import dataclass, replace

from engine.errors import InputError
from engine.tables.decoding import decode_with_notes
from engine.tables.unpack import read_file
from tui.core.policy import Policy

MAX_TEXT_BYTES = 1_000_000


@dataclass(frozen=True)
class TextFile:
    """A file's text, with its name as the user gave it."""

    name: str
    text: str
    guessed_encoding: bool  # it was not Unicode, and was read as Western European


def read_text(name: str, policy: Policy) -> TextFile:
    """Read a file of text. A notebook, a binary file or one past MAX_TEXT_BYTES is refused."""
    path = policy.locate(name)
    if path.suffix.lower() == ".ipynb":
        raise InputError(f"{name} is a notebook. Export it as a Python script or as Markdown, and name that.")
    limits = replace(policy.limits, file_bytes=min(MAX_TEXT_BYTES, policy.limits.file_bytes))
    raw = read_file(path, name, limits)
    not_text = InputError(f"{name} is not plain text. Save it from a text editor, in UTF-8.")
    if raw.startswith((b"%PDF-", b"{\\rtf")):  # these can pass for text
        raise not_text
    try:
        text, notes = decode_with_notes(raw, name)
    except InputError:
        raise not_text from None  # the decoder's remedy is for tables
    return TextFile(name, text, guessed_encoding=bool(notes))
