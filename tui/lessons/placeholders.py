"""Fill in the {name} placeholders of a lesson's text, which the manual calls live numbers.

A template is a text with placeholders. Their values come from a lab's parameters, summary, cursor and tables.
"""

import math
import numbers
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.errors import InputError
from tui.charts.model import Columns
from tui.core import editing
from tui.core.params import Params, fields
from tui.formatting import number, value_text
from tui.lessons.answer_parsing import possible_numbers, read_number

DIGITS = 3
ROUNDING_ERROR = 1e-13  # a computed value below this is 0
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>[^{}:]*)(?::(?P<style>[^{}]*))?\}|[{}]")
_STYLE = re.compile(r"\.\d[fg%]")
_LABELLED_NUMBER = re.compile(r"(?P<label>\S.*?) (?P<number>-?\d[\d.e-]*)( ± \S+| \(rough\))?")
_SIZES = ("rows", "train_rows", "test_rows", "vertices")  # no correction changes these
_LITERAL = {"{{": "{", "}}": "}"}


@dataclass(frozen=True)
class LiveValue:
    """Hold a placeholder's value: its text for display, and its unrounded number if it is numeric."""

    text: str
    number: float | None = None
    source: str = "params"  # or "summary", "cursor" or "table"
    is_missing: bool = False  # unset, unknown or infinite
    is_corrected: bool = False  # whether it comes from a result that is `Result.corrected`


LiveValues = Mapping[str, LiveValue]  # by `plain_name`


def plain_name(name: str) -> str:
    """Normalise a name to what a keyboard can type: `bias²` is `bias2`, and `test RMSE` is `test_rmse`."""
    return "_".join(unicodedata.normalize("NFKC", name).lower().replace("-", " ").split())


def parameter_values(params: Params) -> dict[str, LiveValue]:
    """Return the placeholder values that the parameters give, without running the lab.

    Every parameter is available as params.NAME, and also as NAME if it is set and has an effect.
    """
    values = {}
    for name, field in fields(type(params)).items():
        value = getattr(params, name)
        items = value if field.many else [value]
        is_unset = value in (None, (), "")
        # A question must give the student's parameters exactly, so these are not rounded.
        text = field.info.unset if is_unset else ", ".join(map(editing.format_value, items))
        live_value = LiveValue(text, _number_in(value), is_missing=is_unset)
        values[f"params.{name}"] = live_value
        if field.applies(params) and not is_unset:
            values[name] = live_value
    return values


def variant_values(variant: Mapping[str, Any]) -> dict[str, LiveValue]:
    """Return the placeholder values of a step without a lab. `variant` has the student's value by name."""
    return {
        plain_name(name): LiveValue(editing.format_value(value), _number_in(value))
        for name, value in variant.items()
    }


def screen_values(
    params: Params, summary: Mapping[str, Any], readout: Mapping[str, Any], cursor: float | None
) -> dict[str, LiveValue]:
    """Return the values, by name, that placeholders can take from a lab's computed result.

    `readout` holds the chart's values at the position `cursor`. A name without a prefix means a parameter if
    there is one, else a summary value, else a value of the read-out.
    """
    given = parameter_values(params)
    values = {name: given[f"params.{name}"] for name in fields(type(params))}
    if cursor is not None:
        values["cursor"] = _live_value(cursor, "cursor")
    for name, value in readout.items():
        for label, part in _labelled_numbers(value):
            values[f"{plain_name(name)}.{plain_name(label)}"] = _live_value(part, "cursor")
    for prefix, named in (("cursor", readout), ("summary", summary)):
        for name, value in named.items():
            values[plain_name(name)] = values[f"{prefix}.{plain_name(name)}"] = _live_value(value, prefix)
    return values | given


def _labelled_numbers(value: Any) -> Iterator[tuple[str, float]]:
    """Yield each label and number of a read-out such as "train 47.7, LOO 57.1, test 55.9 ± 2.7"."""
    for part in value.split(", ") if isinstance(value, str) and ", " in value else ():
        match = _LABELLED_NUMBER.fullmatch(part)
        if match and (amount := read_number(match["number"])) is not None:
            yield match["label"], amount


def table_values(tables: Mapping[str, Columns]) -> dict[str, LiveValue]:
    """Return each table cell as a placeholder named TABLE.ROW.COLUMN, with rows counted from 1.

    The cells of the first row are also named TABLE.COLUMN.
    """
    values = {}
    for table, columns in tables.items():
        for column, cells in columns.items():
            for row, cell in enumerate(cells, 1):
                value = values[f"{table}.{row}.{plain_name(column)}"] = _live_value(cell, "table")
                values.setdefault(f"{table}.{plain_name(column)}", value)
    return values


def flag_corrected(values: LiveValues, unaffected: Sequence[str] = ()) -> dict[str, LiveValue]:
    """Set `is_corrected` on each value that the first release may have computed differently.

    The values come from a result that is `Result.corrected`. `unaffected` names the summary values and tables
    that the correction cannot have changed.
    """

    def may_differ(name: str, value: LiveValue) -> bool:
        first_part = name.removeprefix("summary.").partition(".")[0]
        return value.source != "params" and first_part not in (*_SIZES, *unaffected)

    return {name: replace(value, is_corrected=may_differ(name, value)) for name, value in values.items()}


