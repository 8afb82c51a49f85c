"""Regression and the bias-variance trade-off: arrays in, frozen results out.

The names in `__all__` are the public ones. A bad argument raises InputError, and no input is ever modified.
"""

import importlib
from typing import TYPE_CHECKING

from engine.errors import InputError

if TYPE_CHECKING:
    from engine.kernel.ridge import KernelRidge
    from engine.linear.lasso import lasso
    from engine.linear.least_squares import ols, ridge, ridge_gradient, ridge_hessian, ridge_objective
    from engine.risk.curves.api import curve_risk
    from engine.risk.decomposition import decompose
    from engine.risk.linear.api import linear_risk
    from engine.risk.ridge import ridge_risk
    from engine.selection.api import select_model
    from engine.tables import read_table

__all__ = [
    "InputError",
    "KernelRidge",
    "curve_risk",
    "decompose",
    "lasso",
    "linear_risk",
    "ols",
    "read_table",
    "ridge",
    "ridge_gradient",
    "ridge_hessian",
    "ridge_objective",
    "ridge_risk",
    "select_model",
]

# Every launch of the app imports this package, so each name is loaded only when it is first used.
_MODULES = {
    "KernelRidge": "engine.kernel.ridge",
    "curve_risk": "engine.risk.curves.api",
    "decompose": "engine.risk.decomposition",
    "lasso": "engine.linear.lasso",
    "linear_risk": "engine.risk.linear.api",
    "ols": "engine.linear.least_squares",
    "read_table": "engine.tables",
    "ridge": "engine.linear.least_squares",
    "ridge_gradient": "engine.linear.least_squares",
    "ridge_hessian": "engine.linear.least_squares",
    "ridge_objective": "engine.linear.least_squares",
    "ridge_risk": "engine.risk.ridge",
    "select_model": "engine.selection.api",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(_MODULES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
