"""Signed values as a few shades of two colours, for graphs and heat maps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints

DEEPEST = 3  # shades on each side of zero


def shades(values: NDArray[Any], scale: float | None = None) -> tuple[Ints, float]:
    """Each value's shade, from −DEEPEST to DEEPEST and 0 only for zero, and the value of the deepest.

    That value is `scale`, or else the largest in size.
    """
    known = np.nan_to_num(np.asarray(values, float), posinf=0, neginf=0)
    scale = scale or float(abs(known).max(initial=0)) or 1.0
    depth = np.ceil(np.minimum(abs(known), scale) / scale * DEEPEST - 1e-8)
    return (np.sign(known) * depth).astype(np.intp), scale
