import random

import numpy as np
import pytest

from engine.tables.plain_numbers import parse_plain_numbers
from engine.tables.strings import as_strings


def by_python(cell):
    try:
        return float(cell) if cell.isascii() and "_" not in cell and " " not in cell else np.nan
    except ValueError:
        return np.nan


def assert_as_python(cells, mark):
    written = [cell.translate(str.maketrans(".,", ",.")) for cell in cells] if mark == "," else cells
    found = parse_plain_numbers(as_strings(written), mark).tolist()
    assert list(map(repr, found)) == [repr(by_python(cell)) for cell in cells]  # repr tells -0.0 from 0.0


@pytest.mark.parametrize("mark", ".,")
def test_numbers_are_rounded_as_python_rounds_them(mark):
    rng = random.Random(0)
    cells = ["9007199254740993", "0.1", "-0", "-0.0", "007", "5e-324", "1e999", "0." + "0" * 60 + "1"]
    for _ in range(5000):
        digits = "".join(rng.choices("0123456789", k=rng.randint(1, 20)))
        point = rng.randint(0, len(digits))
        number = digits[:point] + rng.choice([".", ".", ""]) + digits[point:]
        cells.append(rng.choice(["", "-", "+"]) + number + rng.choice(["", "", f"e{rng.randint(-330, 310)}"]))
    assert_as_python(cells, mark)


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("characters", ["0123456789..,--+eE/:_ x", "019.-–é"])
def test_any_other_cell_is_no_number(characters, mark):
    rng = random.Random(1)
    assert_as_python(["".join(rng.choices(characters, k=rng.randint(0, 5))) for _ in range(3000)], mark)


def test_a_long_cell_is_not_read_by_its_start():
    assert np.isnan(parse_plain_numbers(as_strings(["1" * 17 + "x", "1" * 100 + "x"]), ".")).all()
