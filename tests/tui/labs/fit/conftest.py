"""A fixture that writes a table for the fit lab."""

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(name="data.csv", **columns):
        lines = [columns, *zip(*columns.values(), strict=True)]
        (tmp_path / name).write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
        return name

    return written
