import pytest

from tui.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0, policy=None):
        code = main(words, policy)
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else out

    return run
