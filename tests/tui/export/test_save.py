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
    assert done.returncode == 2
    assert b"destroy" in done.stderr
    assert file.read_text() == TABLE


def test_a_read_only_file_stays_and_a_replaced_one_keeps_its_permissions(run, tmp_path):
    file = tmp_path / "out.csv"
    file.write_text("old")
    file.chmod(0o444)
    assert "read-only" in run("run", "tradeoff", "--save", "out.csv", status=2)
    assert file.read_text() == "old"
    file.chmod(0o600)
    run("run", "tradeoff", "--save", "out.csv")
    assert file.read_text().startswith("complexity")
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_figure_saves_under_jupyters_backend_setting(tmp_path):
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    done = subprocess.run([*EIGENLAB, "run", "tradeoff", "--save", tmp_path / "a.svg"], env=environment)
    assert done.returncode == 0
    assert (tmp_path / "a.svg").read_text().startswith("<?xml")


KEY = 'format = 2\ntitle = "Week 5"\n[[steps]]\nid = "q"\nquestion = "1 + 1?"\nanswer = 2\n'
ANSWERS = '{"format": 1, "lesson": "Week 5", "student": "Student A", "answers": {"q": "2"}}'
WORK = {
    "key.toml": KEY,
    "typo.toml": KEY.replace('"q"', '"q'),
    "unknown-key.toml": KEY.replace("answer", "anwser"),
    "written-questions.toml": 'feedback = "later"\n' + KEY.replace("answer = 2", "points = 2"),
    "two-steps.toml": LESSON,
    "one-step.toml": 'format = 1\n[[steps]]\nlab = "tradeoff"\ntext = "My own words."\n',
    "answers.json": ANSWERS,
    "cut-short.json": ANSWERS[:20],
    "marks.csv": "student,id,points,comment\nStudent A,q,1,Good.\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", WORK)
def test_nobodys_work_is_replaced(run, tmp_path, name, encoding):
    (tmp_path / "source.toml").write_text(KEY)
    (tmp_path / name).write_text(WORK[name], encoding)
    assert "not replaced" in run("run", "tradeoff", "--save", name, status=2)
    run("assign", "source.toml", "--save", name, status=2)
    assert (tmp_path / name).read_text(encoding) == WORK[name]


def test_a_link_does_not_hide_a_key(run, tmp_path):
    (tmp_path / "key.toml").write_text(KEY)
    (tmp_path / "out.csv").symlink_to("key.toml")
    assert "is a key" in run("run", "tradeoff", "--save", "out.csv", status=2)


@pytest.mark.parametrize(
    ("words", "old", "new"),
    [("run tradeoff --n 20", 'text = "', 'text = "Look. '), ("assign key.toml", "1 + 1?", "One and one?")],
)
def test_a_generated_lesson_is_replaced_until_it_is_edited(run, tmp_path, words, old, new):
    (tmp_path / "key.toml").write_text(KEY)
    out = tmp_path / "out.toml"
    run(*words.split(), "--save", "out.toml")
    out.write_text(out.read_text("utf-8").partition("\n# eigenlab")[0], "utf-8")  # as it was first released
    run(*words.split(), "--save", "out.toml")
    run(*words.split(), "--save", "out.toml")
    out.write_text(out.read_text("utf-8").replace(old, new), "utf-8")
    assert "steps would be lost" in run(*words.split(), "--save", "out.toml", status=2)


def test_a_screen_does_not_replace_a_handout(run, tmp_path):
    (tmp_path / "key.toml").write_text(KEY)
    run("assign", "key.toml", "--save", "week5.toml")
    assert "steps would be lost" in run("run", "tradeoff", "--save", "week5.toml", status=2)


def test_a_picture_that_the_discussion_shows_is_not_replaced(run, tmp_path):
    (tmp_path / "words.md").write_text("See ![my drawing](my%20drawing.png).")
    (tmp_path / "my drawing.png").write_bytes(b"\x89PNG\r\n\x1a\nmine")
    assert "destroy" in run(
        "run", "tradeoff", "--discussion", "words.md", "--save", "my drawing.png", status=2
    )
    assert (tmp_path / "my drawing.png").read_bytes().endswith(b"mine")
