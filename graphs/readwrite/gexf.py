"""GEXF, Gephi's format, through networkx."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import networkx

from engine.errors import Caution, InputError
from engine.tables.unpack import DataFile, refusing_damage
from graphs.convert import Arcs
from graphs.readwrite.collector import ArcCollector, text_fields
from graphs.readwrite.common import ReadOptions, entity_error
from graphs.readwrite.counting import check_markers, count_matches

_NODE = r"<node[\s/>]"
_EDGE = r"<edge\s"
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# A tag up to one of its XML attributes. Quoted values are passed over whole, since a label may hold anything.
_IN_TAG = r"""<\w++(?:\s++[\w:.-]++\s*=\s*(?:"[^"<]*+"|'[^'<]*+'))*?\s++"""
_DIRECTED = re.compile(_IN_TAG + r"""\w*type\s*=\s*["']directed""")
_DYNAMIC = re.compile(_IN_TAG + r"""mode\s*=\s*["']dynamic""")
_TAG = re.compile(
    r"""<(?P<name>gexf|graph|attributes|attribute|edge)(?P<attributes>(?:\s++[\w:.-]++\s*=\s*(?:"[^"<]*+"|'[^'<]*+'))*+)"""
)
_XML_ATTRIBUTE = re.compile(r"""(?P<name>[\w:.-]+)\s*=\s*(?P<value>"[^"]*"|'[^']*')""")

# networkx refuses other versions, arcs among edges, and values that do not fit their type, and it merges
# edges that share an id. So these XML attributes are set, or removed where None, before it reads the file.
_PLAIN_ATTRIBUTES: dict[str, dict[str, str | None]] = {
    "gexf": {"xmlns": '"http://www.gexf.net/1.2draft"', "xmlns:viz": '"drawing"', "xmlns:ns0": '"drawing"'},
    "graph": {"defaultedgetype": '"directed"', "timeformat": '"string"'},
    "attributes": {"mode": None},
    "attribute": {"type": '"string"'},
    "edge": {"type": None, "id": None},
}
_STRUCTURE = ("start", "end", "networkx_key")  # what networkx lists among the attributes


def read(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of a GEXF file. All the times of a dynamic graph are merged."""
    text = _COMMENT.sub("", file.text())
    if "<!ENTITY" in text:
        raise entity_error(file.name)
    check_markers(text, file, vertex=_NODE, edge=_EDGE)
    with refusing_damage(file.name, "GEXF"):
        graph = networkx.read_gexf(io.StringIO(_TAG.sub(_plain_tag, text.lstrip())))

    # networkx gives a label, if only None, to the vertices that the file declares.
    declared = {vertex: fields for vertex, fields in graph.nodes(data=True) if "label" in fields}
    if len(declared) < count_matches(_NODE, text):
        raise InputError(f"{file.name} has two vertices with one id. Give each vertex an id of its own.")
    collector = ArcCollector(file, options)
    collector.directed = _DIRECTED.search(text) is not None
    for vertex, fields in declared.items():
        collector.add_vertex(vertex, _fields(fields, graph.graph.get("node_default", {})))
    for tail, head, fields in graph.edges(data=True):
        collector.add_edge(tail, head, _fields(fields, graph.graph.get("edge_default", {})))
    arcs = collector.arcs()
    if not _DYNAMIC.search(text):
        return arcs
    note = Caution(
        "The graph changes with time. Kept every vertex and edge, and each attribute's last value."
    )
    return replace(arcs, notes=[note, *arcs.notes])


def _plain_tag(tag: re.Match[str]) -> str:
    attributes = dict(_XML_ATTRIBUTE.findall(tag["attributes"])) | _PLAIN_ATTRIBUTES[tag["name"]]
    return " ".join([f"<{tag['name']}", *(f"{name}={value}" for name, value in attributes.items() if value)])


def _fields(fields: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, str]:
    return text_fields(
        {name: value for name, value in {**defaults, **fields}.items() if name not in _STRUCTURE}
    )
