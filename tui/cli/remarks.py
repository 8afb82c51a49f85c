"""What a command says beside its output."""

import sys

from tui.formatting import printable


def remark(*sentences: str) -> None:
    """Print each on standard error, after the program's name."""
    for sentence in sentences:
        print(f"eigenlab: {printable(sentence)}", file=sys.stderr)
