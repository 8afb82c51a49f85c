"""Point sets in the graph labs: the named shapes, and the rows of a table."""

import io

import networkx as nx
import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

import graphs
from engine.errors import InputError
from tests.tui.labs.graph.support import picture, run
from tui import labs
from tui.classroom.settings import student_policy
from tui.core.context import Context
from tui.core.lab import MAX_SENTENCE
from tui.formatting import number

KNOWN = np.arange(60) % 2
POINTS = np.random.default_rng(0).standard_normal((60, 3)) + np.outer(KNOWN, [9, 0, 0])


@pytest.fixture
def table(tmp_path):
    """Writes columns to a file, and returns the parameters that read it as points."""

    def write(**columns):
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        (tmp_path / "points.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return {"graph": str(tmp_path / "points.csv"), "points": True}

    return write


@pytest.mark.parametrize("lab", ["spectrum", "cluster", "smooth"])
def test_a_shape_has_300_points_and_other_graphs_keep_their_size(lab):
    model = labs.load(lab).params
    moons = model.parse({"graph": "moons"})
    assert run(lab, graph="moons").summary["vertices"] == 300
    assert moons.changed(graph="ring").n == model.parse({}).n
    assert moons.changed(n=80).changed(graph="circles").n == 80
    few = moons.changed(n=model.parse({}).n)
    assert model.parse(few.given()) == few


@pytest.mark.parametrize("shape", ["moons", "circles", "spirals"])
def test_the_shapes_defeat_k_means(shape):
    result = run("cluster", graph=shape)
    summary = result.summary
    assert (summary["clusters"], summary["clear_gap"], summary["adjusted_rand"]) == (2, True, 1)
    assert summary["kmeans_adjusted_rand"] < 0.3
    sentence = picture("cluster", "kmeans", graph=shape).sentence
    assert f"1 for spectral clustering and {number(summary['kmeans_adjusted_rand'])} for k-means" in sentence


def test_k_means_is_scikit_learns_and_is_drawn_in_the_clusters_colours():
    result = run("cluster", graph="moons")
    graph = result.data.loaded.graph
    expected = KMeans(2, n_init=10, tol=0, random_state=0).fit_predict(graph.coordinates)
    score = adjusted_rand_score(graph.attributes["group"], expected)
    assert result.summary["kmeans_adjusted_rand"] == pytest.approx(score, abs=0.02)
    ours, theirs = (chart.layers[0] for chart in picture("cluster", "kmeans", graph="moons").panels)
    assert np.array_equal(theirs.positions, graph.coordinates)
    assert 0.5 < np.mean(ours.groups == theirs.groups) < 0.8


@pytest.mark.parametrize(
    "values", [{}, {"neighbors": 4}, {"similarity": "epsilon", "radius": 2}, {"standardize": True}]
)
def test_a_table_gives_the_librarys_clusters(table, values):
    result = run("cluster", **table(a=POINTS[:, 0], b=POINTS[:, 1], c=POINTS[:, 2]), clusters=3, **values)
    expected = graphs.cluster(graphs.from_points(POINTS, **values), 3)
    assert result.table("vertices")["cluster"].tolist() == expected.assignment.tolist()
    assert "kmeans_adjusted_rand" not in result.summary


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("class", {}),
        ("secret", {"attribute": "secret"}),
        ("secret", {"attribute": "4"}),
        ("secret", {"drop": ["secret"]}),
        ("secret", {"features": ["x", "y"]}),
    ],
)
def test_known_groups_and_row_numbers_are_no_coordinates(table, name, roles):
    file = table(id=range(1, 61), x=POINTS[:, 0], y=POINTS[:, 1], **{name: KNOWN})
    result = run("cluster", **file, **roles)
    assert result.data.loaded.graph.coordinates == pytest.approx(POINTS[:, :2])
    assert [result.summary[key] for key in ("attribute", "adjusted_rand")] == [name, 1]


def test_a_last_column_that_may_be_known_groups_gets_a_note(table):
    notes = run("cluster", **table(x=POINTS[:, 0], y=POINTS[:, 1], z=KNOWN)).notes
    assert any("If they are known groups" in note for note in notes)


