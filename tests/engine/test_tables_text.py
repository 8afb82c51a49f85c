import csv
import gzip
import io
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine.errors import InputError
from engine.limits import Limits
from engine.tables import parse_table

CLEAN = "size,rooms,price\n1.5,2,30\n2.25,3,-45.5\n4,1,60\n3.5,5,20\n"
VALUES = {"size": [1.5, 2.25, 4, 3.5], "rooms": [2, 3, 1, 5], "price": [30, -45.5, 60, 20]}
HEADER, BODY = CLEAN.split("\n", 1)


def read(content, **limits):
    return parse_table(
        content.encode() if isinstance(content, str) else content, "mine.csv", Limits(**limits)
    )


def numbers(table):
    return {column.name: column.numbers.tolist() for column in table.columns if column.kind == "numbers"}


SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "runs of spaces": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "header with spaces, rows with tabs": HEADER.replace(",", " ") + "\n" + BODY.replace(",", "\t"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "UTF-16": CLEAN.encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Flats sold, 2024\n\n" + CLEAN.replace("\n", "\n\n"),
    "padded title": "Flats sold,,\n,,\n" + CLEAN + ",,\n,,\n",
    "title of three words": "Flats sold here\n" + CLEAN.replace(",", " "),
    "comments": '# from "the, agent\n' + CLEAN.replace("4,1,60", "#9,9,9\n4,1,60"),
    "numpy's header": "# " + CLEAN.replace(",", " "),
    "units": f"{HEADER}\nm2,-,EUR\n{BODY}",
    "groups above names": "in,in,out\n" + CLEAN,
    "totals": CLEAN + "Total,11,64.5\n",
    "subtotals": CLEAN.replace("4,1,60", "Subtotal,5,-15.5\n4,1,60"),
    "a year for a title": "2024,,\n" + CLEAN,
    "a word before the names": "A fit of 3 things\nData: " + CLEAN.replace(",", " "),
    "footer": CLEAN + "\nSource: the agent\n",
    "header again": CLEAN.replace("4,1,60", HEADER + "\n4,1,60"),
    "empty columns": CLEAN.replace(",", ",,").replace("\n", ",\n"),
    "trailing separator in rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "quoted": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "Markdown": "".join(f"|{line.replace(',', '|')}|\n" for line in [HEADER, "---,---,---", *BODY.split()]),
    "R's row names": HEADER
    + "\n"
    + "".join(f"{name},{row}\n" for name, row in zip("abcd", BODY.split(), strict=True)),
    "minus sign": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_other_ways_of_saving_give_the_same_numbers(content):
    assert numbers(read(content)) == VALUES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_accents_survive(encoding):
    assert list(numbers(read("Größe,€ price\n1,2\n3,5\n".encode(encoding)))) == ["Größe", "€ price"]


def test_valid_utf8_is_never_taken_for_windows_text():
    rows = "".join(f"House {name},New York,−{n}.5\n" for n, name in enumerate("ABCDEFGHIJKLMNOPQRSTUVWX"))
    assert numbers(read("name,city,change\n" + rows))["change"] == [-n - 0.5 for n in range(24)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1 234,5", "1\u00a0000", "0,125"], [1234.5, 1000, 0.125]),
        (["1'234.5", "2", "3"], [1234.5, 2, 3]),
        (["$5", "($7.50)", "-$2"], [5, -7.5, -2]),
        (["10%", "2.5%", "0"], [10, 2.5, 0]),
        (["5 kg", "6kg", "7.5 kg"], [5, 6, 7.5]),
        (["1.0D+03", "2-", "１．５"], [1000, -2, 1.5]),
        (["1.234", "2.345", "987"], [1.234, 2.345, 987]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    assert numbers(read("x\ty\n" + "".join(f"{cell}\t1\n" for cell in cells)))["x"] == values


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ('x,y\n"1,234",1\n987,2\n', 1234),
        ("x;y\n1,234;1\n987;2\n", 1.234),
        ("x\ty\n1,234\t1.5\n987\t2\n", 1234),
        ("x;y\n1.234;1,5\n987;2\n", 1234),
    ],
)
def test_a_number_with_two_readings_says_so(content, first):
    column = read(content).columns[0]
    assert column.numbers[0] == first
    assert "could be" in column.notes[0]


def test_a_number_with_two_readings_and_no_clue_is_a_problem():
    assert "1234 or 1.234" in read("x\ty\n1,234\t1\n987\t2\n").columns[0].problem


@pytest.mark.parametrize("word", ["oops", "1_0", "inf", "12abc", "#DIV/0!"])
@pytest.mark.parametrize("row", [0, 1, 3])
def test_a_stray_word_is_named_wherever_it_is(word, row):
    cells = ["1", "2", "3", "4"]
    cells[row] = word
    column = read("x,y\n" + "".join(f"{cell},7\n" for cell in cells)).columns[0]
    assert column.name == "x"
    assert_array_equal(column.numbers, np.where(np.arange(4) == row, np.nan, [1, 2, 3, 4]))
    assert f"'{word}' in row {row + 1} (line {row + 2})" in column.notes[0]


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("1,2,3\n4,5,6\n7,8,9\n10,11,12\n", ["column 1", "column 2", "column 3"], 4),
        ("1,2,3\n10,20,30\n11,21,31\n12,22,32\n", ["column 1", "column 2", "column 3"], 4),
        ("a,2\nb,3\na,5\n", ["column 1", "column 2"], 3),
        ("0,1,2\n.5,.1,.3\n.2,.7,.4\n.1,.9,.8\n", ["0", "1", "2"], 3),
        ("land,1990,2000\na,1,2\nb,3,5\nc,4,1\n", ["land", "1990", "2000"], 3),
        ("0,1,2,y\n5,1,3,1\n2,7,4,2\n", ["0", "1", "2", "y"], 2),
        ("1st,2nd\n1,2\n2,3\n", ["1st", "2nd"], 2),
        ("% fat,y\n1,2\n3,5\n", ["% fat", "y"], 2),
        ("Wall Area  Roof Area\n1 2\n3 5\n", ["Wall Area", "Roof Area"], 2),
        ("x,x,x (2)\n1,2,3\n4,5,6\n", ["x", "x (3)", "x (2)"], 2),
        ("[/x],<script>,=SUM(A1)\n1,2,3\n", ["[/x]", "<script>", "=SUM(A1)"], 1),
        ("colour,y\n#ff0000,1\n#00ff00,2\nred,3\n", ["colour", "y"], 3),
        ("n,y\n" + "".join(f"{2**k},{3 * 2**k}\n" for k in range(20)), ["n", "y"], 20),
        ("Sold in 2020\nWall Area y\n1 2\n3 5\n4 4\n", ["column 1", "column 2"], 3),
        ("grade,y\nAverage,1\nGood,2\nAverage,3\n", ["grade", "y"], 3),
        ("x,y\n1,2\n2,3\n3,5\n4,1\n5,5\n15,16\n", ["x", "y"], 5),
    ],
)
def test_what_is_header_and_what_is_data(content, names, rows):
    table = read(content)
    assert ([column.name for column in table.columns], len(table)) == (names, rows)


def test_a_short_row_is_not_shifted_and_keeps_its_number():
    table = read("x,z,y\n1,2,3\n4,6\n7,8,9\n1,1,1\n")
    assert_array_equal(table.columns[1].numbers, [2, np.nan, 8, 1])
    assert "line 3" in table.notes[0]


def test_dates_are_neither_numbers_nor_categories():
    table = read("a,b,c,y\n2024-01-31,31.01.2024,1/31/24 10:00,1\n2024-02-01,01.02.2024,2/1/24 11:30,2\n")
    assert [column.kind for column in table.columns] == ["dates"] * 3 + ["numbers"]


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
        (b'[{"x": 1}]', "JSON"),
        (b"graph [\n node [ id 1 ] ]", "graph in GML"),
    ],
)
def test_each_bad_file_has_its_own_message(content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert "mine.csv" in str(caught.value)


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


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs" / "files.md").read_text("utf-8")
    rows = manual.partition("## Limits")[2].splitlines()
    stated = [float(row.split("|")[2].split()[0].replace(",", "")) for row in rows[4:] if row.startswith("|")]
    assert stated == list(vars(Limits()).values())
