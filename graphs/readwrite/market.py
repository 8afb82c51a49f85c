"""Matrix Market: the matrix is the adjacency matrix, and its rows are the vertices 1 to n."""

import io
import re

import numpy as np

from engine.errors import InputError
from engine.limits import Limits, require
from graphs.readwrite.arcs import NO_WEIGHTS, Arcs, from_matrix, require_counts

_HEAD = re.compile(
    r"\s*%+MatrixMarket[ \t]+(?P<kind>matrix[ \t].*)(?:\s*+%.*+)*+\s*+"
    r"(?P<rows>\d{1,30})[ \t]+(?P<columns>\d{1,30})(?:[ \t]+(?P<entries>\d{1,30}))?[ \t]*(?=\n|$)",
    re.IGNORECASE,
)


def parse(text: str, name: str, limits: Limits, weighted: bool) -> Arcs:
    from scipy.io import mmread
    from scipy.sparse import coo_array

    text = text.replace("\u00a0", " ")
    head = _HEAD.match(text)
    if not head:
        raise InputError(f"{name} has no Matrix Market line of sizes after its banner. Download it again.")
    rows, columns, kind = int(head["rows"]), int(head["columns"]), head["kind"].lower()
    require_counts(max(rows, columns), int(head["entries"] or 0), name, limits)
    if rows != columns or not rows:
        raise InputError(f"{name} is a {rows:,}×{columns:,} matrix. A graph needs a square adjacency matrix.")
    if "array" in kind:
        require(rows * rows, limits.cells, f"cells in {name}", "Save it in coordinate form.")
    if weighted and "complex" in kind:
        raise InputError(f"{name} has complex entries, but a weight must be real. {NO_WEIGHTS}")
    body = text[head.end() :]
    # scipy stops reading a number at the first odd character, so that 1,5 would be 1.
    if odd := re.search(r"[^\d\s.eE+\-]", body, re.ASCII):
        line = text.count("\n", 0, head.end() + odd.start()) + 1
        raise InputError(f"{name}, line {line}: entries must be plain numbers, such as 1.5. Mend the line.")
    sizes = f"{rows} {rows} {head['entries'] or ''}"
    tidy = f"%%MatrixMarket {kind.replace('integer', 'real')}\n{sizes}{body}\n"
    try:
        matrix = coo_array(mmread(io.BytesIO(tidy.encode()), spmatrix=False))
    except (ValueError, OverflowError, RuntimeError) as error:
        reason = re.sub(r"^Line \d+: ", "", str(error)).rstrip(".")
        raise InputError(
            f"{name} is cut short or is not valid Matrix Market ({reason}). Mend it, or download it again."
        ) from None
    values = matrix.data if weighted else matrix.data != 0
    labels = [str(vertex) for vertex in range(1, rows + 1)]
    return from_matrix(
        labels, matrix.row.astype(np.intp), matrix.col.astype(np.intp), values.astype(float), ()
    )
