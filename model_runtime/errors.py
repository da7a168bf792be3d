"""The one error that users are meant to read."""


class PartError(Exception):
    """A job cannot be done. The message names the cause and what to try."""


def explain(error: BaseException) -> str:
    """A message for any error. One that is not a PartError keeps its type, for a bug report."""
    return str(error) if isinstance(error, PartError) else f"{type(error).__name__}: {error}"
