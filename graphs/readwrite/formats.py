"""List the formats of graphs. To add one, write its reader and add an entry here; the first match wins.

A reader takes a DataFile and ReadOptions, and returns Arcs. SPREADSHEETS are shared with tables.
"""

import re
from typing import get_args

from engine.files import Format, Refusal, any_file, any_of, text_matches
from engine.files.formats import MATLAB, NUMPY, SPREADSHEETS, UNREAD_FILES
from graphs.readwrite.common import NETWORKX_PREAMBLE, Form

_is_matrix_market = text_matches(r"(?i)\s*%+MatrixMarket")
_is_graphml = text_matches(r"\s*<(?s:.*?)(?<=[<:])graphml\b")
_is_gexf = text_matches(r"\s*(?=<)(?s:.*?)[<:]gexf[\s/>]")
_is_pajek = any_of(
    text_matches(r"(?i)(?:\s*+%.*+)*+\s*+\*(?:network|vertices)\b"),
    # Under other text, only a line that cannot be a footnote counts.
    text_matches(r"(?im)(?s:.*?)^[^\S\n]*+\*(?:vertices[ \t\d]*|(?:arcs|edges)(?:list)?)\s*$"),
)
_is_gml = text_matches(
    r"(?i)(?:\s*+(?:#.*+|(?!graph\b)\w++[ \t]++(?:\"[^\"]*+\"|[\d.]++)))*+"  # comments, and Creator "…"
    r"\s*+graph\s*+\["
)


def _unread_text(description: str, pattern: str) -> Refusal:
    """Return a Refusal for a graph format that is not supported, and would be misread as an edge list.

    `description` names the format in the message. `pattern` is searched for in the start of the text, with ^
    and $ matching at each line.
    """
    return Refusal(
        lambda file: re.search(pattern, file.opening[:4096], re.MULTILINE) is not None,
        f"in {description}, which is not read. Save it as GraphML or as an edge list.",
    )


_PLAIN_TEXT = Format("plain text", any_file, "graphs.readwrite.tabular:read_text")
_MATLAB = Format("MATLAB", MATLAB.recognises, "graphs.readwrite.array_files:read_matlab")
_NUMPY = Format("NumPy", NUMPY.recognises, "graphs.readwrite.array_files:read_numpy")
_MATRIX_MARKET = Format("Matrix Market", _is_matrix_market, "graphs.readwrite.matrix_market:read")
_GRAPHML = Format("GraphML", _is_graphml, "graphs.readwrite.xml_formats:read_graphml")
_GEXF = Format("GEXF", _is_gexf, "graphs.readwrite.xml_formats:read_gexf")
_GML = Format("GML", _is_gml, "graphs.readwrite.gml:read")
_PAJEK = Format("Pajek", _is_pajek, "graphs.readwrite.pajek:read")

# For `parse_table`, so that a graph that is given in place of a table is refused by name.
NO_TABLES = tuple(
    Refusal(
        each.recognises,
        f"a graph in {each.name} format, not a table. Open it as a graph, to see its spectrum.",
    )
    for each in (_MATRIX_MARKET, _GRAPHML, _GEXF, _PAJEK, _GML)
)

# One object, unlike JSON lines. A list of nodes will do, since the links may begin past the opening.
_NODE_LINK = r'(?!.*\}[ \t]*\n\{)\s*\{(?s:.*?)"(?:nodes|links|edges)"\s*:\s*\['

# What `read_as` may be. SPREADSHEETS take all but METIS, and other formats say for themselves what they hold.
FORMS_OF_FORMAT: dict[Format, tuple[Form, ...]] = {
    _PLAIN_TEXT: get_args(Form),
    _MATLAB: ("edges", "adjacency", "incidence"),
    _NUMPY: ("edges", "adjacency", "incidence"),
    _MATRIX_MARKET: ("adjacency", "incidence"),
}

GRAPH_FORMATS: tuple[Format | Refusal, ...] = (
    *SPREADSHEETS,
    _MATLAB,
    _NUMPY,
    Format("node-link JSON", text_matches(_NODE_LINK), "graphs.readwrite.node_link:read"),
    *UNREAD_FILES,
    _MATRIX_MARKET,
    _GRAPHML,
    _GEXF,
    _GML,
    Refusal(
        text_matches(r"\s*<\?xml"),
        "XML, but not GraphML or GEXF. Save the graph as GraphML or as an edge list.",
    ),
    _PAJEK,
    _unread_text("Graphviz's DOT format", r"\A\s*(?:strict )?(?:di)?graph\b[^\n{]*\s*\{"),
    _unread_text("DIMACS format", r"^p [a-z]+ \d+ \d+$"),
    _unread_text("GDF format", r"\Anodedef>"),
    _unread_text("TGF format", r"\A(?:\d+(?: .*)?\n)+#\n\d+ \d+"),
    _unread_text("UCINET's DL format", r"(?i:\Adl\s+n *=)"),
    _unread_text("LGL format", r"\A# \S+\n(?:.*\n)*?([^#\s]+)(?: .*)?\n(?:.*\n)*?# \1$"),
    _unread_text("networkx's multiline format", rf"\A{NETWORKX_PREAMBLE}(?:.*\n)*?.* \{{.*\}}$"),
    _PLAIN_TEXT,
)
