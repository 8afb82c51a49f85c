import gzip

import pytest

from engine.limits import Limits
from graphs.readwrite import read, read_graph
from tests.graphs.readwrite.support import NUMBERED, PATH, WEIGHTED, edge_set, edges, parse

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
        ("0 1 1\n1 0 1\n1 1 0\n", "read_as='edges'"),
        ("a b\nc\nb d\n", "line 2: 'c'"),
        ("SFO LAX\nsfo BOS\n", "almost alike"),
        ("# Directed graph: x\n1 2\n2 1\n", "undirected"),
        ("0 1 0\n0 0 1\n0 0 0\n", "undirected"),
        ("4 9\n1 2\n2 3\n1 4\n", "counts the vertices and edges"),
        ('graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] ]', "'a (2)'"),
        ('*Vertices 2\n1 "a"\n2 "a"\n*Edges\n1 2\n', "'a (2)'"),
    ],
)
def test_whatever_is_in_doubt_gets_a_note(content, told):
    assert told in " ".join(parse(content).notes)


def test_a_symmetric_matrix_has_no_repeats_to_report():
    assert parse("0 2 0\n2 0 1\n0 1 0\n").notes[1:] == ()


def test_graphml_defaults_and_attributes():
    graph = parse(
        '<graphml><key id="w" for="edge" attr.name="Weight"><default>2</default></key>'
        '<key id="c" for="node" attr.name="club"/><graph><node id="b"><data key="c">x</data></node>'
        '<node id="a"/><node id="c"/><edge source="a" target="b"><data key="w">0.5</data></edge>'
        '<edge source="b" target="c"/></graph></graphml>'
    )
    assert (edges(graph), graph.attributes) == (WEIGHTED, {"club": ("", "x", "")})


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


def test_duplicate_labels_are_renamed_in_order_of_id():
    lines = ['node [ id 2 label "A" ]', 'node [ id 10 label "A" ]', 'node [ id 3 label "B" ]']
    lines.append("edge [ source 10 target 3 ]")
    for order in (lines, lines[::-1]):
        found = read_graph(f"graph [ {' '.join(order)} ]".encode(), "twins.gml", Limits())
        assert edge_set(found.to_networkx()) == {frozenset(["A (2)", "B"])}


def test_pajek_vertices_may_be_numbered_from_zero():
    assert edges(parse("*Vertices 3\n0 a\n1 b\n2 c\n*Edges\n0 1\n1 2\n")) == PATH


@pytest.mark.parametrize(
    ("template", "directed", "undirected"),
    [
        ("*Vertices 2\n*{}\n1 2\n", "Arcs", "Edges"),
        ("graph [ directed {} edge [ source 1 target 2 ] ]", "1", "0"),
        (
            '<graphml><graph edgedefault="{}"><edge source="1" target="2"/></graph></graphml>',
            "directed",
            "undirected",
        ),
        ("source,target,type\n1,2,{}\n", "Directed", "Undirected"),
        ("% {}\n1 2\n", "asym", "sym"),
    ],
)
def test_a_direction_that_the_file_declares_is_not_lost_in_silence(template, directed, undirected):
    assert "Made 1 arc undirected." in parse(template.format(directed)).notes
    assert "Made 1 arc undirected." not in parse(template.format(undirected)).notes


def test_the_weights_of_a_matrix_can_be_ignored():
    assert edges(parse("0 2 0\n2 0 5\n0 5 0\n", weights=False)) == NUMBERED


def test_a_fraction_in_a_matrix_of_integers_is_kept():
    assert edges(parse("%%MatrixMarket matrix coordinate integer symmetric\n2 2 1\n2 1 2.5\n")) == {
        "1-2": 2.5
    }


def test_a_label_is_found_inside_yeds_drawing():
    graph = parse(
        '<graphml xmlns:y="y"><key id="d" for="node" yfiles.type="nodegraphics"/><graph><node id="n0">'
        '<data key="d"><y:ShapeNode><y:NodeLabel>Oslo</y:NodeLabel></y:ShapeNode></data></node>'
        "</graph></graphml>"
    )
    assert graph.labels == ("Oslo",)
