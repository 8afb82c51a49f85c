"""Declare and validate a lab's parameters. The panel, flags, help and lesson files are built from these."""

import math
import re
import types
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

import pydantic

from engine.errors import InputError, Message, Parameter


@dataclass(frozen=True)
class Group:
    """Name a group of parameters in the panel. A rarely used group starts `folded`."""

    title: str
    folded: bool = False


_DATA_FILE = re.compile(r"[/\\]|^-$|\.([ct]sv|txt|tab|data?|xls[xbm]?|ods|jsonl?|parquet|arff|gz)$", re.I)

DATA = Group("Data")
MODEL = Group("Model")
SIMULATION = Group("Simulation", folded=True)


@dataclass(frozen=True)
class ParamInfo:
    """Declare a parameter, as in `n: Annotated[int, ParamInfo("Points.", low=1, high=1000)] = 50`.

    The parameter's type is bool, int, float, str or a Literal. It may be optional, or a tuple of such values.
    """

    help: str
    _: KW_ONLY
    low: float | None = None
    high: float | None = None
    # What the arrow keys do: add this, or "round" to walk 1, 2, … 10, 12, 15, 20, 25, 30, 40, … at any scale.
    # With None they do nothing, and the value is typed.
    step: float | Literal["round"] | None = 1
    label: str = ""  # in words that a student knows, at most 15 cells; the name by default
    when: Callable[[Any], bool] | None = None  # whether it has an effect, given all the parameters
    group: Group = MODEL
    # The values that the arrow keys offer for free text or a list: names, or names with descriptions.
    options: Collection[str] = ()
    unset: str = "auto"  # how None or an empty list is displayed
    start: float | None = None  # where stepping from None begins
    # The value is a file (or one of `options`), or a FILE.py:FUNCTION (or one of `options`).
    refers_to: Literal["file", "code"] | None = None
    may_be_name: bool = False  # in place of a file, the value may name something within the lab's data
    positional: bool = False  # given without a flag, after the lab's name
    # Parameters that only make sense for this parameter's value. The app remembers them for each value.
    dependents: Sequence[str] = ()
    # The default in lessons of formats 1 and 2, if today's differs. Opening such a lesson spells it out.
    format_2_default: Any = None


