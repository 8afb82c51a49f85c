"""Who a student is on a class server."""

import re
from dataclasses import dataclass, field

from tui.formatting import printable
from tui.lessons.names import MAX_NAME_LENGTH, matching_key, plain_words
from tui.lessons.variants import student_key

StudentId = tuple[str, bool]  # a student's key, and whether it is proven


@dataclass(frozen=True)
class Student:
    """Someone who has logged in. Without a roster their name is their own word, and so is not proven."""

    name: str  # as the roster spells it, or else as it was typed
    key: str  # under which their records are kept
    is_proven: bool
    password: str = field(default="", repr=False, compare=False)  # their own, at the time of the login
    enrolled_as: str = field(default="", compare=False)  # see `Enrolment.variant_name`

    @classmethod
    def on_roster(cls, name: str, password: str = "") -> "Student":
        """Return the student who was enrolled under this name, and still has it."""
        return cls(name, matching_key(name), is_proven=True, password=password)

    @classmethod
    def unproven(cls, typed: str) -> "Student":
        """Return whoever gave this name in a class without a roster."""
        name = printable(typed).strip()[:MAX_NAME_LENGTH] or "unnamed"
        return cls(name, student_key(name), is_proven=False)

    @property
    def id(self) -> StudentId:
        """What tells students apart. Nobody becomes a student on the roster by having given their name."""
        return self.key, self.is_proven

    @property
    def variant_name(self) -> str:
        """The name from which their variant of each question is drawn."""
        return self.enrolled_as or self.name

    @property
    def login(self) -> str:
        """The name to give to ssh."""
        return login_name(self.variant_name) if self.is_proven else self.name


@dataclass(frozen=True)
class Enrolment:
    """A student of a roster, as the class's records know them."""

    # The name under which they were first enrolled. It fixes their key, login and variants, so that
    # correcting the roster changes none of those.
    variant_name: str
    name: str  # as the latest roster has it
    identifiers: tuple[str, ...]  # their ids and addresses there

    @property
    def key(self) -> str:
        """The key under which their password, answers and folder are kept."""
        return matching_key(self.variant_name)

    @property
    def listed_name(self) -> str:
        """The name without the identifier that tells them from a namesake."""
        name, _, last = self.name.removesuffix(")").rpartition(" (")
        is_distinction = any(last in (one, one.partition("@")[0]) for one in self.identifiers)
        return name if name and is_distinction else self.name

    def student(self, password: str = "") -> Student:
        """Return the student, as logged in with this password."""
        return Student(self.name, self.key, is_proven=True, password=password, enrolled_as=self.variant_name)


def is_plain(name: str) -> bool:
    """Return whether every shell and ssh client takes the name as it is."""
    return re.fullmatch(r"\w[\w.-]*", name, re.ASCII) is not None


def login_name(name: str) -> str:
    """Return a spelling of the name that ssh accepts, with the same `matching_key`.

    >>> login_name("Zoë O'Test"), login_name("Student_1")
    ('zoe.otest', 'Student_1')
    """
    return name if is_plain(name) else ".".join(plain_words(name))
