"""Time each lab on a small and a large input, beside the shortest script that gives the same numbers."""

import pickle
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

import tui
from benchmarks.race import duration, timed, timed_command
from tui import labs
from tui.core.command_line import state_arguments
from tui.core.context import Context
from tui.core.state import State
from tui.workspace.scene import result_and_scene

TABLES = {"small.csv": (330, 7), "large.csv": (120_000, 18)}  # rows and features
KEYS = 10  # presses of the cursor key, over which the time is averaged

# Each peer prints one number, which the lab must match.
KNN = """
import numpy as np
from sklearn.neighbors import NearestNeighbors
n, noise = {n}, 0.7**2
x = np.linspace(-1, 1, n)
truth = np.sin(np.pi * x)
nearest = NearestNeighbors(n_neighbors=n).fit(x[:, None]).kneighbors(x[:, None])[1]
k = np.arange(1, n + 1)
bias2 = np.mean((truth[nearest].cumsum(axis=1) / k - truth[:, None]) ** 2, axis=0)
print(np.min(noise + bias2 + noise / k))
"""
RIDGE = """
import numpy as np, pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler
data = pd.read_csv({data!r}).to_numpy()
X, y = StandardScaler().fit_transform(data[:, :-1]), data[:, -1]
print(np.sqrt(-RidgeCV(alphas=len(y) * 2.0 ** np.arange(-30, 11)).fit(X, y).best_score_))
"""
SPECTRUM = """
import networkx as nx
print(nx.laplacian_spectrum(nx.read_edgelist({graph!r}))[1])
"""
CLUSTER = """
import pandas as pd
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score
data = pd.read_csv({graph!r})
found = SpectralClustering(2, affinity="nearest_neighbors", random_state=0).fit_predict(data[["x", "y"]])
print(adjusted_rand_score(data["moon"], found))
"""
SMOOTH = """
import networkx as nx, numpy as np
graph = nx.read_edgelist({graph!r}, nodetype=int)
y = np.loadtxt({values!r}, delimiter=",", skiprows=1)[:, 1]
mu, U = np.linalg.eigh(nx.laplacian_matrix(graph, sorted(graph)).toarray())
gains = 1 / (1 + len(y) * np.outer(mu, 2.0 ** np.arange(-16, 1)))
errors = (y[:, None] - U @ (gains * (U.T @ y)[:, None])) / (1 - U**2 @ gains)
print(np.sqrt(np.mean(errors**2, axis=0)).min())
"""


@dataclass(frozen=True)
class Case:
    """Hold one row of the table: a lab with its parameters, and any script to compare it with."""

    title: str
    lab: str
    params: dict[str, Any]
    script: str = ""  # a template, which is filled in with the parameters
    value: str = ""  # the number that the script prints: a name in the summary, or a column of `best`


def cases(folder: Path) -> list[Case]:
    """Return a small and a large case for each lab, on the files that `write_files` puts in `folder`."""
    rows = [Case(f"knn, n = {n:,}", "tradeoff", {"n": n}, KNN, "best_test") for n in (37, 900)]
    for n, d in ((45, 17), (400, 120)):
        rows.append(Case(f"ridge, {n} × {d}", "linear", {"method": "ridge", "n": n, "d": d}))
    for name, (n, d) in TABLES.items():
        params = {"data": str(folder / name), "method": "ridge", "test_fraction": 0}
        rows.append(Case(f"ridge, {n:,} × {d}", "fit", params, RIDGE, "cv_rmse"))
    networks = {n: {"graph": str(folder / f"edges{n}.txt")} for n in (120, 1500)}
    for n, graph in networks.items():
        rows.append(Case(f"{n:,} vertices", "spectrum", graph | {"count": n}, SPECTRUM, "lambda2"))
    for n in (330, 20_000):
        params = {"graph": str(folder / f"moons{n}.csv"), "points": True, "clusters": 2, "attribute": "moon"}
        rows.append(Case(f"{n:,} points", "cluster", params, CLUSTER, "adjusted_rand"))
    for n, graph in networks.items():
        params = graph | {"values": str(folder / f"values{n}.csv"), "s_min": -16, "s_max": 0}
        rows.append(Case(f"{n:,} values", "smooth", params, SMOOTH, "best_cv_rmse"))
    return rows


