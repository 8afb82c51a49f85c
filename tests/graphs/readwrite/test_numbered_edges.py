"""The quick route for lists of whole numbers gives exactly what the general reader gives."""

import random

import pytest

from engine.errors import InputError
from engine.limits import Limits
from graphs.readwrite import numbered_edges, read_graph, tabular

OPENINGS = [
    "",
    "",
    "# Directed graph\n# Nodes: 300 Edges: 900\n",
    "% sym unweighted\n% 900 300 300\n",
    "% bip\n",
    "source{0}target\n",
    "target{0}source\n",
    "weight{0}source\n",
    "My network\n\nfrom{0}to\n",
    "My network\n",
    "300{0}{1}\n",
    "{1}{0}300\n",
    "{1}\n",
    "a{0}b\n",
    "\ufeff",
]
ODD_LINES = [
    "",
    "# a comment",
    "7",
    "007{0}7",
    "0{0}00",
    "5{0}5",
    "-1{0}2",
    "1{0}2{0}3",
    "1.0{0}2",
    "{0}2",
    "2{0}",
    " 1{0}2",
    "Total{0}900",
    "４{0}2",
    "12345678901234567890123{0}1",
    "9000000000000{0}1",
]


def edge_list(rng):
    separator = rng.choice(" \t,;")
    count = rng.choice([150, 400, 900])
    vertices = rng.choice([2, 3, 30, 300, 300, 10**6])
    pairs = [(rng.randrange(vertices), rng.randrange(vertices)) for _ in range(count)]
    if rng.random() < 0.3:
        pairs.sort()
    if rng.random() < 0.1:
        pairs = [(index + 1, rng.randrange(count) + 1) for index in range(count)]
    lines = [f"{tail}{separator}{head}" for tail, head in pairs]
    if rng.random() < 0.4:
        lines.insert(rng.choice([0, 1, count - 1, count]), rng.choice(ODD_LINES).format(separator))
    text = rng.choice(OPENINGS).format(separator, count) + "\n".join(lines) + rng.choice(["", "\n", "\n\n"])
    return text.replace("\n", rng.choice(["\n", "\r\n"])).encode()


def outcome(raw):
    try:
        graph = read_graph(raw, "edges.txt", Limits())
    except InputError as error:
        return str(error)
    weights = None if graph.weights is None else graph.weights.tolist()
    return graph.labels, graph.edges.tolist(), weights, list(map(str, graph.notes))


@pytest.mark.parametrize("seed", range(2))
def test_both_routes_agree(seed, monkeypatch):
    rng = random.Random(seed)
    texts = [edge_list(rng) for _ in range(150)]
    quick_results = []

    def recorded(*arguments):
        quick_results.append(numbered_edges.read_numbered_edges(*arguments))
        return quick_results[-1]

    monkeypatch.setattr(tabular, "read_numbered_edges", recorded)
    outcomes = list(map(outcome, texts))
    assert sum(result is not None for result in quick_results) > 20

    monkeypatch.setattr(tabular, "read_numbered_edges", lambda *arguments: None)
    for text, quick in zip(texts, outcomes, strict=True):
        assert quick == outcome(text), text[:80]
