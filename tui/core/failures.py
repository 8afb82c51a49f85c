"""What a person is told when something fails."""

from engine.errors import InputError
from tui.core.policy import Policy


def explained(error: BaseException, policy: Policy) -> str:
    """Return a message for the user that explains an exception, with a remedy.

    For an InputError it may be a Message, whose parameters a front end can reword.
    """
    if isinstance(error, InputError):
        return error.message
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Choose smaller sizes."
    if isinstance(error, OSError) and error.strerror:
        return f"The system refused: {error.strerror}."
    if policy.guest:  # the error's own words could hold a path on the server
        return "This failed through a fault in eigenlab. Try other parameters, and tell the teacher."
    return (
        f"This failed through a fault in eigenlab ({type(error).__name__}: {str(error)[:200]}). "
        "To report it, repeat it with `eigenlab run` and EIGENLAB_DEBUG=1."
    )
