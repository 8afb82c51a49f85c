"""The package's public names, and what importing them costs."""

import subprocess
import sys

import pytest

import engine


def modules_after(code):
    listing = f"import sys; {code}; print(*sys.modules)"
    return set(
        subprocess.run(
            [sys.executable, "-c", listing], capture_output=True, text=True, check=True
        ).stdout.split()
    )


def test_importing_the_package_loads_no_mathematics():
    assert {name for name in modules_after("import engine") if name.startswith("engine.")} == {
        "engine.errors"
    }


def test_no_public_name_loads_a_slow_library():
    loaded = modules_after("from engine import *; KernelRidge('poly', 1).fit([[1]], [1]).predict([[2]])")
    assert "engine.selection.api" in loaded
    assert not loaded & {"scipy", "sklearn"}


def test_each_public_name_resolves_to_the_object_of_that_name():
    assert [getattr(engine, name).__name__ for name in engine.__all__] == engine.__all__
    assert set(engine.__all__) <= set(dir(engine))
    with pytest.raises(AttributeError, match="no attribute 'elastic_net'"):
        engine.elastic_net  # noqa: B018
