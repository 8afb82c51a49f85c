"""List the formats of tables. To add one, write its reader and add an entry here; the first match wins.

A reader takes a DataFile. It returns a Table, a Frame of typed columns, or a CellGrid whose header and types
are still to be found. The readers in SPREADSHEETS return a Frame or a CellGrid, so they also serve for edge
lists and adjacency matrices.
"""

import re
from contextlib import suppress

from engine.files.data_file import BLOCK_BYTES, DataFile, report_damage
from engine.files.formats.recognition import (
    Format,
    Refusal,
    any_file,
    any_of,
    bytes_match,
    text_matches,
    zip_holds,
)


def _is_npz(file: DataFile) -> bool:
    members = file.zip_members or []
    return bool(members) and all(member.endswith(".npy") for member in members)


def _is_r_data(file: DataFile) -> bool:
    """Recognise .RData and .rds, which R's packages often compress with bzip2 or xz."""
    start = file.raw[:32]
    with suppress(Exception):  # damage, or a Python that was built without these modules
        if start.startswith(b"BZh"):
            import bz2

            start = bz2.BZ2Decompressor().decompress(file.raw[:BLOCK_BYTES], 32)
        elif start.startswith(b"\xfd7zXZ"):
            import lzma

            start = lzma.LZMADecompressor(memlimit=1 << 27).decompress(file.raw[:BLOCK_BYTES], 32)
    return re.match(rb"RD[ABX][23]\r?\n|X\n\x00\x00|A\n[23]\n\d{6}\n\d{6}\n", start) is not None


def _is_ods(file: DataFile) -> bool:
    if "mimetype" not in (file.zip_members or []):
        return False
    with report_damage(file.name, "an OpenDocument file"), file.open_zip() as archive:
        return b"opendocument.spreadsheet" in archive.open("mimetype").read(100)


# A list of records or of rows, or a record on each line.
_JSON_RECORDS = r'\s*(\[\s*(\{\s*["}]|\[)|\{\s*".*\}[ \t]*\n\s*\{)'

SPREADSHEETS = (
    Format(
        "Excel",
        any_of(zip_holds("xl/workbook.xml", "xl/workbook.bin"), bytes_match(rb"\xd0\xcf\x11\xe0")),
        "engine.files.formats.spreadsheet:read",
    ),
    Format("OpenDocument", _is_ods, "engine.files.formats.spreadsheet:read"),
    Format("Parquet", bytes_match(rb"PAR1\x15"), "engine.files.formats.parquet:read"),
    Format(
        "ARFF",
        text_matches(r"(?i)(?:\s*+%.*+)*+\s*+@(?:relation|attribute)\s"),
        "engine.files.formats.arff:read",
    ),
    Format("JSON records", text_matches(_JSON_RECORDS), "engine.files.formats.json_records:read"),
)
MATLAB = Format("MATLAB", bytes_match(rb"MATLAB 5\.0"), "engine.files.formats.matlab:read")
NUMPY = Format("NumPy", any_of(bytes_match(rb"\x93NUMPY"), _is_npz), "engine.files.formats.numpy_files:read")

_AS_CSV = "Save the data as CSV."
_OTHER_ARCHIVE = (
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x1f\x8b|(?s:.{257})ustar[\x00 ]"
)

# What is read neither as a table nor as a graph.
UNREAD_FILES = (
    Refusal(
        zip_holds("content.xml", "word/document.xml"),
        "an office document of another kind. Save the data as .xlsx, .ods or CSV.",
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
    Refusal(
        bytes_match(rb"ARROW1\x00|FEA1\x00"), "a Feather or Arrow file. Save the data as Parquet or CSV."
    ),
    Refusal(
        bytes_match(rb"(?s)<stata_dta>|[\x66-\x73][\x01\x02]\x01.{0,7}\x00"),
        "a Stata file. In Stata, save it as CSV with export delimited; or use pandas.read_stata.",
    ),
    Refusal(
        bytes_match(rb"\$FL[23]@\(#\)|(?s:.{0,200})ASCII SPSS PORT FILE"),
        "an SPSS file. In SPSS, save it as CSV; or use haven in R.",
    ),
    Refusal(
        bytes_match(rb"\x00{12}\xc2\xea\x81|HEADER RECORD\*{7}LIB|\*\*COMPRESSED\*\*"),
        "a SAS file. In SAS, save it as CSV with PROC EXPORT; or use pandas.read_sas.",
    ),
    Refusal(bytes_match(rb"SQLite format 3"), f"an SQLite database. {_AS_CSV}"),
    Refusal(_is_r_data, "an R data file. In R, save it with write.csv."),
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
    Refusal(
        bytes_match(rb'(?:\s*+(?:```|//|/\*).*+)++\s*(?:\[\s*)?\{\s*"'),
        "JSON under a comment or a code fence. Delete the lines around the JSON.",
    ),
    Refusal(bytes_match(rb"\{\\rtf"), "rich text. Save it as plain text."),
)

TABLE_FORMATS: tuple[Format | Refusal, ...] = (
    *SPREADSHEETS,
    MATLAB,
    NUMPY,
    Format("JSON", text_matches(r'\s*\{\s*"'), "engine.files.formats.json_records:read"),
    *UNREAD_FILES,
    Refusal(text_matches(r"\s*<(\?xml|[\w:]+ xmlns)"), f"XML. {_AS_CSV}"),
    Refusal(
        text_matches(r"(?im)\s*%+MatrixMarket|(?s:.*?)^[ \t]*+(\*vertices[ \t\d]*|graph\s*+\[)[ \t]*$"),
        "a graph, not a table. Open it as a graph, to see its spectrum.",
    ),
    Format("delimited text", any_file, "engine.files.formats.text:read"),
)
