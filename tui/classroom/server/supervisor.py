"""Run a session in the class: accept or refuse it, serve its messages and requests, and log its end.

A message on the session's link reports state, and needs no reply. A request is for what must not be lost,
such as an answer. It comes on its own socket, as a line of JSON and perhaps a file, and gets a reply.
"""

import asyncio
import contextlib
import json
import signal
import socket
from functools import partial

from engine.errors import InputError
from engine.phrases import counted
from tui.classroom.ipc import MAX_LINE_BYTES, Payload, encode_message
from tui.classroom.server.classroom import MAX_SESSIONS_PER_STUDENT, Classroom
from tui.classroom.server.session import MAX_COMMAND_LENGTH, Session, SessionEnd
from tui.lessons.history import EVENTS


async def run_session(classroom: Classroom, session: Session) -> SessionEnd:
    """Run the student's process to its end, and return how it ended or why the session was refused."""
    log_name = session.client.log_name
    if refusal := _refusal(classroom, session):
        classroom.log(f"refused {log_name}: {refusal.reason}")
        return refusal
    classroom.sessions.append(session)
    classroom.log(
        f"joined {log_name}: {'the app' if session.in_app else 'a command'} ({len(classroom.sessions)} in)"
    )
    classroom.record_attendance(session.student, is_new_visit=True)
    classroom.broadcaster.send_counts()
    session.task = asyncio.create_task(_run_process(classroom, session))
    try:
        await asyncio.wait([session.task])
    finally:
        session.task.cancel()
        session.close_process()
        classroom.sessions.remove(session)
    ending = _describe_end(classroom, session, session.task)
    if session.in_app and ending.status == 0:
        classroom.resume_points.forget(session.student, session.offered_resume_point)
    elif session.resume_point is not None:
        classroom.resume_points.remember(session.student, session.resume_point)
    classroom.log(f"left {log_name}: {ending.reason} ({len(classroom.sessions)} in)")
    classroom.record_attendance(session.student)
    classroom.broadcaster.send_counts()
    return ending


def _refusal(classroom: Classroom, session: Session) -> SessionEnd | None:
    """Return the SessionEnd that refuses the session, or None if it may start.

    It is refused if the server is closing, the command is too long, the app has no terminal, or the student
    or the class has too many sessions.
    """
    if classroom.is_closing:
        return SessionEnd(1, "The class server is closing.", "the server is closing")
    if len(session.command) > MAX_COMMAND_LENGTH:
        return SessionEnd(2, f"A command may have {MAX_COMMAND_LENGTH:,} characters.", "a command too long")
    if session.in_app and not session.terminal:
        advice = "The app needs a terminal: use ssh -t. Or name a command, such as: run tradeoff"
        return SessionEnd(2, advice, "the app without a terminal")
    if session.student.is_proven and len(classroom.sessions_of(session.student)) >= MAX_SESSIONS_PER_STUDENT:
        advice = f"You have {MAX_SESSIONS_PER_STUDENT} apps and commands running already. Close one of them."
        return SessionEnd(1, advice, "too many at once")
    if len(classroom.sessions) >= classroom.settings.max_students:
        advice = "Sorry, the class is full. Please try again in a little while."
        return SessionEnd(1, advice, "the class is full")
    return None


async def _run_process(classroom: Classroom, session: Session) -> int:
    """Queue the start-up message for the student's process, run the process, and return its exit status."""
    if session.in_app:
        session.offered_resume_point = await classroom.find_resume_point(session.student)
    folder = classroom.folder(session.student)
    session.link.send(
        command=session.command,
        in_app=session.in_app,
        terminal=session.terminal and session.terminal.kind,
        name=session.student.name,
        variant_name=session.student.variant_name,
        folder=folder and str(folder.path.absolute()),
        join=session.client.join_command,
        resume=session.offered_resume_point,
        presentation=classroom.broadcaster.presentation,
        poll_update=classroom.broadcaster.poll_update_for(session.participant),
    )
    return await session.run_process(
        classroom.fork_server,
        classroom.settings.idle_minutes,
        on_message=partial(_handle_message, classroom, session),
        on_request=partial(_handle_request, classroom, session),
    )


