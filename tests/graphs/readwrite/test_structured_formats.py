"""Pajek, GML, GraphML, GEXF, JSON, Matrix Market and arrays, as other programs save them."""

import io
import json
import re

import networkx as nx
import numpy as np
import pytest
import scipy.io
from scipy import sparse

from engine.errors import InputError
from engine.limits import Limits
from graphs.readwrite import collector, metis, neighbours, pajek, tabular
from tests.graphs.readwrite.support import NUMBERED, PATH, WEIGHTED, edges, parse

ABC = '1 "a"\n2 "b"\n3 "c"\n'
MATRIX = np.array([[0, 0.5, 0], [0.5, 0, 2], [0, 2, 0]])
MATRIX_EDGES = {"1-2": 0.5, "2-3": 2}


def gexf(body, root='xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz"', graph=""):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<gexf {root}><graph {graph}>{body}</graph></gexf>'


def gml(first, second):
    return f'graph [ edge [ source "a" target "b" {first} ] edge [ source "b" target "c" {second} ] ]'


def saved(save, *arguments, **keywords):
    out = io.BytesIO()
    save(out, *arguments, **keywords)
    return out.getvalue()


GEXF_EDGES = (
    '<edges><edge source="a" target="b" weight="0.5"/><edge source="b" target="c" weight="2"/></edges>'
)
NAMES = [{"name": "a"}, {"name": "b"}, {"name": "c"}]
BY_POSITION = [{"source": 0, "target": 1, "value": 0.5}, {"source": 1, "target": 2, "value": 2}]

READINGS = [
    (f"My network\n*Vertices 3\n{ABC}*Edges\n1 2\n2 3\n", PATH, "Skipped 1 line above"),
    (f"*Vertices\n{ABC}*Edges\n1 2\n2 3\n", PATH, "No count"),
    ("*Edges\n1 2\n2 3\n", NUMBERED, "No count"),
    ('*Vertices 3 1\n1 "b"\n2 "a"\n3 "c"\n*Matrix\n0.5 2\n', WEIGHTED, "two-mode"),
    (f'*Vertices 3\n{ABC}*Edges :1 "kin"\n1 2\n*Edges :2 "work"\n2 3\n', PATH, "kin and work"),
    (f"*Vertices 3\n{ABC}*Edges\n1: 1 2\n2: 2 3\n", PATH, "2 relations"),
    (
        f"*Network one\n*Vertices 3\n{ABC}*Edges\n1 2\n2 3\n*Network two\n*Vertices 2\n*Edges\n1 2\n",
        PATH,
        "first",
    ),
    (f"*Cluster c\n1\n3\n*Network n\n*Vertices 3\n{ABC}*Edges\n1 2\n2 3\n", PATH, "under *cluster"),
    (gml("weight NP.FLOAT64(0.5)", "weight np.int64(2)"), WEIGHTED, ""),
    (gml("tie_weight 0.5", "tie_weight 2"), WEIGHTED, "'tie_weight' as weights"),
    (gml("Distance 0.5 id 1", "Distance 2 id 2"), PATH, "Did not use the edges' 'Distance'."),
    (gml("weight1 1 weight2 3", "weight1 2"), PATH, "'weight1' and 'weight2'"),
    (gexf(GEXF_EDGES), WEIGHTED, "only edges name"),
    (gexf(GEXF_EDGES, root=""), WEIGHTED, ""),
    (gexf(GEXF_EDGES).encode("utf-16"), WEIGHTED, ""),
    (gexf(GEXF_EDGES.replace('weight="2"', "type='directed' weight='2'")), WEIGHTED, "undirected"),
    (gexf(GEXF_EDGES.replace("<edge ", '<edge start="2001" '), graph='mode="dynamic"'), WEIGHTED, "time"),
    (
        gexf("<edges>" + '<edge id="0" source="a" target="b" weight="2"/>' * 2 + "</edges>"),
        {"a-b": 4},
        "repeated",
    ),
    (json.dumps({"nodes": NAMES, "links": BY_POSITION}, indent=1), WEIGHTED, "'value' as weights"),
    (json.dumps({"nodes": [{"id": name} for name in "abc"], "links": BY_POSITION}), WEIGHTED, "positions"),
    (json.dumps({"nodes": NAMES, "edges": [{"from": "a", "to": "b"}, {"from": "b", "to": "c"}]}), PATH, ""),
    (json.dumps({"nodes": list("abc"), "edges": [["a", "b", 0.5], ["b", "c", 2]]}), WEIGHTED, ""),
    (json.dumps(nx.cytoscape_data(nx.path_graph("abc"))), PATH, ""),
    (json.dumps(nx.node_link_data(nx.path_graph([(0, 0), (0, 1)]), edges="edges")), {"(0, 0)-(0, 1)": 1}, ""),
    (json.dumps({"directed": True, "links": [["a", "b", 1], ["b", "a", 3]]}), {"a-b": 3}, "opposite pair"),
    ("%%MatrixMarket matrix coordinate unsigned-integer symmetric\n3 3 2\n2 1 1\n3 2 1\n", NUMBERED, ""),
    (
        "%%MatrixMarket matrix coordinate real symmetric\n% 3 3 2\n2 1 0.5\n3 2 2\n",
        MATRIX_EDGES,
        "line of sizes",
    ),
    (saved(np.save, MATRIX), MATRIX_EDGES, "adjacency"),
    (saved(np.save, MATRIX > 0), NUMBERED, ""),
    (saved(np.save, np.array([[1, 2], [2, 3], [3, 2.0]])), NUMBERED, "list of edges"),
    (saved(np.savez, edge_index=np.array([[1, 2, 2, 3], [2, 1, 3, 2]])), NUMBERED, ""),
    (
        saved(np.savez_compressed, xy=np.ones((3, 2)), M=MATRIX, names=list("abc")),
        WEIGHTED,
        "Did not use xy.",
    ),
    (saved(sparse.save_npz, sparse.csr_array(MATRIX)), MATRIX_EDGES, ""),
    (saved(sparse.save_npz, sparse.coo_array(MATRIX)), MATRIX_EDGES, ""),
    (saved(scipy.io.savemat, {"L": np.eye(3), "A": MATRIX}), MATRIX_EDGES, "Did not use L."),
    (saved(scipy.io.savemat, {"W": MATRIX, "labels": np.array(list("abc"), object)}), WEIGHTED, ""),
    (
        saved(scipy.io.savemat, {"Problem": {"A": sparse.csc_array(MATRIX), "id": 4}}),
        MATRIX_EDGES,
        "Problem.A",
    ),
]


