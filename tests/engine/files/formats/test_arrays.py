import io

import numpy as np
import pytest
from scipy.io import savemat

from tests.engine.files.support import read


@pytest.mark.parametrize(
    "names",
    ["X y Xtest ytest", "Xtr Ytr Xte Yte", "X_train y_train X_val y_val", "trainX trainY testX testY"],
)
@pytest.mark.parametrize("test_rows", [6, 9])
@pytest.mark.parametrize("save", [savemat, lambda stream, arrays: np.savez(stream, **arrays)])
def test_test_arrays_are_not_joined_to_the_training_ones(names, test_rows, save):
    shapes = [(6, 2), (6, 1), (test_rows, 2), (test_rows, 1)]
    arrays = [np.random.default_rng(seed).normal(size=shape) for seed, shape in enumerate(shapes)]
    stream = io.BytesIO()
    save(stream, dict(reversed(list(zip(names.split(), arrays, strict=True)))))
    table = read(stream.getvalue())
    assert np.array_equal(np.transpose([column.numbers for column in table.columns]), np.hstack(arrays[:2]))
    assert table.targets == (names.split()[1],)
    assert names.split()[2] in table.notes[0]
