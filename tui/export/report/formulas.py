"""A formula in TeX as an image, since a report has no script with which to typeset one."""

import base64
import io
import re
import warnings
from html import escape
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

_SETTINGS: Any = {"text.usetex": False, "text.parse_math": True, "svg.hashsalt": "eigenlab"}
_LONGEST = 500  # characters
_POINTS = 12
_SCALE = 1.15 / _POINTS  # ems in a point: this font looks smaller than the text's
# Common commands that matplotlib knows by another name.
_SYNONYMS = {
    "le": r"\leq",
    "ge": r"\geq",
    "lVert": r"\Vert",
    "rVert": r"\Vert",
    "lvert": r"\vert",
    "rvert": r"\vert",
    "tfrac": r"\frac",
}


def formula_image(tex: str) -> str | None:
    """An `img` element that stands on the line of text, or None if matplotlib cannot set this TeX."""
    if len(tex) > _LONGEST:
        return None
    source = re.sub(r"\\([A-Za-z]+)", lambda match: _SYNONYMS.get(match[1], match[0]), " ".join(tex.split()))
    font = FontProperties(size=_POINTS, math_fontfamily="stix")
    out = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            width, height, depth, *_ = MathTextParser("path").parse(f"${source}$", dpi=72, prop=font)
            figure = Figure(figsize=(width / 72, height / 72))
            figure.text(0, depth / height, f"${source}$", fontproperties=font)
            figure.savefig(out, format="svg", transparent=True, metadata={"Date": None})
        except (ValueError, ArithmeticError, RecursionError):
            return None
    style = f"width: {width * _SCALE:.3f}em; vertical-align: {-depth * _SCALE:.3f}em"
    image = base64.b64encode(out.getvalue()).decode()
    return f'<img alt="{escape(tex)}" style="{style}" src="data:image/svg+xml;base64,{image}">'
