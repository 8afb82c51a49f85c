"""Define the web server's routes (logins, the app's connection, students' files) and their security checks.

The body of an error reply is plain text, which the page shows to the student.
"""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable
from functools import partial
from urllib.parse import parse_qsl, quote, urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler
from asyncssh.saslprep import saslprep

from engine.errors import InputError
from tui.classroom.server.classroom import Classroom
from tui.classroom.server.rate_limit import RateLimit
from tui.classroom.store.folders import StudentFolder
from tui.classroom.web.assets import load_assets
from tui.classroom.web.browser_app import OTHER_TAB_MESSAGE
from tui.classroom.web.connections import ConnectionLimiter
from tui.classroom.web.logins import BrowserLogin, BrowserLogins
from tui.classroom.web.tab import MAX_MESSAGE_BYTES, SocketTab, StreamTab, Tab

MAX_FORM_BYTES = 8_192  # bytes
SOCKET_BURST = 30
SOCKETS_PER_SECOND = 1.0
LOGIN_ENDED = "Your login has ended. Log in again."
CHUNK_BYTES = 65_536
TRANSFER_TIMEOUT_SECONDS = 60.0
NO_ROSTER_MESSAGE = (
    "This class has no roster, so anyone could log in under your name, and the server keeps no files for "
    "you. To work with your own files, ask the teacher for a roster, or run eigenlab on your own machine."
)
# Whatever a student's file holds, a browser only saves it: it is neither shown nor run on our origin.
_DOWNLOAD_HEADERS = {
    "Content-Type": "application/octet-stream",
    "Content-Security-Policy": "sandbox; default-src 'none'",
}

