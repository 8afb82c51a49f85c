"""Run any lab from Python, and see its charts in a notebook.

`run` and `dataset` are public. The rest of this package is the app, the command and the class server, and
may change. Bad input raises `engine.InputError`. docs/guides/scripts-and-notebooks.md has a worked notebook.

Examples
--------
>>> import tui
>>> result = tui.run("fit", "diabetes", method="ridge")
>>> result.tables["chosen"]["test_rmse"].round(1)
array([55.2])
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tui.notebook.api import dataset, run

__all__ = ["run", "dataset"]  # noqa: RUF022 (in the order of the manual's page)
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Every launch imports this package, so the labs are loaded only when they are used.
    if name not in __all__:
        raise AttributeError(f"module 'tui' has no attribute {name!r}")
    return getattr(importlib.import_module("tui.notebook.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
