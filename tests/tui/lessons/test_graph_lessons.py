"""The numbers and comparisons in the lessons on graphs, against each step's screen."""

import itertools
import re

import networkx as nx
import numpy as np
import pytest

from tests.tui.labs.graph_support import picture, run, screen
from tests.tui.lessons.claims import claims

HEIGHT = 14  # rows that a window of 80×24 leaves for the chart, above a text of four lines


def rows_with(symbol, step):
    """The row of each such symbol inside the plot, from the top."""
    plot = [re.split("[│┤]", row, maxsplit=1)[1:] for row in screen(step.picture, HEIGHT)]
    return [index for index, inside in enumerate(plot) for _ in range("".join(inside).count(symbol))]


def test_laplacian():
    with claims("laplacian", 1) as step:
        step.says("here {vertices} and {edges}")
        matrix = np.array([line.split()[1:] for line in step.picture.panels[3].lines[1:]], int)
        step.says(
            "row 4 of L: a 3 for the vertex, and a −1 for each neighbour",
            holds=matrix[3].tolist() == [0, 0, -1, 3, -1, -1],
        )
        step.says("every row sums to 0", holds=not matrix.sum(axis=1).any())
    with claims("laplacian", 2) as step:
        network = step.layer("v₂")
        roughness = np.sum(np.diff(network.values[network.edges]) ** 2)
        step.says("of length {}", np.linalg.norm(network.values))
        step.says("that is its eigenvalue", holds=roughness == pytest.approx(step["lambda2"]))
        step.says("λ₂ = {λ₂}, and only {} edges change sign", len(network.marked))
    with claims("laplacian", 3) as step:
        step.says("Just one is 0, the cross", holds=len(rows_with("×", step)) == 1)
        step.says("λ₂ = {λ₂}", holds=rows_with("◆", step) < rows_with("×", step))
    with claims("laplacian", 4) as step:
        step.says("Vertex 6 hangs on by a single edge", holds=step.result.data.before.graph.degrees[5] == 1)
        step.says("from {before} (○) to exactly {λ₂}")
        step.says("two crosses", holds=len(rows_with("×", step)) == 2)
        step.says("(○)", holds=max(rows_with("○", step)) < min(rows_with("×", step)))
        step.says("{components} components")
    with claims("laplacian", 5) as step:
        network = step.layer("v₂")
        step.says("no edge sees a difference", holds=not np.diff(network.values[network.edges]).any())
        step.says("roughness is {λ₂}")


def test_families():
    with claims("families", 1) as step:
        heights = step.picture.panels[0].layers[-1].y
        cosine = np.cos(3 * np.pi * (np.arange(20) + 0.5) / 20)
        step.says("cosine waves", holds=np.allclose(heights, cosine / np.linalg.norm(cosine)))
        step.says("changes sign {} times and has eigenvalue {λ₄}", np.sum(heights[1:] * heights[:-1] < 0))
    with claims("families", 2) as step:
        step.says("λ₂ = {λ₂} appears {multiplicity} times")
        step.says("as a circle", holds=np.ptp(np.linalg.norm(step.layer("v₂").positions, axis=1)) < 1e-9)
    with claims("families", 3) as step:
        step.says("from {before} (○) to {λ₂}")
        step.says("falls", holds=rows_with("○", step) < rows_with("◆", step) < rows_with("×", step))
        step.says("about a quarter", holds=step["λ₂"] / step["before"] == pytest.approx(0.25, abs=0.01))
        before, after = step.layer("before").y, step.layer("after the edit").y
        step.says("λ₃ stays", holds=np.allclose(before[1:], after[2]))
    with claims("families", 4) as step:
        step.says("a billion vertices", holds=round(step["vertices"] / 1e9) == 1)
        step.says("λ₂ is {λ₂} in every dimension; here it appears {multiplicity} times")
        step.says("λ₂ is", holds=rows_with("◆", step) < rows_with("×", step))
        step.says("each vertex has {} edges", 2 * step["edges"] / step["vertices"])
        cube = nx.hypercube_graph(3)
        least = min(nx.cut_size(cube, half) for half in itertools.combinations(cube, 4))
        step.says("at least one edge per vertex of a half", holds=least == 4)
        by_bit = nx.cut_size(cube, [vertex for vertex in cube if vertex[0]])
        step.says("Splitting by one bit cuts just that many", holds=by_bit == least)


def test_communities():
    with claims("communities", 1) as step:
        step.says("made with {groups} groups", holds=step["agreement"] == 1)
        step.says("cut only {} of {edges} edges", len(step.layer("cluster").marked))
    with claims("communities", 2) as step:
        small, rest = step.layer("the 3 used").length, step.layer("the rest").length
        step.says("A small eigenvalue each", holds=small.max() < rest.min() / 5)
        step.says("here after {clusters}")
        step.says("Only the cross is exactly 0", holds=len(rows_with("×", step)) == 1 and small[1] > 0)
        gaps = [np.diff(run("cluster", q=q).data.clustering.lowest.values)[2] for q in (0.02, 0.4)]
        step.says("raise it until the gap closes", holds=gaps[1] < gaps[0] / 5)
    with claims("communities", 3) as step:
        step.says("the {vertices} members")
        step.says("has conductance {conductance}")
        club = nx.karate_club_graph()
        side = np.flatnonzero(step.result.data.sweep.low_side).tolist()
        step.says(
            "over the edge ends in the smaller side", holds=nx.conductance(club, side) == step["conductance"]
        )
        step.says("Cheeger's bound of {}", step.layer("ν₂/2 = 0.0661").value)
        step.says("the lower line", holds=rows_with("◆", step)[0] < rows_with("╌", step)[-1])
    with claims("communities", 4) as step:
        table = step.picture.panels[0].table
        step.says("only {} member", sum(min(count or 0 for count in table[side]) for side in "12"))
        step.says("at {agreement}")
        step.says("1 is perfect and 0 is chance", holds=0 < step["agreement"] < 1)


def test_smoothing():
    with claims("smoothing", 1) as step:
        step.says("from {noisy error} to {smoothed error}")
        assert not any("hidden" in row for row in screen(step.picture, HEIGHT))
    with claims("smoothing", 2) as step:
        above = np.flatnonzero(step.layer("truth").y > step.layer("noise σ").value)
        step.says("in only {} of {vertices}", len(above))
        step.says("the smoothest few", holds=above.max() < 3)
        step.says("rises above the noise", holds=max(rows_with("●", step)) < min(rows_with("╌", step)))
        gains = step.layer("filter").y
        step.says("keep the smooth ones and damp the rough", holds=gains[above].min() > 0.7 > 0.1 > gains[-1])
    with claims("smoothing", 3) as step:
        bias2, variance, test = (step.layer(name).y for name in ("bias²", "variance", "test"))
        step.says("valley", holds=min(test[0], test[-1]) > 1.5 * test.min())
        step.says("Too much smoothing flattens the truth, which is bias", holds=bias2[0] > 10 * variance[0])
        step.says("too little keeps the noise, which is variance", holds=variance[-1] > 10 * bias2[-1])
        step.says("best test error is {test}, against a noise of {noise}")
        step.says("best test error is {}", test.min())
    with claims("smoothing", 4) as step:
        variance = step.layer("variance")
        step.says("the straight line σ²k/n", holds=np.allclose(variance.y, 0.36 * variance.x / 48))
        step.says("{variance} for k = {k} of {vertices}")
        rough = picture("smooth", "risk", **{**step.state.params.given(), "signal": "rough"})
        step.says("the best k keeps them all", holds=rough.readout["k"] == "48")
