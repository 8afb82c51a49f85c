"""What the arrow keys do to a number."""

import pytest

from tui.core import editing
from tui.core.params import fields
from tui.labs import load

TRADEOFF = fields(load("tradeoff").params)


def walk(name, start, direction, count):
    values = [start]
    for _ in range(count):
        values.append(editing.step_value(TRADEOFF[name], values[-1], direction))
    return values


def test_a_size_walks_through_round_numbers_both_ways():
    sizes = [8, 9, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120]
    assert walk("n", 8, 1, 13) == sizes
    assert walk("n", 120, -1, 13) == sizes[::-1]


@pytest.mark.parametrize(("direction", "expected"), [(1, 40), (-1, 30)])
def test_a_typed_size_goes_to_its_round_neighbour(direction, expected):
    assert walk("n", 37, direction, 1)[-1] == expected


def test_fixed_steps_stay_short_decimals_and_stop_at_the_bound():
    assert walk("sigma", 0.1, 1, 2) == [0.1, 0.2, 0.3]
    assert walk("sigma", 0.15, -1, 3) == [0.15, 0.05, 0, 0]
