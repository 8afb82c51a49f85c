"""Spellings of a name that mean one student."""

import pytest

from tui.lessons.names import same_person


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Zoë O'Test", "zoe  otest"),
        ("Zoë Test", "Test, Zoe"),
        ("Student A Test Jr.", "Test, Student A, Jr."),
        ("A Test, Jr.", "Test, Jr., A"),
        ("Søren Test-Trial", "soren test trial"),
    ],
)
def test_careless_spellings_are_one_person(first, second):
    assert same_person(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [("Student A", "Student B"), ("Test Trial", "Trial Test"), ("किरण", "करण"), ("?", "!"), ("A 1", "A 2")],
)
def test_different_names_stay_apart(first, second):
    assert not same_person(first, second)
