"""What must hold for each lab on the list, whatever it is."""

import json
import re
import shlex
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.errors import InputError
from engine.limits import Limits
from tui import labs
from tui.charts.model import Chart
from tui.charts.tables import tabulated
from tui.charts.terminal import TerminalStyle, draw
from tui.cli.arguments import parse_request
from tui.core import datasets, editing
from tui.core.command_line import state_command
from tui.core.context import Context
from tui.core.params import fields
from tui.core.policy import Policy
from tui.core.state import State
from tui.export.json_csv import result_pieces
from tui.lessons.state_tables import state_from_table
from tui.lessons.writer import one_step_lesson
from tui.workspace.scene import result_and_scene

# A guest cannot download, and these limits turn the slowest settings into refusals.
SMALL = Policy(
    guest=True,
    limits=Limits(
        cells=2_000_000, work=1e9, repeated_work=5e9, vertices=5000, edges=50_000, whole_spectrum=400
    ),
)
pytestmark = [pytest.mark.parametrize("name", labs.LABS), pytest.mark.usefixtures("few_draws")]


def drawn_views(name, params, context):
    """Check each view, and return how many were drawn. A refusal must name a limit or a parameter."""
    drawn = 0
    for view in labs.load(name).views_for(params):
        try:
            result, scene = result_and_scene(State(name, params, view.name), context)
        except InputError as error:
            assert error.fields or "limit" in str(error) or "class" in str(error), str(error)
            continue
        picture = scene.picture
        assert picture.sentence
        assert "nan" not in picture.sentence.split()
        assert picture.explanation or not picture.panels
        tables = [table for panel in picture.panels if isinstance(panel, Chart) for table in tabulated(panel)]
        for panels in (picture.panels, tables):
            assert bool(draw(panels, 56, 18, TerminalStyle()).rows) == bool(panels)
        if view is labs.load(name).views[0] and result.summary.get("vertices", 0) < 5000:
            assert json.loads("".join(result_pieces("json", name, result)))["lab"] == name
        drawn += bool(picture.panels)
    return drawn


def settings(name):
    """Yield the default parameters, and then the defaults with each named choice in turn."""
    model = labs.load(name).params
    yield model.parse({})
    for field in fields(model).values():
        for choice in field.choices or (field.info.options if field.info.positional else ()):
            if choice != field.default:
                yield model.parse({field.name: choice})


def test_each_parameter_at_both_bounds(name):
    context, everything = Context(SMALL), list(settings(name))
    for field in fields(labs.load(name).params).values():
        base = next((params for params in everything if field.applies(params)), everything[0])
        assert field.info.help.endswith(".")
        if field.kind not in (int, float) or field.info.step is None:
            continue
        drawn = 0
        for bound in (field.info.low, field.info.high):
            assert bound is not None, f"{field.name} is unbounded"
            try:
                params = base.changed(**{field.name: bound})
            except InputError as conflict:
                assert field.name in conflict.fields
            else:
                drawn += drawn_views(name, params, context)
        assert drawn, f"{field.name} is never drawn"


def test_each_choice(name):
    context = Context(Policy(guest=True))
    for params in settings(name):
        is_absent = any(datasets.needs_download(value) for _, value in params)
        assert bool(drawn_views(name, params, context)) != is_absent, params.given()


def test_labels_are_words(name):
    context = Context(Policy(guest=True))
    assert all(len(field.label) <= 15 for field in fields(labs.load(name).params).values())
    for params in settings(name):
        if not any(datasets.needs_download(value) for _, value in params):
            result = labs.load(name).run(params, context)
            columns = [column for table in result.tables for column in result.table(table)]
            labels = map(result.label, [*result.summary, *result.tables, *columns])
            assert [label for label in labels if re.search(r"_|[a-z]2$", label)] == []


def random_walk_of_params(params, rng):
    known = list(fields(type(params)).values())
    for _ in range(12):
        field = known[rng.integers(len(known))]
        if field.applies(params):
            value = editing.step_value(field, getattr(params, field.name), int(rng.choice([-1, 1])))
            assert (
                params.parse_one(field.name, editing.parse_input(field, editing.input_text(field, value)))
                == value
            )
            try:
                params = params.changed(**{field.name: value})
            except InputError:
                continue
    return params


def applicable_values(params):
    return {name: value for name, value in params if fields(type(params))[name].applies(params)}


def test_a_state_survives_its_command_and_its_lesson(name):
    lab, rng = labs.load(name), np.random.default_rng(0)
    for _ in range(25):
        params = random_walk_of_params(lab.params.parse({}), rng)
        view = rng.choice([view.name for view in lab.views_for(params)])
        state = State(name, params, str(view), float(rng.normal()), "log", random_walk_of_params(params, rng))
        (step,) = tomllib.loads(one_step_lesson(state, "title", "text", Path()))["steps"]
        assert state_from_table(step) == state
        again = parse_request(shlex.split(state_command(state))[1:], SMALL, headless=False)[0].state
        assert (applicable_values(again.params), applicable_values(again.pinned)) == (
            applicable_values(params),
            applicable_values(state.pinned),
        )
        assert replace(again, params=params, pinned=state.pinned) == state


def test_the_cursor_and_the_view_repeat_no_computation(name, monkeypatch):
    class Counting(Context):
        def cached(self, key, compute):
            def counted():
                computed.append(key)
                return compute()

            return super().cached(key, counted)

    def run(params, context):
        runs.append(params)
        return lab.run(params, context)

    computed, runs, context, lab = [], [], Counting(), labs.load(name)
    monkeypatch.setattr(labs, "load", lambda name: replace(lab, run=run))
    params = lab.params.parse({})
    for cursor in (None, 1, 3, None):
        for view in lab.views_for(params):
            result_and_scene(State(name, params, view.name, cursor), context)
    assert len(runs) == 1
    assert len(computed) == len(set(computed))
