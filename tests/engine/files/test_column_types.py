import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.engine.files.support import numbers, read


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
def test_an_ambiguous_number_gets_a_note(content, first):
    column = read(content).columns[0]
    assert column.numbers[0] == first
    assert "could be" in column.notes[0]


def test_an_ambiguous_number_with_no_evidence_makes_its_column_unusable():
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


def test_dates_are_neither_numbers_nor_categories():
    table = read("a,b,c,y\n2024-01-31,31.01.2024,1/31/24 10:00,1\n2024-02-01,01.02.2024,2/1/24 11:30,2\n")
    assert [column.kind for column in table.columns] == ["dates"] * 3 + ["numbers"]


def test_a_number_without_its_columns_unit_is_a_stray():
    column = read("x,y\n5 kg,1\n6 kg,2\n7000,3\n8 kg,4\n").columns[0]
    assert_array_equal(column.numbers, [5, 6, np.nan, 8])


def second_column(cells):
    return read("x\ty\tz\n" + "".join(f"{row}.5\t{cell}\t1\n" for row, cell in enumerate(cells))).columns[1]


@pytest.mark.parametrize(
    "mark", [":", ": c", "...", "…", "---", "(D)", "[x]", "#DIV/0!", "#WERT!", "Err:502"]
)
def test_marks_for_a_gap_may_fill_most_of_a_column(mark):
    column = second_column([mark, "2", mark, mark, "4.5", mark])
    assert column.text().tolist() == ["", "2", "", "", "4.5", ""]
    assert column.kind == "numbers"


@pytest.mark.parametrize(
    "cells",
    [
        ["1.5 p", "2", "30 be", "4"],
        ["1.5 p", "2 p", "30 p", "4"],
        ["1.5 e", "2 p", "30 p", "4 p"],
        ["1,5 p", "2", "30*", "4 (e)"],
        ["1.5*", "2*", "30*", "4*"],
        ["1.5[1]", "2†", "30", "4 [note 2]"],
    ],
)
def test_flags_on_numbers_are_ignored_with_a_note(cells):
    column = second_column(cells)
    assert column.numbers.tolist() == [1.5, 2, 30, 4]
    assert "flags" in column.notes[0]


def test_one_flag_in_a_long_column_is_found():
    assert second_column(["1"] * 1501 + ["7 p"] + ["1"] * 1500).numbers[1501] == 7


@pytest.mark.parametrize("cells", [["1 s", "2 d"] * 2, ["1", "2 k"] * 2, ["1", "2 m"] * 2, ["1", "2b"] * 2])
def test_units_that_differ_are_no_flags(cells):
    assert second_column(cells).kind != "numbers"


@pytest.mark.parametrize("period", ["1990Q{}", "1990 Q{}", "199{} Jan"])
def test_periods_are_no_numbers_with_a_unit(period):
    assert second_column([period.format(k) for k in (1, 2, 3, 4)]).kind == "dates"


@pytest.mark.parametrize("cells", [["*", "**", "***", "*"], ["(a)", "(b)", "(a)", "(c)"]])
def test_marks_with_no_numbers_among_them_are_categories(cells):
    column = second_column(cells)
    assert (column.kind, column.words.tolist()) == ("text", cells)
