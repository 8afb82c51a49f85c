"""Read Matrix Market files as adjacency matrices, whose rows are the vertices 1 to n."""

import io
import re
from dataclasses import replace

import numpy as np
from scipy.io import mmread
from scipy.sparse import coo_array

from engine.errors import Caution, InputError, Message, Parameter
from engine.files import DataFile
from graphs.convert import Arcs, matrix_arcs
from graphs.graph import bad_weight_error
from graphs.readwrite.common import OrderedArcs, ReadOptions, numbered_labels
from graphs.readwrite.counting import words_per_line
from graphs.readwrite.incidence import two_mode_arcs

_HEADER = re.compile(
    r"\s*%+MatrixMarket[ \t]+(?P<kind>matrix[ \t].*)"  # such as: matrix coordinate real symmetric
    r"(?:\s*+%.*+)*+\s*+"  # comments
    r"(?P<rows>\d{1,30})[ \t]+(?P<columns>\d{1,30})(?:[ \t]+(?P<entries>\d{1,30}))?[ \t]*(?=\n|$)",
    re.IGNORECASE,
)
_SIZES_IN_COMMENT = re.compile(
    r"^%+[ \t]*(?P<sizes>\d+[ \t]+\d+[ \t]+(?P<entries>\d{1,30}))[ \t]*$", re.MULTILINE
)
_WITHOUT_NUMBERS = str.maketrans("", "", "0123456789.eE+- \t\n\r\f\v")
_SYMMETRIC_LIST = re.compile(r"matrix\s+coordinate\s+\w+\s+symmetric\s*")
_REAL_FIELDS = re.compile(r"(unsigned[-_])?integer|double")


def read(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of a matrix in coordinate or array form: a square one, or else an incidence table."""
    text, notes = _with_sizes_uncommented(file.text().replace("\u00a0", " "))
    header = _HEADER.match(text)
    if not header or ("coordinate" in header["kind"].lower() and header["entries"] is None):
        raise InputError(
            f"{file.name} has no Matrix Market line of sizes after its banner. "
            "Add one, with the numbers of rows, columns and entries, or download the file again."
        )
    _check_header(header, file, options)
    body = text[header.end() :]
    # scipy stops reading a number at the first odd character, so that 1,5 would be 1.
    if odd := body.translate(_WITHOUT_NUMBERS):
        line = text.count("\n", 0, header.end() + body.index(odd[0])) + 1
        raise InputError(
            f"{file.name}, line {line}: entries must be plain numbers, such as 1.5. Mend the line."
        )

    # scipy is strict about the header, and would cut 1.5 to 1 in a matrix that claims to hold integers.
    height, width = int(header["rows"]), int(header["columns"])
    kind = _REAL_FIELDS.sub("real", header["kind"].lower())
    # Read as general, a symmetric matrix gives each edge once, and its symmetry needs no check.
    is_triangle = options.read_as != "incidence" and _SYMMETRIC_LIST.fullmatch(kind) is not None
    if is_triangle:
        kind = kind.replace("symmetric", "general")
    standard_text = f"%%MatrixMarket {kind}\n{height} {width} {header['entries'] or ''}{body}\n"
    try:
        matrix = coo_array(mmread(io.BytesIO(standard_text.encode()), spmatrix=False))
    except (ValueError, OverflowError, RuntimeError) as error:
        reason = re.sub(r"^Line \d+: ", "", str(error)).rstrip(".")  # its lines are not the file's
        raise InputError(
            f"{file.name} is cut short or is not valid Matrix Market ({reason}). "
            "Check its line of sizes, or download it again."
        ) from None
    values = matrix.data if options.weights else matrix.data != 0
    rows, columns = matrix.coords
    if is_triangle:
        rows, columns = np.minimum(rows, columns), np.maximum(rows, columns)
    entries = (rows.astype(np.intp), columns.astype(np.intp), np.asarray(values, float))
    if options.read_as == "incidence":
        arcs = two_mode_arcs(numbered_labels(height), numbered_labels(width), *entries)
    else:
        arcs = matrix_arcs(numbered_labels(height), *entries)
        arcs = OrderedArcs(**vars(replace(arcs, directed=False) if is_triangle else arcs))
    return replace(arcs, notes=[*notes, *arcs.notes])


def _with_sizes_uncommented(text: str) -> tuple[str, list[Caution]]:
    """Restore a line of sizes that was written as a comment, if it counts the lines of data correctly.

    Return the text, and a warning if it was changed.
    """
    header = _HEADER.match(text)
    comment = _SIZES_IN_COMMENT.search(text, 0, header.start("rows") if header else 4096)
    if not comment or int(comment["entries"]) != np.count_nonzero(words_per_line(text) > 0):
        return text, []
    note = Caution(f"Read the comment '{comment['sizes']}' as the line of sizes.")
    return text[: comment.start()] + text[comment.start("sizes") :], [note]


def _check_header(header: re.Match[str], file: DataFile, options: ReadOptions) -> None:
    """Raise an InputError if the header declares a matrix that is past the limits, or cannot be a graph.

    `header` is the match of _HEADER, with the groups kind, rows, columns and entries.
    """
    rows, columns = int(header["rows"]), int(header["columns"])
    kind = header["kind"].lower()
    file.check_limit("vertices", max(rows, columns))
    file.check_limit("edges", int(header["entries"] or 0))
    if not rows or not columns or (rows != columns and options.read_as != "incidence"):
        message = Message(
            f"By its line of sizes, {file.name} is a {rows:,}×{columns:,} matrix, but an adjacency matrix is "
            "square. If the rows and columns are two kinds of vertex, say ",
            Parameter("read_as", "incidence"),
            ".",
        )
        raise InputError(message, "read_as")
    if rows != columns and "general" not in kind:
        raise InputError(f"{file.name} claims a symmetry, but is not square. Check its line of sizes.")
    if "array" in kind:
        file.check_limit("cells", rows * columns, "Save it in coordinate form.")
    if options.weights and "complex" in kind:
        raise bad_weight_error(f"{file.name} has complex entries, but a weight must be real.")
