import re

import networkx as nx
import numpy as np
import pytest

from engine.errors import InputError
from tests.tui.labs.graph.support import picture, run, screen
from tui.core import editing
from tui.core.lab import MAX_SENTENCE
from tui.core.params import fields
from tui.labs.spectrum.params import SpectrumParams

GRAPHS = [{"graph": "karate"}, {"graph": "lesmis"}, {"edges": "1-2:3 2-3 4 5-6-7-5 7-8:0.1"}]


def laplacian_of(values, laplacian):
    graph = run("spectrum", **values).data.loaded.graph.to_networkx()
    return (nx.normalized_laplacian_matrix if laplacian == "normalized" else nx.laplacian_matrix)(
        graph
    ).toarray()


def terms(drawn):
    layer = drawn.panels[0].layers[0]
    return layer.length if hasattr(layer, "length") else layer.y


def test_the_worked_example():
    vector = [1, 2, 3, 4, 5, 6]
    summary = run("spectrum", vector=vector).summary
    assert (summary["quadratic_form"], summary["rayleigh"]) == (33, 33 / 91)
    drawn = picture("spectrum", "form", vector=vector)
    assert terms(drawn).tolist() == [1, 16, 1, 9, 1, 1, 4]
    assert any(row.lstrip().startswith("1-5: (1 − 5)²") for row in screen(drawn))


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("values", GRAPHS, ids=str)
def test_a_typed_vector_against_the_matrix(values, laplacian):
    matrix = laplacian_of(values, laplacian)
    x = np.random.default_rng(0).normal(1, 1, len(matrix))
    typed = {**values, "laplacian": laplacian, "vector": x.tolist()}
    summary = run("spectrum", **typed).summary
    assert summary["quadratic_form"] == pytest.approx(x @ matrix @ x)
    assert summary["rayleigh"] == pytest.approx(x @ matrix @ x / (x @ x))
    drawn = picture("spectrum", "form", **typed)
    assert terms(drawn).sum() == pytest.approx(x @ matrix @ x)
    assert len(drawn.sentence) <= MAX_SENTENCE
    eigenvalues, vectors = np.linalg.eigh(matrix)
    if summary["components"] == 1:
        rest = vectors[:, 1:] @ vectors[:, 1:].T @ x
        stated = [float(value) for value in re.findall(r"= (\d+\.?\d*)", drawn.sentence)]
        assert stated == pytest.approx([rest @ matrix @ rest / (rest @ rest), eigenvalues[1]], rel=5e-3)


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized", "random-walk"])
@pytest.mark.parametrize("values", GRAPHS, ids=str)
def test_an_eigenvectors_quotient_is_its_eigenvalue(values, laplacian):
    eigenvalues = np.linalg.eigvalsh(laplacian_of(values, laplacian.replace("random-walk", "normalized")))
    for cursor in (0, 1, 3, len(eigenvalues) - 1):
        drawn = picture("spectrum", "form", cursor, **values, laplacian=laplacian)
        total, divisor, quotient, *_ = drawn.readout.values()
        assert terms(drawn).sum() == pytest.approx(total)
        assert total == pytest.approx(eigenvalues[cursor] * divisor, abs=1e-12)
        assert (quotient or 0) == pytest.approx(eigenvalues[cursor], abs=1e-12)
        assert drawn.sentence.startswith("Every term is 0") == (total == 0) == (eigenvalues[cursor] < 1e-9)
        assert len(drawn.sentence) <= MAX_SENTENCE


@pytest.mark.parametrize(
    ("vector", "rayleigh", "claim"),
    [([0, 0, 0], None, "0 everywhere"), ([2, 2, 2], 0, "eigenvalue 0"), ([1e-200, 0, -1e-200], 1, "λ₂ = 1")],
)
def test_extreme_vectors(vector, rayleigh, claim):
    values = {"graph": "path", "n": 3, "vector": vector}
    assert run("spectrum", **values).summary["rayleigh"] == rayleigh
    assert claim in picture("spectrum", "form", **values).sentence


@pytest.mark.parametrize("text", ["1 -2 .5", "(1, −2, 0.5)", "[1,-2,5e-1]", "1; -2; 0.5", "1, -2,0.5"])
def test_a_vector_as_it_is_typed_in_the_app(text):
    words = editing.parse_input(fields(SpectrumParams)["vector"], text)
    assert SpectrumParams.parse_one("vector", words) == (1, -2, 0.5)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"vector": [1]}, "has 1 number, but needs 6"),
        ({"vector": ["1,5", "2,5", "3,5"]}, "must be a number"),
        ({"vector": ["nan"] * 6}, "must be a number"),
        ({"vector": [1] * 6, "laplacian": "random-walk"}, "not symmetric"),
        ({"vector": [1], "graph": "hypercube", "k": 40}, "the limit is"),
    ],
)
def test_refusals(values, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        run("spectrum", **values)
    assert "vector" in refusal.value.fields


def test_graphs_with_no_terms_to_show():
    assert "no edge" in picture("spectrum", "form", edges="1 2").sentence
    assert "up to 500,000 edges" in picture("spectrum", "form", graph="hypercube", k=40).sentence
