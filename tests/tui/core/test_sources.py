import os
import subprocess
import sys
import threading

import pytest
from numpy.testing import assert_array_equal

from engine.errors import InputError
from engine.limits import Limits
from engine.tables import prepare
from tui.core.context import Context
from tui.core.policy import Policy
from tui.core.sources import load_graph, load_table, read_bytes


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.setattr("tui.core.datasets.fetch", lambda *_: pytest.fail("a download was started"))


def test_diabetes_is_in_its_own_units():
    from sklearn.datasets import load_diabetes

    loaded, reference = load_table("diabetes", Context()), load_diabetes(scaled=False)
    data = prepare(loaded.value, limits=Limits())
    assert_array_equal(data.X, reference.data)
    assert_array_equal(data.Y[:, 0], reference.target)
    assert list(data.features) == reference.feature_names
    assert "Efron" in loaded.credit


def test_diabetes_imports_no_heavy_library():
    code = (
        "import sys; from tui.core.sources import *; load_table('diabetes', Context());"
        "print(*{'sklearn', 'pooch', 'networkx', 'python_calamine'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_file_is_read_again_only_when_it_changes(tmp_path):
    file, context = tmp_path / "mine.csv", Context()
    file.write_text("1,2\n2,3\n")
    first = load_graph(str(file), context)
    assert load_graph(str(file), context).value is first.value
    assert load_graph(str(file), context, columns=[2, 1]).key != first.key
    assert len(load_table(str(file), context).value) == 2
    file.write_text("1,2\n2,3\n3,4\n")
    second = load_graph(str(file), context)
    assert (second.value.m, second.credit) == (3, "")
    assert second.key != first.key


def test_standard_input():
    assert load_graph("-", Context(Policy(stdin=b"a b\n"))).value.labels == ("a", "b")
    with pytest.raises(InputError, match="Nothing came on standard input"):
        load_table("-", Context())
    with pytest.raises(InputError, match="standard input is empty"):
        load_table("-", Context(Policy(stdin=b"")))


def test_size_is_limited(tmp_path):
    (tmp_path / "big").write_bytes(b"1" * 11)
    context = Context(Policy(limits=Limits(file_bytes=10), stdin=b"1" * 11))
    for name in (str(tmp_path / "big"), "-"):
        with pytest.raises(InputError, match="limit is 10 bytes"):
            read_bytes(name, context)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_once_and_within_the_limit(tmp_path):
    def pipe(name):
        os.mkfifo(tmp_path / name)
        threading.Thread(target=(tmp_path / name).write_bytes, args=(b"a b\n",), daemon=True).start()
        return str(tmp_path / name)

    name, context = pipe("small"), Context()
    assert load_graph(name, context).value is load_graph(name, context).value
    with pytest.raises(InputError, match="too large"):
        read_bytes(pipe("large"), Context(Policy(limits=Limits(file_bytes=3))))


def test_a_guest_sees_no_path(tmp_path):
    (tmp_path / "empty.csv").touch()
    with pytest.raises(InputError, match=r"^empty\.csv is empty"):
        load_table("empty.csv", Context(Policy(guest=True, folder=tmp_path)))


def test_a_data_set_of_the_other_kind_is_refused_before_any_download():
    with pytest.raises(InputError, match="eigenlab spectrum facebook"):
        load_table("facebook", Context())
    with pytest.raises(InputError, match="eigenlab fit energy"):
        load_graph("energy", Context())
