"""A user's links and losses, as the native module calls them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np

from ._arrays import Floats, real
from ._portable import Portable
from ._values import is_list, number, spelled

# The relative step of differences: about the cube root of the rounding error, which balances the two errors.
DIFFERENCE_STEP = 6e-6
# The differences on the two sides of a point have a kink between them if they disagree by this share.
KINK_DISAGREEMENT = 0.5
# What a link or loss without a name is called.
DEFAULT_NAME = "custom"


def is_own(value: object) -> bool:
    """Whether a value is meant as a link or loss written in Python, even if it lacks a part."""
    parts = (value, getattr(value, "value", None), getattr(value, "derivative", None))
    return not isinstance(value, str) and any(map(callable, parts))


class Function(Portable):
    """An object with vectorised callables for a value and its derivatives in the first argument."""

    kind: ClassVar[str]

    def __init__(self, source: Any, default_name: str = DEFAULT_NAME) -> None:
        self.source = source
        self._check_callables()

        name = getattr(source, "name", None)
        if not isinstance(name, str | None):
            raise ValueError(f"the {self.kind}'s `name` must be text, not {name!r}")
        self.is_named = name is not None
        self.name = default_name if name is None else name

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

        subject = f"`{part}` of the {self.kind} `{self.name}`"
        try:
            values = real("result", returned)
        except ValueError:
            found = getattr(returned, "dtype", type(returned).__name__)
            raise ValueError(f"{subject} returned {found}; it must return an array of real numbers") from None
        if values.shape != arguments[0].shape:
            raise ValueError(
                f"{subject} returned shape {values.shape} for an argument of shape {arguments[0].shape}; "
                "it must return a number for each entry, as np.full_like does for a constant"
            )
        return values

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


Own = TypeVar("Own", OwnLink, OwnLoss)


class Registry:
    """The links and losses written in Python that come with one call, each under its name."""

    def __init__(self) -> None:
        self.links: list[OwnLink] = []
        self.losses: list[OwnLoss] = []

    def spell(self, keyword: str, value: object) -> str:
        """A keyword's value as text. A link or loss written in Python is registered, and spelled as its name."""
        if is_own(value):
            return self._register(keyword, value)
        if is_list(value):
            return ",".join(self.spell(keyword, item) for item in value)
        return spelled(value)

    def _register(self, keyword: str, source: object) -> str:
        if keyword in ("link", "student"):
            return add(self.links, OwnLink, source).name
        if keyword == "loss":
            return add(self.losses, OwnLoss, source).name
        raise ValueError(f"`{keyword}` takes no function; only `link`, `student` and `loss` do")


def add(known: list[Own], wrap: Callable[[object, str], Own], source: object) -> Own:
    """The entry of `known` for this very object, which is made if there is none."""
    for function in known:
        if function.source is source:
            return function

    unnamed = sum(not function.is_named for function in known)
    known.append(wrap(source, f"{DEFAULT_NAME}-{unnamed + 1}" if unnamed else DEFAULT_NAME))
    return known[-1]
