"""The message in which the presenter's screen goes to the class."""

from typing import Any

from pydantic import BaseModel

from tui.workspace.caption import Caption


class Presentation(BaseModel, frozen=True):
    """What followers show. It is one message, so that a step's words never arrive apart from its chart."""

    state: dict[str, Any] | None = None  # as in a lesson file; None while there is no result to share
    caption: Caption | None = None
    is_asking: bool = False  # whether a question about the state is open
