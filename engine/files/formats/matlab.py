"""Read MATLAB's .mat files, versions 5 to 7, with scipy, after checking their sizes and structure.

After its header, a file is a run of elements. Each has a tag of two numbers, its type and its size. An
element of the type _ARRAY holds further elements: flags, shape, name, and then the content. `byte_order` is
"<" or ">", as `struct` writes it.
"""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.io import loadmat

from engine.files.data_file import DataFile, report_damage, require_size
from engine.files.formats.arrays import table_from_arrays
from engine.files.table import Table

_HEADER_BYTES = 128
_TAG_BYTES = 8

# Types of element.
_ARRAY = 14
_COMPRESSED = 15
_NUMBERS_OR_TEXT = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}

# Classes of array.
_CELL = 1
_STRUCT = 2
_OBJECT = 3
_TEXT = 4
_SPARSE = 5
_FUNCTION = 16  # this class and those after it wrap a single array

_COMPLEX_FLAG = 0x800


class _Element(NamedTuple):
    type: int
    content: memoryview


def read(file: DataFile) -> Table:
    """Return the file's vectors and matrices, also those inside a struct, as one table."""
    with report_damage(file.name, "a MATLAB file"):
        variables = load_variables(file)
    return table_from_arrays(variables, file, prefer_first_axis=False)


def load_variables(file: DataFile, *, keep_sparse: bool = False) -> dict[str, Any]:
    """Return a dict from each variable's name to its array, or to None if it is not an array.

    A sparse matrix becomes a dense one, unless `keep_sparse` is set. A damaged file may raise any exception,
    so call this inside `report_damage`.
    """
    header = file.raw[:_HEADER_BYTES]
    byte_order = "<" if header[126:] == b"IM" else ">"
    variables = list(_inflated_variables(file, byte_order))
    contents = [memoryview(variable)[_TAG_BYTES:] for variable in variables]
    cells = sum(_count_cells(content, byte_order) for content in contents)
    if keep_sparse:
        cells -= sum(_count_sparse_cells(content, byte_order) for content in contents)
        file.check_limit("cells", cells, "Save the matrix as a sparse one.")
    else:
        file.check_limit("cells", cells)
    is_compressed = any(isinstance(variable, bytes) for variable in variables)
    inflated = b"".join([header, *variables]) if is_compressed else file.raw
    with warnings.catch_warnings(action="ignore"):
        # With spmatrix, some versions of scipy convert a sparse matrix before its indices are checked.
        loaded = loadmat(io.BytesIO(inflated), spmatrix=False)
    arrays = dict(_plain_arrays({key: value for key, value in loaded.items() if not key.startswith("__")}))
    if keep_sparse:
        return arrays
    return {key: value.toarray() if sparse.issparse(value) else value for key, value in arrays.items()}


def checked_sparse(matrix: Any) -> Any:
    """Return the same sparse matrix, or raise ValueError if an index is out of range, which scipy ignores."""
    if hasattr(matrix, "indptr"):
        matrix.check_format(full_check=True)
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("the rows or columns of a sparse matrix are out of order")
    return matrix


def _inflated_variables(file: DataFile, byte_order: str) -> Iterator[bytes | memoryview]:
    """Yield each variable with its tag: as new bytes if it was compressed, and else as a view of the file.

    scipy would decompress without a limit.
    """
    start = _HEADER_BYTES
    total_bytes = 0
    while start < len(file.raw):
        element_type, size = struct.unpack_from(f"{byte_order}2I", file.raw, start)
        end = start + _TAG_BYTES + size
        element: bytes | memoryview = memoryview(file.raw)[start:end]
        if element_type == _COMPRESSED:
            room = file.limits.file_bytes - total_bytes
            element = zlib.decompressobj().decompress(element[_TAG_BYTES:], room + 1)
        total_bytes += len(element)
        require_size(total_bytes, file.name, file.limits)
        _, inflated_size = struct.unpack_from(f"{byte_order}2I", element)
        if len(element) != _TAG_BYTES + inflated_size or end > len(file.raw):
            raise EOFError("a variable stops early")
        yield element
        start = end


