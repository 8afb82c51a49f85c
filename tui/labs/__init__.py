"""List the labs, and import each on first use.

Each lab is a package with the same files. `__init__.py` declares its `LAB` and lists its views, `params.py`
declares its parameters, and `run.py` calls the library and builds the Result. The `*_view.py` and
`*_views.py` files draw that Result, and `display.py` holds the labels, read-outs and cursors that they share.

A function `draw_NAME(result, index, context)` returns a view's Picture, where `index` is the cursor's
position on the view's cursor axis. A view without a cursor ignores it, and calls it `_index`. A function
`NAME_chart` returns a single Chart.
"""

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
    """Import the lab with this name, and return its `LAB`. Raise InputError for an unknown name."""
    if name not in LABS:
        raise InputError(f"There is no lab {name!r}. Choose from: {', '.join(LABS)}.")
    lab: AnyLab = importlib.import_module(f"tui.labs.{name}").LAB
    return lab


def default_state(name: str) -> "State":
    """Return the state of a lab with every parameter at its default."""
    from tui.core.state import State

    return State(name, load(name).params.parse({}))
