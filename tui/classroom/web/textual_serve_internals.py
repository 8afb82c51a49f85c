"""What the page needs of textual-serve that is not public. Its tests fail if the library's script changes.

That script bundles xterm.js with a start-up routine, which needs WebGL, cannot reconnect and keeps the
terminal to itself. The routine is cut off here, and the page drives xterm.js through its public interface.
"""

import re
from importlib import resources

from engine.errors import InputError

CLASSES = ("Terminal", "FitAddon", "CanvasAddon", "Unicode11Addon")
_START_UP = re.compile(r"class \w+\{constructor\(\w+,\w+\)\{this\.element=\w+,this\.ping=")
_CLOSING = "})()})();"  # of the two functions that enclose the routine


def xterm_script() -> str:
    """A script that adds the styles of xterm.js to the page, and puts its `CLASSES` in `window.xterm`."""
    script = (resources.files("textual_serve") / "static/js/textual.js").read_text("utf-8").rstrip()
    start = _START_UP.search(script)
    routine = script[start.start() :] if start else ""
    uses = {name: re.search(rf"new (\w+\.{name})\b", routine) for name in CLASSES}
    members = [f"{name}:{use[1]}" for name, use in uses.items() if use]
    if len(members) < len(CLASSES) or not routine.endswith(_CLOSING):
        raise InputError("--web-port cannot use this version of textual-serve. Install eigenlab again.")
    return f"{script.removesuffix(routine)}window.xterm={{{','.join(members)}}};{_CLOSING}"
