"""Solutions as students write them get the right verdict. They run in this process, to save time."""

import textwrap

import numpy as np
import pytest

from tui.core.policy import Policy
from tui.lessons.checks import TASKS, check_file, child, verdicts
from tui.lessons.checks.process import Outcome, Run
from tui.lessons.checks.task import as_source

pytestmark = pytest.mark.filterwarnings("ignore")

FUNCTIONS = {function.name: (task, function) for task in TASKS.values() for function in task.functions}
# What each body below may take as given.
OPENINGS = {
    "ridge": "n, d = X.shape; G = X.T @ X; b = X.T @ y; I = np.eye(d)",
    "weights": "n, d = X.shape; I = np.eye(n); K = gram(X, kernel)",
    "predict": "n = len(X); k = np.array([kernel(row, x) for row in X])",
    "laplacian": "B = np.zeros((n, n)); B[tuple(zip(*edges))] = 1; A = B + B.T; D = np.diag(A.sum(1))",
}
IMPORTS = """
import networkx as nx, numpy as np, scipy.linalg, scipy.sparse
from numpy.linalg import inv, lstsq, pinv, solve
def gram(X, kernel): return np.array([[kernel(a, b) for b in X] for a in X])
def rbf(a, b): return np.exp(-0.37 * np.sum((a - b) ** 2))
"""
SKLEARN = "from sklearn.linear_model import Ridge; from sklearn.kernel_ridge import KernelRidge; "
RIGHT = [
    ("ridge", "return solve(G + n * lam * I, b)"),
    ("ridge", "return inv(G / n + lam * I) @ b / n"),
    ("ridge", "return X.T @ solve(X @ X.T + n * lam * np.eye(n), y)"),
    ("ridge", "return lstsq(np.vstack([X, (n * lam) ** 0.5 * I]), np.r_[y, np.zeros(d)])[0]"),
    ("ridge", "return scipy.linalg.cho_solve(scipy.linalg.cho_factor(G + n * lam * I), b).tolist()"),
    ("ridge", "return np.matrix(G + n * lam * I).I * b.reshape(-1, 1)"),
    ("ridge", "U, s, V = np.linalg.svd(X, False); return V.T @ (s / (s**2 + n * lam) * (U.T @ y))"),
    ("ridge", SKLEARN + "return Ridge(n * lam, fit_intercept=False).fit(X, y).coef_"),
    ("ridge", "theta = solve(G + n * lam * I, b); X[:] = 0; y *= 2; return theta"),
    ("weights", "return solve(K + n * lam * I, y)"),
    ("weights", "return pinv(K + (n * lam + 1e-8) * I) @ y[:, None]"),
    ("weights", "return tuple(solve(gram(X.tolist(), kernel) + n * lam * I, y))"),
    ("weights", "return solve(gram(X[:, None, :], kernel) + n * lam * I, y) + 0j"),
    ("weights", SKLEARN + "return KernelRidge(n * lam, kernel=kernel).fit(X, y).dual_coef_"),
    ("predict", "return k @ alpha"),
    ("predict", "return sum(a * kernel(x, row) for a, row in zip(alpha, X))"),
    ("predict", "return k[None, :] @ alpha[:, None]"),
    ("laplacian", "return D - A"),
    ("laplacian", "return (D - A).astype(int).tolist()"),
    ("laplacian", "return scipy.sparse.coo_matrix(D - A)"),
    ("laplacian", "g = nx.empty_graph(n); g.add_edges_from(edges); return nx.laplacian_matrix(g)"),
    ("laplacian", "edges.clear(); return D - A"),
]
WRONG = [
    ("ridge", "return solve(G + lam * I, b)", "lam-not-n-lam"),
    ("ridge", SKLEARN + "return Ridge(lam, fit_intercept=False).fit(X, y).coef_", "lam-not-n-lam"),
    ("ridge", SKLEARN + "return Ridge(n * lam).fit(X, y).coef_", "centred-labels"),
    ("ridge", SKLEARN + "return Ridge(lam).fit(X, y).coef_", "lam-not-n-lam centred-labels"),
    ("ridge", "y -= y.mean(); return solve(G + n * lam * I, X.T @ y)", "centred-labels"),
    ("ridge", "return solve(G, b)", "no-penalty"),
    ("ridge", "return inv(G) @ b", "no-penalty"),
    ("ridge", "return lstsq(X, y)[0]", "no-penalty"),
    ("ridge", "return solve(G + 1e-8 * I, b)", "no-penalty"),
    ("ridge", "return solve(G + n * 0.3 * I, b)", "fixed-penalty"),
    ("ridge", "return solve(G + len(G) * lam * I, b)", "wrong-penalty"),
    ("ridge", "return solve(G + 2 * n * lam * I, b)", "wrong-penalty"),
    ("ridge", "return pinv(G + n * lam) @ b", "no-identity"),
    ("ridge", "return solve(G / n + lam * I, b)", "factor-n"),
    ("ridge", "return (G + n * lam * I) ** -1 @ b", "no-inverse"),
    (
        "ridge",
        "Z = (X - X.mean(0)) / X.std(0); return solve(Z.T @ Z + n * lam * I, Z.T @ y)",
        "scaled-features",
    ),
    ("ridge", "return X @ solve(G + n * lam * I, b)", "fitted-values"),
    ("ridge", "return inv(G + n * lam * I) * b", "entrywise-product"),
    (
        "ridge",
        "Z = np.c_[np.ones(n), X]; return solve(Z.T @ Z + n * lam * np.eye(d + 1), Z.T @ y)",
        "centred-labels",
    ),
    ("weights", "return inv(K + n * lam * I) * y", "entrywise-product"),
    ("weights", "return solve(K.astype(int) + n * lam * I, y)", "wrong-gram"),
    ("weights", "return solve([list(K[-1])] * n + n * lam * I, y)", "wrong-gram"),
    ("ridge", "return solve(X @ X.T + n * lam * np.eye(n), y)", "dual-weights"),
    ("ridge", "return solve(G + n * lam * I, b).round(4)", "imprecise"),
    ("ridge", "return np.r_[0, solve(G + n * lam * I, b)]", "wrong-shape"),
    ("ridge", "return lstsq(G + n * lam * I, b)", "wrong-shape"),
    ("ridge", "return '0.5'", "wrong-shape"),
    ("ridge", "return np.zeros((500, 500))", "wrong-shape"),
    ("ridge", "return b * np.nan", "not-finite"),
    ("ridge", "solve(G + n * lam * I, b)", "no-result"),
    ("ridge", "return np.zeros(d)", None),
    ("ridge", "return np.full(d, 1e308)", None),
    ("weights", "return solve(K + lam * I, y)", "lam-not-n-lam"),
    ("weights", "return solve(K + n * lam * I, y - y.mean())", "centred-labels"),
    ("weights", "return solve(K + lam * I, y - y.mean())", "lam-not-n-lam centred-labels"),
    ("weights", "return solve(K, y)", "no-penalty"),
    ("weights", "return pinv(K) @ y", "no-penalty"),
    ("weights", "return scipy.linalg.solve(K, y, assume_a='pos')", "no-penalty"),
    ("weights", "return solve(X @ X.T + n * lam * I, y)", "fixed-kernel"),
    ("weights", "return solve(gram(X, rbf) + n * lam * I, y)", "fixed-kernel"),
    ("weights", "return solve(gram(X, rbf) + lam * I, y)", "fixed-kernel"),
    ("weights", "return solve(K + I, y)", "fixed-penalty"),
    ("weights", "return solve(K + d * lam * I, y)", "wrong-penalty"),
    ("weights", "return solve(K / n + lam * I, y)", "factor-n"),
    ("weights", "return (K + n * lam * I) @ y", "no-inverse"),
    ("weights", "return solve(np.triu(K) + n * lam * I, y)", "wrong-gram"),
    ("weights", "return solve(np.triu(K) + np.triu(K).T + n * lam * I, y)", "wrong-gram"),
    ("weights", "return K @ solve(K + n * lam * I, y)", "fitted-values"),
    ("weights", "return solve(kernel(X, X) + n * lam * I, y)", "exception"),
    ("weights", "return y", None),
    ("predict", "return alpha @ (X @ x)", "fixed-kernel"),
    ("predict", "return sum(a * rbf(row, x) for a, row in zip(alpha, X))", "fixed-kernel"),
    ("predict", "return k * alpha", "no-sum"),
    ("predict", "return k @ alpha / n", "factor-n"),
    ("predict", "return k[0] * alpha[0]", "missing-terms"),
    ("predict", "return k[-1] * alpha[-1]", "missing-terms"),
    ("predict", "return k[1:] @ alpha[1:]", "missing-terms"),
    ("predict", "return k[:-1] @ alpha[:-1]", "missing-terms"),
    ("predict", "return k.sum()", "no-weights"),
    ("predict", "return sum(a * kernel(x, x) for a, x in zip(alpha, X))", "wrong-point"),
    ("predict", "return 0.0", None),
    ("laplacian", "return A", "adjacency"),
    ("laplacian", "return A - D", "wrong-sign"),
    ("laplacian", "return D + A", "wrong-sign"),
    ("laplacian", "return D", "no-adjacency"),
    ("laplacian", "return -A", "wrong-degrees"),
    ("laplacian", "return A.sum(1) - A", "wrong-degrees"),
    ("laplacian", "return np.diag(B.sum(1)) - A", "wrong-degrees"),
    ("laplacian", "return 2 * (D - A)", "counted-twice"),
    ("laplacian", "return np.diag(B.sum(1)) - B", "one-direction"),
    ("laplacian", "return D - B", "one-direction"),
    ("laplacian", "s = A.sum(1) ** -0.5; return np.eye(n) - s[:, None] * A * s", "normalised"),
    ("laplacian", "return np.eye(n) - pinv(D) @ A", "normalised"),
    ("laplacian", "return np.roll(D - A, (-1, -1), (0, 1))", "numbered-from-one"),
    ("laplacian", "m = np.max(edges) + 1; return (D - A)[:m, :m]", "isolated-vertices"),
    ("laplacian", "return nx.laplacian_matrix(nx.Graph(edges))", "vertex-order"),
    ("laplacian", "return np.ones((n, n)) * 7", None),
]