def _live_value(value: Any, source: str) -> LiveValue:
    """Wrap a computed value as a LiveValue, with its text rounded to DIGITS significant figures."""
    amount = _number_in(value)
    if amount is None:
        is_missing = value is None or isinstance(value, float)
        return LiveValue(value_text(value, DIGITS), None, source, is_missing=is_missing)
    if isinstance(value, numbers.Integral):
        return LiveValue(value_text(value, DIGITS), amount, source)
    if abs(amount) < ROUNDING_ERROR:
        amount = 0.0
    if isinstance(value, str) and not re.fullmatch(r"-?\d+\.\d+(e-?\d+)?", value):
        return LiveValue(value_text(value), amount, source)  # such as 2⁻³, 7 of 122, or 1.09 ± 0.0056
    return LiveValue(number(amount, DIGITS), amount, source)


def _number_in(value: Any) -> float | None:
    """Return the finite number that a value is or that its text starts with, or else None."""
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, str):
        first_word = value.partition(" ")[0]
        return None if first_word.endswith(",") else read_number(re.sub(r",(?=\d{3})", "", first_word))
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return None
    return float(value) if math.isfinite(value) else None


def escape(text: str) -> str:
    """Double the braces in `text`, so that filling it in as a template leaves it unchanged."""
    return text.replace("{", "{{").replace("}", "}}")


def is_one_placeholder(template: str) -> bool:
    """Return whether the template is a single {name} and nothing else."""
    match = _BRACES.fullmatch(template)
    return bool(match and match["name"])


def names_in(template: str, key: str = "text") -> list[str]:
    """Return the normalised names of a template's placeholders, or raise an InputError for a malformed one.

    `key` is the step's key that holds the template, for error messages.
    """
    names = []
    for match in _BRACES.finditer(template):
        if match[0] in _LITERAL:
            continue
        if not (match["name"] or "").strip():
            raise InputError(f"{key} has a brace without a name in it. Write {{{{ or }}}} for a plain one.")
        if match["style"] is not None and not _STYLE.fullmatch(match["style"]):
            raise InputError(f"{key} has {match[0]}. After the colon goes a style such as .2f, .4g or .0%.")
        names.append(plain_name(match["name"]))
    return names


def can_fill(template: str, values: LiveValues) -> bool:
    """Return whether `values` has every name in the template."""
    return all(name in values for name in names_in(template))


def has_same_sources(template: str, own: LiveValues, screen: LiveValues) -> bool:
    """Return whether each placeholder in `template` means the same thing in `own` and in `screen`.

    `own` are the values of the step as written, and `screen` those after the user changed it. With another
    model, for example, {degree} may be a kernel's parameter and not the position on the chart.
    """
    return all(
        name in own and name in screen and own[name].source == screen[name].source
        for name in names_in(template)
    )


def look_up(name: str, values: LiveValues, key: str) -> LiveValue:
    """Return the value of the placeholder `name`, or raise an InputError that lists similar names.

    `key` is the lesson's field that holds the placeholder, such as "answer", for that message.
    """
    if plain_name(name) not in values:
        known = ", ".join(_similar_names(plain_name(name), values))
        raise InputError(f"{key} has {{{name}}}, which this screen does not have. It has: {known}.")
    return values[plain_name(name)]


def _similar_names(name: str, values: LiveValues) -> list[str]:
    """Return the names that differ from `name` only after the last dot, or else all top-level names."""
    stem = name.rpartition(".")[0]
    if stem and (siblings := [other for other in values if other.rpartition(".")[0] == stem]):
        return sorted(siblings)
    plain = {other for other in values if "." not in other}
    stems = {other.partition(".")[0] + ".…" for other in values if "." in other}
    return sorted(plain) + sorted(stems)


def fill(template: str, values: LiveValues, key: str = "text") -> str:
    """Return the template with each {name} replaced by its value. `key` is for error messages."""

    def replacement(match: re.Match[str]) -> str:
        if match[0] in _LITERAL:
            return _LITERAL[match[0]]
        value = look_up(match["name"], values, key)
        if not match["style"] or value.number is None:
            return value.text
        return format(value.number, "z" + match["style"])  # z keeps −0.001 from becoming -0.00

    return _BRACES.sub(replacement, template)


def evaluate_formula(template: str, values: LiveValues | None, *, rounded: bool = False) -> float:
    """Evaluate an arithmetic formula with {name} placeholders. The result may be NaN or infinite.

    With `rounded`, a placeholder with a style, such as {x:.2f}, stands for the number as that style rounds
    it. If `values` is None, every placeholder is 1, which checks the syntax.
    """
    from engine.risk.curves.formula import evaluate_arithmetic  # not at launch

    variables: dict[str, float] = {}

    def variable(match: re.Match[str]) -> str:
        """Store a placeholder's number in `variables`, and return the name that replaces it."""
        if match[0] in _LITERAL:
            return match[0]
        amount = 1.0 if values is None else look_up(match["name"], values, "answer").number
        if amount is None:
            raise InputError(f"answer has {match[0]}, which is not a finite number with these parameters.")
        if rounded and match["style"]:
            amount = possible_numbers(format(amount, match["style"]))[0]
        name = f"v{len(variables)}"
        variables[name] = amount
        return f" {name} "

    return evaluate_arithmetic(_BRACES.sub(variable, template), variables)


def fill_with_gaps(template: str, values: LiveValues) -> str:
    """Fill in the template, with … for each placeholder that `values` lacks."""
    gaps = dict.fromkeys(names_in(template), LiveValue("…"))
    return fill(template, {**gaps, **values})