@pytest.mark.parametrize(("content", "expected", "told"), READINGS, ids=range(len(READINGS)))
def test_readings(content, expected, told):
    graph = parse(content)
    assert edges(graph) == expected
    assert told in " ".join(graph.notes)
    assert set(edges(parse(content, weights=False)).values()) == {1}


REFUSALS = [
    (f"*Vertices 3\n{ABC}*Matrix\n0 1\n1 0\n", "should be 3×3, but has 4"),
    ("*Vertices 3\n1\n1\n2\n", "holds no network"),
    ("*Vertices 3\n*Edges\n1 2\n\n2 x\n", "line 5"),
    ('<!DOCTYPE g [<!ENTITY a "b">]><gexf/>', "entities"),
    (gexf(GEXF_EDGES)[:-9], "cut short"),
    (gexf('<nodes><node id="a"/><node id="a"/></nodes>'), "two vertices"),
    (gexf('<edges><edge source="a"/></edges>'), "lacks its source or target"),
    ('{"nodes": [{"id": 1}, {"id": 1}], "links": []}', "two vertices"),
    ('{"nodes": [], "links": [{"source": 1}]}', "a source and a target"),
    ('{"nodes": [{"id": 1}', "cut short"),
    (json.dumps(nx.adjacency_data(nx.path_graph(2))), "node_link_data"),
    ("%%MatrixMarket matrix coordinate pattern symmetric\n2 1\n3 2\n", "line of sizes"),
    (saved(np.save, np.eye(5, 3)), "read_as"),
    (saved(np.save, np.array([{}])), "pickled"),
    (saved(np.save, np.arange(4)), "no matrix"),
    (saved(np.savez, p=MATRIX, q=MATRIX), "several matrices, p and q"),
    (saved(np.savez, format=b"csr", shape=[2, 2], data=[1], indices=[9], indptr=[0, 1, 1]), "damaged"),
    (saved(scipy.io.savemat, {"A": MATRIX})[:-8], "cut short"),
]


