import gzip
import io

import networkx as nx
import numpy as np
import openpyxl
import pytest
import scipy.io

from engine.errors import InputError
from engine.limits import Limits
from graphs.readwrite import labels, read, read_graph


def parse(content, limits=None, **choices):
    raw = content.encode() if isinstance(content, str) else content
    return read_graph(raw, "mine", limits or Limits(), **choices)


def edges(graph):
    weights = [1] * graph.m if graph.weights is None else graph.weights.tolist()
    pairs = ("-".join(sorted(graph.labels[end] for end in edge)) for edge in graph.edges)
    return dict(zip(pairs, weights, strict=True))


PATH = {"a-b": 1, "b-c": 1}
WEIGHTED = {"a-b": 0.5, "b-c": 2}
NUMBERED = {"1-2": 1, "2-3": 1}
READINGS = [
    ("a b\nb c\n", PATH),
    ("a\tb\r\nb  c", PATH),
    ("a;b\n\n;\nb;c\n".encode("utf-16"), PATH),
    (gzip.compress(b"# Nodes: 3\n# FromNodeId\tToNodeId\na\tb\nb\tc\n"), PATH),
    ("Source,Target\na,b\nSource,Target\nb,c\n", PATH),
    ("Friends,\nfrom,to\na,b\nb,c\n", PATH),
    ("Person A,Person B\na,b\nb,c\n", PATH),
    ("user,friend\na,b\nb,c\n", PATH),
    (",0,1\n0,a,b\n1,b,c\n", PATH),
    ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n', PATH),
    ("a b {}\nb c {}\n", PATH),
    ("a b 1700000000\nb c 1700000060\n", PATH),
    ("from,to,year\na,b,3\nb,c,4\n", PATH),
    ("a,b,2024-01-31\nb,c,2024-02-01\n", PATH),
    ("a b 0.5\nb c 2\n", WEIGHTED),
    ("a b 0,5\nb c 2,0\n", WEIGHTED),
    ("a;b;0,5\nb;c;2\nTotal;;2,5\n", WEIGHTED),
    ("one,other,km\na,b,0.5\nb,c,2\n", WEIGHTED),
    ("% sym\na b .5 1700000000\nb c 2 1700000060\n", WEIGHTED),
    ("a b {'colour': 'red', 'weight': 0.5}\nb c {'weight': 2}\n", WEIGHTED),
    ("Id,Weight,Target,Type,Source\n0,0.5,b,Directed,a\n1,2,c,Directed,b\n", WEIGHTED),
    ("a b 3\nb c\nc d\n", {"a-b": 3, "b-c": 1, "c-d": 1}),
    ("1 2\n2 3\n", NUMBERED),
    ("id,p,q\n1,1,2\n2,2,3\n", NUMBERED),
    ("x y\n1 2\n2 3\n", NUMBERED),
    ("1 2 # first\n2 3\n", NUMBERED),
    ("1.000000e+00 2.000000e+00\n2 3.0\n", NUMBERED),
    ("0 1\n1 2\n", {"0-1": 1, "1-2": 1}),
    ("1 2 5\n2 3 1\n1 3 2\n", {"1-2": 5, "2-3": 1, "1-3": 2}),
    ("0 1 1\n1 2 1\n2 0 1\n", {"0-1": 1, "1-2": 1, "0-2": 1}),
    ("007,NA\nNA,São Paulo\n7,007\n", {"007-NA": 1, "NA-São Paulo": 1, "007-7": 1}),
    ("é,a\ne\u0301,b\n", {"a-é": 1, "b-é": 1}),
    ("#a #b\n#b #c\n", {"#a-#b": 1, "#b-#c": 1}),
    ("source a\na target\nsource target\n", {"a-source": 1, "a-target": 1, "source-target": 1}),
    ("New York\tLos Angeles\nSan Jose\tNew York\n", {"Los Angeles-New York": 1, "New York-San Jose": 1}),
    ("% bip unweighted\n1 1\n1 2\n", {"L1-R1": 1, "L1-R2": 1}),
    ("0 1 0\n1 0 1\n0 1 0\n", NUMBERED),
    ("a,b,c\n0,1,0\n1,0,1\n0,1,0\n", PATH),
    ("a,0,1,0\nb,1,0,1\nc,0,1,0\n", PATH),
    ("a b c\na 0 1 0\nb 1 0 1\nc 0 1 0\n", PATH),
    (",a,b,c,Total\na,,1,,1\nb,1,,1,2\nc,,1,,1\nTotal,1,2,1,4\n", PATH),
    ("name;c;a;b\na;0;0;0,5\nb;2;0,5;0\nc;0;0;2\n", WEIGHTED),
    (",X1,X2,X3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n", NUMBERED),
    ('*vertices 3\n1 "a" 0 0\n2 b\n3 c\n*Arcs\n*Edges\n1 2 0.5 c Blue\n2 3 2\n', WEIGHTED),
    ("% c\n*Network n\n*Vertices 3\n*Edgeslist\n2 1 3\n", NUMBERED),
    ("*Vertices 3\n*Matrix\n0 1 0\n1 0 1\n0 1 0\n", NUMBERED),
    ("%MatrixMarket matrix coordinate pattern symmetric\n% c\n3 3 3\n1 1\n2 1\n3 2", NUMBERED),
    ("%%MatrixMarket matrix array integer symmetric\n3 3\n0\n1\n0\n0\n1\n0\n", NUMBERED),
    (
        'Creator "x"\ngraph [ node [ id 1 label "é &amp;" graphics [ id 9 ] ] '
        "edge [ source 1 target 2 value 3 ] ]",
        {"2-é &": 3},
    ),
]


