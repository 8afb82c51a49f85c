"""GraphML, as a stream: a tree of the whole file would take many times its size."""

from xml.parsers import expat

from engine.errors import InputError
from engine.limits import Limits
from graphs.readwrite.arcs import Arcs, Listing


class _Handler:
    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.names: dict[str, str] = {}  # a key's id → its attribute's name
        self.defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self.open: list[tuple[str, dict[str, str], dict[str, str]]] = []  # tag, XML attributes, data
        self.text: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self.open.append((tag, attributes, {}))
        self.text.clear()
        if tag == "key" and "attr.name" in attributes:
            self.names[attributes.get("id", "")] = attributes["attr.name"]
        elif tag == "key" and "yfiles.type" not in attributes:
            self.names[attributes.get("id", "")] = attributes.get("id", "")
        elif tag == "hyperedge":
            raise InputError(
                f"{self.listing.name} has hyperedges. Save it with edges that join two vertices."
            )
        elif attributes.get("edgedefault") == "directed" or attributes.get("directed") == "true":
            self.listing.directed = True

    def end(self, _: str) -> None:
        tag, attributes, data = self.open.pop()
        text = "".join(self.text).strip()
        self.text.clear()
        if tag == "node":
            self.listing.vertex(attributes.get("id"), self.defaults[tag] | data)
        elif tag == "edge":
            fields = {key.lower(): value for key, value in (self.defaults[tag] | data).items()}
            self.listing.edge(attributes.get("source"), attributes.get("target"), fields)
        elif not text or not self.open:
            return
        elif tag == "data" and (key := self.names.get(attributes.get("key", ""), attributes.get("key"))):
            self.open[-1][2][key] = text
        elif tag == "default" and (key := self.names.get(self.open[-1][1].get("id", ""))):
            for kind, defaults in self.defaults.items():
                if self.open[-1][1].get("for", "all") in (kind, "all"):
                    defaults[key] = text
        elif tag == "NodeLabel":  # yEd keeps the label inside its drawing of the vertex
            for outer, _attributes, fields in self.open[-6:]:
                if outer == "node":
                    fields.setdefault("label", text)

    def entity(self, *_: object) -> None:
        raise InputError(
            f"{self.listing.name} declares XML entities, which are not read. Save it without them."
        )


def parse(text: str, name: str, limits: Limits, weighted: bool) -> Arcs:
    handler = _Handler(Listing(name, limits, weighted))
    parser = expat.ParserCreate("utf-8")  # the text is decoded already, whatever encoding it declares
    parser.buffer_text = True
    parser.StartElementHandler = handler.start
    parser.EndElementHandler = handler.end
    parser.CharacterDataHandler = handler.text.append
    parser.EntityDeclHandler = handler.entity
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise InputError(
            f"{name} is cut short or is not valid GraphML: {error}. Mend it, or download it again."
        ) from None
    return handler.listing.arcs()
