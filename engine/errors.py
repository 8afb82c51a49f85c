"""Errors and notes for the user, which name parameters as data so that each front end can word them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Parameter:
    """A parameter that a message mentions, with the value that it suggests, if any."""

    name: str
    value: object = None

    def __str__(self) -> str:
        """The parameter as a Python keyword."""
        return self.name if self.value is None else f"{self.name}={self.value!r}"


class Message(str):
    """Text that remembers which parameters it mentions. As a plain string, it names them as keywords.

    >>> advice = Message("Try ", Parameter("sample", 2000), ".")
    >>> print(advice)
    Try sample=2000.
    >>> worded(advice, lambda parameter: f"--{parameter.name} {parameter.value}")
    'Try --sample 2000.'

    To extend a Message, pass it as a part of another. `+` and f-strings give a plain string.
    """

    parts: tuple[str | Parameter, ...]

    def __new__(cls, *parts: str | Parameter) -> Self:
        flat: list[str | Parameter] = []
        for part in parts:
            flat.extend(part.parts if isinstance(part, Message) else [part])
        message = super().__new__(cls, "".join(map(str, flat)))
        message.parts = tuple(flat)
        return message


class Caution(Message):
    """A note that warns: the result may mislead, or data was lost. Other notes only inform."""


def worded(text: str, wording: Callable[[Parameter], str]) -> str:
    """Return `text` with each parameter that it mentions written by `wording`."""
    if not isinstance(text, Message):
        return text
    return "".join(part if isinstance(part, str) else wording(part) for part in text.parts)


class InputError(ValueError):
    """Report an argument, parameter or file that cannot be used, with the cause and the remedy.

    It is a `ValueError`. NaN, infinity, an empty array, shapes or labels that do not match, and a negative
    λ or σ all raise it.

    Attributes
    ----------
    fields : tuple of str
        The names of the arguments or parameters at fault, where they are known.

    Examples
    --------
    >>> from engine import ridge
    >>> try:
    ...     ridge([[1], [2]], [1, float("nan")], lam=1)
    ... except InputError as error:
    ...     print(error.fields, error)
    ('y',) y must be finite, but y[1] is nan. Drop or replace NaN and infinity.
    """

    def __init__(self, message: str, *fields: str) -> None:
        super().__init__(message)
        self.message = message  # as it was given, which may be a Message
        self.fields = fields