@pytest.mark.parametrize(("content", "expected"), READINGS)
def test_readings(content, expected):
    assert edges(parse(content)) == expected


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("a b\nc d\nd e\n", "if it is a header"),
        ("a b 1700000000\nb c 1700000060\n", "column 3 for times"),
        ("0 1 1\n1 0 1\n1 1 0\n", "--columns 1 2 3"),
        ("a b\nc\nb d\n", "line 2: 'c'"),
        ("SFO LAX\nsfo BOS\n", "almost alike"),
        ("# Directed graph: x\n1 2\n2 1\n", "undirected"),
        ("0 1 0\n0 0 1\n0 0 0\n", "undirected"),
        ("4 3\n1 2\n2 3\n1 4\n", "counts the vertices and edges"),
        ('graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] ]', "'a (2)'"),
        ('*Vertices 2\n1 "a"\n2 "a"\n*Edges\n1 2\n', "'a (2)'"),
    ],
)
def test_whatever_is_in_doubt_gets_a_note(content, told):
    assert told in " ".join(parse(content).notes)


def test_a_symmetric_matrix_has_no_repeats_to_report():
    assert parse("0 2 0\n2 0 1\n0 1 0\n").notes[1:] == ()


def test_columns_weights_and_airline():
    routes = "VX,1,a,9,b,0.5\nUA,2,c,8,d,1\nVX,1,b,7,c,2\n"
    assert edges(parse(routes, columns=(3, "5", 6), airline="vx")) == WEIGHTED
    assert edges(parse("p,q,r\nb,x,a\nc,x,b\n", columns=("P", "r"))) == PATH
    assert edges(parse("a b -1\nb c oops\n", weights=False)) == PATH
    assert edges(parse("0 1 1\n1 0 1\n1 1 0\n", columns=(1, 2))) == {"0-1": 1}
    with pytest.raises(InputError, match="such as VX or UA"):
        parse(routes, columns=(3, 5), airline="ZZ")


def test_an_edge_list_in_a_workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (["Source", "Target"], [1, 2], [2, 3]):
        book.active.append(row)
    book.save(out)
    assert edges(parse(out.getvalue())) == NUMBERED


