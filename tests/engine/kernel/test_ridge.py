import warnings

import numpy as np
import pytest

from engine.errors import InputError
from engine.kernel.kernels import KERNELS, Kernel, gram
from engine.kernel.ridge import KernelRidge


def sample(n, d):
    rng = np.random.default_rng(n + d)
    return rng.normal(size=(n, d)), rng.normal(size=n), rng.normal(size=(7, d))


@pytest.mark.parametrize("name", KERNELS)
def test_alpha_solves_its_equation_for_a_name_and_a_function_alike(name):
    X, y, new = sample(15, 4)
    named = KernelRidge(name, 0.01).fit(X, y)
    np.testing.assert_allclose(gram(name, X, X, 1 / 4) @ named.alpha + 0.15 * named.alpha, y, atol=1e-11)
    own = KernelRidge(lambda x, z: gram(name, x[None], z[None], 1 / 4).item(), 0.01).fit(X, y)
    np.testing.assert_allclose(own.alpha, named.alpha, atol=1e-10)
    np.testing.assert_allclose(own.predict(new), named.predict(new), atol=1e-10)


def test_scikit_learns_alpha_is_n_times_lambda():
    from sklearn.kernel_ridge import KernelRidge as Peer

    X, y, new = sample(30, 3)
    theirs = Peer(alpha=30 * 0.02, kernel="laplacian", gamma=0.7).fit(X, y)
    np.testing.assert_allclose(
        KernelRidge("laplace", 0.02, gamma=0.7).fit(X, y).predict(new), theirs.predict(new)
    )


@pytest.mark.parametrize(("n", "d"), [(20, 4), (5, 9), (1, 1)])
@pytest.mark.parametrize("lam", [0, 1e-30, 1e-15, 1e-4, 3])
def test_the_linear_kernel_is_ridge(n, d, lam):
    X, y, new = sample(n, d)
    theta = np.linalg.lstsq(np.vstack([X, np.sqrt(n * lam) * np.eye(d)]), np.append(y, np.zeros(d)), 1e-12)[0]
    np.testing.assert_allclose(KernelRidge("linear", lam).fit(X, y).predict(new), new @ theta, atol=1e-9)


def test_y_is_not_centred():
    X, y = [[-1], [0], [1]], np.array([9, 10, 11])
    model = KernelRidge("linear", 1 / 3)
    np.testing.assert_allclose(model.fit(X, y).predict(X), [-2 / 3, 0, 2 / 3], atol=1e-12)
    np.testing.assert_allclose(model.fit(X, y - 10).predict(X) + 10, [28 / 3, 10, 32 / 3])


def test_without_a_penalty_duplicate_rows_get_their_mean():
    model = KernelRidge("gaussian", 0).fit([[0], [0], [1]], [1, 3, 5])
    np.testing.assert_allclose(model.predict([[0], [1]]), [2, 5])


def test_an_indefinite_kernel_is_solved_with_a_warning():
    X = np.array([[1.0], [2.0]])
    with pytest.warns(UserWarning, match=r"eigenvalue -0\.0132"):
        model = KernelRidge(lambda x, z: np.tanh(x @ z + 1), 0.001).fit(X, [1, 0])
    np.testing.assert_allclose(model.alpha, np.linalg.solve(np.tanh(X @ X.T + 1) + 0.002 * np.eye(2), [1, 0]))
    with pytest.warns(UserWarning, match="indefinite"), pytest.raises(InputError, match="singular"):
        KernelRidge(lambda x, z: -x @ z, 2.5).fit(X, [1, 0])


def test_negatives_of_rounding_size_pass_silently():
    X, y, _ = sample(60, 1)
    assert np.linalg.eigvalsh(X @ X.T)[0] < 0
    with warnings.catch_warnings(action="error"):
        KernelRidge(lambda x, z: x @ z, 0.1).fit(X, y)


def test_the_model_keeps_its_own_copy():
    X, y, new = sample(6, 2)
    model = KernelRidge("gaussian", 0.1).fit(X, y)
    before = model.predict(new)
    X[:] = 0
    np.testing.assert_array_equal(model.predict(new), before)


