"""The named arrays of a MATLAB or NumPy file, as the columns of one table."""

import io
import math
import re
import zipfile
from collections import Counter
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.limits import Limits, require
from engine.phrases import counted, listed, titled
from engine.tables import matlab
from engine.tables.kinds import Habit, typed
from engine.tables.model import Column, Table
from engine.tables.unpack import damage, require_size
from engine.tables.words import squeezed, strings

Arrays = dict[str, np.ndarray]

_TARGET = re.compile(r"(train)?(y|targets?|labels?|responses?|outputs?)(train|tr|data)?")
_INPUT = re.compile(r"(train)?(x|data|features|inputs?)(train|tr|data)?")
_NAMES = re.compile(r"names|fields|columns|header|labels")
_SMALLER = "Save a smaller part of the data."


def read_arrays(raw: bytes, kind: str, name: str, limits: Limits) -> Table:
    if kind == "mat":
        with damage(name, "a MATLAB file"):
            arrays, skipped = _usable(matlab.variables(raw, name, limits))
    else:
        with damage(name, "a NumPy file"):
            arrays, skipped = _load_numpy(raw, kind, name, limits)
    numeric = {key: array for key, array in arrays.items() if array.dtype.kind != "U"}
    if not numeric:
        found = f" It holds {listed(skipped)}." if skipped else ""
        raise InputError(
            f"{name} has no vector or matrix of real numbers.{found} Save X and y as plain arrays."
        )
    rows = _sample_count(numeric, name, prefer_rows=kind != "mat")
    require(rows, limits.rows, f"rows in {name}", _SMALLER)
    width = sum(array.size // rows for array in numeric.values() if rows in array.shape)
    require(width, limits.columns, f"columns in {name}", _SMALLER)
    texts = {key: array.ravel().tolist() for key, array in arrays.items() if key not in numeric}
    columns: list[Column] = []
    targets, turned = [], []
    # Targets go last, as they would in a CSV file.
    for key in sorted(numeric, key=lambda key: bool(_TARGET.fullmatch(_role(key)))):
        matrix = numeric[key].reshape(len(numeric[key]), -1)
        if rows not in matrix.shape:
            skipped.append(f"{key} ({'×'.join(map(str, numeric[key].shape))})")
            continue
        if len(matrix) != rows:
            matrix = matrix.T
            turned += [key] * (matrix.shape[1] > 1)
        for title, values in zip(_titles(key, matrix.shape[1], texts), matrix.T, strict=True):
            if _TARGET.fullmatch(_role(key)):
                targets.append(title)
            columns.append(_numbers(values, title, len(columns) + 1))
    for key, words in texts.items():
        if len(words) == rows:
            cells = strings([word.strip() for word in words])
            columns.append(typed(cells, key, len(columns) + 1, np.arange(1, rows + 1), Habit(".", False)))
        else:
            skipped.append(f"{key} (text)")
    notes = [f"Each column of {listed(turned)} was read as one of {rows:,} rows."] if turned else []
    if skipped:
        notes.append(f"Left out what is not a vector or matrix of {counted(rows, 'row')}: {listed(skipped)}.")
    return Table(tuple(columns), tuple(targets), tuple(notes))


def _role(key: str) -> str:
    return squeezed(key.rpartition(".")[2])


def _numbers(values: np.ndarray, title: str, position: int) -> Column:
    with np.errstate(all="ignore"):
        numbers = values.astype(float)
    infinite = np.flatnonzero(np.isinf(numbers))
    numbers[infinite] = np.nan
    notes = [
        f"{titled(title)} has {counted(len(infinite), 'infinite value')}, the first in row {row + 1}: "
        "taken as missing."
        for row in infinite[:1]
    ]
    return Column(title, position, "numbers", numbers, notes=tuple(notes))


def _sample_count(numeric: Arrays, name: str, prefer_rows: bool) -> int:
    """The length that X and y share, or else that most arrays do."""
    inputs = [key for key in numeric if _INPUT.fullmatch(_role(key))]
    targets = [key for key in numeric if _TARGET.fullmatch(_role(key))]
    if inputs and targets:
        x, y = numeric[inputs[0]].shape, numeric[targets[0]].shape
        shared = [length for length in x if length in y and length > 1]
        if not shared:
            raise InputError(
                f"In {name}, {inputs[0]} is {'×'.join(map(str, x))} and {targets[0]} is "
                f"{'×'.join(map(str, y))}. Save them with the same number of samples."
            )
        return int(shared[0] if prefer_rows else max(shared))
    votes = Counter(length for array in numeric.values() for length in set(array.shape) if length > 1)
    largest = max(numeric.values(), key=np.size).shape
    return int(max(largest, key=lambda length: (votes[length], 0 if prefer_rows else length)))


def _titles(key: str, width: int, texts: dict[str, list[str]]) -> list[str]:
    """The names of an array's columns: from a list that the file has for it, which this uses up."""
    role = _role(key)
    for other, words in texts.items():
        owner = _NAMES.sub("", _role(other))
        if owner == _role(other) or len(words) != width:
            continue
        general = (
            ("target",) if _TARGET.fullmatch(role) else ("", "feature", "col", "column", "var", "variable")
        )
        if owner == role or owner in general:
            del texts[other]
            return [word.strip() or f"{key}{index}" for index, word in enumerate(words, 1)]
    return [key] if width == 1 else [f"{key}{index}" for index in range(1, width + 1)]


def _load_numpy(raw: bytes, kind: str, name: str, limits: Limits) -> tuple[Arrays, list[str]]:
    members = {"X": raw}
    if kind == "npz":
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            members = {
                member.filename.removesuffix(".npy"): archive.open(member).read(member.file_size)
                for member in archive.infolist()
            }
    found: dict[str, Any] = {}
    pickled, cells = [], 0
    for key, content in members.items():
        stream = io.BytesIO(content)
        old = np.lib.format.read_magic(stream) == (1, 0)
        header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        shape, _, dtype = header(stream)
        if dtype.hasobject:
            pickled.append(f"{key} (pickled objects, which could run code and so are never loaded)")
            continue
        require(cells := cells + math.prod(shape), limits.cells, f"cells in {name}", _SMALLER)
        require_size(math.prod(shape) * dtype.itemsize, name, limits)
        array = np.load(io.BytesIO(content), allow_pickle=False)
        found |= {field: array[field] for field in dtype.names} if dtype.names else {key: array}
    for about in pickled:
        role = _role(about.partition(" (")[0])
        if not found or _TARGET.fullmatch(role) or _INPUT.fullmatch(role):
            raise InputError(f"{name} holds {about}. Save it as an array of numbers: array.astype(float).")
    if {"indices", "indptr", "format"} <= set(found):
        raise InputError(f"{name} holds a sparse matrix. Save a dense X and y, or a graph as Matrix Market.")
    arrays, skipped = _usable(found)
    return arrays, skipped + [about.partition(",")[0] + ")" for about in pickled]


def _usable(found: dict[str, Any]) -> tuple[Arrays, list[str]]:
    arrays, skipped = {}, []
    for key, array in found.items():
        if array is None or array.ndim not in (1, 2):
            skipped.append(key)
        elif array.dtype.kind in "US":
            arrays[key] = array.astype(str)
        elif array.dtype.kind in "biuf" and array.size > 1:
            arrays[key] = array
        else:
            skipped.append(key)
    return arrays, skipped
