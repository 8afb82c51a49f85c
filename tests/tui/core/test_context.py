"""The bounded cache."""

import numpy as np

from tui.core.context import MAX_ENTRIES, RECENT_ENTRIES, Cache


def test_the_cache_keeps_the_newest_within_its_budget():
    cache = Cache(20_000)
    for key in range(50):
        cache.get(key, lambda: {"values": np.zeros(1000)})
    assert 16_000 <= cache.size <= 20_000
    assert cache.get(49, list)
    assert not cache.get(0, list)


def test_a_value_that_is_in_use_outlasts_newer_ones():
    cache = Cache(10**9)
    cache.get("factors", lambda: "kept")
    for key in range(2 * MAX_ENTRIES):
        cache.get(key, int)
        assert cache.get("factors", str) == "kept"


def test_shrinking_keeps_the_costly_and_the_recent_values(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("time.process_time", lambda: clock[0])

    def costly():
        clock[0] += 1
        return "old"

    cache = Cache(10**9)
    cache.get("costly", costly)
    for number in range(RECENT_ENTRIES + 1):
        cache.get(number, lambda: "old")
    cache.shrink()
    assert [cache.get(key, lambda: "new") for key in ("costly", 0, 1)] == ["old", "new", "old"]
