"""The manual's notebook runs in a real kernel, and shows what its text says."""

import nbformat
from nbclient import NotebookClient

from scripts.manual import ROOT
from tui.core import datasets

CLAIMS = """
chosen = pd.DataFrame(study.tables["chosen"]).iloc[0]
assert len(study.tables["path"]["model"]) == 2 * 4 * 41
assert selection.chosen["model"][0] == chosen["model"]
assert abs(selection.chosen["test_rmse"][0] - chosen["test_rmse"]) < 1e-9
assert spectra["path"].is_unique and spectra["path"].max() < 4
assert spectra["ring"].round(9).value_counts().loc[lambda counts: counts != 2].index.tolist() == [0, 4]
assert round(spectra.loc[2, "ring"] / spectra.loc[2, "path"], 1) == 4
assert sorted(set(spectra["hypercube"])) == [0, 2, 4, 6, 8]
"""


def test_the_notebook_runs_and_shows_its_charts(public_data, tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    datasets.install("energy", str(public_data / "tables/energy/ENB2012_data.xlsx"))
    notebook = nbformat.read(ROOT / "docs/guides/energy-and-spectra.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.output_type == "stream"] == []
    charts = [
        each for each in outputs if "image/png" in each.data or "<img" in each.data.get("text/html", "")
    ]
    assert len(charts) == 4
