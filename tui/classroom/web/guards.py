"""What keeps other sites out: the check of a request's origin, and the headers of every response."""

from urllib.parse import urlsplit

from aiohttp import web

_PAGE_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self' 'unsafe-inline'",  # xterm.js writes its own style elements
    "font-src 'self'",
    "img-src data:",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_PAGE_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_from_own_page(request: web.Request) -> bool:
    """Whether the browser says that our own page made the request.

    The cookie's SameSite is not enough: it counts any other port, and any sibling host, as the same site.
    A browser names the origin of a socket or a change, and only the referring page of a download.
    """
    source = request.headers.get("Origin") or request.headers.get("Referer")
    if source is None:
        return request.headers.get("Sec-Fetch-Site") == "same-origin"
    try:
        scheme, host, *_ = urlsplit(source)
    except ValueError:
        return False
    schemes = ("https",) if request.secure else ("http", "https")  # a proxy in front may add TLS
    return scheme in schemes and host.lower() == request.host.lower()


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    """Give a response those of the protective headers that it has not set for itself."""
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    response.headers["Server"] = "eigenlab"
