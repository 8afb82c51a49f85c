"""The marking screen, with keys typed as fast as a terminal delivers them."""

import asyncio
import csv
from pathlib import Path

import pytest

from tests.tui.app.conftest import User
from tui.app.marking import MarkingApp
from tui.cli import main

KEY = """format = 3
title = "Week 5"
feedback = "later"
[[steps]]
id = "why"
question = "Why?"
points = 2
[[steps]]
id = "how"
question = "How?"
points = 1
"""
ANSWERS = {"Student A": "[b]First[/b] words", "Student B": "Second words", "Student C": "Third words"}


class Teacher(User):
    async def settle(self):
        await self.until(lambda: self.app.key_queue.is_empty or not self.app.is_running)
        await self.pilot.pause(0.02)

    @property
    def author(self):
        """Whose answer is on the screen."""
        (name,) = (name for name, words in ANSWERS.items() if words in self.screen)
        return name


@pytest.fixture
def mark(tmp_path, monkeypatch):
    """Run `async def scenario(teacher)` in `eigenlab mark`."""
    monkeypatch.chdir(tmp_path)
    Path("key.toml").write_text(KEY)
    for student, words in ANSWERS.items():
        main(["answer", "key.toml", "--student", student, f"why={words}"])
    main(["answer", "key.toml", "--student", "Student A", "how=Like so"])

    def mark(scenario):
        async def run_scenario(app):
            async with app.run_test(size=(80, 24)) as pilot:
                await pilot.pause()
                await scenario(Teacher(app, pilot))
            return 0

        monkeypatch.setenv("EIGENLAB_DEBUG", "1")
        monkeypatch.setattr("tui.cli.grade._has_terminal", lambda: True)
        monkeypatch.setattr(MarkingApp, "run_in_terminal", lambda app: asyncio.run(run_scenario(app)))
        assert main(["mark", "key.toml", ".", "--marks", "marks.csv"]) == 0

    return mark


def saved():
    with open("marks.csv", encoding="utf-8-sig", newline="") as file:
        return {(row["student"], row["id"]): (row["points"], row["comment"]) for row in csv.DictReader(file)}


def test_each_mark_is_saved_at_once_under_the_hidden_name(mark):
    @mark
    async def _(teacher):
        assert "Student" not in teacher.screen
        first = teacher.author
        await teacher.press(["1,5"], "enter", ["Say why, too."], "enter")
        assert saved() == {(first, "why"): ("1.5", "Say why, too.")}
        second = teacher.author
        await teacher.press("down", "enter")
        assert saved()[second, "why"] == ("1.5", "Say why, too.")
        third = teacher.author
        await teacher.press("2", "down", "enter", "1", "enter", "enter")
        assert saved()[third, "why"] == ("2", "Say why, too.")
        assert saved()["Student A", "how"] == ("1", "")
        assert "Every answer is marked" in teacher.screen


def test_what_is_typed_survives_browsing_and_leaving(mark):
    Path("marks.csv").write_text("student;id;points;comment;marker\nStudent Z;why;1;Kept.;Me\n")

    @mark
    async def _(teacher):
        await teacher.press(
            "1", "enter", ["Old"], "enter", "2", "enter", ["- Mine é"], "down", "up", "escape"
        )

    assert Path("marks.csv").read_text("utf-8-sig").splitlines()[1] == "Student Z;why;1;Kept.;Me"

    @mark
    async def _(teacher):
        assert "answer 3 of 3" in teacher.screen
        await teacher.press("pageup")
        assert ["Comment", "-", "Mine", "é"] in [line.split() for line in teacher.lines]


def test_too_many_points_are_not_saved(mark):
    @mark
    async def _(teacher):
        await teacher.press("3", "enter", "pagedown", "escape")
        assert "For extra credit, write 3!" in teacher.screen
        assert "answer 1 of 3" in teacher.screen
        assert not Path("marks.csv").exists()


def test_an_answer_that_is_revised_after_marking_is_marked_again(mark, capsys):
    @mark
    async def _(teacher):
        await teacher.press("ctrl+n", "1", "enter", "enter")

    main(["answer", "key.toml", "--student", "Student A", "how=Otherwise"])
    capsys.readouterr()
    main(["grade", "key.toml", ".", "--marks", "marks.csv"])
    out, err = capsys.readouterr()
    assert "Student A,,,0,3" in out
    assert "Student A has changed how since you marked it" in err

    @mark
    async def _(teacher):
        await teacher.press("ctrl+n")
        assert "has changed since" in teacher.screen
        await teacher.press("enter", "enter")

    main(["grade", "key.toml", ".", "--marks", "marks.csv"])
    assert "Student A,,1,1,3" in capsys.readouterr().out


def test_ctrl_c_saves_before_it_quits(mark):
    @mark
    async def _(teacher):
        await teacher.press("2", "ctrl+c")

    assert list(saved().values()) == [("2", "")]


def test_next_weeks_marks_leave_this_weeks_alone_in_the_same_file(mark, capsys):
    @mark
    async def _(teacher):
        await teacher.press("ctrl+n", "1", "enter", "enter")

    Path("key.toml").write_text(KEY.replace("Week 5", "Week 6"))
    main(["answer", "key.toml", "--student", "Student A", "--save", "next.json", "how=Otherwise"])

    @mark
    async def _(teacher):
        await teacher.press("0", "enter", "enter")

    for title, row in (("Week 5", "Student A,,1,1,3"), ("Week 6", "Student A,0,0,0,3")):
        Path("key.toml").write_text(KEY.replace("Week 5", title))
        capsys.readouterr()
        main(["grade", "key.toml", ".", "--marks", "marks.csv"])
        assert row in capsys.readouterr().out
