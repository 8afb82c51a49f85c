from tests.tui.cli.conftest import run  # noqa: F401 (a fixture)
