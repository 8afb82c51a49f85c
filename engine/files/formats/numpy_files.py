"""Read NumPy's .npy and .npz files. Pickled objects are never loaded."""

import io
import math
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.files.data_file import DataFile, report_damage, require_size
from engine.files.formats.arrays import is_input, is_target, table_from_arrays
from engine.files.table import Table

_SPARSE_MATRIX_KEYS = {"indices", "indptr", "format"}  # as scipy.sparse.save_npz writes them


def read(file: DataFile) -> Table:
    """Return the file's vectors, matrices and record arrays as one table."""
    with report_damage(file.name, "a NumPy file"):
        arrays, pickled = load_arrays(file)
    for key in pickled:
        if not arrays or is_target(key) or is_input(key):
            raise InputError(
                f"{file.name} holds {key} (pickled objects, which could run code and so are never loaded). "
                "Save it as an array of numbers: array.astype(float)."
            )
    if _SPARSE_MATRIX_KEYS.issubset(arrays):
        raise InputError(
            f"{file.name} holds a sparse matrix. Save a dense X and y, or a graph as Matrix Market."
        )
    unread = {f"{key} (pickled objects)": None for key in pickled}
    return table_from_arrays(arrays | unread, file, prefer_first_axis=True)


def load_arrays(file: DataFile) -> tuple[dict[str, Any], list[str]]:
    """Return the arrays by name, and the names of the pickled arrays, which are not loaded.

    Each field of a record array becomes an array of its own.
    """
    arrays: dict[str, Any] = {}
    pickled = []
    cells = 0
    for key, content in _npy_contents(file).items():
        shape, dtype = _declared_shape_and_type(content)
        if dtype.hasobject:
            pickled.append(key)
            continue
        cells += math.prod(shape)
        file.check_limit("cells", cells)
        require_size(math.prod(shape) * dtype.itemsize, file.name, file.limits)
        array = np.load(io.BytesIO(content), allow_pickle=False)
        if dtype.names:
            arrays |= {field: array[field] for field in dtype.names}
        else:
            arrays[key] = array
    return arrays, pickled


def _npy_contents(file: DataFile) -> dict[str, bytes]:
    """Return the bytes of each array by its name. The one array of a .npy file is X."""
    if file.zip_members is None:
        return {"X": file.raw}
    with file.open_zip() as archive:
        return {
            member.filename.removesuffix(".npy"): archive.open(member).read(member.file_size)
            for member in archive.infolist()
        }


def _declared_shape_and_type(content: bytes) -> tuple[tuple[int, ...], np.dtype[Any]]:
    stream = io.BytesIO(content)
    if np.lib.format.read_magic(stream) == (1, 0):
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    else:
        shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
    return shape, dtype
