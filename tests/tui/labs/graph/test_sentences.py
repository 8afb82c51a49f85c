"""Every sentence of the three graph labs, over seeded settings, against networkx and dense algebra.

A sentence is taken apart clause by clause. Each clause must match a pattern whose check passes, so a new
wording fails here until it has a check.
"""

import re
from collections import Counter

import networkx as nx
import numpy as np
import pytest
import scipy.linalg
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from tests.tui.labs.graph.support import picture, run
from tests.tui.lessons.claims import NUMBER, value_and_tolerance
from tui import labs
from tui.core.context import Context
from tui.core.lab import MAX_SENTENCE
from tui.formatting import subscript

EXTREMES = [
    {"graph": "example"},
    {"edges": "1"},
    {"edges": "1-2"},
    {"edges": "1-2 3-4"},
    {"edges": "1-2-3 4-5 6"},
    {"edges": "1-2:5 2-3:0.001 3-4:2 4-1:0.001"},
    {"graph": "random", "p": 0, "n": 17},
    {"graph": "complete", "n": 5},
    {"graph": "star", "n": 6},
    {"graph": "hypercube", "k": 3},
    {"graph": "ring", "n": 8},
    {"graph": "path", "n": 40},
    {"graph": "grid", "n": 4},
    {"graph": "barbell", "n": 4, "remove": "4-5"},
    {"graph": "barbell", "n": 4, "add": "1-2:1.001 4-5:1.00001"},
    {"graph": "star", "n": 6, "add": "2-3"},
    {"graph": "planted", "groups": 15, "n": 3, "p": 1, "q": 0.02},
    {"graph": "karate"},
]


def settings(seed):
    """Yield extreme and random graphs, each with a Laplacian, and a generator for the other parameters."""
    rng = np.random.default_rng(seed)
    drawn = [
        {
            "graph": "planted",
            "groups": int(rng.integers(1, 5)),
            "n": int(rng.integers(2, 8)),
            "p": rng.choice([0.3, 0.7, 1]),
            "q": rng.choice([0, 0.05, 0.3]),
            "seed": int(rng.integers(100)),
            "add": str(rng.choice(["", "", "1-2:3"])),
        }
        for _ in range(12)
    ]
    for index, values in enumerate(EXTREMES + drawn):
        yield {**values, "laplacian": ["combinatorial", "normalized"][(index + seed) % 2]}, rng


def agrees(text, value):
    stated, tolerance = value_and_tolerance(text)
    if re.fullmatch("[0-9,]+", text) and isinstance(value, int | np.integer):
        return stated == value
    return abs(stated - value) <= tolerance + 1e-12


def check(sentence, clauses):
    """Remove each clause that the sentence has, and require that only punctuation remains.

    In a clause, # is a number. Its check is a bool, a list of the numbers, or a function giving either.
    """
    assert len(sentence) <= MAX_SENTENCE
    rest = sentence
    for clause, expected in clauses.items():
        if match := re.search(clause.replace("#", f"({NUMBER})"), rest):
            found = expected(*match.groups()) if callable(expected) else expected
            if isinstance(found, list):
                found = all(agrees(*pair) for pair in zip(match.groups(), found, strict=True))
            assert found, f"{match[0]!r} in {sentence!r}"
            rest = rest.replace(match[0], "", 1)
    assert not rest.strip(".,;: "), f"nothing checks {rest!r} in {sentence!r}"


def pictures(lab, result, rng):
    """Yield each view's name, cursor and picture: at the default, at both ends and at a random index."""
    for view in labs.load(lab).views_for(result.params):
        axis = view.cursor_axis and view.cursor_axis(result)
        last = len(axis.values) - 1 if axis else 0
        for cursor in {0, last, axis.default_index if axis else 0, int(rng.integers(last + 1))}:
            yield view.name, cursor, view.draw(result, cursor, Context())


def laplacian(g, normalized):
    return (nx.normalized_laplacian_matrix if normalized else nx.laplacian_matrix)(g).toarray().astype(float)


def eigenvalues(g, normalized):
    return np.linalg.eigvalsh(laplacian(g, normalized)).round(12) + 0.0