def run_here(function, source, path, seconds):
    names = {}
    exec(compile(source, str(path), "exec"), names)
    if function.name not in names:
        return Run(Outcome(), [])
    calls = [{name: as_source(value) for name, value in case.items()} for case in function.cases]
    records = [child._call(names[function.name], call, str(path)) for call in calls]
    return Run(Outcome(defined=True), [Outcome(**record) for record in records])


@pytest.fixture
def judge(tmp_path, monkeypatch):
    monkeypatch.setattr(verdicts, "run_function", run_here)

    def judge(name, body):
        task, function = FUNCTIONS[name]
        path = tmp_path / "mine.py"
        path.write_text(f"{IMPORTS}\ndef {function.signature}:\n    {OPENINGS[name]}\n    {body}\n")
        found = check_file(task, str(path), Policy(), seconds=1)
        return [verdict for verdict in found if verdict.name.startswith(f"{name}:")]

    return judge


@pytest.mark.parametrize(("name", "body"), RIGHT)
def test_right_solutions_pass(judge, name, body):
    assert {(verdict.passed, verdict.cause) for verdict in judge(name, body)} == {(True, None)}


@pytest.mark.parametrize(("name", "body", "causes"), WRONG)
def test_wrong_solutions_get_their_cause_and_no_other(judge, name, body, causes):
    found = {verdict.cause for verdict in judge(name, body) if not verdict.passed}
    assert found == (set(causes.split()) if causes else {None})


