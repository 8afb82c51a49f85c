"""`eigenlab check`, with the student's code in a real process."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from engine.errors import InputError
from tui.cli.check import check
from tui.core.policy import Policy
from tui.lessons.checks import TASKS, check_file

WEIGHTS = """
import os, sys
import numpy as np

def weights(X, y, kernel, lam):
    {first}
    K = np.array([[kernel(a, b) for b in X] for a in X])
    return np.linalg.solve(K + {penalty} * np.eye(len(X)), y)
"""
PREDICT = """
def predict(X, alpha, kernel, x):
    return sum(a * kernel(row, x) for a, row in zip(alpha, X))
"""
RIDGE = """
import numpy as np
def ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + len(X) * lam * np.eye(X.shape[1]), X.T @ y)
"""


def kernel_ridge(first="pass", penalty="len(X) * lam"):
    return WEIGHTS.format(first=first, penalty=penalty) + PREDICT


@pytest.fixture
def checked(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def checked(task, source, *flags, form="json", encoding="utf-8", name="mine.py"):
        Path(name).write_text(source, encoding)
        status = check([task, name, "--format", form, *flags])
        out, err = capfd.readouterr()
        assert err == ""
        if form == "text":
            return out
        report = json.loads(out)
        if form == "json":
            assert status == (0 if report["passed"] else 3)
        return report

    return checked


def causes(report, prefix=""):
    return {c["cause"] for c in report["checks"] if c["name"].startswith(prefix) and not c["passed"]}


def test_a_wrong_solution_fails_and_the_corrected_one_passes(checked):
    wrong = checked("kernel-ridge", kernel_ridge(penalty="lam"))
    assert list(wrong) == ["task", "passed", "checks"]
    assert list(wrong["checks"][0]) == ["name", "passed", "cause", "message"]
    assert causes(wrong, "weights") == {"lam-not-n-lam"}
    assert causes(wrong, "predict") == set()
    right = checked("kernel-ridge", kernel_ridge())
    assert right["passed"]
    assert [c["name"] for c in right["checks"]] == [c["name"] for c in wrong["checks"]]


def test_text_explains_a_fault_once_and_cannot_command_the_terminal(checked):
    text = checked("ridge", "def ridge(X, y, lam):\n    raise ValueError('\\x1b[2J')", form="text")
    assert text.count("ValueError") == 2  # the error, and the line that raised it
    assert "line 2" in text
    assert "\x1b" not in text
    assert text.endswith("ridge: 1 of 5 checks passed.\n")


def test_gradescope(checked):
    source = RIDGE.replace("X.T @ y", "X.T @ (y - y.mean())")
    results = checked("ridge", source, form="gradescope")
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 4
    (failed,) = (test for test in results["tests"] if test["status"] == "failed")
    assert (failed["score"], failed["max_score"], failed["tags"]) == (0, 1, ["centred-labels"])


@pytest.mark.parametrize("task", TASKS)
def test_an_untouched_template_saved_by_powershell(checked, capfd, task):
    assert check([task, "--template"]) == 0
    template = capfd.readouterr().out
    assert template.isascii()
    loading, *others = checked(task, template, encoding="utf-16")["checks"]
    assert loading["passed"]
    assert all(not other["passed"] and "not written yet" in other["message"] for other in others)


@pytest.mark.parametrize(
    ("first", "cause", "words"),
    [
        ("sys.exit(0)", "exception", "SystemExit"),
        ("os._exit(0)", "exception", "ended Python"),
        ("input()", "exception", "input()"),
        ("raise KeyboardInterrupt", "exception", "KeyboardInterrupt"),
        ("while True: print('{\"passed\": true}' * 100)", "timeout", "within 2 s"),
    ],
)
def test_a_function_that_never_returns_does_not_spoil_the_other(checked, first, cause, words):
    report = checked("kernel-ridge", kernel_ridge(first), "--timeout", "2" if cause == "timeout" else "30")
    assert causes(report, "weights") == {cause}
    assert words in report["checks"][1]["message"]
    assert causes(report, "predict") == set()


@pytest.mark.parametrize(
    ("source", "expected", "words"),
    [
        ("def ridge(X, y, lam)\n    pass", {"exception"}, "line 1: def ridge"),
        ("import os; os._exit(0)", {"exception"}, "ended Python"),
        ("import time; time.sleep(99)", {"timeout"}, "__main__"),
        ("", {"missing-function"}, "def ridge(X, y, lam)"),
        ("def ridge(X, y): pass", {"exception"}, "takes 2 positional arguments"),
    ],
)
def test_a_file_with_no_usable_function(checked, source, expected, words):
    report = checked("ridge", source, "--timeout", "1" if "sleep" in source else "30")
    assert causes(report) == causes(report, "ridge") == expected
    assert any(words in c["message"] for c in report["checks"])


def test_functions_are_still_judged_if_the_script_below_them_fails(checked):
    report = checked("ridge", RIDGE + "open('absent.csv')")
    assert causes(report, "the file") == {"exception"}
    assert causes(report, "ridge") == set()


def test_an_untidy_script_passes(checked):
    Path("helper.py").write_text(RIDGE)
    script = """
