import random

import pytest

from engine.files.names import all_folded, folded

PIECES = ["a", "B", " ", "\t", "\u00a0", "ß", "Σ", "e", "\u0301", "Ｃ", "¨"]


@pytest.mark.parametrize("pieces", [PIECES, [*PIECES, "\0"]])
@pytest.mark.parametrize("count", [0, 1, 500])
def test_folding_all_words_at_once_equals_folding_each(pieces, count):
    rng = random.Random(count)
    words = ["".join(rng.choices(pieces, k=rng.randint(0, 4))) for _ in range(count)]
    assert all_folded(words) == list(map(folded, words))
