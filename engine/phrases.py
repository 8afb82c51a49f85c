"""The phrases that notes and messages are made of."""

from collections.abc import Sequence


def titled(name: str) -> str:
    """A column at the start of a sentence. Those without a name are called 'column 3' already."""
    return f"Column {shortened(name).removeprefix('column ')}"


def quoted(cell: str) -> str:
    """A cell's text in quotes, cut short if it is long."""
    return f"'{shortened(cell)}'"


def shortened(text: str, length: int = 40) -> str:
    """Return `text` cut to at most `length` characters, ending in … if it was longer."""
    return text if len(text) <= length else text[: length - 1] + "…"


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun: "1 row", "2,000 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 6, last: str = "and") -> str:
    """Up to `most` names in a sentence, and the count of the rest: "a, b and 3 more"."""
    shown = [shortened(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def numeral(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return repr(float(value)).removesuffix(".0")
