import gzip

import pytest

from engine.errors import InputError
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
