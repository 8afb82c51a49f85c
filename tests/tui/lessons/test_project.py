"""The guided project, done as its steps say: the data, the code, the study and the report."""

import re
import shlex
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

import engine
from tests.tui.lessons.claims import claims, each_variant, lesson_and_step
from tui.cli import main
from tui.core.policy import Policy

PROJECT = "energy-project"
SOLUTION = """import numpy as np
def weights(X, y, kernel, lam):
    K = np.array([[kernel(a, b) for b in X] for a in X])
    return np.linalg.solve(K + len(X) * lam * np.eye(len(X)), y)
def predict(X, alpha, kernel, x):
    return sum(weight * kernel(row, x) for weight, row in zip(alpha, X))
"""


def commands(number):
    """Return the arguments of each command that a step tells the student to type."""
    _, step = lesson_and_step(PROJECT, number)
    return [shlex.split(line) for line in re.findall(r"^    eigenlab (.*)", step.text, re.M)]


def rmse_by_the_recipe(X, y, seed, ddof=0, scale_by_all=False):
    train, test = np.split(np.random.default_rng(seed).permutation(768), [384])
    seen = X if scale_by_all else X[train]
    X = (X - seen.mean(axis=0)) / seen.std(axis=0, ddof=ddof)
    mean = y[train].mean()
    K = np.exp(-0.125 * cdist(X, X[train], "sqeuclidean"))
    alpha = np.linalg.solve(K[train] + 384 * 0.001 * np.eye(384), y[train] - mean)
    return np.sqrt(np.mean((K[test] @ alpha + mean - y[test]) ** 2))


def test_the_system():
    rng = np.random.default_rng(0)
    points, y, lam = rng.standard_normal((5, 8)), rng.standard_normal(5), 0.3
    K, identity = points @ points.T, np.eye(5)
    systems = [(K + lam * identity, y), (K + 5 * lam * identity, y), (K @ K + 5 * lam * identity, K @ y)]
    alphas = [np.linalg.solve(*system) for system in systems]

    def slope(alpha, direction):
        ends = [
            np.sum((y - K @ a) ** 2) / 10 + lam * a @ K @ a / 2
            for a in (alpha + direction, alpha - direction)
        ]
        return (ends[0] - ends[1]) / 2  # exact, for a quadratic

    with claims(PROJECT, "system") as step:
        step.choices_are(*(np.allclose([slope(alpha, one) for one in identity], 0) for alpha in alphas))
        gradient = K @ ((K + 5 * lam * identity) @ y - y) / 5
        is_gradient = np.allclose([slope(y, one) for one in identity], gradient)
        step.says("‖y − Kα‖²/2n + λ αᵀKα/2. Set the gradient to 0", holds=is_gradient)


def test_the_recipe_gives_each_students_answer(energy):
    data = engine.read_table(energy, target="Y1", features=[f"X{column}" for column in range(1, 9)])
    X, y = data.X, data.y[:, 0]
    for step in each_variant(PROJECT, "own-result"):
        seed = step["seed"]
        step.answer_is(rmse_by_the_recipe(X, y, seed))
        assert step.question.is_right(f"{rmse_by_the_recipe(X, y, seed, ddof=1):.3g}")  # as pandas scales
        leaked = rmse_by_the_recipe(X, y, seed, scale_by_all=True)
        assert not step.question.is_right(str(leaked))
        assert not step.question.is_right(f"{leaked:.3g}")
        for words in ("X1 to X8", "Y1", "1. Train", "2. Scale", "3. Subtract", "4. Take"):
            step.says(words, holds=True)  # as done above
        step.says("first {} rows of numpy.random.default_rng({}).permutation({})", 384, seed, 768)
        step.says("exp(−{}‖x − z‖²) and λ = {}", 0.125, 0.001)


def test_the_study(energy):
    with claims(PROJECT, 4) as step:
        step.says("{} simulated buildings, each with {} measurements", 768, 8)
    with claims(PROJECT, "kernels") as step:
        best = step.result.table("best")
        linear, least = best["cv_rmse"][list(best["model"]).index("linear")], best["cv_rmse"].min()
        step.choices_are(linear < 1.01 * least, 1.01 * least <= linear < 1.1 * least, linear > 3 * least)
        step.says("four kernels", holds=len(best["model"]) == 4)
        step.says("is {}, for the laplace kernel, against {} for linear", least, linear)
    with claims(PROJECT, "which-error") as step:
        loo, test = step.layer("LOO").y, step.layer("test").y
        step.choices_are(False, False, True, False)  # only the test rows had no part in the fit or in λ
        step.says("LOO is {} and test is {}", loo.min(), test[loo.argmin()])
        step.says("This is the laplace kernel", holds="laplace" in step.picture.panels[0].title)
    with claims(PROJECT, "real-lead") as step:
        table = step.result.table("comparison")
        tied = {model for model, is_tied in zip(table["model"], table["tied"], strict=True) if is_tied}
        step.choices_are(*(tied - {"laplace"} == others for others in (set(), {"poly"}, {"poly", "linear"})))
    with claims(PROJECT, "more-data") as step:
        curves = step.layer("test"), step.layer("pinned test")
        linear, laplace = (1 - line.y[-1] / line.y[list(line.x).index(192)] for line in curves)
        step.choices_are(linear > 2 * laplace, laplace > 2 * linear, 0.5 < linear / laplace < 2)
        step.says("almost levelled off", holds=linear < 0.02)
        step.says("still improving", holds=laplace > 0.2)


def test_the_commands_lead_from_the_teachers_file_to_a_report(public_data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EIGENLAB_CACHE", str(tmp_path / "cache"))
    Path("ENB2012_data.xlsx").write_bytes((public_data / "tables/energy/ENB2012_data.xlsx").read_bytes())
    download, from_copy = commands(1)
    assert main(from_copy) == main(download) == 0  # the second finds it there
    template, check = commands(3)
    capsys.readouterr()
    assert template[-2:] == [">", "mine.py"]
    assert main(template[:-2]) == 0
    Path("mine.py").write_text(capsys.readouterr().out, "utf-8")
    assert main(check) == 3
    Path("mine.py").write_text(SOLUTION)
    assert main(check) == 0
    Path("discussion.md").write_text("I would use *laplace*.")
    (report,) = commands(10)
    assert main([*report, "--sample", "60", "--repeats", "2", "--kernel", "laplace"]) == 0  # for speed
    page = Path("report.html").read_text("utf-8")
    for part in ("Your Name", "<em>laplace</em>", "np.linalg.solve", "Tsanas", "Cooling Load"):
        assert part in re.sub("</?span[^>]*>", "", page)


def test_without_the_data_the_message_says_how_to_get_it(capsys):
    assert main(["run", PROJECT, "--step", "1"], Policy(guest=True)) == 0
    assert main(["run", PROJECT], Policy(guest=True)) == 2
    assert re.search("energy-project, step 4: .* eigenlab data get energy", capsys.readouterr().err)
