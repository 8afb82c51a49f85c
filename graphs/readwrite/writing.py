"""Write a Graph as GraphML or GEXF, the formats that Gephi opens.

The XML is formatted line by line. networkx's writers build a tree first, which takes many times as long.
"""

import math
import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.files.names import distinct_names
from engine.limits import require
from graphs.convert import as_graph
from graphs.graph import Graph

SUFFIXES = (".graphml", ".gexf")

_MOST_ELEMENTS = 2_000_000  # vertices and edges; the whole file is built in memory
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# An XML parser would turn tabs and line breaks into spaces unless they are written as references.
_XML_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
)
_GEXF_NAMESPACE = "http://www.gexf.net/1.2draft"
# The names of attributes that networkx or Gephi would take for part of the format.
_RESERVED_NAMES = {
    ".graphml": ("label", "nodelabel"),
    ".gexf": ("label", "id", "pid", "key", "networkx_key", "start", "end", "parents", "spells", "viz"),
}
_GRAPHML_POSITION_NAMES = ("x", "y", "z", "xpos", "ypos", "zpos")

_Fields = dict[str, tuple[str, list[str]]]  # a name → the XML type, and the escaped value at each vertex


def write(g: Any, file: str | os.PathLike[str]) -> None:
    """Write a graph with its labels, weights and attributes, as GraphML or GEXF.

    Unlike the labs' files, in docs/reference/graph-files.md, this one has no clusters or positions.

    Parameters
    ----------
    g : Graph, networkx graph or adjacency matrix
        The graph.
    file : str or path
        A name that ends in .graphml or .gexf, which decides the format. An existing file is replaced.

    Returns
    -------
    None

    Examples
    --------
    >>> from graphs import read, ring
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> write(ring(5), pathlib.Path(folder.name, "ring.graphml"))
    >>> read(pathlib.Path(folder.name, "ring.graphml"))
    <Graph with 5 vertices and 5 edges>
    >>> folder.cleanup()
    """
    graph = as_graph(g)
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"file must be a file's name or path, not {file!r:.40}.", "file")
    path = Path(os.path.expanduser(file))
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"Cannot tell the format from the name {file}. End it with .graphml or .gexf.", "file"
        )
    content = file_content(graph, path.suffix.lower())
    try:
        path.write_bytes(content)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a usable file name"
        raise InputError(f"Cannot write {file}: {reason}. Choose another folder or name.", "file") from None


def file_content(
    graph: Graph, suffix: str, *, positions: Floats | None = None, clusters: Ints | None = None
) -> bytes:
    """Return the graph as a file in the format that `suffix`, one of SUFFIXES, names.

    `positions` (n, 2) and `clusters` (n,) are saved with the vertices, if they are given.
    """
    remedy = "Choose a smaller graph, or save a table as .csv."
    require(graph.n + graph.m, _MOST_ELEMENTS, "vertices and edges to write", remedy)
    labels = _xml_names(graph.labels)
    fields = _vertex_fields(graph, suffix, positions, clusters)
    lines = (
        _gexf_lines(graph, labels, fields, positions)
        if suffix == ".gexf"
        else _graphml_lines(graph, labels, fields)
    )
    return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', *lines, ""]).encode()


def _vertex_fields(graph: Graph, suffix: str, positions: Floats | None, clusters: Ints | None) -> _Fields:
    """Return a dict from the name of each vertex field, except the label, to its XML type and escaped values.

    The fields are any `clusters` (n,), any `positions` (n, 2) and the graph's attributes. If `suffix` is
    ".gexf", the positions are left out, since GEXF has elements of its own for them.
    """
    fields: _Fields = {}
    reserved = list(_RESERVED_NAMES[suffix])
    if clusters is not None:
        reserved.append("cluster")
        fields["cluster"] = ("long", list(map(str, clusters.tolist())))
    if positions is not None and suffix == ".graphml":
        reserved += _GRAPHML_POSITION_NAMES
        for name, values in zip("xy", positions.astype(float).T.tolist(), strict=True):
            fields[name] = ("double", list(map(repr, values)))
        # An attribute that is named size replaces this field below.
        fields["size"] = ("double", [repr(_vertex_size(positions))] * graph.n)
    for name, texts in zip(
        _xml_names(list(graph.attributes), reserved), graph.attributes.values(), strict=True
    ):
        fields[name] = ("string", [_xml_text(text).translate(_XML_ESCAPES) for text in texts])
    return fields


