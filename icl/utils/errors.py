"""The error for bad input."""


class InputError(ValueError):
    """A fault in the user's data or options. Commands print its message and no traceback."""
