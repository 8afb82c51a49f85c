"""Commands that can be pasted into a shell."""

import re
import shlex
import sys
from collections.abc import Iterable

# PowerShell gives a meaning to more characters than a Unix shell does: the comma and @ among them.
_BARE = re.compile(r"[\w./:=+-][\w./:=+@-]*", re.ASCII)
_EXPANDED_IN_DOUBLE_QUOTES = re.compile(r'[$`"!“”„]|\\(\\|$)')


def shell_line(words: Iterable[str]) -> str:
    """Join arguments into one command line, quoting them where needed.

    Double quotes mean the same to Unix shells, PowerShell and cmd, so the line works in all of them. An
    argument that they cannot protect, such as one with a $, is quoted for this system's shell, which on
    Windows is PowerShell.
    """
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if _BARE.fullmatch(word):
        return word
    if not _EXPANDED_IN_DOUBLE_QUOTES.search(word):
        return f'"{word}"'
    if sys.platform != "win32":
        return shlex.quote(word)
    if not re.search(r'[$`"“”„]|\\$', word):  # Windows expands neither ! nor the \\ of a network path
        return f'"{word}"'
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
