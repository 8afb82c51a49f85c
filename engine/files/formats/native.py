"""Calling the readers that are written in Rust, which panic on some damaged files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_STDERR = 2


@contextmanager
def panics_as_errors() -> Iterator[None]:
    """Turn a panic, which is no Exception, into a RuntimeError, and hide the backtrace that it prints."""
    saved = None
    with suppress(OSError), open(os.devnull, "wb") as nowhere:  # a process may have no standard error
        saved = os.dup(_STDERR)
        os.dup2(nowhere.fileno(), _STDERR)
    try:
        yield
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # each library has a class of its own, and exports none
            raise
        raise RuntimeError(str(error)) from error
    finally:
        if saved is not None:
            os.dup2(saved, _STDERR)
            os.close(saved)
