"""`--save` writes whole files, and destroys none."""

import json
import os
import subprocess
import sys

import pytest

TABLE = "x,y\n" + "".join(f"{i},{i * i % 7}\n" for i in range(20))
LESSON = 'format = 1\n[[steps]]\nlab = "tradeoff"\n[[steps]]\nlab = "fit"\nparams.data = "x.csv"\n'
EIGENLAB = [sys.executable, "-P", "-m", "tui"]


def test_every_format_saves(run, tmp_path):
    starts = {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml", "csv": b"complexity,", "json": b'{"lab"'}
    starts |= {"html": b"<!doctype html>", "toml": b"format = 3\n"}
    run("run", "tradeoff", "--n", "20", *(f"--save=out.{suffix}" for suffix in starts))
    assert all(
        (tmp_path / f"out.{suffix}").read_bytes().startswith(start) for suffix, start in starts.items()
    )
    assert len(os.listdir(tmp_path)) == len(starts)
    reopened = json.loads(run("run", "out.toml", "--format", "json"))
    saved = json.loads((tmp_path / "out.json").read_text())
    assert {key: reopened[key] for key in saved} == saved  # a lesson's JSON adds the step's words
    assert "eigenlab run tradeoff --n 20" in (tmp_path / "out.html").read_text()


def test_a_failed_write_leaves_the_old_file(run, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    assert "Cannot write out.csv: No space" in run("run", "tradeoff", "--save", "out.csv", status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("words", "target"),
    [
        ("fit x.csv", "./x.csv"),
        ("fit x.csv", "link.csv"),
        ("fit x.csv", "hard.csv"),
        ("fit z.csv --predict x.csv", "x.csv"),
        ("fit z.csv --pin data=x.csv", "x.csv"),
        ("fit z.csv --pin predict=x.csv", "x.csv"),
        ("spectrum ring --pin graph=x.csv", "x.csv"),
        ("fit z.csv --kernel k.json:k", "k.json"),
        ("l.toml --step 1", "l.toml"),
        ("l.toml --step 1", "x.csv"),
    ],
)
def test_no_file_that_the_run_reads_is_replaced(run, tmp_path, words, target):
    contents = {"x.csv": TABLE, "z.csv": TABLE, "l.toml": LESSON, "k.json": "def k(x, z): return x @ z"}
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "link.csv").symlink_to("x.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "x.csv")
    assert "destroy" in run("run", *words.split(), "--save", "other.json", "--save", target, status=2)
    assert {name: (tmp_path / name).read_text() for name in contents} == contents
    assert not (tmp_path / "other.json").exists()


def test_the_file_on_standard_input_is_not_replaced(tmp_path):
    file = tmp_path / "x.csv"
    file.write_text(TABLE)
    with file.open() as stream:
        done = subprocess.run(
            [*EIGENLAB, "run", "fit", "-", "--save", file], stdin=stream, capture_output=True
        )
    assert done.returncode == 2 and b"destroy" in done.stderr and file.read_text() == TABLE


def test_a_read_only_file_stays_and_a_replaced_one_keeps_its_permissions(run, tmp_path):
    file = tmp_path / "out.csv"
    file.write_text("old")
    file.chmod(0o444)
    assert "read-only" in run("run", "tradeoff", "--save", "out.csv", status=2) and file.read_text() == "old"
    file.chmod(0o600)
    run("run", "tradeoff", "--save", "out.csv")
    assert file.read_text().startswith("complexity") and file.stat().st_mode & 0o777 == 0o600


def test_a_figure_saves_under_jupyters_backend_setting(tmp_path):
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    done = subprocess.run([*EIGENLAB, "run", "tradeoff", "--save", tmp_path / "a.svg"], env=environment)
    assert done.returncode == 0 and (tmp_path / "a.svg").read_text().startswith("<?xml")
