"""The files, kernels and graphs that the user has had, so that the arrow keys can bring them back."""

from collections.abc import Hashable
from typing import Any

from tui.core import datasets, editing
from tui.core.params import Field, Params, fields
from tui.core.policy import Policy


class Choices:
    """Remembers the values of each parameter that refers to a file or code, with their dependents."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._own: dict[str, list[Any]] = {}  # by the parameter's name, which labs may share
        self._dependents: dict[Hashable, dict[str, Any]] = {}

    def remember(self, params: Params) -> None:
        """Note these parameters' files and code, with the values that belong to each."""
        values = dict(params)
        for name, field in fields(type(params)).items():
            if field.info.refers_to is None:
                continue
            value = values[name]
            dependents = {other: values[other] for other in field.info.dependents if other in values}
            self._dependents[_key(field, value, params)] = dependents
            own = self._own.setdefault(name, [])
            if value not in (*own, *editing.step_choices(field)) and self._exists(field, value):
                own.append(value)

    def dependents(self, field: Field, value: Any, params: Params) -> dict[str, Any]:
        """The values of the parameters that belong to `value`: as it last had them, or else the defaults."""
        known = fields(type(params))
        last = self._dependents.get(_key(field, value, params), {})
        return {name: last.get(name, known[name].default) for name in field.info.dependents if name in known}

    def stepped(self, field: Field, value: Any, direction: int) -> Any:
        """The next value to the right (1) or left (−1). One that would start a download is passed over."""
        if field.info.refers_to is None:
            return editing.step_value(field, value, direction)
        values = [*editing.step_choices(field), *self._own.get(field.name, [])]
        candidates = editing.cycle_from(values, value, direction)
        return next((candidate for candidate in candidates if not datasets.needs_download(candidate)), value)

    def _exists(self, field: Field, value: Any) -> bool:
        """Whether the value is worth offering again: a mistyped file name is not."""
        if field.info.refers_to == "code":
            return True
        return self._policy.stdin is not None if value == "-" else self._policy.version(value) is not None


def _key(field: Field, value: Any, params: Params) -> Hashable:
    # A default can stand for something else, such as a typed graph, and each lab has its own.
    return field.name, value, type(params) if value == field.default else None
