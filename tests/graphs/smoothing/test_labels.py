"""Values that are given by vertex, as a mapping or a pandas Series."""

import networkx as nx
import pytest

import graphs
from engine.errors import InputError

pd = pytest.importorskip("pandas")


@pytest.mark.parametrize(
    "values",
    [
        {"c": 5, "a": 1},
        {"c": 5, "b": None, "a": 1},
        pd.Series([5, 1], index=["c", "a"]),
        pd.Series([5, pd.NA, 1], index=["c", "b", "a"], dtype="Int64"),
        pd.Series([4, 1, 6], index=["c", "a", "c"]),
    ],
)
def test_labelled_values_are_matched_by_label(values):
    assert graphs.smooth(nx.path_graph("cba"), values, lam=0) == pytest.approx([5, 3, 1])


def test_nodes_that_are_not_text_are_matched():
    g = nx.grid_2d_graph(1, 3)
    assert graphs.smooth(g, {(0, 2): 4, (0, 0): 0}, lam=0) == pytest.approx([0, 2, 4])


def test_row_numbers_are_labels_only_if_the_graph_has_them():
    values = pd.Series([10.0, 20, 30])
    assert graphs.smooth(nx.path_graph([2, 0, 1]), values, lam=0) == pytest.approx([30, 10, 20])
    by_position = graphs.smooth(graphs.path(3), values, lam=0)
    assert by_position == pytest.approx([10, 20, 30])
    assert "in the order of the vertices" in by_position.notes[0]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"x": 1}, "gives no vertex a number"),
        ({}, "it is empty"),
        ({1: "high"}, "real numbers"),
        ({0: 1, 1: 2, 2: 3}, "other labels than 1, 2 and 3"),
        (pd.Series([1, 2, 3], index=[2, 0, 1]), "other labels than 1, 2 and 3"),
        (pd.Series([1, 2, 3], index=[1, 3, 4]), "other labels than"),  # as after dropping a row
        (pd.Series([1, 2]), r"3 in all, but its shape is \(2,\)"),
    ],
)
def test_labels_that_cannot_be_matched_are_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        graphs.smooth(graphs.path(3), values, lam=1)
