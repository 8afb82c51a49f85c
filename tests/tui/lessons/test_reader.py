import re
from pathlib import Path

import pytest

from engine.errors import InputError
from tui import labs, lessons
from tui.core.context import Context
from tui.core.policy import Policy
from tui.core.state import State
from tui.export.save import save
from tui.workspace.scene import result_and_scene

FORMAT_1 = Path(__file__).parent / "fixtures" / "format1"
STEP = 'format = 1\n[[steps]]\nlab = "tradeoff"\n'


def test_format_1_opens_whole():
    lesson = lessons.open_lesson(str(FORMAT_1 / "lesson.toml"), Policy())
    curve, graph, fit = (step.state for step in lesson.steps)
    assert (lesson.title, lesson.steps[0].question.text, lesson.steps[0].text) == (
        "Every key of format 1",
        "Is a cubic enough?",
        "Nearly.",
    )
    assert (curve.view, curve.cursor, curve.scale, curve.params.max_degree, curve.pinned.sigma) == (
        "fits",
        3,
        "linear",
        9,
        0.25,
    )
    assert result_and_scene(curve, Context())[1].picture.readout["variance"] == pytest.approx(0.25 * 4 / 20)
    assert result_and_scene(graph, Context())[0].summary["lambda2"] == pytest.approx(3)
    assert (fit.params.kernel, fit.params.gamma, fit.params.s_min) == (("linear", "gaussian"), (0.1,), -4)


def test_data_paths_follow_the_lesson_file(tmp_path, monkeypatch):
    (tmp_path / "old" / "lessons").mkdir(parents=True)
    (tmp_path / "old" / "ring").write_text("a b\n")  # a file that is named like a family
    monkeypatch.chdir(tmp_path / "old")
    state = State("spectrum", labs.load("spectrum").params.parse({"graph": "./ring"}))
    for name in ("lessons/a.toml", "b.toml"):
        save(name, state, None, Context())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").rename(tmp_path / "new")
    for folder, name in ((".", "new/lessons/a.toml"), ("new", "b.toml")):
        monkeypatch.chdir(folder)
        (step,) = lessons.open_lesson(name, Policy()).steps
        assert result_and_scene(step.state, Context())[0].summary["vertices"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_lesson_saved_by_a_windows_editor(encoding):
    raw = (STEP + 'text = "Léon’s bias² is 0."\n').replace("\n", "\r\n").encode(encoding)
    assert lessons.parse(raw, "a.toml").steps[0].text == "Léon’s bias² is 0."


def test_a_lesson_may_name_things_in_any_letter_case():
    typed = 'format = 1\n[[steps]]\nlab = "Tradeoff"\nview = "FITS "\nscale = "Log"\nparams.model = "KNN"'
    (step,) = lessons.parse(typed.encode(), "a.toml").steps
    state = step.state
    assert (state.lab, state.view, state.scale, state.params.model) == ("tradeoff", "fits", "log", "knn")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "format = 3"),
        ("format = 4\nwhatever = 1", "Upgrade eigenlab"),
        ("format = 1", "no steps"),
        ("format = 1\nsteps = [1]", "[[steps]] table"),
        ("format = 1\ntitel = 'x'", "'titel' is unknown"),
        ("format = 1\n[[steps]\n", "line 2"),
        (STEP + "questoin = 'x'", "step 1: the key 'questoin'"),
        (STEP + "answer = 1", "step 1: the key 'answer' is unknown in format 1"),
        ("format = 2\nfeedback = 'never'\n[[steps]]", "feedback must be"),
        (STEP + "view = 'pie'", "no view 'pie'"),
        (STEP + "cursor = nan", "finite"),
        (STEP + "params = { sigma = -1 }", "sigma must be"),
        (STEP + "params = { n = true }", "n must be"),
        (STEP + "params = { colour = 1 }", "no parameter 'colour'"),
        (STEP.replace("tradeoff", "fit") + "params = { kernel = ['k.py:k'] }", "never runs code"),
        (STEP.replace("tradeoff", "fit") + "pinned = { kernel = 'k.py:k' }", "never runs code"),
        (STEP.replace("tradeoff", "fit") + "params = { data = '-' }", "standard input"),
    ],
)
def test_a_faulty_lesson_names_its_fault(text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        lessons.parse(text.encode(), "a.toml")
