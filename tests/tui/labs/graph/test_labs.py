import itertools
import pickle

import networkx as nx
import numpy as np
import pytest

from engine.errors import InputError
from engine.limits import Limits
from graphs.generators import FAMILIES
from tests.tui.labs.graph.support import picture, run
from tui import labs
from tui.core.context import Context
from tui.core.messages import with_flags
from tui.core.policy import Policy
from tui.labs.graph.params import NAMED_GRAPHS

SETTINGS = [
    *({"graph": name} for name in [*FAMILIES, "karate", "lesmis", "florentine"]),
    *(
        {"graph": name, "n": n, "k": n - 1}
        for name in ("path", "star", "hypercube", "barbell")
        for n in (1, 2)
    ),
    {"graph": "random", "p": 0, "n": 20},
    {"graph": "ring", "remove": "1-2 5", "add": "1-x:0.5", "layout": "spectral"},
    {"graph": "barbell", "n": 4, "remove": "4-5"},
    {"edges": "1-2 3", "layout": "natural"},
    {"edges": "1-2", "remove": "1"},
]


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("values", SETTINGS, ids=lambda values: " ".join(map(str, values.values())))
@pytest.mark.parametrize("name", ["spectrum", "cluster", "smooth"])
def test_every_view_of_every_kind_of_graph(name, values, laplacian):
    context = Context()
    result = run(name, context, laplacian=laplacian, **values)
    for table in result.tables:
        assert len({len(column) for column in result.table(table).values()}) == 1
    for view in labs.load(name).views_for(result.params):
        axis = view.cursor_axis and view.cursor_axis(result)
        for cursor in {0, axis.default_index, len(axis.values) - 1} if axis else {0}:
            drawn = pickle.loads(pickle.dumps(view.draw(result, cursor, context)))
            assert 0 < len(drawn.sentence) <= 150
            assert drawn.explanation or not drawn.panels


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("spectrum", {"graph": "ring", "n": 2}, "A ring needs 3 vertices"),
        ("spectrum", {"graph": "rnig"}, "Did you mean ring"),
        ("spectrum", {"graph": "ring", "edges": "1-2"}, "graph ring and edges"),
        ("spectrum", {"graph": "hypercube", "k": 30, "add": "0-1"}, "the limit is"),
        ("spectrum", {"graph": "tree", "k": 15, "count": 60_000}, "the limit is"),
        ("cluster", {"graph": "example", "clusters": 7}, "only 6 vertices"),
        ("cluster", {"graph": "karate", "attribute": "age"}, "Choose from: club"),
        ("cluster", {"graph": "complete", "n": 100_000}, "the limit is"),
        ("smooth", {"graph": "grid", "n": 1500}, "the limit is 2,000,000"),
        ("smooth", {"s_min": 3, "s_max": 1}, "s[-_]min"),
    ],
)
def test_refusals(name, values, cause):
    with pytest.raises(InputError, match=cause):
        run(name, **values)


@pytest.mark.parametrize("name", ["spectrum", "cluster", "smooth"])
def test_weights_get_one_note(name, tmp_path):
    (tmp_path / "w.txt").write_text("a b 2\nb c 3\n")
    for graph, times in (("lesmis", 1), (str(tmp_path / "w.txt"), 1), ("karate", 0)):
        assert sum("--no-weights" in with_flags(note) for note in run(name, graph=graph).notes) == times


def test_a_classrooms_lower_limits_hold():
    context = Context(Policy(limits=Limits(vertices=100, edges=200, whole_spectrum=50)))
    for name, values in [
        ("spectrum", {"graph": "path", "n": 101}),
        ("spectrum", {"graph": "random", "n": 90}),
        ("spectrum", {"graph": "barbell", "n": 20}),
        ("smooth", {"graph": "path", "n": 101}),
    ]:
        with pytest.raises(InputError, match="the limit is"):
            run(name, context, **values)


def test_an_edit_leaves_the_vertices_in_place():
    old, new = (
        picture("spectrum", "graph", graph="karate", remove=text).panels[0].layers[0] for text in ("", "0-1")
    )
    assert np.array_equal(old.positions, new.positions)
    assert len(new.edges) == len(old.edges) - 1


