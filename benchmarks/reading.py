"""Reading files: against pandas, at launch, and on files that must be refused or could exhaust memory.

`python -m benchmarks.reading SCALE` runs the same on files of SCALE times the size, to try it quickly.
"""

import multiprocessing
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import graphs
from benchmarks.race import duration, gap, heading, report, timed, timed_command
from engine.files import parse_table
from engine.limits import Limits

EIGENLAB = ["-P", "-m", "tui", "run"]

# What `fit FILE --method ridge` does, by pandas and scikit-learn. It prints the chosen model's test RMSE.
PANDAS_PROGRAM = """
import sys
import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

table = pd.read_csv(sys.argv[1]).to_numpy()
order = np.random.default_rng(0).permutation(len(table))
train, test = table[order[: len(table) // 2]], table[order[len(table) // 2 :]]
mean, spread = train[:, :-1].mean(axis=0), train[:, :-1].std(axis=0)
model = RidgeCV(len(train) * np.exp2(np.arange(-30.0, 11))).fit((train[:, :-1] - mean) / spread, train[:, -1])
print(np.sqrt(np.mean((model.predict((test[:, :-1] - mean) / spread) - test[:, -1]) ** 2)))
"""

# Runs a command that must be refused, and prints the message.
REFUSAL_PROGRAM = """
import sys, tui.cli
sys.stderr = sys.stdout
sys.exit(tui.cli.main(sys.argv[1:]) != 2)
"""


def write_files(folder: Path, scale: float) -> None:
    """Write every file that is measured."""
    import openpyxl
    import pandas as pd

    rng = np.random.default_rng(0)
    X = rng.standard_normal((int(1_000_000 * scale), 9))
    large = (
        pd.DataFrame(X, columns=list("abcdefghi"))
        .assign(y=X.sum(axis=1) + rng.standard_normal(len(X)))
        .round(5)
    )
    large.to_csv(folder / "large.csv", index=False)
    table = large[: len(large) // 5]
    table.to_csv(folder / "table.csv", index=False)
    table.to_csv(folder / "commas.csv", index=False, sep=";", decimal=",")
    table.to_json(folder / "table.json", orient="records")
    table.to_parquet(folder / "table.parquet")
    large[:30].to_csv(folder / "small.csv", index=False)

    count = len(large) // 2
    sources, targets = np.char.add("user", rng.integers(count // 10, size=(2, count)).astype(str))
    edges = pd.DataFrame(
        {"source": sources, "target": targets, "weight": rng.uniform(0.1, 9, count).round(3)}
    )
    edges[sources != targets].to_csv(folder / "edges.csv", index=False)

    pd.DataFrame(rng.integers(1000, size=(Limits().rows + 1, 3)), columns=list("aby")).to_json(
        folder / "long.json"
    )
    book = openpyxl.Workbook()
    for row in [list(large), *large[:30].to_numpy().tolist()]:
        book.active.append(row)
    book.active["Z1048576"] = " "
    book.save(folder / "stray.xlsx")


def whole_commands(folder: Path) -> list[str]:
    """Time ridge on the large file against pandas, and return the rows of the table of other commands."""
    file = str(folder / "large.csv")
    options = ["--method", "ridge", "--format", "csv", "--table", "comparison"]
    ours = timed_command([*EIGENLAB, "fit", file, *options], repeats=3)
    theirs = timed_command(["-c", PANDAS_PROGRAM, file], repeats=3)
    test_rmse = float(ours.result.splitlines()[1].split(",")[3])
    work = "`fit --method ridge`, a CSV of a million rows"
    report(work, "pandas and `RidgeCV`", ours, theirs, gap(test_rmse, float(theirs.result)), most=1e-4)

    small = timed_command([*EIGENLAB, "fit", "small.csv", *options], folder, repeats=9)
    bare = timed_command(["-c", "import numpy"], repeats=9)
    arrow = timed_command(["-c", "import numpy, pyarrow.compute, pyarrow.csv"], repeats=9)
    added = arrow.seconds - bare.seconds
    refusal = timed_command(["-c", REFUSAL_PROGRAM, "run", "fit", "long.json"], folder, repeats=3)
    if "rows in long.json: the limit is" not in refusal.result:
        raise SystemExit(f"long.json was refused for another reason: {refusal.result}")
    stray = timed_command([*EIGENLAB, "fit", "stray.xlsx", *options], folder, repeats=3)

    return [
        f"| `fit` on a CSV of 30 rows | {small}; importing pyarrow takes {duration(added)} |",
        f"| refusing a row too many, in pandas' default JSON | {refusal} |",
        f"| `fit` on a workbook of 30 rows, with a space in Z1048576 | {stray} |",
    ]


def column_norms(file: Path) -> list[float]:
    """Read a table into typed columns, and return a number for each by which to compare them."""
    table = parse_table(file.read_bytes(), file.name, Limits())
    return [float(np.linalg.norm(column.numbers)) for column in table.columns]


def tables(folder: Path) -> None:
    """Time a table of ten columns of numbers in each format."""
    import pandas as pd

    def by_pandas(read: partial) -> list[float]:
        return [float(np.linalg.norm(column)) for _, column in read().items()]

    ours = {}
    for name, description, read in (
        ("table.csv", "CSV", pd.read_csv),
        ("commas.csv", "CSV with decimal commas", partial(pd.read_csv, sep=";", decimal=",")),
        ("table.json", "JSON records", pd.read_json),
    ):
        ours[name] = timed(partial(column_norms, folder / name))
        theirs = timed(partial(by_pandas, partial(read, folder / name)))
        report(
            f"200,000 × 10, {description}",
            "pandas",
            ours[name],
            theirs,
            gap(ours[name].result, theirs.result),
        )
    parquet, csv = timed(partial(column_norms, folder / "table.parquet")), ours["table.csv"]
    report("200,000 × 10, Parquet", "eigenlab on the CSV", parquet, csv, gap(parquet.result, csv.result))


def edges(file: Path) -> None:
    """Time named, weighted edges into a graph, against pandas' parsing alone and against the whole job."""
    import pandas as pd
    from scipy import sparse

    def by_pandas() -> float:
        frame = pd.read_csv(file)
        ends, labels = pd.factorize(pd.concat([frame["source"], frame["target"]]), sort=True)
        arcs = sparse.csr_array((frame["weight"], ends.reshape(2, -1)), shape=(len(labels), len(labels)))
        return arcs.maximum(arcs.T).sum() / 2

    work = "500,000 named, weighted edges into a graph"
    ours, theirs = timed(lambda: graphs.read(file).weights.sum()), timed(by_pandas)
    report(work, "pandas, `factorize` and scipy.sparse", ours, theirs, gap(ours.result, theirs.result))
    report(
        work,
        "`pandas.read_csv` alone, with no graph",
        ours,
        timed(lambda: len(pd.read_csv(file))),
        None,
    )


def main(scale: float = 1) -> None:
    """Print the tables of reading benchmarks."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A command's peak memory starts at this process's, so another process writes the files.
        writer = multiprocessing.get_context("fork").Process(target=write_files, args=(folder, scale))
        writer.start()
        writer.join()
        heading()
        rows = whole_commands(folder)
        tables(folder)
        edges(folder / "edges.csv")
    print("\n| command | eigenlab |\n|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
