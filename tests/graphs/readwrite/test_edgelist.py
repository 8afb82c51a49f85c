import io

import networkx as nx
import numpy as np
import openpyxl
import pytest

from engine.errors import Caution, InputError, Parameter
from engine.limits import Limits
from graphs.readwrite import read, read_graph
from tests.graphs.readwrite.support import NUMBERED, PATH, WEIGHTED, edge_set, edges, parse
from tui.core.sources import airline_filter


def test_columns_weights_and_airline():
    routes = "VX,1,a,9,b,0.5\nUA,2,c,8,d,1\nVX,1,b,7,c,2\n"
    assert edges(parse(routes, columns=(3, "5", 6), row_filter=airline_filter("vx"))) == WEIGHTED
    assert edges(parse("p,q,r\nb,x,a\nc,x,b\n", columns=("P", "r"))) == PATH
    assert edges(parse("a b -1\nb c oops\n", weights=False)) == PATH
    assert edges(parse("0 1 1\n1 0 1\n1 1 0\n", columns=(1, 2))) == {"0-1": 1}
    with pytest.raises(InputError, match="such as VX or UA"):
        parse(routes, columns=(3, 5), row_filter=airline_filter("ZZ"))


def test_an_edge_list_in_a_workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (["Source", "Target"], [1, 2], [2, 3]):
        book.active.append(row)
    book.save(out)
    assert edges(parse(out.getvalue())) == NUMBERED


@pytest.mark.parametrize("prefix", ["", "é", "a-long-label-"])
def test_a_long_list_equals_its_set_of_pairs(prefix):
    pairs = [
        (f"{prefix}{a}", f"{prefix}{b}") for a, b in np.random.default_rng(0).integers(0, 900, (12_000, 2))
    ]
    graph = parse("".join(f"{a} {b}\n" for a, b in pairs))
    assert set(edges(graph)) == {"-".join(sorted(pair)) for pair in pairs if pair[0] != pair[1]}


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


@pytest.mark.parametrize("label", ["{}", "0{}", "{}000000", "user_{}@example.org", "São_{}"])
def test_long_lists_keep_every_label_apart(label):
    pairs = [
        tuple(map(label.format, pair)) for pair in np.random.default_rng(0).integers(900, size=(21_000, 2))
    ]
    found = read_graph("".join(f"{a} {b}\n" for a, b in pairs).encode(), "long.txt", Limits())
    assert edge_set(found.to_networkx()) == {frozenset(pair) for pair in pairs if pair[0] != pair[1]}


@pytest.mark.parametrize(
    ("content", "guessed"), [("a b 2\nb c 3\n", True), ("from,to,weight\na,b,2\n", False)]
)
def test_the_note_on_weights_names_the_parameter_and_warns_only_of_a_guess(content, guessed):
    (note,) = [note for note in parse(content).notes if "as weights" in note]
    assert Parameter("weights", False) in note.parts
    assert isinstance(note, Caution) == guessed


def test_a_lone_vertex_shifts_no_weight():
    graph = parse("a,b,0.5\nd,,\nb,c,2\n")
    assert (edges(graph), graph.n) == (WEIGHTED, 4)


def test_none_of_several_named_columns_of_numbers_is_taken_for_the_weight():
    graph = parse("from,to,km,fare\na,b,5,20\nb,c,7,30\n")
    assert graph.weights is None
    assert "Did not use column km and column fare." in graph.notes


def test_the_first_half_of_a_list_is_never_a_footer():
    assert parse("a,b\nmean,\nsum,\ntotal,\n").labels == ("a", "b", "mean")


@pytest.mark.parametrize("text", ["1e+00,2\n2e+00,3\n", "1E+00,2\n2.0E+00,3\n", "1.0,2\n2.00,3\n"])
def test_a_whole_number_is_one_vertex_however_it_is_written(text):
    assert edges(parse("from,to\n" + text)) == NUMBERED


@pytest.mark.parametrize("stray", ["NaN", "n/a", "#DIV/0!", "about 8"])
def test_a_word_among_numbered_vertices_is_pointed_out(stray):
    ring = "from,to\n" + "".join(f"{vertex},{vertex % 20 + 1}\n" for vertex in range(1, 21))
    assert not any("Most labels" in note for note in parse(ring).notes)
    graph = parse(f"{ring}3,{stray}\n4,9\n")
    assert graph.n == 21
    assert any(isinstance(note, Caution) and f"not '{stray}'" in note for note in graph.notes)
