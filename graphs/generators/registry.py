"""Register the graph families, from which the labs take their names, descriptions and parameters."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from engine.limits import Limits
from graphs.graph import Graph, require_size

Builder = TypeVar("Builder", bound=Callable[..., Graph])


@dataclass(frozen=True)
class Family:
    """Hold a function that builds graphs, and what the labs need to know of it; see `family`."""

    function: Callable[..., Graph]
    description: str
    parameters: tuple[str, ...]  # the names of the function's arguments
    expected_size: Callable[..., tuple[float, float]] | None
    limit_vertices: bool

    def build(self, arguments: Mapping[str, Any], limits: Limits) -> Graph:
        """Call the function with these keyword `arguments`. Raise an InputError past the `limits`."""
        if self.expected_size is not None:
            require_size(*self.expected_size(**arguments), limits, "n", "p")
        graph = self.function(**arguments)
        if self.limit_vertices:
            require_size(graph.n, 0, limits, *self.parameters[:1])
        return graph


FAMILIES: dict[str, Family] = {}


def family(
    description: str,
    *,
    expected_size: Callable[..., tuple[float, float]] | None = None,
    limit_vertices: bool = True,
) -> Callable[[Builder], Builder]:
    """Return a decorator that enters a function in FAMILIES, under its own name.

    The labs pass it their parameters of the same names as its arguments: n, width, k, groups, p, q, seed.
    A function that builds its edges at once gives `expected_size`, which takes the same arguments and
    returns the numbers of vertices and edges. `limit_vertices` is False if the spectrum is short however
    many vertices there are.
    """

    def register(function: Builder) -> Builder:
        parameters = tuple(inspect.signature(function).parameters)
        FAMILIES[function.__name__] = Family(function, description, parameters, expected_size, limit_vertices)
        return function

    return register
