"""The values of keywords: telling their kinds apart, and checking them."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard

import numpy as np

Path = str | os.PathLike[str]

NUMBER = int | float | np.integer | np.floating
LARGEST_U64 = 2**64 - 1
MOST_THREADS = 4096
# Below this size a whole float is spelled as an integer, digit by digit.
LARGEST_SPELLED_OUT = 1e15


def is_path(value: object) -> TypeGuard[Path]:
    return isinstance(value, str | os.PathLike)


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def given(keywords: Mapping[str, object]) -> dict[str, object]:
    """The keywords that are not left at their default by None."""
    return {name: value for name, value in keywords.items() if value is not None}


def spelled(value: object) -> str:
    """A value as a setting holds it: as text, since a number may be a formula."""
    if is_path(value):
        return os.fspath(value)
    if is_list(value):
        return ",".join(map(spelled, value))
    if isinstance(value, float | np.floating) and abs(float(value)) < LARGEST_SPELLED_OUT and value.is_integer():
        return str(int(value))
    return str(value)


def text(value: object) -> str | None:
    return None if value is None else spelled(value)


def switch(value: object) -> bool | None:
    return None if value is None else bool(value)


def words(value: object) -> list[str]:
    """The items of a list, or of text that has commas between them."""
    return [] if value is None else spelled(value).split(",")


def path(name: str, value: object) -> str | list[int] | None:
    """A path as a request takes it: as text, or as its bytes if it may be no text."""
    spelling = text(value)
    if spelling == "":
        raise ValueError(f"`{name}`: the path is empty; name a file or folder, or leave this out")
    return spelling if spelling is None or spelling.isprintable() else list(os.fsencode(spelling))


def destination(out: object, force: object) -> dict[str, object]:
    """The fields of a request that say where it writes."""
    return {"out": path("out", out), "force": bool(force)}


def whole(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, NUMBER) and least <= value <= most and value % 1 == 0:
        return int(value)
    raise ValueError(f"`{name}`: must be a whole number, at least {least} and at most {most}, not {value!r}")


def count(name: str, value: object, least: int = 0, most: int = LARGEST_U64) -> int | None:
    """A whole number, which may be written as text but not as True or False."""
    if value is None:
        return None
    try:
        number: int | str = int(spelled(value))
    except ValueError:
        number = spelled(value)
    return whole(name, number, least, most)


def number(name: str, value: object) -> float | None:
    try:
        return None if value is None else float(spelled(value))
    except ValueError:
        raise ValueError(f"`{name}`: must be a number, not {value!r}") from None