def write_files(folder: Path) -> None:
    """Write the tables, networks, vertex values and points that the cases read."""
    import networkx as nx
    from sklearn.datasets import make_moons

    def write(name: str, header: str, *columns: Any) -> None:
        np.savetxt(folder / name, np.column_stack(columns), "%.6g", ",", header=header, comments="")

    rng = np.random.default_rng(5)
    for name, (n, d) in TABLES.items():
        X = rng.standard_normal((n, d))
        y = np.sin(X[:, 0]) + X[:, 1] / 2 + 0.3 * rng.standard_normal(n)
        write(name, ",".join([*(f"c{column}" for column in range(d)), "y"]), X, y)
    for n in (120, 1500):
        nx.write_edgelist(
            nx.connected_watts_strogatz_graph(n, 6, 0.05, seed=5), folder / f"edges{n}.txt", data=False
        )
        values = np.sin(6 * np.pi * np.arange(n) / n) + 0.5 * rng.standard_normal(n)
        write(f"values{n}.csv", "vertex,value", np.arange(n), values)
    for n in (330, 20_000):
        write(f"moons{n}.csv", "x,y,moon", *make_moons(n, noise=0.05, random_state=5))


def run_in_python(case: Case) -> float | None:
    """Call `tui.run`, and return the number that the case's script prints, or None if it has no script."""
    result = tui.run(case.lab, **case.params)
    if not case.script:
        return None
    return float(
        result.summary[case.value] if case.value in result.summary else result.tables["best"][case.value][0]
    )


def view_times(state: State) -> tuple[dict[str, float], dict[str, float]]:
    """Time the app's worker once the lab has run, in seconds for each view.

    The first dict has the time to open the view. The second has the time for a cursor key, if the view has a
    cursor. Both include the companion chart, and pickling the scene for the app.
    """
    context = Context()
    result_and_scene(state, context)
    opening, keys = {}, {}
    for view in labs.load(state.lab).views_for(state.params):
        start = time.perf_counter()
        _, scene = result_and_scene(replace(state, view=view.name), context, companion=True)
        pickle.dumps(scene)
        opening[view.name] = time.perf_counter() - start
        if scene.cursor_axis is None:
            continue
        start = time.perf_counter()
        for _, cursor in zip(range(KEYS), cycle(scene.cursor_axis.values)):
            moved = replace(state, view=view.name, cursor=float(cursor))
            pickle.dumps(result_and_scene(moved, context, companion=True)[1])
        keys[view.name] = (time.perf_counter() - start) / KEYS
    return opening, keys


def slowest(times: dict[str, float]) -> str:
    """Format the longest of these times with its view's name, or "–" if there are none."""
    if not times:
        return "–"
    name = max(times, key=times.__getitem__)
    return f"{duration(times[name])} `{name}`"


def main() -> None:
    """Print the table of the labs."""
    print("| lab | input | `tui.run` | command | peer's script | slowest view to open | slowest cursor key |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        # The files are written by another process, since a child's peak memory starts at its parent's.
        subprocess.run([sys.executable, "-m", "benchmarks.labs", folder], check=True)
        for case in cases(Path(folder)):
            state = State(case.lab, labs.load(case.lab).params.parse(case.params))
            call = timed(partial(run_in_python, case))
            command = timed_command(
                ["-P", "-m", "tui", "run", *state_arguments(state), "--format", "csv"], repeats=3
            )
            peer = (
                timed_command(["-c", case.script.format(**case.params)], repeats=3) if case.script else None
            )
            if peer and not np.isclose(float(peer.result), call.result, rtol=1e-3, atol=0):
                raise SystemExit(
                    f"{case.lab}, {case.title}: {call.result} differs from the script's {peer.result}"
                )
            with ProcessPoolExecutor(1) as worker:
                opening, keys = worker.submit(view_times, state).result()
            cells = (case.lab, case.title, call, command, peer or "–", slowest(opening), slowest(keys))
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    write_files(Path(sys.argv[1]))