@pytest.mark.parametrize(("content", "message"), REFUSALS, ids=range(len(REFUSALS)))
def test_refusals(content, message):
    with pytest.raises(InputError, match=message):
        parse(content)


def test_a_pajek_projects_partitions_and_vectors_are_attributes():
    graph = parse(
        f"*Partition team\n*Vertices 3\n1\n1\n2\n*Network n\n*Vertices 3\n{ABC}*Edges\n1 2\n2 3\n"
        "*Vector age\n*Vertices 3\n20\n30.5\n40\n"
    )
    assert (edges(graph), graph.notes) == (PATH, ())
    assert graph.attributes == {"team": ("1", "1", "2"), "age": ("20", "30.5", "40")}


def test_gexf_labels_attributes_and_defaults():
    graph = parse(
        gexf(
            '<attributes class="node"><attribute id="0" title="club" type="short"><default>1</default>'
            '</attribute></attributes><nodes><!-- <node id="z"/> --><node id="a" label="Ann">'
            '<viz:color hex="#ff0000"/><attvalues><attvalue for="0" value="2"/></attvalues></node>'
            f'<node id="b"/><node id="c"/></nodes>{GEXF_EDGES}'
        )
    )
    assert (graph.labels, graph.attributes, graph.notes) == (("Ann", "b", "c"), {"club": ("2", "1", "1")}, ())


def test_json_keeps_attributes():
    club = nx.karate_club_graph()
    graph = parse(json.dumps(nx.node_link_data(club, edges="edges")))
    assert graph.attributes == {"club": tuple(name for _, name in club.nodes(data="club"))}


@pytest.mark.parametrize("save", [np.save, scipy.io.mmwrite, lambda out, A: scipy.io.savemat(out, {"A": A})])
def test_a_rectangular_matrix_as_two_modes(save):
    graph = parse(saved(save, np.array([[1, 0, 2], [0, 3, 0]])), read_as="incidence")
    assert edges(graph) == {"L1-R1": 1, "L1-R3": 2, "L2-R2": 3}


@pytest.mark.parametrize("save", [sparse.save_npz, lambda out, A: scipy.io.savemat(out, {"s": {"A": A}})])
def test_a_sparse_matrix_is_limited_by_its_edges_and_not_its_cells(save):
    raw = saved(save, sparse.csc_array(nx.to_scipy_sparse_array(nx.path_graph(100))))
    assert parse(raw, Limits(cells=1000, vertices=100, edges=99)).m == 99
    for limit in ({"vertices": 99}, {"edges": 98}):
        with pytest.raises(InputError, match=f"{next(iter(limit))} in mine"):
            parse(raw, Limits(**limit))


def full_matrix(n, corner, is_symmetric):
    matrix = 1 - np.eye(n, dtype=int)
    matrix[0, 1] = is_symmetric
    rows = [",".join(map(str, row)) for row in matrix]
    if corner:
        rows = [",".join(f"v{i}" for i in range(-1, n)), *(f"v{i},{row}" for i, row in enumerate(rows))]
    return "\n".join(rows)


