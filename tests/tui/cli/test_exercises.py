"""The commands of a piece of homework: lessons, assign, answer and grade."""

import csv
import io
import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest

from tui import lessons
from tui.cli import main

FORMAT_2 = Path(__file__).parents[1] / "lessons" / "fixtures" / "format2"
ENERGY = "tables/energy/house_data.mat"
TITLE = "Every key of format 2"
STEP = 'format = 2\n[[steps]]\nid = "q"\nlab = "tradeoff"\nquestion = "?"\n'


@pytest.fixture(autouse=True)
def key(tmp_path):
    shutil.copytree(FORMAT_2 / "data", tmp_path / "data")
    shutil.copy(FORMAT_2 / "lesson.toml", tmp_path / "key.toml")


@pytest.fixture
def both(run, capsys):
    """Run a command that must succeed, and return its standard output and standard error."""

    def both(*words):
        assert main(words) == 0
        return capsys.readouterr()

    return both


def stored(file):
    return json.loads(Path(file).read_text("utf-8"))["answers"]


def hand_in(file, student, lesson=TITLE, **answers):
    Path(file).parent.mkdir(exist_ok=True)
    document = {"format": 1, "lesson": lesson, "student": student, "answers": answers, "total": 99}
    Path(file).write_text(json.dumps(document))


def variance(run, student):
    """Return the right answer to the first question, computed by its formula."""
    params = json.loads(run("run", "key.toml", "--student", student, "--step", "2", "--format", "json"))[
        "params"
    ]
    return 4 * params["sigma"] ** 2 / params["n"]


def test_a_handout_gives_nothing_away_and_has_the_keys_variants(run, both):
    os.mkdir("out")
    _, remarks = both("assign", "key.toml", "--save", "out/week3.toml")
    assert "step 2 (variance): ran" in remarks
    assert "data/triangle.txt" in remarks
    text = Path("out/week3.toml").read_text("utf-8")
    handout = tomllib.loads(text)
    assert handout["feedback"] == "later"
    assert "secret" not in text
    assert not any(step.keys() & {"answer", "tolerance", "text"} for step in handout["steps"][1:])
    from_key, from_handout = (
        json.loads(run("run", file, "--student", "Student A", "--format", "json"))["steps"]
        for file in ("key.toml", "out/week3.toml")
    )
    for name in ("params", "question", "choices", "points", "text"):
        assert [step[name] for step in from_key] == [step[name] for step in from_handout]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('params = { model = "poly", max_degree = 35 }\nvary.n = [90, 30]', "step 1 (q): vary gives n = 30"),
        ('answer = "{best}"', "step 1 (q): answer has {best}"),
        ('vary.model = ["knn", "poly"]\nanswer = "{k}"', "with model = poly: answer has {k}"),
    ],
)
def test_assign_finds_a_broken_variant_before_a_student_does(run, lines, cause):
    Path("broken.toml").write_text(STEP + lines)
    assert cause in run("assign", "broken.toml", "--save", "out.toml", status=2)
    assert not Path("out.toml").exists()


def test_assign_warns_of_an_answer_in_plain_sight(both):
    Path("k.toml").write_text(STEP.replace("?", "{noise}?") + 'answer = "{noise}"\nvary.n = [30, 40]')
    _, remarks = both("assign", "k.toml", "--save", "out.toml")
    assert "holds {noise}, which is the answer" in remarks
    assert "the same in every variant" in remarks


def test_no_key_is_overwritten(run):
    before = Path("key.toml").read_bytes()
    shutil.copy("key.toml", "other.toml")
    run("assign", "key.toml", "--save", "./key.toml", status=2)
    assert "is a key" in run("assign", "other.toml", "--save", "key.toml", status=2)
    assert "is a key" in run("lessons", "ridge", "--save", "key.toml", status=2)
    run("answer", "key.toml", "--student", "A", "why=a", "--save", "key.toml", status=2)
    assert Path("key.toml").read_bytes() == before


def test_a_practice_set_becomes_homework(run, both):
    run("lessons", "practice-graphs", "--save", "mine.toml")
    assert Path("mine.toml").read_bytes() == lessons.shipped()["practice-graphs"].read_bytes()
    assert "a title of its own" in both("assign", "mine.toml", "--save", "week5.toml").err


def test_with_instant_feedback_the_first_answer_counts(run):
    words = ("answer", "key.toml", "--student", "Student A")
    told = run(*words, "why=a", "triangle= 6/2")
    assert "Not right: you gave bias. The answer is variance." in told
    assert "Each coefficient" in told
    assert "Right: 6/2 = 3" in told
    assert "Your first answer counts" in run(*words, "why=variance")
    assert stored("key-student-a.json") == {"why": "bias", "triangle": "6/2"}


def test_with_later_feedback_no_mark_is_shown_and_the_last_answer_counts(run):
    Path("later.toml").write_text(Path("key.toml").read_text("utf-8").replace("instant", "later"), "utf-8")
    words = ("answer", "later.toml", "--student", "Student A", "--save", "a.json")
    told = run(*words, "why=a", "words=x = y") + run(*words, "why=NOISE") + run(*words)
    told += run("run", "later.toml", "--student", "Student A", "--answers", "a.json")
    assert not any(secret in told for secret in ("right", "Right", "Answer:", "Each coefficient", "It is "))
    assert stored("a.json") == {"why": "noise", "words": "x = y"}
    assert "--student" in run("answer", "later.toml", "why=a", status=2)


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("variance=about 3", "is not a number"),
        ("why=size", "(b) variance"),
        ("words=  ", "is empty"),
        ("what=1", "The ids are: variance, why"),
        ("0.3", "is not ID=VALUE"),
    ],
)
def test_an_answer_that_cannot_be_read_is_asked_for_again(run, word, cause):
    assert cause in run("answer", "key.toml", "--student", "A", "triangle=3", word, status=2)
    assert not list(Path().glob("*.json"))


