"""Word the library's messages for each front end, with parameters as flags or labels, and explain errors."""

from collections.abc import Iterable, Mapping
from typing import Any

from engine.errors import Caution, InputError, Message, Parameter, format_message
from tui.core.command_line import shell_line
from tui.core.editing import format_value
from tui.core.params import Params, fields
from tui.core.policy import Policy


def with_flags(text: str) -> str:
    """Return a message with its parameters written as flags: --s-max, --sample 2000, --no-weights."""

    def flag(parameter: Parameter) -> str:
        name = parameter.name.replace("_", "-")
        if parameter.value is None or parameter.value is True:
            return f"--{name}"
        if parameter.value is False:
            return f"--no-{name}"
        return shell_line([f"--{name}", *_value_words(parameter.value)])

    return format_message(text, flag)


def with_labels(text: str, model: type[Params]) -> str:
    """Return a message with its parameters written as the panel's labels, such as “rows used” = 2000."""
    known = fields(model)

    def label(parameter: Parameter) -> str:
        name = known[parameter.name].label if parameter.name in known else parameter.name.replace("_", " ")
        return (
            f"“{name}”"
            if parameter.value is None
            else f"“{name}” = {' '.join(_value_words(parameter.value))}"
        )

    return format_message(text, label)


def suggestion(values: Mapping[str, Any], separator: str = ", ") -> Message:
    """Return a Message listing these parameters and values, for `with_flags` or `with_labels` to format."""
    parts: list[str | Parameter] = []
    for name, value in values.items():
        parts += [separator, Parameter(name, value)]
    return Message(*parts[1:])


def warnings_first(notes: Iterable[str]) -> list[str]:
    """Return a result's notes to the user with the warnings (each a Caution) first, otherwise in order."""
    return sorted(notes, key=lambda note: not isinstance(note, Caution))


def _value_words(value: object) -> list[str]:
    return (
        [format_value(item) for item in value] if isinstance(value, list | tuple) else [format_value(value)]
    )


def describe_error(error: BaseException, policy: Policy) -> str:
    """Return a message for the user that explains an exception, with a remedy.

    For an InputError it may be a Message, whose parameters a front end can reword.
    """
    if isinstance(error, InputError):
        return error.message
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Choose smaller sizes."
    if isinstance(error, OSError) and error.strerror:
        return f"The system refused: {error.strerror}."
    if policy.guest:  # the error's own words could hold a path on the server
        return "This failed through a fault in eigenlab. Try other parameters, and tell the teacher."
    return (
        f"This failed through a fault in eigenlab ({type(error).__name__}: {str(error)[:200]}). "
        "To report it, repeat it with `eigenlab run` and EIGENLAB_DEBUG=1."
    )