def test_graphml_defaults_and_attributes():
    graph = parse(
        '<graphml><key id="w" for="edge" attr.name="Weight"><default>2</default></key>'
        '<key id="c" for="node" attr.name="club"/><graph><node id="b"><data key="c">x</data></node>'
        '<node id="a"/><node id="c"/><edge source="a" target="b"><data key="w">0.5</data></edge>'
        '<edge source="b" target="c"/></graph></graphml>'
    )
    assert (edges(graph), graph.attributes) == (WEIGHTED, {"club": ("", "x", "")})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("source,target\n", "no edges"),
        ("source,target\na,\nb,\n", "both ends"),
        ("ann\nbo\n", "one column"),
        ("1 2 1\n2 3 inf\n", "weight 'inf'"),
        ("Ann Lee E1\nAnn Lee E2\nBo Kim E1\n", "label with a space"),
        ("graph G {\n a -- b;\n}\n", "DOT format"),
        ("c roads\np sp 3 2\na 1 2 5\na 2 3 6\n", "DIMACS"),
        ("nodedef>name VARCHAR,label VARCHAR\ns1,A\n", "GDF"),
        ("1 Ann\n2 Bo\n#\n1 2\n", "TGF"),
        ("DL n=2\nformat = edgelist1\ndata:\n1 2\n", "UCINET"),
        ("# a\nb 2\nc 3\n# b\nc 1\n", "LGL"),
        ("#run.py\n# GMT Mon\n# \n0 1\n1 {}\n1 0\n", "multiline"),
        ("1 2\n2 3\n3 4\n4", "cut short"),
        ("a b 1\nb c oops\nc d 2\n", "line 2: the weight 'oops'"),
        ("a b nan\n", "weight 'nan'"),
        ("x,y\n1.5,2.2\n2.5,3.1\n4.1,2.2\n", "table of measurements"),
        ("VX,1,a,9,b\nVX,1,b,7,c\n", "--columns"),
        ("a pp b\nb pp c\n", "--columns"),
        ("1 2 3 4\n2 1\n3 1 4\n4 1 3\n", "more cells"),
        ("Boston Denver\nNew York Boston\nDenver Reno\n", "line 2"),
        ("New York Boston\nBoston Denver\nDenver Reno\n", "names a vertex"),
        ("4 6\n1 2\n1 3\n1 4\n2 3\n2 4\n3 4\n", "counts of vertices"),
        (",a,b\nx,0,1\ny,1,0\n", "no column of that name"),
        ("0 1 0\n1 0 1\n0 1\n", "line 3"),
        ("graph [ node [ id 1 ] edge [ source 1", "cut short"),
        ("graph [ node [ id 1 ] node [ id 1 ] ]", "two vertices with the id"),
        ("graph [ ]", "no vertices"),
        ("<graphml><graph><node id='a'/>", "cut short"),
        ('<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entities"),
        ('<?xml version="1.0"?><gexf/>', "not GraphML"),
        ("*Vertices 2\n*Edges\n1 3\n", "uses the number 3"),
        ("*Vertices 3\n1 a\n", "cut short"),
        ("*Vertices 1000000000\n", "1,000,000,000 vertices"),
        (
            "%%MatrixMarket matrix coordinate real general\n1000000000 1000000000 1\n1 2 1\n",
            "vertices.*limit",
        ),
        ("%%MatrixMarket matrix coordinate real general\n3 3 99999999999\n1 2 1\n", "edges.*limit"),
        ("%%MatrixMarket matrix array real general\n100000 100000\n1\n", "cells.*limit"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n", "cut short"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 1\n1 2 1,5\n", "line 3"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 1\n1 2 1\n", "square"),
    ],
)
def test_each_bad_file_has_its_own_message(content, message):
    with pytest.raises(InputError, match=message):
        parse(content)


def test_files_that_cannot_be_opened(tmp_path):
    with pytest.raises(InputError, match="folder"):
        read(tmp_path)
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "absent")


def save_matrix(graph, file):
    names = list(graph)
    rows = zip(names, nx.to_numpy_array(graph).tolist(), strict=True)
    lines = [["", *names], *([name, *map(str, row)] for name, row in rows)]
    file.write_text("".join(",".join(line) + "\n" for line in lines), "utf-8")


