import re

import networkx as nx
import numpy as np
import pytest
import scipy.linalg

import graphs
from engine.limits import Limits
from graphs.smoothing.ridge_solver import RidgeSolver
from graphs.spectral import costs
from tests.tui.labs.graph.support import picture, run, screen
from tui import lessons
from tui.core.context import Context
from tui.core.policy import Policy
from tui.labs.smooth import LAB


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("graph", ["florentine", "torus"])
@pytest.mark.parametrize("kind", ["ridge", "heat"])
def test_risk_equals_that_of_the_filters_matrix(kind, graph, laplacian):
    result = run("smooth", graph=graph, n=4, filter=kind, lam=0.03, sigma=0.5, laplacian=laplacian)
    other, signals = result.data.loaded.graph.to_networkx(), result.table("signal")
    matrix = (nx.normalized_laplacian_matrix if laplacian == "normalized" else nx.laplacian_matrix)(
        other
    ).toarray()
    n, f = len(other), signals["truth"]
    hat = (
        scipy.linalg.expm(-n * 0.03 * matrix)
        if kind == "heat"
        else np.linalg.inv(np.eye(n) + n * 0.03 * matrix)
    )
    bias2, variance = np.mean((f - hat @ f) ** 2), 0.25 * np.sum(hat**2) / n
    test = 0.25 + bias2 + variance
    expected = [0.03, np.trace(hat), test - 0.5 * np.trace(hat) / n, test, 0, bias2, variance, 0.25]
    assert [column[0] for column in result.table("risk").values()] == pytest.approx(expected)
    assert signals["smoothed"] == pytest.approx(hat @ signals["noisy"])


def test_truncation_is_least_squares_and_never_splits_an_eigenspace():
    table = run("smooth", graph="ring", n=600, filter="truncate", sigma=2).table("risk")
    assert table["complexity"].tolist() == [*range(1, 600, 2), 600]
    assert table["variance"] == pytest.approx(4 * table["complexity"] / 600)
    assert table["train"][-1] == 0


def test_the_default_risk_has_a_valley():
    test = run("smooth").table("risk")["test"]
    assert min(test[0], test[-1]) > 1.5 * test.min()


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("kind", ["ridge", "heat", "truncate"])
def test_the_library_gives_the_labs_estimate(kind, laplacian):
    result = run("smooth", graph="grid", n=5, filter=kind, laplacian=laplacian)
    signals = result.table("signal")
    lam = result.summary["best_complexity"]
    estimate = graphs.smooth(graphs.grid(5), signals["noisy"], lam, kind, laplacian=laplacian)
    assert estimate == pytest.approx(signals["smoothed"])


def test_the_noise_is_the_documented_draw_and_the_sentence_gives_its_error():
    values = {"graph": "path", "n": 9, "sigma": 2, "seed": 4, "signal": "step"}
    signals = run("smooth", **values).table("signal")
    noise = 2 * np.random.default_rng(4).standard_normal(9)
    assert signals["noisy"] == pytest.approx(np.repeat([1, -1], [4, 5]) + noise)
    error = np.mean((signals["smoothed"] - signals["truth"]) ** 2)
    assert f"from {np.mean(noise**2):.3g} to {error:.3g}." in picture("smooth", "fit", **values).sentence


def test_noise_and_penalty_reuse_the_spectrum(monkeypatch):
    calls = []
    eigh = np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda matrix: calls.append(matrix) or eigh(matrix))
    context = Context()
    for values in ({}, {"sigma": 2}, {"lam": 0}, {"filter": "truncate", "seed": 3}):
        run("smooth", context, graph="karate", **values)
    assert len(calls) == 1


def test_the_views_draw_the_estimate_under_the_cursor():
    values = {"edges": "1-3-2-4", "filter": "truncate"}
    noisy = run("smooth", **values).table("signal")["noisy"]
    for cursor, expected in ((0, np.full(4, noisy.mean())), (3, noisy)):
        assert picture("smooth", "graph", cursor, **values).panels[2].layers[0].values == pytest.approx(
            expected
        )
        along_the_path = picture("smooth", "fit", cursor, **values).panels[0].layers[2].y
        assert along_the_path == pytest.approx(expected[[0, 2, 1, 3]])


def test_the_first_screen_shows_every_edge_of_the_grid():
    rows = screen(picture("smooth", "graph"), height=17)[2:]  # which leaves a row for a note
    vertices = {(i, match.start()) for i, row in enumerate(rows) for match in re.finditer("[●○]", row)}
    for down, across in ((1, 0), (0, 1)):
        between = [
            rows[i + down][j + across] for i, j in vertices if (i + 2 * down, j + 2 * across) in vertices
        ]
        assert len(between) == 3 * 8 * 7
        assert " " not in between


def test_a_grid_with_no_room_for_its_upright_edges_says_so():
    assert "132 edges hidden" in screen(picture("spectrum", "graph", graph="grid", n=12))[-1]


def test_the_gains_view_draws_the_truth_and_the_noise():
    values = {"graph": "path", "n": 9, "signal": "step", "sigma": 0.3}
    truth, above, noise = picture("smooth", "gains", **values).panels[0].layers
    _, vectors = np.linalg.eigh(nx.laplacian_matrix(nx.path_graph(9)).toarray())
    sizes = abs(np.repeat([1, -1], [4, 5]) @ vectors)
    assert truth.y == pytest.approx(sizes)
    assert (noise.value, above.x.tolist()) == (0.3, (np.flatnonzero(sizes > 0.3) + 1).tolist())


