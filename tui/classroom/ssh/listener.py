"""Listening for SSH."""

from functools import partial

import asyncssh

from tui.classroom.server.classroom import Classroom
from tui.classroom.server.session import MAX_BUFFERED_BYTES
from tui.classroom.ssh import authenticator
from tui.classroom.ssh.authenticator import ConnectionHandler
from tui.classroom.ssh.channel import Process, run_channel
from tui.classroom.ssh.credentials import Credentials
from tui.classroom.ssh.sftp import FolderSFTP

MAX_CHANNELS = 10  # on one connection, as in OpenSSH's server


async def listen(classroom: Classroom, access: Credentials) -> asyncssh.SSHAcceptor:
    """Start to accept connections."""
    settings = classroom.settings
    arriving = 2 * settings.max_students + 50  # a whole class may come at once, from one address
    return await asyncssh.listen(
        settings.host,
        settings.port,
        backlog=arriving,
        reuse_address=True,
        server_factory=partial(ConnectionHandler, classroom),
        process_factory=partial(_run_process, classroom),
        sftp_factory=partial(_serve_files, classroom) if settings.roster else None,
        server_host_keys=[access.host_key],
        authorized_client_keys=access.keys,
        kbdint_auth=False,
        gss_host=None,
        login_timeout=authenticator.LOGIN_SECONDS,
        max_startups=2 * arriving,
        per_source_max_startups=arriving,
        max_auth_tries=20,  # each key in a student's agent takes one
        max_sessions=MAX_CHANNELS,
        keepalive_interval=30,
        keepalive_count_max=3,
        agent_forwarding=False,
        x11_forwarding=False,
        line_editor=False,
        encoding=None,
        window=MAX_BUFFERED_BYTES,
    )


def _login_of(channel: asyncssh.SSHServerChannel[bytes]) -> ConnectionHandler:
    owner = channel.get_extra_info("connection").get_owner()
    assert isinstance(owner, ConnectionHandler)
    return owner


async def _run_process(classroom: Classroom, process: Process) -> None:
    if process.is_closing():
        return
    login = _login_of(process.channel)
    with login.running():
        await run_channel(process, classroom, login.student, login.log_name)


def _serve_files(classroom: Classroom, channel: asyncssh.SSHServerChannel[bytes]) -> FolderSFTP:
    login = _login_of(channel)
    login.note_file_activity()
    return FolderSFTP(channel, classroom, login.student, login.log_name, login.note_file_activity)
