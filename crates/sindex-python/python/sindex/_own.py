"""A user's links, teachers and losses, as the native module calls them, and the registry of a call."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from ._arrays import Floats, real
from ._functions import Rule, Teacher
from ._named import DEFAULT_NAME, Named, checked
from ._steps import OwnObservable, OwnRule, OwnStart
from ._values import NUMBER, count, is_list, number, spelled

# The relative step of differences: about the cube root of the rounding error, which balances the two errors.
DIFFERENCE_STEP = 6e-6
# The differences on the two sides of a point have a kink between them if they disagree by this share.
KINK_DISAGREEMENT = 0.5


def is_own(value: object) -> bool:
    """Whether a value is meant as a link or loss written in Python, even if it lacks a part."""
    parts = (value, getattr(value, "value", None), getattr(value, "derivative", None))
    return not isinstance(value, str) and any(map(callable, parts))


class Function(Named):
    """An object with vectorised callables for a value and its derivatives in the first argument."""

    def __init__(self, source: Any, default_name: str = DEFAULT_NAME) -> None:
        super().__init__(source, default_name)
        self._check_callables()

    def _check_callables(self) -> None:
        for part in ("value", "derivative"):
            if not callable(getattr(self.source, part, None)):
                remedy = f"make one with sindex.{self.kind.title()}(value, derivative)"
                raise ValueError(f"a {self.kind} needs a function `{part}`, and {self.source!r} has none; {remedy}")
        if self._has_second_derivative() and not callable(self.source.second_derivative):
            raise ValueError(f"the {self.kind}'s `second_derivative` must be a function, or None")

    def _has_second_derivative(self) -> bool:
        return getattr(self.source, "second_derivative", None) is not None

    def evaluate(self, terms: int, arguments: Sequence[Floats]) -> Floats:
        """The first `terms` of the values, the derivatives and the second derivatives, each as a row."""
        table = np.empty((terms, len(arguments[0])))
        for term, part in enumerate(("value", "derivative", "second_derivative")[:terms]):
            if part == "second_derivative" and not self._has_second_derivative():
                table[term] = self._differences(table[1], *arguments)
            else:
                table[term] = self._call(part, *arguments)
        return table

    def _call(self, part: str, *arguments: Floats) -> Floats:
        # The function gets copies, which it may change or keep.
        returned = getattr(self.source, part)(*(argument.copy() for argument in arguments))

        shape = arguments[0].shape
        remedy = (
            f" for an argument of shape {shape}; "
            "it must return a number for each entry, as np.full_like does for a constant"
        )
        return checked(f"`{part}` of {self.subject}", returned, shape, remedy)

    def _differences(self, derivative: Floats, points: Floats, *others: Floats) -> Floats:
        """The second derivative at `points`, from the first one there and a step to either side."""
        with np.errstate(all="ignore"):
            step = DIFFERENCE_STEP * np.maximum(1, np.abs(points))
            below, above = points - step, points + step

        both_sides = self._call("derivative", np.concatenate([below, above]), *(np.tile(other, 2) for other in others))
        derivative_below, derivative_above = np.split(both_sides, 2)

        with np.errstate(all="ignore"):
            backward = (derivative - derivative_below) / (points - below)
            forward = (derivative_above - derivative) / (above - points)
            # A difference across a kink is huge, so there the other side is taken.
            is_smooth = np.abs(forward - backward) <= KINK_DISAGREEMENT * np.abs(forward + backward)
            gentler = np.where(np.abs(backward) < np.abs(forward), backward, forward)
            return np.where(is_smooth, (backward + forward) / 2, gentler)


class OwnLoss(Function):
    kind = "loss"


class OwnLink(Function):
    kind = "link"

    def __init__(self, source: Any, default_name: str = DEFAULT_NAME) -> None:
        super().__init__(source, default_name)
        self.is_even = bool(self._attribute("is_even", False))

        self.kinks = sorted(set(self._numbers("kinks", ())))
        if not all(map(math.isfinite, self.kinks)):
            raise ValueError(f"the link's `kinks` must be finite, not {self.kinks}")

        self.range = tuple(self._numbers("range", (-math.inf, math.inf)))
        if len(self.range) != 2 or not self.range[0] < self.range[1]:
            raise ValueError(f"the link's `range` must be its infimum and its larger supremum, not {self.range}")

        self.truncation = number("truncation", self._attribute("truncation", None))
        if self.truncation is not None and not self.truncation > 0:
            raise ValueError(f"the link's `truncation` must be a positive level or None, not {self.truncation}")

    def _attribute(self, name: str, default: Any) -> Any:
        value = getattr(self.source, name, None)
        if callable(value):
            raise ValueError(f"the link's `{name}` is a method; make it an attribute or a property")
        return default if value is None else value

    def _numbers(self, name: str, default: Sequence[float]) -> list[float]:
        return [float(entry) for entry in real(name, self._attribute(name, default)).flat]


class OwnTeacher(Named):
    kind = "teacher"

    def __init__(self, source: Any, name: str) -> None:
        super().__init__(source, name)
        if not callable(source.labels):
            raise ValueError(f"a teacher's `labels` must be a function of its indices, not {source.labels!r}")
        self.indices = count("indices", source.indices)

    def labels(self, fields: Floats) -> Floats:
        indices = fields.reshape(self.source.indices, -1)
        return checked(self.subject, self.source.labels(*indices), indices[0].shape)


Own = TypeVar("Own", bound=Named)


def is_one_value(keyword: str, value: Any) -> bool:
    """Whether a value is one setting, and so neither an axis of a sweep nor a fault in a run."""
    return not is_list(value) or is_own(value) or keyword == "observe" or is_array_for(keyword, value)


def is_array_for(keyword: str, value: Any) -> bool:
    return keyword in ("init", "inputs") and is_vector(value)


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
        if keyword == "inputs" and (is_vector(value) or hasattr(value, "columns")):
            raise ValueError("`inputs` reads its rows from a file; save them with numpy.save, and give its path")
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
        raise ValueError(
            f"`{keyword}` takes no function; only `link`, `student`, `loss`, `rule`, `init` and `observe` do"
        )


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
