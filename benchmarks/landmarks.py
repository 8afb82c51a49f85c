"""Kernel ridge through landmarks: its accuracy, and its speed against scikit-learn's Nystroem."""

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeCV

import engine
from benchmarks.race import gap, heading, public_file, report, timed

EXACT_RMSE = 53_744  # of the exact Gaussian fit to the same training rows, at its best λ = 2⁻¹⁹
LANDMARKS = 1_000
LAMS = np.exp2(np.arange(-30.0, 11))


def main() -> None:
    """Print the rows for the California housing data."""
    heading()
    file = public_file("tables/housing/housing.csv")
    if file is None:
        return
    table = engine.read_table(file, target="median_house_value")

    def select() -> float:
        return float(engine.select_model(table.X, table.y, kernel="gaussian").chosen["test_rmse"][0])

    split = engine.select_model(table.X, table.y, method="ols").split
    n, d = split.X.shape

    def nystroem() -> float:
        features = Nystroem(gamma=1 / d, n_components=LANDMARKS, random_state=0).fit(split.X)
        model = RidgeCV(alphas=n * LAMS).fit(features.transform(split.X), split.Y[:, 0])
        misses = model.predict(features.transform(split.X_test)) - split.Y_test[:, 0]
        return float(np.sqrt(np.mean(misses**2)))

    ours = timed(select)
    theirs = timed(nystroem, limit=200)
    work = f"housing, {LANDMARKS:,} landmarks, {len(LAMS)} λ"
    report(work, "Nystroem and RidgeCV", ours, theirs, gap(ours.result, theirs.result), most=0.02)
    excess = ours.result / EXACT_RMSE - 1
    print(f"\nIts test RMSE is {ours.result:,.0f}, {excess:.2%} above the exact fit's {EXACT_RMSE:,}.")
