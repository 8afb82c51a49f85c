from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import graphs
from engine.errors import InputError
from graphs.graph import from_arcs
from graphs.readwrite.writing import SUFFIXES, file_content

pytestmark = pytest.mark.parametrize("suffix", SUFFIXES)

AWKWARD = [
    *("a&b", "<node id='1'/>", '"q"', "]]>", "<!-- c -->", "&amp;", "type='directed'", "mode='dynamic'"),
    *("7", "007", "7.0", "1e3", "NA", "true", "None"),
    *("é", "e\u0301", "東京", "😀", "\x85", "a\u2028b", "\x7f"),
    *("a", " a", "a ", " ", "a\tb", "a\nb", "a\rb", "a\r\nb"),
]


def by_networkx(path):
    return (nx.read_gexf if path.suffix == ".gexf" else nx.read_graphml)(path)


def saved(graph, path, **extras):
    path.write_bytes(file_content(graph, path.suffix, **extras))
    return path


def lone_vertices(labels, **attributes):
    return from_arcs(labels, [], [], attributes=attributes)


@pytest.mark.parametrize("seed", range(4))
def test_both_readers_get_back_the_whole_graph(suffix, seed, tmp_path):
    rng = np.random.default_rng(seed)
    tails, heads = rng.integers(len(AWKWARD), size=(2, 20))
    weights = 10 ** rng.uniform(-90, 90, 20) if seed % 2 else None
    attributes = {name: rng.choice([*AWKWARD, *[""] * 9], len(AWKWARD)).tolist() for name in ("name", "<é>")}
    graph = from_arcs(AWKWARD, tails, heads, weights, attributes=attributes)
    assert not graph.degrees.all()
    path = tmp_path / f"g{suffix}"
    graphs.write(graph, path)

    ours = graphs.read(path)
    assert (ours.labels, ours.attributes, ours.notes) == (graph.labels, graph.attributes, ())
    assert np.array_equal(ours.edges, graph.edges)
    assert np.array_equal(ours.weights, graph.weights)

    theirs = by_networkx(path)
    expected = graph.to_networkx()
    assert type(theirs) is nx.Graph
    assert list(theirs.edges(data="weight")) == list(expected.edges(data="weight"))
    assert dict(theirs.nodes) == {
        label: {"label": label} | {name: text for name, text in fields.items() if text}
        for label, fields in expected.nodes.items()
    }


def test_characters_that_xml_forbids_are_escaped_and_the_vertices_stay_apart(suffix, tmp_path):
    graph = lone_vertices(["a\x07", "a\\x07", "b\0", "c\ud800"], note=["\x1b[2J", "", "", ""])
    theirs = by_networkx(saved(graph, tmp_path / f"g{suffix}"))
    assert list(theirs) == ["a\\x07", "a\\x07 (2)", "b\\x00", "c\\ud800"]
    assert theirs.nodes["a\\x07"]["note"] == "\\x1b[2J"


def test_no_attribute_is_lost_to_a_name_that_the_format_uses(suffix, tmp_path):
    names = [
        "cluster",
        "cluster (2)",
        "x",
        "Y",
        "Label",
        "size",
        "id",
        "pid",
        "key",
        "start",
        "viz",
        "parents",
    ]
    graph = replace(lone_vertices(["a", "b"]), attributes={name: (f"my {name}", "") for name in names})
    positions = np.array([[1.5, -2], [0, 3]])
    path = saved(graph, tmp_path / f"g{suffix}", positions=positions, clusters=np.array([2, 1]))
    fields = by_networkx(path).nodes["a"]
    position = fields["viz"]["position"] if suffix == ".gexf" else fields
    assert (fields["label"], fields["cluster"], position["x"], position["y"]) == ("a", 2, 1.5, -2)
    assert (fields["cluster (3)"], fields["size"]) == ("my cluster", "my size")
    ours = graphs.read(path)
    assert ours.labels == ("a", "b")
    assert {f"my {name}" for name in names} <= {texts[0] for texts in ours.attributes.values()}


def test_a_name_that_is_not_needed_stays_the_users(suffix, tmp_path):
    graph = lone_vertices(["a"], x=["1"], cluster=["red"])
    assert graphs.read(saved(graph, tmp_path / f"g{suffix}")).attributes == graph.attributes


def test_attributes_past_those_that_are_read_get_a_note(suffix, tmp_path):
    graph = lone_vertices(["a"], **{f"p{number}": ["1"] for number in range(51)})
    ours = graphs.read(saved(graph, tmp_path / f"g{suffix}"))
    assert len(ours.attributes) == 50
    assert "'p50'" in ours.notes[0]


def test_a_networkx_graph_is_written_and_the_suffix_may_be_in_capitals(suffix, tmp_path):
    path = tmp_path / f"G{suffix.upper()}"
    graphs.write(nx.karate_club_graph(), str(path))
    assert graphs.read(path).weights.sum() == nx.karate_club_graph().size("weight")


def test_refusals_leave_no_file(suffix, tmp_path):
    for graph, name, cause in [
        (graphs.path(2), "g.csv", "End it with .graphml or .gexf"),
        (graphs.path(2), f"absent/g{suffix}", "Cannot write"),
        (graphs.hypercube(40), f"g{suffix}", "the limit is 2,000,000"),
    ]:
        with pytest.raises(InputError, match=cause):
            graphs.write(graph, tmp_path / name)
    assert not list(tmp_path.iterdir())
