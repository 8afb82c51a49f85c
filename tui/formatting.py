"""Format numbers for display, and make users' text safe to show in a terminal."""

import math
import re
from typing import Any

import numpy as np

# Control characters, and the marks that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN_NUMBER = re.compile(r"-?[\d.]+")
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def printable(text: str) -> str:
    """Return `text` on one line, with each character that could control a terminal replaced."""
    return _UNSAFE.sub(lambda match: " " if match[0] in "\t\n\r" else "\ufffd", text)


def number(value: float, digits: int = 3) -> str:
    """Format `value` to `digits` significant figures, with no exponent from 0.001 up to a million."""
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


def value_text(value: Any, digits: int = 4) -> str:
    """Format any value of a summary, read-out or table as text, with `digits` significant figures."""
    if value is None:
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return number(float(value), digits)
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(value_text(item, digits) for item in value)
    return printable(str(value))


def superscript(whole: int) -> str:
    """Format an integer in superscript digits, such as ⁻¹⁰."""
    return str(whole).translate(_SUPERSCRIPTS)


def subscript(whole: int) -> str:
    """Format an integer in subscript digits, such as ₁₀."""
    return str(whole).translate(_SUBSCRIPTS)


def penalty(lam: float) -> str:
    """Format a penalty λ: as a power of two, such as 2⁻¹⁰, if it is one, and otherwise as a number."""
    mantissa, exponent = math.frexp(lam)
    return "2" + superscript(exponent - 1) if mantissa == 0.5 and exponent != 1 else number(lam)


def with_error(value: float, error: float) -> str:
    """Format a value with its standard error, such as 0.660 ± 0.022. An error of 0 or NaN is left out."""
    if not error > 0:
        return number(value)
    texts = number(value), number(error, 2)
    if not all(_PLAIN_NUMBER.fullmatch(text) for text in texts):
        return " ± ".join(texts)
    decimals = max(len(text.partition(".")[2]) for text in texts)
    return f"{value + 0.0:.{decimals}f} ± {texts[1]}"


def capitalise(text: str) -> str:
    """Return `text` with a capital first letter. `str.capitalize` would also lower the L of "Laplacian"."""
    return text[:1].upper() + text[1:]