def eigenvector_clauses(g, normalized, vector, cursor):
    matrix = laplacian(g, normalized)
    values = eigenvalues(g, normalized)
    assert matrix @ vector == pytest.approx(values[cursor] * vector, abs=1e-8)
    entry = dict(zip(g, vector, strict=True))
    (piece,) = [g.subgraph(part) for part in nx.connected_components(g) if any(entry[u] for u in part)]
    entries = np.array([entry[u] for u in piece])
    degrees = np.array([degree for _, degree in piece.degree(weight="weight")])
    components = nx.number_connected_components(g)
    return {
        r"v\S+ is constant": np.ptp(entries) < 1e-9,
        r"v\S+ is proportional to √degree": lambda: np.ptp(entries / np.sqrt(degrees)) < 1e-9,
        "on one of the # components, and 0 elsewhere": [components],
        "no edge adds to its roughness, so its eigenvalue is 0": values[cursor] == 0,
        r"v\S+ is 0 outside one of the # components. Within that one": [components],
        r"(?:v\S+|it) changes sign across # of # edges?": [
            sum(entry[u] * entry[v] < 0 for u, v in g.edges),
            len(piece.edges),
        ],
        r"(?:v\S+|it) is positive at # vert\w+ and negative at #": [sum(entries > 0), sum(entries < 0)],
        "with 0 at the rest": not entries.all(),
        "Its eigenvalue is repeated, so it is one choice among many": sum(abs(values - values[cursor]) < 1e-9)
        > 1,
        "It is the Fiedler vector, the smoothest that tells vertices apart": cursor == 1 == components,
        "The larger the eigenvalue, the more that neighbours differ": True,
        "This order of the vertices does not follow the edges": not nx.is_path(g, list(g)),
        "along a path, each eigenvector is a wave": True,
    }


def connectivity_clauses(g, before, normalized):
    values = eigenvalues(g, normalized)
    components = nx.number_connected_components(g)
    second = values[min(1, len(g) - 1)]
    second_before = eigenvalues(before, normalized)[1] if before else None
    return {
        "One vertex has one eigenvalue, 0": len(g) == 1,
        "The edit leaves .₂ at #": lambda text: agrees(text, second) and abs(second - second_before) < 1e-9,
        "The edit takes .₂ from # to #": lambda old, new: old != new and [second_before, second],
        "the graph has # components?, not #": lambda *_: [components, nx.number_connected_components(before)],
        "the graph has # components?": [components],
        "and the graph is still connected": lambda: nx.is_connected(g) and nx.is_connected(before),
        "0 appears # times, once for each component": [components],
        "so .₂ = 0": components > 1,
        "0 appears once, so the graph is connected": components == 1,
        ".₂ = # measures how firmly": [second],
        r"[λν]\S+ = # is drawn low, but is not 0": lambda _: (
            values[components] < values[-1] / 10 and [values[components]]
        ),
    }


def repeat_clauses(values, count):
    times = Counter(values[:count].round(8))
    commonest, most = times.most_common(1)[0]
    repeated = sum(copies > 1 for copies in times.values())
    return {
        "The last value here has further copies": lambda: np.isclose(values[count], values[count - 1]),
        "No value here repeats": most == 1,
        "No other value here repeats": repeated == 1 and times[0] > 1,
        "Multiplicities in order: ([0-9, ]+)": lambda text: text == ", ".join(map(str, times.values())),
        "One value repeats: #, # times": repeated == 1 and [commonest, most],
        "# of # values repeat, up to # times": [repeated, len(times), most],
        "The lowest eigenvalue is 0, as in every graph": count == 1,
        "The # eigenvalues": count == len(values) and [count],
        "The lowest # of # eigenvalues": [count, len(values)],
        "are all 0": not values[:count].any(),
        "run from 0 to #": [values[count - 1]],
        "and no two of them are equal": most == 1,
        "Among them # appears # times, and none more often": [commonest, most],
        "Equal bars have no shape; a hypercube's repeats make a bell": most == 1,
    }