def _elements(array: memoryview, byte_order: str) -> Iterator[_Element]:
    """Yield the type and content of each element in the bytes of an array. Raise ValueError for a bad tag."""
    start = 0
    while start < len(array):
        element_type, size = struct.unpack_from(f"{byte_order}2I", array, start)
        if element_type >> 16:  # a small element: type and size share four bytes, and the content follows
            size, element_type = divmod(element_type, 1 << 16)
            content_start = start + 4
            end = start + _TAG_BYTES
        else:
            content_start = start + _TAG_BYTES
            end = content_start + 8 * math.ceil(size / 8)
        is_known = element_type == _ARRAY or element_type in _NUMBERS_OR_TEXT
        if not is_known or content_start + size > min(end, len(array)):
            raise ValueError("not an element")
        yield _Element(element_type, array[content_start : content_start + size])
        start = end


def _count_cells(array: memoryview, byte_order: str) -> int:
    """Count the cells that an array and its nested arrays declare, and raise ValueError if a part is missing.

    scipy trusts what an array declares: it allocates any shape, and crashes on a misplaced element.
    """
    if not array:
        return 0
    elements = list(_elements(array, byte_order))
    is_array = [element.type == _ARRAY for element in elements]
    inner_cells = sum(
        _count_cells(element.content, byte_order) for element in elements if element.type == _ARRAY
    )
    flags, _ = struct.unpack(f"{byte_order}2I", elements[0].content)
    if flags & 0xFF >= _FUNCTION:
        cells = 0
        is_sound = sum(is_array) == 1 and is_array[-1]
    else:
        shape = struct.unpack(f"{byte_order}{len(elements[1].content) // 4}I", elements[1].content)
        cells = math.prod(shape)
        plain, nested = _expected_elements(flags, cells, elements, byte_order)
        is_sound = len(shape) > 1 and len(elements) == plain + nested
        is_sound = is_sound and not any(is_array[:plain]) and all(is_array[plain:])
    if not is_sound:
        raise ValueError("an array has other parts than it declares")
    return cells + inner_cells


def _count_sparse_cells(array: memoryview, byte_order: str) -> int:
    """Return the cells that the sparse matrices in an array declare, which take no memory."""
    elements = list(_elements(array, byte_order))
    if elements and struct.unpack(f"{byte_order}2I", elements[0].content)[0] & 0xFF == _SPARSE:
        return math.prod(struct.unpack(f"{byte_order}2I", elements[1].content))
    return sum(
        _count_sparse_cells(element.content, byte_order) for element in elements if element.type == _ARRAY
    )


def _expected_elements(flags: int, cells: int, elements: list[_Element], byte_order: str) -> tuple[int, int]:
    """Return how many elements of numbers or text an array should open with, and how many arrays follow.

    `flags` is the array's word of flags, whose lowest byte is its class. `cells` is the product of its shape,
    and `elements` are those that it really has.
    """
    array_class = flags & 0xFF
    if array_class == _CELL:
        return 3, cells
    if array_class in (_STRUCT, _OBJECT):
        plain = 5 if array_class == _STRUCT else 6  # an object also names its class
        name_length, field_names = elements[plain - 2 : plain]
        (bytes_per_name,) = struct.unpack(f"{byte_order}I", name_length.content)
        return plain, cells * (len(field_names.content) // max(bytes_per_name, 1))
    plain = 6 if array_class == _SPARSE else 4  # a sparse matrix also has two arrays of indices
    if flags & _COMPLEX_FLAG and array_class != _TEXT:
        plain += 1
    return plain, 0


def _plain_arrays(variables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the variables as arrays: a struct gives its fields, and a cell array of text its words."""
    for key, value in variables.items():
        if sparse.issparse(value):
            yield key, checked_sparse(value)
        elif type(value).__name__ == "MatlabOpaque":
            yield "a MATLAB table or object (use writetable or table2array)", None
        elif value.dtype.names and value.size == 1:
            yield from _plain_arrays({f"{key}.{field}": value[field].item() for field in value.dtype.names})
        elif value.dtype == object and all(_is_word(cell) for cell in value.flat):
            yield key, np.array(["".join(cell.flat) for cell in value.flat], dtype=str)
        else:
            yield key, value


def _is_word(cell: Any) -> bool:
    return isinstance(cell, np.ndarray) and cell.dtype.kind == "U" and cell.size <= 1
