"""The spectra that have a formula. Vertices are counted from 1 in the formulas, and from 0 in the code."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from graphs.eigenspaces import runs


@dataclass(frozen=True)
class ClosedForm:
    formula: str
    distinct: Floats  # ascending
    multiplicities: Ints
    shape: Callable[[int], Floats]  # an eigenvector of any length, by its place in the ascending spectrum


def path(n: int, normalized: bool) -> ClosedForm:
    once = np.ones(n, np.intp)
    if not normalized or n == 1:
        return ClosedForm(
            f"4 sin²(πj/{2 * n}), j = 0..{n - 1}",
            4 * np.sin(np.arange(n) * (np.pi / (2 * n))) ** 2,
            once,
            lambda j: np.cos(_angles(j * (2 * np.arange(n) + 1), 4 * n)),
        )

    def shape(j: int) -> Floats:
        wave = np.cos(_angles(j * np.arange(n), 2 * n - 2))
        wave[1:-1] *= math.sqrt(2)
        return wave

    values = 2 * np.sin(np.arange(n) * (np.pi / (2 * n - 2))) ** 2
    return ClosedForm(f"2 sin²(πj/{2 * n - 2}), j = 0..{n - 1}", values, once, shape)


def ring(n: int, normalized: bool) -> ClosedForm:
    def shape(index: int) -> Floats:
        angles = _angles((index + 1) // 2 * np.arange(1, n + 1), n)
        return np.cos(angles) if index % 2 or index == 0 else np.sin(angles)

    counts = np.full(n // 2 + 1, 2)
    counts[0], counts[-1] = 1, 1 + n % 2
    top = 2 if normalized else 4
    values = top * np.sin(np.arange(len(counts)) * (np.pi / n)) ** 2
    return ClosedForm(f"{top} sin²(πj/{n}), j = 0..{n - 1}", values, counts, shape)


def hypercube(k: int, normalized: bool) -> ClosedForm:
    counts = [math.comb(k, j) for j in range(k + 1)]

    def shape(index: int) -> Floats:
        """(−1)^(a·x). The strings a with j ones come in descending order, so the first bit leads."""
        ones = next(j for j, total in enumerate(itertools.accumulate(counts)) if total > index)
        index -= sum(counts[:ones])
        mask = 0
        for bit in reversed(range(k)):
            with_bit = math.comb(bit, ones - 1) if ones else 0
            if index < with_bit:
                mask, ones = mask | 1 << bit, ones - 1
            else:
                index -= with_bit
        return np.asarray(1.0 - 2.0 * (np.bitwise_count(np.arange(2**k) & mask) % 2))

    degree = k if normalized and k else 1
    formula = f"2j{f'/{k}' if degree > 1 else ''}, C({k}, j) times, j = 0..{k}"
    return ClosedForm(formula, 2 * np.arange(k + 1) / degree, np.array(counts), shape)


def complete(n: int, normalized: bool) -> ClosedForm:
    if n < 3:
        return path(n, normalized)
    top = n / (n - 1) if normalized else n
    formula = f"0, then {n}{f'/{n - 1}' if normalized else ''} (×{n - 1})"
    return ClosedForm(
        formula,
        np.array([0.0, top]),
        np.array([1, n - 1]),
        lambda j: _contrast(n, j - 1) if j else np.ones(n),
    )


def star(n: int, normalized: bool) -> ClosedForm:
    if n < 3:
        return path(n, normalized)
    hub = math.sqrt(n - 1)

    def shape(j: int) -> Floats:
        if j == 0:
            return np.append(hub if normalized else 1, np.ones(n - 1))
        return _contrast(n, j) if j < n - 1 else np.append(hub if normalized else n - 1, -np.ones(n - 1))

    top = 2 if normalized else n
    return ClosedForm(f"0, 1 (×{n - 2}), {top}", np.array([0.0, 1, top]), np.array([1, n - 2, 1]), shape)


def grid(rows: int, columns: int, normalized: bool) -> ClosedForm | None:
    if min(rows, columns) == 1:
        return path(rows * columns, normalized)
    if normalized:  # the degrees differ, and the product no longer separates
        return None
    formula = f"4 sin²(πi/{2 * rows}) + 4 sin²(πj/{2 * columns})"
    return _product(formula, path(rows, False), path(columns, False))


def torus(rows: int, columns: int, normalized: bool) -> ClosedForm:
    four = "" if normalized else "4 "
    form = _product(
        f"{four}sin²(πi/{rows}) + {four}sin²(πj/{columns})", ring(rows, False), ring(columns, False)
    )
    return replace(form, distinct=form.distinct / 4) if normalized else form


def _product(formula: str, down: ClosedForm, across: ClosedForm) -> ClosedForm:
    """In a Cartesian product eigenvalues add, and eigenvectors multiply."""
    sums = np.add.outer(*(np.repeat(form.distinct, form.multiplicities) for form in (down, across)))
    ascending = np.sort(sums, axis=None)
    starts = runs(ascending, 4e-15)
    counts = np.diff(starts, append=sums.size)

    def shape(index: int) -> Floats:
        run = np.searchsorted(starts, index, "right") - 1
        first, last = ascending[starts[run]], ascending[starts[run] + counts[run] - 1]
        i, j = np.argwhere((sums >= first) & (sums <= last))[index - starts[run]]
        return np.outer(down.shape(int(i)), across.shape(int(j))).ravel()

    return ClosedForm(formula, ascending[starts], counts, shape)


def _angles(steps: Ints, turn: int) -> Floats:
    """2π·steps/turn, reduced in whole numbers so that a long path loses no digits."""
    return np.asarray(steps % turn * (2 * np.pi / turn))


def _contrast(n: int, vertex: int) -> Floats:
    """One vertex against all those after it."""
    return np.concatenate([np.zeros(vertex), [n - 1 - vertex], -np.ones(n - 1 - vertex)])
