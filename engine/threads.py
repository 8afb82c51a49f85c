"""Keep BLAS to one thread until a computation turns out to be large.

OpenBLAS shares even small factorisations among threads that wait for each other by spinning. If another
program holds a core, each such call then waits for a time slice, and a small fit takes many times as long.
The choice depends only on sizes, never on the machine's load, so that a command always rounds the same way.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

LARGE_WORK = 2e8  # rows × columns × the smaller of the two: a square of 585, or 20,000 rows of 100

_limits: list[ExitStack] = []  # holds the limit of the open block, if there is one


@contextmanager
def one_thread_unless_large() -> Iterator[None]:
    """Run the block on one BLAS thread, until it calls `allow_threads_for` with a large matrix.

    The number of threads is left alone if the user has chosen it in the environment.
    """
    has_chosen = {"OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"} & os.environ.keys()
    if has_chosen or _limits:  # a block within another, as for a first estimate, follows the outer block
        yield
        return
    with ExitStack() as limit:
        limit.enter_context(_blas_libraries(has_scipy="scipy.linalg" in sys.modules).limit(limits=1))
        _limits.append(limit)
        try:
            yield
        finally:
            _limits.remove(limit)


def allow_threads_for(rows: int, columns: int) -> None:
    """Let BLAS use all its threads again if rows × columns × min(rows, columns) reaches LARGE_WORK.

    This lasts until the enclosing `one_thread_unless_large` block ends. Outside such a block it does nothing.
    """
    if float(rows) * columns * min(rows, columns) >= LARGE_WORK:
        for limit in _limits:
            limit.close()


@cache
def _blas_libraries(has_scipy: bool) -> Any:
    """Return a controller of the loaded BLAS libraries. scipy has its own, so `has_scipy` keys the cache."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
