"""Time and peak memory of whole commands, at the usual sizes and at ten times those."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.race import timed_command

# A command, and the size that replaces its {}.
CASES = [
    ("tradeoff --design random --n {}", 50),
    ("tradeoff --design random --model kernel --n {}", 50),
    ("linear --method lasso --d {}", 20),
    ("fit rows{}.csv", 500),
    ("fit rows{}.csv --kernel gaussian", 40_000),
    ("fit rows{}.csv --kernel gaussian --view learning", 500),
    ("fit rows500.csv --against ridge knn --repeats {}", 10),
    ("spectrum edges{}.txt --count 1", 100_000),
    ("cluster planted --n {}", 100),
    ("cluster moons --n {}", 5_000),
    ("smooth random --p 0.05 --n {}", 400),
]


def measured(words: str, folder: Path) -> str:
    """Return the time and peak memory of `eigenlab run` with these words, run in `folder`."""
    return str(timed_command(["-P", "-m", "tui", "run", *words.split(), "--format", "csv"], folder))


def write_files(folder: str) -> None:
    """Write the random tables and edge lists that CASES name."""
    rng = np.random.default_rng(0)
    for rows in (500, 5000, 40_000, 400_000):
        np.savetxt(Path(folder, f"rows{rows}.csv"), rng.standard_normal((rows, 10)), "%.5f", ",")
    for edges in (100_000, 1_000_000):
        np.savetxt(Path(folder, f"edges{edges}.txt"), rng.integers(edges // 5, size=(edges, 2)), "%d")


def main() -> None:
    """Print the table of growth."""
    print("| eigenlab run … | size | time, peak memory | at ten times the size |")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        # In another process, since a child's peak memory starts at its parent's.
        subprocess.run([sys.executable, "-m", "benchmarks.growth", folder], check=True)
        for words, size in CASES:
            small, large = (measured(words.format(count), Path(folder)) for count in (size, 10 * size))
            print(f"| `{words.format('N')}` | {size:,} | {small} | {large} |", flush=True)
    if data := os.environ.get("EIGENLAB_TEST_DATA"):
        for words in (
            "cluster facebook_combined.txt",
            "cluster out.loc-brightkite_edges",
            "smooth facebook_combined.txt",
        ):
            print(f"| `{words}` | | {measured(words, Path(data, 'graphs'))} | |", flush=True)


if __name__ == "__main__":
    write_files(sys.argv[1])
