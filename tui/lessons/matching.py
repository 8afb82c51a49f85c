"""Matching the students of two lists, such as two exports of a class, by id, address or name."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Protocol

from tui.lessons.names import matching_key, person_key


class Person(Protocol):
    """A student as one list gives them."""

    @property
    def listed_name(self) -> str:
        """Their name, which a classmate may share."""

    @property
    def identifiers(self) -> Sequence[str]:
        """Their ids, logins and addresses."""


Clues = Callable[[Person], Iterable[Hashable]]


def matched(left: Sequence[Person], right: Sequence[Person], *, names_first: bool = False) -> dict[int, int]:
    """Return, by index, the person on the right for each person on the left who has exactly one.

    A shared name and identifier count first. Then comes an identifier alone and then a name alone, or the
    reverse with `names_first`. Two people whose clues are equally good match nobody.
    """
    largest_row_number = 2 * max(len(left), len(right))

    def by_identifier(person: Person) -> list[str]:
        # A small number may only count the rows, and pass to another student when the list changes.
        return [one for one in _ids(person) if not (one.isdecimal() and int(one[:18]) <= largest_row_number)]

    def by_both(person: Person) -> list[Hashable]:
        return [(person_key(person.listed_name), one) for one in _ids(person)]

    by_name: list[Clues] = [
        lambda person: [matching_key(person.listed_name)],
        lambda person: [person_key(person.listed_name)],
    ]
    pairs: dict[int, int] = {}
    order: list[Clues] = [*by_name, by_identifier] if names_first else [by_identifier, *by_name]
    order.insert(0, by_both)
    for clues in order:
        holders = _holders(left, set(pairs), clues), _holders(right, set(pairs.values()), clues)
        for clue, (one, *others) in holders[0].items():
            found = holders[1].get(clue, [])
            if not others and len(found) == 1 and one not in pairs and found[0] not in pairs.values():
                pairs[one] = found[0]
    return pairs


def _ids(person: Person) -> list[str]:
    return [_comparable_id(one) for one in person.identifiers]


def _comparable_id(identifier: str) -> str:
    """Return an id or address in lower case, and a number without zeros that a spreadsheet may change."""
    text = identifier.strip().casefold()
    if text.removesuffix(".0").isdecimal():
        return text.removesuffix(".0").lstrip("0") or "0"
    return text


def _holders(people: Sequence[Person], taken: set[int], clues: Clues) -> dict[Hashable, list[int]]:
    """Return the indices of the unmatched people who have each clue."""
    holders = defaultdict(list)
    for index, person in enumerate(people):
        for clue in dict.fromkeys(clues(person)) if index not in taken else ():
            holders[clue].append(index)
    return holders


class NameIndex:
    """Finds the person whom a typed name, id or address means."""

    def __init__(self, people: Sequence[Person]) -> None:
        def exact(person: Person) -> list[str]:
            name = person.listed_name
            tags = [*person.identifiers, *(one.partition("@")[0] for one in person.identifiers)]
            with_tags = [
                form + matching_key(tag) for form in (matching_key(name), person_key(name)) for tag in tags
            ]
            return [matching_key(name), *with_tags]

        self._by_name = _holders(people, set(), exact)
        self._by_person = _holders(people, set(), lambda person: [person_key(person.listed_name)])
        self._by_identifier = _holders(people, set(), _ids)

    def candidates(self, typed: str) -> list[int]:
        """Return the indices of the people who fit best: none, one, or several namesakes."""
        return (
            self._by_name.get(matching_key(typed))
            or self._by_person.get(person_key(typed))
            or self._by_identifier.get(_comparable_id(typed))
            or []
        )
