"""Return freed memory to the system while a student pauses, since a class shares one machine."""

import ctypes

# Taking the memory again costs page faults at the next key, so it is returned only after a real pause.
QUIET_SECONDS = 5.0


def release_memory() -> None:
    """Return the megabytes that a run or a chart has freed, which glibc would otherwise keep."""
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):
        libc.malloc_trim(ctypes.c_size_t(0))
