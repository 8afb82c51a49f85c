import datetime
import io
import struct
import zipfile

import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal

from engine.errors import InputError
from engine.files import parse_table
from engine.limits import Limits
from engine.tables import prepare

X = np.random.default_rng(0).normal(size=(6, 3))


Y = np.arange(6.0) ** 2


def load(raw, **limits):
    return prepare(parse_table(raw, "mine", Limits(**limits)), limits=Limits())


def mat(compress=False, **arrays):
    out = io.BytesIO()
    scipy.io.savemat(out, arrays, do_compression=compress)
    return out.getvalue()


def npz(**arrays):
    out = io.BytesIO()
    np.savez_compressed(out, **arrays)
    return out.getvalue()


def xlsx(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def edited(raw, old, new):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as before, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as after:
        assert any(old in before.read(member) for member in before.namelist())
        for member in before.namelist():
            after.writestr(member, before.read(member).replace(old, new))
    return out.getvalue()


SHEET = xlsx(data=[["x", "y"], [1, 2], [3, 5]])


@pytest.mark.parametrize(
    "raw",
    [
        mat(X=X, y=Y),
        mat(True, Y=Y[:, None], X=X.T, lam=0.5),
        mat(data={"X": X, "y": Y}),
        mat(X=scipy.sparse.csc_matrix(X), y=Y),
        mat(data=np.column_stack([X, Y])),
        npz(y=Y, X=X),
        npz(data=X, target=Y, extra=np.array([{}], dtype=object)),
        npz(rows=np.rec.fromarrays([*X.T, Y], names="a,b,c,d")),
    ],
    ids=range(8),
)
def test_arrays_become_one_table(raw):
    data = load(raw)
    assert_array_equal(data.X, X)
    assert_array_equal(data.Y[:, 0], Y)


def test_more_features_than_samples_goes_by_the_length_of_y():
    assert load(mat(X=X.T, y=Y[:3])).X.shape == (3, 6)


def test_lists_of_names_name_the_columns():
    names = np.array(["a", "bb", "c"], dtype=object)
    data = load(mat(X=X.T, Y=np.stack([Y, -Y]), fields_X=names, fields_Y=names[:2] + "!"))
    assert (data.features, data.targets) == (("a", "bb", "c"), ("a!", "bb!"))
    assert load(npz(X=X, y=Y, feature_names=names.astype(str))).features == ("a", "bb", "c")


def test_a_pickle_is_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    with pytest.raises(InputError, match="pickled"):
        load(npz(X=np.array([Trap()] * 6), y=Y))
    assert not (tmp_path / "sprung").exists()


def test_the_largest_sheet_is_read_with_its_own_positions():
    day = datetime.date(2024, 1, 31)
    rows = [[None, "Sales"], [], [None, "day", "x", "n", "y"], [None, day, 1.234, "1,5", "2.000"]]
    table = parse_table(
        xlsx(about=[["hello"]], data=[*rows, [None, day, 2.345, "2,5", "987"]]), "f", Limits()
    )
    data = prepare(table, targets=[5], limits=Limits())
    assert data.X.tolist() == [[1.234, 1.5], [2.345, 2.5]]
    assert data.Y.tolist() == [[2000], [987]]
    assert "'data', and not 'about'" in data.notes[0]


def test_a_false_declared_range_is_ignored():
    assert load(edited(SHEET, b"A1:B3", b"A1:XFD1048576")).X.shape == (2, 1)


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (mat(X=X, y=Y[:5]), "same number of samples"),
        (mat(note="hello"), "no vector or matrix"),
        (mat(X=X, y=Y)[:-20], "cut short"),
        (mat(True, X=X, y=Y)[:-20], "cut short"),
        (npz(X=X, y=Y)[:-20], "cut short"),
        (SHEET[:-200], "cut short"),
        (xlsx(), "empty"),
        (edited(npz(X=X), b"NUMPY", b"NUMPZ"), "damaged"),
        (mat(X=X).replace(struct.pack("<2i", 6, 3), struct.pack("<2i", 10**9, 10**9)), "cells.*limit"),
        (edited(npz(X=X), b"(6, 3), }         ", b"(999999999, 99), }"), "cells.*limit"),
        (edited(SHEET, b'r="B3"', b'r="XFD1000000"'), "columns.*limit"),
        (edited(SHEET, b'r="B3"', b'r="XFD3"'), "columns.*limit"),
    ],
    ids=range(12),
)
def test_bad_files(raw, message):
    with pytest.raises(InputError, match=message):
        load(raw)


@pytest.mark.parametrize(
    "raw", [mat(True, X=np.zeros((500, 100))), npz(X=np.zeros((500, 100)))], ids=range(2)
)
def test_the_limit_on_size_counts_after_decompression(raw):
    with pytest.raises(InputError, match="after decompression"):
        load(raw, file_bytes=len(raw) + 10_000)


def test_a_zip_archive_is_told_from_a_workbook():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("data.csv", "x,y\n1,2\n")
    with pytest.raises(InputError, match="Unpack it"):
        load(out.getvalue())


def test_no_damaged_byte_crashes_the_matlab_reader():
    """Unchecked, some of these end the process inside scipy."""
    raw = mat(X=scipy.sparse.csc_matrix(X[:2, :1]), s={"y": Y[:2], "names": np.array(["a"], dtype=object)})
    refused = 0
    for place in range(128, len(raw)):
        try:
            parse_table(raw[:place] + bytes([raw[place] ^ 0x88]) + raw[place + 1 :], "mine", Limits())
        except InputError:
            refused += 1
    assert refused > 100


def test_where_either_axis_would_do_matlab_takes_the_longer_and_numpy_the_first():
    assert load(mat(X=X.T, Y=X.T**2)).X.shape == (6, 3)
    assert load(npz(X=X.T, Y=X.T**2)).X.shape == (3, 6)


def test_a_hidden_sheet_is_passed_over():
    raw = xlsx(shown=[["x", "y"], [1, 2], [3, 5]], larger=[["a", "b", "c"], *X.tolist()])
    hidden = edited(raw, b'sheetId="3" state="visible"', b'sheetId="3" state="hidden"')
    assert (load(raw).targets, load(hidden).targets) == (("c",), ("y",))
