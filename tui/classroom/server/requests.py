"""Answering what a student's process asks of the server: its answers, and taking answers, choices and files.

Each request comes on a socket of its own, as a line of JSON and then perhaps a file. One line goes back.
"""

import asyncio
import contextlib
import json
import socket
from collections.abc import Hashable

from engine.errors import InputError
from tui.classroom.identity import Student
from tui.classroom.ipc import MAX_LINE_BYTES, Payload, encode_message
from tui.classroom.server.classroom import Classroom
from tui.lessons.history import EVENTS


async def answer_request(
    peer: socket.socket, classroom: Classroom, student: Student, person: Hashable
) -> None:
    """Carry out one request, for the student whom the server knows to be at that end.

    `person` is whom the limits on flooding and any poll count it for.
    """
    reader, writer = await asyncio.open_connection(sock=peer, limit=MAX_LINE_BYTES)
    # The process may be killed at any time, and then nobody waits for a reply.
    with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
        try:
            reply = await _carry_out(reader, classroom, student, person)
            reply["news"] = classroom.presenting.news_for(person)
        except InputError as error:
            reply = {"error": str(error)}
        except ValueError:
            reply = {"error": "That is too long to send. Give fewer answers at a time."}
        writer.write(encode_message(reply))
        await writer.drain()


async def _carry_out(
    reader: asyncio.StreamReader, classroom: Classroom, student: Student, person: Hashable
) -> Payload:
    match json.loads(await reader.readline()):
        case {"request": "history", "lesson": str(lesson), "file": str(file)}:
            await classroom.database.catch_up()
            history, drafts = await classroom.database.read(
                lambda database: (database.history(student, lesson), database.drafts(student, lesson, file))
            )
            if drafts and await _has_namesake(classroom, student, person):
                drafts = {}
            return {"history": EVENTS.dump_python(history, mode="json"), "drafts": drafts}
        case {"request": "add events", "lesson": str(lesson), "events": list(events)}:
            classroom.answer_limit.count(person)
            history = await classroom.presenting.add_events(
                person, student, lesson, EVENTS.validate_python(events)
            )
            return {"history": EVENTS.dump_python(history, mode="json")}
        case {"request": "draft", "lesson": str(lesson), "file": str(file), "id": str(id), "text": str(text)}:
            # One text that SQLite cannot encode would undo the others' changes in the same commit.
            text = text.encode(errors="replace").decode()
            classroom.database.write_soon(
                (student.id, lesson, file, id),
                lambda database: database.set_draft(student, lesson, file, id, text),
            )
            return {}
        case {"request": "sheets", "since": float(since) | int(since)}:
            return {"sheets": await classroom.database.read(lambda database: database.sheets(student, since))}
        case {"request": "choose", "token": str(token), "index": int(index)}:
            classroom.answer_limit.count(person)
            classroom.presenting.count_choice(person, student.name, token, index)
            return {}
        case {"request": "save", "name": str(name), "size": int(size)} if folder := classroom.folder(student):
            classroom.upload_limit.count(person)
            upload = folder.begin_upload(name)
            try:
                upload.resize(size)  # refuses one past the quota before any of it is read
                upload.write(0, await reader.readexactly(size))
                await upload.commit()
            finally:
                upload.discard()
            return {}
    raise InputError("The server does not know this request.")


async def _has_namesake(classroom: Classroom, student: Student, person: Hashable) -> bool:
    """Return whether a classmate is connected under the same name, so that a draft may be theirs."""
    others = [session for session in classroom.sessions_of(student) if session.person != person]
    return any(await asyncio.gather(*(session.is_answering() for session in others)))
