"""Numbers and users' words as text that is safe to show."""

import math
import re
from typing import Any

import numpy as np

# Control characters, and the marks that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def safe(text: str) -> str:
    """One line of text that cannot command a terminal."""
    return _UNSAFE.sub(lambda match: " " if match[0] in "\t\n\r" else "\ufffd", text)


def number(value: float, digits: int = 3) -> str:
    """`digits` significant figures, with no exponent between 0.001 and a million."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 10**digits - 0.5 <= abs(value) < 1e6:
        return f"{value:.0f}"
    if value != 0 and not 1e-3 <= abs(value) < 1e6:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{float(mantissa):.{digits}g}e{int(exponent)}"
    return f"{value + 0.0:.{digits}g}"


def cell(value: Any, digits: int = 4) -> str:
    """Any value of a summary, readout or table."""
    if value is None:
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return number(float(value), digits)
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(cell(item, digits) for item in value)
    return safe(str(value))


def raised(whole: int) -> str:
    return str(whole).translate(_RAISED)


def lowered(whole: int) -> str:
    return str(whole).translate(_LOWERED)


def penalty(lam: float) -> str:
    """λ as a power of two where it is one: 2⁻¹⁰."""
    mantissa, exponent = math.frexp(lam)
    return "2" + raised(exponent - 1) if mantissa == 0.5 and exponent != 1 else number(lam)