def _describe_end(classroom: Classroom, session: Session, task: asyncio.Task[int]) -> SessionEnd:
    """Turn the finished `task` of `_run_process` into a SessionEnd, and log any failure."""
    if task.cancelled():
        return session.forced_end
    if error := task.exception():
        message = "The server could not run this just now. Please try again, or tell the teacher."
        classroom.log.bug(f"the session of {session.client.log_name} failed", error)
        return SessionEnd(1, message, "the server failed")
    status = task.result()
    if status == -signal.SIGXCPU:
        limit = counted(classroom.settings.max_seconds, "second")
        message = f"This took more than {limit}, the limit here. Choose smaller sizes."
        return SessionEnd(2, message, "over the time limit")
    if status < 0:
        message = "This ended abruptly, perhaps for lack of memory. Try again, with smaller sizes."
        return SessionEnd(1, message, f"ended by signal {-status}")
    if status == 1 and session.in_app:
        classroom.log.bug(f"the app of {session.client.log_name} failed")
    if status == 2:
        error_text = session.first_error.decode(errors="replace").removeprefix("eigenlab: ").strip()
        cause = classroom.log.quoted(error_text, 120) if error_text else "bad input"
        classroom.log(f"refused {session.client.log_name}: {cause}")
    return SessionEnd(status, "", f"status {status}")


def _handle_message(classroom: Classroom, session: Session, message: Payload) -> None:
    """Apply a message from the student's process: page controls, a resume point, or whether it follows."""
    if "controls" in message:
        session.client.show_controls(message["controls"])
    if "resume_point" in message:
        session.resume_point = message["resume_point"]
        classroom.resume_points.save_current(session.student, session.resume_point)
    if (following := message.get("following", session.is_following) is True) != session.is_following:
        session.is_following = following
        if following:
            classroom.broadcaster.send_presentation(session)
        session.reset_idle_timer()
        classroom.broadcaster.send_counts()


async def _handle_request(classroom: Classroom, session: Session, peer: socket.socket) -> None:
    """Execute the request on the socket `peer`, and send the reply or an error.

    The request acts for the session's student: the process cannot name another.
    """
    reader, writer = await asyncio.open_connection(sock=peer, limit=MAX_LINE_BYTES)
    # The process may be killed at any time, and then nobody waits for a reply.
    with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
        try:
            reply = await _execute_request(classroom, session, reader)
            reply["poll_update"] = classroom.broadcaster.poll_update_for(session.participant)
        except InputError as error:
            reply = {"error": str(error)}
        except ValueError:
            reply = {"error": "That is too long to send. Give fewer answers at a time."}
        writer.write(encode_message(reply))
        await writer.drain()


async def _execute_request(classroom: Classroom, session: Session, reader: asyncio.StreamReader) -> Payload:
    """Read one request, execute it and return the reply. Raise InputError to refuse it."""
    student, participant = session.student, session.participant
    match json.loads(await reader.readline()):
        case {"request": "history", "lesson": str(lesson), "file": str(file)}:
            await classroom.database.wait_for_writes()
            history, drafts = await classroom.database.read(
                lambda database: (database.history(student, lesson), database.drafts(student, lesson, file))
            )
            if drafts and await _has_namesake(classroom, session):
                drafts = {}
            return {"history": EVENTS.dump_python(history, mode="json"), "drafts": drafts}
        case {"request": "add events", "lesson": str(lesson), "events": list(events)}:
            classroom.answer_limit.consume(participant)
            history = await classroom.broadcaster.add_events(
                participant, student, lesson, EVENTS.validate_python(events)
            )
            return {"history": EVENTS.dump_python(history, mode="json")}
        case {"request": "draft", "lesson": str(lesson), "file": str(file), "id": str(id), "text": str(text)}:
            # Text that SQLite cannot encode would roll back other students' changes in the same commit.
            text = text.encode(errors="replace").decode()
            classroom.database.write_debounced(
                (student.id, lesson, file, id),
                lambda database: database.set_draft(student, lesson, file, id, text),
            )
            return {}
        case {"request": "sheets", "since": float(since) | int(since)}:
            return {"sheets": await classroom.database.read(lambda database: database.sheets(student, since))}
        case {"request": "choose", "token": str(token), "index": int(index)}:
            classroom.answer_limit.consume(participant)
            classroom.broadcaster.add_choice(participant, student.name, token, index)
            return {}
        case {"request": "save", "name": str(name), "size": int(size)} if folder := classroom.folder(student):
            classroom.upload_limit.consume(participant)
            upload = folder.begin_upload(name)
            try:
                upload.resize(size)  # Refuse a file over the quota before reading any of it.
                upload.write(0, await reader.readexactly(size))
                await upload.commit()
            finally:
                upload.discard()
            return {}
    raise InputError("The server does not know this request.")


async def _has_namesake(classroom: Classroom, session: Session) -> bool:
    """Return whether a classmate is connected under the same name, so that a stored draft may be theirs."""
    others = [
        other for other in classroom.sessions_of(session.student) if other.participant != session.participant
    ]
    return any(await asyncio.gather(*(other.client.ping() for other in others)))