def test_a_curve_that_rises_and_then_falls_is_described_so():
    sentence = picture("smooth", "risk", signal="rough", filter="truncate").sentence
    assert "k = 64 (0.72), the most complex model tried, after a rise" in sentence


def test_a_wider_grid_is_advised_only_while_the_error_falls():
    (falling,) = run("smooth", s_min=-2).notes
    (level,) = run("smooth", sigma=100, s_max=2).notes
    assert "lower s_min" in falling
    assert "largest on the grid" in level
    assert "s_max" not in level


def test_a_large_graph_first_offers_an_estimate_that_says_so(monkeypatch):
    monkeypatch.setattr(costs, "_QUICK_VERTICES", 1)
    estimates = []
    context = Context()
    context.estimate = lambda compute, slow=False: estimates.append(compute())
    exact = run("smooth", context, graph="karate")
    (estimate,) = estimates
    assert any("first estimate" in note for note in estimate.notes)
    assert not any("first estimate" in note for note in exact.notes)
    assert estimate.table("risk")["bias2"] == pytest.approx(exact.table("risk")["bias2"])
    views = LAB.views_for(exact.params)
    assert [view.name for view in views if not view.draw(estimate, 0, context).panels] == ["gains"]


@pytest.mark.parametrize("kind", ["ridge", "heat"])
def test_the_eigenvalues_alone_give_the_risk_that_the_eigenvectors_give(kind, monkeypatch):
    expected = run("smooth", graph="karate", filter=kind).table("risk")
    monkeypatch.setattr(costs, "_QUICK_VERTICES", 1)
    for name, column in run("smooth", graph="karate", filter=kind).table("risk").items():
        assert column == pytest.approx(expected[name], rel=1e-6), name


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("add", ["", "a-b b-c"], ids=["connected", "in pieces"])
def test_truncate_needs_no_explicit_eigenvectors_for_a_simulated_signal(laplacian, add, monkeypatch):
    values = {"graph": "karate", "add": add, "filter": "truncate", "laplacian": laplacian}
    explicit = run("smooth", **values)
    monkeypatch.setattr(costs, "_QUICK_VERTICES", 1)
    implicit = run("smooth", **values)
    assert not isinstance(implicit.data.fits.smoother.lowest.vectors, np.ndarray)
    for name, column in implicit.table("risk").items():
        assert column == pytest.approx(explicit.table("risk")[name], abs=1e-10), name
    assert implicit.table("signal")["smoothed"] == pytest.approx(explicit.table("signal")["smoothed"])


def small_dense_limit():
    return Context(Policy(limits=Limits(whole_spectrum=10)))


def test_past_the_exact_size_the_risk_carries_its_standard_error():
    context = small_dense_limit()
    result = run("smooth", context, graph="karate", lam=0.02)
    summary = result.summary
    exact = run("smooth", graph="karate", lam=0.02).summary
    assert 0 < abs(summary["best_test"] - exact["best_test"]) < 3 * summary["best_test_se"]
    assert any("estimated from 16 random probes" in note for note in result.notes)
    for view in LAB.views_for(result.params):
        assert "±" in view.draw(result, 0, Context()).readout["df"]


def test_a_change_of_noise_solves_nothing_again(monkeypatch):
    context = small_dense_limit()
    first = run("smooth", context, graph="karate", lam=0.02, sigma=1).table("risk")
    monkeypatch.delattr(RidgeSolver, "solve")
    second = run("smooth", context, graph="karate", lam=0.02, sigma=2).table("risk")
    assert second["variance"] == pytest.approx(4 * first["variance"])


def test_truncate_on_a_large_graph_says_how_to_try_more_eigenvectors():
    values = {"graph": "path", "n": 20_000, "filter": "truncate", "signal": "step", "sigma": 0.01}
    assert "k stops at 101" in run("smooth", **values).notes[0]
    more = run("smooth", **values, count=150)
    assert more.summary["best_complexity"] == 150
    assert "raise count" in more.notes[0]


@pytest.mark.parametrize(
    ("ends", "expected"),
    [
        ({}, [-6, -26]),
        ({"s_min": -8}, [-6, -8]),
        ({"s_max": 0}, [0, -26]),
        ({"s_min": 1, "s_max": 2}, [2, 1]),
    ],
)
def test_an_end_of_the_grid_that_is_not_given_follows_the_weights(ends, expected):
    lams = run("smooth", edges="1-2:1024 2-3:1024", **ends).table("risk")["complexity"]
    assert np.log2(lams[[0, -1]]).tolist() == expected


@pytest.mark.parametrize(("number", "least"), [(1, -16), (2, -16), (3, -26)])
def test_an_older_lesson_keeps_the_grid_that_it_was_written_for(number, least, tmp_path):
    file = tmp_path / "old.toml"
    file.write_text(
        f'format = {number}\ntitle = "Old"\n[[steps]]\nlab = "smooth"\nparams.edges = "1-2:1024"\n'
    )
    (step,) = lessons.open_lesson(str(file), Policy()).steps
    assert LAB.run(step.state.params, Context()).table("risk")["complexity"][-1] == 2.0**least


def test_the_summary_of_points_says_whether_they_were_scaled():
    assert run("smooth", graph="moons", n=40, standardize=True).summary["standardized"] is True
