"""Reading GEXF, Gephi's format, of any version, as a stream of XML elements."""

from dataclasses import replace

from engine.errors import Caution, InputError
from engine.files import DataFile
from graphs.convert import Arcs
from graphs.readwrite.collector import ArcCollector
from graphs.readwrite.common import ReadOptions
from graphs.readwrite.xml_stream import Element, stream_elements

_FIELDS = {"node": ("label", "pid"), "edge": ("label", "weight")}  # the XML attributes that are data


def read(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of a GEXF file. All the times of a dynamic graph are merged."""
    collector = ArcCollector(file, options)
    reader = _Reader(collector)
    stream_elements(file, "GEXF", reader.read_element)
    if not reader.has_graph:
        raise InputError(f"{file.name} is GEXF with no graph in it. Download or save it again.")
    arcs = collector.arcs()
    if not reader.is_dynamic:
        return arcs
    note = Caution(
        "The graph changes with time. Kept every vertex and edge, and each attribute's last value."
    )
    return replace(arcs, notes=[note, *arcs.notes])


class _Reader:
    """Passes nodes and edges to the collector, with the values of their declared attributes."""

    def __init__(self, collector: ArcCollector) -> None:
        self.has_graph = False
        self.is_dynamic = False
        self._collector = collector
        self._titles: dict[tuple[str, str], str] = {}  # of the attributes, by their class and id
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}

    def read_element(self, element: Element, ancestors: list[Element]) -> None:
        """Take in an element that has just ended."""
        tag, attributes = element.tag, element.attributes
        if attributes.get("mode") == "dynamic":
            self.is_dynamic = True
        if "directed" in (attributes.get("defaultedgetype"), attributes.get("type")):
            self._collector.directed = True
        if tag == "graph":
            self.has_graph = True
        elif tag in _FIELDS:
            self._add(element, ancestors)
        elif tag == "default" and ancestors:
            ancestors[-1].fields["default"] = element.text
        elif tag == "attribute" and ancestors:
            owner = ancestors[-1].attributes.get("class", "node")
            attribute_id = attributes.get("id", "")
            title = self._titles[owner, attribute_id] = attributes.get("title", attribute_id)
            if "default" in element.fields and owner in self._defaults:
                self._defaults[owner][title] = element.fields["default"].strip()
        elif tag == "attvalue" and "value" in attributes:
            key = attributes.get("for", attributes.get("id", ""))  # the first version has `id`
            if holder := next((each for each in reversed(ancestors) if each.tag in _FIELDS), None):
                holder.fields[self._titles.get((holder.tag, key), key)] = attributes["value"]

    def _add(self, element: Element, ancestors: list[Element]) -> None:
        attributes = element.attributes
        fields = self._defaults[element.tag] | element.fields
        fields |= {name: attributes[name] for name in _FIELDS[element.tag] if name in attributes}
        fields.pop("networkx_key", None)
        if element.tag == "edge":
            self._collector.add_edge(attributes.get("source"), attributes.get("target"), fields)
            return
        if len(ancestors) > 1 and ancestors[-2].tag == "node":  # a hierarchy may be written by nesting
            fields.setdefault("pid", ancestors[-2].attributes.get("id", ""))
        self._collector.add_vertex(attributes.get("id"), fields)
