"""The keywords that commands share, for type checkers and docstrings."""

import textwrap
from collections.abc import Callable, Container, Iterable, Mapping
from typing import TypedDict, TypeVar

from numpy.typing import ArrayLike

from . import _native
from ._functions import LinkLike, LossLike, Rule, StepFunction, Teacher
from ._iterate import Iterate
from ._progress import Progress
from ._values import Path

Formula = float | str
Observable = Callable[[Iterate], float | None]


class Common(TypedDict, total=False):
    threads: int | None
    progress: Progress


class Reading(Common, total=False):
    encoding: str
    skip: int | str
    header: bool | str
    columns: str | Iterable[str | int]
    drop_missing: bool


class Problem(Common, total=False):
    link: str | LinkLike | Teacher
    noise: Formula
    d: Formula
    delta: Formula
    n: Formula
    covariance: str
    inputs: Path
    teacher_prior: str
    teacher_width: Formula
    teacher_readout: Formula
    seed: int
    block: Formula
    precision: str


class Training(Problem, Reading, total=False):
    labels: Path
    target: str | int
    trials: Formula
    design: str
    memory: Formula
    rows: Formula
    student: str | LinkLike
    loss: str | LossLike
    rule: str | StepFunction | Rule
    width: Formula
    readout: Formula
    eta_readout: Formula
    weight_decay: Formula
    decay: str
    repeat: Formula
    method: str
    geometry: str
    eta: Formula
    steps: Formula
    time: Formula
    batch: Formula
    passes: Formula
    persistence: Formula
    init: str | ArrayLike | Callable[..., ArrayLike]
    init_radius: Formula
    stop: str
    goal: str
    stop_overlap: Formula
    success: Formula
    engine: str
    record_every: Formula
    observe: str | Observable | Iterable[str | Observable] | Mapping[str, Observable]


class AtInfinity(Common, total=False):
    link: str | LinkLike
    student: str | LinkLike
    loss: str | LossLike
    noise: Formula
    delta: Formula | Iterable[Formula]
    rule: str
    geometry: str
    eta: Formula
    steps: Formula
    init_radius: Formula
    weight_decay: Formula
    trials: Formula
    seed: int
    memory: Formula
    precision: str


COMMON_HELP = [
    ("force", "Replace any file in the way of `out` but an input [default: False]"),
    ("threads", "Threads to use; results do not depend on it [default: every core]"),
    ("progress", "True, False, or a function of the share done [default: a bar in a terminal or notebook]"),
]
# With its indent, a line of help fits in 120 columns.
HELP_WIDTH = 110
INDENT = "    "

Command = TypeVar("Command", bound=Callable[..., object])


def documented(keywords: Container[str]) -> Callable[[Command], Command]:
    """Adds the program's help for these keywords to a docstring."""

    def extend(command: Command) -> Command:
        known = _native.settings_help() + COMMON_HELP
        entries = [f"{name}: {text}" for name, text in known if name in keywords]
        listing = "\n".join(textwrap.fill(entry, HELP_WIDTH, subsequent_indent=INDENT) for entry in entries)
        command.__doc__ = f"{(command.__doc__ or '').rstrip()}\n\n{textwrap.indent(listing, INDENT)}"
        return command

    return extend
