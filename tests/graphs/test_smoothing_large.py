"""The ways of filtering on a large graph, tried on small ones against the eigenvectors."""

from dataclasses import astuple

import numpy as np
import pytest

import graphs
from engine.limits import Limits
from graphs.components import components
from graphs.generators.edits import typed_graph, with_added
from graphs.laplacian import Laplacian
from graphs.smoothing import choice
from graphs.smoothing.filters import EigenvectorFilter
from graphs.smoothing.lanczos import lanczos_filter
from graphs.smoothing.null_space import NullSpace
from graphs.smoothing.signals import true_signal
from graphs.smoothing.tridiagonal import TridiagonalFilter

LAMS = np.array([1e308, 1e18, 1, 1e-2, 1e-5, 0])
GRAPHS = {
    "random": graphs.random(60, 0.1, seed=1),
    "repeated eigenvalues": with_added(graphs.star(40), "2-3", weights=True),
    "three components": with_added(graphs.ring(30), "a-b:7 c", weights=True),
}


@pytest.fixture
def every_graph_is_large(monkeypatch):
    monkeypatch.setattr(choice, "_QUICK_VERTICES", 1)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("name", ["ridge", "heat", "truncate"])
@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_the_tridiagonal_form_gives_what_the_eigenvectors_give(graph, name, normalized, every_graph_is_large):
    found = choice.spectral_filter(graph, name, normalized, Limits())
    expected = choice.eigenvector_filter(graph, name, normalized, Limits())
    assert isinstance(found, TridiagonalFilter)
    assert found.multiplicities.tolist() == expected.multiplicities.tolist()
    y = np.random.default_rng(0).standard_normal(graph.n)
    complexities = expected.truncation_points if name == "truncate" else LAMS
    for complexity in complexities:
        assert found.apply(y, complexity) == pytest.approx(expected.apply(y, complexity), abs=1e-10)
    risks = [np.array(astuple(each.risk(complexities, y, 0.5))) for each in (found, expected)]
    assert risks[0] == pytest.approx(risks[1], abs=1e-10)
    assert found.powers(y) == pytest.approx(expected.powers(y), abs=1e-10)


def test_ridge_needs_no_eigenvector(every_graph_is_large):
    ridge = choice.spectral_filter(GRAPHS["random"], "ridge", normalized=False, limits=Limits())
    ridge.risk(LAMS, np.arange(60.0), sigma=1)
    ridge.apply(np.arange(60.0), 0.1)
    assert "eigenvectors" not in vars(ridge.form)


def test_a_very_light_bridge_goes_to_the_solver_that_keeps_its_digits(every_graph_is_large):
    graph = typed_graph("1-2-3-1 4-5-6-4 3-4:1e-14")
    ridge = choice.spectral_filter(graph, "ridge", normalized=False, limits=Limits())
    assert isinstance(ridge, EigenvectorFilter)
    assert ridge.eigenvalues[1] == pytest.approx(2e-14 / 3, rel=1e-6, abs=0)


@pytest.mark.parametrize("name", ["ridge", "heat"])
@pytest.mark.parametrize("normalized", [False, True])
def test_the_first_estimate_is_close(name, normalized):
    graph = with_added(graphs.planted(4, 150, 0.05, 0.002, seed=0), "a-b", weights=True)
    laplacian = Laplacian.of(graph, normalized)
    estimate = lanczos_filter(name, laplacian, NullSpace.of(components(graph), laplacian.scale))
    exact = choice.eigenvector_filter(graph, name, normalized, Limits())
    truth = true_signal(graph, "wave")
    lams = 2.0 ** np.arange(-16, 5)
    assert estimate.risk(lams, truth, 0.6).test == pytest.approx(exact.risk(lams, truth, 0.6).test, rel=0.05)
    assert estimate.apply(truth, 0.001) == pytest.approx(exact.apply(truth, 0.001), abs=1e-6)
    assert estimate.apply(np.zeros(graph.n), 0.001) == pytest.approx(0)