@pytest.mark.parametrize(
    ("name", "n", "labelled"), [("spectrum", 3, True), ("cluster", 10, False), ("smooth", 3, False)]
)
def test_a_drawing_has_its_names_even_where_they_are_not_drawn(name, n, labelled):
    layer = picture(name, "graph", graph="grid", n=n).panels[0].layers[0]
    assert (layer.names[-1], layer.labelled) == (f"{n},{n}", labelled)


def test_labels_with_commas_are_listed_apart():
    assert picture("spectrum", "matrices", graph="grid", n=1, width=2).panels[0].lines[0] == "V = {1,1; 1,2}"
    assert picture("cluster", "members", edges='"a,b"-c', clusters=1).panels[0].lines == ["a,b; c"]


@pytest.mark.parametrize("name", ["karate", "lesmis", "florentine"])
def test_a_description_states_the_true_size(name):
    assert str(run("spectrum", graph=name).summary["vertices"]) in NAMED_GRAPHS[name].split()


def parsed(name, **values):
    return labs.load(name).params.parse(values)


@pytest.mark.parametrize(
    "values",
    [
        {"graph": "planted", "n": 7, "groups": 2, "p": 0.3, "q": 0.1, "seed": 5, "largest_component": True},
        {"graph": "grid", "n": 3, "width": 5, "remove": "1,1", "add": "1,2-3,3:2"},
        {"graph": "tree", "k": 2},
        {"edges": "a-b:2 b-c", "weights": False},
    ],
)
def test_the_shared_values_name_the_same_graph_in_every_lab(values):
    expected = run("spectrum", **values).data.loaded.graph.to_networkx()
    shared = parsed("spectrum", **values).shared()
    for name in ("cluster", "smooth"):
        result = run(name, **{key: value for key, value in shared.items() if value is not None})
        assert nx.utils.graphs_equal(result.data.loaded.graph.to_networkx(), expected)
        assert result.params.shared() == shared


def test_a_seed_that_draws_no_graph_is_not_shared():
    assert parsed("smooth", seed=3).shared()["seed"] is None


@pytest.mark.parametrize("name", ["spectrum", "cluster", "smooth"])
def test_a_cache_changes_no_result(name):
    changes = [
        {},
        {"laplacian": "combinatorial"},
        {"laplacian": "normalized"},
        {"weights": False},
        {"remove": "Napoleon-Myriel"},
        {"graph": "florentine"},
        {"graph": "ring"},
        {"graph": "ring", "n": 9},
        {"graph": "ring", "n": 9, "seed": 1},
        {"graph": "ring", "n": 9, "seed": 2},
        {"graph": "random", "p": 0.1},
        {"graph": "random", "p": 0.1, "largest_component": True},
    ]
    own = {
        "spectrum": [{"count": 3}, {}],
        "cluster": [{"clusters": 2}, {"clusters": 3}],
        "smooth": [{}, {"signal": "step"}],
    }[name]
    context = Context()
    for change, extra in itertools.product(changes, own):
        values = {"graph": "lesmis", **change, **extra}
        cached = run(name, context, **values)
        fresh = run(name, **values)
        assert cached.summary == pytest.approx(fresh.summary)
        for table in fresh.tables:
            np.testing.assert_equal(cached.table(table), fresh.table(table))


@pytest.mark.parametrize("name", ["spectrum", "cluster", "smooth"])
def test_every_name_in_a_result_reads_as_words(name):
    values = {"clusters": 2} if name == "cluster" else {}
    result = run(name, graph="planted", n=4, add="1-12:2", **values)
    columns = [column for table in result.tables for column in result.table(table)]
    for key in [*result.summary, *result.tables, *columns]:
        assert not set(result.label(key)) & set("_0123456789"), key


def test_removing_a_vertex_leaves_the_others_in_place():
    old, new = (
        picture("spectrum", "graph", graph="ring", remove=text).panels[0].layers[0] for text in ("", "3")
    )
    assert np.array_equal(new.positions, np.delete(old.positions, 2, axis=0))


def test_the_spectral_drawing_follows_the_laplacian():
    context = Context()
    for laplacian in ("combinatorial", "normalized"):
        result = run("spectrum", context, layout="spectral", laplacian=laplacian)
        layer = (
            labs.load("spectrum").view("graph", result.params).draw(result, 0, context).panels[0].layers[0]
        )
        assert layer.positions == pytest.approx(result.data.spectrum.vectors[:, 1:3])