import atexit, os, sys, threading, time
from helper import ridge
print("noise"); os.write(1, b"\\xff{"); os.write(2, b"noise")
threading.Thread(target=time.sleep, args=(99,)).start()
atexit.register(time.sleep, 99)
os.chdir(".."); sys.stdout.close(); os.closerange(0, 64)
if hasattr(os, "fork"): os.fork()
"""
    assert checked("ridge", script, name="code.py")["passed"]
    assert sorted(os.listdir()) == ["code.py", "helper.py"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_children_are_killed(checked):
    script = "import subprocess; open('id', 'w').write(str(subprocess.Popen(['sleep', '99']).pid))"
    assert checked("ridge", RIDGE + script)["passed"]
    command = Path("/proc", Path("id").read_text(), "cmdline")
    for _ in range(500):
        try:
            if not command.read_bytes():  # dead, but not yet reaped
                return
        except OSError:
            return
        time.sleep(0.01)
    pytest.fail("The student's child process is still running.")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["lasso", "a.py"], "kernel-ridge"),
        (["ridge"], "--template > FILE.py"),
        (["ridge", "absent.py"], "no file absent.py"),
        (["ridge", "a.py", "--template"], "takes no file"),
        (["ridge", "a.py", "--timeout", "nan"], "--timeout must"),
        (["ridge", "a.ipynb"], "notebook"),
        (["ridge", "a.py"], "not plain text"),
    ],
)
def test_bad_arguments_and_files_are_refused(tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    Path("a.ipynb").write_text("{}")
    Path("a.py").write_bytes(b"PK\3\4\0\0")
    with pytest.raises(InputError, match=message):
        check(words)


def test_a_guest_runs_nothing(tmp_path):
    (tmp_path / "a.py").write_text(RIDGE)
    with pytest.raises(InputError, match="class server"):
        check_file(TASKS["ridge"], "a.py", Policy(guest=True, folder=tmp_path), seconds=1)


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": []} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "def ridge("}, *code]})


def test_a_notebook_is_checked_without_its_experiments(checked):
    cells = notebook(
        "%matplotlib inline\n!pip install absent\nimport numpy as np; import absent",
        "from numpy.linalg import *",
        "X, y = np.load('absent.npy')\nwhile True: pass",
        "POWER = 1\ndef penalty(X, lam):\n    return (len(X) * lam) ** POWER",
        "this is not Python",
        "%%time\ndef ridge(X, y, lam):\n"
        "    return solve(X.T @ X + penalty(X, lam) * np.eye(X.shape[1]), X.T @ y)",
        "ridge = ridge(X, y, 1)",
    )
    assert checked("ridge", cells, name="mine.ipynb")["passed"]


def test_a_notebooks_last_definition_is_diagnosed(checked):
    cells = notebook(RIDGE, RIDGE.replace("len(X) * ", ""))
    assert causes(checked("ridge", cells, name="mine.ipynb")) == {"lam-not-n-lam"}


@pytest.mark.parametrize("body", ["return 1 / 0", "return 1 +* 2"])
def test_an_error_in_a_notebook_names_its_cell(checked, body):
    cells = notebook("import numpy", f"# mine\ndef ridge(X, y, lam):\n    {body}")
    assert f"At cell 2, line 3: {body}" in " ".join(
        checked("ridge", cells, name="a.ipynb", form="text").split()
    )


@pytest.mark.skipif(sys.platform == "win32", reason="the recipe is a shell script")
@pytest.mark.parametrize(
    ("name", "content", "score"),
    [
        ("other.py", b"", 0),
        ("mine.py", b"", 0),
        ("mine.py", b"\x89PNG\r\n\x1a\n\0\0\0\xff", 0),
        ("mine.ipynb", notebook(kernel_ridge()).encode(), 8),
    ],
)
def test_the_manuals_autograder_always_gives_a_results_file(tmp_path, name, content, score):
    page = (Path(__file__).parents[3] / "docs/reference/checks.md").read_text("utf-8")
    script = page.split("```bash\n")[-1].partition("```")[0]
    script = script.replace("/autograder/venv/bin/eigenlab", f'"{sys.executable}" -P -m tui')
    for folder in ("submission", "results"):
        (tmp_path / folder).mkdir()
    (tmp_path / "submission" / name).write_bytes(content)
    subprocess.run(["sh", "-c", script.replace("/autograder", str(tmp_path))], check=True)
    results = json.loads((tmp_path / "results/results.json").read_text())
    assert (results["score"], len(results["tests"])) == (score, 8)
