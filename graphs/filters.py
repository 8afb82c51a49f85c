"""Signals on the vertices, and the gains that smooth them in the Laplacian's eigenbasis."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats, Ints
from graphs.components import components, hops
from graphs.graph import Graph

# Each is a function of h, the hops from a component's first vertex, and of t = h / (the greatest h there).
SIGNALS: dict[str, Callable[[Ints, Floats], Floats]] = {
    "wave": lambda h, t: np.cos(np.pi * t),
    "step": lambda h, t: np.where(t < 0.5, 1.0, -1.0),
    "ripple": lambda h, t: np.cos(4 * np.pi * t),
    "rough": lambda h, t: 1.0 - 2.0 * (h % 2),
}


def signal(graph: Graph, name: str) -> Floats:
    distance, part = hops(graph), components(graph)
    farthest = np.ones(part.max() + 1)
    np.maximum.at(farthest, part, distance)
    return SIGNALS[name](distance, distance / farthest[part])


def gains(name: str, complexities: Floats | Ints, values: Floats) -> Floats:
    """A row for each complexity: the share of each eigenvector that the filter keeps.

    A complexity is λ for ridge and heat, and for truncate the number of eigenvectors.

    >>> gains("ridge", np.array([0.5]), np.array([0.0, 3.0]))
    array([[1.  , 0.25]])
    """
    n = len(values)
    if name == "truncate":
        return (np.arange(n) < complexities[:, None]).astype(float)
    strength = np.outer(n * complexities, values)
    return np.asarray(1 / (1 + strength) if name == "ridge" else np.exp(-strength))
