"""Wrap every use of asyncssh's private API. The SSH tests fail if any of these attributes changes."""

import asyncio

import asyncssh

PING_TIMEOUT_SECONDS = 2.0


async def ping(connection: asyncssh.SSHServerConnection) -> bool:
    """Send one keepalive request, and return whether the client replied within PING_TIMEOUT_SECONDS."""
    # Cancelling the request would upset asyncssh's queue of replies.
    request = asyncio.ensure_future(connection._make_global_request(b"keepalive@openssh.com"))
    await asyncio.wait([request], timeout=PING_TIMEOUT_SECONDS)
    return request.done() and not connection.is_closed()


def unsent_bytes(connection: asyncssh.SSHServerConnection) -> int:
    """Return the number of bytes in the write buffer of the connection's socket."""
    transport = connection._transport
    return transport.get_write_buffer_size() if transport else 0


def has_input_ended(channel: asyncssh.SSHServerChannel[bytes]) -> bool:
    """Return whether the client has closed the channel, or has sent the end of its input."""
    return channel.is_closing() or channel._recv_state != "open"
