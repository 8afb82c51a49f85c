"""Drafts of one question in several windows."""

import pytest

from tui.core.policy import Policy
from tui.lessons.attempt import start_attempt
from tui.lessons.reader import parse
from tui.workspace.drafts import Drafts

LESSON = parse(b'format = 3\n[[steps]]\nid = "why"\nquestion = "Why?"', "week.toml")


class Window:
    def __init__(self):
        self.attempt, self.drafts = start_attempt(LESSON, "Student A", Policy()), Drafts()
        self.opened_with = self.drafts.text(self.attempt, "why")

    def type(self, text):
        self.drafts.update(self.attempt, "why", text, is_typed=True)
        assert self.drafts.save()

    def send(self):
        self.drafts.forget(self.attempt, "why")
        self.drafts.save()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_two_windows_keep_both_drafts_until_a_third_has_edited_them():
    first, second = Window(), Window()
    first.type("A long argument")
    second.type("x")
    third = Window()
    assert third.opened_with == "A long argument | x"
    third.type("A long argument.")
    assert Window().opened_with == "A long argument."


def test_sending_in_one_window_leaves_the_others_draft():
    first, second = Window(), Window()
    first.type("A long argument")
    second.type("x")
    second.send()
    assert Window().opened_with == "A long argument"


def test_a_window_does_not_remove_what_was_typed_after_it_opened():
    first = Window()
    first.type("A long")
    second = Window()
    first.type("A long argument")
    second.type("A short one")
    assert Window().opened_with == "A long argument | A short one"
