"""Simulate known signals on a graph, add noise to them, and measure a filter's effect."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from graphs.components import components, hops
from graphs.graph import Graph

SignalName = Literal["wave", "step", "ripple", "rough"]

# Each is a function of h, the hops from a component's first vertex, and of t = h / (the greatest h there).
_SIGNALS: dict[SignalName, Callable[[Ints, Floats], Floats]] = {
    "wave": lambda h, t: np.cos(np.pi * t),
    "step": lambda h, t: np.where(t < 0.5, 1.0, -1.0),
    "ripple": lambda h, t: np.cos(4 * np.pi * t),
    "rough": lambda h, t: 1.0 - 2.0 * (h % 2),
}


def true_signal(graph: Graph, name: SignalName) -> Floats:
    """Return the named (n,) signal, from −1 to 1: a function of the hops from a component's first vertex."""
    distances = hops(graph)
    component = components(graph)
    farthest = np.ones(component.max() + 1)
    np.maximum.at(farthest, component, distances)
    return _SIGNALS[name](distances, distances / farthest[component])


def with_noise(truth: Floats, sigma: float, seed: int) -> Floats:
    """Return `truth` plus one draw of independent Gaussian noise of standard deviation `sigma`."""
    return truth + sigma * np.random.default_rng(seed).standard_normal(len(truth))


def share_kept(filtered: Floats, signal: Floats) -> float:
    """Return the share of a signal's sum of squares that remains in its `filtered` version."""
    return float(filtered @ filtered / (signal @ signal))


def squared_error(signal: Floats, truth: Floats) -> float:
    """Return the mean over the vertices of (signal − truth)²."""
    return float(np.mean((signal - truth) ** 2))