def test_a_row_with_a_gap_is_dropped_and_the_rest_keep_their_numbers(table):
    result = run("cluster", **table(x=["", *POINTS[1:, 0]], y=[*POINTS[:-2, 1], "NA", 0]))
    assert list(result.table("vertices")["vertex"]) == [*map(str, range(2, 59)), "60"]
    assert any("Dropped 2 of 60 rows" in note for note in result.notes)


@pytest.mark.parametrize(
    ("roles", "cause"),
    [
        ({"attribute": "none"}, "no column 'none'"),
        ({"features": ["x", "kind"]}, "holds text"),
        ({"features": ["x"], "attribute": "x"}, "cannot be a coordinate"),
        ({"drop": ["x", "y"]}, "No column of numbers"),
        ({"points": False}, "If each row is a point"),
    ],
)
def test_columns_that_cannot_serve_are_refused(table, roles, cause):
    file = table(x=POINTS[:, 0], y=POINTS[:, 1], kind=np.array(["u", "v"])[KNOWN])
    with pytest.raises(InputError, match=cause):
        run("cluster", **file | roles)


def test_three_coordinates_are_drawn_by_their_principal_components(table):
    layer = (
        picture("cluster", "graph", **table(a=POINTS[:, 0], b=POINTS[:, 1], c=POINTS[:, 2]))
        .panels[0]
        .layers[0]
    )
    assert abs(layer.positions) == pytest.approx(abs(PCA(2).fit_transform(POINTS)))


def test_a_network_is_drawn_at_its_own_coordinates_or_refused(tmp_path):
    g = nx.path_graph(3)
    g.add_nodes_from([(0, {"Longitude": 0.0, "Latitude": 4.0}), (2, {"Longitude": 2.0, "Latitude": 0.0})])
    nx.write_graphml(g, tmp_path / "map.graphml")
    drawn = picture("cluster", "graph", graph=str(tmp_path / "map.graphml"), layout="given")
    assert drawn.panels[0].layers[0].positions.tolist() == [[0, 4], [1, 2], [2, 0]]
    with pytest.raises(InputError, match="no coordinates"):
        picture("cluster", "graph", graph="karate", layout="given")


def test_a_graph_in_too_many_pieces_says_how_they_were_merged():
    result = run("cluster", graph="moons", neighbors=2, clusters=2)
    assert (result.summary["clusters"], result.summary["adjusted_rand"]) == (2, 1)
    assert any("closest were merged" in note for note in result.notes)
    assert "Raise neighbors to join the pieces by edges." in result.notes


def test_points_with_too_many_edges_to_draw_are_drawn_alone():
    drawn = picture("cluster", "graph", graph="blobs", n=1000, neighbors=500, clusters=2)
    layer = drawn.panels[0].layers[0]
    assert (len(layer.positions), len(layer.edges)) == (1000, 0)
    assert drawn.sentence.endswith("No edge is drawn.")


@pytest.mark.parametrize(
    ("values", "phrases"),
    [
        ({}, ["exp(−4d²/(sᵢsⱼ))", "2, is at an eigengap"]),
        ({"similarity": "gaussian", "radius": 9}, ["r = 9", "2, is a default"]),
        ({"similarity": "epsilon", "standardize": True, "clusters": 3}, ["standardised", "3, was given"]),
    ],
)
def test_a_reports_method_follows_the_parameters(values, phrases):
    paragraphs = labs.load("cluster").method(run("cluster", graph="moons", n=150, **values))
    assert all(phrase in paragraph for phrase, paragraph in zip(phrases, paragraphs, strict=True))


def test_the_embedding_parts_what_the_plane_does_not():
    layers = picture("cluster", "embedding", graph="circles").panels[0].layers
    lower, upper = sorted(layers, key=lambda layer: layer.y.mean())
    assert lower.y.max() < 0 < upper.y.min()
    assert np.hypot(upper.x, upper.y) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(12))
