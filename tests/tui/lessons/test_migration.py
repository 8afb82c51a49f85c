"""Lessons of formats 1 and 2 keep the defaults that they were written with."""

from dataclasses import replace
from pathlib import Path

import pytest

from tui import labs
from tui.core.params import fields
from tui.core.policy import Policy
from tui.core.state import State
from tui.lessons.handout import TriedStep, handout_text
from tui.lessons.reader import parse
from tui.lessons.variants import step_with
from tui.lessons.writer import add_step, one_step_lesson

STEP = '[[steps]]\nlab = "spectrum"\n'


@pytest.fixture(autouse=True)
def changed_defaults(monkeypatch):
    """Pretend that the seed once defaulted to 7, and the number of vertices to 9."""
    known = fields(labs.load("spectrum").params)
    for name, old in {"seed": 7, "n": 9}.items():
        field = known[name]
        monkeypatch.setitem(known, name, replace(field, info=replace(field.info, format_2_default=old)))


def lesson_of(text):
    return parse(text.encode(), "lesson.toml")


@pytest.mark.parametrize(("version", "seed"), [(1, 7), (2, 7), (3, 0)])
def test_an_omitted_parameter_has_the_default_of_its_format(version, seed):
    state = lesson_of(f"format = {version}\n{STEP}pinned = {{}}").steps[0].state
    assert state.params.seed == seed
    assert state.pinned.seed == seed


def test_a_given_parameter_is_kept():
    assert lesson_of(f"format = 2\n{STEP}params.seed = 0").steps[0].state.params.seed == 0


def test_a_varied_parameter_still_comes_from_the_variant():
    lesson = lesson_of(f'format = 2\n{STEP}id = "q"\npinned = {{}}\nvary.seed = [1, 2]')
    assert lesson.steps[0].state.params.seed == 1
    assert step_with(lesson, lesson.steps[0], {"seed": 2}).state.pinned.seed == 2


def test_a_step_added_to_an_old_lesson_keeps_its_meaning(tmp_path):
    path = tmp_path / "old.toml"
    path.write_text(f"format = 2\n{STEP}")
    state = State("spectrum", labs.load("spectrum").params.parse({}))
    add_step(str(path), state, "", Policy())
    old, new = lesson_of(path.read_text()).steps
    assert old.state.params.seed == 7
    assert new.state == State("spectrum", state.params, view="values")


@pytest.mark.parametrize(("lab", "first_view"), [("spectrum", "values"), ("smooth", "risk")])
def test_an_old_step_without_a_view_still_draws_the_graph(lab, first_view):
    def view_in(version):
        state = lesson_of(f'format = {version}\n[[steps]]\nlab = "{lab}"\ntext = "Look."').steps[0].state
        return labs.load(lab).view(state.view, state.params).name

    assert [view_in(version) for version in (1, 2, 3)] == ["graph", "graph", first_view]


def test_the_handout_of_an_old_key_keeps_its_meaning():
    key = lesson_of(f"format = 2\n{STEP}")
    handout = lesson_of(handout_text(key, [TriedStep(key.steps[0], [], [])], Path()))
    assert handout.format == 3
    assert handout.steps[0].state == key.steps[0].state


def test_a_saved_screen_is_format_3_with_its_braces_escaped():
    state = State("spectrum", labs.load("spectrum").params.parse({}))
    lesson = lesson_of(one_step_lesson(state, "Saved", "the set {1, 2}", Path()))
    assert lesson.format == 3
    assert lesson.steps[0].text == "the set {{1, 2}}"
