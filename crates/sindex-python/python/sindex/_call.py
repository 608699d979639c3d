"""Calling a command of the native module."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec

from ._arrays import Floats
from ._notes import warn
from ._own import Registry, is_one_value
from ._progress import Watcher, watching
from ._values import MOST_THREADS, count, given

Arguments = ParamSpec("Arguments")
NativeReply = tuple[Any, str, list[str], dict[str, Floats], str | None, dict[str, Any] | None]


@dataclass(frozen=True)
class Work:
    """What every native command takes first."""

    threads: int | None
    progress: Watcher | None
    own: Registry


@dataclass(frozen=True)
class Reply:
    """What every native command returns. `fields` are those of the program's JSON."""

    fields: Any
    summary: str
    notes: list[str]
    arrays: dict[str, Floats]
    svg: str | None
    chart: dict[str, Any] | None


class Call:
    """One call of a command.

    Of its keywords, `threads` and `progress` are those that all commands share. The others are the command's own.
    """

    def __init__(self, keywords: Mapping[str, object], *, registry: Registry | None = None) -> None:
        self.keywords = given(keywords)
        self.threads = count("threads", self.keywords.pop("threads", None), 1, MOST_THREADS)
        self.progress = self.keywords.pop("progress", None)
        self.registry = registry or Registry()

    def spelled_keywords(self) -> list[tuple[str, str]]:
        return [(name, self.registry.spell(name, value)) for name, value in self.keywords.items()]

    def spelled_link(self, link: object) -> str | None:
        return None if link is None else self.registry.spell("link", link)

    def listed_keywords(self) -> list[str]:
        """The keywords that were given a list."""
        return [name for name, value in self.keywords.items() if not is_one_value(name, value)]

    def settings(self) -> list[tuple[str, str]]:
        """The keywords as the settings of a single run."""
        if listed := [name for name in self.listed_keywords() if name != "columns"]:
            raise ValueError(f"`{listed[0]}` takes one value here; sindex.sweep takes lists")
        return self.spelled_keywords()

    def refuse_keywords(self, function: str) -> None:
        """For a command whose own keywords are all in its signature."""
        if unknown := list(self.keywords):
            raise ValueError(f"unknown keyword `{unknown[0]}`; help(sindex.{function}) lists those that it takes")

    def execute(
        self,
        command: Callable[Concatenate[Work, Arguments], NativeReply],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Reply:
        with watching(self.progress) as watcher:
            work = Work(self.threads, watcher, self.registry)
            reply = Reply(*command(work, *args, **kwargs))

        for note in reply.notes:
            warn(note)
        return reply
