import pytest

from tui.core import datasets


@pytest.fixture
def energy(public_data, tmp_path, monkeypatch):
    """Install the building energy file as the data set `energy`."""
    monkeypatch.setenv("EIGENLAB_CACHE", str(tmp_path / "cache"))
    return datasets.install("energy", str(public_data / "tables" / "energy" / "ENB2012_data.xlsx"))