PAIRS = "".join(f"{i % 300 + 1} {i // 300 + 301}\n" for i in range(30_000))
LARGE = [
    (PAIRS, 30_000),
    (f"# remark\nsource target\n{PAIRS}\n\n777\n", 30_000),
    (f"400 30000\n{PAIRS}", 30_000),
    (full_matrix(130, corner=False, is_symmetric=True), 130 * 129 // 2),
    (full_matrix(130, corner=True, is_symmetric=True), 130 * 129 // 2),
    (full_matrix(130, corner=True, is_symmetric=False), 130 * 129 - 1),
    ("*Vertices 3\n*Edges\n% c\n1 2\n*Arcslist\n1 2 3\n*Matrix\n0 0.0 1\n0 0 0\n0 0 0\n", 4),
    ("1 2 3 4 5\n2 3 4 5\n3\n4\n5\n", 7),
    ("3 3\n2 3\n1 3\n1 2\n", 3),
    (gml("", ""), 2),
    ('<graphml><graph><edge source="a" target="b"/><edge source="b" target="c"/></graph></graphml>', 2),
    (gexf(GEXF_EDGES), 2),
    (json.dumps({"nodes": NAMES, "links": BY_POSITION}), 2),
]


@pytest.mark.parametrize(("content", "listed_edges"), LARGE, ids=range(len(LARGE)))
def test_one_edge_too_many_is_refused_before_any_is_read(content, listed_edges, monkeypatch):
    assert parse(content, Limits(edges=listed_edges)).m > 0
    monkeypatch.delattr(tabular, "as_delimited_text")
    monkeypatch.delattr(metis, "_all_numbers")
    monkeypatch.delattr(neighbours, "_arcs")
    monkeypatch.delattr(pajek, "_Network")
    monkeypatch.delattr(collector.ArcCollector, "add_edge")
    with pytest.raises(InputError, match=f"{listed_edges:,} edges in mine"):
        parse(content, Limits(edges=listed_edges - 1))


def test_links_with_keys_add_their_weights():
    graph = nx.MultiGraph(
        [("a", "b", {"weight": 0.25}), ("a", "b", {"weight": 0.25}), ("b", "c", {"weight": 2})]
    )
    assert edges(parse(json.dumps(nx.node_link_data(graph, edges="links")))) == {"a-b": 0.5, "b-c": 2}


def test_graphologys_json():
    links = [
        {"key": f"e{k}", "source": "b", "target": end, "attributes": {"weight": k}}
        for k, end in enumerate("ac", 1)
    ]
    document = {"options": {"type": "directed"}, "nodes": [{"key": key} for key in "abc"], "edges": links}
    graph = parse(json.dumps(document))
    assert edges(graph) == {"a-b": 1, "b-c": 2}
    assert "Made 2 arcs undirected." in graph.notes


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        ('<attribute id="0" title="age"/>', '<attvalue id="0" value="7"/>'),
        ("", '<attvalue for="age" value="7"/>'),
        ('<attribute id="0" title="age" type="integer"><default>7</default></attribute>', ""),
        ('<attribute id="0" title="age" type="liststring"/>', '<attvalue for="0" value="7" startopen="1"/>'),
    ],
)
@pytest.mark.parametrize("prefix", ["", "g:"])
def test_gexf_as_various_programs_write_it(declaration, value, prefix):
    text = (
        f'<gexf xmlns:g="urn:g"><graph><attributes class="node">{declaration}</attributes><nodes>'
        f'<node id="a"><attvalues>{value}</attvalues><v:color hex="#fff"/>'
        '<v:position x="1"/><spells><spell/></spells>'
        '<nodes><node id="b"/></nodes></node></nodes>'
        '<edges><edge source="a" target="b" type="mutual" weight="2"/></edges></graph></gexf>'
    )
    graph = parse(re.sub(r"<(/?)(?=\w+[ />])", rf"<\1{prefix}", text))
    assert edges(graph) == {"a-b": 2}
    assert graph.attributes["age"][0] == "7"


def test_the_note_says_that_an_unweighted_repeat_counts_once():
    graph = parse("a b\na b\nb c\n")
    assert graph.weights is None
    assert "Merged 1 repeated edge, counting each edge once." in graph.notes


@pytest.mark.parametrize("odd_line", ["", "% a remark\n", "1 2 1 c Blue\n", "1 2\n"])
def test_a_long_pajek_section_is_read_whole_whatever_one_of_its_lines_holds(odd_line):
    weights = {(tail, tail + 1): tail / 4 for tail in range(2, 3000)}
    lines = [f"{tail} {head} {weight}\n" for (tail, head), weight in weights.items()]
    graph = parse("".join(["*Vertices 3000\n*Edges\n", *lines[:100], odd_line, *lines[100:]]))
    expected = weights | ({(1, 2): 1} if odd_line.startswith("1") else {})
    assert dict(zip(map(tuple, (graph.edges + 1).tolist()), graph.weights, strict=True)) == expected


def test_a_symmetric_matrix_market_file_may_list_either_triangle():
    content = "%%MatrixMarket matrix coordinate real symmetric\n11 11 4\n2 1 1.5\n1 2 2\n3 11 4\n10 9 0\n"
    graph = parse(content)
    expected = scipy.io.mmread(io.StringIO(content), spmatrix=False).toarray()
    assert graph.labels == tuple(map(str, range(1, 12)))
    assert graph.edges.tolist() == np.argwhere(np.triu(expected)).tolist()
    assert graph.weights.tolist() == [expected[0, 1], expected[2, 10]]
    assert not any("direct" in note for note in graph.notes)
