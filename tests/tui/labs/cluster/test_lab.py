import math
import re

import networkx as nx
import numpy as np
import pytest

import graphs
from tests.tui.labs.graph.support import picture, run, screen
from tui import labs
from tui.core.context import Context
from tui.core.params import fields


def test_the_example_in_two():
    result = run("cluster", graph="example", clusters=2)
    second = np.linalg.eigvalsh(
        nx.normalized_laplacian_matrix(result.data.loaded.graph.to_networkx()).toarray()
    )[1]
    assert list(result.table("vertices")["vertex"]) == list("123456")
    assert list(result.table("vertices")["cluster"]) == [1, 1, 2, 2, 1, 2]
    for laplacian in ("normalized", "combinatorial"):
        summary = run("cluster", graph="example", clusters=2, laplacian=laplacian).summary
        names = ("cut_edges", "conductance", "cheeger_lower", "cheeger_upper")
        assert [summary[name] for name in names] == pytest.approx(
            [2, 1 / 3, second / 2, math.sqrt(2 * second)]
        )


def test_a_square_grid_has_no_one_answer():
    result = run("cluster", graph="grid", n=4, clusters=2)
    assert result.summary["cut_edges"] == 4
    assert any("not unique" in note and "eigenvalue 2 is double" in note for note in result.notes)


@pytest.mark.parametrize(
    ("values", "unique"),
    [
        ({"graph": "path", "n": 6, "clusters": 2}, True),
        ({"graph": "path", "n": 7, "clusters": 2}, False),
        ({"graph": "ring", "n": 9, "clusters": 3}, False),
        ({"graph": "planted"}, True),
    ],
)
def test_symmetry_that_leaves_a_choice_is_noted(values, unique):
    assert any("not unique" in note for note in run("cluster", **values).notes) != unique


def test_more_components_than_clusters():
    result = run("cluster", edges="1-2-3 4-5 6", clusters=2)
    assert [result.summary[name] for name in ("cut_edges", "conductance", "cheeger_upper")] == [0, 0, 0]
    assert any("not unique" in note for note in result.notes)


def test_the_order_of_lines_changes_no_cluster(tmp_path):
    edges, tables = list(nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 6)).edges), []
    for name, lines in (("a.txt", edges), ("b.txt", [edge[::-1] for edge in reversed(edges)])):
        (tmp_path / name).write_text("".join(f"{u} {v}\n" for u, v in lines))
        results = [run("cluster", graph=str(tmp_path / name), clusters=k) for k in (2, 5)]
        tables.append([list(result.table("vertices")["cluster"]) for result in results])
    assert tables[0] == tables[1]


def test_many_cut_edges_are_left_out_of_the_drawing_and_the_sentence_says_so():
    values = {"graph": "planted", "q": 0.2, "p": 0.9}
    drawn, summary = picture("cluster", "graph", **values), run("cluster", **values).summary
    assert len(drawn.panels[0].layers[0].edges) == summary["edges"] - summary["cut_edges"]
    assert drawn.sentence.endswith("Cut edges are not drawn.")


@pytest.mark.parametrize("laplacian", ["normalized", "combinatorial", "random-walk"])
def test_a_rings_spectrum_suggests_no_number_of_clusters(laplacian):
    values = {"graph": "ring", "n": 30, "laplacian": laplacian}
    result = run("cluster", **values)
    assert not result.summary["clear_gap"]
    assert result.summary["modularity"] == pytest.approx(max(1 - k / 30 - 1 / k for k in (5, 6)))
    assert any("No eigengap up to K = 29 stands out" in note for note in result.notes)
    assert "suggests no number" in picture("cluster", "gap", **values).sentence


@pytest.mark.parametrize("clusters", [None, 3])
def test_a_gap_past_15_is_found_and_drawn(clusters):
    values = {"groups": 20, "n": 20, "p": 0.9, "q": 0.001, "clusters": clusters}
    summary = run("cluster", **values).summary
    assert (summary["clear_gap"], summary["clusters"]) == (True, clusters or 20)
    rule, *_, rest = picture("cluster", "gap", **values).panels[0].layers
    assert rule.value == 20.5 < rest.at[-1]


def test_only_an_exact_zero_has_no_bar():
    for values, zeros in (({}, 1), ({"q": 0}, 3), ({"graph": "barbell", "add": "12-13:1e-9"}, 1)):
        foot = next(
            row for row in screen(picture("cluster", "gap", **values)) if row.lstrip().startswith("0┤")
        )
        bars = re.findall("[▁-█]+", foot)
        assert (foot.count("×"), len(bars)) == (zeros, 16 - zeros)


