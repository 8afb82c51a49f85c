"""The Python reference is made from the docstrings, which are complete and whose examples run."""

import doctest
import inspect
import re

import pytest

from scripts.manual import ROOT
from scripts.reference import PACKAGES, arguments, entries, public_objects, reference_page, sections

PUBLIC = {f"{package}.{name}": each for package in PACKAGES for name, each in public_objects(package).items()}
FUNCTIONS = [name for name, each in PUBLIC.items() if inspect.isfunction(each)]
VERBS = "Build Compute Draw Estimate Evaluate Find Fit Hold Join Partition Read Report Run Smooth Solve Write"


@pytest.mark.parametrize("package", PACKAGES)
def test_the_page_is_up_to_date(package):
    assert (ROOT / f"docs/python/{package}.md").read_text("utf-8") == reference_page(package), (
        "Run: make manual"
    )


@pytest.mark.parametrize("package", PACKAGES)
def test_each_example_runs_by_itself(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner()
    for block in re.findall(r"^```pycon\n(.*?)^```", reference_page(package), re.M | re.S):
        text = f">>> import numpy as np\n>>> from {package} import *\n{block}"
        runner.run(doctest.DocTestParser().get_doctest(text, {}, package, None, 0))
    assert runner.tries > 0
    assert runner.failures == 0


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_opens_with_a_verb(name):
    assert inspect.getdoc(PUBLIC[name]).split()[0] in VERBS.split()


@pytest.mark.parametrize("name", [*FUNCTIONS, "engine.KernelRidge"])
def test_every_argument_is_described(name):
    listed = entries(sections(PUBLIC[name]).get("Parameters", ""))
    described = [each.lstrip("*") for names, _, description in listed if description for each in names]
    assert sorted(described) == sorted(each.name for each in arguments(PUBLIC[name]))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_its_result_and_an_example(name):
    assert {"Returns", "Examples"} <= set(sections(PUBLIC[name]))
