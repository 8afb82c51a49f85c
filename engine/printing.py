"""Format the `repr` of results as plain text that reads well at a prompt and in a notebook."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

_WIDTH = 100


def text_table(columns: Mapping[str, Any], *, around: int = 0, most: int = 12) -> str:
    """Return the columns as aligned text. A long table shows only the `most` rows near the index `around`.

    >>> print(text_table({"model": ["ridge", "ols"], "error": [1 / 3, 12.0]}))
    model   error
    ridge  0.3333
      ols      12
    """
    count = len(next(iter(columns.values())))
    start = max(0, min(around - most // 2, count - most))
    stop = min(start + most, count)
    cells = [[name, *map(_format_cell, values[start:stop])] for name, values in columns.items()]
    widths = [max(map(len, column)) for column in cells]
    lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in zip(*cells, strict=True)]
    if stop - start < count:
        lines.append(f"(rows {start + 1:,} to {stop:,} of {count:,})")
    return "\n".join(lines)


def with_notes(parts: Iterable[str], notes: Iterable[str]) -> str:
    """Return the `parts`, each on its own line, followed by the `notes` as a bulleted list."""
    items = (textwrap.fill(note, _WIDTH, initial_indent="- ", subsequent_indent="  ") for note in notes)
    lines = "\n".join([*parts, *items]).split("\n")
    return "\n".join(map(_printable, lines))


def _format_cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "–" if np.isnan(value) else f"{value:.4g}"
    return _printable(str(value))


def _printable(text: str) -> str:
    """Replace control characters, which a file's column names or labels could use to command a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
