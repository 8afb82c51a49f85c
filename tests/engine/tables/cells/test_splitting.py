import csv
import random

import numpy as np
import pytest

from engine.tables.cells.quotes import needs_quotes
from engine.tables.cells.splitting import split_lines

CELLS = ["007", "-1.5", "1e3", "nan", "", "", "a b", " x", "y\t", "é", "\u00a0z\u2003", "\x1f", "日本", "#"]


def random_lines(rng, cells, separator):
    width = rng.randint(1, 4)
    widths = [width if rng.random() < 0.95 else rng.randint(0, 5) for _ in range(rng.randint(1, 6))]
    return [separator.join(rng.choices(cells, k=count)) for count in widths]


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "§"])
def test_lines_are_split_as_python_splits_them(separator):
    rng = random.Random(0)
    matrices = 0
    for _ in range(400):
        lines = random_lines(rng, rng.sample([*CELLS, "long" * 30], 3), separator)
        split_at = None if separator == " " else separator
        expected = [line.split(split_at) for line in lines]
        rows = split_lines("\n".join(lines), separator)
        if isinstance(rows, np.ndarray):
            matrices += 1
            assert rows.astype("T").tolist() == [[cell.strip() for cell in row] for row in expected]
        else:
            assert rows == expected
    assert matrices > 100 or not separator.isascii()


def test_quotes_are_needless_only_where_the_csv_module_agrees():
    rng = random.Random(0)
    cells = ["1", "", '"a"', '""', '"a b"', '"a,b"', '"a\nb"', '"a""b"', '5"', ' "a"', '"a"b', '"']
    needless = 0
    for _ in range(1000):
        text = "\n".join(random_lines(rng, rng.sample(cells, 3), ","))
        if not needs_quotes(text, ","):
            needless += '"' in text
            rows = csv.reader((text + "\n").splitlines(keepends=True))
            assert [row or [""] for row in rows] == [
                line.split(",") for line in text.replace('"', "").split("\n")
            ]
    assert needless > 50
