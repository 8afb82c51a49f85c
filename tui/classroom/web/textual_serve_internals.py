"""Extract xterm.js from textual-serve's private static files. The tests fail if their structure changes.

The library's script bundles xterm.js with a start-up routine, which needs WebGL, cannot reconnect and does
not expose the terminal. The routine is cut off here, and the page drives xterm.js through its public
interface.
"""

import re
from importlib import resources

from engine.errors import InputError

CLASSES = ("Terminal", "FitAddon", "Unicode11Addon")
_START_UP = '(()=>{"use strict";'  # the last of these in the script opens the routine
_CLOSING = "})();"  # of the function that encloses the whole bundle


def xterm_script() -> str:
    """Return a script that puts the `CLASSES` of xterm.js in `window.xterm`."""
    modules, _, routine = _static_file("js/textual.js").rpartition(_START_UP)
    members = ",".join(f"{name}:{_module_expression(name, routine)}.{name}" for name in CLASSES)
    return f"{modules}window.xterm={{{members}}}{_CLOSING}"


def xterm_styles() -> str:
    """Return the stylesheet of xterm.js."""
    return _static_file("css/xterm.css")


def _static_file(name: str) -> str:
    return (resources.files("textual_serve") / "static" / name).read_text("utf-8")


def _module_expression(name: str, routine: str) -> str:
    """Return the JavaScript that loads the module of the class `name` in the minified start-up `routine`.

    This is `i(856)` if the routine has `v=i(856)` and `new v.Terminal`.
    """
    use = re.search(rf"new (\w+)\.{name}\b", routine)
    loading = use and re.search(rf"\b{use[1]}=(\w+\(\d+\))", routine)
    if not loading:
        raise InputError("--web-port cannot use this version of textual-serve. Install eigenlab again.")
    return loading[1]
