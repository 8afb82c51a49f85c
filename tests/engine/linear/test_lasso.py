import numpy as np
import pytest
from numpy.testing import assert_allclose

import engine


@pytest.mark.parametrize("shape", [(30, 5), (8, 20)])
def test_lambda_is_scikit_learns_alpha(shape):
    from sklearn.linear_model import Lasso

    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    X.flags.writeable = y.flags.writeable = False
    theta = engine.lasso(X, y, 0.1)
    assert 0 < np.count_nonzero(theta) < shape[1]
    assert_allclose(
        theta, Lasso(0.1, fit_intercept=False, tol=1e-14, max_iter=10**5).fit(X, y).coef_, atol=1e-9
    )


@pytest.mark.parametrize(
    ("arguments", "field"),
    [(([1, 2], [1, 2], 1), "X"), (([[1], [2]], [1], 1), "y"), (([[1]], [1], -1), "lam")],
)
def test_bad_input_is_named(arguments, field):
    with pytest.raises(engine.InputError) as caught:
        engine.lasso(*arguments)
    assert caught.value.fields == (field,)
