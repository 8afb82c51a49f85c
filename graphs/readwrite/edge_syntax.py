"""Ways to write edges other than in columns: 1-2, a -> b and (1, 2)."""

import re

from graphs.readwrite.common import TUPLE_LABEL
from graphs.readwrite.counting import first_data_lines

# networkx ends a line with its attributes: a b {'weight': 2}
_LINE_WITH_ATTRIBUTES = re.compile(r"^(?P<ends>[^{\n]*+)(?<=[ \t,;])\{(?P<attributes>'.*)?\}$", re.MULTILINE)
_WEIGHT_ATTRIBUTE = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")

_ITEM = r""" *+["']?([^,()\[\]{}\n"']++)["']?"""
_LINK = r"(?:<?--?>?|[–—→])"
# Each captures the two ends and any weight.
_EDGE_PATTERNS = [
    rf"({TUPLE_LABEL})[ \t,;]({TUPLE_LABEL})[ \t,;]*+([^\s,;]*+)",  # (0, 1) (0, 2) 0.5
    rf"[(\[{{]{_ITEM},{_ITEM}(?:,{_ITEM})?[)\]}}],?",  # ('a', 'b', 0.5),
    rf"([^\s,]++) ++{_LINK} ++([^\s,:;]++)(?:(?:: *+| ++)([\d.]++))?;?",  # a -> b 0.5
    rf"(\w++){_LINK}(\w++)(?::([\d.]++))?;?",  # a-b:0.5
]
_ARROW = re.compile("[^<-]-+>|→")


def as_delimited_text(text: str) -> tuple[str, bool]:
    """Return the same lines with each edge in plain cells, and whether the edges were arrows.

    >>> as_delimited_text("1 2 {'weight': 3}")
    ('1 2 3', False)
    >>> as_delimited_text("a -> b")
    ('a\\tb', True)
    """
    if "{" in text:
        text = _LINE_WITH_ATTRIBUTES.sub(_ends_and_weight, text)
    first_lines = first_data_lines(text)
    for pattern in _EDGE_PATTERNS:
        edge_line = re.compile(rf"^[ \t]*+(?![#%]){pattern}[ \t]*$", re.MULTILINE)
        if first_lines and all(map(edge_line.match, first_lines)):
            with_tabs = edge_line.sub(r"\1\t\2\t\3", text)
            return re.sub(r"(?m)\t$", "", with_tabs), any(map(_ARROW.search, first_lines))
    return text, False


def _ends_and_weight(line: re.Match[str]) -> str:
    weight = _WEIGHT_ATTRIBUTE.search(line["attributes"] or "")
    return line["ends"] + weight[1] if weight else line["ends"]
