"""Run the examples on a page of the manual, and put their output into the page.

A page's blocks run in order, in one temporary folder. A `python` block is executed, and a `toml` block is
opened as a lesson. In an `sh` block, the `eigenlab` commands that only print are run, and the commands that
open a lab are only parsed. A comment on the line before a block changes how it is used:

    <!-- file depths.csv -->    the block is saved under this name
    <!-- output -->             the block is filled with what the last `sh` block printed

`output` takes these options, which are applied in order:

    status=2        the exit status that the last command must have
    paragraph=2     keep that paragraph, or those of a range such as 2-4; a lab's first is its chart
    from="Notes"    start at the first line that holds this text
    lines=5         keep this many lines
"""

import contextlib
import inspect
import io
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

from tui.cli import main
from tui.cli.arguments import app_request
from tui.core.policy import Policy
from tui.labs import LABS

COLUMNS = 100
BLOCK = re.compile(
    r"^(?:<!-- (?P<mark>file|output)\b(?P<options>[^\n]*?) -->\n+)?```(?P<language>\w+)\n(?P<body>.*?)^```",
    re.M | re.S,
)
HEADLESS = re.compile(r"^eigenlab ((?:run|lessons|assign|answer|grade|data list)\b.*)", re.M)
OPENS_LAB = re.compile(rf"^eigenlab ((?:{'|'.join(LABS)})\b.*)", re.M)
ANY_COMMAND = re.compile(r"^eigenlab (.*)", re.M)


def with_outputs(page: str) -> str:
    """Run a page's examples, and return its text with the output blocks filled. Raise if an example fails."""
    blocks = list(BLOCK.finditer(page))
    outputs = {}
    namespace: dict[str, Any] = {}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        mock.patch.dict(os.environ, COLUMNS=str(COLUMNS), PATH=path),
    ):
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block["mark"] == "file":
                save_block(block, Path(folder))
            elif block["mark"] == "output":
                assert block.start() in outputs, "An output block must follow an sh block."
            elif block["language"] == "python":
                run_python(block["body"], namespace)
            elif block["language"] == "toml":
                Path("example.toml").write_text(block["body"], "utf-8")
                run_command("run example.toml")
            elif block["language"] == "sh" and following and following["mark"] == "output":
                outputs[following.start()] = shown_output(block["body"], following["options"])
            elif block["language"] == "sh":
                run_script(block["body"].replace("\\\n", ""))

    def filled(block: re.Match[str]) -> str:
        if block["mark"] != "output":
            return block[0]
        return page[block.start() : block.start("body")] + outputs[block.start()] + "```"

    return BLOCK.sub(filled, page)


def save_block(block: re.Match[str], folder: Path) -> None:
    """Write a block into `folder`, under the name that its `<!-- file NAME -->` comment gives."""
    file = folder / block["options"].strip()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(block["body"], "utf-8")


def run_script(script: str) -> None:
    """Run a shell block's non-interactive commands, and check the flags of the commands that open a lab."""
    for command in HEADLESS.findall(script):
        run_command(command)
    for command in OPENS_LAB.findall(script):
        app_request(shlex.split(command, comments=True), Policy())


def run_python(code: str, namespace: dict[str, Any]) -> None:
    """Run a Python block in `namespace`, checking each `print` against the comment that follows it."""

    def checked_print(*values: Any) -> None:
        line = code.splitlines()[inspect.currentframe().f_back.f_lineno - 1]
        _, _, documented = line.partition(")  # ")
        assert documented in ("", " ".join(map(str, values))), line

    namespace["print"] = checked_print
    exec(code, namespace)


def run_command(command: str, status: int = 0) -> str:
    """Run `eigenlab COMMAND`, check its exit status, and return its standard output and error together."""
    stream = io.StringIO()
    with contextlib.redirect_stdout(stream), contextlib.redirect_stderr(stream):
        actual = main(shlex.split(command, comments=True))
    assert actual == status, f"eigenlab {command} ended with status {actual}:\n{stream.getvalue()}"
    return stream.getvalue()


def shown_output(script: str, option_text: str) -> str:
    """Run every `eigenlab` line of a shell block, and return the part of the output that the options
    select.
    """
    options = dict(word.split("=", 1) for word in shlex.split(option_text))
    *earlier, last = ANY_COMMAND.findall(script.replace("\\\n", ""))
    text = "".join(map(run_command, earlier)) + run_command(last, int(options.pop("status", 0)))
    if "paragraph" in options:
        bounds = options.pop("paragraph").split("-")
        text = "\n\n".join(text.split("\n\n")[int(bounds[0]) - 1 : int(bounds[-1])])
    if "from" in options:
        text = text[text.rfind("\n", 0, text.index(options.pop("from"))) + 1 :]
    lines = text.rstrip().splitlines()
    if "lines" in options:
        lines = lines[: int(options.pop("lines"))]
    assert lines, f"No output is left of: {script}"
    assert not options, f"There is no such option of output: {', '.join(options)}"
    return "".join(f"{line}\n" for line in lines)
