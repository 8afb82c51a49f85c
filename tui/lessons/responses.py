"""Reading what a student typed: a number in any usual spelling, or one of the choices."""

import math
import re
import string
import unicodedata
from collections.abc import Sequence

_PLAIN_SIGNS = str.maketrans("−–⁄×·", "--/**")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+")
_SPACE_INSIDE_DIGITS = re.compile(r"\d\s+(?!\d{3}(?!\d))\d")  # "1 2", but not "1 200"
_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_COMMA_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+,\d+")
_POWER = re.compile(r"(?P<sign>[+-]?)(?:(?P<factor>[\d.,]+)[*x])?(?P<base>[\d.,]+)\^(?P<exponent>[^^]+)")
_MAX_NUMBER_LENGTH = 100


def read_number(text: str) -> float | None:
    """The finite number in `text`, or None: 0.125, 0,125, 1/8, 1.25e-1, 2^-3, 2⁻³ and 1.25×10^-1 are one."""
    text = text.strip().translate(_PLAIN_SIGNS).lower().replace("**", "^")
    text = _RAISED.sub(lambda match: "^" + match[0].translate(_LOWERED), text)
    if len(text) > _MAX_NUMBER_LENGTH or _SPACE_INSIDE_DIGITS.search(text):
        return None
    numerator, slash, denominator = "".join(text.split()).partition("/")
    try:
        value = _power(numerator) / _power(denominator) if slash else _power(numerator)
    except (ValueError, ArithmeticError):
        return None
    return value if math.isfinite(value) else None


def readings(text: str) -> list[float]:
    """Every number that `text` can mean. 1,200 is 1.2 to some students, and 1200 to others."""
    number = read_number(text)
    if number is None:
        return []
    bare = text.strip().translate(_PLAIN_SIGNS)
    if _COMMA_THOUSANDS.fullmatch(bare) and _DECIMAL.fullmatch(bare):
        return [number, float(bare.replace(",", ""))]
    return [number]


def _power(text: str) -> float:
    match = _POWER.fullmatch(text)
    if match is None:
        return _decimal(text)
    exponent = match["exponent"]
    if exponent[0] + exponent[-1] in ("()", "{}"):
        exponent = exponent[1:-1]
    size = _decimal(match["factor"] or "1") * math.pow(_decimal(match["base"]), _decimal(exponent))
    return -size if match["sign"] == "-" else size


def _decimal(text: str) -> float:
    if _DECIMAL.fullmatch(text):
        return float(text.replace(",", "."))
    if _COMMA_THOUSANDS.fullmatch(text):
        return float(text.replace(",", ""))
    if _POINT_THOUSANDS.fullmatch(text):
        return float(text.replace(".", "").replace(",", "."))
    raise ValueError(f"{text!r} is no number")


def comparable(text: str) -> str:
    """`text` without its letter case and stray spaces."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def matching_choice(text: str, choices: Sequence[str]) -> str | None:
    """The choice that `text` spells, in any letter case or, for a number, in any spelling."""
    # The exact spelling goes first, since choices may differ by case alone, as d and D do.
    exact = " ".join(text.split())
    if exact in choices:
        return exact
    matches = [choice for choice in choices if comparable(choice) == comparable(text)]
    if not matches and (number := read_number(text)) is not None:
        matches = [choice for choice in choices if read_number(choice) == number]
    return matches[0] if len(set(matches)) == 1 else None


def letters(choices: Sequence[str]) -> list[str]:
    """The letter that stands for each choice. There are none if a choice is itself a letter."""
    if any(len(choice) == 1 and choice in string.ascii_letters for choice in choices):
        return []
    return list(string.ascii_lowercase[: len(choices)])


def labelled(choices: Sequence[str]) -> list[str]:
    """The choices as they are listed: "(a) bias"."""
    labels = [f"({letter})" for letter in letters(choices)] or ["-"] * len(choices)
    return [f"{label} {choice}" for label, choice in zip(labels, choices, strict=True)]


def read_choice(text: str, choices: Sequence[str]) -> str | None:
    """The choice that `text` spells or gives the letter of, or None."""
    by_letter = dict(zip(letters(choices), choices, strict=False))
    return matching_choice(text, choices) or by_letter.get(text.strip().strip("()").lower())
