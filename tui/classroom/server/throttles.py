"""Slowing down whoever guesses passwords, and refusing whoever floods the server."""

import time
from collections.abc import Hashable

from engine.errors import InputError

WRONG_PAUSE = 1.0
LONGEST_HOLD = 5.0


class LoginThrottle:
    """Each wrong password holds up its address's next answers a little, but never for long.

    Right answers wait too, or a guesser would take silence for a no and not wait at all.
    """

    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}

    def delay(self, address: str, right: bool, now: float) -> float:
        """The seconds to wait before answering a password from this address."""
        self._free_at = {other: then for other, then in self._free_at.items() if then > now}
        hold = self._free_at.get(address, now) - now
        if right:
            return hold
        self._free_at[address] = now + min(hold + WRONG_PAUSE, LONGEST_HOLD)
        return hold + WRONG_PAUSE


class RateLimit:
    """Allows each sender `burst` actions at once, and after that `per_second` of them."""

    def __init__(self, what: str, burst: int, per_second: float) -> None:
        self._what = what
        self._burst = burst
        self._interval = 1 / per_second
        self._rested_at: dict[Hashable, float] = {}  # when each sender has a whole burst again

    def count(self, sender: Hashable) -> None:
        """Count one action, or refuse it with an InputError."""
        now = time.monotonic()
        self._rested_at = {other: then for other, then in self._rested_at.items() if then > now}
        rested_at = self._rested_at.get(sender, now) + self._interval
        if rested_at - now > self._burst * self._interval:
            raise InputError(f"Too many {self._what} at once, so this was not stored. Wait a minute.")
        self._rested_at[sender] = rested_at
