"""`grade` with a roster, a marks file, sheets and a course system's export."""

import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from tui import lessons
from tui.cli import main
from tui.core.policy import Policy
from tui.core.private_files import is_class_record
from tui.lessons.variants import for_student
from tui.workspace.scene import evaluator

KEY = """format = 3
title = "Week 5"
feedback = "later"
[[steps]]
id = "double"
vary = { n = { from = 1, to = 1000 } }
question = "What is twice {n}?"
answer = "2 * {n}"
tolerance = 0
[[steps]]
id = "why"
question = "Why?"
points = 2
"""
HEADER = "student,id,points,comment\n"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that has the key, and return its standard output and standard error."""
    monkeypatch.chdir(tmp_path)
    Path("key.toml").write_text(KEY)
    Path("in").mkdir()

    def command(*words, status=0):
        code = main(words)
        output = capsys.readouterr()
        assert code == status, output.err
        return output

    return command


@pytest.fixture
def hand_in(command):
    def hand_in(student, file, why=None, right=True):
        shown = json.loads(
            command("run", "key.toml", "--student", student, "--step", "1", "--format", "json").out
        )
        n = int(shown["question"].split()[-1].rstrip("?"))
        answers = [f"double={2 * n if right else 0}", *([f"why={why}"] if why else [])]
        command("answer", "key.toml", "--student", student, "--save", f"in/{file}.json", *answers)

    return hand_in


@pytest.fixture
def grade(command):
    def grade(*flags, status=0, **files):
        for flag, text in files.items():
            Path(f"{flag}.csv").write_text(text, "utf-8")
            flags += (f"--{flag}", f"{flag}.csv")
        out, err = command("grade", "key.toml", "in", *flags, status=status)
        return out.splitlines()[1:], err

    return grade


@pytest.mark.parametrize("spelling", ["Zoe  Test", "Test, Zoë", "zoe test"])
def test_two_spellings_are_one_student_each_with_the_variant_that_they_saw(command, hand_in, grade, spelling):
    hand_in(spelling, "first")
    command("answer", "key.toml", "--student", "Zoë Test", "--save", "in/second.json", "why=Because.")
    rows, notes = grade()
    assert rows == ["Zoë Test,1,,1,3"]
    assert "graded as one student's" in notes


def test_a_roster_gives_names_and_rows_for_the_absent(hand_in, grade):
    hand_in("test, a", "a")
    hand_in("b@example.edu", "b")
    hand_in("Stranger", "s")
    rows, notes = grade(
        roster="name,email\nA Test,a@example.edu\nB Trial,b@example.edu\nC Away,c@example.edu"
    )
    assert rows == ["A Test,1,0,1,3", "B Trial,1,0,1,3", "C Away,0,0,0,3", "Stranger,1,0,1,3"]
    assert "Stranger, of in/s.json, is not on the roster" in notes.replace("\\", "/")


def test_namesakes_are_told_apart_by_an_id_and_never_guessed(hand_in, grade):
    hand_in("A Test 7001", "typed")
    hand_in("A Test", "testa_7002_week5", right=False)
    hand_in("A Test", "unknown")
    rows, notes = grade(roster="name,id\nA Test,7001\nA Test,7002\nA Test,7003")
    assert rows[:3] == ["A Test (7001),1,0,1,3", "A Test (7002),0,0,0,3", "A Test (7003),0,0,0,3"]
    assert "unknown.json could be from" in notes


@pytest.mark.parametrize(
    ("marks", "row"),
    [
        (HEADER + "Student A,why,1.5,Good.", "Student A,1,1.5,2.5,3"),
        ("\ufeffID;Student;Comment;Points\r\nWHY;a, student;;1,5\r\n;;;\r\n", "Student A,1,1.5,2.5,3"),
        (HEADER + "Student A,double,0,Copied.", "Student A,0,,0,3"),
        (HEADER + "Student A,why,2.5!,Extra credit.", "Student A,1,2.5,3.5,3"),
        (HEADER + "Student A,double,,Neat.", "Student A,1,,1,3"),
    ],
)
def test_a_marks_file_marks_or_overrides(hand_in, grade, marks, row):
    hand_in("Student A", "a", "Because.")
    assert grade(marks=marks)[0] == [row]


@pytest.mark.parametrize(
    ("rows", "status", "words"),
    [
        ("Student A,why,20,", 2, "row 2: 20 is more than the 2 that why is worth"),
        ("Student A,why,1/2,", 2, "row 2: The points must be a plain number"),
        ("Student A,why,-1,", 2, "0 or more"),
        ("Student A,why,1,5,Good", 2, "more cells than the header"),
        ("Student A,why,1,\nstudent a,why,2,", 2, "row 3 and row 2 both mark why"),
        ('Student A,why,1,"Good\nStudent B,why,1,', 2, "quotation mark"),
        ("Student Z,why,1,", 0, "row 2 is not used"),
        ("Student A,how,1,", 0, "no question 'how'"),
    ],
)
def test_a_row_that_cannot_be_used_is_named(hand_in, grade, rows, status, words):
    hand_in("Student A", "a", "Because.")
    assert words in grade(marks=HEADER + rows, status=status)[1]


def test_a_late_answer_earns_nothing_unless_the_teacher_says_so(hand_in, grade):
    hand_in("Student A", "a")
    Path("key.toml").write_text("due = 2001-01-01T00:00:00\n" + KEY)
    assert grade()[0] == ["Student A,0,0,0,3"]
    assert grade("--table", "answers")[0][0].endswith(",0,late")
    assert grade("--count-late")[0] == ["Student A,1,0,1,3"]
    assert grade(marks=HEADER + "Student A,double,0.5,")[0] == ["Student A,0.5,0,0.5,3"]


def test_an_answer_to_a_renamed_question_is_listed_as_changed(hand_in, grade):
    hand_in("Student A", "a")
    Path("key.toml").write_text(KEY.replace('"double"', '"twice"'))
    rows, notes = grade("--table", "answers")
    assert rows[0].endswith(",,,changed")
    assert "double, Student A: The key does not ask this" in notes


def test_a_sheet_holds_one_students_work_as_text(hand_in, grade):
    hand_in("../Student A", "a", "<script>alert(1)</script>")
    hand_in("Student B", "b", "Another's words.")
    grade("--feedback", "sheets", marks=HEADER + "../Student A,why,1,<b>Close</b>")
    first, second = sorted(Path("sheets").iterdir(), reverse=True)
    page = BeautifulSoup(first.read_text("utf-8"), "html.parser")
    for words in (
        "2 of 3 points",
        "What is twice",
        "Right answer",
        "<script>alert(1)",
        "Comment: <b>Close</b>",
    ):
        assert words in page.body.text
    assert "Another's" not in page.text
    assert "not marked yet" in second.read_text("utf-8")


def test_sheets_replace_only_sheets(hand_in, grade):
    hand_in("Student A", "a")
    grade("--feedback", "sheets")
    grade("--feedback", "sheets")
    Path("sheets/Student A.html").write_text("Their report.")
    assert "not replaced" in grade("--feedback", "sheets", status=2)[1]
    assert Path("sheets/Student A.html").read_text() == "Their report."


CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section"


@pytest.mark.parametrize(
    ("export", "filled"),
    [
        pytest.param(
            f'{CANVAS}\n    Points Possible,,,,\n"Test, A",51,S1,a,One\n"Away, C",53,S3,c,One\n',
            f'{CANVAS},Week 5\n    Points Possible,,,,,3\n"Test, A",51,S1,a,One,1\n"Away, C",53,S3,c,One,0\n',
            id="a new column",
        ),
        pytest.param(
            f'{CANVAS},Week 5 (9),Week 50 (8)\n"Test, A",51,S1,a,One,0,2\n"Away, C",53,S3,c,One,EX,\n',
            f'{CANVAS},Week 5 (9),Week 50 (8)\n"Test, A",51,S1,a,One,1,2\n"Away, C",53,S3,c,One,EX,\n',
            id="an existing column, and an excused student",
        ),
        pytest.param(
            "First name;Surname;Assignment: Week 5 (Real);Feedback: Week 5;Quiz\nA;Test;-;-;-\n",
            "First name;Surname;Assignment: Week 5 (Real);Feedback: Week 5;Quiz\nA;Test;1;-;-\n",
            id="Moodle",
        ),
        pytest.param(
            "Last Name\tFirst Name\tWeek 5 [Total Pts: 3 Score] |77\nTest\tA\t\n",
            "Last Name\tFirst Name\tWeek 5 [Total Pts: 3 Score] |77\nTest\tA\t1\n",
            id="Blackboard",
        ),
    ],
)
def test_the_totals_go_into_the_export_and_nothing_else_changes(command, hand_in, export, filled):
    hand_in("A Test", "a")
    Path("export.csv").write_text(export)
    assert command("grade", "key.toml", "in", "--gradebook", "export.csv").out == filled


def test_the_export_is_matched_by_id_or_address_before_names(hand_in, grade):
    for student in ("A Test", "B Trial", "Stranger"):
        hand_in(student, student)
    rows, notes = grade(
        roster="name,id,email\nA Test,007001,\nB Trial,,B@example.edu",
        gradebook="name,id,email\nA Test,7009,\nA Married,7001.0,\nBee Trial,,b@example.edu",
    )
    assert rows == ["A Test,7009,,0", "A Married,7001.0,,1", "Bee Trial,,b@example.edu,1"]
    assert "Stranger matches no single row" in notes


@pytest.mark.parametrize(
    "flags", [[], ["--format", "json"], *(["--table", table] for table in ("free", "questions", "answers"))]
)
def test_what_grade_prints_is_recognised_as_private(command, hand_in, flags):
    hand_in("Student A", "a", "Because.")
    Path("renamed.dat").write_text(command("grade", "key.toml", "in", *flags).out, "utf-16")
    assert is_class_record(Path("renamed.dat"))


def test_an_ordinary_table_about_students_is_not_private(tmp_path):
    (tmp_path / "data.csv").write_text("student,id,hours,total\n1,1,4,60\n")
    assert not is_class_record(tmp_path / "data.csv")


def test_another_lesson_with_the_same_title_earns_nothing_and_is_named(command, hand_in, grade):
    hand_in("Student A", "a")
    Path("last-week.toml").write_text(KEY.replace("twice", "half of"))
    command("answer", "last-week.toml", "--student", "Student B", "--save", "in/b.json", "double=1")
    rows, notes = grade()
    assert rows == ["Student A,1,0,1,3", "Student B,0,0,0,3"]
    assert "last-week.toml has this title" in notes


def test_an_answer_that_the_edited_key_cannot_judge_has_an_empty_cell(command, grade):
    command("assign", "key.toml", "--save", "week5.toml")
    command("answer", "week5.toml", "--student", "Student A", "--save", "in/a.json", "double=2")
    Path("key.toml").write_text(KEY.replace("What is twice {n}?", "Give the square of the number {n}."))
    rows, notes = grade()
    assert rows == ["Student A,,0,0,3"]
    assert "double (changed), Student A" in notes


@pytest.mark.parametrize("source", ['params.graph = "edges.txt"', 'vary.graph = ["edges.txt"]'])
@pytest.mark.parametrize(
    ("edges", "typed", "points", "status"),
    [
        (b"a b\nb c\nc d\n", 2, "", "changed"),  # it was right for the data that the student saw
        (b"a b\na c\n", 2, "1", "changed"),
        (b"a b\r\nb c\r\n", 3, "0", "counted"),
    ],
)
def test_editing_a_data_file_never_gives_a_silent_zero(command, grade, source, edges, typed, points, status):
    step = f'id = "q"\nlab = "spectrum"\n{source}\nquestion = "Edges?"\nanswer = "{{summary.edges}}"'
    Path("key.toml").write_text(f'format = 3\ntitle = "Week 5"\n[[steps]]\n{step}')
    Path("edges.txt").write_bytes(b"a b\nb c\n")
    command("answer", "key.toml", "--student", "Student A", "--save", "in/a.json", f"q={typed}")
    Path("edges.txt").write_bytes(edges)
    (row,), _ = grade("--table", "answers")
    assert row.split(",")[-2:] == [points, status]


def test_an_answer_has_an_empty_cell_if_the_file_that_was_answered_now_asks_something_else(hand_in, grade):
    hand_in("Student A", "a")
    Path("key.toml").write_text(KEY.replace("What is twice {n}?", "Give the square of the number {n}."))
    assert grade()[0] == ["Student A,,0,0,3"]


def test_a_roster_tells_names_apart_by_their_accents_where_that_is_safe(hand_in, grade):
    roster = "name,id\nZoe Test,7001\nZoë Test,7002"
    hand_in("Zoe Test", "plain", right=False)
    assert "plain.json could be from" in grade(roster=roster)[1]
    hand_in("test, zoë", "accented")
    assert grade(roster=roster)[0] == ["Zoe Test (7001),0,0,0,3", "Zoë Test (7002),1,0,1,3"]
    assert "For two students, give a --roster" in grade()[1]


@pytest.mark.parametrize(
    ("file", "is_placed"),
    [("testa_7001_week", True), ("A Test_9_assignsubmission_file/week", True), ("week-5", False)],
)
def test_a_misspelt_name_is_matched_by_the_files_path_and_keeps_its_variant(hand_in, grade, file, is_placed):
    Path("in", file).parent.mkdir(exist_ok=True)
    hand_in("A Tset", file)
    rows, _ = grade(roster="name,id,number\nA Test,7001,5")
    assert rows == (["A Test,1,0,1,3"] if is_placed else ["A Test,0,0,0,3", "A Tset,1,0,1,3"])


def test_assign_warns_of_another_key_with_the_same_title_and_not_of_a_handout(command):
    command("assign", "key.toml", "--save", "week5.toml")
    assert "this title too" not in command("assign", "key.toml", "--save", "week5.toml").err
    Path("key6.toml").write_text(KEY.replace("twice", "two times"))
    assert "key.toml has this title too" in command("assign", "key6.toml", "--save", "week6.toml").err


def test_a_class_runs_each_variant_of_a_lab_once(command, monkeypatch):
    Path("key.toml").write_text(
        'format = 3\ntitle = "Paths"\nfeedback = "later"\n[[steps]]\nid = "edges"\nlab = "spectrum"\n'
        'params = { graph = "path" }\nvary = { n = [4, 5, 6] }\nquestion = "Edges?"\nanswer = "{edges}"\n'
    )
    names = [f"student {letter}" for letter in "abcdefghijkl"]
    for name in names[1:]:
        command("answer", "key.toml", "edges=4", "--student", name, "--save", f"in/{name}.json")
    Path("roster.txt").write_text("\n".join(names))
    sizes = []

    def counting_evaluator(context):
        return lambda state: sizes.append(state.params.n) or evaluator(context)(state)

    monkeypatch.setattr("tui.cli.grade.evaluator", counting_evaluator)
    output = command("grade", "key.toml", "in", "--roster", "roster.txt", "--feedback", "sheets").out
    assert sorted(sizes) == [4, 5, 6]
    key = lessons.open_lesson("key.toml", Policy())
    has_four_edges = [for_student(key, name).steps[0].variant == {"n": 5} for name in names[1:]]
    assert [line.split(",")[1] == "1" for line in output.splitlines()[2:]] == has_four_edges
