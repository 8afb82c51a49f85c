"""Answering in the app, and a piece of homework from the teacher's key to the gradebook."""

import json
import re
import shutil
from pathlib import Path

import pytest
from textual import events

from tests.tui.lessons.test_project import SOLUTION
from tui import lessons
from tui.cli import main
from tui.core.policy import Policy

FORMAT_2 = Path(__file__).parents[2] / "lessons" / "fixtures" / "format2"


@pytest.fixture(autouse=True)
def key(tmp_path):
    shutil.copytree(FORMAT_2 / "data", tmp_path / "data")
    shutil.copy(FORMAT_2 / "lesson.toml", tmp_path / "key.toml")


def stored(file):
    return json.loads(Path(file).read_text("utf-8"))["answers"]


def variance_asked_in(text):
    """The right answer, by its formula, from the numbers in the question."""
    sigma, n = re.search(r"With σ = ([\d.]+) and (\d+) points", text).groups()
    return 4 * float(sigma) ** 2 / int(n)


def test_a_teacher_assigns_three_students_answer_and_the_teacher_grades(use, capsys):
    def run(*words, status=0):
        assert main(words) == status
        return capsys.readouterr().out

    run("assign", "key.toml", "--save", "week3.toml")

    @use("week3.toml")
    async def student_a_begins(user):
        await user.shows("Your name")
        await user.press(["Student A"], "enter", "space")
        right = variance_asked_in(user.screen)
        await user.press("right", "a", [f"{right:.4g}".replace(".", ",")], "enter")  # after exploring
        assert "marked later" in user.screen
        assert "ight" not in user.screen
        await user.press("space", "a", "a", "enter", "a", "b", "enter")  # a change of mind
        assert "2 of 5 answered, Student A" in user.screen

    @use("week3.toml", "--student", "student a", size=(120, 36))
    async def student_a_carries_on(user):
        assert "step 4 of 6" in user.screen
        assert "2 of 5 answered" in user.screen
        await user.press("a", ["3"], "enter", "space", "space", "a", ["It has seen them."], "enter", "space")
        assert "1 question has no answer yet" in user.screen

    @use("week3.toml", "--student", "Student B", "--step", "2")
    async def student_b_copies_a_number(user):
        await user.press("a", [stored("week3-student-a.json")["variance"]], "enter")

    run("answer", "week3.toml", "--student", "Student B", "why=variance")
    right = variance_asked_in(run("answer", "week3.toml", "--student", "Student C"))
    run("answer", "week3.toml", "--student", "Student C", f"variance={right:.3e}", "why=c", "triangle=6/2")

    Path("mine.py").write_text(SOLUTION.replace("len(X) * lam", "lam"))
    assert "this objective gives K + nλI" in run("check", "kernel-ridge", "mine.py", status=3)
    Path("mine.py").write_text(SOLUTION)
    assert "8 of 8 checks passed" in run("check", "kernel-ridge", "mine.py")

    assert run("grade", "key.toml", ".").splitlines() == [
        "student,variance,why,triangle,words,total,possible",
        "Student A,2,1,1,,4,7",
        "Student B,0,1,0,0,1,7",
        "Student C,2,0,1,0,3,7",
    ]
    assert "It has seen them." in run("grade", "key.toml", ".", "--table", "free")


def test_instant_feedback_beside_the_chart(use):
    @use("key.toml", "--student", "Student A", "--step", "2", size=(80, 30))
    async def _(user):
        right = variance_asked_in(user.screen)
        assert "Test error is lowest" not in user.screen
        await user.press("a", ["quite small"], "enter")
        assert "is not a number" in user.screen
        assert "└" in user.screen
        assert "cubic?" in user.screen
        await user.press("escape")
        assert "0 of 5 answered" in user.screen
        assert "It is" not in user.screen
        await user.press("a", "ctrl+u", ["1/2"], "enter")  # in place of the draft
        assert f"Not right: you gave 1/2 = 0.5. The answer is {right:.3g}" in user.screen
        assert "Test error is lowest" in user.screen
        await user.press("full_stop")  # the text follows the screen, and the verdict does not
        assert f"It is {right * 5 / 4:.3g} at degree 4" in user.screen
        assert f"is {right:.3g}," in user.screen
        await user.press("a", [str(right)], "enter")
        assert "Your first answer counts: 1/2" in user.screen
        assert "Not counted" in user.screen
        assert "Right" not in user.screen
        assert stored("key-student-a.json") == {"variance": "1/2"}


def test_a_prediction_shows_the_set_up_and_none_of_the_result(use):
    @use("communities", "--step", "4", size=(120, 36))
    async def _(user):
        for keys in ((), ("]", "t"), ("t", "[", "?"), ("escape", "i"), ("escape",)):
            await user.press(*keys)
            assert not any(
                secret in user.screen for secret in ("0.0667", "of 86", "34 and 8", "A single edge")
            )
        assert "graph karate" in user.lines[0]
        await user.press("enter", "b", "enter")
        assert "Right: at the chain" in user.screen
        assert "1 of 86" in user.screen


def test_a_long_answer_can_be_pasted_read_and_is_not_lost_if_it_cannot_be_saved(use):
    @use("key.toml", "--student", "Student A", "--step", "6")
    async def _(user):
        await user.press("a", ["q [b] "])
        user.app.post_message(events.Paste("first line\nsecond\x1b " + "word " * 40 + "end"))
        await user.press()
        assert "q [b] first line second\ufffd word" in user.screen
        assert "word end" in user.screen
        Path("key-student-a.json").unlink(missing_ok=True)  # the draft may have been saved by now
        Path("key-student-a.json").mkdir()
        await user.press("enter")
        assert "it is a folder" in user.screen
        assert "word end" in user.screen
        Path("key-student-a.json").rmdir()
        await user.press("enter")
        assert stored("key-student-a.json")["words"].startswith("q [b] first line second")


def test_a_question_of_format_1_still_waits_for_space(use):
    @use(str(FORMAT_2.parent / "format1" / "lesson.toml"))
    async def _(user):
        assert "Is a cubic enough?" in user.screen
        assert "└" not in user.screen
        assert "Nearly" not in user.screen
        await user.press("space")
        assert "└" in user.screen
        assert "Nearly." in user.screen


def test_saving_adds_the_screen_to_a_lesson(use):
    @use("spectrum", "ring")
    async def _(user):
        await user.press("s", ["key.toml"], "enter", "enter")
        assert "Added step 7 to key.toml" in user.screen

    assert lessons.open_lesson("key.toml", Policy()).steps[6].state.params.graph == "ring"


def test_a_step_is_tried_again_once_its_data_is_there(use):
    Path("a.toml").write_text(
        'format = 2\n[[steps]]\ntext = "Hello"\n[[steps]]\nlab = "spectrum"\nparams.graph = "g.txt"'
    )

    @use("a.toml", "--step", "2")
    async def _(user):
        assert "g.txt" in user.screen
        assert "vertices 2" not in user.screen
        Path("g.txt").write_text("a b\n")
        await user.press("b", "space")
        assert "vertices 2" in user.screen


def test_the_project_says_that_its_data_is_missing(use):
    @use("energy-project", "--step", "4", policy=Policy(guest=True))  # who cannot download
    async def _(user):
        for _ in ("a step with a chart", "a prediction"):
            assert " ".join(user.screen.replace("│", "").split()).count("data get energy") == 1
            await user.press("space")
