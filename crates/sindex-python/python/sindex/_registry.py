"""What a call brings that is written in Python, and the names under which its settings refer to it."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from ._functions import Rule, Teacher
from ._own import DEFAULT_NAME, Named, OwnLink, OwnLoss, OwnTeacher, is_own
from ._steps import OwnObservable, OwnRule, OwnStart
from ._values import NUMBER, is_list, spelled

Own = TypeVar("Own", bound=Named)


def is_one_value(keyword: str, value: Any) -> bool:
    """Whether a value is one setting, and so neither an axis of a sweep nor a fault in a run."""
    return not is_list(value) or is_own(value) or keyword == "observe" or (keyword == "init" and is_vector(value))


def is_vector(value: Any) -> bool:
    is_array = isinstance(value, np.ndarray) and value.dtype.kind in "fiu"
    return is_array or (isinstance(value, list | tuple) and all(isinstance(entry, NUMBER) for entry in value))


class Registry:
    """The functions and arrays that come with one call, each under its name."""

    def __init__(self) -> None:
        self.links: list[OwnLink] = []
        self.teachers: list[OwnTeacher] = []
        self.losses: list[OwnLoss] = []
        self.rules: list[OwnRule] = []
        self.starts: list[OwnStart] = []
        self.observables: list[OwnObservable] = []

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A sweep that a release pickled may lack some kinds.
        vars(self).update(vars(Registry()) | state)

    def spell(self, keyword: str, value: object) -> str:
        """A keyword's value as text. What is written in Python is registered, and spelled as its name."""
        if keyword == "observe" and isinstance(value, Mapping):
            named = (add(self.observables, OwnObservable, function, str(name)) for name, function in value.items())
            return ",".join(observable.name for observable in named)
        if is_own(value) or isinstance(value, Rule | Teacher) or (keyword == "init" and is_vector(value)):
            return self._register(keyword, value).name
        if is_list(value):
            return ",".join(self.spell(keyword, item) for item in value)
        return spelled(value)

    def _register(self, keyword: str, source: object) -> Named:
        match keyword:
            case "link" if isinstance(source, Teacher):
                return add(self.teachers, OwnTeacher, source, usual_name(self.teachers, "teacher"))
            case "link" | "student":
                return add(self.links, OwnLink, source, usual_name(self.links))
            case "loss":
                return add(self.losses, OwnLoss, source, usual_name(self.losses))
            case "rule":
                return add(self.rules, OwnRule, source, name_of(getattr(source, "step", source), self.rules))
            case "init":
                return add(self.starts, OwnStart, source, name_of(source, self.starts))
            case "observe":
                return add(self.observables, OwnObservable, source, name_of(source, self.observables))
        raise ValueError(f"`{keyword}` takes no function; only `link`, `student`, `loss`, `rule`, `init` and `observe` do")


def name_of(function: object, known: list[Own]) -> str:
    """That of its `def`, if it has one."""
    name = getattr(function, "__name__", "")
    return usual_name(known, name.lower() if name[:1].isalpha() else DEFAULT_NAME)


def usual_name(known: list[Own], stem: str = DEFAULT_NAME) -> str:
    """The `stem`, with a number if it is taken."""
    names = [stem, *(f"{stem}-{number + 2}" for number in range(len(known)))]
    return next(name for name in names if all(own.name != name for own in known))


def add(known: list[Own], wrap: Callable[[object, str], Own], source: object, name: str) -> Own:
    """The entry of `known` for this very object, which is made if there is none."""
    for own in known:
        if own.source is source:
            return own
    known.append(wrap(source, name))
    return known[-1]
