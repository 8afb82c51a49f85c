import pytest


@pytest.fixture
def server(running):
    """The module's running server, which is left without students or a presenter after each test."""
    from tests.tui.classroom.support import until  # it cannot be imported on Windows, where these are skipped

    yield running
    running.clear()
    until(lambda: running.log.count("presenting began") == running.log.count("presenting ended"))
