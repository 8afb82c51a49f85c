"""Load and serve the page's static files. They need no login, and all come from this machine."""

import gzip
import hashlib
import importlib.util
import json
from pathlib import Path

from aiohttp import web

from tui.app.keys import KEYS
from tui.classroom.web.textual_serve_internals import xterm_script, xterm_styles

# The last font has the braille characters of the charts, which many devices lack.
_FONTS = ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf", "DejaVuSans.ttf")
_CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".ttf": "font/ttf",
}
# What a terminal sends for each key that is not a printable character, by the key's label in the app.
_KEY_SEQUENCES = {
    "↑": "\x1b[A",
    "↓": "\x1b[B",
    "→": "\x1b[C",
    "←": "\x1b[D",
    "shift+→": "\x1b[1;2C",
    "shift+←": "\x1b[1;2D",
    "pgup": "\x1b[5~",
    "pgdn": "\x1b[6~",
    "home": "\x1b[H",
    "end": "\x1b[F",
    "enter": "\r",
    "esc": "\x1b",
    "space": " ",
    "del": "\x7f",
    "ctrl+p": "\x10",
}
_EDITING_KEYS = {
    "del": "In a text: delete the character before the cursor",
    "home": "Go to the start of a text or a page",
    "end": "Go to the end of a text or a page",
}


class Asset:
    """Hold one static file, compressed once for the whole class."""

    def __init__(self, name: str, content: bytes) -> None:
        self._content = content
        self._compressed = gzip.compress(content, compresslevel=6)
        self._headers = {
            "Content-Type": _CONTENT_TYPES[Path(name).suffix],
            "ETag": f'W/"{hashlib.sha256(content).hexdigest()[:16]}"',
            "Cache-Control": "no-cache",  # revalidated each time, so that upgrades reach everyone
            "Vary": "Accept-Encoding",
        }

    async def serve(self, request: web.Request) -> web.Response:
        """Reply with the file, or with 304 if the browser's cached copy is current."""
        if request.headers.get("If-None-Match") == self._headers["ETag"]:
            return web.Response(status=304, headers=self._headers)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return web.Response(body=self._compressed, headers=self._headers | {"Content-Encoding": "gzip"})
        return web.Response(body=self._content, headers=self._headers)


def load_assets() -> dict[str, Asset]:
    """Return the page, its scripts, styles and fonts, by their URL path."""
    page_files = [
        path for path in (Path(__file__).parent / "static").iterdir() if path.suffix in _CONTENT_TYPES
    ]
    contents = {
        path.name: path.read_bytes() for path in (*page_files, *(_font_path(name) for name in _FONTS))
    }
    contents["xterm.js"] = xterm_script().encode()
    contents["xterm.css"] = xterm_styles().encode()
    contents["keys.js"] = f"export const KEYS = {json.dumps(keypad_keys())};\n".encode()
    page = Asset("index.html", contents.pop("index.html"))
    return {"/": page} | {f"/static/{name}": Asset(name, content) for name, content in contents.items()}


def _font_path(name: str) -> Path:
    """Return the path of one of matplotlib's fonts, without importing matplotlib."""
    package = importlib.util.find_spec("matplotlib")
    assert package is not None
    assert package.origin is not None
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / name


def keypad_keys() -> list[dict[str, str]]:
    """Return the touch keypad's keys: for each, its `label`, its `help` and the text that it `sends`."""
    helps = {key.shown: key.help for key in KEYS if key.shown} | _EDITING_KEYS
    return [
        {"label": label, "help": help, "sends": _KEY_SEQUENCES.get(label, label)}
        for label, help in helps.items()
    ]
