import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.files import parse_table
from engine.limits import Limits
from engine.tables import prepare


def public(folder, file, **choices):
    raw = parse_table((folder / "tables" / file).read_bytes(), file, Limits())
    return raw, prepare(raw, limits=Limits(), **choices)


@pytest.mark.parametrize(
    "file",
    [
        "ENB2012_data.xlsx",
        "bom_noheader.csv",
        "longnames_emptyrows.csv",
        "semicolon_decimalcomma_emptyrows.csv",
    ],
)
def test_the_energy_files_agree(public_data, file):
    reference = public(public_data, "energy/house_data.mat")[1]
    assert (reference.X.shape, reference.targets) == ((768, 8), ("Heating Load", "Cooling Load"))
    raw, data = public(public_data, f"energy/{file}", targets=[9, 10])
    assert len(raw.columns) == 10
    assert_allclose(np.hstack([data.X, data.Y]), np.hstack([reference.X, reference.Y]), rtol=1e-3)


@pytest.mark.parametrize(
    ("file", "choices", "shape", "told"),
    [
        ("energy/index_col_reordered_emptycols.csv", {"targets": ["y1", "y2"]}, (768, 8), "Y1 is 6366"),
        ("energy/ENB2012_data.xlsx", {}, (768, 8), "Targets: Y1 and Y2"),
        ("energy/longnames_emptyrows.csv", {}, (768, 9), "correlation 0.976"),
        ("prostate/prostate.data", {"split_column": "train"}, (97, 8), "Target: lpsa"),
        ("other/auto-mpg.data", {"targets": [1]}, (392, 7), "Dropped 6 of 398"),
        ("other/Credit.csv", {}, (400, 11), "Target: Balance"),
        ("other/winequality-red.csv", {}, (1599, 11), "Target: quality"),
    ],
)
def test_public_tables(public_data, file, choices, shape, told):
    data = public(public_data, file, **choices)[1]
    assert data.X.shape == shape
    assert told in " ".join(data.notes)
    assert data.train is None or data.train.sum() == 67
