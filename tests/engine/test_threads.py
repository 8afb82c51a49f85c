"""A lab runs on one BLAS thread, unless its matrices are large."""

import numpy as np
import pytest
import scipy.linalg  # noqa: F401 (loads scipy's own BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from tui import labs
from tui.core.context import Context
from tui.workspace.scene import run_lab


def thread_counts():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


class ThreadCounter(Context):
    """Record the number of threads at the end of each cached step of a run."""

    def __init__(self):
        super().__init__()
        self.counts = set()

    def cached(self, key, compute):
        value = super().cached(key, compute)
        self.counts |= thread_counts()
        return value


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    with threadpool_limits(2, "blas"):
        if thread_counts() != {2}:
            pytest.skip("This BLAS cannot be told how many threads to use.")
        yield
        assert thread_counts() == {2}


def counts_in_run(lab, **values):
    context = ThreadCounter()
    run_lab(lab, labs.load(lab).params.parse(values), context)
    return context.counts


@pytest.mark.parametrize("lab", labs.LABS)
def test_each_lab_runs_its_defaults_on_one_thread(lab):
    assert counts_in_run(lab) == {1}


def test_a_large_simulation_keeps_its_threads():
    assert 2 in counts_in_run("linear", n=700, d=600, trials=2)


def test_a_large_kernel_fit_keeps_its_threads(tmp_path):
    table = np.random.default_rng(0).normal(size=(1200, 3))
    np.savetxt(tmp_path / "rows.csv", table, delimiter=",", header="a,b,y", comments="")
    assert 2 in counts_in_run("fit", data=str(tmp_path / "rows.csv"), method="kernel")


def test_the_users_choice_of_threads_is_left_alone(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    assert counts_in_run("linear") == {2}
