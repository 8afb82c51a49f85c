"""The body of a delimited text, against Python's csv module."""

import csv
import io
import random

import pytest

from engine.errors import InputError
from engine.files.arrow import WholeNumberCells
from engine.files.cells import parser
from engine.files.cells.dialect import with_tight_separators
from tests.engine.files.support import read

CELLS = ["1", "", "a b", "é", '"x,y;z"', '"two\nlines"', '"say ""hi"""', '5"', ' "after, a space"']


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("block_bytes", [8, 200, 1 << 20])
def test_rows_and_their_lines_are_those_of_the_csv_module(separator, block_bytes, monkeypatch):
    monkeypatch.setattr(parser, "_BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(parser, "_BLOCK_BYTES_PER_COLUMN", 0)
    rng = random.Random(block_bytes)
    text = "\n".join(separator.join(rng.choices(CELLS, k=rng.choice([0, 1, 3, 3, 3, 4]))) for _ in range(300))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    expected, line = [], 1
    for row in reader:
        expected.append((line, row or [""] * 3))
        line = reader.line_num + 1

    tight = with_tight_separators(text, separator)
    body = parser.parse_body(tight, separator, 3, start=0, first_line=1, file_name="mine")
    rows = map(list, zip(*(column.tolist() for column in body.columns), strict=True))
    assert sorted([*zip(body.lines.tolist(), rows, strict=True), *body.uneven_rows]) == expected


@pytest.mark.parametrize("last_cell", [False, True])
def test_an_open_quotation_far_down_is_refused_with_its_line(last_cell):
    broken = '3,"open' if last_cell else '"open,3'
    with pytest.raises(InputError, match="line 503: a quotation mark"):
        read('x,y\n"a\nb",2\n' + "1,2\n" * 499 + broken + "\n1,2\n" * 5)


@pytest.mark.parametrize("line", ['1  "a  b"\t2 ', ' 1 "a  b" 2', "1\u00a0a 2", "\t1 \t a   2"])
def test_any_run_of_spaces_separates_two_cells(line):
    table = read("x w y\n" + "3 b 4\n" * 200 + line + "\n")
    assert [column.text()[-1] for column in table.columns] == ["1", "a  b" if '"' in line else "a", "2"]


@pytest.mark.parametrize(
    "line", ["7,8", "007,8", "+7,8", " 7,8", '"7",8', "7,", "0xFF,8", "7.0,8", "4294967296,8", "7,8,9", ""]
)
@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_long_list_of_whole_numbers_keeps_each_cell_as_written(line, ending):
    lines = [f"{number},{number % 1001}" for number in range(20_000)]
    lines[15_000] = line
    text = "title\n" + "\n".join(lines) + ending
    body = parser.parse_body(text, ",", 2, start=6, first_line=2, file_name="mine")

    rows = map(list, zip(*(column.tolist() for column in body.columns), strict=True))
    expected = [(number, row or ["", ""]) for number, row in enumerate(csv.reader(lines), 2)]
    assert sorted([*zip(body.lines.tolist(), rows, strict=True), *body.uneven_rows]) == expected
    assert isinstance(body.columns[0], WholeNumberCells) == (line == "7,8")


@pytest.mark.parametrize("uneven_line", [None, 700])
def test_rows_keep_their_order_and_lines_when_threads_parse_them(uneven_line, monkeypatch):
    monkeypatch.setattr(parser, "_BLOCK_BYTES", 400)
    monkeypatch.setattr(parser, "_BLOCK_BYTES_PER_COLUMN", 0)
    text = "".join("a\n" if line == uneven_line else f"a,{line}\n" for line in range(1, 1001))
    body = parser.parse_body(text, ",", 2, start=0, first_line=1, file_name="mine")

    even_lines = [line for line in range(1, 1001) if line != uneven_line]
    assert body.lines.tolist() == even_lines
    assert body.columns[1].tolist() == list(map(str, even_lines))
    assert list(body.uneven_rows) == ([(uneven_line, ["a"])] if uneven_line else [])
