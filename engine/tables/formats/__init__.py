"""The formats of tables. To add one, write its reader and give it an entry here; the first that fits wins.

A reader takes a DataFile and returns a Table. One in SPREADSHEETS returns a CellGrid instead, in which the
header and the columns' types are then found, and it serves for edge lists and adjacency matrices too.
"""

from engine.tables.formats.recognition import (
    Format,
    Refusal,
    any_file,
    any_of,
    bytes_match,
    text_matches,
    zip_holds,
)
from engine.tables.unpack import DataFile


def _is_npz(file: DataFile) -> bool:
    members = file.zip_members or []
    return bool(members) and all(member.endswith(".npy") for member in members)


SPREADSHEETS = (
    Format(
        "Excel",
        any_of(zip_holds("xl/workbook.xml"), bytes_match(rb"\xd0\xcf\x11\xe0")),
        "engine.tables.formats.excel:read",
    ),
)
MATLAB = Format("MATLAB", bytes_match(rb"MATLAB 5\.0"), "engine.tables.formats.matlab:read")
NUMPY = Format("NumPy", any_of(bytes_match(rb"\x93NUMPY"), _is_npz), "engine.tables.formats.numpy_files:read")

# The graphs package reads these. They are recognised here so that none is misread as a table.
is_matrix_market = text_matches(r"(?i)\s*%+MatrixMarket")
is_graphml = text_matches(r"\s*<(?s:.*?)(?<=[<:])graphml\b")
is_pajek = text_matches(r"(?i)(?:\s*+%.*+)*+\s*+\*(?:network|vertices)\b")
is_gml = text_matches(
    r"(?i)(?:\s*+(?:#.*+|(?!graph\b)\w++[ \t]++(?:\"[^\"]*+\"|[\d.]++)))*+"  # comments, and Creator "…"
    r"\s*+graph\s*+\["
)

_AS_CSV = "Save the data as CSV."
_AS_GRAPH = "format, not a table. Open it as a graph, to see its spectrum."
_OTHER_ARCHIVE = (
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x1f\x8b|(?s:.{257})ustar[\x00 ]"
)

# What is read neither as a table nor as a graph.
UNREAD_FILES = (
    Refusal(
        zip_holds("content.xml", "xl/workbook.bin", "word/document.xml"),
        "an office document of another kind. Save the data as .xlsx or CSV.",
    ),
    Refusal(lambda file: file.zip_members is not None, "a zip archive. Unpack it, and give the file inside."),
    Refusal(
        bytes_match(rb"MATLAB 7\.3"),
        "a MATLAB 7.3 file, which is not read. In MATLAB, save it again with save(..., '-v7').",
    ),
    Refusal(bytes_match(rb"\x89HDF"), f"an HDF5 file. {_AS_CSV}"),
    Refusal(
        bytes_match(rb"# Created by Octave"),
        "in Octave's own format. In Octave, save it again with save -v7.",
    ),
    Refusal(
        bytes_match(rb"\x80[\x02-\x05]"),
        f"a Python pickle, which could run code and so is never loaded. {_AS_CSV}",
    ),
    Refusal(bytes_match(rb"%PDF-"), f"a PDF document. {_AS_CSV}"),
    Refusal(bytes_match(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a"), "a picture. Give the file that holds the data."),
    Refusal(bytes_match(rb"PAR1\x15"), f"a Parquet file. {_AS_CSV}"),
    Refusal(bytes_match(rb"SQLite format 3"), f"an SQLite database. {_AS_CSV}"),
    Refusal(bytes_match(rb"RD[AX][23]\n|X\n\x00\x00"), "an R data file. In R, save it with write.csv."),
    Refusal(bytes_match(_OTHER_ARCHIVE), "an archive. Unpack it, and give the file inside."),
    Refusal(
        bytes_match(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)"),
        "a web page. Download the raw file that the page shows.",
    ),
    Refusal(
        bytes_match(rb"version https://git-lfs"),
        "a Git LFS pointer, not the data. Fetch the data with: git lfs pull",
    ),
    Refusal(bytes_match(rb"(\xef\xbb\xbf)?\s*(\{\s*\"|\[\s*[\[{])"), f"JSON. {_AS_CSV}"),
    Refusal(bytes_match(rb"\{\\rtf"), "rich text. Save it as plain text."),
)
OTHER_XML = Refusal(
    text_matches(r"\s*<(\?xml|gexf)"), "XML, but not GraphML. Save the data as CSV, or a graph as GraphML."
)

TABLE_FORMATS: tuple[Format | Refusal, ...] = (
    *SPREADSHEETS,
    MATLAB,
    NUMPY,
    *UNREAD_FILES,
    Refusal(is_matrix_market, f"a graph in Matrix Market {_AS_GRAPH}"),
    Refusal(is_graphml, f"a graph in GraphML {_AS_GRAPH}"),
    Refusal(is_pajek, f"a graph in Pajek {_AS_GRAPH}"),
    Refusal(is_gml, f"a graph in GML {_AS_GRAPH}"),
    OTHER_XML,
    Format("delimited text", any_file, "engine.tables.formats.text:read"),
)
