"""The rate limit and the login throttle, without a server."""

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

from engine.errors import InputError
from tui.classroom.server.authentication import FAILURE_DELAY_SECONDS, MAX_PENALTY_SECONDS, LoginThrottle
from tui.classroom.server.rate_limit import RateLimit


def test_wrong_passwords_slow_their_address_but_never_lock_it_out():
    throttle = LoginThrottle()
    assert throttle.delay("school", True, 0) == 0
    waits = [throttle.delay("school", False, 0) for _ in range(1000)]
    assert waits[:2] == [FAILURE_DELAY_SECONDS, 2 * FAILURE_DELAY_SECONDS]
    assert max(waits) == MAX_PENALTY_SECONDS + FAILURE_DELAY_SECONDS
    assert throttle.delay("school", True, 0) == MAX_PENALTY_SECONDS
    assert throttle.delay("home", True, 0) == 0
    assert throttle.delay("school", True, MAX_PENALTY_SECONDS) == 0


def test_the_rate_limit_is_for_each_sender_and_refills(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    limit = RateLimit("answers", burst=3, per_second=0.5)
    for _ in range(3):
        limit.consume("flood")
    with pytest.raises(InputError, match="Too many answers"):
        limit.consume("flood")
    limit.consume("other")
    now[0] = 2
    limit.consume("flood")
    with pytest.raises(InputError):
        limit.consume("flood")
