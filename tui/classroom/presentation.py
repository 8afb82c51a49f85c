"""The message in which the presenter's screen and its result go to the class.

A result is pickled, so it travels one way only: from the teacher's app, through the server as opaque text, to
the students' processes. Neither the server nor the teacher's app may call `unpack_result`.
"""

import base64
import pickle
import zlib
from collections.abc import Hashable
from typing import Any

from pydantic import BaseModel

from tui.worker.messages import Report
from tui.workspace.caption import Caption

MAX_RESULT = 1_000_000  # characters; the server holds a copy for each follower who is slow to read


class Presentation(BaseModel, frozen=True):
    """Hold what followers show. It is one message, so that a step's words never arrive without its chart."""

    state: dict[str, Any] | None = None  # as in a lesson file; None while there is no result to share
    caption: Caption | None = None
    is_asking: bool = False  # whether a question about the state is open
    shares_result: bool = False  # whether followers are to wait for the result, and not compute their own
    result: str | None = None  # from `pack_result`; None until it is ready, and for those who do not need it


def pack_result(file_versions: frozenset[Hashable], report: Report) -> str | None:
    """Return a worker's report and the versions of the files that it read as text, or None if too long."""
    text = base64.b64encode(zlib.compress(pickle.dumps((file_versions, report)), level=1)).decode()
    return text if len(text) <= MAX_RESULT else None


def unpack_result(text: str) -> tuple[frozenset[Hashable], Report] | None:
    """Return the arguments of `pack_result`, or None if another version of eigenlab packed them."""
    try:
        file_versions, report = pickle.loads(zlib.decompress(base64.b64decode(text)))
    except Exception:  # unpickling may raise anything
        return None
    return file_versions, report
