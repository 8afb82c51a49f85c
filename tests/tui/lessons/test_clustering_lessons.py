"""The answers and claims of the lessons on communities and on points, by networkx and scipy."""

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog

from tests.tui.lessons.claims import claims

CLUB = nx.karate_club_graph()


def groups(result, label=str):
    """Return the set of vertices in each cluster."""
    table = result.table("vertices")
    pairs = list(zip(table["vertex"], table["cluster"], strict=True))
    return [{label(vertex) for vertex, own in pairs if own == one} for one in sorted(set(table["cluster"]))]


def test_the_karate_club():
    with claims("communities", 1) as step:
        sides = groups(step.result, int)
        step.says("the {} members", len(CLUB))
        step.says("cut {} edges", nx.cut_size(CLUB, sides[0]))
    with claims("communities", "fewest-edges") as step:
        rest = nx.restricted_view(CLUB, [], nx.minimum_edge_cut(CLUB))
        smaller = min(nx.connected_components(rest), key=len)
        step.choices_are(len(smaller) == 1, smaller in sides, len(smaller) == 17)
        step.says("has a single friend", holds=[degree for _, degree in CLUB.degree].count(1) == 1)
        step.says("The best, ◆, has {}", nx.conductance(CLUB, sides[0]))
        step.says("Cheeger's bound, {}", nx.normalized_laplacian_spectrum(CLUB, weight=None)[1] / 2)
    with claims("communities", "quarrel") as step:
        officers = {member for member, club in CLUB.nodes(data="club") if club == "Officer"}
        wrong = min(len(side ^ officers) for side in sides)
        step.choices_are(wrong > 13, 5 < wrong < 12, 1 <= wrong <= 2)
        step.says("1 is perfect and 0 is chance", holds=0 < step["adjusted_rand"] < 1)
    with claims("communities", "chain") as step:
        chain, named_sides = set("abcdefgh"), [set(map(str, side)) for side in sides]
        found = groups(step.result)
        step.choices_are(any(side in found for side in named_sides), chain in found)
        step.says("This cut has {}", 1 / 15, holds=nx.conductance(CLUB, sides[0]) > 1 / 15)
        regularised = [group - chain for group in groups(step.with_params(regularize=None))]
        for setting in (True, None):  # whichever of the two → steps to
            assert all(
                side in [group - chain for group in groups(step.with_params(regularize=setting))]
                for side in named_sides
            )
        step.says("makes thin chains poor clusters", holds=all(side in regularised for side in named_sides))


def test_les_miserables():
    novel = nx.les_miserables_graph()
    with claims("communities", "modularity") as step:
        step.answer_is(nx.community.modularity(novel, [set(novel)]))
        modularity = nx.community.modularity(novel, groups(step.result))
        step.says("must beat 0. With K = {} the modularity is {}", 6, modularity, holds=modularity > 0)
    with claims("communities", "modularity-peak") as step:
        curve = {
            k: nx.community.modularity(novel, groups(step.with_params(clusters=k))) for k in range(2, 13)
        }
        peak = max(curve, key=curve.get)
        step.choices_are(peak == 12, 2 < peak < 12)
        step.says("takes the peak: here K = {}", peak)
    with claims("communities", "ring-modularity") as step:
        best = max(1 - k / 100 - 1 / k for k in range(1, 100))  # K equal arcs
        step.choices_are(best < 0.1, 0.2 < best < 0.4, best > curve[peak])
        step.says("scored under 0.6", holds=curve[peak] < 0.6)
        step.says("into {} arcs loses only {} edges, and scores {}", 10, 10, best)
    with claims("communities", "bridges") as step:
        found = groups(step.result)
        outside = {
            one: nx.cut_size(novel, [one], set(novel) - group, "weight") for group in found for one in group
        }
        top, meetings = max(outside, key=outside.get), dict(novel.degree(weight="weight"))
        step.choices_are(
            meetings[top] < np.median([*meetings.values()]), meetings[top] == max(meetings.values())
        )
        circles = sum(bool(group & set(novel[top])) for group in found)
        step.says("Valjean, the hero, meets people from most", holds=top == "Valjean" and circles > 3)


def test_the_eigengap():
    with claims("communities", "how-many") as step:
        values = np.concatenate([step.layer("the 3 used").length, step.layer("the rest").length])
        zeros, before_gap = np.count_nonzero(values == 0), np.diff(values).argmax() + 1
        step.choices_are(zeros == 3, (zeros, before_gap) == (1, 3), (zeros, before_gap) == (1, 1))
        step.says("an eigenvalue of 0", holds=step.with_params(q=0).summary["components"] == 3)
        step.says("only one eigenvalue, the cross, is exactly 0", holds=step["components"] == zeros == 1)
        club = nx.normalized_laplacian_spectrum(CLUB, weight=None)
        step.says("choose the graph karate", holds=np.diff(club[:16]).max() < np.diff(values).max() / 2)


def test_points():
    with claims("points", "k-means") as step:
        network = step.picture.panels[0].layers[0]
        signs = np.where(step.result.table("vertices")["cluster"] == 1, 1, -1)[:, None]
        rows = signs * np.column_stack([network.positions, np.ones(300)])
        has_line = linprog(np.zeros(3), A_ub=-rows, b_ub=-np.ones(300), bounds=(None, None)).success
        step.choices_are(step["kmeans_adjusted_rand"] == 1, has_line, not has_line)
        step.says("1 is perfect and 0 is chance", holds=0 < step["kmeans_adjusted_rand"] < 0.3)
        step.says("spectral clustering at {}", 1)
    with claims("points", 2) as step:
        step.says("The clusters cut {}", 0)
    with claims("points", "zeros") as step:
        graph = step.result.data.loaded.graph
        step.answer_is(nx.number_connected_components(nx.Graph(list(map(tuple, graph.edges)))))
        step.says("are exactly 0", holds=step["cheeger_lower"] == 0)
        noisier = step.with_params(noise=0.1).summary
        step.says("leaves 0, but stays small", holds=0 < 2 * noisier["cheeger_lower"] < 0.01)
    with claims("points", "embedding") as step:
        moons = [
            np.column_stack([step.layer(f"cluster {k}").x, step.layer(f"cluster {k}").y]) for k in (1, 2)
        ]
        ranks = {np.linalg.matrix_rank(moon - moon[0], tol=1e-9) for moon in moons}
        step.choices_are(ranks == {0}, ranks == {2}, ranks == {1})
        step.says("scaled to length {}", np.linalg.norm(moons[0][0]))
        step.says("of eigenvalue 0", holds=step["components"] == 2)
    with claims("points", "neighbours") as step:
        step.choices_are(step["adjusted_rand"] < 0.1, step["adjusted_rand"] > 0.9)
        few = step.with_params(neighbors=15).summary["adjusted_rand"]
        step.says("With 15 neighbours, the method finds both", holds=few == pytest.approx(1))
        step.says("goes straight across both circles", holds=abs(step["adjusted_rand"]) < 0.02)
    with claims("points", "pieces") as step:
        unweighted = nx.Graph(step.result.data.loaded.graph.edges.tolist())
        values = nx.normalized_laplacian_spectrum(unweighted)
        before_step = np.diff(values[:30]).argmax() + 1
        step.choices_are(before_step != 9, before_step == 9)
        step.says("one eigenvalue of 0", holds=nx.is_connected(unweighted))
        step.says("thin out between the clusters", holds=step.result.data.clustering.criterion == "valleys")
        step.says("takes K = {}", 9)
