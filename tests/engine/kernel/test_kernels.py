import math
import tracemalloc

import numpy as np
import pytest

from engine.errors import InputError
from engine.kernel.kernels import KERNELS, Kernel, gram

BY_DEFINITION = {
    "linear": lambda x, z, g: x @ z,
    "poly": lambda x, z, g: (1 + g * (x @ z)) ** 4,
    "gaussian": lambda x, z, g: math.exp(-g * math.dist(x, z) ** 2),
    "laplace": lambda x, z, g: math.exp(-g * sum(abs(x - z))),
    "matern": lambda x, z, g: (1 + (r := math.sqrt(3 * g) * math.dist(x, z))) * math.exp(-r),
}


def brute(name, X, Z, gamma):
    return np.array([[BY_DEFINITION[name](x, z, gamma) for z in Z] for x in X])


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("d", [1, 5])
def test_each_kernel_meets_its_definition_over_broadcast_axes(name, d):
    rng = np.random.default_rng(d)
    X, Z = rng.normal(size=(2, 1, 6, d)), rng.normal(size=(3, 4, d))
    K = gram(name, X, Z, 0.3, degree=4)
    assert K.shape == (2, 3, 6, 4)
    for a, b in np.ndindex(2, 3):
        np.testing.assert_allclose(K[a, b], brute(name, X[a, 0], Z[b], 0.3), rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("name", ["gaussian", "laplace", "matern"])
@pytest.mark.parametrize("far", [slice(None), slice(4)], ids=["all points", "half of them"])
def test_distances_keep_their_digits_far_from_the_origin(name, far):
    X = np.random.default_rng(0).normal(size=(8, 4))
    X[far] += 4e9
    np.testing.assert_allclose(gram(name, X, X, 0.5), brute(name, X, X, 0.5), atol=1e-13)


@pytest.mark.parametrize("name", KERNELS)
def test_memory_is_that_of_the_matrix_whatever_the_dimension(name):
    X = np.random.default_rng(0).normal(size=(400, 40))
    gram(name, X, X, 0.02)  # so that no lazy import is counted
    tracemalloc.start()
    K = gram(name, X, X, 0.02)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * K.nbytes
    np.testing.assert_allclose(K[-1:], gram(name, X[-1:], X, 0.02), atol=1e-11)


def test_overflow_and_unknown_names_are_refused():
    X = np.array([[1e40]])
    with pytest.raises(InputError, match="poly kernel overflows"):
        gram("poly", X, X, 1, degree=10)
    with pytest.raises(InputError, match="Choose from: linear"):
        gram("rbf", X, X, 1)


def overwrite(x, z):
    x += 1
    return 0.0


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, z: 1 / 0, "ZeroDivisionError"),
        (lambda x: 1, r"called as <lambda>\(x, z\)"),
        (lambda x, z: x * z, r"an array of shape \(2,\)"),
        (lambda x, z: None, "returned None"),
        (lambda x, z: "1", "returned a str"),
        (lambda x, z: np.log(-x @ z), "returned nan"),
        (lambda x, z: np.complex128(1j), "returned 1j"),
        (overwrite, "read-only"),
    ],
)
def test_faults_of_a_function_are_named(function, message):
    with pytest.raises(InputError, match=message):
        Kernel("mine", function=function)(np.ones((2, 2)), np.ones((3, 2)))


@pytest.mark.parametrize("value", [1, True, np.float32(1), np.array([1.0]), np.array([[1]])])
def test_a_function_may_return_any_one_number(value):
    assert Kernel("mine", function=lambda x, z: value)(np.ones((1, 1)), np.ones((2, 1))).tolist() == [[1, 1]]