def matrix_clauses(g, normalized):
    matrix = laplacian(g, normalized)
    degrees = np.array([degree for _, degree in g.degree(weight="weight")])
    walk = laplacian(g, normalized=False) / np.where(degrees > 0, degrees, 1)[:, None]
    return {
        "I − D⁻¹A is L with each row divided by its degree, so every row sums to 0": not walk.sum(axis=1)
        .round(12)
        .any(),
        "A vertex with no edge keeps its row of zeros": not degrees.all(),
        "It is symmetric here, as neighbours have equal degrees": np.allclose(walk, walk.T),
        "It is not symmetric, as some neighbours' degrees differ": not np.allclose(walk, walk.T),
        "Every row of L sums to 0, so a constant vector has eigenvalue 0": len(g) <= 34,
        "Its trace is #": [float(degrees.sum())],
        "twice the # edges?": degrees.sum() == 2 * len(g.edges) and [len(g.edges)],
        "twice the total weight": np.isclose(degrees.sum(), 2 * g.size(weight="weight")),
        "The diagonal holds the degrees": np.allclose(matrix.diagonal(), degrees),
        "The diagonal holds 1 for each vertex with an edge": np.allclose(matrix.diagonal(), degrees > 0),
        "Off it are # negative entries, two for each edge, and the rest are 0": [np.sum(matrix < 0)],
    }


def form_clauses(g, normalized, cursor):
    value = eigenvalues(g, normalized)[cursor]
    ordinal = subscript(cursor + 1)
    earlier = f"(?:v₁ (?:and|to) )?v{subscript(cursor)}"
    return {
        "The graph has no edge, so xᵀLx is a sum of no terms: 0 for every x": g.size() == 0,
        f"Every term is 0, so v{ordinal} has eigenvalue 0": abs(value) < 1e-9,
        "A sum of squares cannot be less, so no eigenvalue is negative": True,
        f"The sum of # squares? is [λν]{ordinal} = #": [g.size(), value],
        f"The sum of # squares, over v{ordinal}ᵀDv{ordinal}, is ν{ordinal} = #": [g.size(), value],
        f"No vector that is D-orthogonal to {earlier} has a smaller quotient": normalized,
        "No unit vector whose entries sum to 0 has a smaller sum": cursor == 1 and not normalized,
        f"No unit vector orthogonal to {earlier} has a smaller sum": True,
    }


def typed_clauses(g, normalized, x):
    matrix = laplacian(g, normalized)
    null_vector = np.sqrt([d or 1 for _, d in g.degree(weight="weight")]) if normalized else np.ones(len(g))
    rest = x - null_vector * (x @ null_vector) / (null_vector @ null_vector)
    without = "its part along √degree" if normalized else "its mean"
    return {
        "The graph has no edge, so xᵀLx is a sum of no terms: 0 for every x": g.size() == 0,
        "x is 0 everywhere, so every term is 0, and xᵀLx/xᵀx has no value": not x.any(),
        "x(?:/√degree)? is equal at the two ends of every edge, so every term is 0: x has eigenvalue 0": (
            np.allclose(matrix @ x, 0)
        ),
        "A sum of squares is never negative": True,
        f"With {without} taken out, x has xᵀLx/xᵀx = #": lambda _: [rest @ matrix @ rest / (rest @ rest)],
        "the least possible is [λν]₂ = #": lambda _: [eigenvalues(g, normalized)[1]],
    }


@pytest.mark.parametrize("seed", range(2))
def test_a_typed_vector(seed):
    for values, rng in settings(seed):
        g = run("spectrum", **values, count=1).data.loaded.graph.to_networkx()
        for x in (np.zeros(len(g)), np.full(len(g), 0.1), rng.integers(-2, 3, len(g)) / 2):
            drawn = picture("spectrum", "form", **values, vector=x.tolist())
            check(drawn.sentence, typed_clauses(g, values["laplacian"] == "normalized", x))


def drawing_clauses(g):
    degrees = [degree for _, degree in g.degree]
    return {
        r"# vert\w+ and # edges?": [len(g), g.size()],
        "in one connected piece": nx.is_connected(g),
        "in # separate pieces": not nx.is_connected(g) and [nx.number_connected_components(g)],
        "Each vertex has # neighbours?": min(degrees) == max(degrees) and [degrees[0]],
        "A vertex has from # to # neighbours": min(degrees) < max(degrees) and [min(degrees), max(degrees)],
    }