@pytest.mark.parametrize(
    ("use", "named"),
    [
        (lambda: KernelRidge("rbf", 1).fit([[1]], [1]), "kernel"),
        (lambda: KernelRidge("poly", -1).fit([[1]], [1]), "lam"),
        (lambda: KernelRidge("poly", 1, gamma=np.nan).fit([[1]], [1]), "gamma"),
        (lambda: KernelRidge("poly", 1, degree=1.5).fit([[1]], [1]), "degree"),
        (lambda: KernelRidge("poly", 1).fit([[np.inf]], [1]), "X"),
        (lambda: KernelRidge("poly", 1).fit(np.empty((0, 1)), []), "X"),
        (lambda: KernelRidge("poly", 1).fit([[1]], [1, 2]), "y"),
        (lambda: KernelRidge("poly", 1).fit([[1]], [1]).predict([[1, 2]]), "X has 2 features"),
        (lambda: KernelRidge("poly", 1).predict([[1]]), "not fitted"),
        (lambda: KernelRidge(lambda x, z: x[0], 1).fit([[1], [2]], [1, 2]), "not symmetric"),
    ],
)
def test_bad_input_is_named(use, named):
    with pytest.raises(InputError, match=named):
        use()


def test_a_pipeline_is_cross_validated_like_scikit_learns_own():
    from sklearn.base import is_regressor
    from sklearn.kernel_ridge import KernelRidge as Peer
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, y, _ = sample(30, 3)
    ours = make_pipeline(StandardScaler(), KernelRidge("gaussian", 0.01, gamma=0.5))
    theirs = make_pipeline(StandardScaler(), Peer(alpha=20 * 0.01, kernel="rbf", gamma=0.5))
    assert is_regressor(ours)
    assert "KernelRidge(kernel='gaussian', lam=0.01" in ours._repr_html_().replace("&#x27;", "'")
    np.testing.assert_allclose(cross_val_score(ours, X, y, cv=3), cross_val_score(theirs, X, y, cv=3))


def test_a_grid_search_tries_each_setting_and_refits_the_best():
    from sklearn.model_selection import GridSearchCV

    X, _, new = sample(40, 2)
    y = X[:, 0] * X[:, 1]
    template = KernelRidge("linear", 1)
    search = GridSearchCV(template, {"kernel": ["linear", "poly"], "degree": [1, 2], "lam": [10, 1e-9]}).fit(
        X, y
    )
    assert search.best_params_ == {"kernel": "poly", "degree": 2, "lam": 1e-9}
    np.testing.assert_allclose(search.predict(new), new[:, 0] * new[:, 1], atol=1e-6)
    assert template.get_params() == {"kernel": "linear", "lam": 1, "gamma": None, "degree": 3}


def test_an_unknown_setting_changes_nothing():
    model = KernelRidge("poly", 1)
    with pytest.raises(InputError, match="alpha"):
        model.set_params(degree=2, alpha=1)
    assert vars(model) == vars(KernelRidge("poly", 1))


def test_a_bad_setting_is_refused_by_the_next_fit():
    with pytest.raises(InputError, match="lam"):
        KernelRidge("poly", 1).set_params(lam=-1).fit([[1]], [1])


@pytest.mark.filterwarnings("ignore:Estimator KernelRidge does not inherit", "ignore:Skipping check")
@pytest.mark.parametrize(("kernel", "lam"), [("gaussian", 1e-3), ("poly", 1)])
def test_scikit_learns_own_checks_pass(kernel, lam):
    from sklearn.utils.estimator_checks import check_estimator

    outcomes = check_estimator(KernelRidge(kernel, lam), on_fail=None)
    assert [each["check_name"] for each in outcomes if each["status"] == "failed"] == []


@pytest.mark.parametrize("name", ["linear", "poly", "gaussian", "laplace", "matern"])
@pytest.mark.parametrize(("n", "lam"), [(64, 0.1), (65, 0.1), (150, 1e-7), (150, 1e-10)])
def test_alpha_solves_its_equations_across_blocks_and_routes(name, n, lam):
    rng = np.random.default_rng(n)
    points = rng.standard_normal((n, 4))
    K = Kernel(name, gamma=0.25)(points, points)
    labels = K @ rng.standard_normal(n)
    alpha = KernelRidge(name, lam).fit(points, labels).alpha
    assert abs(K @ alpha + n * lam * alpha - labels).max() < 1e-12 * abs(labels).max()
