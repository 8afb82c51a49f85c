"""Run a student's file and call one of its functions. `process.py` starts this script as a child process.

The script knows no right answer, and imports nothing of eigenlab. Its arguments are the paths of a job, in
JSON, and of a file to which it appends a line of JSON after starting, after loading and after each call.
"""

import contextlib
import faulthandler
import json
import os
import sys
import time
import traceback
import types
from collections.abc import Callable
from typing import Any

import numpy as np

MAX_ENTRIES = 10_000  # of a result; far more than any right one has
MAX_MEMORY_BYTES = 4 << 30
MAX_ERROR_CHARACTERS = 300


def main(job_path: str, records_path: str) -> None:
    """Load the job's code, call its function on each case, record the outcomes, and wait to be killed.

    The job is read from the JSON file `job_path`. Each outcome is appended to `records_path` as a line of
    JSON.
    """
    with open(job_path, encoding="utf-8") as stream:
        job = json.load(stream)
    # This ends the process even inside C code, should the parent die before it can.
    faulthandler.dump_traceback_later(job["lifetime"], exit=True)
    _limit_memory()
    own_id = os.getpid()

    def record(fields: dict[str, Any]) -> None:
        if os.getpid() != own_id:  # the student's code forked
            os._exit(0)
        # Opened each time, since the student's code may close any descriptor.
        with open(records_path, "a", encoding="utf-8") as stream:
            stream.write(json.dumps(fields) + "\n")

    record({})
    module = _empty_module(job["path"])
    loaded: dict[str, Any] = {}
    try:
        exec(compile(job["source"], job["path"], "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        loaded = _describe_error(error, job["path"])
    function = vars(module).get(job["function"])
    record({**loaded, "defined": callable(function)})
    if callable(function):
        for sources in job["calls"]:
            record(_call(function, sources, job["path"]))
    time.sleep(job["lifetime"])  # Windows finds a process's children only while it lives


def _limit_memory() -> None:
    """Make a loop that keeps allocating raise MemoryError. Only Linux enforces this limit."""
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError, OSError):  # a lower limit is already set
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _empty_module(path: str) -> types.ModuleType:
    """Create a module for the student's file as `import` would, so that it finds the files beside it."""
    folder, file = os.path.split(path)
    name = os.path.splitext(file)[0]
    if name in sys.modules or name in sys.stdlib_module_names:
        name = "submission"
    module = types.ModuleType(name)
    module.__file__ = path
    sys.modules[name] = module  # dataclasses and pickle look a module up by its name
    sys.path.insert(0, folder)
    sys.argv = [path]
    return module


def _call(function: Callable[..., Any], sources: dict[str, str], path: str) -> dict[str, Any]:
    """Call the function on fresh arguments built from their `sources`, and return a record of the outcome."""
    arguments = _evaluate_arguments(sources)
    try:
        fields = _as_numbers(function(*arguments.values()))
    except BaseException as error:
        return _describe_error(error, path)
    fields["changed"] = [
        name for name, original in _evaluate_arguments(sources).items() if _differs(arguments[name], original)
    ]
    return fields


def _evaluate_arguments(sources: dict[str, str]) -> dict[str, Any]:
    """Evaluate the Python source of each argument, and return the values by name."""
    arguments = {name: eval(source, {"np": np}) for name, source in sources.items()}
    if "kernel" in arguments:
        arguments["kernel"] = _two_point_kernel(arguments["kernel"], dimension=arguments["X"].shape[1])
    return arguments


def _differs(argument: Any, original: Any) -> bool:
    if isinstance(original, np.ndarray):
        return not np.array_equal(argument, original)
    return isinstance(original, list) and repr(argument) != repr(original)


def _two_point_kernel(formula: Callable[..., Any], dimension: int) -> Callable[..., Any]:
    """Wrap a kernel so that it raises ValueError unless each argument is one point of `dimension` entries.

    On a stack of points the formula would be silently wrong.
    """

    def kernel(x: Any, z: Any) -> Any:
        points = [np.asarray(point, float) for point in (x, z)]
        if any(point.size != dimension for point in points):
            raise ValueError(
                f"kernel takes two points, each of shape ({dimension},), but was given shapes "
                f"{points[0].shape} and {points[1].shape}. Call it once for each pair of points"
            )
        return formula(points[0].ravel(), points[1].ravel())

    return kernel


def _as_numbers(result: Any) -> dict[str, Any]:
    """Return a result's shape and entries, or its type's name if it is not an array of real numbers."""
    other = {"other_type": type(result).__name__}
    try:
        array = np.asarray(result.toarray() if hasattr(result, "toarray") else result)
        if array.size > MAX_ENTRIES:
            return {"other_type": f"{type(result).__name__} of shape {array.shape}"}
        array = np.real_if_close(array, tol=1e-9)  # np.linalg.eig may give complex numbers
        if result is None or array.dtype.kind not in "biufO":
            return other
        return {"shape": array.shape, "entries": [float(entry) for entry in array.flat]}
    except Exception:
        return other


def _describe_error(error: BaseException, path: str) -> dict[str, Any]:
    """Return an exception's type and message, and the last line of the student's file that led to it."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == path]
    line = lines[-1] if lines else None
    try:
        message = str(error)
    except Exception:
        message = ""
    if isinstance(error, SyntaxError) and error.filename == path:
        line = error.lineno
        message = error.msg
    return {"error": type(error).__name__, "message": message[:MAX_ERROR_CHARACTERS], "line": line}


if __name__ == "__main__":
    main(*sys.argv[1:])
