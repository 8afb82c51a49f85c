import json

import networkx as nx
import numpy as np
import pytest
import scipy.io

from engine.errors import InputError
from engine.limits import Limits
from graphs.readwrite import read
from tests.graphs.readwrite.support import edge_set, edges, parse


def save_matrix(graph, file):
    names = list(graph)
    rows = zip(names, nx.to_numpy_array(graph).tolist(), strict=True)
    lines = [["", *names], *([name, *map(str, row)] for name, row in rows)]
    file.write_text("".join(",".join(line) + "\n" for line in lines), "utf-8")


WRITERS = {
    "gml": nx.write_gml,
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "json": lambda graph, file: file.write_text(json.dumps(nx.node_link_data(graph, edges="links"))),
    "pajek": nx.write_pajek,
    "tabs": lambda graph, file: nx.write_weighted_edgelist(graph, file, delimiter="\t"),
    "dictionaries": lambda graph, file: nx.write_edgelist(graph, file, delimiter=","),
    "matrix": save_matrix,
}


def random_graph(seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnm_random_graph(n := int(rng.integers(2, 14)), int(rng.integers(1, 2 * n)), seed=seed)
    for edge in graph.edges.values():
        edge["weight"] = int(rng.integers(1, 400)) / 8
    return nx.relabel_nodes(
        graph, lambda vertex: ["{}", "00{}", "São Paulo {}", "<{}&>"][seed % 4].format(vertex)
    )


@pytest.mark.parametrize("form", WRITERS)
def test_round_trip(form, tmp_path):
    for seed in range(40):
        graph = random_graph(seed)
        WRITERS[form](graph, tmp_path / "graph")
        found = read(tmp_path / "graph")
        assert edges(found) == {"-".join(sorted(edge)): w for *edge, w in graph.edges(data="weight")}, seed
        assert form in ("tabs", "dictionaries") or set(found.labels) == set(graph)


def test_round_trip_matrix_market(tmp_path):
    for seed in range(10):
        matrix = nx.adjacency_matrix(random_graph(seed))
        scipy.io.mmwrite(tmp_path / "graph.mtx", matrix if seed % 2 else matrix.toarray())
        assert (nx.adjacency_matrix(read(tmp_path / "graph.mtx").to_networkx()) != matrix).nnz == 0


@pytest.mark.parametrize("form", WRITERS)
def test_limits_hold_in_every_format(form, tmp_path):
    graph = nx.path_graph("abcde")
    nx.set_edge_attributes(graph, 2.0, "weight")
    WRITERS[form](graph, tmp_path / "graph")
    raw = (tmp_path / "graph").read_bytes()
    assert parse(raw, Limits(vertices=5, edges=4)).m == 4
    for limit in ({"vertices": 4}, {"edges": 3}):
        with pytest.raises(InputError, match=f"{next(iter(limit))} in mine: the limit"):
            parse(raw, Limits(**limit))


@pytest.mark.parametrize("write", [nx.write_edgelist, nx.write_weighted_edgelist, nx.write_adjlist])
@pytest.mark.parametrize(
    "graph", [nx.complete_graph(3), nx.grid_2d_graph(3, 4), nx.florentine_families_graph()]
)
def test_text_that_networkx_writes(tmp_path, graph, write):
    write(graph, tmp_path / "saved")
    found = read(tmp_path / "saved")
    assert (found.n, found.weights) == (len(graph), None)
    assert edge_set(found.to_networkx()) == edge_set(graph)
