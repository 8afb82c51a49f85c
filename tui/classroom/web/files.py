"""Listing, uploading, downloading and deleting a student's own files."""

import asyncio
import os
from urllib.parse import quote

from aiohttp import web

from engine.errors import InputError
from tui.classroom.server.classroom import Classroom
from tui.classroom.store.folders import StudentFolder
from tui.classroom.web.cookies import BrowserLogin

CHUNK_BYTES = 65_536
STALL_SECONDS = 60.0
NO_FILES = (
    "This class has no roster, so anyone could log in under your name, and the server keeps no files for "
    "you. To work with your own files, ask the teacher for a roster, or run eigenlab on your own machine."
)
# Whatever a student's file holds, a browser only saves it: it is neither shown nor run on our origin.
_DOWNLOAD_HEADERS = {
    "Content-Type": "application/octet-stream",
    "Content-Security-Policy": "sandbox; default-src 'none'",
}


class FileRequests:
    """The requests about files. The query's `name` is only ever looked up in the student's folder."""

    def __init__(self, classroom: Classroom) -> None:
        self._classroom = classroom

    async def listing(self, request: web.Request, login: BrowserLogin) -> web.Response:
        """The quota in bytes, and each file's name, size and time."""
        folder = self._folder(login)
        files = [
            {"name": name, "size": status.st_size, "time": status.st_mtime}
            for name, status in folder.files().items()
        ]
        return web.json_response({"quota": folder.quota, "files": files})

    async def upload(self, request: web.Request, login: BrowserLogin) -> web.Response:
        """Store the request's body, whole or not at all."""
        folder = self._folder(login)
        if request.content_length is None:
            raise web.HTTPLengthRequired(text="An upload must state its length.")
        self._classroom.upload_limit.consume(login.student.id)
        upload = folder.begin_upload(request.query.get("name", ""))
        try:
            upload.resize(request.content_length)  # refuses one past the quota before any of it is read
            for offset in range(0, request.content_length, CHUNK_BYTES):
                size = min(CHUNK_BYTES, request.content_length - offset)
                async with asyncio.timeout(STALL_SECONDS):
                    chunk = await request.content.readexactly(size)
                _require_login(login)
                upload.write(offset, chunk)
            await upload.commit()
        except (TimeoutError, EOFError):
            raise InputError(f"{upload.name} did not arrive whole. Send it again.") from None
        finally:
            upload.discard()
        return web.Response(status=204)

    async def download(self, request: web.Request, login: BrowserLogin) -> web.StreamResponse:
        """Send a file. aiohttp's FileResponse would send NAME.gz in its place, if the student has one."""
        name = request.query.get("name", "")
        disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
        with self._folder(login).existing(name).open("rb") as file:
            response = web.StreamResponse(headers=_DOWNLOAD_HEADERS | disposition)
            response.content_length = os.fstat(file.fileno()).st_size
            await response.prepare(request)
            while chunk := file.read(CHUNK_BYTES):
                if login.has_ended:
                    raise ConnectionAbortedError
                async with asyncio.timeout(STALL_SECONDS):
                    await response.write(chunk)
                await asyncio.sleep(0)  # a fast reader must leave others their turn
        return response

    async def delete(self, request: web.Request, login: BrowserLogin) -> web.Response:
        """Delete a file."""
        self._folder(login).existing(request.query.get("name", "")).unlink()
        return web.Response(status=204)

    def _folder(self, login: BrowserLogin) -> StudentFolder:
        if folder := self._classroom.folder(login.student):
            return folder
        raise web.HTTPForbidden(text=NO_FILES)


def _require_login(login: BrowserLogin) -> None:
    if login.has_ended:
        raise web.HTTPUnauthorized(text="Your login has ended. Log in again.")
