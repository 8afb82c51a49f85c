"""`eigenlab run` and the other commands, in this process."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest

from engine.errors import Message, Parameter
from tui import labs, lessons
from tui.cli import main
from tui.cli.flags import lab_parser
from tui.core.context import Cache
from tui.core.messages import with_flags
from tui.core.params import fields
from tui.core.policy import Policy

NAMES = ["[/x]", "<script>alert(1)</script>", "$x^$", "=SUM(A1)", "\x1b[31mred"]


@pytest.fixture
def awkward(tmp_path):
    rows = np.random.default_rng(0).standard_normal((30, len(NAMES))).round(3)
    with open(tmp_path / "awkward.csv", "w", newline="") as file:
        csv.writer(file).writerows([NAMES, *rows])
    return "awkward.csv"


def test_help_and_version(run):
    assert all(name in run("--help") for name in labs.LABS)
    assert run("--version").startswith("eigenlab 0.")
    assert "--max-degree N" in run("run", "tradeoff", "--help")


@pytest.mark.parametrize("lab", labs.LABS)
def test_json_and_csv_hold_the_same_numbers(run, lab):
    document = json.loads(run("run", lab, "--format", "json"), parse_constant=pytest.fail)
    assert {"lab", "params", "summary", "tables", "notes"} <= set(document)
    for name, rows in document["tables"].items():
        printed = list(csv.DictReader(io.StringIO(run("run", lab, "--format", "csv", "--table", name))))
        assert printed == [
            {key: "" if value is None else str(value) for key, value in row.items()} for row in rows
        ]


def test_piped_text_is_plain_and_has_chart_table_and_summary(run):
    text = run("run", "spectrum", "hypercube", "--k", "4", "--view", "values")
    assert "\x1b" not in text
    assert all(part in text for part in ("└", "multiplicity", "λ₂"))
    assert not any("\u2500" <= char <= "\u28ff" for char in run("run", "tradeoff", "--ascii"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run", "needs a lab"),
        ("run nothing", "not a lab"),
        ("run fit missing.csv", "no file missing.csv"),
        ("fit missing.csv", "no file missing.csv"),
        ("run fit .", "folder"),
        ("run tradeoff --bogus", "--bogus"),
        ("run tradeoff --n 0", "from 1 to 2000"),
        ("run tradeoff --n 2.5", "whole number"),
        ("run tradeoff --sigma nan", "sigma must be"),
        ("run tradeoff --sigma -1e3", "sigma must be"),
        ("run tradeoff --model forest", "one of knn, poly, kernel"),
        ("run tradeoff --view pie", "risk, sets"),
        ("run tradeoff --cursor inf", "finite"),
        ("run tradeoff --format json --table pie", "Choose from: risk"),
        ("run tradeoff --pin sigma", "NAME=VALUE"),
        ("run tradeoff --save out.doc", ".html"),
        ("run tradeoff --save nowhere/out.csv", "no folder nowhere"),
        ("tradeoff", "needs a terminal"),
        ("data get nothing", "energy"),
    ],
)
def test_bad_input_exits_2_with_its_cause(run, words, cause):
    message = run(*words.split(), status=2)
    assert cause in message
    assert message.count("\n") == 1


def test_a_flag_without_effect_is_pointed_out(capsys):
    assert main(["run", "tradeoff", "--model", "knn", "--gamma", "3"]) == 0
    assert "--gamma has no effect" in capsys.readouterr().err


@pytest.mark.parametrize("lab", ["fit", "cluster"])  # standardize is on in one, and off in the other
@pytest.mark.parametrize("value", [True, False])
def test_advice_on_a_switch_is_a_flag_that_sets_it(lab, value):
    switches = [name for name, field in fields(labs.load(lab).params).items() if field.kind is bool]
    flags = [with_flags(Message(Parameter(name, value))) for name in switches]
    options = lab_parser(labs.load(lab), headless=True).parse_args(flags)
    assert [getattr(options, name) for name in switches] == [value] * len(switches)


def test_pinning_names_the_difference(run):
    text = run("run", "tradeoff", "--sigma", "1", "--pin", "sigma=0.5", "--cursor", "1")
    assert "pinned test" in text
    assert "noise σ 0.5 → 1" in text
    assert "test 0.5 → 2" in text


def test_names_stay_text_in_every_output(run, awkward):
    fit = ["run", "fit", awkward, "--method", "ridge"]
    assert "\x1b" not in run(*fit, "--view", "data")
    page = run(*fit, "--format", "html")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "\x1b" not in page
    assert 'src="http' not in page
    cells = [
        cell
        for row in csv.reader(io.StringIO(run(*fit, "--format", "csv", "--table", "coefficients")))
        for cell in row
    ]
    assert "'=SUM(A1)" in cells
    assert "=SUM(A1)" not in cells
    assert json.loads(run(*fit, "--format", "json"))["summary"]["features"] == NAMES[:-1]


def test_standard_input(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"1 2\n2 3\n")))
    assert json.loads(run("run", "spectrum", "-", "--format", "json"))["summary"]["lambda2"] == pytest.approx(
        1
    )


def test_a_fault_gives_no_traceback_and_a_guest_no_detail(run, monkeypatch):
    monkeypatch.delenv("EIGENLAB_DEBUG", raising=False)
    monkeypatch.setattr(Cache, "get", lambda *_: {}["/srv/secret"])
    assert "KeyError" in run("run", "tradeoff", status=1)
    assert "secret" not in run("run", "tradeoff", status=1, policy=Policy(guest=True))


def test_run_loads_no_textual_and_the_library_no_screen():
    script = (
        "import sys, engine, graphs; assert not {'rich', 'sklearn', 'tui'} & set(sys.modules)\n"
        "from tui.cli import main; main(['run', 'tradeoff'])\n"
        "assert not {'textual', 'matplotlib', 'sklearn', 'asyncssh'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""


@pytest.mark.parametrize(
    ("call", "unneeded"),
    [
        ("tui.cli.main(['--help'])", {"numpy", "pydantic"}),
        ("tui.cli.main(['lessons'])", {"graphs", "scipy"}),
        ("tui.run('tradeoff')", {"graphs", "pyarrow"}),
    ],
)
def test_a_light_command_imports_no_heavy_package(call, unneeded):
    script = f"import sys, tui.cli; {call}; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert unneeded & set(done.stderr.split()) == set()


def test_the_list_of_lessons_counts_what_opening_each_finds(run):
    for name, line in zip(lessons.shipped(), run("lessons").splitlines(), strict=False):
        lesson = lessons.open_lesson(name, Policy())
        assert f"{lesson.title} ({len(lesson.steps)} steps, {len(lesson.questions)} question" in line


def test_a_whole_lesson_or_one_step(run):
    whole = json.loads(run("run", "bias-variance", "--format", "json"))
    assert whole["steps"][3] == json.loads(run("run", "bias-variance", "--step", "4", "--format", "json"))
    assert "--step N" in run("run", "bias-variance", "--format", "csv", status=2)
    assert "from 1 to 6" in run("run", "bias-variance", "--step", "7", status=2)