WRITERS = {
    "gml": nx.write_gml,
    "graphml": nx.write_graphml,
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


@pytest.mark.parametrize("prefix", ["", "é", "a-long-label-"])
def test_a_long_list_equals_its_set_of_pairs(prefix):
    pairs = [
        (f"{prefix}{a}", f"{prefix}{b}") for a, b in np.random.default_rng(0).integers(0, 900, (12_000, 2))
    ]
    graph = parse("".join(f"{a} {b}\n" for a, b in pairs))
    assert set(edges(graph)) == {"-".join(sorted(pair)) for pair in pairs if pair[0] != pair[1]}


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


@pytest.mark.parametrize(
    ("file", "vertices", "count"),
    [
        ("facebook_combined.txt", 4039, 88234),
        ("facebook_ego0.edges", 333, 2519),
        ("routes.dat", 3425, 19256),
        ("virgin_america.csv", 21, 33),
        ("Arpanet19728.gml", 29, 32),
        ("Arpanet19728.graphml", 29, 32),
        ("football.gml", 115, 613),
        ("jagmesh7.mtx", 1138, 3156),
        ("USAir97.net", 332, 2126),
        ("lopho_network.csv", 21, 52),
        ("out.opsahl-powergrid", 4941, 6594),
        ("out.loc-brightkite_edges", 58228, 214078),
    ],
)
def test_public_graphs(public_data, file, vertices, count):
    graph = read(public_data / "graphs" / file, columns=(3, 5) if file == "routes.dat" else ())
    assert (graph.n, graph.m) == (vertices, count)
    assert (graph.weights is not None) == (file == "USAir97.net")


def edge_set(graph):
    return {frozenset(map(str, edge)) for edge in graph.edges}


@pytest.mark.parametrize("write", [nx.write_edgelist, nx.write_weighted_edgelist, nx.write_adjlist])
@pytest.mark.parametrize(
    "graph", [nx.complete_graph(3), nx.grid_2d_graph(3, 4), nx.florentine_families_graph()]
)
def test_text_that_networkx_writes(tmp_path, graph, write):
    write(graph, tmp_path / "saved")
    found = read(tmp_path / "saved")
    assert (found.n, found.weights) == (len(graph), None)
    assert edge_set(found.to_networkx()) == edge_set(graph)


LINES = ["{} - {}", "{}-{}", "{} -- {};", "{} -> {}", "({}, {})", "['{}', '{}'],", "{{{},{}}}", "{}: {}"]


@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize("seed", range(5))
def test_edges_as_people_write_them(tmp_path, line, seed):
    graph = nx.gnm_random_graph(9, 2 + 3 * seed, seed=seed)
    (tmp_path / "typed").write_text("# mine\n" + "\n".join(line.format(*edge) for edge in graph.edges))
    found = read(tmp_path / "typed")
    assert (edge_set(found.to_networkx()), found.weights) == (edge_set(graph), None)
    assert any("undirected" in note for note in found.notes) == (">" in line)


@pytest.mark.parametrize("line", ["{} - {} {}", "{}-{}:{}", "('{}', '{}', {})", "({0}, 0) ({1}, 0) {2}"])
def test_written_edges_keep_their_weights(tmp_path, line):
    (tmp_path / "typed").write_text(line.format("a", "b", 0.5) + "\n" + line.format("b", "c", 2) + "\n")
    assert read(tmp_path / "typed").degrees.tolist() == [0.5, 2.5, 2]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ('"V1","V2"\n"a","b"\n"b","c"\n', "a b c"),
        ('"","X1","X2"\n"1","a","b"\n"2","b","c"\n"3","c","d"\n', "a b c d"),
        ("0,1\na,b\nb,c\n", "a b c"),
        ("V1,V2\nV3,V4\n", "V1 V2 V3 V4"),
        ("0,1\n2,3\n", "0 1 2 3"),
    ],
)
def test_the_names_that_r_and_pandas_give_to_columns(tmp_path, content, names):
    (tmp_path / "saved.csv").write_text(content)
    assert read(tmp_path / "saved.csv").labels == tuple(names.split())


@pytest.mark.parametrize(
    ("label", "collide"),
    [("{}", False), ("user_{}@example.org", False), ("São_{}", False), ("member_no_{}", True)],
)
def test_long_lists_keep_every_label_apart(monkeypatch, label, collide):
    if collide:
        monkeypatch.setattr(labels, "_MIXER", np.uint64(0))
    pairs = [
        tuple(map(label.format, pair)) for pair in np.random.default_rng(0).integers(900, size=(21_000, 2))
    ]
    found = read_graph("".join(f"{a} {b}\n" for a, b in pairs).encode(), "long.txt", Limits())
    assert edge_set(found.to_networkx()) == {frozenset(pair) for pair in pairs if pair[0] != pair[1]}


def test_the_id_and_not_the_line_decides_which_twin_is_renamed():
    lines = ['node [ id 2 label "A" ]', 'node [ id 10 label "A" ]', 'node [ id 3 label "B" ]']
    lines.append("edge [ source 10 target 3 ]")
    for order in (lines, lines[::-1]):
        found = read_graph(f"graph [ {' '.join(order)} ]".encode(), "twins.gml", Limits())
        assert edge_set(found.to_networkx()) == {frozenset(["A (2)", "B"])}
