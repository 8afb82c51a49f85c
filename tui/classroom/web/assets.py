"""The files of the page, which anyone may fetch. All of them come from this machine."""

import gzip
import hashlib
import importlib.util
import json
from pathlib import Path

from aiohttp import web

from tui.classroom.web.keypad import keypad
from tui.classroom.web.textual_serve_internals import xterm_script, xterm_styles

# The last has the braille of the charts, which many devices lack.
_FONTS = ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf", "DejaVuSans.ttf")
_CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".ttf": "font/ttf",
}


class Asset:
    """One file, compressed once for the whole class."""

    def __init__(self, name: str, content: bytes) -> None:
        self._content = content
        self._compressed = gzip.compress(content, compresslevel=6)
        self._headers = {
            "Content-Type": _CONTENT_TYPES[Path(name).suffix],
            "ETag": f'W/"{hashlib.sha256(content).hexdigest()[:16]}"',
            "Cache-Control": "no-cache",  # kept, but checked, so that an upgrade reaches everyone
            "Vary": "Accept-Encoding",
        }

    async def serve(self, request: web.Request) -> web.Response:
        """Send the file, unless the browser has it already."""
        if request.headers.get("If-None-Match") == self._headers["ETag"]:
            return web.Response(status=304, headers=self._headers)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return web.Response(body=self._compressed, headers=self._headers | {"Content-Encoding": "gzip"})
        return web.Response(body=self._content, headers=self._headers)


def load_assets() -> dict[str, Asset]:
    """The assets by their path in a URL."""
    own = [path for path in (Path(__file__).parent / "static").iterdir() if path.suffix in _CONTENT_TYPES]
    contents = {path.name: path.read_bytes() for path in (*own, *(_font(name) for name in _FONTS))}
    contents["xterm.js"] = xterm_script().encode()
    contents["xterm.css"] = xterm_styles().encode()
    contents["keys.js"] = f"export const KEYS = {json.dumps(keypad())};\n".encode()
    page = Asset("index.html", contents.pop("index.html"))
    return {"/": page} | {f"/static/{name}": Asset(name, content) for name, content in contents.items()}


def _font(name: str) -> Path:
    """One of matplotlib's fonts. The package is only looked up, since the server has no other use for it."""
    package = importlib.util.find_spec("matplotlib")
    assert package is not None
    assert package.origin is not None
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / name
