"""The cells at the ends of edges, as vertices."""

import re
import unicodedata

import numpy as np

from engine.arrays import Ints
from engine.phrases import counted, listed, quoted
from engine.tables.words import CHUNK, Strings, factorise, folded

_HASHED_BYTES = 300_000_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # any odd number with irregular bits


def numbered(firsts: Strings, seconds: Strings, most: int) -> tuple[list[str], Ints]:
    """`factorise` for both columns together. In a long list, sorting hashes is quicker than looking up."""
    hashed = _by_hash(firsts, seconds, most) if len(firsts) > CHUNK else None
    return hashed or factorise(np.concatenate([firsts, seconds]), most)


def _by_hash(firsts: Strings, seconds: Strings, most: int) -> tuple[list[str], Ints] | None:
    """None if the labels are very long or not ASCII, or if two of them have one hash."""
    words = max(1, *(-(-int(np.strings.str_len(cells).max()) // 8) for cells in (firsts, seconds)))
    if 16 * words * len(firsts) > _HASHED_BYTES:
        return None
    try:
        texts = np.concatenate([cells.astype(f"S{8 * words}") for cells in (firsts, seconds)])
    except UnicodeEncodeError:
        return None
    rows, hashes = texts.view(np.uint64).reshape(-1, words), np.zeros(len(texts), np.uint64)
    for column in rows.T:
        hashes = (hashes ^ hashes >> np.uint64(32) ^ column) * _MIXER
    kinds, codes = np.unique(hashes, return_inverse=True)
    samples = np.empty(len(kinds), np.intp)
    samples[codes] = np.arange(len(codes))
    if not np.array_equal(rows[samples].take(codes, 0), rows):
        return None
    return [text.decode() for text in texts[samples[: most + 1]].tolist()], codes


def one_spelling(labels: list[str], codes: Ints, notes: list[str]) -> tuple[list[str], Ints]:
    """Labels stay as they are written, but for the encoding of accents and 1.0 for 1. A blank becomes -1."""
    joined, spelled = "\n".join(labels), labels
    if not joined.isascii():
        spelled = [unicodedata.normalize("NFC", label) for label in labels]
    if "." in joined and all(re.fullmatch(r"\d{0,15}(\.0+)?|\d\.\d+e\+\d\d", label) for label in labels):
        values = [float(label or 0) for label in labels]
        if all(value.is_integer() and value < 1e15 for value in values):
            spelled = [f"{v:.0f}" if "." in label else label for label, v in zip(labels, values, strict=True)]
            notes.append("Read labels such as 1.0 as whole numbers.")
    if spelled != labels or "" in labels:
        labels = list(dict.fromkeys(filter(None, spelled)))
        places = {label: place for place, label in enumerate(labels)}
        codes = np.array([places.get(label, -1) for label in spelled], np.intp)[codes]
    if not re.fullmatch(r"[0-9\n]*", joined):
        keys = [key.rstrip(".") for key in _all_folded(labels)]
        seen: dict[str, str] = {}
        pairs = zip(map(seen.setdefault, keys, labels), labels, strict=True)
        if twins := [pair for pair in pairs if pair[0] != pair[1]]:
            notes.append(
                f"{listed([quoted(label) for label in twins[0]])} are spelled almost alike, and stay two "
                f"vertices ({counted(len(twins), 'such pair')})."
            )
    return labels, codes


def _all_folded(labels: list[str]) -> list[str]:
    joined = "\0".join(labels)
    if joined.isascii() and len(joined.split(None, 1)) == 1:  # only the case can differ
        return joined.lower().split("\0")
    return list(map(folded, labels))
