"""Join the named arrays of a MATLAB or NumPy file into one table, leaving out test and validation arrays."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from engine.errors import Caution, InputError
from engine.files.arrow import Cells
from engine.files.column_types import DecimalHint, infer_column, numeric_column
from engine.files.data_file import DataFile, report_damage
from engine.files.names import alphanumeric, squeezed
from engine.files.table import Column, Table
from engine.phrases import counted, listed

Arrays = dict[str, np.ndarray]
WordLists = dict[str, list[str]]

_TRAINING = r"(train(ing|set)?|trn?)?"
_TARGET = re.compile(rf"{_TRAINING}(y|targets?|labels?|responses?|outputs?)({_TRAINING}|data)")
_INPUT = re.compile(rf"{_TRAINING}(x|data|features|inputs?)({_TRAINING}|data)")
_LIST_OF_NAMES = re.compile(r"names|fields|columns|header|labels")
_WORDS_FOR_FEATURES = ("", "feature", "col", "column", "var", "variable")  # as in feature_names

_TRAINING_WORDS = ("training", "train", "trn", "tra", "tr", "learn")
_HELD_OUT_WORDS = (
    "testing",
    "test",
    "tst",
    "te",
    "ts",
    "validation",
    "validate",
    "valid",
    "val",
    "cv",
    "dev",
    "new",
)
_DATA_NAME = re.compile(r"[xyt]|data|features|inputs?|targets?|labels?|responses?|outputs?")


def is_target(key: str) -> bool:
    """Return whether an array's name, such as y or labels, declares it as the targets."""
    return _TARGET.fullmatch(_base_name(key)) is not None


def is_input(key: str) -> bool:
    """Return whether an array's name, such as X or data, declares it as the features."""
    return _INPUT.fullmatch(_base_name(key)) is not None


def _base_name(key: str) -> str:
    """Return an array's name in lower case, without underscores and without the name of its struct."""
    return squeezed(key.rpartition(".")[2])


def table_from_arrays(
    variables: Mapping[str, np.ndarray | None], file: DataFile, *, prefer_first_axis: bool
) -> Table:
    """Join the vectors and matrices that share a length into one table, with a note on those left out.

    `variables` maps each name in the file to its array, or to None if it is not an array. If either axis
    could be the samples, the longer is used, unless `prefer_first_axis` is true.
    """
    with report_damage(file.name, "arrays of numbers and text"):
        numeric, word_lists, skipped = _sort_by_type(variables)
    held_out = held_out_keys([*numeric, *word_lists])
    for key in held_out:
        del (numeric if key in numeric else word_lists)[key]
    if not numeric:
        contents = f" It holds {listed(skipped)}." if skipped else ""
        raise InputError(
            f"{file.name} has no vector or matrix of real numbers.{contents} Save X and y as plain arrays."
        )
    rows = _sample_count(numeric, file.name, prefer_first_axis)
    file.check_limit("rows", rows)
    matrices, transposed = _matrices_of_height(rows, numeric)
    file.check_limit("columns", sum(matrix.shape[1] for matrix in matrices.values()))
    skipped += [f"{key} ({_shape_text(array)})" for key, array in numeric.items() if key not in matrices]

    columns: list[Column] = []
    targets = []
    for key, matrix in matrices.items():
        names = _take_column_names(key, matrix.shape[1], word_lists)
        for name, values in zip(names, matrix.T, strict=True):
            columns.append(_float_column(values, name, position=len(columns) + 1))
        if is_target(key):
            targets += names
    for key, words in word_lists.items():
        if len(words) == rows:
            columns.append(_text_column(words, key, position=len(columns) + 1))
        else:
            skipped.append(f"{key} (text)")

    notes = []
    if held_out:
        notes.append(Caution(f"Read the training data only, and left out {listed(held_out)}."))
    if transposed:
        notes.append(Caution(f"Each column of {listed(transposed)} was read as one of {rows:,} rows."))
    if skipped:
        height = counted(rows, "row")
        notes.append(Caution(f"Left out what is not a vector or matrix of {height}: {listed(skipped)}."))
    return Table(tuple(columns), targets=tuple(targets), notes=tuple(notes))


def _sort_by_type(variables: Mapping[str, np.ndarray | None]) -> tuple[Arrays, WordLists, list[str]]:
    """Split the variables into numeric arrays, lists of words, and the names of all the others."""
    numeric: Arrays = {}
    word_lists: WordLists = {}
    others = []
    for key, array in variables.items():
        if array is None or array.ndim not in (1, 2):
            others.append(key)
        elif array.dtype.kind in "US":
            word_lists[key] = array.astype(str).ravel().tolist()
        elif array.dtype.kind in "biuf" and array.size > 1:
            numeric[key] = array
        else:
            others.append(key)
    return numeric, word_lists, others


