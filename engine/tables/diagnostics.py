"""Warn about data that could make a fit misleading: class codes, outliers, leaks and collinear features."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution, Parameter
from engine.files import Column
from engine.files.names import alphanumeric
from engine.phrases import counted, listed

_MAX_NOTES = 3  # of one kind
_LEAK_CORRELATION = 0.95  # from which a feature may be the target in disguise
_MAX_COLLINEARITY_FEATURES = 500  # the search takes time in the cube of this number
_MIN_ORDINARY_VALUES = 8  # fewer give no range to judge an odd value by
_NINES = {10**digits - 1 for digits in range(2, 8)}  # 99 to 9999999
_MISSING_VALUE_CODES = _NINES | {-nines for nines in _NINES} | {-99.9, -999.9, 999.9}
_MAX_UNNAMED_CLASSES = 10  # a longer run 0, 1, 2… is likelier a count, unless its name says otherwise
_MAX_CLASSES = 100  # a target with more distinct values is an amount, whatever its name
_CLASS_NAME = re.compile(
    r".*(class|label|category|species|type|kind|cluster|group|digit|variety|cultivar)(id|code)?"
)
# Names under which 1, 2, 3… is an amount.
_AMOUNT_NAME = re.compile(
    r".*(rating|score|quality|grade|stars|rank|level|size|count|num|total|age|years|days|rooms|children|kids"
    r"|visits|goals|points).*|n"
)


def class_code_notes(targets: Sequence[Column], Y: Floats) -> dict[str, Caution]:
    """Return a warning, by name, for each target that seems to hold class labels and not amounts.

    Such a target is text, or whole numbers that have two values, have a name like "class", or run from 0 or 1
    through at most _MAX_UNNAMED_CLASSES values. `Y` has a column of encoded values for each of `targets`.
    """
    notes = {}
    for column, y in zip(targets, Y.T, strict=True):
        if len(np.unique(y[:1000])) > _MAX_CLASSES:
            continue
        values = np.unique(y)
        name = alphanumeric(column.name)
        are_codes = (values == values.round()).all() and 2 <= len(values) <= min(len(y) / 3, _MAX_CLASSES)
        are_numbered = values[0] in (0, 1) and np.ptp(values) + 1 == len(values) <= _MAX_UNNAMED_CLASSES
        if column.words is not None or (are_codes and len(values) == 2):
            notes[column.name] = Caution(
                f"The target {column.name} is a class code with two values, which is a classifier's task. "
                "Regression predicts a number between the two, and its RMSE is no error rate."
            )
        elif are_codes and (
            _CLASS_NAME.fullmatch(name) or (are_numbered and not _AMOUNT_NAME.fullmatch(name))
        ):
            notes[column.name] = Caution(
                f"The target {column.name} looks like a class code, with {len(values)} values from "
                f"{values[0]:g} to {values[-1]:g}. If they name classes and are no amounts, their RMSE means "
                "nothing: choose another with ",
                Parameter("target"),
                ".",
            )
    return notes


def find_missing_codes(columns: Sequence[Column]) -> dict[str, float]:
    """Return, by column name, each negative minimum such as −999 that `_is_missing_code`.

    A large positive number such as 9999 is not returned, since it may be a real amount or a cap; `diagnose`
    only warns of it.
    """
    codes = {}
    for column in columns:
        least = 0 if column.numbers is None else float(np.fmin.reduce(column.numbers))
        if least < 0 and _is_missing_code(least, np.asarray(column.numbers)):
            codes[column.name] = least
    return codes


def with_gaps_for(code: float | None, column: Column) -> Column:
    """Return the column with NaN in place of the number `code`, or unchanged if `code` is None."""
    if column.numbers is None or code is None:
        return column
    return replace(column, numbers=np.where(column.numbers == code, np.nan, column.numbers))


def diagnose(
    X: Floats, Y: Floats, *, features: Sequence[str], targets: Sequence[str], row_numbers: Ints
) -> list[Caution]:
    """Return warnings on outliers, missing-value codes, and constant, collinear or leaking columns.

    X has a column for each of the names in `features`, and Y for each in `targets`. `row_numbers` gives each
    row's number in the file, for the warnings.
    """
    X = _without_gaps(X).copy(order="F")  # with contiguous columns, which are scaled in place below
    notes = _notes_on_columns(
        [*zip(targets, Y.T, strict=True), *zip(features, X.T, strict=True)], row_numbers
    )
    unit_X = _unit_columns(X)
    if len(X) >= 10 and len(features) > 1:
        notes += _leak_notes(unit_X.T @ _unit_columns(Y.copy(order="F")), features, targets)
    if len(features) <= min(len(X) - 2, _MAX_COLLINEARITY_FEATURES):
        notes += _collinearity_notes(unit_X.T @ unit_X, features)
    return notes


def _notes_on_columns(columns: list[tuple[str, Floats]], row_numbers: Ints) -> list[Caution]:
    """Return warnings on outliers and constant columns.

    `columns` holds pairs of a name and the values. `row_numbers` gives each row's number in the file.
    """
    notes = []
    constant = []
    for name, column in columns:
        values = np.ascontiguousarray(column)  # each pass along a column of a matrix reads all the matrix
        if values.min() == values.max():
            constant.append(name)
        elif note := _missing_code_note(name, values) or _outlier_note(name, values, row_numbers):
            notes.append(note)
    del notes[_MAX_NOTES:]
    if constant:
        notes.append(Caution(f"The same in every row, and so of no use to a fit: {listed(constant)}."))
    return notes


def _without_gaps(X: Floats) -> Floats:
    """Return X with each NaN replaced by its column's median, which cannot be an outlier. X is not modified.

    This serves only the warnings. A fit fills missing values in its own way.
    """
    is_gap = np.isnan(X)
    if not is_gap.any():
        return X
    known = [values[~gaps] for values, gaps in zip(X.T, is_gap.T, strict=True)]
    medians = [np.quantile(values, 0.5, method="lower") if len(values) else 0 for values in known]
    return np.where(is_gap, medians, X)


def _missing_code_note(name: str, values: Floats) -> Caution | None:
    """Return a warning if a column's smallest or largest value is a code such as -999, and else None."""
    for code in (values.min(), values.max()):
        if _is_missing_code(code, values):
            others = values[values != code]
            return Caution(
                f"{name} is {code:.10g} in {counted(len(values) - len(others), 'row')}, far from its other "
                f"values ({others.min():g} to {others.max():g}). If it means 'missing', empty those cells."
            )
    return None


