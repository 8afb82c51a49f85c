import gzip

import pytest

from engine import read_table
from engine.errors import InputError, Parameter
from engine.files import parse_table
from engine.limits import Limits
from tests.engine.files.support import CLEAN, VALUES, numbers, read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_accents_survive(encoding):
    assert list(numbers(read("Größe,€ price\n1,2\n3,5\n".encode(encoding)))) == ["Größe", "€ price"]


def test_valid_utf8_is_never_taken_for_windows_text():
    rows = "".join(f"House {name},New York,−{n}.5\n" for n, name in enumerate("ABCDEFGHIJKLMNOPQRSTUVWX"))
    assert numbers(read("name,city,change\n" + rows))["change"] == [-n - 0.5 for n in range(24)]


@pytest.mark.parametrize(
    ("content", "limits", "message"),
    [
        (CLEAN, {"file_bytes": 20}, "limit is 20 bytes"),
        (gzip.compress(b"1" * 100_000), {"file_bytes": 1000}, "after decompression"),
        (gzip.compress(b"1" * 600) * 3, {"file_bytes": 1000}, "after decompression"),
        (CLEAN, {"rows": 3}, "4 rows"),
        ("1,2\n" * 1000, {"rows": 3}, "1,000 rows"),
        (CLEAN, {"columns": 2}, "3 columns"),
        (CLEAN, {"cells": 11}, "12 cells"),
    ],
)
def test_limits(content, limits, message):
    with pytest.raises(InputError, match=message):
        read(content, **limits)


def test_a_table_at_its_limits_is_read():
    assert numbers(read("A title\n" + CLEAN, rows=4, columns=3, cells=12)) == VALUES


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1251", "вес"), ("Shift_JIS", "重さ、量"), ("latin2", "łódź"), ("utf-16-le", "вес"), ("GBK", "重量")],
)
def test_a_named_encoding_is_used_without_a_note(encoding, name, tmp_path):
    (tmp_path / "a.csv").write_bytes(f"{name},y\n1.5,2\n3,5\n2,7\n".encode(encoding))
    table = read_table(tmp_path / "a.csv", target=name, encoding=encoding)
    assert table.y.ravel().tolist() == [1.5, 3, 2]
    assert not any("Unicode" in note for note in table.notes)


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Größe"), ("cp1251", "вес"), ("sjis", "重さ、量")])
def test_a_guess_keeps_the_numbers_and_names_the_parameter(encoding, name):
    table = read(f"{name},y\n1.5,2\n3,5\n".encode(encoding))
    assert list(numbers(table).values()) == [[1.5, 3], [2, 5]]
    assert Parameter("encoding") in table.notes[0].parts


@pytest.mark.parametrize("own", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("given", [None, "utf-16", "cp1251"])
def test_a_byte_order_mark_decides(own, given):
    table = parse_table("\ufeffвес,y\n1,2\n3,5\n".encode(own), "a.csv", Limits(), encoding=given)
    assert (list(numbers(table)), table.notes) == (["вес", "y"], ())


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("klingon", "no encoding"), ("hex", "no encoding"), ("", "no encoding"), ("utf8", "not text in")],
)
def test_an_unknown_or_unfitting_encoding_is_refused(encoding, message):
    with pytest.raises(InputError, match=message) as refusal:
        parse_table("вес,y\n1,2\n".encode("cp1251"), "a.csv", Limits(), encoding=encoding)
    assert refusal.value.fields == ("encoding",)
