"""A Graph to GraphML or GEXF, the formats that Gephi opens, through networkx."""

import io
import math
import os
import re
from collections.abc import Collection, Sequence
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

_MOST_ELEMENTS = 2_000_000  # networkx holds about a kilobyte for each vertex and edge while it writes
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# The names of attributes that networkx or Gephi would take for part of the format.
_RESERVED_NAMES = {
    ".graphml": ("label", "nodelabel"),
    ".gexf": ("label", "id", "pid", "key", "networkx_key", "start", "end", "parents", "spells", "viz"),
}
_GRAPHML_POSITION_NAMES = ("x", "y", "z", "xpos", "ypos", "zpos")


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
    """The graph in the format of one of SUFFIXES, with any (n, 2) `positions` and (n,) `clusters`."""
    import networkx

    remedy = "Choose a smaller graph, or save a table as .csv."
    require(graph.n + graph.m, _MOST_ELEMENTS, "vertices and edges to write", remedy)
    labels = _xml_names(graph.labels)
    records = _vertex_records(graph, suffix, positions, clusters)
    copy = networkx.Graph()
    copy.add_nodes_from(
        (label, {"label": label, **record}) for label, record in zip(labels, records, strict=True)
    )
    tails, heads = np.array(labels, object)[graph.edges.T]
    if graph.weights is None:
        copy.add_edges_from(zip(tails, heads, strict=True))
    else:
        copy.add_weighted_edges_from(zip(tails, heads, graph.weights.tolist(), strict=True))

    stream = io.BytesIO()
    if suffix == ".gexf":
        networkx.write_gexf(copy, stream)
        return stream.getvalue()
    networkx.write_graphml_xml(copy, stream)  # write_graphml's output depends on whether lxml is installed
    return _with_spaces_protected(stream.getvalue(), graph)


def _vertex_records(
    graph: Graph, suffix: str, positions: Floats | None, clusters: Ints | None
) -> list[dict[str, Any]]:
    """Each vertex's fields, but for its label. An attribute that is blank at a vertex is left out there."""
    records: list[dict[str, Any]] = [{} for _ in range(graph.n)]
    reserved = list(_RESERVED_NAMES[suffix])
    if clusters is not None:
        reserved.append("cluster")
        for record, cluster in zip(records, clusters.tolist(), strict=True):
            record["cluster"] = cluster
    if positions is not None:
        size = _vertex_size(positions)
        for record, (x, y) in zip(records, positions.astype(float).tolist(), strict=True):
            if suffix == ".gexf":
                record["viz"] = {"position": {"x": x, "y": y, "z": 0.0}, "size": size}
            else:
                record.update(x=x, y=y, size=size)  # an attribute named size takes its place below
        if suffix == ".graphml":
            reserved += _GRAPHML_POSITION_NAMES

    names = _xml_names(list(graph.attributes), reserved)
    for name, texts in zip(names, graph.attributes.values(), strict=True):
        for record, text in zip(records, texts, strict=True):
            record.pop(name, None)
            if text:
                record[name] = _xml_text(text)
    return records


def _vertex_size(positions: Floats) -> float:
    """A radius that leaves room between the vertices. Gephi magnifies a drawing until that is visible."""
    extent = float(np.ptp(positions, axis=0).max()) or 1.0
    return float(f"{extent / math.sqrt(len(positions)) / 8:.2g}")


def _xml_text(text: str) -> str:
    r"""The text with an escape such as \x07 for each character that XML cannot hold in any form."""
    return _NOT_IN_XML.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _xml_names(names: Sequence[str], reserved: Collection[str] = ()) -> list[str]:
    """The names as XML can hold them. One that is `reserved`, in any case, or is a repeat, gets a number.

    >>> _xml_names(["X", "bell\\a", "z"], reserved=["x", "y"])
    ['X (2)', 'bell\\\\x07', 'z']
    """
    texts = [_xml_text(name) for name in names]
    taken = [text for text in texts if text.lower() in reserved]
    distinct, _ = distinct_names([*taken, *texts])
    return distinct[len(taken) :]


def _with_spaces_protected(graphml: bytes, graph: Graph) -> bytes:
    """The GraphML, changed so that readers keep the carriage returns and outer spaces of its texts."""
    columns = [graph.labels, *graph.attributes.values()]
    if any(text != text.strip() for texts in columns for text in texts):
        graphml = graphml.replace(b"<graphml ", b'<graphml xml:space="preserve" ', 1)
    return graphml.replace(b"\r", b"&#13;")
