"""METIS, lists of neighbours, lines of counts and rectangular tables, which all resemble edge lists."""

import networkx as nx
import numpy as np
import pytest

from engine.errors import InputError, Parameter
from tests.engine.files.formats.workbooks import xlsx
from tests.graphs.readwrite.support import NUMBERED, PATH, WEIGHTED, edge_set, edges, parse

GRAPHS = [
    nx.convert_node_labels_to_integers(graph, 1)
    for graph in (
        nx.cycle_graph(5),
        nx.star_graph(4),
        nx.complete_graph(5),
        nx.petersen_graph(),
        *(nx.gnm_random_graph(9, 5 + seed, seed=seed) for seed in range(0, 20, 2)),
    )
]
CLUBS = {"ann-chess": 1, "ann-go": 1, "bo-go": 1, "bo-polo": 1}


def lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def is_same(found, graph):
    return found.n == len(graph) and edge_set(found.to_networkx()) == edge_set(graph)


def mentions(message, name):
    return any(isinstance(part, Parameter) and part.name == name for part in getattr(message, "parts", ()))


@pytest.mark.parametrize("fmt", ["", "0", "1", "10", "011", "111 2"])
def test_metis_with_and_without_weights(fmt):
    digits = fmt.split(" ")[0].zfill(3)
    own = [7] * (int(digits[0]) + int(digits[1]) * (2 if " " in fmt else 1))
    is_weighted = digits[2] == "1"
    for graph in GRAPHS:
        rows = [own + [x for v in graph[u] for x in ([v, u + v] if is_weighted else [v])] for u in graph]
        text = f"% a mesh\n{len(graph)} {graph.size()} {fmt}\n{lines(rows)}"
        for found in (parse(text), parse(text.rstrip(), read_as="metis")):
            assert is_same(found, graph)
            assert not is_weighted or found.weights.tolist() == (found.edges.sum(axis=1) + 2).tolist()
        assert mentions(parse(text).notes[0], "read_as")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("4 5\n2 3 4\n1\n1 4\n1 3\n", "lists 8"),
        ("4 4\n2 3 4\n1\n1 4\n1 2\n", "both its ends"),
        ("4 4\n2 3 5\n1\n1 4\n1 3\n", "from 1 to 4"),
        ("4 4\n1 3 4\n2\n1 4\n1 3\n", "own neighbour"),
        ("4 4 1\n2 3 4\n1\n1 4\n1 3\n", "vertex 1 lacks a weight"),
    ],
)
@pytest.mark.parametrize("form", [None, "metis"])
def test_broken_metis_is_never_read_as_edges(content, reason, form):
    with pytest.raises(InputError, match=f"{reason}.*read_as"):
        parse(content, read_as=form)


@pytest.mark.parametrize("separator", [" ", ",", ";", "\t", ", "])
@pytest.mark.parametrize("label", ["{}", "v{}"])
def test_lists_of_neighbours_that_name_every_vertex_are_recognised(separator, label):
    for numbered in GRAPHS:
        graph = nx.relabel_nodes(numbered, label.format)
        both_ways = [[vertex, *graph[vertex]] for vertex in graph]
        once = [line.split() for line in nx.generate_adjlist(graph)]
        for rows in (both_ways, once):
            assert is_same(parse(lines(rows, separator), read_as="neighbours"), graph)
            if max(map(len, rows)) > 2:
                found = parse(lines(rows, separator))
                assert is_same(found, graph)
                assert found.weights is None


@pytest.mark.parametrize(
    ("content", "form", "expected"),
    [
        ("b;a;c;;\n", "neighbours", PATH),
        ("Ann Lee,Bo,Cy\nBo\n", "neighbours", {"Ann Lee-Bo": 1, "Ann Lee-Cy": 1}),
        ('"Lee, A" Bo\n', "neighbours", {"Bo-Lee, A": 1}),
        ("Ann Lee: Bo, Cy\n", "neighbours", {"Ann Lee-Bo": 1, "Ann Lee-Cy": 1}),
        ("2\t1,3\n", "neighbours", NUMBERED),
        ("2: [1, 3]\n", None, NUMBERED),
        ("b: ['a', 'c']\n", None, PATH),
        ('node,neighbours\nb,"a, c"\n', None, PATH),
        ("name,friend 1,friend 2\nb,a,c\na,b,\n", None, PATH),
        (
            xlsx([["a", "b"], ["b", "c", "d", "e"], ["c", "b", "d", "e"]]),
            "neighbours",
            dict.fromkeys(["a-b", "b-c", "b-d", "b-e", "c-d", "c-e"], 1),
        ),
    ],
)
def test_lists_of_neighbours_as_people_write_them(content, form, expected):
    assert edges(parse(content, read_as=form)) == expected


def test_small_weights_stay_weights_and_the_doubt_is_noted():
    graph = parse("1 2 3\n2 3 1\n3 4 2\n4 1 2\n")
    assert edges(graph) == {"1-2": 3, "2-3": 1, "3-4": 2, "1-4": 2}
    assert any(mentions(note, "read_as") for note in graph.notes)


@pytest.mark.parametrize("counts", ["{n} {m}", "{n} {n} {m}", "{n}\n{m}"])
@pytest.mark.parametrize("weight", [[], [2]])
@pytest.mark.parametrize("first", [0, 1])
def test_a_line_of_counts_is_never_an_edge(counts, weight, first):
    read_count = 0
    for numbered in GRAPHS:
        graph = nx.convert_node_labels_to_integers(numbered, first)
        if first == 0 and not graph[0]:
            continue  # nothing shows that the numbers start at 0
        text = counts.format(n=len(graph), m=graph.size()) + "\n"
        text += lines([*edge, *weight] for edge in graph.edges)
        try:
            assert is_same(parse(text), graph), text
            read_count += 1
        except InputError as error:
            assert mentions(error.message, "read_as")
    assert read_count >= 9


