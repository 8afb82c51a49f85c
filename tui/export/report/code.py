"""Python code as coloured HTML. It is never run."""

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer, TextLexer

from tui.export.report.markup import printable_lines

_MOST_COLOURED = 200_000  # characters; a longer file is shown plain, since colouring it is slow


def code_html(text: str, *, numbered: bool = False) -> str:
    """The code in a `pre` element, perhaps with the number of each line."""
    lexer = PythonLexer if len(text) <= _MOST_COLOURED else TextLexer
    formatter = HtmlFormatter(cssclass="code", linenos="inline" if numbered else False)
    return str(highlight(printable_lines(text), lexer(stripnl=False), formatter))


def code_style() -> str:
    """The style rules for the colours of `code_html`."""
    return "\n".join(HtmlFormatter(style="xcode").get_token_style_defs(".code")) + "\n"