def spectrum_clauses(result, view, cursor):
    g = result.data.loaded.graph.to_networkx()
    params = result.params
    normalized = params.normalized
    if view == "drawing":
        return drawing_clauses(g)
    if view == "form":
        if params.vector:
            return typed_clauses(g, normalized, np.array(params.vector))
        return form_clauses(g, normalized, cursor)
    before = result.data.before and result.data.before.graph.to_networkx()
    clauses = connectivity_clauses(g, before, normalized)
    clauses |= repeat_clauses(eigenvalues(g, normalized), min(params.count or len(g), len(g)))
    if view not in ("graph", "wave"):
        return clauses | matrix_clauses(g, normalized)
    network = labs.load("spectrum").view("graph", params).draw(result, cursor, Context()).panels[0].layers[0]
    opposite = [edge for edge in network.edges.tolist() if network.values[edge].prod() < 0]
    assert network.marked.tolist() == opposite
    return eigenvector_clauses(g, normalized, network.values, cursor) | clauses


@pytest.mark.parametrize("seed", range(2))
def test_spectrum(seed):
    for values, rng in settings(seed):
        result = run("spectrum", **values, count=rng.choice([None, None, None, 1, 3]))
        for view, cursor, drawn in pictures("spectrum", result, rng):
            check(drawn.sentence, spectrum_clauses(result, view, cursor))


def without_weights(g):
    plain = nx.empty_graph(g)
    plain.add_edges_from(g.edges)
    return plain


def clustered_matrix(g, result):
    """Return the Laplacian whose eigenvectors gave the clusters."""
    if result.data.clustering.unweighted_gap is not None:
        g = without_weights(g)
    if not result.summary["regularized"]:
        return laplacian(g, result.params.normalized)
    A = nx.to_numpy_array(g)
    raised = A.sum(axis=1) + A.sum(axis=1).mean()
    return np.eye(len(g)) - A / np.sqrt(np.outer(raised, raised))


def partition_clauses(g, result):
    cluster = dict(zip(g, result.table("vertices")["cluster"], strict=True))
    sizes = sorted(Counter(cluster.values()).values())
    k = len(sizes)
    cut = sum(cluster[u] != cluster[v] for u, v in g.edges)
    components = nx.number_connected_components(g)
    values = np.linalg.eigvalsh(clustered_matrix(g, result))
    copies = int(sum(abs(values - values[k - 1]) < 1e-9))
    modularity = nx.community.modularity(g, nx.utils.groups(cluster).values()) if g.size() else 0.0
    degrees = [degree for _, degree in g.degree]
    is_split = k < len(g) and np.isclose(values[k], values[k - 1])
    known = result.data.loaded.graph.attributes

    def agreement(texts):
        """The index over the vertices whose group is known."""
        return adjusted_rand_score(
            *zip(*(pair for pair in zip(texts, cluster.values(), strict=True) if pair[0]), strict=True)
        )

    return {
        "One cluster holds every vertex, and cuts no edge": k == 1,
        "One of the # clusters holds # of # vertices, nearly all": (
            sizes[-1] > 0.75 * len(g) and [k, sizes[-1], len(g)]
        ),
        r"For more even clusters, try regularize=True(?: with laplacian='normalized')?": k > components,
        "If the rest are only outliers, raise (?:neighbors|radius)": result.params.is_point_set,
        "For more even clusters, try largest_component=True": k <= components,
        r"# clusters of # vert\w+ each": sizes[0] == sizes[-1] and [k, sizes[0]],
        "2 clusters of # and # vertices": sizes[::-1],
        "# clusters of # to # vertices": [k, sizes[0], sizes[-1]],
        "with # of # edges? cut": [cut, len(g.edges)],
        "they are the graph's components": cut == 0 and k == components,
        "Not unique: any grouping of the # components cuts nothing": k < components and [components],
        r"Not unique: eigenvalue \d+ is (double|triple)": lambda word: (
            is_split and copies == {"d": 2, "t": 3}[word[0]]
        ),
        r"Not unique: eigenvalue \d+ is repeated # times": is_split and [copies],
        "Not unique: eigenvalue # is repeated": is_split and [k],
        "There is no bottleneck, so the cuts could lie anywhere": np.std(degrees) <= np.mean(degrees) / 4,
        "Chance gives about as much modularity: # here, # with random edges": lambda own, chance: (
            abs(float(own) - modularity) < 0.0051 and modularity < float(chance) + 0.3 / g.size() ** 0.5
        ),
        "With no edge, every partition has modularity 0": g.size() == 0,
        "The highest is #, (?:plain|regularised) at K = #": lambda *_: [
            float(max(trial.modularity for trial in result.data.search().trials)),
            result.data.search().best.k,
        ],
        "K = # is kept, since its eigengap stands out and it scores nearly as well": lambda _: (
            modularity >= 0.95 * result.data.search().best.modularity and [k]
        ),
        "The clustering in use, with K = #, has #": [k, float(modularity)],
        "Moving # of the vertices raises it to #": [result.data.clustering.moved, float(modularity)],
        "Not unique: another grouping scores as well": result.data.clustering.split.is_tied,
        "Cut edges are not drawn": cut > 40,
        "No vertex attribute puts this graph's vertices in known groups, as in karate or planted": all(
            not 2 <= len(set(texts)) <= len(g) / 2 for texts in known.values()
        ),
        r"Agreement with (\w+) is # by the adjusted Rand index, where 1 is a perfect match and 0 is chance": (
            lambda name, text: agrees(text, agreement(known[name]))
        ),
    }


