"""Regression and the bias-variance trade-off: arrays in, frozen results out.

The names below are the public ones. A bad argument raises InputError, and no input is ever modified.
"""

from engine.decomposition import decompose
from engine.errors import InputError
from engine.kernel_ridge import KernelRidge
from engine.least_squares import ols, ridge, ridge_gradient, ridge_hessian, ridge_objective, ridge_risk

__all__ = [
    "InputError",
    "KernelRidge",
    "decompose",
    "ols",
    "ridge",
    "ridge_gradient",
    "ridge_hessian",
    "ridge_objective",
    "ridge_risk",
]
