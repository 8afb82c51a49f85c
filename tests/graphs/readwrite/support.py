from engine.limits import Limits
from graphs.readwrite import read_graph


def parse(content, limits=None, **choices):
    raw = content.encode() if isinstance(content, str) else content
    return read_graph(raw, "mine", limits or Limits(), **choices)


def edges(graph):
    weights = [1] * graph.m if graph.weights is None else graph.weights.tolist()
    pairs = ("-".join(sorted(graph.labels[end] for end in edge)) for edge in graph.edges)
    return dict(zip(pairs, weights, strict=True))


PATH = {"a-b": 1, "b-c": 1}


WEIGHTED = {"a-b": 0.5, "b-c": 2}


NUMBERED = {"1-2": 1, "2-3": 1}


def edge_set(graph):
    return {frozenset(map(str, edge)) for edge in graph.edges}
