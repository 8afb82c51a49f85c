import csv
import gzip
import io
import tracemalloc

import numpy as np
import pytest

from engine.errors import InputError
from engine.files import DataFile
from tests.engine.files.support import CLEAN, numbers, read


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n# nothing\n", "no data"),
        (b"x,y\n", "no rows"),
        (b"x,z,y\n1,2,3\n4,5,6\n7,8", "cut short: line 4"),
        (b"x,y\n1,2\n1,234,5\n6,7\n8,9\n", "line 3: 3 cells"),
        (b"x,y\n1,5,2,5\n2,5,3,5\n", "line 2: 4 cells"),
        (b'x,y\n1,2\n"3,4\n5,6\n', "line 3: a quotation mark"),
        (bytes(range(256)), "binary"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (b"MATLAB 7.3 MAT-file" + bytes(600), "-v7"),
        (b"\x80\x04\x95.", "pickle"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b'{"x": [1], "y": 2}', "JSON"),
        (b"graph [\n node [ id 1 ] ]", "graph in GML"),
    ],
)
def test_each_bad_file_has_its_own_message(content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert "mine.csv" in str(caught.value)


@pytest.mark.parametrize("seed", range(60))
def test_round_trip(seed):
    rng = np.random.default_rng(seed)
    rows, width = (3000 if seed < 6 else rng.integers(3, 40)), rng.integers(2, 6)
    values = rng.normal(size=(rows, width)) * 10.0 ** rng.integers(-8, 9, width)
    words = rng.choice(["São Paulo", 'a "b"', "c,d;e", "two\nlines", "x"] if seed % 2 else ["u", "v"], rows)
    mark = rng.choice([".", ","])
    out = io.StringIO()
    writer = csv.writer(
        out,
        delimiter=str(rng.choice(list(",;\t|"))),
        lineterminator=str(rng.choice(["\n", "\r\n"])),
        quoting=int(rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL], p=[0.8, 0.2])),
    )
    writer.writerow([*(f"v {index}" for index in range(width)), "place"])
    for row, word in zip(values.tolist(), words, strict=True):
        writer.writerow([*(repr(value).replace(".", mark) for value in row), word])
    table = read(out.getvalue().encode(rng.choice(["utf-8", "utf-16", "cp1252"])))
    assert numbers(table) == {f"v {index}": values[:, index].tolist() for index in range(width)}
    assert table.columns[-1].words.tolist() == words.tolist()


def test_memory_is_a_few_words_a_cell():
    raw = b"a,b,c,d,e\n" + b"1.25,2.25,3.25,4.25,5.25\n" * 100_000
    read(CLEAN)
    tracemalloc.start()
    read(raw)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * 500_000  # a Python string and its place in a list take over 60 bytes


ROWS = "".join(f"{index % 7}.5,{index % 3},1\n" for index in range(2000))
TEXTS = [
    ROWS,
    "A title\n\na,b,y\n(m),(s),(kg)\n" + ROWS + "Total,1,2\n\n",
    "a,b,y\n" + ROWS.replace("6.5,0,1\n", "6.5,0,1\n# checked\n\n", 50),
    "@relation r\n@attribute a real\n@attribute b real\n@attribute y real\n@data\n" + ROWS,
]


@pytest.mark.parametrize("text", TEXTS, ids=["bare", "titled", "comments", "ARFF"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_one_row_too_many_is_refused_from_the_ends_alone(text, line_end, monkeypatch):
    text = text.replace("\n", line_end)
    assert len(read(text, rows=2000, cells=6000)) == 2000
    decoded = []
    whole_text = DataFile.text
    monkeypatch.setattr(DataFile, "text", lambda file: decoded.append(file.raw) or whole_text(file))
    for limits, message in [({"rows": 1999}, "2,000 rows"), ({"cells": 5999}, "6,000 cells")]:
        with pytest.raises(InputError, match=message):
            read(text, **limits)
    assert max(map(len, decoded)) < len(text) / 3


def test_wrapped_records_are_not_counted_by_the_line():
    assert len(read("1 2 3\n4 5\n" * 1000, cells=5000)) == 1000
