"""Give the spectra that have a formula. Vertices count from 1 in the formulas, and from 0 in the code."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from graphs.eigenspaces import distinct_starts


@dataclass(frozen=True)
class ClosedForm:
    """Hold a whole spectrum: its formula as text, its ascending `distinct` values, and its eigenvectors.

    `eigenvector` takes an index into the ascending spectrum, repeats included. Its result is not normalised.
    """

    formula: str
    distinct: Floats
    multiplicities: Ints
    eigenvector: Callable[[int], Floats]


def path(n: int, normalized: bool) -> ClosedForm:
    """Return the spectrum of the path on n vertices, whose eigenvectors are cosines."""
    once_each = np.ones(n, np.intp)
    if not normalized or n == 1:
        return ClosedForm(
            formula=f"4 sin²(πj/{2 * n}), j = 0..{n - 1}",
            distinct=4 * np.sin(np.arange(n) * (np.pi / (2 * n))) ** 2,
            multiplicities=once_each,
            eigenvector=lambda index: np.cos(_angles(index * (2 * np.arange(n) + 1), 4 * n)),
        )

    def eigenvector(index: int) -> Floats:
        wave = np.cos(_angles(index * np.arange(n), 2 * n - 2))
        wave[1:-1] *= math.sqrt(2)  # √degree
        return wave

    values = 2 * np.sin(np.arange(n) * (np.pi / (2 * n - 2))) ** 2
    return ClosedForm(f"2 sin²(πj/{2 * n - 2}), j = 0..{n - 1}", values, once_each, eigenvector)


def ring(n: int, normalized: bool) -> ClosedForm:
    """Return the spectrum of the ring on n vertices: a cosine, then a sine, of each frequency."""

    def eigenvector(index: int) -> Floats:
        frequency = (index + 1) // 2
        angles = _angles(frequency * np.arange(1, n + 1), n)
        return np.cos(angles) if index % 2 == 1 or index == 0 else np.sin(angles)

    multiplicities = np.full(n // 2 + 1, 2)
    # At frequencies 0 and n/2 the sine vanishes at every vertex.
    multiplicities[0] = 1
    if n % 2 == 0:
        multiplicities[-1] = 1
    amplitude = 2 if normalized else 4
    values = amplitude * np.sin(np.arange(len(multiplicities)) * (np.pi / n)) ** 2
    return ClosedForm(f"{amplitude} sin²(πj/{n}), j = 0..{n - 1}", values, multiplicities, eigenvector)


def hypercube(k: int, normalized: bool) -> ClosedForm:
    """Return the spectrum of the k-cube: (−1)^(a·x) has eigenvalue 2j, for each bit string a with j ones."""
    multiplicities = [math.comb(k, j) for j in range(k + 1)]

    def eigenvector(index: int) -> Floats:
        ones = next(j for j, total in enumerate(itertools.accumulate(multiplicities)) if total > index)
        mask = _bit_string(k, ones, rank=index - sum(multiplicities[:ones]))
        return np.asarray(1.0 - 2.0 * (np.bitwise_count(np.arange(2**k) & mask) % 2))

    divisor = k if normalized and k > 0 else 1
    value = f"2j/{divisor}" if divisor > 1 else "2j"
    return ClosedForm(
        formula=f"{value}, C({k}, j) times, j = 0..{k}",
        distinct=2 * np.arange(k + 1) / divisor,
        multiplicities=np.array(multiplicities),
        eigenvector=eigenvector,
    )


def complete(n: int, normalized: bool) -> ClosedForm:
    """Return the spectrum of the complete graph on n vertices."""
    if n < 3:
        return path(n, normalized)
    return ClosedForm(
        formula=f"0, then {n}/{n - 1} (×{n - 1})" if normalized else f"0, then {n} (×{n - 1})",
        distinct=np.array([0.0, n / (n - 1) if normalized else n]),
        multiplicities=np.array([1, n - 1]),
        eigenvector=lambda index: np.ones(n) if index == 0 else _contrast(n, index - 1),
    )


def star(n: int, normalized: bool) -> ClosedForm:
    """Return the spectrum of the star on n vertices, of which the first is the hub."""
    if n < 3:
        return path(n, normalized)
    leaves = n - 1

    def eigenvector(index: int) -> Floats:
        if index == 0:
            return np.append(math.sqrt(leaves) if normalized else 1, np.ones(leaves))
        if index < leaves:
            return _contrast(n, index)
        return np.append(math.sqrt(leaves) if normalized else leaves, -np.ones(leaves))

    largest = 2 if normalized else n
    return ClosedForm(
        formula=f"0, 1 (×{n - 2}), {largest}",
        distinct=np.array([0.0, 1, largest]),
        multiplicities=np.array([1, n - 2, 1]),
        eigenvector=eigenvector,
    )


def grid(rows: int, columns: int, normalized: bool) -> ClosedForm | None:
    """Return the spectrum of a grid, as the product of two paths.

    Return None for the normalised Laplacian of a grid that is not a path, which has no formula.
    """
    if min(rows, columns) == 1:
        return path(rows * columns, normalized)
    if normalized:  # the degrees differ, and the product no longer separates
        return None
    formula = f"4 sin²(πi/{2 * rows}) + 4 sin²(πj/{2 * columns})"
    return _cartesian_product(formula, path(rows, normalized=False), path(columns, normalized=False))


def torus(rows: int, columns: int, normalized: bool) -> ClosedForm:
    """Return the spectrum of a torus, as the product of two rings."""
    factor = "" if normalized else "4 "
    formula = f"{factor}sin²(πi/{rows}) + {factor}sin²(πj/{columns})"
    form = _cartesian_product(formula, ring(rows, normalized=False), ring(columns, normalized=False))
    return replace(form, distinct=form.distinct / 4) if normalized else form


def _cartesian_product(formula: str, down: ClosedForm, across: ClosedForm) -> ClosedForm:
    """Return the spectrum of a Cartesian product, in which eigenvalues add and eigenvectors multiply.

    `down` and `across` are the spectra of one column and of one row. `formula` describes the result.
    """
    sums = np.add.outer(*(np.repeat(form.distinct, form.multiplicities) for form in (down, across)))
    ascending = np.sort(sums, axis=None)
    starts = distinct_starts(ascending, tolerance=4e-15)
    multiplicities = np.diff(starts, append=sums.size)

    def eigenvector(index: int) -> Floats:
        eigenspace = np.searchsorted(starts, index, "right") - 1
        start = starts[eigenspace]
        copies = ascending[start : start + multiplicities[eigenspace]]
        i, j = np.argwhere((sums >= copies[0]) & (sums <= copies[-1]))[index - start]
        return np.outer(down.eigenvector(int(i)), across.eigenvector(int(j))).ravel()

    return ClosedForm(formula, ascending[starts], multiplicities, eigenvector)


def _bit_string(length: int, ones: int, rank: int) -> int:
    """Return one of the integers of `length` bits that have exactly `ones` bits set.

    `rank` says which: 0 is the largest such integer, 1 the next, and so on.
    """
    mask = 0
    for bit in reversed(range(length)):
        with_this_bit = math.comb(bit, ones - 1) if ones else 0
        if rank < with_this_bit:
            mask |= 1 << bit
            ones -= 1
        else:
            rank -= with_this_bit
    return mask


def _angles(steps: Ints, period: int) -> Floats:
    """Return 2π·steps/period, reduced modulo the period first so that a long path loses no digits."""
    return np.asarray(steps % period * (2 * np.pi / period))


def _contrast(n: int, vertex: int) -> Floats:
    """Return the (n,) Helmert contrast of `vertex`: 0 before it, −1 after it, and with sum 0."""
    later = n - 1 - vertex
    return np.concatenate([np.zeros(vertex), [later], -np.ones(later)])
