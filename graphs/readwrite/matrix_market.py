"""Matrix Market: the matrix is the adjacency matrix, and its rows are the vertices 1 to n."""

import io
import re

from scipy.io import mmread
from scipy.sparse import coo_array

from engine.errors import InputError
from engine.tables.unpack import DataFile
from graphs.convert import Arcs, matrix_arcs
from graphs.graph import bad_weight_error
from graphs.readwrite.common import ReadOptions

_HEADER = re.compile(
    r"\s*%+MatrixMarket[ \t]+(?P<kind>matrix[ \t].*)"  # such as: matrix coordinate real symmetric
    r"(?:\s*+%.*+)*+\s*+"  # comments
    r"(?P<rows>\d{1,30})[ \t]+(?P<columns>\d{1,30})(?:[ \t]+(?P<entries>\d{1,30}))?[ \t]*(?=\n|$)",
    re.IGNORECASE,
)


def read(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of a square matrix in coordinate or array form."""
    text = file.text().replace("\u00a0", " ")
    header = _HEADER.match(text)
    if not header:
        raise InputError(
            f"{file.name} has no Matrix Market line of sizes after its banner. Download it again."
        )
    _check_header(header, file, options)
    body = text[header.end() :]
    # scipy stops reading a number at the first odd character, so that 1,5 would be 1.
    if odd := re.search(r"[^\d\s.eE+\-]", body, re.ASCII):
        line = text.count("\n", 0, header.end() + odd.start()) + 1
        raise InputError(
            f"{file.name}, line {line}: entries must be plain numbers, such as 1.5. Mend the line."
        )

    # scipy is strict about the header, and would cut 1.5 to 1 in a matrix that claims to hold integers.
    n = int(header["rows"])
    kind = header["kind"].lower().replace("integer", "real")
    standard_text = f"%%MatrixMarket {kind}\n{n} {n} {header['entries'] or ''}{body}\n"
    try:
        matrix = coo_array(mmread(io.BytesIO(standard_text.encode()), spmatrix=False))
    except (ValueError, OverflowError, RuntimeError) as error:
        reason = re.sub(r"^Line \d+: ", "", str(error)).rstrip(".")  # its lines are not the file's
        raise InputError(
            f"{file.name} is cut short or is not valid Matrix Market ({reason}). "
            "Mend it, or download it again."
        ) from None
    values = matrix.data if options.weights else matrix.data != 0
    labels = [str(vertex) for vertex in range(1, n + 1)]
    return matrix_arcs(labels, matrix.row, matrix.col, values.astype(float))


def _check_header(header: re.Match[str], file: DataFile, options: ReadOptions) -> None:
    """Refuse a matrix that is too large or is no graph's, before its entries are read."""
    rows, columns = int(header["rows"]), int(header["columns"])
    kind = header["kind"].lower()
    file.check_limit("vertices", max(rows, columns))
    file.check_limit("edges", int(header["entries"] or 0))
    if rows != columns or not rows:
        raise InputError(
            f"{file.name} is a {rows:,}×{columns:,} matrix. A graph needs a square adjacency matrix."
        )
    if "array" in kind:
        file.check_limit("cells", rows * columns, "Save it in coordinate form.")
    if options.weights and "complex" in kind:
        raise bad_weight_error(f"{file.name} has complex entries, but a weight must be real.")
