"""Read GraphML, and any version of Gephi's GEXF, as a stream of XML elements.

A tree of the elements would take many times the file's size.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from xml.parsers import expat

from engine.errors import Caution, InputError
from engine.files import DataFile
from graphs.convert import Arcs
from graphs.readwrite.collector import ArcCollector
from graphs.readwrite.common import ReadOptions
from graphs.readwrite.counting import check_markers

_YED_LABEL_DEPTH = 6  # at most so many elements lie between a node and yEd's label for it

_GEXF_FIELDS = {"node": ("label", "pid"), "edge": ("label", "weight")}  # the XML attributes that are data


@dataclass(slots=True)
class Element:
    """Hold an XML element without its children."""

    tag: str  # without a namespace
    attributes: dict[str, str]
    fields: dict[str, str]  # for the reader to fill from the children
    text: str = ""  # since the last tag inside it


def _stream_elements(
    file: DataFile, format_name: str, read_element: Callable[[Element, list[Element]], None]
) -> None:
    """Parse an XML file, and call `read_element(element, ancestors)` at the end of each element.

    `ancestors` are the elements that are still open, from the outermost. `format_name`, such as "GraphML", is
    for the InputError about invalid XML.
    """
    text = file.text().lstrip()
    check_markers(text, file, vertex=r"<node\s+id", edge=r"<edge\s")
    ancestors: list[Element] = []
    pieces: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        ancestors.append(Element(tag.rpartition(":")[2], attributes, {}))
        pieces.clear()

    def end(_tag: str) -> None:
        element = ancestors.pop()
        element.text = "".join(pieces)
        pieces.clear()
        read_element(element, ancestors)

    def refuse_entity(*_declaration: object) -> None:
        # Entities can expand without bound.
        raise InputError(f"{file.name} declares XML entities, which are not read. Save it without them.")

    parser = expat.ParserCreate("utf-8")  # the text is decoded already, whatever encoding it declares
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = pieces.append
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(
            f"{file.name} is cut short or is not valid {format_name}: {error}. Mend it, or download it again."
        ) from None


def read_graphml(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of a GraphML file."""
    collector = ArcCollector(file, options)
    _stream_elements(file, "GraphML", _GraphmlReader(collector, file.name).read_element)
    return collector.arcs()


class _GraphmlReader:
    """Pass the nodes and edges of GraphML to a collector, with the values of their <data> elements."""

    def __init__(self, collector: ArcCollector, file_name: str) -> None:
        self._collector = collector
        self._file_name = file_name
        self._field_names: dict[str, str] = {}  # by the id of their <key>
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}

    def read_element(self, element: Element, ancestors: list[Element]) -> None:
        """Process an element that has just ended. `ancestors` are the open elements, from the outermost."""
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
        """Record the field name that a <key> element declares, and its default value for nodes or edges."""
        if "yfiles.type" in key.attributes and "attr.name" not in key.attributes:
            return
        key_id = key.attributes.get("id", "")
        name = self._field_names[key_id] = key.attributes.get("attr.name", key_id)
        for tag, defaults in self._defaults.items():
            if name and "default" in key.fields and key.attributes.get("for", "all") in (tag, "all"):
                defaults[name] = key.fields["default"]

    def _read_value(self, element: Element, text: str, ancestors: list[Element]) -> None:
        """Store the `text` of a <data>, <default> or yEd label in the fields of its enclosing element."""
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


def read_gexf(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of a GEXF file. All the times of a dynamic graph are merged."""
    collector = ArcCollector(file, options)
    reader = _GexfReader(collector)
    _stream_elements(file, "GEXF", reader.read_element)
    if not reader.has_graph:
        raise InputError(f"{file.name} is GEXF with no graph in it. Download or save it again.")
    arcs = collector.arcs()
    if not reader.is_dynamic:
        return arcs
    note = Caution(
        "The graph changes with time. Kept every vertex and edge, and each attribute's last value."
    )
    return replace(arcs, notes=[note, *arcs.notes])


class _GexfReader:
    """Pass the nodes and edges of GEXF to a collector, with the values of their declared attributes."""

    def __init__(self, collector: ArcCollector) -> None:
        self.has_graph = False
        self.is_dynamic = False
        self._collector = collector
        self._titles: dict[tuple[str, str], str] = {}  # of the attributes, by their class and id
        self._defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}

    def read_element(self, element: Element, ancestors: list[Element]) -> None:
        """Process an element that has just ended. `ancestors` are the open elements, from the outermost."""
        tag, attributes = element.tag, element.attributes
        if attributes.get("mode") == "dynamic":
            self.is_dynamic = True
        if "directed" in (attributes.get("defaultedgetype"), attributes.get("type")):
            self._collector.directed = True
        if tag == "graph":
            self.has_graph = True
        elif tag in _GEXF_FIELDS:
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
            if holder := next((each for each in reversed(ancestors) if each.tag in _GEXF_FIELDS), None):
                holder.fields[self._titles.get((holder.tag, key), key)] = attributes["value"]

    def _add(self, element: Element, ancestors: list[Element]) -> None:
        """Pass a finished <node> or <edge> to the collector, with its attributes and their defaults."""
        attributes = element.attributes
        fields = self._defaults[element.tag] | element.fields
        fields |= {name: attributes[name] for name in _GEXF_FIELDS[element.tag] if name in attributes}
        fields.pop("networkx_key", None)
        if element.tag == "edge":
            self._collector.add_edge(attributes.get("source"), attributes.get("target"), fields)
            return
        if len(ancestors) > 1 and ancestors[-2].tag == "node":  # a hierarchy may be written by nesting
            fields.setdefault("pid", ancestors[-2].attributes.get("id", ""))
        self._collector.add_vertex(attributes.get("id"), fields)
