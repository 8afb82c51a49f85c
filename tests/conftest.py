import gc
import logging
import os
import socket
from pathlib import Path

import pytest


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time of packing, and parallel workers must agree on every test's name."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_finish():
    """Spare the garbage collector thousands of tests and their modules, as the app does its own start-up."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path_factory):
    """No test reaches the network, or the data sets of whoever runs it."""
    look_up = socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        if host not in ("127.0.0.1", "localhost", "::1", None):
            pytest.fail(f"a test tried to reach {host}")
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("EIGENLAB_CACHE", str(tmp_path_factory.getbasetemp() / "no-data-sets"))


@pytest.fixture(autouse=True)
def no_failed_task(caplog):
    """Fail the test if asyncio reported an exception in a task or a callback."""
    yield
    records = caplog.get_records("setup") + caplog.get_records("call")
    failures = [record for record in records if record.name == "asyncio" and record.exc_info]
    assert not failures, "\n".join(map(logging.Formatter().format, failures))


@pytest.fixture
def few_draws(monkeypatch):
    """Learning curves and decompositions average over two draws, which is quick."""
    monkeypatch.setattr("engine.selection.subsampling.MAX_ORDERS", 2)
    monkeypatch.setattr("engine.selection.subsampling.MAX_HALVINGS", 2)


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data files, which are other people's work and so are not in the repository."""
    folder = os.environ.get("EIGENLAB_TEST_DATA")
    if not folder:
        pytest.skip("EIGENLAB_TEST_DATA is not set")
    return Path(folder).resolve()
