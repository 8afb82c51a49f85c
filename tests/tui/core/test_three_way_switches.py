"""A switch whose default leaves the choice to the data: in the panel, flags, commands and lessons."""

import pytest

from tui import labs
from tui.cli.flags import lab_parser
from tui.core import editing
from tui.core.command_line import parse_pin, state_arguments
from tui.core.params import fields
from tui.core.state import State
from tui.lessons.reader import parse

LAB = labs.load("cluster")
FIELD = fields(LAB.params)["standardize"]
VALUES = [None, True, False]


def moons(value):
    return LAB.params.parse({"graph": "moons", "standardize": value})


def test_the_arrows_go_round_all_three_values():
    assert [editing.step_value(FIELD, value, 1) for value in VALUES] == [True, False, None]


def test_the_panel_names_all_three_values():
    assert [editing.display_text(FIELD, value) for value in VALUES] == ["auto", "yes", "no"]


@pytest.mark.parametrize("value", VALUES)
def test_a_saved_command_gives_the_value_back(value):
    _, *flags = state_arguments(State("cluster", moons(value)))
    assert vars(lab_parser(LAB, headless=True).parse_args(flags)).get("standardize") is value


@pytest.mark.parametrize("value", VALUES)
def test_a_pinned_value_comes_back(value):
    other = moons(not value)
    pin = state_arguments(State("cluster", other, pinned=moons(value)))[-1]
    assert parse_pin(other, [pin]).standardize is value


def test_a_lesson_may_spell_out_auto():
    assert moons("auto").standardize is None


@pytest.mark.parametrize("name", ["standardize", "regularize"])
@pytest.mark.parametrize(("version", "expected"), [(1, False), (2, False), (3, None)])
def test_a_stored_lesson_keeps_the_default_of_its_format(name, version, expected):
    text = (
        f'format = {version}\ntitle = "Moons"\n[[steps]]\nlab = "cluster"\nparams = {{ graph = "moons" }}\n'
    )
    assert getattr(parse(text.encode(), "moons.toml").steps[0].state.params, name) is expected
