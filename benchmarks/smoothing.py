"""Smoothing on large graphs: one λ against conjugate gradients, and a million vertices with λ chosen."""

import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import cg

import graphs
from benchmarks.race import heading, public_file, report, timed, timed_command

NETWORKS = {
    "facebook": "facebook_combined.txt",
    "the power grid": "out.opsahl-powergrid",
    "brightkite": "out.loc-brightkite_edges",
}
STRENGTHS = (1, 100)  # nλ
GRID_SIDE = 1000
NOISE = 0.5


def by_conjugate_gradients(graph: graphs.Graph, values: np.ndarray, lam: float) -> np.ndarray:
    """Build the Laplacian, and solve (I + nλL) f = values with the diagonal as preconditioner."""
    system = scipy.sparse.eye_array(graph.n, format="csr") + graph.n * lam * graphs.laplacian_matrix(graph)
    # This tolerance gives the accuracy of `graphs.smooth`.
    smoothed, _ = cg(system, values, rtol=1e-10, M=scipy.sparse.diags_array(1 / system.diagonal()))
    return smoothed


def one_penalty(name: str, graph: graphs.Graph) -> None:
    """Print a row for each strength, on random values."""
    values = np.random.default_rng(0).standard_normal(graph.n)
    for strength in STRENGTHS:
        lam = strength / graph.n
        ours = timed(partial(graphs.smooth, graph, values, lam))
        theirs = timed(partial(by_conjugate_gradients, graph, values, lam))
        differ = float(abs(ours.result - theirs.result).max())
        report(f"{name}, nλ = {strength}", "scipy's `cg` to 1e-10, and building L", ours, theirs, differ)


def grid_truth(side: int) -> np.ndarray:
    """Return a smooth surface on the grid, in the order of its vertices."""
    wave = np.sin(np.linspace(0, 4 * np.pi, side))
    return np.outer(wave, wave).ravel()


def write_values(file: str, side: int, share: float) -> None:
    """Write the surface plus noise, at a random `share` of the grid's vertices."""
    rng = np.random.default_rng(0)
    values = grid_truth(side) + rng.normal(0, NOISE, side**2)
    labels = graphs.grid(side).labels
    rows = (f'"{labels[i]}",{values[i]:.4f}\n' for i in np.flatnonzero(rng.random(side**2) < share))
    Path(file).write_text("vertex,value\n" + "".join(rows), encoding="utf-8")


def penalty_chosen(side: int) -> None:
    """Print the time, memory and error of the whole command, with values at all or some of the vertices."""
    print(f"\n**`eigenlab run smooth grid --n {side} --values FILE --format csv`, with noise {NOISE}**\n")
    print(f"| vertices with a value | time, peak memory | RMSE against the truth |\n{'|---' * 3}|")
    for share in (1, 0.5, 0.01):
        with tempfile.TemporaryDirectory() as folder:
            file = str(Path(folder, "values.csv"))
            # In another process, since a child's peak memory starts at its parent's.
            writer = [sys.executable, "-m", "benchmarks.smoothing", file, str(side), str(share)]
            subprocess.run(writer, check=True)
            words = ["run", "smooth", "grid", "--n", str(side), "--values", file, "--format", "csv"]
            timing = timed_command(["-P", "-m", "tui", *words])
        smoothed = np.loadtxt(io.StringIO(timing.result), delimiter=",", quotechar='"', skiprows=1, usecols=2)
        error = np.sqrt(np.mean((smoothed - grid_truth(side)) ** 2))
        print(f"| {share:.0%} | {timing} | {error:.3f} |", flush=True)


def main() -> None:
    """Print the tables of smoothing benchmarks."""
    penalty_chosen(GRID_SIDE)
    heading("`graphs.smooth` with one λ")
    for name, file_name in NETWORKS.items():
        if file := public_file(f"graphs/{file_name}"):
            one_penalty(name, graphs.read(file))


if __name__ == "__main__":
    write_values(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]))
