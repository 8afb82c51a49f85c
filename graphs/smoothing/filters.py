"""Spectral filters: ŷ = Σ g ⟨u, y⟩ u, with a gain g for each eigenvector u of the Laplacian.

A filter's complexity is λ for ridge and heat, and for truncate the number of eigenvectors kept. The gains of
ridge and heat depend on λ through the strength mλ, where m counts the vertices that have a value.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats

FilterName = Literal["ridge", "heat", "truncate"]


def gains(name: FilterName, eigenvalues: Floats, strength: ArrayLike) -> Floats:
    """Return the gain of ridge or heat at each of k eigenvalues: (k,), or a row for each of many strengths.

    At eigenvalue ν and `strength` s = mλ, the gain is 1/(1 + sν) for ridge and exp(−sν) for heat.

    >>> gains("ridge", np.array([0.0, 1, 3]), 1)
    array([1.  , 0.5 , 0.25])
    """
    with np.errstate(over="ignore"):  # an infinite product has the right gain, 0
        products = np.asarray(strength)[..., None] * eigenvalues
    return np.asarray(1 / (1 + products) if name == "ridge" else np.exp(-products))


def gain_sums(name: FilterName, eigenvalues: Floats, weights: ArrayLike, strengths: Floats) -> Floats:
    """Return the sums of g, g², (1 − g)² and g⁴ over the eigenvalues, as (4, strengths).

    g is the gain of ridge or heat, and each eigenvalue's term is multiplied by its entry in `weights`.
    """
    sums = np.empty((4, len(strengths)))
    for index, strength in enumerate(strengths):
        kept = gains(name, eigenvalues, strength)
        squares = kept**2
        sums[:, index] = [np.dot(terms, weights) for terms in (kept, squares, (1 - kept) ** 2, squares**2)]
    return sums


def ideal_gains(powers: Floats, sigma: float) -> Floats:
    """Return the gains of least risk, ⟨u, f⟩²/(⟨u, f⟩² + σ²), given the truth's `powers` ⟨u, f⟩²."""
    return np.divide(powers, powers + sigma**2, out=np.zeros(len(powers)), where=powers > 0)
