import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.engine.files.support import BODY, CLEAN, HEADER, VALUES, numbers, read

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


def test_a_last_row_is_data_if_any_column_but_the_first_is_no_sum():
    assert len(read("a,b,c\n1,2,7\n2,3,1\n3,5,4\n4,1,2\n5,5,9\n15,16,3\n")) == 6


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", ";\n"),
        CLEAN.replace("\n", ";;;\r\n"),
        "Flats;;\n" + CLEAN.replace("\n", ";;\n") + ";;\n",
        CLEAN.replace(",", "\t").replace("\n", ",,\n"),
        "size;rooms;price,,\n1,5;2;30,\n2,25;3;-45,5\n4;1;60,,\n3,5;5;20,\n",
    ],
)
def test_lines_that_a_spreadsheet_padded_with_the_wrong_separator(content):
    table = read(content)
    assert numbers(table) == VALUES
    assert "wrong separator" in table.notes[0]


@pytest.mark.parametrize("header", ["size;;\n", ""])
def test_one_padded_column_keeps_its_decimal_commas(header):
    assert read(header + "1,5;;\n2,25;;\n3,5;;\n4,5;;\n").columns[0].numbers.tolist() == [1.5, 2.25, 3.5, 4.5]
