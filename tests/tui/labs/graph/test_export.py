import io

import networkx as nx
import numpy as np
import pytest

from tests.tui.labs.graph.support import picture, run
from tui import labs
from tui.core.context import Context


def read_back(files, suffix, result):
    stream = io.BytesIO(files[suffix](result, Context()))
    return (nx.read_gexf if suffix == ".gexf" else nx.read_graphml)(stream)


@pytest.mark.parametrize("suffix", [".graphml", ".gexf"])
@pytest.mark.parametrize("lab", ["spectrum", "smooth"])
def test_the_edited_graph_is_saved_as_it_is_drawn(lab, suffix):
    values = {"graph": "karate", "add": "99", "remove": "1-2"}
    saved = read_back(labs.load(lab).files, suffix, run(lab, **values))
    places = [fields["viz"]["position"] if suffix == ".gexf" else fields for fields in saved.nodes.values()]
    drawn = picture(lab, "graph", **values).panels[0].layers[0]
    assert np.array_equal([[position["x"], position["y"]] for position in places], drawn.positions)
    assert (len(saved), saved.size(), saved.nodes["1"]["club"]) == (35, 77, "Mr. Hi")


def test_each_vertex_has_its_cluster():
    saved = read_back(labs.load("cluster").files, ".gexf", run("cluster", graph="barbell", n=3))
    assert dict(saved.nodes(data="cluster")) == {"1": 1, "2": 1, "3": 1, "4": 2, "5": 2, "6": 2}


def test_a_graph_too_large_to_draw_is_saved_without_positions():
    saved = read_back(labs.load("spectrum").files, ".graphml", run("spectrum", graph="path", n=10_001))
    assert (saved.size(), saved.nodes["1"]) == (10_000, {"label": "1"})
