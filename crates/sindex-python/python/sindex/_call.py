"""Calling a command of the program, with keywords for its flags."""

import json
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeGuard

import numpy as np

from . import _native
from ._arrays import Data, Floats

Path = str | os.PathLike[str]
Progress = bool | Callable[[float], object] | None

SWITCHES = {"all", "full", "list", "offset", "quick"}
QUIET_SECONDS = 1.0
BAR_WIDTH = 30


class Note(UserWarning):
    """What the program prints after `note:`: advice, or a choice made in reading a file."""


@dataclass(frozen=True)
class Reply:
    json: Any
    summary: str
    notes: list[str]
    arrays: dict[str, Floats]
    svg: str | None


def is_path(value: object) -> TypeGuard[Path]:
    return isinstance(value, str | os.PathLike)


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def spelled(value: object) -> str:
    """A value as it would be typed after its flag."""
    if is_path(value):
        return os.fspath(value)
    if is_list(value):
        return ",".join(map(spelled, value))
    if isinstance(value, float | np.floating) and abs(float(value)) < 1e15 and float(value).is_integer():
        return str(int(value))
    return str(value)


def flags(keywords: Mapping[str, object]) -> list[str]:
    given = {name.replace("_", "-"): value for name, value in keywords.items() if value is not None}
    switches = [f"--{name}" for name, value in given.items() if name in SWITCHES and value]
    return switches + [f"--{name}={spelled(value)}" for name, value in given.items() if name not in SWITCHES]


class ProgressBar:
    """One line on standard error, drawn once the work has taken a while."""

    def __init__(self, delay: float) -> None:
        self.began, self.delay, self.line = time.monotonic(), delay, ""

    def __call__(self, done: float) -> None:
        seconds = time.monotonic() - self.began
        line = f"[{'#' * int(BAR_WIDTH * done):{BAR_WIDTH}}] {done:4.0%} {seconds:.0f} s"
        if seconds >= self.delay and line != self.line:
            self.line = line
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.line:
            print("\r" + " " * len(self.line), end="\r", file=sys.stderr, flush=True)


def is_watched() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel") or (sys.stderr is not None and sys.stderr.isatty())


def call(command: str, keywords: Mapping[str, object], *words: str, data: Data | None = None, depth: int = 1) -> Reply:
    """Runs `command` for a user who is `depth` calls away. Each keyword but `progress` becomes a flag."""
    keywords = dict(keywords)
    progress = keywords.pop("progress", None)
    bar = ProgressBar(QUIET_SECONDS if progress is None else 0)
    is_shown = is_watched() if progress is None else bool(progress)
    try:
        watcher = progress if callable(progress) else bar if is_shown else None
        text, summary, notes, arrays, svg = _native.call([command, *flags(keywords), *words], data, watcher)
    finally:
        bar.clear()
    for note in notes:
        warnings.warn(note, Note, stacklevel=2 + depth)
    return Reply(json.loads(text), summary.rstrip(), notes, arrays, svg)