def test_every_view_of_random_settings(seed):
    rng = np.random.default_rng(seed)
    choices = {
        "graph": ["moons", "circles", "spirals", "blobs"],
        "n": [7, 45, 120],
        "noise": [0, 0.05, 3],
        "neighbors": [1, 4, 15, 200],
        "similarity": ["knn", "epsilon", "gaussian"],
        "radius": [None, 0.1],
        "clusters": [None, 1, 2, 7],
        "regularize": [False, True],
        "laplacian": ["normalized", "combinatorial", "random-walk"],
    }
    result = run("cluster", **{name: values[rng.integers(len(values))] for name, values in choices.items()})
    k = result.summary["clusters"]
    assert set(result.table("vertices")["cluster"]) == set(range(1, k + 1))
    assert result.params.clusters in (None, k)
    for view in labs.load("cluster").views_for(result.params):
        sentence = view.draw(result, 0, Context()).sentence
        assert len(sentence) <= MAX_SENTENCE
        assert "nan" not in sentence


@pytest.mark.parametrize("suffix", [".graphml", ".gexf"])
def test_networkx_reads_the_saved_points_back_whole(table, suffix):
    kinds = np.array(["u", "v"])[KNOWN].tolist()
    result = run("cluster", **table(a=POINTS[:, 0], b=POINTS[:, 1], kind=kinds))
    stream = io.BytesIO(labs.load("cluster").files[suffix](result, Context()))
    saved = (nx.read_gexf if suffix == ".gexf" else nx.read_graphml)(stream)
    records = list(saved.nodes.values())
    places = [record["viz"]["position"] if suffix == ".gexf" else record for record in records]
    assert [[position["x"], position["y"]] for position in places] == POINTS[:, :2].tolist()
    assert [(record["kind"], record["cluster"]) for record in records] == list(
        zip(kinds, KNOWN + 1, strict=True)
    )
    assert (nx.to_numpy_array(saved) == nx.to_numpy_array(result.data.loaded.graph.to_networkx())).all()


@pytest.mark.parametrize(
    "values", [{"n": 2_000_000}, {"n": 100_000}, {"n": 2000, "similarity": "gaussian"}], ids=str
)
def test_a_class_refuses_too_many_points_or_edges(values):
    with pytest.raises(InputError, match="the limit is"):
        run("cluster", Context(student_policy(None)), graph="moons", **values)


def test_the_public_point_sets(public_data):
    scores = []
    for file in (public_data / "points").glob("*.arff"):
        lines = file.read_text().lower().split("@data")[1].splitlines()
        classes = {line.split(",")[-1].strip() for line in lines if "," in line and line[0] != "%"}
        scores.append(
            run("cluster", graph=str(file), points=True, clusters=len(classes)).summary["adjusted_rand"]
        )
    assert len(scores) == 10
    assert np.mean(scores) >= 0.92


@pytest.mark.parametrize("clusters", [None, 4])
def test_the_gap_view_marks_the_number_of_clouds_that_touch(clusters):
    drawn = picture("cluster", "gap", graph="blobs", groups=9, n=450, noise=0.3, clusters=clusters)
    assert drawn.panels[1].layers[0].value == 9.5
    assert drawn.sentence.endswith("those 9 clusters.")


@pytest.mark.parametrize("lab", ["spectrum", "cluster", "smooth"])
@pytest.mark.parametrize(
    ("unit", "switch", "expected"), [(1, None, False), (1e4, None, True), (1e4, False, False)]
)
def test_the_summary_says_whether_the_columns_were_scaled(table, lab, unit, switch, expected):
    file = table(a=POINTS[:, 0], b=unit * POINTS[:, 1])
    assert run(lab, **file, standardize=switch).summary["standardized"] is expected


@pytest.mark.parametrize("lab", ["spectrum", "cluster"])
@pytest.mark.parametrize("extra", [{}, {"id": range(1, 61)}], ids=["none", "id"])
def test_a_result_says_whether_an_identifier_was_left_out(table, lab, extra):
    assert run(lab, **table(**extra, x=POINTS[:, 0], y=POINTS[:, 1])).corrected == bool(extra)
