"""Study regression and the bias-variance trade-off: arrays in, frozen results out.

The names in `__all__` are public; the submodules are not, and may change. docs/mathematics/regression.md
gives the conventions. An argument may be anything that numpy can turn into an array, and is never modified.
Only `select_model` centres, scales or adds an intercept. Importing `engine` does not load scikit-learn.

Labels are matched wherever both sides carry them. A pandas y follows the index of X, and the columns of new
rows follow the names that the model was fitted on. Labels that do not fit are refused: pass `.to_numpy()` to
match by position.

`curve_risk`, `linear_risk` and `select_model` are the functions that the labs call. Their keywords and
defaults are those under `params` in a lab's JSON: `--s-min -8` is `s_min=-8`. They refuse work past the same
limits as the command. Their keywords `limits` and `monitor` are for the app, and may change.

Examples
--------
>>> import numpy as np
>>> import engine
>>> X = np.column_stack([np.ones(4), [0, 1, 2, 3]])  # the column of ones gives an intercept
>>> engine.ols(X, [1, 3, 5, 7])
array([1., 2.])
>>> engine.ridge(X, [1, 3, 5, 7], lam=0.5).round(2)
array([0.87, 1.8 ])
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

# In the order of the manual's page.
__all__ = [  # noqa: RUF022
    "ols",
    "ridge",
    "ridge_objective",
    "ridge_gradient",
    "ridge_hessian",
    "lasso",
    "KernelRidge",
    "select_model",
    "read_table",
    "ridge_risk",
    "curve_risk",
    "linear_risk",
    "decompose",
    "InputError",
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
