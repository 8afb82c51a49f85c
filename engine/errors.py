"""Define the errors and notes that users see.

A message keeps the parameters that it mentions as data, so that Python, the command and the app can each
spell them in their own way.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Parameter:
    """Hold the name of a parameter that a message mentions, and any value that the message suggests."""

    name: str
    value: object = None

    def __str__(self) -> str:
        """Return the parameter as a Python keyword, such as `sample=2000`."""
        return self.name if self.value is None else f"{self.name}={self.value!r}"


class Message(str):
    """Hold a text together with the parameters that it mentions.

    As a plain string, it spells them as keywords.

    >>> advice = Message("Try ", Parameter("sample", 2000), ".")
    >>> print(advice)
    Try sample=2000.
    >>> format_message(advice, lambda parameter: f"--{parameter.name} {parameter.value}")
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
    """Mark a note as a warning: the result may mislead, or data was lost. Other notes only inform."""


def format_message(text: str, spell: Callable[[Parameter], str]) -> str:
    """Return `text` with each parameter that it mentions replaced by `spell(parameter)`.

    A plain string, which is not a Message, is returned unchanged.
    """
    if not isinstance(text, Message):
        return text
    return "".join(part if isinstance(part, str) else spell(part) for part in text.parts)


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
