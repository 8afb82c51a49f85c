"""Render a student's Markdown, TeX formulas and Python code as HTML that runs nothing and fetches nothing.

HTML in the source stays text. Images are embedded, and a link must lead to the web or to a mail address.
Formulas become images, since a report has no script to typeset them.
"""

import base64
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import Any
from urllib.parse import unquote

import matplotlib
from markdown_it import MarkdownIt
from markdown_it.token import Token
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer, TextLexer

from tui.export.report.markup import printable_lines, tag

MAX_FORMULAS = 300  # distinct ones that are typeset; any more are shown as they were typed

_TOP_HEADING = 3  # the report's own sections have level 2
_LINK = re.compile(r"https?://|mailto:", re.I)
_REMOTE = re.compile(r"//|[a-z][a-z0-9+.-]+:", re.I)  # one letter before a colon is a drive on Windows
_EMBEDDED = re.compile(r"data:image/(png|jpeg|gif|webp);base64,", re.I)

_MAX_HIGHLIGHTED_LENGTH = 200_000  # characters; a longer file is shown plain, since colouring it is slow

_FORMULA_SETTINGS: Any = {"text.usetex": False, "text.parse_math": True, "svg.hashsalt": "eigenlab"}
_MAX_FORMULA_LENGTH = 500  # characters
_FORMULA_POINTS = 12
_EMS_PER_POINT = 1.15 / _FORMULA_POINTS  # enlarged, since this font looks smaller than the text's
# Common commands that matplotlib knows by another name.
_TEX_SYNONYMS = {
    "le": r"\leq",
    "ge": r"\geq",
    "lVert": r"\Vert",
    "rVert": r"\Vert",
    "lvert": r"\vert",
    "rvert": r"\vert",
    "tfrac": r"\frac",
}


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
            _restrict_link(token)
        elif token.type == "image":
            _replace(token, _image_html(token, image_url))
        elif token.type == "fence" and token.info.strip().lower() in ("python", "py"):
            _replace(token, code_html(token.content))
        elif token.type.startswith("math_"):
            _replace(token, _formula_html(token, formulas))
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
    """Shift the headings' levels so that they nest under the report's own sections."""
    headings = [token for token in tokens if token.type.startswith("heading_")]
    top = min((int(token.tag[1]) for token in headings), default=1)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) - top + _TOP_HEADING, 6)}"


def _restrict_link(token: Token) -> None:
    """Remove a link's target unless it is a web or mail address, so that it cannot open a local file."""
    if not _LINK.match(str(token.attrs["href"])):
        del token.attrs["href"]
    elif token.markup == "autolink":
        token.attrs["class"] = "bare"  # its text is its address, so a printed page need not add that


def _image_html(token: Token, image_url: Callable[[str], str]) -> str:
    source = str(token.attrs["src"])
    if not _EMBEDDED.match(source):
        if _REMOTE.match(source):
            return tag("span", f"[Image not fetched: {token.content} {source}]", "aside")
        source = image_url(unquote(source))
    return f'<img alt="{escape(token.content)}" src="{escape(source)}">'


def _formula_html(token: Token, typeset: dict[str, str | None]) -> str:
    """Return a formula as an image, or as its source if it cannot be typeset. `typeset` caches the images."""
    tex = token.content.strip()
    if tex not in typeset and len(typeset) < MAX_FORMULAS:
        typeset[tex] = formula_image(tex)
    html = typeset.get(tex) or tag("code", f"{token.markup}{tex}{token.markup}")
    return html if token.type == "math_inline" else f'<span class="formula-line">{html}</span>'


def code_html(text: str, *, numbered: bool = False) -> str:
    """Return Python code as highlighted HTML, with line numbers if `numbered`."""
    lexer = PythonLexer if len(text) <= _MAX_HIGHLIGHTED_LENGTH else TextLexer
    formatter = HtmlFormatter(cssclass="code", linenos="inline" if numbered else False)
    return str(highlight(printable_lines(text), lexer(stripnl=False), formatter))


def code_style() -> str:
    """Return the CSS rules that colour the output of `code_html`."""
    return "\n".join(HtmlFormatter(style="xcode").get_token_style_defs(".code")) + "\n"


def formula_image(tex: str) -> str | None:
    """Typeset TeX as an inline `img` element. Return None past _MAX_FORMULA_LENGTH, or if that fails."""
    if len(tex) > _MAX_FORMULA_LENGTH:
        return None
    source = re.sub(
        r"\\([A-Za-z]+)", lambda match: _TEX_SYNONYMS.get(match[1], match[0]), " ".join(tex.split())
    )
    font = FontProperties(size=_FORMULA_POINTS, math_fontfamily="stix")
    out = io.BytesIO()
    with matplotlib.rc_context(_FORMULA_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            width, height, depth, *_ = MathTextParser("path").parse(f"${source}$", dpi=72, prop=font)
            figure = Figure(figsize=(width / 72, height / 72))
            figure.text(0, depth / height, f"${source}$", fontproperties=font)
            figure.savefig(out, format="svg", transparent=True, metadata={"Date": None})
        except (ValueError, ArithmeticError, RecursionError):
            return None
    style = f"width: {width * _EMS_PER_POINT:.3f}em; vertical-align: {-depth * _EMS_PER_POINT:.3f}em"
    image = base64.b64encode(out.getvalue()).decode()
    return f'<img alt="{escape(tex)}" style="{style}" src="data:image/svg+xml;base64,{image}">'