def test_counts_above_words_and_the_overrides():
    assert edges(parse("3 2\na b\nb c\n")) == PATH
    assert edges(parse("3 2\na b\nb a\nb c\nc b\n")) == PATH
    assert "counts the edges and vertices" in parse("3 4\n1 2\n2 3\n1 4\n").notes[0]
    assert parse("4 3\n1 2\n2 3\n1 4\n", read_as="edges").m == 4
    assert parse("4 6\n1 2\n1 3\n1 4\n2 3\n2 4\n3 4\n", columns=(1, 2)).m == 7


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (",chess,go,polo\nann,1,1,0\nbo,0,1,1\n", CLUBS),
        ("member;chess;go;polo\nann;x;x;\nbo;;x;x\n", CLUBS),
        ("chess go polo\nann TRUE TRUE FALSE\nbo FALSE TRUE TRUE\n", CLUBS),
        (",chess,go,polo,Total\nann,1,1,0,2\nbo,0,1,1,2\ncy,0,0,0,0\nTotal,1,2,1,4\n", CLUBS),
        (xlsx([[None, "chess", "go", "polo"], ["ann", 1, 1, 0], ["bo", 0, 1, 1]]), CLUBS),
        (",chess,go\nann,3,0\nbo,1,2\ncy,0,0\n", {"ann-chess": 3, "bo-chess": 1, "bo-go": 2}),
        ("from,b,c\na,0.5,0\nb,0,2\n", WEIGHTED),
        (",a,c\nb,0.5,2\n", WEIGHTED),
        (",e1,e2\na,1,0\nb,-1,-1\nc,0,1\n", PATH),
        (",a,b,c\na,FALSE,TRUE,FALSE\nb,TRUE,FALSE,TRUE\nc,FALSE,TRUE,FALSE\n", PATH),
        ("False,True,False\nTrue,False,True\nFalse,True,False\n", NUMBERED),
        ("a,b,c\nfalse,true,false\ntrue,false,true\nfalse,true,false\n", PATH),
        ("1,2,3\n0,1,0\n1,0,1\n0,1,0\n", NUMBERED),
        ("3 3\n0 1 0\n1 0 1\n0 1 0\n", NUMBERED),
    ],
)
def test_tables_whose_labels_show_what_they_are(content, expected):
    assert edges(parse(content)) == expected


@pytest.mark.parametrize("shape", [(3, 2), (6, 3), (7, 4), (2, 5), (4, 9), (200, 6)])
@pytest.mark.parametrize("top", [False, True])
@pytest.mark.parametrize("side", ["", "person{}", "{}"])
def test_a_table_of_zeros_and_ones_is_read_as_two_modes_or_refused(shape, top, side):
    for seed in range(3):
        matrix = np.random.default_rng(seed).integers(2, size=shape)
        matrix[0, -1], matrix[-1, 0] = 0, 1
        rows = [([side.format(i + 1)] if side else []) + row for i, row in enumerate(matrix.tolist())]
        header = (["id"] if side else []) + [f"club{j}" for j in range(shape[1])]
        text = lines([header, *rows] if top else rows, ",")
        numbers_may_be_entries = side == "{}" and not top and shape[0] < 3
        if not numbers_may_be_entries:
            found = parse(text, read_as="incidence")
            assert (found.n, found.m) == (sum(shape), matrix.sum()), text
        try:
            found = parse(text)
            assert (found.n, found.m) == (sum(shape), matrix.sum()), text
        except InputError as error:
            assert mentions(error.message, "read_as"), text


def test_numbered_rows_and_columns_may_be_one_set_of_vertices_or_two():
    text = ",2,3,4\n1,1,0,0\n2,0,1,1\n"
    with pytest.raises(InputError, match="read_as"):
        parse(text)
    assert set(edges(parse(text, read_as="adjacency"))) == {"1-2", "2-3", "2-4"}
    assert set(edges(parse(text, read_as="incidence"))) == {"L1-R2", "L2-R3", "L2-R4"}


@pytest.mark.parametrize(
    ("content", "form", "message"),
    [
        (",ann,bo,cy\nanne,0,1,0\nbo,1,0,1\ncy,0,1,0\n", None, "row 'anne' has no column"),
        (",e1,e2\na,1,0\nb,1,1\nc,0,1\n", None, "each column may be an edge"),
        ("p,q,r,who\n1,0,1,a\n0,1,1,b\n1,1,0,c\n", None, "table of 0 and 1.*read_as"),
        (",p,q,r\na,1,0,1\nb,oops,1,1\nc,0,1,1\nd,0,0,1\n", None, "table of 0 and 1.*read_as"),
        ("0 1 1\n1 0 0\n", "adjacency", "2×3"),
        (",p,q,r\na,1,0,1\nb,0,oops,1\nc,0,1,1\nd,0,0,1\n", "incidence", "line 3: 'oops'"),
    ],
)
def test_tables_that_are_refused(content, form, message):
    with pytest.raises(InputError, match=message):
        parse(content, read_as=form)


def test_the_form_overrules_the_guess_for_a_small_square():
    assert edges(parse("1 2 5\n2 3 1\n1 3 2\n", read_as="adjacency")) == {"1-2": 2, "1-3": 5, "2-3": 3}
    assert edges(parse("0 1 1\n1 0 1\n1 1 0\n", read_as="edges")) == {"0-1": 1}
    assert parse("0 1 1\n1 0 1\n1 1 0\n", read_as="incidence").n == 6
