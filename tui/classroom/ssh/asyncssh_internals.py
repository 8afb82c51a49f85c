"""What the server needs of asyncssh that is not public. Its tests fail if any of these names changes."""

import asyncio

import asyncssh

ANSWER_SECONDS = 2.0


async def ping(connection: asyncssh.SSHServerConnection) -> bool:
    """Whether the client answers one keepalive request soon."""
    # Cancelling the request would upset asyncssh's queue of replies.
    request = asyncio.ensure_future(connection._make_global_request(b"keepalive@openssh.com"))
    await asyncio.wait([request], timeout=ANSWER_SECONDS)
    return request.done() and not connection.is_closed()


def unsent_bytes(connection: asyncssh.SSHServerConnection) -> int:
    """The bytes that wait in the connection's socket."""
    transport = connection._transport
    return transport.get_write_buffer_size() if transport else 0


def has_ended_input(channel: asyncssh.SSHServerChannel[bytes]) -> bool:
    """Whether the client has gone, or has said that it will send no more."""
    return channel.is_closing() or channel._recv_state != "open"
