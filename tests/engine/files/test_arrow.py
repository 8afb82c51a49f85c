"""Cells in Arrow's memory, against Python's own strings and floats."""

import random
import subprocess
import sys

import numpy as np
import pytest

from engine.files import arrow
from engine.files.arrow import Cells
from tests.engine.files.formats.test_declared_formats import FILES

WORDS = ["", "a", "é", "12", "two words", "--", "x,y"]


@pytest.mark.parametrize("mark", ".,")
def test_plain_numbers_are_exactly_those_of_float(mark, monkeypatch):
    monkeypatch.setattr(arrow, "_CAST_CELLS", 100)
    rng = random.Random(0)
    texts = [
        f"{rng.uniform(-9, 9) * 10 ** rng.randint(-20, 20):.{rng.randint(0, 20)}{rng.choice('fe')}}"
        for _ in range(900)
    ]
    texts += ["+1", "1.", ".5", "-0", "1E5", "9007199254740993", "0.1000000000000000055511151231257827"]
    expected = list(map(float, texts))
    for row, word in {150: "", 450: "1.2.3", 451: "1,000.5", 452: "0x10", 453: "1_0", 454: "-"}.items():
        texts[row], expected[row] = word, np.nan
    if mark == ",":
        texts = [text.translate(str.maketrans(".,", ",.")) for text in texts]
    np.testing.assert_array_equal(Cells.of(texts).plain_numbers(mark), expected)


@pytest.mark.parametrize("seed", range(5))
def test_a_slice_of_cells_behaves_as_a_list(seed):
    rng = random.Random(seed)
    words = rng.choices(WORDS, k=60)
    start, stop = sorted(rng.sample(range(61), 2))
    cells, words = Cells.of(words)[start:stop], words[start:stop]
    assert cells.to_strings().tolist() == words
    assert cells[::3].tolist() == words[::3]
    assert cells[cells.filled()].tolist() == [word for word in words if word]
    assert cells.equals("é").tolist() == [word == "é" for word in words]
    assert cells.starting_with(["--", "t"]).tolist() == [
        row for row, word in enumerate(words) if word.startswith(("--", "t"))
    ]
    assert cells.is_among(["a", "12"]).tolist() == [word in ("a", "12") for word in words]
    assert cells.starts_with_digit().tolist() == [word[:1].isdigit() for word in words]
    assert cells.sample_with_commas(60) == [word for word in words if "," in word]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["0", "10", "7"], [0, 10, 7]),
        (["999999999"], [999_999_999]),
        (["4294967296", "1"], [2**32, 1]),
        (["7", "07"], None),
        (["7", ""], None),
        (["-7"], None),
        (["9" * 19], None),
    ],
)
def test_only_digits_that_can_be_written_back_are_whole_numbers(words, expected):
    numbers = Cells.of(words).whole_numbers()
    assert (numbers if numbers is None else numbers.tolist()) == expected


def test_reading_never_asks_for_pandas(tmp_path):
    messy = b'from;to;w\n"a;x";b;1,5\nb;c;:\nc\nSubtotal;;\n---;---;---\nc;d;2 p\n'
    for index, content in enumerate([*FILES.values(), messy, b"% bip\n1 2\n2 3\n"]):
        (tmp_path / str(index)).write_bytes(content)
    program = """
import contextlib, pathlib, sys
class Watcher:
    def find_spec(self, name, *rest):
        if name == "pandas":
            print("asked for pandas")
sys.meta_path.insert(0, Watcher())
import engine, graphs
for file in pathlib.Path(sys.argv[1]).iterdir():
    for read in (engine.read_table, graphs.read):
        with contextlib.suppress(engine.InputError):
            read(file)
print("pyarrow" in sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path], capture_output=True, text=True, check=True
    )
    assert done.stdout == "True\n"


def test_a_lab_that_reads_no_file_does_not_import_arrow():
    program = (
        "import sys, tui.cli; tui.cli.main(['run', 'spectrum', 'path']); print('pyarrow' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("False\n")


@pytest.mark.parametrize(
    "words", [["ab", "", "a b ", "~"], ["a\0", "b"], ["é", "ab"], ["a" * 41, "b"], [""], []]
)
def test_cells_reach_numpy_unchanged(words):
    assert Cells.of(["first", *words])[1:].to_strings().tolist() == words


@pytest.mark.parametrize(
    "rows", [slice(None), slice(1, None, 2), slice(0), np.array([3, 0]), np.arange(4) > 1]
)
def test_cells_stored_as_whole_numbers_behave_as_their_text(rows):
    numbers = np.array([10, 0, 4_000_000_000, 17], np.uint32)
    cells, words = arrow.WholeNumberCells(numbers)[rows], list(map(str, numbers[rows]))
    assert cells.stripped().tolist() == words
    assert [cells[index] for index in range(len(cells))] == words
    assert cells.filled().tolist() == [True] * len(words)
    assert cells.starting_with(["--", "1"]).tolist() == [i for i, word in enumerate(words) if word[0] == "1"]
    assert cells.plain_numbers(",").tolist() == list(map(float, words))
