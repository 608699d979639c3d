"""The keywords that commands share, for type checkers and docstrings."""

import textwrap
from collections.abc import Callable
from typing import TypedDict, TypeVar

from . import _native
from ._call import Path, Progress

Formula = float | str


class Common(TypedDict, total=False):
    threads: int | None
    progress: Progress


class Problem(Common, total=False):
    link: str
    noise: Formula
    d: Formula
    delta: Formula
    n: Formula
    seed: int
    block: Formula
    precision: str


class Training(Problem, total=False):
    labels: Path
    target: str | int
    trials: Formula
    design: str
    memory: Formula
    student: str
    loss: str
    method: str
    geometry: str
    eta: Formula
    steps: Formula
    time: Formula
    batch: Formula
    passes: Formula
    init: str
    init_radius: Formula
    stop: str
    stop_overlap: Formula
    success: Formula
    engine: str
    record_every: Formula


COMMON_HELP = [
    ("threads", "Threads to use; results do not depend on it [default: every core]"),
    ("progress", "True, False, or a function of the share done [default: a bar in a terminal or notebook]"),
]

Command = TypeVar("Command", bound=Callable[..., object])


def documented(keywords: frozenset[str]) -> Callable[[Command], Command]:
    """Adds the program's help for these keywords to a docstring."""

    def extend(command: Command) -> Command:
        known = [(name, text) for name, text, _ in _native.settings_help()] + COMMON_HELP
        lines = (
            textwrap.fill(f"{name}: {text}", 110, subsequent_indent="    ") for name, text in known if name in keywords
        )
        command.__doc__ = f"{(command.__doc__ or '').rstrip()}\n\n" + textwrap.indent("\n".join(lines), "    ")
        return command

    return extend
