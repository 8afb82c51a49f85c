"""Read a student's Markdown file, Python script or Jupyter notebook as text."""

import json
from dataclasses import dataclass, replace

from engine.errors import InputError
from engine.files import decode_with_notes, read_file
from engine.limits import require
from tui.core.policy import Policy

MAX_TEXT_BYTES = 1_000_000
MAX_NOTEBOOK_BYTES = 100_000_000  # a notebook holds its figures too


@dataclass(frozen=True)
class TextFile:
    """Hold a file's text, and its name as the user gave it."""

    name: str
    text: str
    guessed_encoding: bool  # it was not Unicode, and was read as Western European


def read_text(name: str, policy: Policy) -> TextFile:
    """Read a text file, or raise an InputError for a notebook, a binary file or one over MAX_TEXT_BYTES."""
    path = policy.locate(name)
    if is_notebook(name):
        raise InputError(f"{name} is a notebook. Export it as Markdown, and name that.")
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


def is_notebook(name: str) -> bool:
    """Return whether the name is that of a Jupyter notebook."""
    return name.lower().endswith(".ipynb")


def read_code_cells(name: str, policy: Policy) -> list[str]:
    """Return the source of each code cell of a notebook, in order."""
    limits = replace(policy.limits, file_bytes=min(MAX_NOTEBOOK_BYTES, policy.limits.file_bytes))
    raw = read_file(policy.locate(name), name, limits)
    try:
        # The format allows a cell's source to be one string, or a list of lines.
        cells = ["".join(cell["source"]) for cell in json.loads(raw)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{name} is damaged, or is no notebook. Save it again from Jupyter.") from None
    require(sum(map(len, cells)), MAX_TEXT_BYTES, f"characters of code in {name}", "Split the notebook.")
    return [cell.replace("\r\n", "\n").replace("\r", "\n") for cell in cells]
