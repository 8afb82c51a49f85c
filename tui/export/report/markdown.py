"""A student's Markdown as HTML that runs nothing and fetches nothing.

HTML in the source stays text. Images are embedded, and a link must lead to the web or to a mail address.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from tui.export.report.code import code_html
from tui.export.report.formulas import formula_image
from tui.export.report.markup import printable_lines, tag

MAX_FORMULAS = 300  # distinct ones that are typeset; any more are shown as they were typed

_TOP_HEADING = 3  # the report's own sections have level 2
_LINK = re.compile(r"https?://|mailto:", re.I)
_REMOTE = re.compile(r"//|[a-z][a-z0-9+.-]+:", re.I)  # one letter before a colon is a drive on Windows
_EMBEDDED = re.compile(r"data:image/(png|jpeg|gif|webp);base64,", re.I)


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin)
    # So that "from $5 to $10" is no formula.
    return parser.use(
        dollarmath_plugin, allow_space=False, allow_digits=False, allow_labels=False, double_inline=True
    )


def image_names(text: str) -> list[str]:
    """Return the source of each image in the Markdown, as a file name."""
    tokens = _walk(_parser().parse(printable_lines(text)))
    return [unquote(str(token.attrs["src"])) for token in tokens if token.type == "image"]


def markdown_html(text: str, image_url: Callable[[str], str]) -> str:
    """Render CommonMark with tables, footnotes and $TeX$. `image_url` gives a data: URL for a file's name."""
    parser = _parser()
    environment: dict[str, object] = {}
    tokens = parser.parse(printable_lines(text), environment)
    _lower_headings(tokens)
    formulas: dict[str, str | None] = {}
    for token in _walk(tokens):
        if token.type == "link_open":
            _confine_link(token)
        elif token.type == "image":
            _replace(token, _image(token, image_url))
        elif token.type == "fence" and token.info.strip().lower() in ("python", "py"):
            _replace(token, code_html(token.content))
        elif token.type.startswith("math_"):
            _replace(token, _formula(token, formulas))
    return str(parser.renderer.render(tokens, parser.options, environment))


def _walk(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _walk(token.children or [])


def _replace(token: Token, html: str) -> None:
    token.type = "html_inline"
    token.content = html
    token.children = None


def _lower_headings(tokens: Sequence[Token]) -> None:
    headings = [token for token in tokens if token.type.startswith("heading_")]
    top = min((int(token.tag[1]) for token in headings), default=1)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) - top + _TOP_HEADING, 6)}"


def _confine_link(token: Token) -> None:
    """Leave only its text to a link that would lead to a file on the reader's machine."""
    if not _LINK.match(str(token.attrs["href"])):
        del token.attrs["href"]
    elif token.markup == "autolink":
        token.attrs["class"] = "bare"  # its text is its address, so a printed page need not add that


def _image(token: Token, image_url: Callable[[str], str]) -> str:
    source = str(token.attrs["src"])
    if not _EMBEDDED.match(source):
        if _REMOTE.match(source):
            return tag("span", f"[Image not fetched: {token.content} {source}]", "aside")
        source = image_url(unquote(source))
    return f'<img alt="{escape(token.content)}" src="{escape(source)}">'


def _formula(token: Token, typeset: dict[str, str | None]) -> str:
    """The formula's image, which is kept in `typeset`, or else its source."""
    tex = token.content.strip()
    if tex not in typeset and len(typeset) < MAX_FORMULAS:
        typeset[tex] = formula_image(tex)
    html = typeset.get(tex) or tag("code", f"{token.markup}{tex}{token.markup}")
    return html if token.type == "math_inline" else f'<span class="formula-line">{html}</span>'
