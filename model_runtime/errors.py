"""The one error that users are meant to read."""

NO_ROOM = (
    "There is no room for a drawer behind the mark: the furniture is solid or closed there. "
    "Mark an opening, cut a cavity, or ask for a door."
)


class PartError(Exception):
    """A job cannot be done. The message names the cause and what to try."""


class FrontExists(PartError):
    """Complete Part was marked on a front that is already there. Make Openable is what is wanted."""


def explain(error: BaseException) -> str:
    """A message for any error. One that is not a PartError keeps its type, for a bug report."""
    return str(error) if isinstance(error, PartError) else f"{type(error).__name__}: {error}"
