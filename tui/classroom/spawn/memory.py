"""Keeping forked processes small. A page is shared until somebody writes to it, even one byte."""

import ctypes
import gc

_LIBC = ctypes.CDLL(None)
_SMALL = range(512, 0, -16)  # the sizes that Python's own allocator serves
_PLUG_BYTES = 600_000  # of each size; more saved nothing when measured


def prepare_for_forks() -> None:
    """Leave forked processes few reasons to write to this one's pages. Call it last before forking."""
    gc.collect()
    gc.freeze()  # a collection writes to every object that it looks at
    gc.collect()  # so that the next full one is due by the count of new objects alone
    # New objects would go into the gaps between old ones, and each would cost a page. So plug the gaps.
    for size in (8192, 4096, 2048, 1024, 528, *_SMALL):
        for _ in range(_PLUG_BYTES // size):
            ctypes.pythonapi.PyObject_Malloc(ctypes.c_size_t(size))
    for size in _SMALL:  # the C library has small gaps too
        for _ in range(500):
            _LIBC.malloc(ctypes.c_size_t(size))
    release_memory()


def release_memory() -> None:
    """Return freed memory to the system. Drawing a chart takes megabytes, which glibc would keep."""
    gc.collect()  # Textual's old rows are cycles; this is quick, since all that was preloaded is frozen
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(ctypes.c_size_t(0))
