"""Parse what a student typed: a number in any usual spelling, arithmetic, or some of a question's choices."""

import math
import re
import string
import unicodedata
from collections.abc import Sequence

from engine.errors import InputError

_MINUS_SIGNS = "\u2212\u2010\u2011\u2012\u2013\u2014\u2015\u02d7\u2796\ufe58\ufe63\uff0d"
_PLAIN_SIGNS = str.maketrans(_MINUS_SIGNS + "⁄÷×·⋅", "-" * len(_MINUS_SIGNS) + "//***")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+")
_SPACE_INSIDE_DIGITS = re.compile(r"\d\s+(?!\d{3}(?!\d))\d")  # "1 2", but not "1 200"
_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_COMMA_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+,\d+")
_POWER = re.compile(r"(?P<sign>[+-]?)(?:(?P<factor>[\d.,]+)[*x])?(?P<base>[\d.,]+)\^(?P<exponent>[^^]+)")
_ROOT = re.compile(r"√\s*([\d.]+)")
_IMPLIED_PRODUCT = re.compile(r"(?<=[\d)])\s*(?=\(|pi|π|[a-z]+\()")
_DECORATION = re.compile(r"^[=≈~]\s*|(?<=[\d)])\.$")  # "≈ 0.27", or a full stop after the number
_MAX_NUMBER_LENGTH = 100


def read_number(text: str) -> float | None:
    """Return the finite number in `text`, such as 0,125, 1/8, 1.25e-1, 2⁻³ or 1.25×10^-1, or None."""
    text = text.strip().translate(_PLAIN_SIGNS).lower().replace("**", "^")
    text = _RAISED.sub(lambda match: "^" + match[0].translate(_LOWERED), text)
    if len(text) > _MAX_NUMBER_LENGTH or _SPACE_INSIDE_DIGITS.search(text):
        return None
    numerator, slash, denominator = "".join(text.split()).partition("/")
    try:
        value = _read_power(numerator) / _read_power(denominator) if slash else _read_power(numerator)
    except (ValueError, ArithmeticError):
        return None
    return value if math.isfinite(value) else None


def possible_numbers(text: str) -> list[float]:
    """Return every number that a typed answer can mean. It may be arithmetic, or a percentage.

    1,200 is 1.2 to some students, and 1200 to others.

    >>> possible_numbers("4*12/40"), possible_numbers("13%"), possible_numbers("1,200")
    ([1.2], [0.13], [1.2, 1200.0])
    """
    bare = _DECORATION.sub("", text.strip()).translate(_PLAIN_SIGNS)
    if bare.endswith("%") and bare.count("%") == 1:
        return [value / 100 for value in possible_numbers(bare[:-1])]
    number = read_number(bare)
    if number is None:
        number = _read_arithmetic(bare)
    if number is None:
        return []
    if _COMMA_THOUSANDS.fullmatch(bare) and _DECIMAL.fullmatch(bare):
        return [number, float(bare.replace(",", ""))]
    return [number]


def _read_arithmetic(text: str) -> float | None:
    """Return the finite value of arithmetic as students write it, such as 2 − √3 or 0,5*pi, or else None."""
    from engine.risk.curves.formula import evaluate_arithmetic  # not at launch

    text = _RAISED.sub(lambda match: f"^({match[0].translate(_LOWERED)})", text)
    text = unicodedata.normalize("NFKC", text).lower()
    if text == "e":  # more likely a stray key, or the letter of a choice
        return None
    if "min" not in text and "max" not in text:  # only those calls have a comma of their own
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    text = _ROOT.sub(r"sqrt(\1)", text).replace("√", "sqrt").replace("ln", "log")
    try:
        value = evaluate_arithmetic(_IMPLIED_PRODUCT.sub("*", text), {})
    except InputError:
        return None
    return value if math.isfinite(value) else None


def _read_power(text: str) -> float:
    """Parse a decimal number, or a power such as 2^-3 or 1.5*10^4. Raise ValueError for anything else."""
    match = _POWER.fullmatch(text)
    if match is None:
        return _read_decimal(text)
    exponent = match["exponent"]
    if exponent[0] + exponent[-1] in ("()", "{}"):
        exponent = exponent[1:-1]
    size = _read_decimal(match["factor"] or "1") * math.pow(
        _read_decimal(match["base"]), _read_decimal(exponent)
    )
    return -size if match["sign"] == "-" else size


def _read_decimal(text: str) -> float:
    """Parse a number with a decimal point or comma, and perhaps thousands separators."""
    if _DECIMAL.fullmatch(text):
        return float(text.replace(",", "."))
    if _COMMA_THOUSANDS.fullmatch(text):
        return float(text.replace(",", ""))
    if _POINT_THOUSANDS.fullmatch(text):
        return float(text.replace(".", "").replace(",", "."))
    raise ValueError(f"{text!r} is no number")


def fold_text(text: str) -> str:
    """Normalise `text` for comparison, by folding its case and collapsing its spaces."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def matching_choice(text: str, choices: Sequence[str]) -> str | None:
    """Return the choice that `text` spells, or None if no single choice matches.

    Letter case is ignored, and a numeric choice matches any spelling of the same number.
    """
    # The exact spelling goes first, since choices may differ by case alone, as d and D do.
    exact = " ".join(text.split())
    if exact in choices:
        return exact
    matches = [choice for choice in choices if fold_text(choice) == fold_text(text)]
    if not matches and (number := read_number(text)) is not None:
        matches = [choice for choice in choices if read_number(choice) == number]
    return matches[0] if len(set(matches)) == 1 else None


def choice_letters(choices: Sequence[str]) -> list[str]:
    """Return the letters a, b, c… that label the choices, or [] if a choice is itself a single letter."""
    if any(len(choice) == 1 and choice in string.ascii_letters for choice in choices):
        return []
    return list(string.ascii_lowercase[: len(choices)])


def label_choices(choices: Sequence[str]) -> list[str]:
    """Return each choice with its label for display, such as "(a) bias"."""
    labels = [f"({letter})" for letter in choice_letters(choices)] or ["-"] * len(choices)
    return [f"{label} {choice}" for label, choice in zip(labels, choices, strict=True)]


def read_choice(text: str, choices: Sequence[str]) -> str | None:
    """Return the choice that `text` names by its words or by its letter, or else None."""
    by_letter = dict(zip(choice_letters(choices), choices, strict=False))
    return matching_choice(text, choices) or by_letter.get(text.strip().strip("()").lower())


def read_choices(text: str, choices: Sequence[str]) -> list[str]:
    """Return the choices that `text` lists, in the order of `choices`, or [] if a part is no choice.

    >>> read_choices("c, a", ["bias", "variance", "noise"])
    ['bias', 'noise']
    """
    for separator in (r";", r"[;,]", r"\band\b|[;,]", r"\band\b|[;,&+\s]"):
        picked = [read_choice(part, choices) for part in re.split(separator, text) if part.strip()]
        if None not in picked:
            return [choice for choice in choices if choice in picked]
    return []
