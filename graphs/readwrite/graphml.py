"""Reading GraphML, as a stream of XML elements."""

from engine.errors import InputError
from engine.files import DataFile
from graphs.convert import Arcs
from graphs.readwrite.collector import ArcCollector
from graphs.readwrite.common import ReadOptions
from graphs.readwrite.xml_stream import Element, stream_elements

_YED_LABEL_DEPTH = 6  # at most so many elements lie between a node and yEd's label for it


def read(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of a GraphML file."""
    collector = ArcCollector(file, options)
    stream_elements(file, "GraphML", _Reader(collector, file.name).read_element)
    return collector.arcs()


class _Reader:
    """Passes nodes and edges to the collector, with the values of their <data> elements."""

    def __init__(self, collector: ArcCollector, file_name: str) -> None:
        self._collector = collector
        self._file_name = file_name
        self._field_names: dict[str, str] = {}  # by the id of their <key>
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}

    def read_element(self, element: Element, ancestors: list[Element]) -> None:
        """Take in an element that has just ended."""
        tag, attributes = element.tag, element.attributes
        if attributes.get("edgedefault") == "directed" or attributes.get("directed") == "true":
            self._collector.directed = True
        if tag == "node":
            self._collector.add_vertex(attributes.get("id"), self._defaults["node"] | element.fields)
        elif tag == "edge":
            fields = self._defaults["edge"] | element.fields
            self._collector.add_edge(attributes.get("source"), attributes.get("target"), fields)
        elif tag == "key":
            self._declare(element)
        elif tag == "hyperedge":
            raise InputError(f"{self._file_name} has hyperedges. Save it with edges that join two vertices.")
        elif ancestors:
            keeps_spaces = ancestors[0].attributes.get("xml:space") == "preserve"
            if text := element.text if keeps_spaces else element.text.strip():
                self._read_value(element, text, ancestors)

    def _declare(self, key: Element) -> None:
        if "yfiles.type" in key.attributes and "attr.name" not in key.attributes:
            return
        key_id = key.attributes.get("id", "")
        name = self._field_names[key_id] = key.attributes.get("attr.name", key_id)
        for tag, defaults in self._defaults.items():
            if name and "default" in key.fields and key.attributes.get("for", "all") in (tag, "all"):
                defaults[name] = key.fields["default"]

    def _read_value(self, element: Element, text: str, ancestors: list[Element]) -> None:
        if element.tag == "data":
            key_id = element.attributes.get("key", "")
            if name := self._field_names.get(key_id, key_id):
                ancestors[-1].fields[name] = text
        elif element.tag == "default":
            ancestors[-1].fields["default"] = text
        elif element.tag == "NodeLabel":  # yEd keeps the label inside its drawing of the vertex
            for outer in ancestors[-_YED_LABEL_DEPTH:]:
                if outer.tag == "node":
                    outer.fields.setdefault("label", text)
