"""The panel that takes answers on the main screen."""

import json
import shutil
from pathlib import Path

import pytest

from tui.app import key_queue

FORMAT_3 = Path(__file__).parents[2] / "lessons" / "fixtures" / "format3" / "lesson.toml"
NAMED = ("key.toml", "--student", "A")
ONE_CHOICE = """format = 3
[[steps]]
id = "q"
question = "Which grows?"
choices = ["bias", "variance", "noise"]
answer = "variance"
"""


@pytest.fixture(autouse=True)
def key(tmp_path):
    shutil.copy(FORMAT_3, tmp_path / "key.toml")


def stored(key="answers"):
    file = Path("key-a.json")
    return json.loads(file.read_text("utf-8"))[key] if file.exists() else {}


def test_a_tap_selects_a_choice_and_only_another_button_sends_it(use):
    Path("key.toml").write_text(ONE_CHOICE)

    @use(*NAMED)
    async def _(user):
        await user.click("Send")
        assert "Nothing is chosen yet" in user.screen
        await user.press("escape")
        x, y = user.position_of("(b) variance")
        for row in (y - 1, y + 1):  # a button is three rows high
            await user.click((x, row))
            assert "> (b) variance" in user.screen
        assert user.position_of("(b) variance") == (x, y)
        assert stored() == {}
        await user.click("Send")
        assert stored() == {"q": "variance"}


def test_several_choices_are_ticked_by_letters_and_space(use):
    @use(*NAMED, "--step", "4")
    async def _(user):
        await user.press("a", "a", "b", "b", "down", "space")
        assert "[x] (a) bias" in user.screen
        assert "[ ] (b) variance" in user.screen
        await user.press("enter")
        assert "Right: bias; training error" in user.screen


def test_a_number_is_typed_at_once_and_afterwards_digits_choose_labs(use):
    @use(*NAMED, "--step", "2")
    async def _(user):
        await user.press(["2 - sqrt(3)"])
        assert "Your answer: 2 - sqrt(3)" in user.screen
        assert "Eigenvalues" in user.screen
        await user.press("enter", "1")
        assert stored() == {"gap": "2 - sqrt(3)"}
        assert user.app.controller.workspace.state.lab == "tradeoff"


def test_a_question_without_a_lab_keeps_the_chart_only_if_it_says_so(use):
    @use("key.toml", "--step", "3")
    async def _(user):
        assert "Eigenvalues" in user.screen
        await user.press("space")
        assert "Eigenvalues" not in user.screen


def test_a_draft_outlives_keys_clicks_and_the_app_and_stays_with_its_question(use):
    @use(*NAMED, "--step", "3")
    async def _(user):
        await user.press("a", ["By symmetry"], "escape", "b")
        assert "symmetry" not in user.screen
        await user.press("space", "a", [", quite"])
        await user.click("size n")  # in the line that stands for the folded parameters
        await user.click("size n")
        assert "Your answer: By symmetry, quite" in user.screen
        await user.press("escape")
        assert "step 3" not in user.screen
        assert stored() == {}

    @use(*NAMED, "--step", "3")
    async def _(user):
        assert "Your answer: By symmetry, quite" in user.screen
        await user.press("a", "enter")
        assert stored() == {"why": "By symmetry, quite"}
        assert stored("drafts") == {}


def test_a_written_answer_is_reread_and_revised_until_it_is_explained(use):
    long = "word " * 30 + "end"

    @use(*NAMED, "--step", "3")
    async def _(user):
        await user.press("a", [long], "enter", "a")
        assert user.screen.count("word") > 30
        assert " end" in user.screen
        assert "You can change it later" in user.screen
        await user.press(["s"], "enter")
        assert stored() == {"why": f"{long}s"}

    Path("key.toml").write_text('format = 3\n[[steps]]\nid = "q"\nquestion = "Why?"\ntext = "Because."')
    Path("key-a.json").unlink()

    @use(*NAMED)
    async def _(user):
        await user.press("a")
        assert "Sending shows the explanation, so it is final" in user.screen
        await user.press(["No idea"], "enter", "a", ["!"], "enter")
        assert "Not counted: No idea!" in user.screen
        assert stored() == {"q": "No idea"}


def test_quitting_asks_first_if_a_draft_cannot_be_saved(use):
    @use("key.toml", "--step", "3")
    async def _(user):
        await user.press("a", ["Half a thought"], "ctrl+q")
        assert "neither sent nor saved" in user.screen
        await user.press("enter", ["s"])
        assert "Your answer: Half a thoughts" in user.screen


@pytest.mark.parametrize(("step", "words"), [("1", "ridge keep?"), ("2", "What is λ₂"), ("3", "in pairs?")])
def test_the_question_and_the_field_stay_in_view_in_a_very_low_window(use, step, words):
    @use(*NAMED, "--step", step)
    async def _(user):
        await user.press("a", ["12"])
        await user.resize(80, 6)
        await user.press(["3"])
        assert words in user.screen
        assert "Your answer: 123" in user.screen
        await user.press("enter")
        assert list(stored().values()) == ["123"]


def test_keys_typed_as_the_question_changes_are_dropped(use, monkeypatch):
    monkeypatch.setattr(key_queue, "PAUSE_SECONDS", 600)
    monkeypatch.setattr(key_queue, "SHORT_PAUSE_SECONDS", 600)

    @use(*NAMED, "--step", "3")
    async def _(user):
        controller = user.app.controller
        await user.press("a", ["There are"])
        controller.perform(lambda: controller.workspace.go_to_step(0))  # as the teacher's question does
        await user.shows("what share of that direction")
        await user.press([" 2 equal ones"], "enter")
        assert "type a number" in user.screen
        assert stored() == {}
        assert [(name[:4], text) for name, text in stored("drafts").items()] == [("why=", "There are")]
