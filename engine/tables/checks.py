"""What a student should know about the data before trusting a fit to it."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.phrases import counted, listed

_TWIN = 0.95  # the correlation from which a feature may be the target in disguise
_WIDEST = 500  # features that are searched for collinearity
_MOST = 3  # notes of one kind
_CODES = {sign * (10**digits - 1) for sign in (1, -1) for digits in range(2, 8)} | {-99.9, -999.9, 999.9}


def remarks(X: Floats, Y: Floats, features: Sequence[str], targets: Sequence[str], rows: Ints) -> list[str]:
    columns = [*zip(targets, Y.T, strict=True), *zip(features, X.T, strict=True)]
    odd = (_code(name, values) or _outlier(name, values, rows) for name, values in columns)
    notes = list(filter(None, odd))[:_MOST]
    if constant := [name for name, values in columns if values.min() == values.max()]:
        notes.append(f"The same in every row, and so of no use to a fit: {listed(constant)}.")
    Z = _standardised(X)
    if len(X) >= 10:
        correlations = Z.T @ _standardised(Y)
        for feature, target in np.argwhere(abs(correlations) >= _TWIN)[: _MOST * (len(features) > 1)]:
            notes.append(
                f"{features[feature]} follows the target {targets[target]} very closely (correlation "
                f"{correlations[feature, target]:.3f}). That is fine if it is known before the target is. "
                "If it is another outcome, or made from the target, leave it out with --drop."
            )
    if len(features) <= min(len(X) - 2, _WIDEST):
        notes += _collinear(Z, features)[:_MOST]
    return notes


def _code(name: str, values: Floats) -> str:
    """A number such as -999 at one end of a column, far from the rest, however often it occurs."""
    for end in {values.min(), values.max()} & _CODES:
        rest = values[values != end]
        if len(rest) >= 8 and 0 < 2 * np.ptp(rest) < abs(rest - end).min():
            return (
                f"{name} is {end:.10g} in {counted(len(values) - len(rest), 'row')}, far from its other "
                f"values ({rest.min():g} to {rest.max():g}). If it means 'missing', empty those cells."
            )
    return ""


def _outlier(name: str, values: Floats, rows: Ints) -> str:
    """One cell, or two, much further from the others than those are from each other."""
    if len(values) < 8:
        return ""
    ordered = np.sort(values)
    for below, above in ((0, 1), (1, 0), (1, 1), (0, 2), (2, 0)):
        rest = ordered[below : len(ordered) - above]
        low, high = rest[0], rest[-1]
        distance = np.maximum(low - values, values - high)
        far = int(distance.argmax())
        if high > low and distance[far] > 8 * (high - low):
            return (
                f"{name} is {values[far]:g} in row {rows[far]}, far from its other values "
                f"({low:g} to {high:g}). Check that cell for a typing error."
            )
    return ""


def _standardised(X: Floats) -> Floats:
    """Centred columns of length 1, or 0 where constant."""
    Z: Floats = X - X[0]
    Z /= np.maximum(np.maximum(Z.max(axis=0), -Z.min(axis=0)), np.finfo(float).tiny)
    Z -= Z.mean(axis=0)
    Z /= np.maximum(np.sqrt(np.einsum("ij,ij->j", Z, Z)), np.finfo(float).tiny)
    return Z


def _collinear(Z: Floats, features: Sequence[str]) -> list[str]:
    """Eliminate the features in turn: one with nothing left is a combination of those before it."""
    gram = Z.T @ Z
    left, basis, notes = gram.copy(), list[int](), list[str]()
    for index in np.flatnonzero(gram.diagonal()).tolist():
        if left[index, index] > 1e-11:
            basis.append(index)
            later = slice(index + 1, None)
            left[later, later] -= np.outer(left[later, index], left[index, later] / left[index, index])
        elif len(notes) < _MOST:
            weights = np.linalg.lstsq(gram[np.ix_(basis, basis)], gram[basis, index])[0]
            group = [features[other] for other, w in zip(basis, weights, strict=True) if abs(w) > 1e-5]
            notes.append(
                f"{listed([*group, features[index]])} are collinear: each follows from the rest, "
                "so least squares cannot tell their coefficients apart."
            )
    return notes
