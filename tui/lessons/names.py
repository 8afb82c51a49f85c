"""Normalise students' names, and match the students of two lists by name, id or email address."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Protocol

from engine.errors import InputError

MAX_NAME_LENGTH = 200
# These letters do not decompose into a base letter and an accent. Each maps to its plain spelling.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ACCENTS = re.compile("[\u0300-\u036f]")
_NAME_SUFFIXES = ("jr", "sr", "ii", "iii", "iv")


class Person(Protocol):
    """Describe a student as one list gives them, such as a roster or a course system's export."""

    @property
    def listed_name(self) -> str:
        """Return the student's name, which a classmate may share."""

    @property
    def identifiers(self) -> Sequence[str]:
        """Return the student's ids, logins and email addresses."""


MatchKeys = Callable[[Person], Iterable[Hashable]]


def plain_words(name: str) -> list[str]:
    """Return the words of a name in lower case, without accents or punctuation."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", folded).translate(_PLAIN_LETTERS))
    # Combining marks stay, since many scripts write their vowels with them.
    words = ("".join(c for c in word if unicodedata.category(c)[0] in "LMN") for word in plain.split())
    return [word for word in words if word]


def matching_key(name: str) -> str:
    """Return the name without its letter case, accents, spaces and punctuation.

    A class's records are stored under this key, so its result must never change.
    """
    return "".join(plain_words(name))


def person_key(name: str) -> str:
    """Return the `matching_key` of the name, after turning "Surname, Given" into "Given Surname".

    Answers files store a checksum of this key, so its result must never change.
    """
    surname, *rest = name.split(",")
    suffixes = [part for part in rest if matching_key(part) in _NAME_SUFFIXES]
    given = [part for part in rest if part not in suffixes]
    return matching_key(" ".join([*given, surname, *suffixes])) or name.strip()


def same_person(first: str, second: str) -> bool:
    """Return whether two names differ only in case, accents, spacing, punctuation or "Surname, Given"."""
    return person_key(first) == person_key(second)


def match_people(
    left: Sequence[Person], right: Sequence[Person], *, names_first: bool = False
) -> dict[int, int]:
    """Match the people of two lists, and return a map from indices in `left` to indices in `right`.

    Pairs that share both a name and an identifier match first. Then come pairs that share an identifier, and
    then pairs that share a name; `names_first` swaps these two. Ambiguous people stay unmatched.
    """
    largest_row_number = 2 * max(len(left), len(right))

    def by_identifier(person: Person) -> list[str]:
        # A small number may be a row number, which passes to another student when the list changes.
        return [one for one in _ids(person) if not (one.isdecimal() and int(one[:18]) <= largest_row_number)]

    def by_both(person: Person) -> list[Hashable]:
        return [(person_key(person.listed_name), one) for one in _ids(person)]

    by_name: list[MatchKeys] = [
        lambda person: [matching_key(person.listed_name)],
        lambda person: [person_key(person.listed_name)],
    ]
    pairs: dict[int, int] = {}
    order: list[MatchKeys] = [*by_name, by_identifier] if names_first else [by_identifier, *by_name]
    order.insert(0, by_both)
    for keys_of in order:
        indices = (
            _indices_by_key(left, set(pairs), keys_of),
            _indices_by_key(right, set(pairs.values()), keys_of),
        )
        for key, (index, *others) in indices[0].items():
            found = indices[1].get(key, [])
            if not others and len(found) == 1 and index not in pairs and found[0] not in pairs.values():
                pairs[index] = found[0]
    return pairs


def _ids(person: Person) -> list[str]:
    return [_comparable_id(one) for one in person.identifiers]


def _comparable_id(identifier: str) -> str:
    """Return an id or address in lower case, and a number without zeros that a spreadsheet may change."""
    text = identifier.strip().casefold()
    if text.removesuffix(".0").isdecimal():
        return text.removesuffix(".0").lstrip("0") or "0"
    return text


def _indices_by_key(
    people: Sequence[Person], taken: set[int], keys_of: MatchKeys
) -> dict[Hashable, list[int]]:
    """Group the indices of `people` by each key that `keys_of` gives, skipping those in `taken`."""
    indices = defaultdict(list)
    for index, person in enumerate(people):
        for key in dict.fromkeys(keys_of(person)) if index not in taken else ():
            indices[key].append(index)
    return indices


class NameIndex:
    """Look up people by a typed name, id or email address."""

    def __init__(self, people: Sequence[Person]) -> None:
        def exact(person: Person) -> list[str]:
            name = person.listed_name
            tags = [*person.identifiers, *(one.partition("@")[0] for one in person.identifiers)]
            with_tags = [
                form + matching_key(tag) for form in (matching_key(name), person_key(name)) for tag in tags
            ]
            return [matching_key(name), *with_tags]

        self._by_name = _indices_by_key(people, set(), exact)
        self._by_person = _indices_by_key(people, set(), lambda person: [person_key(person.listed_name)])
        self._by_identifier = _indices_by_key(people, set(), _ids)

    def candidates(self, typed: str) -> list[int]:
        """Return the indices of the people matching `typed` by `matching_key`, else `person_key`, else id."""
        return (
            self._by_name.get(matching_key(typed))
            or self._by_person.get(person_key(typed))
            or self._by_identifier.get(_comparable_id(typed))
            or []
        )


def validate_name(student: str) -> str:
    """Return the stripped name. Raise an InputError if it is empty, unprintable or over MAX_NAME_LENGTH."""
    name = student.strip()
    letters = " ".join(name.split()).replace("\u200c", "").replace("\u200d", "")  # some scripts need joiners
    if not letters or len(name) > MAX_NAME_LENGTH or not letters.isprintable():
        raise InputError(f"A student's name must be from 1 to {MAX_NAME_LENGTH} printable characters.")
    return name
