"""Format the names, counts and lists that appear in notes and error messages."""

from collections.abc import Sequence


def column_title(name: str) -> str:
    """Return "Column NAME", to open a sentence. A default name such as "column 3" gives "Column 3"."""
    return f"Column {shortened(name).removeprefix('column ')}"


def quoted(cell: str) -> str:
    """Return the text in single quotes, shortened if it is long."""
    return f"'{shortened(cell)}'"


def shortened(text: str, length: int = 40) -> str:
    """Return `text` cut to at most `length` characters, ending in … if it was longer."""
    return text if len(text) <= length else text[: length - 1] + "…"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun, such as "1 row" or "2,000 rows". `plural` is for irregular nouns."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 6, last: str = "and") -> str:
    """Join up to `most` names and count the rest, as in "a, b and 3 more".

    `last` is the final conjunction.
    """
    shown = [shortened(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def numeral(value: float) -> str:
    """Return the shortest text that reads back as exactly `value`, with no ".0" after a whole number."""
    return repr(float(value)).removesuffix(".0")
