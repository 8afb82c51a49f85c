"""The view that writes a small graph out, as on a blackboard."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.phrases import counted
from graphs.laplacian import Laplacian
from tui.charts.model import TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.graph.drawing import joined
from tui.labs.spectrum.study import Found

_MOST_VERTICES = 34
_TIGHT = 24  # a matrix this narrow is set closer than a table, so that A, D and L fit side by side


def written_out(result: Found, at: int, context: Context) -> Picture:
    graph, normalized = result.data.subject.graph, result.params.normalized
    if graph.n > _MOST_VERTICES:
        return Picture(
            [],
            f"The matrices are written out for up to {_MOST_VERTICES} vertices, and this graph has "
            f"{graph.n:,}.",
        )
    labels, laplacian, degrees = graph.labels, Laplacian.of(graph, False).dense(), np.diag(graph.degrees)
    link = " – " if any("-" in label for label in labels) else "-"
    pairs = joined([labels[i] + link + labels[j] for i, j in graph.edges])
    # Long names would make every column as wide, so the matrices then go by position.
    short = max(map(len, labels)) <= 4 and all(label.strip() for label in labels)
    heads = labels if short else [str(i + 1) for i in range(graph.n)]
    vertices = labels if short else [f"{i + 1}: {label}" for i, label in enumerate(labels)]
    sheets = [
        TextPanel(
            f"The graph: {result.data.subject.name}",
            lines=[f"V = {{{joined(vertices)}}}", f"E = {{{pairs}}}"],
        ),
        _matrix("A, adjacency", heads, degrees - laplacian),
        _matrix("D, degrees", heads, degrees),
        _matrix("L = D − A", heads, laplacian),
    ]
    if normalized:
        sheets.append(_matrix("D^−½ L D^−½", heads, Laplacian.of(graph, True).dense()))
    total = number(graph.degrees.sum(), 6)
    twice = f"twice the {counted(graph.m, 'edge')}" if graph.weights is None else "twice the total weight"
    explanation = Explanation(
        "A has a 1, or the weight, where two vertices are joined. D has each vertex's degree, the sum of its "
        "row of A, on the diagonal. The Laplacian L is their difference.",
        f"(Lx)(a) = Σ over neighbours b of w(a, b) (x(a) − x(b))\ntrace L = Σ degrees = {total}",
        "Remove one edge, and find the four entries of L that change.",
    )
    sentence = (
        f"Every row of L sums to 0, so a constant vector has eigenvalue 0. Its trace is {total}, {twice}."
    )
    return Picture(sheets, sentence, {"vertices": graph.n, "edges": graph.m}, explanation)


def _matrix(title: str, heads: Sequence[str], matrix: Floats) -> TextPanel:
    rounded = np.array([[float(f"{entry:.3g}") for entry in row] for row in matrix + 0.0])
    columns = [
        ["", *heads],
        *([head, *map(number, column)] for head, column in zip(heads, rounded.T, strict=True)),
    ]
    padded = [[text.rjust(max(map(len, column))) for text in column] for column in columns]
    lines = [" ".join(row) for row in zip(*padded, strict=True)]
    if len(lines[0]) <= _TIGHT:
        return TextPanel(title, lines=lines)
    return TextPanel(title, {" ": heads, **dict(zip(heads, rounded.T, strict=True))})
