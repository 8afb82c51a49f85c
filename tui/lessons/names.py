"""Deciding whether two spellings of a name mean one student."""

import re
import unicodedata

# Letters that are no base letter with an accent, as they are typed on a keyboard that lacks them.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ACCENTS = re.compile("[\u0300-\u036f]")
_NAME_SUFFIXES = ("jr", "sr", "ii", "iii", "iv")


def plain_words(name: str) -> list[str]:
    """Return the words of a name in lower case, without accents or punctuation."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", folded).translate(_PLAIN_LETTERS))
    # Combining marks stay, since many scripts write their vowels with them.
    words = ("".join(c for c in word if unicodedata.category(c)[0] in "LMN") for word in plain.split())
    return [word for word in words if word]


def matching_key(name: str) -> str:
    """Return the name without its letter case, accents, spaces and punctuation.

    A class's records are filed under this key, so it must never change.
    """
    return "".join(plain_words(name))


def person_key(name: str) -> str:
    """Return the `matching_key` of the name, after turning "Surname, Given" into "Given Surname"."""
    surname, *rest = name.split(",")
    suffixes = [part for part in rest if matching_key(part) in _NAME_SUFFIXES]
    given = [part for part in rest if part not in suffixes]
    return matching_key(" ".join([*given, surname, *suffixes])) or name.strip()


def same_person(first: str, second: str) -> bool:
    """Return whether two names differ only in case, accents, spacing, punctuation or "Surname, Given"."""
    return person_key(first) == person_key(second)
