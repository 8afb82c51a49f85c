"""Read a graph from the arrays of a MATLAB or NumPy file: a dense or sparse matrix, or a list of edges."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from engine.errors import Caution, InputError
from engine.files import DataFile, report_damage
from engine.files.formats import matlab, numpy_files
from engine.files.grids import CellGrid, Cells, from_numpy
from engine.files.names import alphanumeric
from engine.files.rows import NO_SEPARATOR
from engine.phrases import listed
from graphs.convert import Arcs, matrix_arcs
from graphs.readwrite.common import ReadOptions, guess_note, numbered_labels
from graphs.readwrite.edgelist import read_edge_list
from graphs.readwrite.incidence import rectangle_error, two_mode_arcs

# These match a name's letters and digits, in lower case.
_MATRIX_NAME = re.compile(r"a|w|adj\w*|network|net|graph|g")
_EDGES_NAME = re.compile(r"e|edges?(list|index)?")
_LABELS_NAME = re.compile(r"(node|vertex)?(names?|labels?|ids?)|nodes|vertices")


def read_matlab(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of the matrix in a .mat file, which may be inside a struct."""
    with report_damage(file.name, "a MATLAB file"):
        arrays = matlab.load_variables(file, keep_sparse=True)
    return _arcs(arrays, file, options)


