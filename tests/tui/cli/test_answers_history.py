"""What a student's answers file records, and the marks that follow, through the commands."""

import csv
import io
import json
import random
import re
import shutil
from pathlib import Path

import pytest

from tui.core.policy import Policy
from tui.lessons import open_lesson
from tui.lessons.retired import SUCCESSORS, retired_questions

FIXTURES = Path(__file__).parents[1] / "lessons" / "fixtures"
HEADING = 'format = 3\ntitle = "Week 1"\nfeedback = "later"\n[[steps]]\nid = "q"\n'
SUM = HEADING + 'question = "What is 2 + 2?"\nanswer = 4\ntext = "SECRET"'
DOUBLE = HEADING + 'vary.n = { from = 10, to = 3000 }\nquestion = "What is twice {n}?"\nanswer = "2 * {n}"'


@pytest.fixture
def answer(run):
    def answer(*words, student="Zoe", lesson="key.toml"):
        return run("answer", lesson, "--student", student, *words)

    return answer


@pytest.fixture
def marks(run):
    def marks(*flags, key="key.toml"):
        rows = csv.DictReader(io.StringIO(run("grade", key, ".", "--table", "answers", *flags)))
        return [(row["answer"], row["points"], row["status"]) for row in rows]

    return marks


def write(text, name="key.toml"):
    Path(name).write_text(text, "utf-8")


def doubled(listing):
    return str(2 * int(re.search(r"twice (\d+)", listing)[1]))


def test_every_attempt_is_kept(answer):
    write(SUM)
    answer("q=5")
    answer("q=4")
    history = json.loads(Path("key-zoe.json").read_text())["history"]
    assert [entry["text"] for entry in history] == ["5", "4"]


def test_an_answer_cannot_be_changed_once_instant_feedback_has_shown_the_right_one(answer, marks):
    write(SUM)
    answer("q=5")
    write(SUM.replace("later", "instant"))
    assert "The answer is 4" in answer()
    write(SUM)
    told = answer("q=4")
    assert "Not counted" in told
    assert "Your answer: 4" not in told
    assert marks() == [("5", "0", "counted")]


def test_a_prediction_is_final_once_its_result_has_shown(answer, marks):
    write(HEADING + 'lab = "spectrum"\npredict = true\nquestion = "How many components?"\nanswer = 7')
    assert "final" in answer("q=1")
    answer("q=7")
    assert marks() == [("1", "0", "counted")]


def test_a_second_try_is_never_called_right(answer):
    write(SUM.replace("later", "instant"))
    answer("q=5")
    assert "Right" not in answer("q=4")
    assert "Right" not in answer()


def test_after_the_due_time_an_answer_is_stored_as_late(answer, marks):
    write(f"due = 2001-01-01\n{SUM}")
    answer("q=5")
    told = answer("q=4")
    assert "Late: 4 came after the due time" in told
    assert "1 of 1 answered (1 late)" in told
    assert marks() == [("4", "0", "late")]
    assert marks("--count-late") == [("4", "1", "late")]


def test_a_student_keeps_the_variant_that_they_answered_when_vary_is_edited(answer, marks):
    write(DOUBLE)
    right = doubled(answer())
    answer(f"q={right}")
    write(DOUBLE.replace("3000", "4000"))
    assert doubled(answer("--save", "fresh.tmp")) != right
    assert doubled(answer()) == right
    assert marks() == [(right, "1", "changed")]


def test_correcting_the_accents_in_a_file_keeps_the_marks(answer, marks):
    write(DOUBLE)
    right = doubled(answer())
    answer(f"q={right}")
    file = Path("key-zoe.json")
    file.write_text(file.read_text("utf-8").replace('"Zoe"', '"Zoë"', 1), "utf-8")
    assert marks() == [(right, "1", "counted")]


def test_another_spelling_carries_on_in_the_same_file_and_variant(answer):
    write(DOUBLE)
    right = doubled(answer(student="Zoë Example"))
    answer("q=1", student="Zoë Example")
    answer(f"q={right}", student="Example,  Zoe")
    (file,) = Path().glob("*.json")
    assert json.loads(file.read_text("utf-8"))["answers"] == {"q": right}


@pytest.mark.parametrize("count", [1, -1])
def test_a_classmates_file_under_a_new_name_is_marked_in_the_new_names_variant(answer, marks, count):
    write(DOUBLE)
    right = doubled(answer())
    answer(f"q={right}")
    file = Path("key-zoe.json")
    file.write_text(file.read_text("utf-8").replace('"Zoe"', '"Student B"', count), "utf-8")
    assert marks() == [(right, "0", "counted")]


def test_a_copy_of_a_lesson_with_its_title_starts_unanswered(answer):
    first = SUM.replace("later", "instant")
    write(first)
    write(first.replace("2 + 2", "3 + 3").replace("= 4", "= 6"), "copy.toml")
    answer("q=4", "--save", "a.json")
    listing = answer("--save", "a.json", lesson="copy.toml")
    assert "0 of 1 answered" in listing
    assert "6" not in listing
    assert "Right: 6" in answer("q=6", "--save", "a.json", lesson="copy.toml")
    assert "Right: 4" in answer("--save", "a.json")


