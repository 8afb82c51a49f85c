"""What goes with the user between labs, and what the arrow keys step through."""

import pytest

from tui.cli.arguments import parse_request
from tui.core import datasets
from tui.core.command_line import state_command
from tui.core.context import Context
from tui.core.params import fields
from tui.core.policy import Policy
from tui.workspace.scene import result_and_scene
from tui.workspace.workspace import Workspace


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.csv", "g.txt", "k.py"):
        (tmp_path / name).touch()


def open_workspace(*words):
    request, _ = parse_request(words, Policy(), headless=False)
    return Workspace(request)


def field(workspace, name):
    return fields(workspace.lab.params)[name]


def in_lab(workspace, lab):
    workspace.visit(lab)
    return state_command(workspace.state).removeprefix(f"eigenlab {lab}").strip()


def round_trip(workspace, name, direction):
    """Every state that stepping passes through, until it is back at the first."""
    states = [workspace.state]
    for _ in range(40):
        workspace.step_value(field(workspace, name), direction)
        if workspace.state == states[0]:
            return [getattr(state.params, name) for state in states]
        states.append(workspace.state)
    pytest.fail("stepping never came back")


def test_each_lab_keeps_its_default_graph_until_one_is_chosen():
    workspace = open_workspace("cluster")
    workspace.reseed()
    workspace.step_value(field(workspace, "clusters"), 1)
    assert (in_lab(workspace, "spectrum"), in_lab(workspace, "smooth")) == ("", "")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("spectrum ring --n 9 --remove 1-2", {"graph": "ring", "n": 9, "remove": "1-2"}),
        ("smooth g.txt --no-weights", {"graph": "g.txt", "weights": False}),
        ("cluster --q 0.1 --seed 4", {"graph": "planted", "q": 0.1, "seed": 4}),
        ("spectrum --edges 1-2", {"edges": "1-2"}),
        ("smooth --add 1,1-3,3", {"graph": "grid", "n": 8, "add": "1,1-3,3"}),
    ],
)
def test_a_chosen_graph_goes_to_the_other_labs(words, expected):
    workspace = open_workspace(*words.split())
    for lab in ("fit", "spectrum", "cluster", "tradeoff", "smooth"):
        workspace.visit(lab)
        values = dict(workspace.state.params)
        if "graph" in values:
            assert {name: values[name] for name in expected} == expected
        else:
            assert workspace.state.params.given() == {}


def test_graph_edits_and_undo_are_shared_between_labs_but_other_settings_are_not():
    workspace = open_workspace("cluster", "karate", "--attribute", "club", "--clusters", "2")
    workspace.visit("spectrum")
    workspace.type_value(field(workspace, "remove"), "1-2")
    workspace.visit("cluster")
    assert workspace.state.params.given() == {
        "graph": "karate",
        "remove": "1-2",
        "clusters": 2,
        "attribute": "club",
    }
    workspace.visit("spectrum")
    workspace.undo()
    assert in_lab(workspace, "smooth").startswith("karate")
    assert not workspace.state.params.remove
    workspace.set_value(field(workspace, "graph"), "ring")
    workspace.visit("cluster")
    assert (workspace.state.params.graph, workspace.state.params.attribute) == ("ring", "")


def test_a_lessons_graph_is_neither_shared_with_other_labs_nor_replaced():
    workspace = open_workspace("cluster", "karate")
    lesson_state = open_workspace("spectrum", "path").state
    workspace.adopt(lesson_state)
    assert in_lab(workspace, "smooth").startswith("karate")
    assert in_lab(workspace, "spectrum") == "path"


@pytest.mark.parametrize("direction", [-1, 1])
@pytest.mark.parametrize(
    ("words", "name", "own"),
    [
        ("fit mine.csv --target y --drop id", "data", "mine.csv"),
        ("fit --kernel k.py:k linear", "kernel", ("k.py:k", "linear")),
        ("spectrum g.txt --columns 2 3 --add a-b", "graph", "g.txt"),
        ("spectrum --edges 1-2 --add 2-3", "graph", "example"),
    ],
)
def test_stepping_returns_to_the_users_own_value_with_its_dependent_parameters(words, name, own, direction):
    values = round_trip(open_workspace(*words.split()), name, direction)
    assert values[0] == own
    assert len(set(values)) == len(values) > 1


def test_other_data_starts_without_the_users_target():
    workspace = open_workspace("fit", "mine.csv", "--target", "y")
    workspace.step_value(field(workspace, "data"), 1)
    assert workspace.state.params.given() == {}


def test_a_mistyped_file_does_not_stay_among_the_choices():
    workspace = open_workspace("fit")
    for name in ("mine.csv", "mien.csv", "diabetes"):
        workspace.type_value(field(workspace, "data"), name)
    assert round_trip(workspace, "data", 1) == ["diabetes", "mine.csv"]


def test_no_arrow_reaches_a_data_set_that_is_not_downloaded(monkeypatch):
    assert not set(round_trip(open_workspace("spectrum"), "graph", 1)) & set(datasets.DATASETS)
    assert round_trip(open_workspace("fit"), "data", 1) == ["diabetes"]
    monkeypatch.setattr(datasets, "present", lambda name: True)
    assert round_trip(open_workspace("fit"), "data", 1) == ["diabetes", "energy"]


def test_going_back_from_the_first_step_stays_there():
    workspace = open_workspace("bias-variance")
    first = workspace.state
    workspace.previous_step()
    assert (workspace.lesson.index, workspace.state) == (0, first)


def test_the_cursor_stops_at_both_ends():
    workspace = open_workspace("tradeoff", "--model", "poly", "--max-degree", "6")
    workspace.accept_scene(workspace.state, result_and_scene(workspace.state, Context())[1])
    workspace.move_cursor(10)
    assert workspace.state.cursor == 6
    workspace.move_cursor(-10)
    assert workspace.state.cursor == 0


def test_a_cached_result_is_not_used_once_its_file_has_changed(tmp_path):
    state, context = open_workspace("spectrum", "g.txt").state, Context()
    for edges, vertices in (("a b\n", 2), ("a b\nb c\n", 3)):
        (tmp_path / "g.txt").write_text(edges)
        assert result_and_scene(state, context)[0].summary["vertices"] == vertices
