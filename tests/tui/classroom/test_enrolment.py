"""A student stays the same student while the roster changes around them."""

import contextlib
from pathlib import Path

import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

from tests.tui.classroom.support import teacher
from tui import cli
from tui.classroom.store.database import Database
from tui.classroom.store.folders import student_folder_path
from tui.core.private_files import holds_class_records

CODES = ["class", "codes", "--roster", "roster.csv", "--state", "state"]
SPLIT = "First name,Last name,Email address\nA,Test,a@example.edu\nB,Trial,b@example.edu\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def codes(roster, *flags):
    Path("roster.csv").write_text(roster, "utf-8")
    rows, _ = teacher(*CODES, *flags)
    return {row["student"]: (row["login"], row["password"]) for row in rows}


def database():
    return contextlib.closing(Database(Path("state"), create=True))


def admitted_by_the_first_release(*keys):
    with database() as opened, opened.transaction():
        opened.issue_passwords(keys)
        return opened.passwords()


@pytest.mark.parametrize(
    ("roster", "key", "name", "first_name"),
    [
        (SPLIT, "a", "A Test", "A"),
        ("Student ID,Student Name\n7000,A Test\n", "7000", "A Test", "7000"),
        ("Last Name,First Name,Username\nTest,A,at\n", "test", "A Test", "Test"),
    ],
)
def test_a_student_known_by_a_rows_first_cell_keeps_their_login_and_variant(roster, key, name, first_name):
    passwords = admitted_by_the_first_release(key)
    assert codes(roster)[name] == (first_name, passwords[key])
    with database() as opened:
        assert {one.name: one.variant_name for one in opened.enrolments()}[name] == first_name


def test_a_newcomer_never_takes_over_a_known_students_account(capsys):
    passwords = admitted_by_the_first_release("a", "b")
    with_newcomer = SPLIT.replace("\n", "\nA,Newcomer,n@example.edu\n", 1)
    Path("roster.csv").write_text(with_newcomer)
    assert cli.main(CODES) == 2
    assert "Take the newcomers out" in capsys.readouterr().err
    codes(SPLIT)
    after = codes(with_newcomer)
    assert after["A Test"] == ("A", passwords["a"])
    assert after["A Newcomer"][0] == "a.newcomer"


@pytest.mark.parametrize(
    ("roster", "name"),
    [
        ("name,id\nZoë Test,7001", "Zoë Test"),
        ("student\nTest, Zoe", "Test, Zoe"),
        ("name,id\nZoe Married,7001", "Zoe Married"),
        ("name,id\nZoe Test,7002\nZoe Test,7001", "Zoe Test (7001)"),
    ],
)
def test_a_student_keeps_their_account_when_the_roster_changes(roster, name):
    before = codes("name,id\nZoe Test,7001")["Zoe Test"]
    after = codes(roster)
    assert [student for student in after if after[student] == before] == [name]


def test_a_reused_row_number_does_not_transfer_an_account():
    before = codes("id,name\n1,Student A\n2,Student B")
    assert codes("id,name\n1,Student A\n2,Student C")["Student C"][1] != before["Student B"][1]


def test_a_new_namesake_does_not_inherit_from_one_who_left():
    before = codes("name,id\nA Test,7001\nA Test,7002")
    after = codes("name,id\nA Test,7001\nA Test,7003")
    assert after["A Test (7003)"][1] != before["A Test (7002)"][1]
    assert codes("name,id\nA Test,7001")["A Test"] == before["A Test (7001)"]


def test_a_rename_without_an_id_is_pointed_out():
    codes("Student A")
    Path("roster.csv").write_text("Student B")
    assert "No longer on it: Student A" in teacher(*CODES)[1]


@pytest.mark.parametrize("has_other_class", [False, True])
def test_a_reset_in_the_wrong_folder_reports_no_password(capsys, has_other_class):
    if has_other_class:
        codes("Student B")
    Path("roster.csv").write_text("Student A")
    assert cli.main([*CODES, "--reset", "Student A"]) == 2
    assert capsys.readouterr().out == ""
    assert Path("state").exists() == has_other_class


def test_a_student_who_only_uploaded_is_collected_and_was_present(tmp_path):
    codes(SPLIT)
    folder = student_folder_path(Path("state"), "btrial")
    folder.mkdir(parents=True)
    (folder / "mine.py").write_text("pass")
    teacher("class", "collect", "in", "--state", "state")
    assert Path("in/B Trial/mine.py").read_text() == "pass"
    assert holds_class_records(tmp_path / "in/B Trial/mine.py", tmp_path)
    assert [row["student"] for row in teacher("class", "attendance", "--state", "state")[0]] == ["B Trial"]
