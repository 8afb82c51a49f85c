"""A column as numbers for a model: itself, or an indicator for each category but the first."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError
from engine.phrases import counted, listed, quoted, titled
from engine.tables.model import Column
from engine.tables.words import factorise, folded

MOST_VALUES = 500  # of a text column that is asked for by name
_TRUTH = dict.fromkeys(["1", "t", "true", "y", "yes", "train", "training"], True) | dict.fromkeys(
    ["0", "f", "false", "n", "no", "test", "testing"], False
)


@dataclass(frozen=True)
class Coding:
    column: str
    position: int
    levels: tuple[str, ...] | None = None  # the first is the baseline

    @property
    def names(self) -> list[str]:
        return (
            [self.column] if self.levels is None else [f"{self.column}={level}" for level in self.levels[1:]]
        )

    def codes(self, column: Column) -> Ints:
        """Each row's level, or -1 where it has none of them."""
        known = {folded(level): code for code, level in enumerate(self.levels or ())}
        words, codes = factorise(column.text(), len(column))
        return np.array([known.get(folded(word), -1) for word in words], np.intp)[codes]

    def apply(self, column: Column, rows: Ints) -> Floats:
        if self.levels is None:
            return np.asarray(column.numbers)[rows, None]
        return np.equal.outer(self.codes(column)[rows], np.arange(1, len(self.levels))).astype(float)


def learn(column: Column, rows: Ints, field: str) -> tuple[Coding, list[str]]:
    """How to code `column`, going by `rows`, and the notes that say so."""
    if column.words is None:
        return Coding(column.name, column.position), list(column.notes)
    words = factorise(column.words[rows], MOST_VALUES)[0]
    spellings = {folded(word): word for word in sorted(words, reverse=True)}
    levels = tuple(spellings[key] for key in sorted(spellings))
    if field == "target" and len(levels) != 2:
        raise InputError(
            f"{titled(column.name)} holds text, such as {quoted(words[0])}. "
            "A target must be numbers, or text with two values.",
            field,
        )
    if len(words) > MOST_VALUES:
        raise InputError(
            f"{titled(column.name)} is text with too many values to code: the limit is {MOST_VALUES}. "
            "Leave it out.",
            field,
        )
    notes = []
    if merged := len(words) - len(levels):
        notes.append(
            f"{titled(column.name)}: merged {counted(merged, 'spelling')} by letter case or spacing."
        )
    if len(levels) == 1:
        notes.append(f"Left out {column.name}: it is {quoted(levels[0])} in every row that is used.")
    else:
        notes.append(
            f"Coded {column.name} as {counted(len(levels) - 1, 'indicator')}: 1 for "
            f"{listed([quoted(level) for level in levels[1:]], last='or')}, against {quoted(levels[0])}."
        )
    return Coding(column.name, column.position, levels), notes


def training_mask(column: Column, rows: Ints) -> Bools:
    words, codes = factorise(column.text()[rows], len(_TRUTH) * 8)
    for code, word in enumerate(words):
        if folded(word) not in _TRUTH:
            raise InputError(
                f"{titled(column.name)} has {quoted(word)} in row {rows[(codes == code).argmax()] + 1}. "
                "A split column holds true and false, T and F, yes and no, 1 and 0, or train and test.",
                "split_column",
            )
    train: Bools = np.array([_TRUTH[folded(word)] for word in words])[codes]
    if not train.any():
        raise InputError(
            f"{titled(column.name)} marks no row for training. Mark some with true or 1.", "split_column"
        )
    return train