def _graphml_lines(graph: Graph, labels: list[str], fields: _Fields) -> Iterator[str]:
    """Yield the lines of a GraphML document. `labels` are already escaped."""
    has_outer_spaces = any(
        text != text.strip() for texts in (graph.labels, *graph.attributes.values()) for text in texts
    )
    space = ' xml:space="preserve"' if has_outer_spaces else ""
    yield f'<graphml{space} xmlns="http://graphml.graphdrawing.org/xmlns">'
    fields = {"label": ("string", labels), **fields}
    for key, (name, (value_type, _)) in enumerate(fields.items()):
        yield f'  <key id="d{key}" for="node" attr.name="{name}" attr.type="{value_type}"/>'
    if graph.weights is not None:
        yield '  <key id="weight" for="edge" attr.name="weight" attr.type="double"/>'
    yield '  <graph edgedefault="undirected">'
    data = _field_elements(fields, '<data key="d{}">{}</data>', graph.n)
    for label, elements in zip(labels, data, strict=True):
        yield f'    <node id="{label}">{elements}</node>'
    for tail, head, weight in _labelled_edges(graph, labels):
        end = "/>" if weight is None else f'><data key="weight">{weight}</data></edge>'
        yield f'    <edge source="{tail}" target="{head}"{end}'
    yield "  </graph>\n</graphml>"


def _gexf_lines(graph: Graph, labels: list[str], fields: _Fields, positions: Floats | None) -> Iterator[str]:
    """Yield the lines of a GEXF 1.2 document, with any `positions` (n, 2). `labels` are already escaped."""
    yield f'<gexf xmlns="{_GEXF_NAMESPACE}" xmlns:viz="{_GEXF_NAMESPACE}/viz" version="1.2">'
    yield '  <graph defaultedgetype="undirected" mode="static">'
    if fields:
        yield '    <attributes class="node" mode="static">'
        for key, (name, (value_type, _)) in enumerate(fields.items()):
            yield f'      <attribute id="{key}" title="{name}" type="{value_type}"/>'
        yield "    </attributes>"
    drawings = [""] * graph.n
    if positions is not None:
        size = f'<viz:size value="{_vertex_size(positions)}"/>'
        drawings = [
            f'{size}<viz:position x="{x}" y="{y}" z="0.0"/>' for x, y in positions.astype(float).tolist()
        ]
    yield "    <nodes>"
    values = _field_elements(fields, '<attvalue for="{}" value="{}"/>', graph.n)
    for label, elements, drawing in zip(labels, values, drawings, strict=True):
        attvalues = f"<attvalues>{elements}</attvalues>" if elements else ""
        yield f'      <node id="{label}" label="{label}">{attvalues}{drawing}</node>'
    yield "    </nodes>\n    <edges>"
    for number, (tail, head, weight) in enumerate(_labelled_edges(graph, labels)):
        end = "/>" if weight is None else f' weight="{weight}"/>'
        yield f'      <edge id="{number}" source="{tail}" target="{head}"{end}'
    yield "    </edges>\n  </graph>\n</gexf>"


def _field_elements(fields: _Fields, template: str, n: int) -> list[str]:
    """Return, for each of the `n` vertices, the XML elements of its fields that are not blank.

    `template` is a format string that takes the field's index and then its value.
    """
    columns = [
        [template.format(key, text) if text else "" for text in texts]
        for key, (_, texts) in enumerate(fields.values())
    ]
    return list(map("".join, zip([""] * n, *columns, strict=True)))


def _labelled_edges(graph: Graph, labels: list[str]) -> Iterator[tuple[str, str, float | None]]:
    """Return the labels of each edge's two ends, and its weight, which is None in an unweighted graph."""
    tails, heads = np.array(labels, object)[graph.edges.T].tolist()
    weights = [None] * graph.m if graph.weights is None else graph.weights.tolist()
    return zip(tails, heads, weights, strict=True)


def _vertex_size(positions: Floats) -> float:
    """Return a radius that leaves room between vertices drawn at these `positions` (n, 2).

    Only its ratio to the drawing matters, since Gephi magnifies a drawing until it is visible.
    """
    extent = float(np.ptp(positions, axis=0).max()) or 1.0
    return float(f"{extent / math.sqrt(len(positions)) / 8:.2g}")


def _xml_text(text: str) -> str:
    r"""Replace each character that XML cannot hold in any form by an escape such as \x07."""
    return _NOT_IN_XML.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _xml_names(names: Sequence[str], reserved: Collection[str] = ()) -> list[str]:
    """Escape names for XML, and number those that are repeated or are `reserved` in any letter case.

    >>> _xml_names(["X", "bell\\a", "z"], reserved=["x", "y"])
    ['X (2)', 'bell\\\\x07', 'z']
    """
    texts = [_xml_text(name) for name in names]
    taken = [text for text in texts if text.lower() in reserved]
    distinct, _ = distinct_names([*taken, *texts])
    return [name.translate(_XML_ESCAPES) for name in distinct[len(taken) :]]