def _shape_text(array: np.ndarray) -> str:
    return "×".join(map(str, array.shape))


def _sample_count(numeric: Arrays, file_name: str, prefer_first_axis: bool) -> int:
    """Return the number of samples: the length that X and y share. Raise an InputError if they share none.

    Without X and y, it is the dimension of the largest array that most of the other arrays have too. A tie
    goes to the first axis with `prefer_first_axis`, and else to the longer.
    """
    input_key = next(filter(is_input, numeric), None)
    target_key = next(filter(is_target, numeric), None)
    if input_key and target_key:
        X, y = numeric[input_key], numeric[target_key]
        shared = [length for length in X.shape if length in y.shape and length > 1]
        if not shared:
            raise InputError(
                f"In {file_name}, {input_key} is {_shape_text(X)} and {target_key} is {_shape_text(y)}. "
                "Save them with the same number of samples."
            )
        return int(shared[0] if prefer_first_axis else max(shared))
    votes = Counter(length for array in numeric.values() for length in set(array.shape) if length > 1)
    shape = max(numeric.values(), key=np.size).shape
    by_preference = shape if prefer_first_axis else sorted(shape, reverse=True)
    return int(max(by_preference, key=votes.__getitem__))


def _matrices_of_height(rows: int, numeric: Arrays) -> tuple[Arrays, list[str]]:
    """Return each array that has an axis of length `rows` as a matrix with that many rows, by name.

    Also return the names of the matrices that had to be transposed.
    """
    matrices = {}
    transposed = []
    for key in sorted(numeric, key=is_target):  # targets go last, as they would in a CSV file
        matrix = numeric[key].reshape(len(numeric[key]), -1)
        if len(matrix) == rows:
            matrices[key] = matrix
        elif matrix.shape[1] == rows:
            matrices[key] = matrix.T
            if len(matrix) > 1:
                transposed.append(key)
    return matrices, transposed


def _take_column_names(key: str, width: int, word_lists: WordLists) -> list[str]:
    """Return names for the `width` columns of the array named `key`.

    A list of words such as fields_X supplies them, and is then removed from `word_lists`. Otherwise they are
    numbered, as in X1 and X2.
    """
    subjects = (_base_name(key), *(["target"] if is_target(key) else _WORDS_FOR_FEATURES))
    for list_key, words in word_lists.items():
        subject, is_list_of_names = _LIST_OF_NAMES.subn("", _base_name(list_key))
        if is_list_of_names and subject in subjects and len(words) == width:
            del word_lists[list_key]
            return [word.strip() or f"{key}{number}" for number, word in enumerate(words, 1)]
    return [key] if width == 1 else [f"{key}{number}" for number in range(1, width + 1)]


def _float_column(values: np.ndarray, name: str, position: int) -> Column:
    with np.errstate(all="ignore"):
        return numeric_column(values.astype(float), name, position)


def _text_column(words: list[str], name: str, position: int) -> Column:
    cells = Cells.of([word.strip().encode(errors="replace").decode() for word in words])
    lines = np.arange(1, len(words) + 1)
    return infer_column(
        cells, name, position=position, lines=lines, hint=DecimalHint(".", proven=False), is_text=True
    )


def held_out_keys(keys: Collection[str]) -> list[str]:
    """Return the array names that are the test or validation counterpart of another name.

    >>> held_out_keys(["X", "y", "Xval", "y_test", "A_train", "A_te", "p", "pval", "test_score"])
    ['Xval', 'y_test', 'A_te']
    """
    plain = {alphanumeric(key) for key in keys}
    training = {stem for key in keys for stem in _stems(key, _TRAINING_WORDS)}
    # Beside an array that is not marked for training, an ending may be chance, as in p and pval.
    counterparts = training | set(filter(_DATA_NAME.fullmatch, plain))
    return [
        key
        for key in keys
        if not counterparts.isdisjoint(_stems(key, _HELD_OUT_WORDS))
        or any(alphanumeric(key) == f"{stem}test" for stem in plain)
    ]


def _stems(key: str, words: tuple[str, ...]) -> set[str]:
    """Return every name that results from deleting one occurrence of one of the `words` from `key`."""
    name = alphanumeric(key)
    return {
        name[: match.start()] + name[match.end() :] for word in words for match in re.finditer(word, name)
    }
