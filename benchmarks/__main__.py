"""`python -m benchmarks [PART ...]` measures, and writes the tables of docs/performance.md.

Run it on an otherwise idle machine. Each part runs in a new process, and prints its tables as Markdown.
"""

import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy  # noqa: F401 (it loads the BLAS that `machine` describes)
from threadpoolctl import threadpool_info

PARTS = (
    "screen",
    "classroom",
    "labs",
    "growth",
    "engine_calls",
    "regression",
    "graph_calls",
    "spectra",
    "smoothing",
    "reading",
    "fit_defaults",
    "clustering",
)
PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
PACKAGES = ("numpy", "scipy", "scikit-learn", "pandas", "pyarrow", "networkx", "textual", "plotext")


def machine() -> str:
    """Describe the hardware and the versions in a sentence."""
    cpu = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpu.read_text()) if cpu.exists() else None
    blas = threadpool_info()[0]
    return (
        f"{os.cpu_count()} cores of {named[1] if named else platform.machine()}; {platform.system()}, Python "
        f"{platform.python_version()}, {', '.join(f'{name} {version(name)}' for name in PACKAGES)}. "
        f"Both sides use {blas['internal_api']} with {blas['num_threads']} threads."
    )


def measured(part: str) -> str:
    """Run one part in a new process, and return what it printed."""
    command = [sys.executable, "-c", f"from benchmarks.{part} import main; main()"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as child:
        lines = []
        for line in child.stdout or ():
            print(line, end="", flush=True)
            lines.append(line)
    if child.returncode:
        raise SystemExit(f"The part {part} failed, so its tables stay as they were.")
    return "".join(lines)


def write_section(name: str, text: str) -> None:
    """Replace the text between the page's two marks of this name."""
    start, end = f"<!-- measured: {name} -->", f"<!-- end: {name} -->"
    before, _, rest = PAGE.read_text("utf-8").partition(start)
    _, after = rest.split(end)
    PAGE.write_text(f"{before}{start}\n\n{text.strip()}\n\n{end}{after}", "utf-8")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        raise SystemExit(f"No such part: {', '.join(unknown)}. Choose from: {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        write_section(part, measured(part))
        write_section("machine", machine())