def read_numpy(file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of the matrix in a .npy or .npz file, which may be scipy's sparse one."""
    with report_damage(file.name, "a NumPy file"):
        arrays, pickled = numpy_files.load_arrays(file)
        if {"format", "shape", "data"}.issubset(arrays):
            file.check_limit("vertices", int(arrays["shape"].max()))
            arrays = {"A": matlab.checked_sparse(sparse.load_npz(io.BytesIO(file.raw)))}
    if pickled and not arrays:
        raise InputError(
            f"{file.name} holds pickled objects, which could run code and so are never loaded. "
            "Save a dense matrix with numpy.save, or a sparse one with scipy.sparse.save_npz."
        )
    return _arcs(arrays | dict.fromkeys(pickled), file, options)


def _arcs(arrays: Mapping[str, Any], file: DataFile, options: ReadOptions) -> Arcs:
    """Choose the graph's array among the file's `arrays`, and return its arcs.

    It is read as an adjacency matrix, an incidence table or an edge list, as `options` or its shape say.
    """
    key = _graph_key(arrays, file.name, options)
    matrix = arrays[key]
    height, width = matrix.shape
    reading = (
        f"Read {key}, {height:,}×{width:,}, as"
        if len(arrays) > 1
        else f"Read the {height:,}×{width:,} array as"
    )
    form = options.form or ("adjacency" if height == width else "edges" if _is_edge_array(matrix) else None)
    used = [key]
    if form == "edges" and not sparse.issparse(matrix):
        arcs = _edge_array_arcs(matrix, file, options)
        reading += " a list of edges."
    elif form == "incidence":
        file.check_limit("vertices", height + width)
        arcs = two_mode_arcs(
            numbered_labels(height), numbered_labels(width), *_entries(matrix, file, options)
        )
        reading += " an incidence table."
    elif form == "adjacency" and height == width:
        file.check_limit("vertices", height)
        label_key = _label_key(arrays, height)
        labels = [label.strip() for label in arrays[label_key].astype(str).flat] if label_key else None
        used += [label_key] if label_key else []
        arcs = matrix_arcs(labels or numbered_labels(height), *_entries(matrix, file, options))
        reading += " an adjacency matrix."
    else:
        kind = "sparse matrix" if sparse.issparse(matrix) else "array"
        raise rectangle_error(
            f"{file.name} holds a {height:,}×{width:,} {kind}, and no square one for a graph."
        )
    is_evident = options.form is not None or (form == "adjacency" and not arcs.directed)
    notes = [reading if is_evident else guess_note(reading, "incidence"), *arcs.notes]
    if unused := [other for other in arrays if other not in used]:
        notes.append(Caution(f"Did not use {listed(unused)}."))
    return replace(arcs, notes=notes)


def _base_name(key: str) -> str:
    return alphanumeric(key.rpartition(".")[2])


def _graph_key(arrays: Mapping[str, Any], file_name: str, options: ReadOptions) -> str:
    """Return the name of the graph's array: the only candidate, or the only one with a usual name such as A.

    Raise an InputError if there is none, or several.
    """
    keys = [
        key
        for key, array in arrays.items()
        if array is not None and array.ndim == 2 and array.dtype.kind in "biuf" and min(array.shape) > 1
    ]
    if not keys:
        contents = f" It holds {listed(list(arrays))}." if arrays else ""
        raise InputError(f"{file_name} has no matrix of real numbers.{contents} Save the adjacency matrix.")
    squares = [key for key in keys if arrays[key].shape[0] == arrays[key].shape[1]]
    if squares and options.form in (None, "adjacency"):
        keys = squares
    usual_name = _MATRIX_NAME if keys is squares or options.form == "incidence" else _EDGES_NAME
    keys = [key for key in keys if usual_name.fullmatch(_base_name(key))] or keys
    if len(keys) > 1:
        raise InputError(
            f"{file_name} holds several matrices, {listed(keys)}. "
            "Save the graph's alone, or open the file as a table."
        )
    return keys[0]


def _label_key(arrays: Mapping[str, Any], n: int) -> str | None:
    """Return the name of an array of `n` distinct words that is called names, labels or the like; or None."""
    for key, array in arrays.items():
        is_text = isinstance(array, np.ndarray) and array.dtype.kind == "U" and array.size == n
        if is_text and _LABELS_NAME.fullmatch(_base_name(key)) and len(np.unique(array)) == n:
            return key
    return None


def _entries(matrix: Any, file: DataFile, options: ReadOptions) -> tuple[Any, Any, Any]:
    """Return the row indices, column indices and values of a dense or sparse matrix's nonzero entries.

    Raise an InputError if they make more edges than `file.limits.edges`. The values are 1 if `options` turns
    weights off.
    """
    count = int(matrix.count_nonzero() if sparse.issparse(matrix) else np.count_nonzero(matrix))
    if count > file.limits.edges:
        is_halved = options.form != "incidence" and not (matrix != matrix.T).sum()
        loops = int(np.count_nonzero(matrix.diagonal()))
        file.check_limit("edges", (count + loops) // 2 if is_halved else count)
    entries = sparse.coo_array(matrix if sparse.issparse(matrix) else matrix.astype(float, copy=False))
    values = entries.data if options.weights else entries.data != 0
    return entries.row.astype(np.intp), entries.col.astype(np.intp), values.astype(float)


def _is_edge_array(matrix: Any) -> bool:
    """Return whether an (m, 2), (m, 3) or (2, m) array lists edges: ends are integers ≥ 0, and some > 1."""
    if sparse.issparse(matrix) or not (matrix.shape[1] <= 3 or len(matrix) == 2):
        return False
    ends = matrix[:, :2] if matrix.shape[1] <= 3 else matrix
    return bool(np.isfinite(ends).all() and ends.max() > 1 and ends.min() >= 0 and not (ends % 1).any())


def _edge_array_arcs(matrix: Any, file: DataFile, options: ReadOptions) -> Arcs:
    """Return the arcs of an (m, 2) or (m, 3) array, or of PyTorch Geometric's (2, m)."""
    rows = matrix.T if len(matrix) == 2 and matrix.shape[1] > 3 else matrix
    height, width = rows.shape
    file.check_limit("edges", height)
    file.check_limit("columns", width)
    columns = [_as_cells(column) for column in rows.T]
    lines = np.arange(1, height + 1)
    grid = CellGrid(file.name, columns, lines=lines, widths=np.full(height, width), separator=NO_SEPARATOR)
    return read_edge_list(grid, file, replace(options, read_as="edges"))


def _as_cells(numbers: Any) -> Cells:
    if numbers.dtype.kind in "bf":
        numbers = numbers.astype(float)
        if (np.abs(numbers) < 1e15).all() and not (numbers % 1).any():
            numbers = numbers.astype(np.int64)
    return Cells.from_values(from_numpy(numbers.astype(numbers.dtype.newbyteorder("="))))
