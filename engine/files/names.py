"""Compare names as people type them, find the column that a user means, and rename duplicates."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from numbers import Integral

from engine.errors import InputError, Message, Parameter
from engine.phrases import listed, quoted

ColumnKey = str | int  # a column's name, or its position from 1


def folded(word: str) -> str:
    """Normalise a word's letter case, spacing and Unicode form, so that variants of it compare equal."""
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split())


def all_folded(words: Sequence[str]) -> list[str]:
    """Return `folded(word)` for each word. Folding them as one text is several times as quick."""
    joined = folded("\0".join(words)).replace(" \0", "\0").replace("\0 ", "\0").split("\0")
    return joined if len(joined) == len(words) else list(map(folded, words))


def squeezed(name: str) -> str:
    """Return `folded(name)` without spaces or underscores."""
    return re.sub(r"[\s_]", "", folded(name))


def alphanumeric(name: str) -> str:
    """Return only the letters and digits of `folded(name)`."""
    return re.sub(r"[\W_]", "", folded(name))


def _without_dots_or_hyphens(name: str) -> str:
    return re.sub(r"[.\-]", "", squeezed(name))


def column_keys(argument: object, field: str) -> list[ColumnKey]:
    """Return a user's choice of columns as a list of names and positions.

    `argument` is None, one column or several. `field` is its name, for the InputError that anything else
    raises.
    """
    if argument is None:
        return []
    if isinstance(argument, Iterable) and not isinstance(argument, str | bytes):
        return [_column_key(column, field) for column in argument]
    return [_column_key(argument, field)]


def _column_key(column: object, field: str) -> ColumnKey:
    if isinstance(column, str):
        return str(column)
    if isinstance(column, Integral) and not isinstance(column, bool):
        return int(column)
    advice = f" takes the names of columns, or their positions from 1, not {column!r:.40}."
    raise InputError(Message(Parameter(field), advice), field)


def find_column(key: ColumnKey, names: Sequence[str], positions: Sequence[int], field: str) -> int:
    """Return the index in `names` of the column that `key` means: a name, or else a position in the file.

    `positions` gives each column's position, from 1. Exact names are tried first, and then spellings that
    ignore case, spaces and punctuation. If no column or several match, raise an InputError about the
    parameter `field`.
    """
    text = str(key).strip()
    if isinstance(key, str):
        for spell in (str, squeezed, _without_dots_or_hyphens):
            wanted = spell(text)
            matches = [index for index, name in enumerate(names) if name and spell(name) == wanted]
            if len(matches) == 1:
                return matches[0]
            if matches:
                candidates = listed([str(positions[index]) for index in matches])
                raise InputError(f"{quoted(text)} could be columns {candidates}. Give its position.", field)
    if re.fullmatch(r"[0-9]{1,9}", text) and int(text) in positions:
        return positions.index(int(text))

    similar = difflib.get_close_matches(text, names, n=1)
    hint = f"Did you mean {quoted(similar[0])}? " if similar else ""
    choices = f"a position from 1 to {max(positions)}"
    if known := [name for name in names if name]:
        choices = f"one of {listed(known, most=12, last='or')}, or {choices}"
    raise InputError(f"There is no column {quoted(text)}. {hint}Give {choices}.", field)


def distinct_names(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Make names unique by adding (2), (3) and so on to duplicates.

    Return the whole list of names, and a list of just the new names that duplicates were given.

    >>> distinct_names(["x", "x", "x (2)"])
    (['x', 'x (3)', 'x (2)'], ['x (3)'])
    """
    taken = set(names)
    last_suffix: dict[str, int] = {}
    result, changed = [], []
    for name in names:
        unique = name
        if name in last_suffix:
            while unique in taken:
                last_suffix[name] += 1
                unique = f"{name} ({last_suffix[name]})"
            taken.add(unique)
            changed.append(unique)
        else:
            last_suffix[name] = 1
        result.append(unique)
    return result, changed
