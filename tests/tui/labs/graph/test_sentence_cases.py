"""A fixed case for each branch of the graph labs' sentences, in which it is said and its numbers are checked.

The cases are in sentences.toml. The checks are those that the seeded tests use.
"""

import re
import tomllib
from pathlib import Path

import pytest

from tests.tui.labs.graph import test_sentences as checks
from tests.tui.labs.graph.support import run
from tests.tui.labs.smooth.test_values import clauses as values_clauses
from tests.tui.lessons.claims import NUMBER
from tui import labs
from tui.core.context import Context

CASES = Path(__file__).with_name("sentences.toml")
CLAUSES = {
    "spectrum": checks.spectrum_clauses,
    "cluster": checks.cluster_clauses,
    "smooth": checks.smooth_clauses,
}


def size_clauses(result, picture):
    """Return the clauses about a graph that is too large for a view, or for the other checks."""
    graph = result.data.loaded.graph
    layers = [layer for panel in picture.panels for layer in getattr(panel, "layers", [])]
    has_drawing = any(hasattr(layer, "positions") for layer in layers)
    return {
        "No drawing: # vertices are past the limit of #": not has_drawing and [graph.n, 10_000],
        "No drawing: # edges are past the limit of #": not has_drawing and [graph.m, 250_000],
        "These are its eigenvalues": lambda: picture.panels[0].y.label == "eigenvalue",
        "These are its signals": lambda: {"truth", "noisy", "smoothed"} == {layer.label for layer in layers},
        "These are its values": lambda: {"measured", "smoothed"} <= {layer.label for layer in layers},
        "These are its clusters": lambda: len(picture.panels) == result.summary["clusters"],
        r"# clusters of # vertices each, with # of # edges cut: they are the graph's components": lambda *_: [
            result.summary["components"],
            graph.n // 2,
            0,
            graph.m,
        ],
        "Only # vertices are drawn, and no edge": lambda _: (
            not len(layers[0].edges) and [len(layers[0].positions)]
        ),
        "No wave: an eigenvector has # entries, past the limit of #": [graph.n, Context().limits.vertices],
        "The matrices are shown for up to # vertices, and this graph has #": [500, graph.n],
        "The terms are shown for up to # edges, and this graph has #": [500_000, graph.m],
    }


def sentence_and_clauses(case, folder):
    lab, params, measured = case["lab"], case["params"], case.get("measured")
    if measured:
        file = folder / "values.csv"
        file.write_text("\n".join(["vertex,value", *(f"{vertex},{y}" for vertex, y in measured.items())]))
        params = {**params, "values": str(file)}
    result = run(lab, **params)
    view = labs.load(lab).view(case["view"], result.params)
    axis = view.cursor_axis and view.cursor_axis(result)
    cursor = case.get("index", axis.default_index if axis else 0)
    picture = view.draw(result, cursor, Context())
    if result.data.loaded.graph.n > 500:
        return picture.sentence, size_clauses(result, picture)
    if measured:
        return picture.sentence, values_clauses(result, measured, cursor)
    return picture.sentence, CLAUSES[lab](result, view.name, cursor)


@pytest.mark.parametrize(
    "case", tomllib.loads(CASES.read_text("utf-8"))["case"], ids=lambda case: f"{case['lab']}-{case['view']}"
)
def test_the_sentence_is_said_and_is_true(case, tmp_path):
    sentence, clauses = sentence_and_clauses(case, tmp_path)
    assert re.sub(NUMBER, "#", sentence) == case["says"]
    checks.check(sentence, clauses)