def test_the_best_cut_is_drawn_above_its_lower_bound():
    rows = screen(picture("cluster", "sweep"))
    best, bound = (max(index for index, row in enumerate(rows) if symbol in row) for symbol in "◆╌")
    assert best < bound


def test_the_largest_component_is_offered_only_where_it_can_be_swept():
    assert picture("cluster", "sweep", q=0).try_instead == {"largest_component": True}
    for values in ({"graph": "barbell", "remove": "12-13"}, {"edges": "1 2"}):
        assert not picture("cluster", "sweep", **values).try_instead
        assert not any("largest_component" in note for note in run("cluster", **values).notes)


def test_agreement_with_an_attribute():
    summary = run("cluster").summary
    assert (summary["clusters"], summary["attribute"], summary["adjusted_rand"]) == (3, "group", 1)
    assert picture("cluster", "agreement").panels[0].table["2"] == ["", 12, ""]


@pytest.mark.parametrize("seed", range(3))
def test_football_conferences(public_data, seed):
    summary = run("cluster", graph=str(public_data / "graphs/football.gml"), clusters=12, seed=seed).summary
    assert (summary["attribute"], summary["adjusted_rand"]) == ("value", pytest.approx(0.897, abs=5e-4))


@pytest.mark.parametrize(
    "values", [{}, {"clusters": 2}, {"clusters": 6, "seed": 3}, {"clusters": 4, "laplacian": "combinatorial"}]
)
def test_the_library_gives_the_labs_clusters(values):
    g = nx.les_miserables_graph()
    table = run("cluster", graph="lesmis", **values).table("vertices")
    expected = dict(zip(table["vertex"], table["cluster"], strict=True))
    assert dict(zip(g, graphs.cluster(g, **values).assignment, strict=True)) == expected


def test_a_sweep_that_misses_the_best_cut_says_so():
    result = run("cluster", graph="random", n=10, p=0.4, seed=3, clusters=2)
    assert result.summary["best_conductance"] < result.summary["conductance"]
    assert any("misses the best cut" in note for note in result.notes)
    assert not any("cut" in note for note in run("cluster", graph="example", clusters=2).notes)


def test_the_attribute_is_put_aside_with_its_graph():
    declared = fields(labs.load("cluster").params)
    assert all("attribute" in declared[name].info.dependents for name in ("graph", "edges"))


def test_the_views_of_a_barbell_single_out_its_bridge():
    values = {"graph": "barbell", "n": 4}
    assert picture("cluster", "graph", **values).panels[0].layers[0].marked.tolist() == [[3, 4]]
    readout = picture("cluster", "sweep", **values).readout
    assert (readout["cut after"], readout["conductance"]) == ("4 of 8", pytest.approx(1 / 13))


@pytest.mark.parametrize(
    "values", [{"graph": "lesmis", "clusters": 4}, {"graph": "karate", "regularize": True}]
)
def test_modularity_and_the_bridges_are_networkxs(values):
    result = run("cluster", **values)
    g = result.data.loaded.graph.to_networkx()
    cluster = dict(zip(*result.table("vertices").values(), strict=True))
    assert result.summary["modularity"] == pytest.approx(
        nx.community.modularity(g, nx.utils.groups(cluster).values())
    )
    cut = g.edge_subgraph((u, v) for u, v in g.edges if cluster[u] != cluster[v])
    bridges = list(zip(*result.table("bridges").values(), strict=True))
    assert set(bridges) == {(u, cluster[u], weight) for u, weight in cut.degree(weight="weight")}
    edges = list(zip(*result.table("cut").values(), strict=True))
    assert len({(u, v) for u, v, _ in edges}) == len(edges) == cut.size()
    assert all(cut[u][v].get("weight", 1) == weight for u, v, weight in edges)
    for rows in (bridges, edges):
        assert [row[2] for row in rows] == sorted((row[2] for row in rows), reverse=True)


def test_a_lopsided_result_names_the_remedy_which_works():
    values = {"n": 100, "groups": 2, "p": 0.3, "q": 0.05, "add": "1-a-b-c-d-e-f-g-h", "clusters": 2}
    drawn = picture("cluster", "graph", **values, regularize=False)
    assert "holds 200 of 208 vertices" in drawn.sentence
    assert "regularize" in drawn.sentence
    assert drawn.sentence in run("cluster", **values, regularize=False).notes
    summary = run("cluster", **values, **drawn.try_instead).summary
    assert summary["adjusted_rand"] == 1
    assert "cheeger_upper" not in summary


