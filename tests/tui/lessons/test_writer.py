"""Adding a screen to a lesson file."""

import shutil
from pathlib import Path

import pytest

from engine.errors import InputError
from tui import labs, lessons
from tui.core.policy import Policy
from tui.core.state import State
from tui.lessons import placeholders
from tui.lessons.writer import add_step

FIXTURES = Path(__file__).parent / "fixtures"
STATE = State("spectrum", labs.load("spectrum").params.parse({"graph": "ring", "n": 7}), "values", cursor=2.0)
TEXT = 'The set {1, 2} is "small".'


def added(path):
    before = lessons.open_lesson(str(path), Policy())
    assert add_step(str(path), STATE, TEXT, Policy()) == len(before.steps) + 1
    *old, new = lessons.open_lesson(str(path), Policy()).steps
    assert (tuple(old), new.state, placeholders.fill(new.text, {})) == (before.steps, STATE, TEXT)
    return path.read_bytes()


@pytest.mark.parametrize("fixture", ["format1", "format2"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_every_byte_of_the_lesson_stays(fixture, newline, tmp_path):
    path = shutil.copytree(FIXTURES / fixture, tmp_path / "copy") / "lesson.toml"
    old = path.read_bytes().replace(b"\n", newline) + b"# a last comment, with no line end"
    path.write_bytes(old)
    assert added(path).startswith(old + newline)


@pytest.mark.parametrize("ending", ["]", ",\n]", " # [one]\n] # [two]\ntitle = '[three]'"])
def test_steps_written_as_one_list(ending, tmp_path):
    path = tmp_path / "a.toml"
    path.write_text("format = 1\nsteps = [{ lab = 'tradeoff' }" + ending)
    assert added(path).count(b"# [") == ending.count("# [")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_a_lesson_from_a_windows_editor(encoding, tmp_path):
    path = tmp_path / "a.toml"
    path.write_text("# Léon’s\nformat = 2\n[[steps]]\ntext = 'bias²'", encoding)
    assert "# Léon’s" in added(path).decode()


def test_a_broken_lesson_is_left_alone(tmp_path):
    path = tmp_path / "a.toml"
    path.write_text("format = 2\n[[steps]]\ntxet = 'x'")
    with pytest.raises(InputError, match="step 1"):
        add_step(str(path), STATE, "", Policy())
    assert path.read_text() == "format = 2\n[[steps]]\ntxet = 'x'"