def test_the_example_can_be_pasted_and_its_numbers_are_true(judge):
    verdict = judge("weights", "return solve(K + lam * I, y)")[0]
    assert "(K + λI)α = y; this objective gives K + nλI" in verdict.explanation
    names = {"np": np}
    exec(textwrap.dedent(verdict.example.partition("\n")[2]), names)
    assert names["X"].shape == (2, 1)
    K = np.array([[names["kernel"](a, b) for b in names["X"]] for a in names["X"]])
    for words, shift in (("gives", names["lam"]), ("should give", 2 * names["lam"])):
        shown = eval(verdict.example.split(f" {words} ")[1].splitlines()[0])
        assert shown == pytest.approx(np.linalg.solve(K + shift * np.eye(2), names["y"]), rel=1e-5)


def test_a_wrong_sign_is_not_blamed_on_the_factor_n(judge):
    explanation = judge("weights", "return solve(K - n * lam * I, y)")[0].explanation
    assert "(K − nλI)α = y" in explanation
    assert "number of rows" not in explanation


def test_changing_an_argument_is_mentioned(judge):
    verdict = judge("ridge", "y *= 0; return solve(G + n * lam * I, b)")[0]
    assert verdict.passed
    assert "changes the caller's y" in verdict.message


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_wrong_solution_fails_and_is_distinguished_from_the_others(name):
    _, function = FUNCTIONS[name]
    expected = [np.asarray(function.reference(**case), float) for case in function.cases]
    assert min(abs(result).max() for result in expected) > 1e-3  # or a relative tolerance means little
    for solution in function.wrong_solutions:
        if len(solution.mistakes) > 1:
            continue
        trials = []
        for case, right in zip(function.cases, expected, strict=True):
            if (answer := solution.answer(**case)) is not None:
                trials.append(verdicts.Trial(case, right, Outcome(**child._as_numbers(answer))))
        assert verdicts.diagnose(function, trials) == solution.mistakes


def test_graphs_have_no_loop_or_repeated_edge_as_the_template_says():
    for case in FUNCTIONS["laplacian"][1].cases:
        edges = {frozenset(edge) for edge in case["edges"]}
        assert len(edges) == len(case["edges"])
        assert {len(edge) for edge in edges} == {2}
