"""Telling the test and validation arrays of a MATLAB or NumPy file from its training arrays, by name."""

import re
from collections.abc import Collection

from engine.files.names import alphanumeric

_TRAINING = ("training", "train", "trn", "tra", "tr", "learn")
_HELD_OUT = (
    "testing",
    "test",
    "tst",
    "te",
    "ts",
    "validation",
    "validate",
    "valid",
    "val",
    "cv",
    "dev",
    "new",
)
_DATA_NAME = re.compile(r"[xyt]|data|features|inputs?|targets?|labels?|responses?|outputs?")


def held_out_keys(keys: Collection[str]) -> list[str]:
    """Return the names that are the test or validation counterpart of another name.

    >>> held_out_keys(["X", "y", "Xval", "y_test", "A_train", "A_te", "p", "pval", "test_score"])
    ['Xval', 'y_test', 'A_te']
    """
    plain = {alphanumeric(key) for key in keys}
    training = {stem for key in keys for stem in _stems(key, _TRAINING)}
    # Beside an array that is not marked for training, an ending may be chance, as in p and pval.
    counterparts = training | set(filter(_DATA_NAME.fullmatch, plain))
    return [
        key
        for key in keys
        if not counterparts.isdisjoint(_stems(key, _HELD_OUT))
        or any(alphanumeric(key) == f"{stem}test" for stem in plain)
    ]


def _stems(key: str, words: tuple[str, ...]) -> set[str]:
    """Return what is left of a name without one of the words, wherever in it that stands."""
    name = alphanumeric(key)
    return {
        name[: match.start()] + name[match.end() :] for word in words for match in re.finditer(word, name)
    }
