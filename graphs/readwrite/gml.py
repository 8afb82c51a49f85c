"""GML. networkx's reader refuses repeated edges, repeated labels and accents, which real files have."""

import html
import re

from engine.errors import InputError
from engine.limits import Limits
from engine.phrases import quoted
from graphs.readwrite.arcs import Arcs, Listing

_STEP = re.compile(
    r'\s*+(?:#.*+|(?P<close>\])|(?P<key>[\w.-]++)\s*+(?:(?P<open>\[)|"(?P<text>[^"]*+)"|(?P<word>[^\s\[\]"]++))'
    r"|(?P<stray>\S++)|$)"
)


def parse(text: str, name: str, limits: Limits, weighted: bool) -> Arcs:
    listing = Listing(name, limits, weighted)
    path: list[str] = []
    fields: dict[str, str] = {}
    for step in _STEP.finditer(text):
        close, key, opening, string, word, stray = step.groups()
        if stray or (close and not path):
            line = text.count("\n", 0, step.end()) + 1
            raise InputError(
                f"{name}, line {line}: {quoted(stray or close)} is not valid GML here. "
                "Mend the line, or download the file again if it is cut short."
            )
        if opening:
            path.append(key.lower())
            if len(path) == 2:
                fields = {}
        elif close:
            closed = path.pop()
            if path == ["graph"] and closed == "node":
                listing.vertex(fields.pop("id", None), fields)
            elif path == ["graph"] and closed == "edge":
                listing.edge(fields.get("source"), fields.get("target"), fields)
            elif closed == "graph" and not path:
                return listing.arcs()
        elif key and len(path) == 2:
            plain = key.lower() if path[1] == "edge" or key.lower() == "id" else key
            fields[plain] = word or re.sub(r"&#?\w{1,30};", lambda found: html.unescape(found[0]), string)
        elif key and path == ["graph"] and key.lower() == "directed":
            listing.directed = word == "1"
    raise InputError(f"{name} is cut short: a [ of its GML is never closed. Download or save it again.")
