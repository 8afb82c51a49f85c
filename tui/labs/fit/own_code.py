"""A user's kernel or estimator, from FILE.py:NAME."""

import sys
import types
from typing import Any

from engine.errors import InputError
from tui.core.context import Context

# For each parameter that names code: what the name stands for, and how to write one.
_WANTED = {
    "kernel": ("function", "Define a function of two points, k(x, z), in it."),
    "against": ("estimator", "Define an object or a class with fit(X, y) and predict(X) in it."),
}


def load_code(spec: str, field: str, context: Context) -> Any:
    """Return what `spec` names, for the parameter `field`.

    It is the same object for as long as the file is unchanged, so that its results are reused.
    """
    context.policy.permit_code()
    file, _, name = spec.rpartition(":")
    try:
        source = context.policy.locate(file).read_bytes()
    except InputError as error:
        raise InputError(error.message, field) from None
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.", field) from None
    module = context.cached(("code file", file, source), lambda: _executed(source, file, field))
    found = getattr(module, name, None)
    if callable(found) or (field == "against" and found is not None):
        return found
    own = [
        key
        for key, value in vars(module).items()
        if getattr(value, "__module__", "") == module.__name__
        or (hasattr(value, "fit") and not isinstance(value, type))
    ]
    noun, advice = _WANTED[field]
    remedy = f"It defines: {', '.join(own)}." if own else advice
    raise InputError(f"{file} has no {noun} {name!r}. {remedy}", field)


def _executed(source: bytes, file: str, field: str) -> types.ModuleType:
    module = types.ModuleType("eigenlab_own_code")
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    module.__file__ = file
    try:
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Running {file} raised {type(error).__name__}: {error}. Mend it until Python runs it.", field
        ) from error
    return module