@pytest.mark.parametrize("seed", range(8))
def test_the_screen_and_the_gradebook_agree_whatever_the_teacher_and_the_student_do(answer, marks, seed):
    rng = random.Random(seed)
    earned = None
    was_told = False
    for turn in range(8):
        feedback = rng.choice(["later", "later", "later", "instant"]) if turn else "later"
        write(DOUBLE.replace("later", feedback).replace("3000", rng.choice(["3000", "4000"])))
        listing = answer()
        was_told = was_told or feedback == "instant"
        if feedback == "instant":
            assert ("Right: " in listing) == (earned == "1")
        is_right = rng.random() < 0.5
        answer(f"q={doubled(listing) if is_right else 1}")
        earned = earned if was_told else str(int(is_right))
        assert [points for _, points, _ in marks()] == [earned]


def test_a_file_of_format_1_keeps_its_marks_and_can_be_carried_on(answer, marks):
    shutil.copytree(FIXTURES / "format2", ".", dirs_exist_ok=True)
    shutil.copy(FIXTURES / "answers1" / "answers.json", ".")
    released = [("0.00409", "2"), ("bias", "0"), ("6/2", "1"), ("It has seen them.", "")]
    assert marks(key="lesson.toml") == [(*mark, "counted") for mark in released]
    answer("why=b", "guess=10", "--save", "answers.json", student="Zoë Example", lesson="lesson.toml")
    assert json.loads(Path("answers.json").read_text("utf-8"))["format"] == 2
    assert [mark[:2] for mark in marks(key="lesson.toml") if mark[0] != "10"] == released


def test_a_file_of_format_2_keeps_its_marks(marks):
    shutil.copy(FIXTURES / "answers2" / "answers.json", ".")
    assert marks(key=str(FIXTURES / "format3" / "lesson.toml")) == [
        ("50%", "0", "counted"),
        ("2 - sqrt(3)", "0", "counted"),
        ("A ring can be reflected.", "", "counted"),
        ("bias; training error", "1", "counted"),
    ]


@pytest.mark.parametrize("history", [[1], [{"kind": "answer"}], [{"kind": "other", "id": "q"}], {}])
def test_a_damaged_history_is_refused_and_left_alone(run, history):
    write(SUM)
    text = json.dumps(
        {"format": 2, "lesson": "Week 1", "student": "Zoe", "answers": {}, "drafts": {}, "history": history}
    )
    write(text, "key-zoe.json")
    assert "is damaged" in run("answer", "key.toml", "--student", "Zoe", "q=4", status=2)
    assert Path("key-zoe.json").read_text() == text


def released_answers(title, student, answers):
    document = {"format": 1, "lesson": title, "student": student, "answers": answers}
    write(json.dumps(document), f"{student}.json")


def test_a_released_answer_to_a_retired_question_keeps_its_mark_until_its_successor_is_answered(
    answer, marks
):
    # The first release gave these 1 and 0.
    released_answers("Practice: least squares and ridge", "Right", {"best-penalty": "0.125"})
    released_answers("Practice: least squares and ridge", "Wrong", {"best-penalty": "0.125"})
    assert marks(key="practice-regression") == [("0.125", "1", "changed"), ("0.125", "0", "changed")]
    answer("ridge-saves=7", "--save", "Right.json", student="Right", lesson="practice-regression")
    assert marks(key="practice-regression")[0] == ("7", "0", "counted")


@pytest.mark.parametrize("name", ["practice-regression", "energy-project"])
def test_a_retired_question_is_worth_what_its_successor_is(name):
    key = open_lesson(name, Policy())
    points = {step.id: step.question.points for step in key.questions}
    retired = retired_questions(key).questions
    assert retired
    assert [step.question.points for step in retired] == [points[SUCCESSORS[step.id]] for step in retired]


@pytest.mark.parametrize(
    ("lab", "params", "name", "given", "outcome"),
    [
        # The first release expected laplace, 2 and 0.381 here, but those choices have been corrected.
        ("fit", 'data = "diabetes", seed = 3', "chosen.model", "laplace", ("", "changed")),
        ("cluster", 'graph = "lesmis"', "summary.clusters", "2", ("", "changed")),
        ("cluster", 'graph = "lesmis"', "modularity", "0.381", ("", "changed")),
        # Nothing that these rest on has been corrected.
        ("fit", 'data = "diabetes", seed = 3', "best.1.cv_rmse", "99", ("0", "counted")),
        ("cluster", 'graph = "lesmis"', "summary.edges", "99", ("0", "counted")),
        ("fit", 'data = "diabetes", kernel = ["linear"]', "chosen.test_rmse", "99", ("0", "counted")),
        ("cluster", 'graph = "lesmis", clusters = 2', "modularity", "0.381", ("1", "counted")),
        ("cluster", 'graph = "lesmis", clusters = 2', "modularity", "0.5", ("0", "counted")),
    ],
)
def test_a_released_answer_is_left_to_the_teacher_only_if_its_right_answer_was_corrected(
    marks, lab, params, name, given, outcome
):
    step = f'lab = "{lab}"\nparams = {{ {params} }}\nquestion = "Which?"\nanswer = "{{{name}}}"'
    write(HEADING.replace("format = 3", "format = 2") + step)
    released_answers("Week 1", "Zoe", {"q": given})
    assert marks() == [(given, *outcome)]