def test_another_students_file_is_left_alone(run):
    hand_in("a.json", "Student A", why="bias")
    words = ("answer", "key.toml", "why=b", "--save", "a.json", "--student")
    assert "holds the answers of Student A" in run(*words, "Student B", status=2)
    run(*words, " student a ", "triangle=3")
    assert stored("a.json") == {"why": "bias", "triangle": "3"}


def test_a_printout_tells_a_named_student_only_what_they_have_answered(run):
    assert "Answer: variance" in run("run", "key.toml", "--step", "3")
    for step, secret, answer in (("3", "Each coefficient", "why=a"), ("4", "Table spectrum", "triangle=1")):
        words = ("run", "key.toml", "--student", "A", "--step", step)
        assert secret not in run(*words)
        assert "Answer:" not in run(*words)
        run("answer", "key.toml", "--student", "A", answer)
        assert secret in run(*words)


def test_marks_come_from_the_key_and_each_students_own_variant(run):
    right = variance(run, "Student A")
    assert abs(variance(run, "Student B") / right - 1) > 0.05
    hand_in("in/a.json", "Student A", variance=f"{right:.5f}".replace(".", ","), why="b", triangle=3)
    hand_in("in/b.json", "Student B", variance=str(right), why="bias", triangle="three", words="Because.")
    assert run("grade", "key.toml", "in").splitlines() == [
        "student,variance,why,triangle,words,total,possible",
        "Student A,2,1,1,0,4,7",
        "Student B,0,0,0,,0,7",
    ]
    tables = json.loads(run("grade", "key.toml", "in", "--format", "json"))["tables"]
    assert [(row["student"], row["answer"], row["possible"]) for row in tables["free"]] == [
        ("Student B", "Because.", 3)
    ]
    why = tables["questions"][1]
    assert (why["answered"], why["right"], why["commonest_wrong"]) == (2, 1, "bias")


def test_each_bad_file_is_named_and_the_rest_are_graded(run, both):
    hand_in("in/old.json", "Student A", why="bias")
    os.utime("in/old.json", (0, 0))
    hand_in("in/new.json", "student a", why="variance")
    hand_in("in/other.json", "Student B", lesson="Week 2")
    Path("in/cut.json").write_text('{"format": 1, "les')
    Path("in/list.json").write_text("[]")
    Path("in/photo.jpg").write_bytes(b"\xff\xd8")
    marks, remarks = both("grade", "key.toml", "in", "absent.json")
    assert marks.splitlines()[1:] == ["student a,0,1,0,0,1,7"]
    for name in ("old.json", "new.json", "other.json", "cut.json", "list.json", "photo.jpg", "absent.json"):
        assert name in remarks
    assert "There are no answers" in run("grade", "key.toml", "in/cut.json", status=2)


def test_students_text_stays_text(run):
    hand_in("a.json", "=SUM(A1)", words='@x, "y"\n\x1b[2J')
    printed = run("grade", "key.toml", "a.json", "--table", "free")
    (row,) = csv.DictReader(io.StringIO(printed))
    assert row["student"] == "'=SUM(A1)"
    assert row["answer"].startswith('\'@x, "y"')
    assert "\x1b" not in printed


def test_grading_with_the_handout_says_so(run, both):
    run("assign", "key.toml", "--save", "week3.toml")
    hand_in("a.json", "Student A", why="bias")
    assert "give the key instead" in both("grade", "week3.toml", "a.json").err


RING = """format = 3
[[steps]]
id = "q"
lab = "spectrum"
params.graph = "ring"
vary.n = [7, 9]
question = "?"
"""


@pytest.mark.parametrize(
    ("lines", "warns"),
    [
        ('answer = "{lambda2}"', True),
        ('answer = "{edges}"', True),
        ('answer = "{lambda2}"\npredict = true', False),
        ("answer = 0.753", False),  # λ₂ for n = 7 alone
    ],
)
def test_assign_warns_of_an_answer_on_the_steps_own_screen(both, lines, warns):
    Path("k.toml").write_text(RING + lines)
    assert ("own screen" in both("assign", "k.toml", "--save", "out.toml").err) == warns


@pytest.mark.parametrize("name", ["practice-regression", "practice-graphs", "energy-project"])
def test_a_shipped_set_shows_no_answer_on_its_screen(both, request, tmp_path, monkeypatch, name):
    if name == "energy-project":
        monkeypatch.setenv("EIGENLAB_CACHE", str(tmp_path / "cache"))
        both("data", "get", "energy", "--from", str(request.getfixturevalue("public_data") / ENERGY))
    text = lessons.shipped()[name].read_text("utf-8")
    # A prediction hides its result, so only the other steps need to run.
    steps = [step for step in text.split("[[steps]]") if "predict = true" not in step]
    Path("k.toml").write_text("[[steps]]".join(steps), "utf-8")
    assert "own screen" not in both("assign", "k.toml", "--save", "out.toml").err
