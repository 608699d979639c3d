"""The program's notes, as warnings."""

import inspect
import warnings


class Note(UserWarning):
    """What the program prints after `note:`: advice, or a choice made in reading a file."""


def warn(message: str, category: type[Warning] = Note) -> None:
    """Warns at the line that called into this package, by which filters tell modules and repeats apart."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
