"""The formats of graphs. To add one, write its reader and give it an entry here; the first that fits wins.

A reader takes a DataFile and ReadOptions, and returns Arcs. SPREADSHEETS are shared with tables.
"""

import re

from engine.tables.formats import (
    MATLAB,
    NUMPY,
    OTHER_XML,
    SPREADSHEETS,
    UNREAD_FILES,
    is_gml,
    is_graphml,
    is_matrix_market,
    is_pajek,
)
from engine.tables.formats.recognition import Format, Refusal, any_file, any_of
from graphs.readwrite.common import NETWORKX_PREAMBLE


def _unread_text(description: str, pattern: str) -> Refusal:
    """Return the refusal of a text format that would be misread as an edge list. `^` and `$` match lines."""
    return Refusal(
        lambda file: re.search(pattern, file.opening[:4096], re.MULTILINE) is not None,
        f"in {description}, which is not read. Save it as GraphML or as an edge list.",
    )


PLAIN_TEXT = Format("plain text", any_file, "graphs.readwrite.tabular:read_text")

GRAPH_FORMATS: tuple[Format | Refusal, ...] = (
    *SPREADSHEETS,
    Refusal(
        any_of(MATLAB.recognises, NUMPY.recognises),
        "a file of MATLAB or NumPy arrays. Open it as a table, "
        "or save the graph as an edge list or in Matrix Market format.",
    ),
    *UNREAD_FILES,
    Format("Matrix Market", is_matrix_market, "graphs.readwrite.matrix_market:read"),
    Format("GraphML", is_graphml, "graphs.readwrite.graphml:read"),
    Format("Pajek", is_pajek, "graphs.readwrite.pajek:read"),
    Format("GML", is_gml, "graphs.readwrite.gml:read"),
    OTHER_XML,
    _unread_text("Graphviz's DOT format", r"\A\s*(?:strict )?(?:di)?graph\b[^\n{]*\s*\{"),
    _unread_text("DIMACS format", r"^p [a-z]+ \d+ \d+$"),
    _unread_text("GDF format", r"\Anodedef>"),
    _unread_text("TGF format", r"\A(?:\d+(?: .*)?\n)+#\n\d+ \d+"),
    _unread_text("UCINET's DL format", r"(?i:\Adl\s+n *=)"),
    _unread_text("LGL format", r"\A# \S+\n(?:.*\n)*?([^#\s]+)(?: .*)?\n(?:.*\n)*?# \1$"),
    _unread_text("networkx's multiline format", rf"\A{NETWORKX_PREAMBLE}(?:.*\n)*?.* \{{.*\}}$"),
    PLAIN_TEXT,
)
