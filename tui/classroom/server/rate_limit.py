"""Limit how often one sender may do something, with a token bucket."""

import time
from collections.abc import Hashable

from engine.errors import InputError


class RateLimit:
    """Allow each sender `burst` actions at once, and after that `per_second` actions each second.

    `plural_noun` names the actions in the error message, such as "answers".
    """

    def __init__(self, plural_noun: str, burst: int, per_second: float) -> None:
        self._plural_noun = plural_noun
        self._burst = burst
        self._interval = 1 / per_second
        self._refilled_at: dict[Hashable, float] = {}  # when each sender has a whole burst again

    def consume(self, sender: Hashable) -> None:
        """Count one action by `sender`, or raise InputError if the sender is over the limit."""
        now = time.monotonic()
        self._refilled_at = {other: then for other, then in self._refilled_at.items() if then > now}
        refilled_at = self._refilled_at.get(sender, now) + self._interval
        if refilled_at - now > self._burst * self._interval:
            raise InputError(f"Too many {self._plural_noun} at once, so this was not stored. Wait a minute.")
        self._refilled_at[sender] = refilled_at