def gap_clauses(g, result):
    values = eigenvalues(g, normalized=True)
    gaps = {k: values[k] - values[k - 1] for k in range(2, min(len(g), 61))}
    is_clear = result.summary["clear_gap"]

    def steps(subject, low, high, k):
        found = values if subject == "The" else eigenvalues(without_weights(g), normalized=True)
        return (
            agrees(low, found[int(k) - 1])
            and agrees(high, found[int(k)])
            and int(k) == result.summary["clusters"]
        )

    def stands_out(low, high, k):
        """Whatever the rule, such a gap multiplies the eigenvalue or is wider than all in the lower half."""
        k = int(k)
        rivals = [gap for other, gap in gaps.items() if other != k and other <= len(g) / 2]
        is_marked = values[k] > 3 * values[k - 1] or gaps[k] > max(rivals)
        return is_clear and is_marked and [values[k - 1], values[k], k]

    return {
        "With fewer than 3 vertices there is no gap to compare": len(g) < 3,
        "With # components": [nx.number_connected_components(g)],
        "every gap compared is 0": lambda: max(gaps.values()) < 1e-9,
        "No gap stands out for K from 2 to #, so the spectrum suggests no number of clusters": (
            lambda _: not is_clear and [max(gaps)]
        ),
        r"The gap from \S+ = # to \S+ = # stands out, which suggests # clusters": stands_out,
        r"(The|Without weights the) eigenvalues step from \S+ = # to \S+ = #, "
        "and the points thin out between those # clusters": steps,
        "Another suggests #": lambda k: gaps[int(k)] <= gaps[result.data.eigengap.suggested] + 1e-9,
        "not #": [result.summary["clusters"]],
    }


def bridge_clauses(g, result):
    cluster = dict(zip(g, result.table("vertices")["cluster"], strict=True))
    cut = g.edge_subgraph((u, v) for u, v in g.edges if cluster[u] != cluster[v])
    outside = dict(cut.degree(weight="weight"))
    most = max(outside.values(), default=0)
    return {
        "No edge is cut, so nothing holds the clusters together": not cut,
        "# of # vertices have an edge to another cluster": [len(cut), len(g)],
        r"None has more than vertex (\S+), ": lambda vertex: np.isclose(outside[vertex], most),
        "with # of the # edges? cut": [most, cut.size()],
        "with # of the weight cut, #": [float(most), cut.size(weight="weight")],
    }


def embedding_clauses(g, result):
    clusters = result.table("vertices")["cluster"]
    k = result.summary["clusters"]
    components = nx.number_connected_components(g)

    def share(dimensions, _):
        values, vectors = np.linalg.eigh(clustered_matrix(g, result))
        rows = vectors[:, :k] / np.linalg.norm(vectors[:, :k], axis=1, keepdims=True)
        if k < len(g) and np.isclose(values[k], values[k - 1]):  # the eigenvectors are one choice among many
            rows = result.data.clustering.split.embedding
        means = np.array([rows[clusters == cluster].mean(axis=0) for cluster in clusters])
        return [k, float(means.var(axis=0).sum() / rows.var(axis=0).sum())]

    return {
        "One cluster needs no embedding": k == 1,
        "No embedding is needed: # clusters are made of # whole components": k < components
        and [k, components],
        "The # lowest eigenvectors put all of a component on one spot: # spots, # clusters": [components] * 3,
        "With each vertex placed by its # lowest eigenvectors, the share of their variance that lies between "
        "the clusters is #": share,
    }