@pytest.mark.parametrize("view", ["fiedler", "sweep"])
@pytest.mark.parametrize("choice", [{}, {"clusters": 2}, {"clusters": 5, "regularize": True}], ids=str)
def test_the_sweeps_views_show_the_textbook_cut_whatever_was_chosen(view, choice):
    values = {"graph": "karate", "add": "25-a-b-c-d-e-f-g-h", **choice}
    assert run("cluster", **values).summary["regularized"]
    assert picture("cluster", view, **values).readout["conductance"] == pytest.approx(1 / 15)


def test_clusters_that_only_number_as_many_as_the_components_are_not_called_so():
    values = {"graph": "barbell", "n": 30, "add": "lone", "clusters": 2}
    assert picture("cluster", "graph", **values).sentence.endswith("with 1 of 871 edges cut.")


@pytest.mark.parametrize("view", ["graph", "modularity"])
@pytest.mark.parametrize(
    ("values", "phrase"),
    [
        ({"graph": "random", "n": 60, "p": 0.1}, "Chance gives about as much"),
        ({"graph": "ring", "n": 30}, "could lie anywhere"),
        ({"graph": "grid"}, "could lie anywhere"),
    ],
)
def test_the_sentence_doubts_clusters_that_are_no_communities(view, values, phrase):
    assert phrase in picture("cluster", view, **values).sentence


@pytest.mark.parametrize("values", [{}, {"clusters": 7}, {"regularize": False}], ids=str)
def test_each_point_of_the_modularity_curves_is_what_those_flags_give(values):
    layers = {
        layer.label: layer
        for layer in picture("cluster", "modularity", graph="karate", **values).panels[0].layers
    }
    for name, regularize in (("plain", False), ("regularised", True)):
        ks = layers[name].x
        expected = [
            run("cluster", graph="karate", clusters=k, regularize=regularize).summary["modularity"]
            for k in ks
        ]
        assert layers[name].y == pytest.approx(expected)


def test_the_modularity_cursor_rests_on_the_k_in_use():
    assert picture("cluster", "modularity", graph="lesmis", clusters=9).readout["clusters K"] == 9


def test_the_modularity_cursor_offers_its_k():
    assert picture("cluster", "modularity", cursor=0, graph="lesmis").try_instead == {"clusters": 2}


def test_the_search_offers_estimates_that_every_view_can_draw():
    estimates = []

    class Eager(Context):
        def estimate(self, compute, slow=False):
            estimates.append(compute())

    run("cluster", Eager(), graph="lesmis")
    first = estimates[0]
    assert first.summary["clusters"] == 2
    assert all(
        view.draw(first, 0, Context()).sentence for view in labs.load("cluster").views_for(first.params)
    )


def test_cheegers_bounds_hold_with_tiny_components_and_a_note_says_where_they_went():
    values = {"graph": "barbell", "n": 30, "add": "59-60:2 lone", "clusters": 2}
    result = run("cluster", **values)
    summary = result.summary
    assert (summary["components"], summary["cut_edges"]) == (2, 1)
    assert 0 < summary["cheeger_lower"] <= summary["conductance"] <= summary["cheeger_upper"]
    assert any("1 tiny component, with 1 vertex in all, in cluster 2" in note for note in result.notes)
    assert picture("cluster", "sweep", **values).readout["cut after"] == "30 of 60"


@pytest.mark.parametrize(
    ("values", "corrected"),
    [({}, False), ({"graph": "karate", "clusters": 4}, False), ({"graph": "karate"}, True)],
    ids=str,
)
def test_a_result_says_whether_k_left_the_eigengaps_rule(values, corrected):
    assert run("cluster", **values).corrected == corrected


def test_a_sample_of_edges_is_counted_among_the_uncut_ones_if_no_cut_edge_is_drawn():
    values = {"graph": "planted", "n": 40, "q": 0.05, "clusters": 3}
    summary = run("cluster", **values).summary
    uncut = summary["edges"] - summary["cut_edges"]
    assert f" of {uncut:,} uncut edges drawn" in screen(picture("cluster", "graph", **values))[-1]


def test_the_cut_beside_the_sweep_follows_the_cursor_and_leaves_out_a_tiny_component():
    result = run("cluster", edges=" ".join(["1", *(f"{i}-{i + 1}" for i in range(2, 61))]), clusters=2)
    (drawing,) = labs.load("cluster").view("sweep", result.params).companion.draw(result, 9, Context()).layers
    low_side = [int(name) for name, side in zip(drawing.names, drawing.groups, strict=True) if side == 0]
    assert low_side in (list(range(2, 12)), list(range(52, 62)))
    assert np.bincount(drawing.groups).tolist() == [10, 50, 1]
    assert drawing.groups[0] == 2
    assert len(drawing.marked) == 1
