"""Showing how far a call has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

Watcher = Callable[[float], object]
Progress = bool | Watcher | None

# A bar that was not asked for appears only after this long.
QUIET_SECONDS = 1.0
BAR_WIDTH = 30


class ProgressBar:
    """One line on standard error, drawn once the work has taken `delay` seconds."""

    def __init__(self, delay: float) -> None:
        self.began = time.monotonic()
        self.delay = delay
        self.line = ""

    def __call__(self, done: float) -> None:
        seconds = time.monotonic() - self.began
        line = f"[{'#' * int(BAR_WIDTH * done):{BAR_WIDTH}}] {done:4.0%} {seconds:.0f} s"
        if seconds >= self.delay and line != self.line:
            self.line = line
            draw(f"\r{line}")

    def clear(self) -> None:
        if self.line:
            draw("\r" + " " * len(self.line) + "\r")


def is_open() -> bool:
    return sys.stderr is not None and not getattr(sys.stderr, "closed", False)


def draw(text: str) -> None:
    """A bar that cannot be shown must not end the work."""
    if is_open():
        with suppress(OSError):
            print(text, end="", file=sys.stderr, flush=True)


def is_watched() -> bool:
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or (is_open() and sys.stderr.isatty())


@contextmanager
def watching(progress: object) -> Iterator[Watcher | None]:
    """The function, if any, that the keyword `progress` asks to be shown the share done."""
    if callable(progress):
        yield progress
        return

    is_shown = is_watched() if progress is None else bool(progress)
    bar = ProgressBar(QUIET_SECONDS if progress is None else 0)
    try:
        yield bar if is_shown else None
    finally:
        bar.clear()
