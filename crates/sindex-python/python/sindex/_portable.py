"""Pickling objects that hold a user's functions, which may be lambdas or closures."""

import copy
import pickle
from contextvars import ContextVar
from typing import Any

# A function may refer to the object that holds it, so only the outermost such object starts a pickle of its own.
IS_PACKING = ContextVar("is_packing", default=False)


class Attributes(dict[str, Any]):
    """A dict that cloudpickle writes, whichever pickler meets it. It is read back as a plain one."""

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        token = IS_PACKING.set(True)
        try:
            return pickle.loads, (cloudpickle.dumps(dict(self)),)
        finally:
            IS_PACKING.reset(token)

    def __deepcopy__(self, memo: dict[int, Any]) -> dict[str, Any]:
        return copy.deepcopy(dict(self), memo)


class Portable:
    """An object that can be pickled with its functions, also those that cannot be imported by name."""

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self)) if IS_PACKING.get() else Attributes(vars(self))
