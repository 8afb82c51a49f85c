"""Identify the students of a class server."""

import re
from dataclasses import dataclass, field

from tui.formatting import printable
from tui.lessons.names import MAX_NAME_LENGTH, matching_key, plain_words
from tui.lessons.variants import student_key

StudentId = tuple[str, bool]  # a student's key, and whether it is proven


@dataclass(frozen=True)
class Student:
    """Identify a student who has logged in.

    A student is proven if they gave their own password from a roster. Without a roster anyone can give any
    name, so the student is unproven.
    """

    name: str  # as the roster spells it, or else as it was typed
    key: str  # identifies them in the database
    is_proven: bool
    password: str = field(default="", repr=False, compare=False)  # at login, to detect a later reset
    enrolled_as: str = field(default="", compare=False)  # see `Enrolment.variant_name`

    @classmethod
    def unproven(cls, typed: str) -> "Student":
        """Return the student who typed this name in a class without a roster."""
        name = printable(typed).strip()[:MAX_NAME_LENGTH] or "unnamed"
        return cls(name, student_key(name), is_proven=False)

    @property
    def id(self) -> StudentId:
        """Return the student's unique id, which differs between a proven and an unproven namesake."""
        return self.key, self.is_proven

    @property
    def variant_name(self) -> str:
        """Return the name that seeds the student's variants (their own values of a question's parameters)."""
        return self.enrolled_as or self.name

    @property
    def login(self) -> str:
        """Return the user name with which the student connects over SSH."""
        return login_name(self.variant_name) if self.is_proven else self.name


@dataclass(frozen=True)
class Enrolment:
    """Hold what the database knows about a student who is or was on a roster."""

    # The name under which they were first enrolled. It fixes their key, login and variants, so that
    # correcting the roster changes none of those.
    variant_name: str
    name: str  # as the latest roster has it
    identifiers: tuple[str, ...]  # their ids and e-mail addresses on that roster

    @property
    def key(self) -> str:
        """Return the key under which the student's password, answers and folder are stored."""
        return matching_key(self.variant_name)

    @property
    def listed_name(self) -> str:
        """Return the student's name without the identifier in brackets that tells them from a namesake."""
        name, _, last = self.name.removesuffix(")").rpartition(" (")
        is_disambiguator = any(
            last in (identifier, identifier.partition("@")[0]) for identifier in self.identifiers
        )
        return name if name and is_disambiguator else self.name

    def student(self, password: str = "") -> Student:
        """Return the proven Student, as logged in with this password."""
        return Student(self.name, self.key, is_proven=True, password=password, enrolled_as=self.variant_name)


def is_shell_safe(name: str) -> bool:
    """Return whether every shell and ssh client accepts the name without quoting."""
    return re.fullmatch(r"\w[\w.-]*", name, re.ASCII) is not None


def login_name(name: str) -> str:
    """Return a spelling of the name that ssh accepts, with the same `matching_key`.

    >>> login_name("Zoë O'Test"), login_name("Student_1")
    ('zoe.otest', 'Student_1')
    """
    return name if is_shell_safe(name) else ".".join(plain_words(name))
