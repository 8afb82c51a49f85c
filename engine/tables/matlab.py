"""The variables of a MATLAB file. scipy reads them, once their sizes and structure have been checked."""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.limits import Limits, require
from engine.tables.unpack import require_size

_MATRIX, _COMPRESSED = 14, 15  # types of element
_PLAIN = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}  # those that hold numbers or text
_CELL, _STRUCT, _OBJECT, _TEXT, _SPARSE, _FUNCTION = 1, 2, 3, 4, 5, 16  # classes of array


def variables(raw: bytes, name: str, limits: Limits) -> dict[str, Any]:
    """Each variable as an array, or None if it is no array. A damaged file raises whatever it raises."""
    from scipy.io import loadmat

    order = "<" if raw[126:128] == b"IM" else ">"
    elements = list(_elements(raw, order, name, limits))
    cells = sum(_count_cells(memoryview(element)[8:], order) for element in elements)
    require(cells, limits.cells, f"cells in {name}", "Save a smaller part of the data.")
    with warnings.catch_warnings(action="ignore"):
        # With spmatrix, some versions of scipy convert a sparse matrix before its indices are checked.
        content = loadmat(io.BytesIO(b"".join([raw[:128], *elements])), spmatrix=False)
    return dict(_members({key: value for key, value in content.items() if key[:2] != "__"}))


def _parts(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the bytes of each element inside an array."""
    start = 0
    while start < len(content):
        kind, size = struct.unpack_from(f"{order}2I", content, start)
        if kind >> 16:  # up to four bytes share the tag
            kind, size, at, start = kind & 0xFFFF, kind >> 16, start + 4, start + 8
        else:
            at, start = start + 8, start + 8 + size + -size % 8
        if at + size > min(start, len(content)) or (kind != _MATRIX and kind not in _PLAIN):
            raise ValueError("not an element")
        yield kind, content[at : at + size]


def _count_cells(content: memoryview, order: str) -> int:
    """scipy trusts what an array declares: it allocates any shape, and crashes on a misplaced element."""
    if not content:
        return 0
    parts = list(_parts(content, order))
    inner = [part for kind, part in parts if kind == _MATRIX]
    flags = struct.unpack(f"{order}2I", parts[0][1])[0]
    form, imaginary = flags & 0xFF, bool(flags & 0x800)
    cells = sum(_count_cells(part, order) for part in inner)
    if form >= _FUNCTION:
        sound, count = len(inner) == 1 and parts[-1][0] == _MATRIX, 0
    else:
        shape = struct.unpack(f"{order}{len(parts[1][1]) // 4}I", parts[1][1])
        count = math.prod(shape)
        if form in (_STRUCT, _OBJECT):
            width, names = (part for _, part in parts[form + 1 : form + 3])
            fields = len(names) // max(struct.unpack(f"{order}I", width)[0], 1)
            plain, nested = form + 3, count * fields
        elif form == _CELL:
            plain, nested = 3, count
        else:
            plain, nested = (6 if form == _SPARSE else 4) + (imaginary and form != _TEXT), 0
        kinds = [kind == _MATRIX for kind, _ in parts]
        sound = len(shape) > 1 and len(inner) == nested and kinds == [False] * plain + [True] * nested
    if not sound:
        raise ValueError("an array has other parts than it declares")
    return cells + count


def _elements(raw: bytes, order: str, name: str, limits: Limits) -> Iterator[bytes]:
    """A MATLAB file's variables, inflated here because scipy would set no bound."""
    start, room = 128, limits.file_bytes
    while start < len(raw):
        kind, size = struct.unpack_from(f"{order}2I", raw, start)
        end = start + 8 + size
        element = raw[start:end]
        if kind == _COMPRESSED:
            element = zlib.decompressobj().decompress(memoryview(element)[8:], room + 1)
        room -= len(element)
        require_size(limits.file_bytes - room, name, limits)
        if len(element) - 8 != struct.unpack_from(f"{order}I", element, 4)[0] or end > len(raw):
            raise EOFError("a variable stops early")
        yield element
        start = end


def _members(variables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Variables as plain arrays: a struct gives its fields, and a cell array of text its words."""
    for key, value in variables.items():
        if hasattr(value, "toarray"):
            # toarray writes wherever the indices point.
            value.check_format(full_check=True)
            if (np.diff(value.indptr) < 0).any():
                raise ValueError("the columns of a sparse matrix are out of order")
            yield key, value.toarray()
        elif type(value).__name__ == "MatlabOpaque":
            yield "a MATLAB table or object (use writetable or table2array)", None
        elif value.dtype.names and value.size == 1:
            yield from _members({f"{key}.{field}": value[field].item() for field in value.dtype.names})
        elif value.dtype == object and all(_is_word(cell) for cell in value.flat):
            yield key, np.array(["".join(cell.flat) for cell in value.flat], dtype=str)
        else:
            yield key, value


def _is_word(cell: Any) -> bool:
    return isinstance(cell, np.ndarray) and cell.dtype.kind == "U" and cell.size <= 1
