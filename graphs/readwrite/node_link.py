"""Read node-link JSON, as networkx, d3, vis.js, Cytoscape and graphology save it."""

import json
import re
from dataclasses import replace
from typing import Any

from engine.errors import Caution, InputError
from engine.files import DataFile
from graphs.convert import Arcs
from graphs.readwrite.collector import ArcCollector, text_fields
from graphs.readwrite.common import ReadOptions
from graphs.readwrite.counting import count_matches

_Record = dict[str, Any]

_LIST_START = re.compile(r'"(?P<name>nodes|links|edges)"\s*:\s*\[')
_END_KEYS = {"from": "source", "to": "target"}  # vis.js's


def read(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of `{"nodes": […], "links": […]}`, in which the links may also be called edges."""
    document = _parse(file)
    try:
        nodes, links = _nodes_and_links(document, file.name)
        file.check_limit("vertices", len(nodes))
        file.check_limit("edges", len(links))
        notes = _match_ends_to_ids(nodes, links)
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError(
            f"{file.name} is JSON, but no graph of nodes and links. Give each node an id, and each link "
            "a source and a target, as networkx's node_link_data does."
        ) from None

    collector = ArcCollector(file, options)
    collector.directed = document.get("directed") is True or _is_graphology_directed(document)
    for node in nodes:
        collector.add_vertex(_id_text(node.pop("id")), text_fields(node))
    for link in links:
        collector.add_edge(_id_text(link.pop("source")), _id_text(link.pop("target")), text_fields(link))
    arcs = collector.arcs()
    return replace(arcs, notes=[*notes, *arcs.notes])


def _is_graphology_directed(document: _Record) -> bool:
    options = document.get("options")
    return isinstance(options, dict) and options.get("type") == "directed"


def _parse(file: DataFile) -> _Record:
    text = file.text()
    _check_size(text, file)
    try:
        document: _Record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name} is cut short or is not valid JSON: {error}. Mend it, or download it again."
        ) from None
    return document


def _check_size(text: str, file: DataFile) -> None:
    """Raise an InputError if the unparsed text has more nodes or links than the limits, by counting keys."""
    if len(text) < 8 * min(file.limits.vertices, file.limits.edges):
        return
    starts = [*_LIST_START.finditer(text)][:3]
    if len(starts) > 2:  # nodes have lists of their own, so the parts cannot be told apart
        return
    ends = [*(start.start() for start in starts[1:]), len(text)]
    for start, end in zip(starts, ends, strict=False):
        part = text[start.end() : end]
        if start["name"] == "nodes":
            file.check_limit("vertices", count_matches(r'"id"\s*:', part))
        else:
            file.check_limit("edges", count_matches(r'"(?:target|to)"\s*:', part))


def _nodes_and_links(document: _Record, file_name: str) -> tuple[list[_Record], list[_Record]]:
    """Return a list of nodes and a list of links, each as a flat dict, whichever program saved the JSON.

    A document of another shape raises KeyError, TypeError or the like, which `read` reports.
    """
    if "adjacency" in document:
        raise InputError(
            f"{file_name} is networkx's adjacency JSON, which is not read. Save its node_link_data."
        )
    if "nodes" not in document:
        document = document.get("elements") or document.get("graph") or document
    links = document["links"] if "links" in document else document["edges"]
    if not isinstance(links, list) or not isinstance(document.get("nodes", []), list):
        raise TypeError("nodes and links come in lists")
    nodes = [
        _flattened(node) if isinstance(node, dict) else {"id": node} for node in document.get("nodes", [])
    ]
    return nodes, [_link(link) for link in links]


def _flattened(record: _Record) -> _Record:
    """Return a node or link with the fields of its inner `data` or `attributes` object merged into it.

    Cytoscape and graphology nest their fields so.
    """
    inner = record.get("data", record.get("attributes"))
    return record | inner if isinstance(inner, dict) else record


def _link(link: _Record | list[Any]) -> _Record:
    """Return a link as a dict with `source` and `target`, whichever program's layout it has."""
    if isinstance(link, list):
        source, target, *rest = link
        fields = {} if not rest else rest[0] if isinstance(rest[0], dict) else {"weight": rest[0]}
        return fields | {"source": source, "target": target}
    link = _flattened(link)
    if "from" in link or "to" in link:
        link = {_END_KEYS.get(key, key): value for key, value in link.items()}
    for end in ("source", "target"):
        if isinstance(link[end], dict):  # d3 replaces an end by its node
            link[end] = link[end].get("id", link[end].get("name"))
    return link


def _match_ends_to_ids(nodes: list[_Record], links: list[_Record]) -> list[Caution]:
    """Give each node an id, and make each link's source and target refer to those ids, in place.

    Some files give the ends as positions in the list of nodes. Return a warning if they were read so, and
    else [].
    """
    ends = [link[end] for link in links for end in ("source", "target")]
    are_positions = all(type(end) is int and 0 <= end < len(nodes) for end in ends)
    for position, node in enumerate(nodes):
        if "id" not in node:
            node["id"] = position if are_positions else node.get("key", node.get("name", position))
    ids = {_id_text(node["id"]) for node in nodes}
    if not are_positions or ids.issuperset(map(str, ends)):
        return []
    for link in links:
        link["source"] = nodes[link["source"]]["id"]
        link["target"] = nodes[link["target"]]["id"]
    return [Caution("The links' ends are not the nodes' ids, and were read as their positions from 0.")]


def _id_text(vertex: object) -> str | None:
    """Return a vertex's id as text, or None for None. A list becomes the tuple that networkx had saved."""
    return None if vertex is None else str(tuple(vertex) if isinstance(vertex, list) else vertex)