def sweep_clauses(g, result):
    if len(g) == 1 or result.data.bisection().sweep is None:
        return {
            "One vertex cannot be cut in two": len(g) == 1,
            "No sweep is needed: # components can be parted with no edge cut": [
                nx.number_connected_components(g)
            ],
            "The largest alone can be swept": (
                lambda: (
                    run("cluster", **{**result.params.given(), "clusters": 2}, largest_component=True)
                    .data.bisection()
                    .sweep
                )
            ),
        }
    order = np.array(g)[result.data.bisection().sweep.order].tolist()
    cuts = np.array([nx.conductance(g, order[:k], weight="weight") for k in range(1, len(g))])
    best = np.flatnonzero(np.isclose(cuts, cuts.min(), rtol=1e-9, atol=0)) + 1
    nu2 = eigenvalues(g, normalized=True)[1]
    lower, upper = nu2 / 2, np.sqrt(2 * nu2)
    return {
        "The best cut in two along this order puts the lowest # of # vertices on one side": [best[0], len(g)],
        "It is the first of # that are equally good": [len(best)],
        "Every cut of the sweep has conductance #": len(best) == len(cuts) and [cuts.min()],
        "The sweep's best cut has conductance #": 1 < best[0] < len(cuts) and [cuts.min()],
        "between Cheeger's bounds # and #": lower < cuts.min() <= upper and [lower, upper],
        "which is Cheeger's lower bound, so no cut at all is better": np.isclose(cuts.min(), lower),
        "above Cheeger's upper bound #, which binds only the normalized Laplacian": cuts.min() > upper
        and [upper],
    }


def kmeans_clauses(g, result):
    graph = result.data.loaded.graph
    spectral = result.table("vertices")["cluster"]
    plain = KMeans(result.summary["clusters"], n_init=20, random_state=0).fit_predict(graph.coordinates)
    return {
        "The two methods agree with each other at #": [adjusted_rand_score(spectral, plain)],
        r"Agreement with (\w+) is # for spectral clustering and # for k-means": lambda name, *scores: all(
            agrees(score, adjusted_rand_score(graph.attributes[name], found))
            for score, found in zip(scores, (spectral, plain), strict=True)
        ),
        "where 1 is a perfect match and 0 is chance": True,
    }


def cluster_clauses(result, view, cursor):
    own = {"gap": gap_clauses, "bridges": bridge_clauses, "embedding": embedding_clauses}
    own |= {"fiedler": sweep_clauses, "sweep": sweep_clauses, "kmeans": kmeans_clauses}
    return own.get(view, partition_clauses)(result.data.loaded.graph.to_networkx(), result)


@pytest.mark.parametrize("seed", range(2))
def test_cluster(seed):
    for values, rng in settings(seed):
        n = run("spectrum", **values).summary["vertices"]
        result = run("cluster", **values, clusters=rng.choice([None, None, 1, min(2, n), min(5, n)]))
        for view, cursor, drawn in pictures("cluster", result, rng):
            check(drawn.sentence, cluster_clauses(result, view, cursor))


def smoother(g, params, complexity):
    """Return the matrix that takes the noisy signal to the smoothed one."""
    matrix = laplacian(g, params.normalized)
    if params.filter == "truncate":
        lowest = np.linalg.eigh(matrix)[1][:, :complexity]
        return lowest @ lowest.T
    strength = len(g) * complexity * matrix
    return (
        scipy.linalg.expm(-strength) if params.filter == "heat" else np.linalg.inv(np.eye(len(g)) + strength)
    )


