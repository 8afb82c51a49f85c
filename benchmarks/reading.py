"""Time the readers and writers of every format, and whole commands on large, small and oversized files.

`python -m benchmarks.reading SCALE` runs the same on files of SCALE times the size, to try it quickly.
"""

import json
import multiprocessing
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import graphs
from benchmarks.race import Work, duration, gap, heading, report, timed, timed_command
from engine.files import parse_table, table_from_frame
from engine.limits import Limits

Case = tuple[str, str, Work, Work]  # the work, the peer, and how eigenlab and the peer do the work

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
    """Write the files that the whole commands read."""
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
    large[:30].to_csv(folder / "small.csv", index=False)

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


def table_cases(folder: Path, rows: int) -> Iterator[Case]:
    """Write a table with this many rows in each format, and yield the ways to read it into typed columns.

    Both sides return the norm of the last column.
    """
    import pandas as pd
    from scipy.io import arff, loadmat, savemat

    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((rows, 10)).round(5), columns=list("abcdefghiy"))
    mixed = table.assign(
        a=pd.date_range("2000-01-01", periods=rows, freq="h"),
        b=rng.choice(["Lima", "Oslo", "Rome", "New York"], rows),
        c=np.char.add("user", rng.integers(rows, size=rows).astype(str)),
    )
    short = table[: rows // 20]  # for the formats that are slow to write or to read
    arrays = {"X": table.to_numpy()[:, :-1], "y": table["y"].to_numpy()}
    declarations = "".join(f"@attribute {name} numeric\n" for name in table)
    table.to_csv(folder / "plain.csv", index=False)
    table.to_csv(folder / "commas.csv", index=False, sep=";", decimal=",")
    mixed.to_csv(folder / "mixed.csv", index=False)
    table.to_json(folder / "table.json", orient="records")
    table.to_parquet(folder / "table.parquet")
    short.to_excel(folder / "table.xlsx", index=False)
    (folder / "table.arff").write_text(
        f"@relation table\n{declarations}@data\n{short.to_csv(index=False, header=False)}"
    )
    savemat(folder / "table.mat", arrays)
    np.savez(folder / "table.npz", **arrays)

    def ours(file: Path) -> float:
        return np.linalg.norm(parse_table(file.read_bytes(), file.name, Limits()).columns[-1].numbers)

    def theirs(read: Callable[[Path], Any], file: Path) -> float:
        return np.linalg.norm(read(file)["y"])

    for name, description, peer, read in (
        ("plain.csv", "CSV", "pandas", pd.read_csv),
        ("commas.csv", "CSV with decimal commas", "pandas", partial(pd.read_csv, sep=";", decimal=",")),
        ("mixed.csv", "CSV with text and dates", "pandas", pd.read_csv),
        ("table.json", "JSON records", "pandas", pd.read_json),
        ("table.parquet", "Parquet", "pandas", pd.read_parquet),
        ("table.xlsx", "Excel", "pandas on calamine", partial(pd.read_excel, engine="calamine")),
        ("table.arff", "ARFF", "scipy.io", lambda file: arff.loadarff(file)[0]),
        ("table.mat", "MATLAB", "scipy.io", loadmat),
        ("table.npz", "NumPy", "`numpy.load`", lambda file: dict(np.load(file))),
    ):
        work = f"{len(short) if name.endswith(('.xlsx', '.arff')) else rows:,} × 10, {description}"
        yield work, peer, partial(ours, folder / name), partial(theirs, read, folder / name)
    yield (
        f"{rows:,} × 10, a data frame with text and dates",
        "`to_numpy` on each column",
        lambda: np.linalg.norm(table_from_frame(mixed).columns[-1].numbers),
        lambda: np.linalg.norm([column.to_numpy(copy=True) for _, column in mixed.items()][-1]),
    )


def named_edges_case(folder: Path, count: int) -> Case:
    """Write a CSV of named, weighted edges, and return the two ways to find their graph's total weight."""
    import pandas as pd
    from scipy import sparse

    rng = np.random.default_rng(0)
    sources, targets = np.char.add("user", rng.integers(count // 10, size=(2, count)).astype(str))
    edges = pd.DataFrame(
        {"source": sources, "target": targets, "weight": rng.uniform(0.1, 9, count).round(3)}
    )
    file = folder / "edges.csv"
    edges[sources != targets].to_csv(file, index=False)

    def by_pandas() -> float:
        frame = pd.read_csv(file)
        ends, labels = pd.factorize(pd.concat([frame["source"], frame["target"]]), sort=True)
        arcs = sparse.csr_array((frame["weight"], ends.reshape(2, -1)), shape=(len(labels), len(labels)))
        return arcs.maximum(arcs.T).sum() / 2

    peer = "pandas, `factorize` and scipy.sparse"
    return f"{count:,} named, weighted edges", peer, lambda: graphs.read(file).weights.sum(), by_pandas


def graph_cases(folder: Path, m: int) -> Iterator[Case]:
    """Write a weighted graph of `m` edges in each format, and yield the ways to read and to write it.

    Both sides return the number of edges.
    """
    import igraph
    import networkx as nx
    from scipy.io import mmread, mmwrite

    def read_node_link(file: Path) -> int:
        return nx.node_link_graph(json.loads(file.read_text()), edges="edges").number_of_edges()

    def by_igraph(file: Path) -> int:
        return igraph.read(str(file)).ecount()

    def by_networkx(read: Callable[[Path], Any]) -> Callable[[Path], int]:
        return lambda file: read(file).number_of_edges()

    rng = np.random.default_rng(0)
    source = nx.gnm_random_graph(m // 5, m, seed=0)
    nx.set_edge_attributes(
        source, dict(zip(source.edges, rng.uniform(1, 9, m).round(3).tolist(), strict=True)), "weight"
    )
    nx.write_gml(source, folder / "graph.gml")
    nx.write_graphml(source, folder / "graph.graphml")
    nx.write_gexf(source, folder / "graph.gexf")
    nx.write_pajek(source, folder / "graph.net")
    nx.write_adjlist(source, folder / "graph.adjlist")
    mmwrite(folder / "graph.mtx", nx.to_scipy_sparse_array(source), symmetry="symmetric")
    (folder / "graph.json").write_text(json.dumps(nx.node_link_data(source, edges="edges")))
    neighbours = (" ".join(str(other + 1) for other in source[vertex]) for vertex in source)
    (folder / "graph.metis").write_text("\n".join([f"{len(source)} {m}", *neighbours, ""]))
    dense = nx.to_numpy_array(nx.gnm_random_graph(int(3 * m**0.5), m, seed=0))
    np.savetxt(folder / "matrix.csv", dense, "%d", delimiter=",")

    def read_metis(file: Path) -> int:
        lines = file.read_text().splitlines()[1:]
        return nx.parse_adjlist(f"{vertex} {line}" for vertex, line in enumerate(lines, 1)).number_of_edges()

    for name, description, peer, read in (
        ("graph.gml", "GML", "igraph", by_igraph),
        ("graph.graphml", "GraphML", "igraph", by_igraph),
        ("graph.gexf", "GEXF", "networkx", by_networkx(nx.read_gexf)),
        ("graph.net", "Pajek", "igraph", by_igraph),
        ("graph.json", "node-link JSON", "networkx", read_node_link),
        ("graph.adjlist", "lists of neighbours", "networkx", by_networkx(nx.read_adjlist)),
        ("graph.metis", "METIS", "networkx's `parse_adjlist`", read_metis),
        ("graph.mtx", "Matrix Market", "scipy.io", lambda file: mmread(file).tocsr().nnz // 2),
        (
            "matrix.csv",
            "an adjacency matrix in CSV",
            "`numpy.loadtxt`",
            lambda file: np.count_nonzero(np.loadtxt(file, delimiter=",")) // 2,
        ),
    ):
        ours = partial(lambda file: graphs.read(file).m, folder / name)
        yield f"{m:,} edges, {description}", peer, ours, partial(read, folder / name)

    graph = graphs.read(folder / "graph.graphml")
    for suffix, description, peer, write in (
        (".graphml", "GraphML", "igraph", igraph.Graph.from_networkx(source).write_graphml),
        (".gexf", "GEXF", "networkx", partial(nx.write_gexf, source)),
    ):
        file = str(folder / f"written{suffix}")
        yield (
            f"writing {m:,} edges, {description}",
            peer,
            partial(graphs.write, graph, file),
            partial(write, file),
        )


def numbered_edges_case(folder: Path, m: int) -> Case:
    """Return the case of m edges between numbered vertices. Each side returns the sum of the degrees."""
    from scipy import sparse
    from scipy.sparse import csgraph

    file = folder / "numbered.txt"
    np.savetxt(file, np.random.default_rng(0).integers(m // 5, size=(m, 2)), "%d")

    def by_loadtxt() -> float:
        tails, heads = np.loadtxt(file, dtype=np.int32, unpack=True)
        half = sparse.csr_array((np.ones(m), (tails, heads)), shape=(m // 5, m // 5))
        adjacency = half + half.T
        adjacency.data[:] = 1
        return float(csgraph.laplacian(adjacency).trace())

    return (
        f"{m:,} numbered edges, into a Laplacian",
        "`numpy.loadtxt` and scipy.sparse",
        lambda: float(graphs.laplacian_matrix(graphs.read(file)).trace()),
        by_loadtxt,
    )


def format_cases(folder: Path, scale: float) -> Iterator[Case]:
    """Yield the cases of every format of table and of graph."""
    yield from table_cases(folder, int(200_000 * scale))
    yield numbered_edges_case(folder, int(1_000_000 * scale))
    yield named_edges_case(folder, int(500_000 * scale))
    yield from graph_cases(folder, int(50_000 * scale))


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
        for work, peer, our_work, their_work in format_cases(folder, scale):
            ours, theirs = timed(our_work), timed(their_work)
            report(work, peer, ours, theirs, None if ours.result is None else gap(ours.result, theirs.result))
    print("\n| command | eigenlab |\n|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
