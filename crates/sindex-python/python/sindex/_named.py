"""What all that a user writes in Python has in common: a name, and results that must be checked."""

from typing import Any, ClassVar

import numpy as np

from ._arrays import Floats, real
from ._portable import Portable

# What something without a name is called.
DEFAULT_NAME = "custom"


class Named(Portable):
    """Something of the user's, under its own `name` if it has one."""

    kind: ClassVar[str]

    def __init__(self, source: Any, default_name: str = DEFAULT_NAME) -> None:
        self.source = source
        name = getattr(source, "name", None)
        if not isinstance(name, str | None):
            raise ValueError(f"the {self.kind}'s `name` must be text, not {name!r}")
        self.name = default_name if name is None else name

    @property
    def subject(self) -> str:
        return f"the {self.kind} `{self.name}`"


def checked(subject: str, returned: Any, shape: tuple[int, ...], remedy: str = "") -> Floats:
    """What a user's function returned, if it is real numbers of this shape."""
    try:
        values = real("result", returned)
    except ValueError:
        found = getattr(returned, "dtype", type(returned).__name__)
        wanted = "an array of real numbers" if shape else "a real number"
        raise ValueError(f"{subject} returned {found}; it must return {wanted}") from None
    if np.shape(returned) != shape:
        wanted = remedy or (f"; it must return shape {shape}" if shape else "; it must return one number")
        raise ValueError(f"{subject} returned shape {np.shape(returned)}{wanted}")
    return np.asarray(values, dtype=float).reshape(shape)