@dataclass(frozen=True)
class Field:
    """Describe a parameter: its ParamInfo, its default, and what its type annotation says."""

    name: str
    info: ParamInfo
    kind: type
    choices: tuple[str, ...]
    many: bool  # whether the value is a tuple of `kind`
    optional: bool  # whether the value may be None
    default: Any

    @property
    def flag(self) -> str:
        """Return the command-line flag. For a switch that is on by default, it is the --no- form."""
        return ("--no-" if self.default is True else "--") + self.name.replace("_", "-")

    @property
    def label(self) -> str:
        """Return the parameter's label in the panel and in reports."""
        return self.info.label or self.name.replace("_", " ")

    def applies(self, params: "Params") -> bool:
        """Return whether this parameter has any effect, given the values in `params`."""
        return self.info.when is None or self.info.when(params)

    def names_file(self, value: Any) -> bool:
        """Return whether `value` is the name of a data file, or "-" for standard input.

        If the parameter may also name something within the data, only a path or a known suffix means a file.
        """
        if self.info.refers_to != "file" or not value or value in self.info.options:
            return False
        return not self.info.may_be_name or _DATA_FILE.search(value) is not None

    def valid_values(self) -> str:
        """Describe the valid values in words, such as "a whole number from 1 to 10"."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.kind is bool and self.optional:
            return f"{self.info.unset}, yes or no"
        noun = {bool: "yes or no", int: "a whole number", float: "a number"}.get(self.kind, "text")
        low, high = self.info.low, self.info.high
        return noun if low is None or high is None else f"{noun} from {low:.12g} to {high:.12g}"


class Params(pydantic.BaseModel):
    """Hold a lab's validated parameters. Each lab declares its own in a subclass.

    A subclass rejects conflicting values in a `model_validator(mode="after")`, by raising an InputError that
    names both parameters.
    """

    model_config = pydantic.ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        validate_default=True,
    )

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _normalise_input(cls, value: Any, info: pydantic.ValidationInfo) -> Any:
        field = fields(cls)[str(info.field_name)]
        if field.many and not isinstance(value, list | tuple):
            value = [value]
        return [_normalise(field, item) for item in value] if field.many else _normalise(field, value)

    @pydantic.field_validator("*")
    @classmethod
    def _check_bounds(cls, value: Any, info: pydantic.ValidationInfo) -> Any:
        field = fields(cls)[str(info.field_name)]
        low = -math.inf if field.info.low is None else field.info.low
        high = math.inf if field.info.high is None else field.info.high
        for item in value if field.many else [value]:
            if isinstance(item, int | float) and not low <= item <= high:
                raise ValueError("out of bounds")
        return value

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, which may be typed text, or raise an InputError that names the bad parameter."""
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as failure:
            error = failure.errors()[0]
        if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
            raise cause
        name, known = str(error["loc"][0]), fields(cls)
        if name not in known:
            raise InputError(f"There is no parameter {name!r}. This lab has: {', '.join(known)}.")
        given = " ".join(map(str, bad)) if isinstance(bad := error["input"], list | tuple) else str(bad)
        rule = f" must be {known[name].valid_values()}, not {given[:40]!r}."
        raise InputError(Message(Parameter(name), rule), name)

    @classmethod
    def parse_one(cls, name: str, value: Any) -> Any:
        """Validate and return one parameter's value, without checking for conflicts with the others."""
        return getattr(_single_field_model(cls, name).parse({name: value}), name)

    def changed(self, **values: Any) -> Self:
        """Return a copy with these values changed. Unlike `model_copy`, it validates them."""
        return self.parse({**dict(self), **values})

    def given(self) -> dict[str, Any]:
        """Return the parameters that differ from their defaults, by name."""
        return {name: value for name, value in self if value != fields(type(self))[name].default}

    def shared(self) -> dict[str, Any]:
        """Return the parameters that define this lab's subject, such as its graph, for other labs to share.

        In the app, labs that return the same keys keep the same subject. A value of None means the default of
        the lab that receives it.
        """
        return {}


def _single_field_model(model: type[Params], name: str) -> type[Params]:
    info: Any = model.model_fields[name]
    only: dict[str, Any] = {name: (info.annotation, info)}
    return pydantic.create_model(model.__name__, __base__=Params, **only)


def _normalise(field: Field, value: Any) -> Any:
    if isinstance(value, bool) and field.kind is not bool:
        raise ValueError("a switch where a value belongs")
    if isinstance(value, str) and field.kind is bool and field.optional:
        # TOML has no null, so a lesson spells a three-way switch's default as the panel shows it.
        return None if value.strip().lower() == field.info.unset else value
    if isinstance(value, str) and field.choices:
        return value.strip().lower()
    if isinstance(value, str) and field.kind in (int, float):
        return value.replace("−", "-")
    return value


_FIELDS_CACHE: dict[type[Params], dict[str, Field]] = {}


def fields(model: type[Params]) -> dict[str, Field]:
    """Return the fields of a Params class by name, in the order of the panel."""
    if model in _FIELDS_CACHE:
        return _FIELDS_CACHE[model]
    found = _FIELDS_CACHE[model] = {}
    for name, info in model.model_fields.items():
        kind: Any = info.annotation
        optional = get_origin(kind) in (Union, types.UnionType)
        if optional:
            kind = get_args(kind)[0]
        many = get_origin(kind) is tuple
        if many:
            kind = get_args(kind)[0]
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        declared = next(item for item in info.metadata if isinstance(item, ParamInfo))
        found[name] = Field(name, declared, str if choices else kind, choices, many, optional, info.default)
    return found


SEED = ParamInfo("Which random draw to use; r takes the next.", low=0, high=2**32 - 1, group=SIMULATION)
Seed = Annotated[int, SEED]
