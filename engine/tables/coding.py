"""Encode a column as numbers for a model.

A categorical column becomes an indicator for each level but the first.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import Caution, InputError
from engine.files import Column
from engine.files.names import folded
from engine.files.strings import factorise
from engine.phrases import column_title, counted, listed, quoted

_MAX_CATEGORIES = 500  # of a text column that the user names as a feature
_MAX_MAGNITUDE = 1e100  # so that sums of squares stay finite
_TRAINING_WORDS = {"1", "t", "true", "y", "yes", "train", "training"}
_TEST_WORDS = {"0", "f", "false", "n", "no", "test", "testing"}


@dataclass(frozen=True)
class Coding:
    """Describe how one column of a file is encoded as columns of a matrix."""

    column: str  # its name
    position: int  # in the file, from 1
    levels: tuple[str, ...] | None = None  # the categories of text, of which the first is the baseline

    @property
    def names(self) -> list[str]:
        """Return the encoded columns' names: the column's own, or one like "city=Oslo" per indicator.

        The list is empty for a text column with only one value.
        """
        if self.levels is None:
            return [self.column]
        return [f"{self.column}={level}" for level in self.levels[1:]]

    def level_indices(self, column: Column) -> Ints:
        """Return the index in `levels` of each row's value, or -1 where the value is missing or unknown."""
        index_of = {folded(level): index for index, level in enumerate(self.levels or ())}
        words, codes = factorise(column.text())
        return np.array([index_of.get(folded(word), -1) for word in words], np.intp)[codes]

    def apply(self, column: Column, rows: Ints) -> Floats:
        """Encode the cells of `column` at the indices `rows`, as a matrix with a column for each name.

        A numeric column gives one column of its numbers. A text column gives an indicator of 0 and 1 for each
        level but the first. A missing value or an unknown category gives NaN in every column.
        """
        if self.levels is None:
            return np.asarray(column.numbers)[rows, None]
        indices = self.level_indices(column)[rows, None]
        return np.where(indices < 0, np.nan, indices == np.arange(1, len(self.levels)))


def choose_coding(column: Column, rows: Ints, field: str) -> tuple[Coding, list[str]]:
    """Return the Coding that suits the cells of `column` at the indices `rows`, and notes for the user.

    The notes are a numeric column's own, or else those of `_notes_on_levels`. `field` is "target" or
    "features". Raise an InputError about it if a text target does not have just two values, or a text feature
    has over _MAX_CATEGORIES.
    """
    if column.words is None:
        return Coding(column.name, column.position), list(column.notes)
    cells = column.words[rows]
    words, _ = factorise(cells[cells != ""], most=_MAX_CATEGORIES)
    # Of several spellings, the first in the alphabet is entered last, and so is kept.
    spellings = {folded(word): word for word in sorted(words, reverse=True)}
    levels = tuple(spellings[key] for key in sorted(spellings))
    if field == "target" and len(levels) != 2:
        raise InputError(
            f"{column_title(column.name)} holds text, such as {quoted(column.words[rows[0]])}. "
            "A target must be numbers, or text with two values.",
            field,
        )
    if len(words) > _MAX_CATEGORIES:
        raise InputError(
            f"{column_title(column.name)} is text with too many values to code: "
            f"the limit is {_MAX_CATEGORIES}. Leave it out.",
            field,
        )
    notes = _notes_on_levels(column.name, levels, merged=len(words) - len(levels))
    return Coding(column.name, column.position, levels), notes


def _notes_on_levels(name: str, levels: tuple[str, ...], merged: int) -> list[str]:
    """Return notes that give the column's baseline and indicators, and count any `merged` spellings."""
    notes: list[str] = []
    if merged:
        notes.append(
            Caution(f"{column_title(name)}: merged {counted(merged, 'spelling')} by letter case or spacing.")
        )
    baseline, *others = list(map(quoted, levels)) or ["empty"]
    if others:
        indicators = counted(len(others), "indicator")
        notes.append(f"Coded {name} as {indicators}: 1 for {listed(others, last='or')}, against {baseline}.")
    else:
        notes.append(Caution(f"Left out {name}: it is {baseline} in every row that is used."))
    return notes


def coded_matrix(codings: Sequence[Coding], columns: Sequence[Column], rows: Ints, field: str) -> Floats:
    """Encode each column's cells at the indices `rows` with its Coding, side by side in one matrix.

    The matrix is in Fortran order, which is the quicker to fill. A number beyond ±_MAX_MAGNITUDE raises
    an InputError about the parameter `field`.
    """
    matrix = np.empty((len(rows), sum(len(coding.names) for coding in codings)), order="F")
    start = 0
    for coding, column in zip(codings, columns, strict=True):
        block = coding.apply(column, rows)
        if (abs(block) > _MAX_MAGNITUDE).any():
            largest = int(np.nanargmax(abs(block)))
            raise InputError(
                f"{column_title(column.name)} has {block[largest, 0]:g} in row {rows[largest] + 1}: "
                f"the limit is {_MAX_MAGNITUDE:g}. "
                "Rescale the column, or empty the cell if it stands for a missing value.",
                field,
            )
        matrix[:, start : start + block.shape[1]] = block
        start += block.shape[1]
    return matrix


def training_mask(column: Column, rows: Ints) -> Bools:
    """Return, for each of the indices `rows`, whether the split column marks that row for training.

    Raise an InputError if a cell is not a word such as true, no, 1 or test, or if no row is for training.
    """
    words, codes = factorise(column.text()[rows])
    for code, word in enumerate(words):
        if folded(word) not in _TRAINING_WORDS | _TEST_WORDS:
            row = rows[(codes == code).argmax()]
            raise InputError(
                f"{column_title(column.name)} has {quoted(word)} in row {row + 1}. "
                "A split column holds true and false, T and F, yes and no, 1 and 0, or train and test.",
                "split_column",
            )
    train: Bools = np.array([folded(word) in _TRAINING_WORDS for word in words])[codes]
    if not train.any():
        raise InputError(
            f"{column_title(column.name)} marks no row for training. Mark some with true or 1.",
            "split_column",
        )
    return train
