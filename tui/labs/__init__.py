"""The labs. Each is a module or package of this name with a `LAB`, imported on first use."""

import importlib
from typing import TYPE_CHECKING

from engine.errors import InputError

if TYPE_CHECKING:  # `eigenlab --help` reads LABS, and needs neither numpy nor pydantic
    from tui.core.lab import AnyLab
    from tui.core.state import State

# In the order of the keys 1 to 6.
LABS = {
    "tradeoff": "bias and variance on a curve that you can see",
    "linear": "least squares and its remedies in d dimensions",
    "fit": "regression on your own data",
    "spectrum": "a graph and its Laplacian",
    "cluster": "cuts and communities",
    "smooth": "regression on a graph",
}


def load(name: str) -> "AnyLab":
    """The lab of this name."""
    if name not in LABS:
        raise InputError(f"There is no lab {name!r}. Choose from: {', '.join(LABS)}.")
    lab: AnyLab = importlib.import_module(f"tui.labs.{name}").LAB
    return lab


def default_state(name: str) -> "State":
    """The state of a lab with every parameter at its default."""
    from tui.core.state import State

    return State(name, load(name).params.parse({}))