def _is_missing_code(code: float, values: Floats) -> bool:
    """Return whether `code` is in _MISSING_VALUE_CODES, and over twice the other values' range from them."""
    if code not in _MISSING_VALUE_CODES:
        return False
    others = values[(values != code) & ~np.isnan(values)]
    # The number is suspect in itself, so twice the others' range is far enough.
    return len(others) >= _MIN_ORDINARY_VALUES and bool(0 < 2 * np.ptp(others) < abs(others - code).min())


def _outlier_note(name: str, values: Floats, row_numbers: Ints) -> Caution | None:
    """Return a warning if one or two values lie outside the others' range by over 8 times it; else None.

    `name` is the column's name, and `row_numbers` gives each value's row in the file.
    """
    if len(values) < _MIN_ORDINARY_VALUES:
        return None
    # Only the three smallest and the three largest values matter, and partitioning is quicker than sorting.
    ordered = np.sort(np.concatenate([np.partition(values, 2)[:3], np.partition(values, -3)[-3:]]))
    for lowest_set_aside, highest_set_aside in ((0, 1), (1, 0), (1, 1), (0, 2), (2, 0)):
        low = ordered[lowest_set_aside]
        high = ordered[-1 - highest_set_aside]
        # The factor 8 lets a long tail pass, and still catches a lost decimal point.
        if high > low and max(low - ordered[0], ordered[-1] - high) > 8 * (high - low):
            furthest = int(np.maximum(low - values, values - high).argmax())
            return Caution(
                f"{name} is {values[furthest]:g} in row {row_numbers[furthest]}, far from its other values "
                f"({low:g} to {high:g}). Check that cell for a typing error."
            )
    return None


def _unit_columns(matrix: Floats) -> Floats:
    """Centre each column and scale it to length 1, in place, so that inner products are correlations.

    A constant column becomes 0.
    """
    tiny = np.finfo(float).tiny
    # This leaves exactly 0 in a constant column, which its mean might not.
    result: Floats = np.subtract(matrix, matrix[0].copy(), out=matrix)
    result /= np.maximum(np.maximum(result.max(axis=0), -result.min(axis=0)), tiny)  # so no square underflows
    result -= result.mean(axis=0)
    result /= np.maximum(np.sqrt(np.einsum("ij,ij->j", result, result)), tiny)
    return result


def _leak_notes(correlations: Floats, features: Sequence[str], targets: Sequence[str]) -> list[Caution]:
    """Return warnings on features whose |correlation| with a target is at least _LEAK_CORRELATION.

    `correlations` has a row for each of the `features`, and a column for each of the `targets`.
    """
    return [
        Caution(
            f"{features[feature]} follows the target {targets[target]} very closely (correlation "
            f"{correlations[feature, target]:.3f}). That is fine if it is known before the target is. "
            "If it is another outcome, or made from the target, leave it out with ",
            Parameter("drop"),
            ".",
        )
        for feature, target in np.argwhere(abs(correlations) >= _LEAK_CORRELATION)[:_MAX_NOTES]
    ]


def _collinearity_notes(correlations: Floats, features: Sequence[str]) -> list[Caution]:
    """Return warnings on features that are linear combinations of earlier ones.

    `correlations` is the correlation matrix of the `features`. Gaussian elimination leaves on its diagonal
    the variance that the earlier features do not explain.
    """
    residual = correlations.copy()
    independent: list[int] = []
    notes: list[Caution] = []
    for index in np.flatnonzero(correlations.diagonal()).tolist():
        pivot = residual[index, index]
        if pivot > 1e-11:
            independent.append(index)
            later = slice(index + 1, None)
            residual[later, later] -= np.outer(residual[later, index], residual[index, later] / pivot)
        elif len(notes) < _MAX_NOTES:
            gram = correlations[np.ix_(independent, independent)]
            coefficients = np.linalg.lstsq(gram, correlations[independent, index])[0]
            involved = [*np.array(independent)[abs(coefficients) > 1e-5], index]
            notes.append(
                Caution(
                    f"{listed([features[each] for each in involved])} are collinear: each follows from the "
                    "rest, so least squares cannot tell their coefficients apart."
                )
            )
    return notes