def signal_clauses(g, result, cursor):
    signals = result.table("signal")
    truth, noisy = signals["truth"], signals["noisy"]
    noise = result.params.sigma**2
    hat = smoother(g, result.params, result.table("risk")["complexity"][cursor])
    values, vectors = np.linalg.eigh(laplacian(g, result.params.normalized))
    powers = np.array([np.mean((truth @ vectors[:, abs(values - value) < 1e-9]) ** 2) for value in values])
    return {
        "Smoothing takes this draw's squared error from # to #": [
            np.mean((signal - truth) ** 2) for signal in (noisy, hat @ noisy)
        ],
        "On average it trades noise # for variance # plus bias² #": [
            noise,
            noise * np.sum(hat**2) / len(g),
            np.mean((hat @ truth - truth) ** 2),
        ],
        "There is no noise, and the truth lies in # of # eigenvectors?": noise == 0
        and [sum(powers > 1e-20), len(g)],
        "The truth outweighs the noise in # of # eigenvectors?": [sum(powers > noise * (1 + 1e-9)), len(g)],
        "The truth outweighs the noise in # of the # lowest eigenvectors": lambda _, count: [
            sum(powers[: int(count)] > noise * (1 + 1e-9)),
            result.params.count,
        ],
        "By sums of squares, the filter keeps # of the truth": [np.sum((hat @ truth) ** 2) / (truth @ truth)],
        "and # of the noise": [np.sum(hat**2) / len(g)],
    }


def risk_clauses(result):
    table = result.table("risk")
    complexity, test = table["complexity"], table["test"]
    best = list(complexity).index(result.summary["best_complexity"])
    last = len(test) - 1
    assert test[best] == pytest.approx(test.min(), rel=1e-9, abs=1e-20)
    rise = test - np.minimum.accumulate(test)

    def is_larger(name, end):
        return table[name][end] == max(table["bias2"][end], table["variance"][end])

    def loses_by(end):
        parts = {"bias²": table["bias2"], "variance": table["variance"]}
        losses = {name: part[end] - part[best] for name, part in parts.items()}
        return lambda name: test[end] > test[best] and losses[name] == max(losses.values())

    return {
        "At . = #, test error # = noise # . bias² # . variance #": [
            table[name][0] for name in ("complexity", "test", "noise", "bias2", "variance")
        ],
        "Test error is # at every complexity here": np.ptp(test) < 1e-8 and [test[0]],
        r"Test error is lowest at . = # \(#\)(?=\.)": 0 < best < last and [complexity[best], test[best]],
        r"Test error is lowest at . = # \(#\)": [complexity[best], test[best]],
        "With no noise there is nothing to smooth away: test error falls to # at . = #": (
            result.params.sigma == 0 and [test[last], complexity[last]]
        ),
        "the simplest model tried": best == 0,
        "the most complex model tried": best == last,
        "after a rise to # at . = #": rise.max() > 0 and [test[rise.argmax()], complexity[rise.argmax()]],
        "and is still falling there": lambda: test[last] < test[last - 1],
        "and can fall no further": test[last] < 1e-20,
        "where it has levelled off": lambda: test[last] > 0.99 * test[last - 1] - 1e-12,
        "The simplest (?:model )?loses mainly by (bias²|variance)": loses_by(0),
        "[Tt]he most complex (?:loses mainly )?by (bias²|variance)": loses_by(last),
        "The simplest adds bias² but has more variance": loses_by(0)("bias²") and is_larger("variance", 0),
        "[Tt]he most complex adds variance but has more bias²": loses_by(last)("variance")
        and is_larger("bias2", last),
        "The simplest does as well": np.isclose(test[0], test[best]),
        "[Tt]he most complex does as well": np.isclose(test[last], test[best]),
    }


def smooth_clauses(result, view, cursor):
    if view == "risk":
        return risk_clauses(result)
    return signal_clauses(result.data.loaded.graph.to_networkx(), result, cursor)


@pytest.mark.parametrize("seed", range(3))
def test_smooth(seed):
    grids = [{}, {}, {"lam": 0}, {"s_min": -3}, {"s_max": -9}, {"s_min": -40, "s_max": 8, "s_step": 4}]
    for values, rng in settings(seed):
        result = run(
            "smooth",
            **values,
            **rng.choice(grids),
            filter=str(rng.choice(["ridge", "heat", "truncate"])),
            signal=str(rng.choice(["wave", "step", "ripple", "rough"])),
            sigma=rng.choice([0, 0.05, 0.6, 1, 100]),
        )
        for view, cursor, drawn in pictures("smooth", result, rng):
            check(drawn.sentence, smooth_clauses(result, view, cursor))
        test = result.table("risk")["test"]
        is_at_an_end = result.summary["best_complexity"] in result.table("risk")["complexity"][[0, -1]]
        if np.ptp(test) > 1e-8 * test.max() + 1e-20:
            assert any(note.startswith("The best") for note in result.notes) == is_at_an_end
