import os
import subprocess

import pytest

from tui.core.command_line import shell_line

WORDS = [
    "my data.csv",
    "C:\\Users\\x.csv",
    "1,1-2,2",
    "@x",
    "target='a b'",
    "x**2 - abs(x)",
    "é",
    "",
    "a&b|c;d",
]
AWKWARD = ["$HOME", 'say "hi"', "it's `x`", "wow!", "\\\\server\\x", "end\\"]


@pytest.mark.skipif(os.name != "posix", reason="needs a Unix shell")
def test_a_unix_shell_splits_the_line_into_the_same_arguments():
    line = shell_line(["printf", "%s\n", *WORDS, *AWKWARD])
    assert (
        subprocess.run(line, shell=True, capture_output=True, text=True).stdout.splitlines()
        == WORDS + AWKWARD
    )


def test_ordinary_words_are_quoted_as_cmd_and_powershell_read_them():
    assert shell_line(["eigenlab", "--s-min=-3.5", *WORDS]) == " ".join(
        ["eigenlab --s-min=-3.5", *(f'"{word}"' for word in WORDS)]
    )


def test_on_windows_the_rest_is_quoted_for_powershell(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    expected = ["'$HOME'", "'say \"hi\"'", "'it''s `x`'", '"wow!"', '"\\\\server\\x"', "'end\\'"]
    assert shell_line(AWKWARD) == " ".join(expected)
