"""Other ways to write edges as text: those that are read, and those that would be misread."""

import re
from itertools import islice

import numpy as np

from engine.errors import InputError
from engine.limits import Limits
from engine.tables.delimited import text_lines
from engine.tables.grid import HEAD
from graphs.readwrite.arcs import Arcs, require_counts

_DICTIONARY = re.compile(r"^([^{\n]*+)(?<=[ \t,;])\{('.*)?\}$", re.MULTILINE)
_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")
_TUPLE = r"\([^()\n\"]*+\)"
_NAME = r"""[^,()\[\]{}\n"']++"""
_ITEM = rf""" *+["']?({_NAME})["']?"""
_LINK = r"(?:<?--?>?|[–—→])"
# The ways to write an edge on a line. Each captures the two ends and any weight.
_EDGES = [
    rf"({_TUPLE})[ \t,;]({_TUPLE})[ \t,;]*+([^\s,;]*+)",
    rf"[(\[{{]{_ITEM},{_ITEM}(?:,{_ITEM})?[)\]}}],?",
    rf"([^\s,]++) ++{_LINK} ++([^\s,:;]++)(?:(?:: *+| ++)([\d.]++))?;?",
    rf"(\w++){_LINK}(\w++)(?::([\d.]++))?;?",
]
_NETWORKX = re.compile(r"#.*\n# GMT .*\n")  # how its lists of neighbours start
_UNREAD = {
    "Graphviz's DOT format": r"\A\s*(?:strict )?(?:di)?graph\b[^\n{]*\s*\{",
    "DIMACS format": r"^p [a-z]+ \d+ \d+$",
    "GDF format": r"\Anodedef>",
    "TGF format": r"\A(?:\d+(?: .*)?\n)+#\n\d+ \d+",
    "UCINET's DL format": r"(?i:\Adl\s+n *=)",
    "LGL format": r"\A# \S+\n(?:.*\n)*?([^#\s]+)(?: .*)?\n(?:.*\n)*?# \1$",
    "networkx's multiline format": rf"\A{_NETWORKX.pattern}(?:.*\n)*?.* \{{.*\}}$",
}


def refuse_unread(text: str, name: str) -> None:
    for kind, pattern in _UNREAD.items():
        if re.search(pattern, text[:4096], re.MULTILINE):
            raise InputError(
                f"{name} is in {kind}, which is not read. Save it as GraphML or as an edge list."
            )


def as_cells(text: str) -> tuple[str, bool]:
    """The same lines with plain cells, and whether the edges were arrows.

    >>> as_cells("1 2 {'weight': 3}")[0], as_cells("(a, b)")[0].split()
    ('1 2 3', ['a', 'b'])
    """
    if "{" in text:
        text = _DICTIONARY.sub(lambda line: line[1] + "".join(_WEIGHT.findall(line[2] or "")[:1]), text)
    head = _head(text)
    for pattern in _EDGES:
        line = re.compile(rf"^[ \t]*+(?![#%]){pattern}[ \t]*$", re.MULTILINE)
        if head and all(line.match(each) for each in head):
            arrows = any(re.search("[^<-]-+>|→", each) for each in head)
            return re.sub(r"(?m)\t$", "", line.sub(r"\1\t\2\t\3", text)), arrows
    return text, False


def neighbours(text: str, name: str, limits: Limits) -> Arcs | None:
    """Lists of neighbours, as networkx saves them or like `1: 2 3`. None for any other text."""
    head = _head(text)
    colons = bool(head) and all(re.match(r"[^\s:,;]+ ?:(\s|$)", line) for line in head)
    if not colons and not (_NETWORKX.match(text) and head):
        return None
    places: dict[str, int] = {}
    tails, heads = list[int](), list[int]()
    for line in filter(_is_data, text_lines(text)):
        words = re.findall(rf"{_TUPLE}|[^\s,;]+", line.replace(":", " ", 1) if colons else line)
        row = [places.setdefault(word, len(places)) for word in words]
        tails += row[:1] * len(row[1:])
        heads += row[1:]
        require_counts(len(places), len(heads), name, limits)
    note = "Read each line as a vertex and then its neighbours."
    return Arcs(list(places), np.array(tails, np.intp), np.array(heads, np.intp), notes=[note])


def _is_data(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#", "%")


def _head(text: str) -> list[str]:
    return [line.strip() for line in islice(filter(_is_data, text_lines(text)), HEAD)]
