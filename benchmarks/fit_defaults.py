"""What `fit` achieves with no flags: the test error of its choice, and the coverage of its intervals."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn import datasets

import engine
from benchmarks.race import public_file

SEEDS = 40
FRESH_ROWS = 1_000
PUBLIC_TABLES = {
    "Engel": ("defaults/engel.csv", None),
    "state crime": ("defaults/statecrime.csv", "murder"),
    "Credit": ("tables/other/Credit.csv", "Balance"),
    "energy, heating": ("tables/energy/house_data.mat", 9),
    "energy, cooling": ("tables/energy/house_data.mat", 10),
    "auto-mpg": ("tables/other/auto-mpg.data", 1),
}
NOISES: dict[str, Callable[[np.random.Generator, np.ndarray], np.ndarray]] = {
    "Gaussian": lambda rng, x: rng.normal(size=len(x)),
    "skewed (log-normal)": lambda rng, x: rng.lognormal(size=len(x)),
    "heavy-tailed (t₃)": lambda rng, x: rng.standard_t(3, len(x)),
    "growing with x": lambda rng, x: np.exp(x / 2) * rng.normal(size=len(x)),
}


def tables() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield the name, X and y of each table."""
    for name, (path, target) in PUBLIC_TABLES.items():
        if file := public_file(path):
            table = engine.read_table(file, target)
            yield name, table.X, table.y
    yield "diabetes", *datasets.load_diabetes(return_X_y=True, scaled=False)
    yield "Friedman 1", *datasets.make_friedman1(400, noise=1, random_state=1)
    yield "Friedman 2", *datasets.make_friedman2(400, noise=125, random_state=1)


def mean_test_errors(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the mean test RMSE of the chosen kernel, the linear one, and that of least validation error."""
    errors = []
    for seed in range(SEEDS):
        selection = engine.select_model(X, y, seed=seed)
        test, cv = selection.best["test_rmse"], selection.best["cv_rmse"]
        errors.append([selection.chosen["test_rmse"][0], test[0], test[np.nanargmin(cv)]])
    return np.mean(errors, axis=0)


def coverage(noise: str, rows: int) -> float:
    """Return the share of fresh rows that lie in their 90% intervals, over many training tables."""
    shares = []
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(rows + FRESH_ROWS, 4))
        y = X[:, 0] + np.sin(2 * X[:, 1]) + 0.5 * NOISES[noise](rng, X[:, 2])
        low, high = engine.select_model(X[:rows], y[:rows], seed=seed).interval(X[rows:])
        shares.append(np.mean((low <= y[rows:]) & (y[rows:] <= high)))
    return float(np.mean(shares))


def main() -> None:
    """Print both tables."""
    print(f"**Mean test RMSE over {SEEDS} splits**\n")
    print("| table | chosen | linear kernel | least validation error, unguarded |\n|---|---|---|---|")
    for name, X, y in tables():
        print(f"| {name} |", " | ".join(f"{error:.3g}" for error in mean_test_errors(X, y)), "|", flush=True)
    sizes = (50, 200, 800)
    print(f"\n**Fresh rows inside their 90% interval, over {SEEDS} simulated tables**\n")
    print("| noise |", " | ".join(f"{rows} rows" for rows in sizes), "|\n|---|---|---|---|")
    for noise in NOISES:
        print(f"| {noise} |", " | ".join(f"{coverage(noise, rows):.1%}" for rows in sizes), "|", flush=True)