LoginHandler = Callable[[web.Request, BrowserLogin], Awaitable[web.StreamResponse]]
_CONTENT_SECURITY_POLICY = (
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
_SECURITY_HEADERS = {
    "Content-Security-Policy": "; ".join(_CONTENT_SECURITY_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Site:
    """Handle the HTTP requests of one class.

    A file's `name` in a query is never used as a path without a check by the student's folder.
    """

    def __init__(
        self, classroom: Classroom, connections: ConnectionLimiter, port: int, *, requires_tls: bool
    ) -> None:
        self._requires_tls = requires_tls
        self._classroom = classroom
        self._connections = connections
        self._logins = BrowserLogins(classroom)
        self._cookie = f"eigenlab-{port}"  # browsers share cookies among the ports of a host
        self._socket_limit = RateLimit("connections", SOCKET_BURST, SOCKETS_PER_SECOND)

    def application(self) -> web.Application:
        """Build the aiohttp application, in which all routes but the assets and POST /login need a login."""
        private: list[tuple[str, str, LoginHandler]] = [
            ("GET", "/login", self._describe_login),
            ("POST", "/logout", self._log_out),
            ("GET", "/socket", partial(self._connect, SocketTab)),
            ("GET", "/stream", partial(self._connect, StreamTab)),
            ("POST", "/stream", self._post_to_stream),
            ("GET", "/files", self._list_files),
            ("GET", "/file", self._download),
            ("PUT", "/file", self._upload),
            ("DELETE", "/file", self._delete),
        ]
        application = web.Application(client_max_size=MAX_FORM_BYTES, middlewares=[self._convert_errors])
        if self._requires_tls:
            application.middlewares.insert(0, _redirect_to_https)
        application.on_response_prepare.append(_add_security_headers)
        for path, asset in load_assets().items():
            application.router.add_get(path, asset.serve)
        application.router.add_post("/login", self._log_in)
        for method, path, handler in private:
            application.router.add_route(method, path, self._requiring_login(handler))
        return application

    @web.middleware
    async def _convert_errors(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Turn a handler's exception into an HTTP error, and log it if it is a bug."""
        try:
            return await handler(request)
        except InputError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        except FileNotFoundError:
            raise web.HTTPNotFound(text="You have no file of that name.") from None
        except (web.HTTPException, ConnectionError, TimeoutError):
            raise
        except Exception as error:
            self._classroom.log.bug("a browser's request failed", error)
            raise web.HTTPInternalServerError(
                text="The server could not do this. Tell the teacher."
            ) from None

    def _requiring_login(self, handler: LoginHandler) -> Handler:
        """Wrap a handler so that it runs only for a same-origin request with a valid login."""

        async def check_and_handle(request: web.Request) -> web.StreamResponse:
            _require_same_origin(request)
            login = self._logins.find(self._token(request))
            if login is None:
                raise web.HTTPUnauthorized(text=LOGIN_ENDED)
            # Tabs share the cookie, so each names its login. That stops a stale tab acting as a new student.
            if request.query.get("login", login.id) != login.id:
                raise web.HTTPUnauthorized(text="This tab's login has ended. Log in again.")
            with login.tracking_request(), self._connections.protecting(request):
                return await handler(request, login)

        return check_and_handle

    def _token(self, request: web.Request) -> str:
        return request.cookies.get(self._cookie, "")

    async def _log_in(self, request: web.Request) -> web.Response:
        """Check the form's name and password, and set the cookie of a new login."""
        _require_same_origin(request)
        classroom = self._classroom
        form = dict(parse_qsl((await request.read()).decode(errors="replace")))
        name = form.get("name", "").strip()
        if not name:
            raise InputError("Give your name.")
        address = request.remote or "an unknown address"
        student = await classroom.authenticator.authenticate(
            name, _normalise_password(form.get("password", ""))
        )
        log_name = f"{classroom.log.quoted(student.name if student else name)} from {address} in a browser"
        if student is None:
            wrong = "name or password" if classroom.authenticator.roster else "password"
            classroom.log(f"refused {log_name}: wrong {wrong}")
            await classroom.authenticator.throttle(address, is_correct=False)
            raise web.HTTPUnauthorized(text=f"Wrong {wrong}. Try again, or ask the teacher.")
        # Do not protect this connection yet: surviving a flood would tell a guesser the result early.
        await classroom.authenticator.throttle(address, is_correct=True)
        self._logins.end(self._token(request), "This browser has logged in again.", "logged in again")
        token = self._logins.add(student, log_name)
        classroom.record_attendance(student)
        response = web.json_response({"name": student.name})
        is_secure = request.secure or request.headers.get("Origin", "").startswith("https:")
        response.set_cookie(self._cookie, token, httponly=True, samesite="Strict", secure=is_secure)
        return response

    async def _describe_login(self, request: web.Request, login: BrowserLogin) -> web.Response:
        return web.json_response({"name": login.student.name, "id": login.id})

    async def _log_out(self, request: web.Request, login: BrowserLogin) -> web.Response:
        self._logins.end(self._token(request), "You have logged out.", "logged out")
        response = web.Response(status=204)
        response.del_cookie(self._cookie)
        return response

    async def _connect(
        self, tab_type: type[Tab], request: web.Request, login: BrowserLogin
    ) -> web.StreamResponse:
        """Connect a tab to the login's app, and reply when either ends.

        A page that is reconnecting (`again` in the query) neither starts a new app nor takes one from another
        tab.
        """
        try:
            self._socket_limit.consume(login)
        except InputError:
            raise web.HTTPTooManyRequests(text="Too many connections at once. Wait a minute.") from None
        columns = _parse_size(request.query.get("width", ""))
        rows = _parse_size(request.query.get("height", ""))
        tab = tab_type(request)
        await tab.response.prepare(request)
        previous_app = login.app if "again" in request.query else None
        if login.has_ended:
            tab.end("logged out", LOGIN_ENDED)
        elif previous_app and previous_app.end_notice:
            tab.end(*previous_app.end_notice)
        elif previous_app and previous_app.page_id != tab.page_id:
            tab.end("other tab", OTHER_TAB_MESSAGE)
        else:
            await login.get_or_start_app(columns, rows).attach(tab, columns, rows)
            if tab.has_flooded:
                self._classroom.log(f"refused {login.log_name}: too many messages")
            return tab.response
        await tab.run(lambda message: asyncio.sleep(0))
        return tab.response

    async def _post_to_stream(self, request: web.Request, login: BrowserLogin) -> web.Response:
        """Pass the messages in the request's body to the page's StreamTab, if it is still attached."""
        body = await request.clone(client_max_size=MAX_MESSAGE_BYTES).read()
        tab = login.app and login.app.tab
        if isinstance(tab, StreamTab) and tab.page_id == request.query.get("page"):
            tab.post(body)
        return web.Response(status=204)

    async def _list_files(self, request: web.Request, login: BrowserLogin) -> web.Response:
        """Reply with the quota in bytes, and each file's name, size and time."""
        folder = self._folder(login)
        files = [
            {"name": name, "size": status.st_size, "time": status.st_mtime}
            for name, status in folder.files().items()
        ]
        return web.json_response({"quota": folder.quota, "files": files})

    async def _upload(self, request: web.Request, login: BrowserLogin) -> web.Response:
        """Store the request's body as a file, whole or not at all."""
        folder = self._folder(login)
        if request.content_length is None:
            raise web.HTTPLengthRequired(text="An upload must state its length.")
        self._classroom.upload_limit.consume(login.student.id)
        upload = folder.begin_upload(request.query.get("name", ""))
        try:
            upload.resize(request.content_length)  # Refuse a file over the quota before reading it.
            for offset in range(0, request.content_length, CHUNK_BYTES):
                size = min(CHUNK_BYTES, request.content_length - offset)
                async with asyncio.timeout(TRANSFER_TIMEOUT_SECONDS):
                    chunk = await request.content.readexactly(size)
                if login.has_ended:
                    raise web.HTTPUnauthorized(text=LOGIN_ENDED)
                upload.write(offset, chunk)
            await upload.commit()
        except (TimeoutError, EOFError):
            raise InputError(f"{upload.name} did not arrive whole. Send it again.") from None
        finally:
            upload.discard()
        return web.Response(status=204)

    async def _download(self, request: web.Request, login: BrowserLogin) -> web.StreamResponse:
        """Send a file. aiohttp's FileResponse is avoided, since it would send NAME.gz if that exists."""
        name = request.query.get("name", "")
        disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
        with self._folder(login).existing_path(name).open("rb") as file:
            response = web.StreamResponse(headers=_DOWNLOAD_HEADERS | disposition)
            response.content_length = os.fstat(file.fileno()).st_size
            await response.prepare(request)
            while chunk := file.read(CHUNK_BYTES):
                if login.has_ended:
                    raise ConnectionAbortedError
                async with asyncio.timeout(TRANSFER_TIMEOUT_SECONDS):
                    await response.write(chunk)
                await asyncio.sleep(0)  # Let other connections run during a fast download.
        return response

    async def _delete(self, request: web.Request, login: BrowserLogin) -> web.Response:
        """Delete a file."""
        self._folder(login).existing_path(request.query.get("name", "")).unlink()
        return web.Response(status=204)

    def _folder(self, login: BrowserLogin) -> StudentFolder:
        if folder := self._classroom.folder(login.student):
            return folder
        raise web.HTTPForbidden(text=NO_ROSTER_MESSAGE)


@web.middleware
async def _redirect_to_https(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Redirect any plain HTTP request to the page's HTTPS address."""
    if not request.secure:
        raise web.HTTPSeeOther(f"https://{request.host}/")
    return await handler(request)


def _require_same_origin(request: web.Request) -> None:
    if not _is_same_origin(request):
        raise web.HTTPForbidden(
            text="This must be asked from the class's own page. Open that, and try again."
        )


def _normalise_password(password: str) -> str:
    """Return the password in SSH's normal form (SASLprep), in which the class's password is held."""
    with contextlib.suppress(ValueError):
        return saslprep(password.strip())
    return password


def _parse_size(text: str) -> int:
    """Parse a number of columns or rows, and return 0 (unknown) if it is invalid."""
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _is_same_origin(request: web.Request) -> bool:
    """Return whether the browser reports that this site's own page made the request.

    The cookie's SameSite is not enough: it counts any other port, and any sibling host, as the same site. A
    browser sends Origin with a WebSocket, POST, PUT or DELETE, and only Referer with a download.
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


async def _add_security_headers(request: web.Request, response: web.StreamResponse) -> None:
    """Add each security header that the response has not set itself."""
    for name, value in _SECURITY_HEADERS.items():
        response.headers.setdefault(name, value)
    response.headers["Server"] = "eigenlab"
