"""The routes: logging in and out, the app's socket, and the checks before all that needs a login.

A refusal is plain text, which the page shows as it is.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from urllib.parse import parse_qsl

from aiohttp import web
from aiohttp.typedefs import Handler
from asyncssh.saslprep import saslprep

from engine.errors import InputError
from tui.classroom.server.classroom import Classroom
from tui.classroom.server.rate_limit import RateLimit
from tui.classroom.web.assets import load_assets
from tui.classroom.web.browser_app import OTHER_TAB
from tui.classroom.web.connections import Connections
from tui.classroom.web.cookies import BrowserLogin, BrowserLogins
from tui.classroom.web.files import FileRequests
from tui.classroom.web.guards import add_headers, is_from_own_page
from tui.classroom.web.tab import LONGEST_MESSAGE, SocketTab, StreamTab, Tab

LONGEST_FORM = 8_192  # bytes
SOCKET_BURST = 30
SOCKETS_PER_SECOND = 1.0

LoginHandler = Callable[[web.Request, BrowserLogin], Awaitable[web.StreamResponse]]


class Site:
    """The handlers of one class's site."""

    def __init__(
        self, classroom: Classroom, connections: Connections, port: int, *, requires_tls: bool
    ) -> None:
        self._requires_tls = requires_tls
        self._classroom = classroom
        self._connections = connections
        self._logins = BrowserLogins(classroom)
        self._cookie = f"eigenlab-{port}"  # browsers share cookies among the ports of a host
        self._socket_limit = RateLimit("connections", SOCKET_BURST, SOCKETS_PER_SECOND)

    def application(self) -> web.Application:
        """The routes, as aiohttp serves them."""
        files = FileRequests(self._classroom)
        private: list[tuple[str, str, LoginHandler]] = [
            ("GET", "/login", self._describe_login),
            ("POST", "/logout", self._log_out),
            ("GET", "/socket", partial(self._connect, SocketTab)),
            ("GET", "/stream", partial(self._connect, StreamTab)),
            ("POST", "/stream", self._post_to_stream),
            ("GET", "/files", files.listing),
            ("GET", "/file", files.download),
            ("PUT", "/file", files.upload),
            ("DELETE", "/file", files.delete),
        ]
        application = web.Application(client_max_size=LONGEST_FORM, middlewares=[self._explain_faults])
        if self._requires_tls:
            application.middlewares.insert(0, _redirect_to_https)
        application.on_response_prepare.append(add_headers)
        for path, asset in load_assets().items():
            application.router.add_get(path, asset.serve)
        application.router.add_post("/login", self._log_in)
        for method, path, handler in private:
            application.router.add_route(method, path, self._requiring_login(handler))
        return application

    @web.middleware
    async def _explain_faults(self, request: web.Request, handler: Handler) -> web.StreamResponse:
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
        async def checked(request: web.Request) -> web.StreamResponse:
            _require_own_page(request)
            login = self._logins.find(self._token(request))
            if login is None:
                raise web.HTTPUnauthorized(text="Your login has ended. Log in again.")
            # Tabs share the cookie. So a tab left open from an earlier login names the login that it shows.
            if request.query.get("login", login.id) != login.id:
                raise web.HTTPUnauthorized(text="This tab's login has ended. Log in again.")
            with login.requesting(), self._connections.in_use(request):
                return await handler(request, login)

        return checked

    def _token(self, request: web.Request) -> str:
        return request.cookies.get(self._cookie, "")

    async def _log_in(self, request: web.Request) -> web.Response:
        _require_own_page(request)
        classroom = self._classroom
        form = dict(parse_qsl((await request.read()).decode(errors="replace")))
        name = form.get("name", "").strip()
        if not name:
            raise InputError("Give your name.")
        address = request.remote or "an unknown address"
        student = await classroom.authenticator.authenticate(name, _as_ssh_sends(form.get("password", "")))
        log_name = f"{classroom.log.quoted(student.name if student else name)} from {address} in a browser"
        if student is None:
            wrong = "name or password" if classroom.authenticator.roster else "password"
            classroom.log(f"refused {log_name}: wrong {wrong}")
            await classroom.authenticator.throttle(address, is_correct=False)
            raise web.HTTPUnauthorized(text=f"Wrong {wrong}. Try again, or ask the teacher.")
        # Not yet `in_use`: by outliving a flood, the connection would tell a guesser the answer early.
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
        self, kind: type[Tab], request: web.Request, login: BrowserLogin
    ) -> web.StreamResponse:
        """Show the login's app in a tab. A page that only comes `again` neither starts nor takes an app."""
        try:
            self._socket_limit.consume(login)
        except InputError:
            raise web.HTTPTooManyRequests(text="Too many connections at once. Wait a minute.") from None
        columns = _count(request.query.get("width", ""))
        rows = _count(request.query.get("height", ""))
        tab = kind(request)
        await tab.response.prepare(request)
        earlier = login.app if "again" in request.query else None
        if login.has_ended:
            tab.end("logged out", "Your login has ended. Log in again.")
        elif earlier and earlier.farewell:
            tab.end(*earlier.farewell)
        elif earlier and earlier.page_id != tab.page_id:
            tab.end("other tab", OTHER_TAB)
        else:
            await login.running_app(columns, rows).show_in(tab, columns, rows)
            if tab.has_flooded:
                self._classroom.log(f"refused {login.log_name}: too many messages")
            return tab.response
        await tab.run(lambda message: asyncio.sleep(0))
        return tab.response

    async def _post_to_stream(self, request: web.Request, login: BrowserLogin) -> web.Response:
        body = await request.clone(client_max_size=LONGEST_MESSAGE).read()
        tab = login.app and login.app.tab
        if isinstance(tab, StreamTab) and tab.page_id == request.query.get("page"):
            tab.post(body)
        return web.Response(status=204)


@web.middleware
async def _redirect_to_https(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Answer a request in plain HTTP with nothing but the page's HTTPS address."""
    if not request.secure:
        raise web.HTTPSeeOther(f"https://{request.host}/")
    return await handler(request)


def _require_own_page(request: web.Request) -> None:
    if not is_from_own_page(request):
        raise web.HTTPForbidden(
            text="This must be asked from the class's own page. Open that, and try again."
        )


def _as_ssh_sends(password: str) -> str:
    """The password in SSH's normal form, in which the class's own is kept."""
    with contextlib.suppress(ValueError):
        return saslprep(password.strip())
    return password


def _count(text: str) -> int:
    """A number of columns or rows; 0 stands for one that is not known."""
    return int(text) if text.isdecimal() and len(text) < 10 else 0
