"""A user's kernel, from FILE.py:FUNCTION."""

import sys
import types

from engine.errors import InputError
from engine.kernel.kernels import PairFunction
from tui.core.context import Context


def load_kernel(spec: str, context: Context) -> PairFunction:
    """Return the function that `spec` names.

    It is the same object for as long as the file is unchanged, so that its Gram matrix is reused.
    """
    context.policy.permit_code()
    file, _, name = spec.rpartition(":")
    try:
        source = context.policy.locate(file).read_bytes()
    except InputError as error:
        raise InputError(error.message, "kernel") from None
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.", "kernel") from None
    module = context.cached(("kernel file", file, source), lambda: _executed(source, file))
    function: PairFunction | None = getattr(module, name, None)
    if not callable(function):
        own = [
            key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__
        ]
        remedy = (
            f"It defines: {', '.join(own)}." if own else "Define a function of two points, k(x, z), in it."
        )
        raise InputError(f"{file} has no function {name!r}. {remedy}", "kernel")
    return function


def _executed(source: bytes, file: str) -> types.ModuleType:
    module = types.ModuleType("eigenlab_kernel")
    sys.modules[module.__name__] = module  # dataclasses look their module up by name
    module.__file__ = file
    try:
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Running {file} raised {type(error).__name__}: {error}. Mend it until Python runs it.", "kernel"
        ) from error
    return module
