"""Students are never offered the roster or the class's records, and one who leaves loses their password."""

import gzip
import shutil

import openpyxl
import pytest

pytest.importorskip("fcntl", reason="the class server needs Linux or macOS")

import asyncssh

from engine.errors import InputError
from tests.tui.classroom.support import SMALL_CLASS, TABLE, call, teacher, with_roster
from tui.classroom.settings import student_policy

SURNAMES = "Álpha Bravo Charlie Delta Echo Foxtrot Golf Hotel India Juliett Kilo Lima".split()  # noqa: SIM905
ROWS = [("Student", surname, f"s{n}@example.edu", f"{7_100_200 + n}") for n, surname in enumerate(SURNAMES)]
ROSTER = "First name,Last name,Email address,ID number\n" + "".join(",".join(row) + "\n" for row in ROWS)


def codes(roster, state):
    rows, _ = teacher("class", "codes", "--roster", roster, "--state", state)
    return {row["student"]: row["password"] for row in rows}


def policy_for(folder, roster_text):
    (folder / "data").mkdir()
    (folder / "data" / "roster.csv").write_text(roster_text, "utf-8")
    codes(folder / "data" / "roster.csv", folder / "state")
    return student_policy(folder / "data", state=folder / "state")


def workbook(path):
    book = openpyxl.Workbook()
    for given, surname, *_ in ROWS:
        book.active.append([surname, given, 7])
    book.save(path)


COPIES = {
    "same bytes": lambda path: path.write_text(ROSTER, "utf-8"),
    "gzip": lambda path: path.write_bytes(gzip.compress(ROSTER.encode())),
    "UTF-16": lambda path: path.write_text(ROSTER.replace(",", "\t"), "utf-16"),
    "a workbook with marks": workbook,
    "surnames first": lambda path: path.write_text("".join(f'"{r[1]}, {r[0]}";9\n' for r in ROWS), "cp1252"),
    "five names": lambda path: path.write_text(
        "".join(f"STUDENT {r[1].upper()}\n" for r in ROWS[:5]), "utf-8"
    ),
    "addresses alone": lambda path: path.write_text("; ".join(row[2] for row in ROWS)),
    "ids with marks": lambda path: path.write_text("".join(f"{row[3]},71\n" for row in ROWS)),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_of_the_roster_is_neither_listed_nor_opened(tmp_path, kind):
    policy = policy_for(tmp_path, ROSTER)
    COPIES[kind](policy.folder / "copy.dat")
    assert policy.listing(".") == []
    for as_lesson in (False, True):
        with pytest.raises(InputError, match="not among the class's files"):
            policy.locate("copy.dat", as_lesson=as_lesson)


@pytest.mark.parametrize(
    ("roster", "content"),
    [
        (ROSTER, TABLE),
        (ROSTER, "# Collected by Student Bravo and Student Kilo\n" + TABLE),
        (ROSTER, "word,length\n" + "".join(f"{word},{len(word)}\n" for word in SURNAMES)),
        ("s1\ns2\ns3\n", "age,s1,s2,s3\n1,2,3,4\n"),
        ("student\n1\n2\n3\n", TABLE),
    ],
    ids=["numbers", "two names", "surnames as words", "names as headings", "numbered students"],
)
def test_data_that_only_resembles_the_roster_is_offered(tmp_path, roster, content):
    policy = policy_for(tmp_path, roster)
    (policy.folder / "week1.csv").write_text(content, "utf-8")
    assert policy.listing(".") == [("week1.csv", False)]


def test_work_that_the_first_release_collected_is_withheld(tmp_path):
    policy = policy_for(tmp_path, ROSTER)
    work = policy.folder / "handed-in" / "Student Bravo"
    work.mkdir(parents=True)
    (work / "mine.csv").write_text(TABLE)
    assert policy.listing("handed-in") == []
    assert not policy.is_class_file("handed-in/Student Bravo/mine.csv")


def test_leaving_the_roster_resets_a_password_but_another_sections_roster_does_not(tmp_path):
    first, second, state = tmp_path / "first.txt", tmp_path / "second.txt", tmp_path / "state"
    first.write_text("Student A\nStudent B\n")
    second.write_text("Student C\nStudent D\n")
    before = codes(first, state)
    codes(second, state)
    first.write_text("Student A\n")
    codes(first, state)
    first.write_text("Student A\nStudent B\n")
    after = codes(first, state)
    assert after["Student A"] == before["Student A"]
    assert after["Student B"] != before["Student B"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = with_roster(tmp_path_factory.mktemp("rosters"), ["Student A", "Student B"], *SMALL_CLASS)
    yield server
    server.stop()


def test_a_running_server_withholds_what_the_teacher_puts_in_its_data(server):
    data, roster, state = server.folder / "data", server.folder / "roster.txt", server.state
    call(call(server.connect("student.a").start_sftp_client).put, data / "houses.csv", "mine.csv")
    teacher("class", "collect", data / "handed-in", "--state", state)
    shutil.copy(roster, data / "names.txt")
    (data / "codes.csv").write_text("student,login,password\nStudent Z,student.z,abcd-efgh-jkmn\n")
    for name in ("names.txt", "codes.csv", "handed-in/Student A/mine.csv"):
        assert (data / name).exists()
        assert "not among the class's files" in server.run(f"run fit '{name}'", "student.b").stderr
    assert server.run("run fit houses.csv", "student.b").exit_status == 0


def test_a_name_that_returns_to_a_running_server_needs_a_new_password(server):
    roster = server.folder / "roster.txt"
    roster.write_text("Student A\n")
    server.logged("now has 1 name")
    roster.write_text("Student A\nStudent B\n")
    server.logged("now has 2 names")
    with pytest.raises(asyncssh.PermissionDenied):
        server.connect("student.b")
    server.connect("student.b", password=codes(roster, server.state)["Student B"])
