"""A short text that changes when a user's function, or what it refers to, does."""

import functools
import hashlib
import sys
import sysconfig
import types
from collections.abc import Iterator, Mapping

import numpy as np

LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
# Objects that hold objects are followed this far.
MOST_DEPTH = 12


def fingerprint(value: object) -> str:
    digest = hashlib.sha256()
    for piece in pieces(value, set(), MOST_DEPTH):
        digest.update(piece if isinstance(piece, bytes) else repr(piece).encode())
    return digest.hexdigest()


def pieces(value: object, seen: set[int], depth: int) -> Iterator[object]:
    if isinstance(value, str | bytes | int | float | complex | np.generic | range | None):
        yield value
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield from (value.shape, value.dtype.str, value.tobytes())
    else:
        yield getattr(value, "__name__", type(value).__name__)
        if depth > 0 and id(value) not in seen:
            for part in parts(value):
                yield from pieces(part, seen | {id(value)}, depth - 1)


def parts(value: object) -> list[object]:
    """What an object's behaviour depends on. A library's own code is taken to stay as it is."""
    match value:
        case Mapping():
            return [*value.keys(), *value.values()]
        case list() | tuple():
            return list(value)
        case set() | frozenset():
            return [*sorted(map(repr, value))]
        case functools.partial():
            return [value.func, value.args, value.keywords]
        case types.MethodType():
            return [value.__func__, value.__self__]
        case types.CodeType():
            return [value.co_code, *value.co_consts, value.co_names]
        case types.FunctionType() if not is_of_library(value):
            return [value.__code__, value.__defaults__, value.__kwdefaults__, *referents(value)]
        case type() if not is_of_library(value):
            return [method for method in vars(value).values() if isinstance(method, types.FunctionType)]
        case types.ModuleType() | types.FunctionType() | type():
            return []
        case _:
            return [type(value), getattr(value, "__dict__", None)]


def referents(function: types.FunctionType) -> list[object]:
    """The values of the names that it takes from around it."""
    of_module = [function.__globals__[name] for name in names_in(function.__code__) if name in function.__globals__]
    return [*(cell.cell_contents for cell in function.__closure__ or ()), *of_module]


def names_in(code: types.CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return [*code.co_names, *(name for nested in inner for name in names_in(nested))]


def is_of_library(definition: type | types.FunctionType) -> bool:
    file = getattr(sys.modules.get(definition.__module__), "__file__", None) or ""
    return file.startswith(LIBRARY_FOLDERS)
