import networkx as nx
import numpy as np
import pytest

import graphs
from engine.errors import InputError
from tests.tui.labs.graph.support import picture, run

WALK = {"laplacian": "random-walk"}
GRAPHS = [
    *({"graph": name, "n": 5} for name in ("example", "path", "ring", "star", "complete", "grid", "torus")),
    {"graph": "path", "n": 1},
    {"graph": "hypercube", "k": 3},
    {"graph": "lesmis"},
    {"edges": "1-2:3 2-3 4 5-6-7-5 7-8:0.1"},
    {"graph": "tree", "k": 9, "count": 6},
]


def walk_matrix(graph):
    adjacency = nx.to_numpy_array(graph.to_networkx())
    degrees = adjacency.sum(axis=1)
    return np.diag(degrees > 0) - adjacency / np.where(degrees > 0, degrees, 1)[:, None]


@pytest.mark.parametrize("values", GRAPHS, ids=str)
def test_the_tables_hold_eigenpairs_of_the_random_walk_matrix(values):
    result = run("spectrum", **values, **WALK)
    matrix = walk_matrix(result.data.loaded.graph)
    eigenvalues = np.repeat(*result.table("spectrum").values())
    if "count" not in values:
        assert eigenvalues == pytest.approx(np.sort(np.linalg.eigvals(matrix).real), abs=1e-9)
    vectors = np.column_stack(list(result.table("vectors").values())[2:])
    assert matrix @ vectors == pytest.approx(vectors * eigenvalues[:10], abs=1e-7)
    assert np.linalg.norm(vectors, axis=0) == pytest.approx(1)
    assert np.linalg.matrix_rank(vectors) == vectors.shape[1]


def test_the_views_draw_the_walks_eigenvector_and_give_its_formula():
    values = {"graph": "path", "n": 7, **WALK}
    expected = np.cos(np.pi * 2 * np.arange(7) / 6)
    drawn = picture("spectrum", "graph", 2, **values).panels[0].layers[0].values
    assert drawn == pytest.approx(expected / np.linalg.norm(expected))
    assert "v(u) ∝ cos(π·2·(u − 1)/6)" in picture("spectrum", "wave", 2, **values).explanation.formula
    assert picture("spectrum", "graph", 0, **values).sentence.startswith("v₁ is constant:")
    assert "I − D⁻¹A" in picture("spectrum", "values", **values).explanation.what


def test_a_family_too_large_to_build_has_its_wave():
    drawn = picture("spectrum", "wave", 0, graph="complete", n=100_000, **WALK)
    assert drawn.panels[0].layers[1].y == pytest.approx(100_000**-0.5)


@pytest.mark.parametrize(
    ("edges", "last_row", "claim"),
    [
        ("1-2 2-3 1-3:3", [-0.75, -0.25, 1], "not symmetric"),
        ("1-2-3-1", [-0.5, -0.5, 1], "is symmetric here"),
        ("1-2 3", [0, 0, 0], "no edge keeps its row of zeros"),
    ],
)
def test_the_matrix_is_written_out(edges, last_row, claim):
    drawn = picture("spectrum", "matrices", edges=edges, **WALK)
    assert drawn.panels[-1].title == "I − D⁻¹A"
    assert [column[-1] for column in drawn.panels[-1].table.values()][1:] == last_row
    assert claim in drawn.sentence


def test_the_heat_map_is_of_the_walks_matrix():
    drawn = picture("spectrum", "matrices", graph="lesmis", **WALK).panels[0].layers[0]
    assert drawn.values == pytest.approx(walk_matrix(run("spectrum", graph="lesmis").data.loaded.graph))


def test_smoothing_refuses_it_with_the_reason():
    with pytest.raises(InputError, match="not symmetric") as refusal:
        run("smooth", laplacian="Random-Walk")
    assert refusal.value.fields == ("laplacian",)
    with pytest.raises(InputError, match="not symmetric"):
        graphs.smooth(graphs.path(2), [1, 2], 1, **WALK)
