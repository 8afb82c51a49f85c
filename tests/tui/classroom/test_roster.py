"""Rosters as teachers keep them, and names as students type them."""

import re

import pytest

from engine.errors import InputError
from tui.classroom.identity import login_name
from tui.classroom.roster import read_roster
from tui.lessons.names import matching_key

NAMES = ["Student A", "Zoë O'Test", "学生 一", "دانش\u200cآموز"]


def names_in(tmp_path, text, encoding="utf-8"):
    (tmp_path / "roster").write_bytes(text.encode(encoding))
    return [entry.name for entry in read_roster(tmp_path / "roster").entries]


def table(header, row, line_end="\n"):
    return line_end.join([*header, *(row.format(name, number) for number, name in enumerate(NAMES))])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        table([], "{}"),
        table([""], "  {}  \r\n", "\r\n"),
        table([], '"{}"', "\r"),
        table([], "{},,"),
        table(["# the autumn class"], "{}"),
        table(["Student"], "{}"),
        table(["Name"], "{}"),
        table(["student,group"], "{},A"),
        table(["id;STUDENT;group"], "{1};{0};A"),
        table(["id\tstudent"], "{1}\t{0}"),
        table(["Autumn class", "", "Name,E-mail"], "{},s{}@example.org"),
        table(["Autumn class,,", "id, Student, group"], "{1}, {0}, A") + "\n,,\n",
        table(["Nom;Groupe"], "{};{}"),
        table([], "{},{}"),
        table(["student,remark"], '{},"two\nlines"'),
    ],
)
def test_every_usual_layout_gives_the_same_names(tmp_path, text, encoding):
    assert names_in(tmp_path, text, encoding) == NAMES


def test_a_workbook_is_read_too(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    for row in [["Autumn class"], [], ["id", "Student", "group"], *([7, name, "A"] for name in NAMES)]:
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert [entry.name for entry in read_roster(tmp_path / "roster.xlsx").entries] == NAMES


def test_a_comma_inside_names_is_kept_or_asked_about(tmp_path):
    surnames_first = ["Test, A", "Trial, B"]
    assert names_in(tmp_path, "student\nTest, A\nTrial, B") == surnames_first
    assert names_in(tmp_path, 'student,id\n"Test, A",1\n"Trial, B",2') == surnames_first
    assert names_in(tmp_path, "Test, A;1\nTrial, B;2") == surnames_first
    assert names_in(tmp_path, "A Test\nB Trial, Jr.\nC Test") == ["A Test", "B Trial, Jr.", "C Test"]
    with pytest.raises(InputError, match="surnames from given names"):
        names_in(tmp_path, "Test, A\nTrial, B")


def test_a_name_that_could_be_a_heading_drops_nobody_above_it(tmp_path):
    assert names_in(tmp_path, "Student A\nNo\nID\nStudent B") == ["Student A", "No", "ID", "Student B"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Zoë Test\nOther\nzoe.test", "'Zoë Test' on line 1 and 'zoe.test' on line 3"),
        ("name,group\nA,1\nA,2", "add a column `id` or `email`"),
        ("A\nB\nA", "line 1 and 'A' on line 3"),
        ('"A\nB\nC\n', "spans several lines"),
        ("student\n", "has no names"),
        ("A\n---\n", "line 2: '---' has no letter"),
        ("A\nB\x1b[31m\n", "line 2"),
        ("\n".join(f"s{number}" for number in range(5001)), "the limit is 5,000"),
        ("%PDF-1.4", "a PDF document"),
    ],
    ids=lambda value: value[:20],
)
def test_a_roster_that_cannot_be_used_says_why(tmp_path, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        names_in(tmp_path, text)


@pytest.mark.parametrize("name", [*NAMES, "Søren-Test Jr.", "İ. Straße", "-x", "छात्र एक", "a_b.c-1", "A (B)"])
def test_a_login_is_the_same_student_and_has_nothing_that_ssh_refuses(name):
    login = login_name(name)
    assert matching_key(login) == matching_key(name) == matching_key(f" {name.upper()} ")
    assert not re.search(r"""^-|[\s'`";&<>|(){}$\\@]""", login)


def test_a_plain_name_is_its_own_login_and_vowel_signs_tell_names_apart():
    assert login_name("Student_1") == "Student_1"
    assert matching_key("किरण") != matching_key("करण")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        pytest.param(
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n"
            ",,,,,Manual Posting\n    Points Possible,,,,,5\n"
            '"Test, A",51,S1,a,One,\n"Trial, B",52,S2,b,One,\n"Student, Test",59,,f00d,One,\n',
            ["Test, A", "Trial, B"],
            id="Canvas",
        ),
        pytest.param(
            '"First name",Surname,"ID number","Email address"\n'
            "A,Test,,a@example.edu\nB,Trial,,b@example.edu\n",
            ["A Test", "B Trial"],
            id="Moodle",
        ),
        pytest.param(
            '"Last Name"\t"First Name"\t"Username"\t"Student ID"\n"Test"\t"A"\t"a"\t"1"\n'
            '"Trial"\t"B"\t"b"\t""\n"Teacher_PreviewUser"\t"T"\t"t_previewuser"\t""\n',
            ["A Test", "B Trial"],
            id="Blackboard",
        ),
        pytest.param(
            "Last Name,First Name,Email Address,Quiz\nDate,,,1 Mar\nPoints,,,5\nClass average,,,3\n"
            "Test,A,a@example.edu,3\nTrial,B,b@example.edu,\nTotal,,,3\n",
            ["A Test", "B Trial"],
            id="Google Classroom",
        ),
        pytest.param("Student ID,Student Name\n71,A Test\n72,B Trial", ["A Test", "B Trial"], id="id first"),
        pytest.param("Name;Vorname\nTest;A\nTrial;B", ["A Test", "B Trial"], id="name is the surname"),
        pytest.param("Name,Surname\nA,Test\nB,", ["A Test", "B"], id="name is the given name"),
        pytest.param("name,id\nA,71\nB,72\nA,73", ["A (71)", "B", "A (73)"], id="namesakes by id"),
        pytest.param("A,x@example.edu\nA,y@example.edu", ["A (x)", "A (y)"], id="namesakes by address"),
        pytest.param("name,id,section\nA,71,1\nA,71,2", ["A"], id="one student in two sections"),
    ],
)
def test_an_export_gives_whole_names_and_only_students(tmp_path, text, names):
    assert names_in(tmp_path, text, "utf-8-sig") == names
