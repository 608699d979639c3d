"""A user's step rules, starts and observables, as the native module calls them."""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._arrays import Floats
from ._fingerprint import fingerprint
from ._functions import Rule, RuleState
from ._iterate import IterateParts, iterate_of
from ._named import Named, checked

START_ARGUMENTS = ("d", "width", "rng", "X", "y", "theta_star")


class OwnRule(Named):
    kind = "rule"

    def __init__(self, source: Any, name: str) -> None:
        super().__init__(source, name)
        self.rule = source if isinstance(source, Rule) else Rule(source)
        if not callable(self.rule.step):
            raise ValueError(f"a rule is a function of theta, gradient and state, not {self.rule.step!r}")
        self.adds_noise = bool(self.rule.adds_noise)
        self.fingerprint = fingerprint([self.rule.step, self.adds_noise])

    def begin(self, eta: float, neurons: int, seed: int) -> Callable[[Floats, Floats], Floats]:
        """The function that steps one trial."""
        state = RuleState(eta, np.random.default_rng(seed) if self.adds_noise else None)
        shape = (neurons, -1) if neurons > 1 else (-1,)

        def advance(theta: Floats, gradient: Floats) -> Floats:
            theta = theta.reshape(shape)
            moved = checked(self.subject, self.rule.step(theta, gradient.reshape(shape), state), theta.shape)
            state.step += 1
            return moved.ravel()

        return advance


class OwnStart(Named):
    kind = "start"

    def __init__(self, source: Any, name: str) -> None:
        super().__init__(source, name)
        self.fingerprint = fingerprint(source)
        parameters = inspect.signature(source).parameters.values() if callable(source) else ()
        self.arguments = [parameter.name for parameter in parameters if parameter.name in START_ARGUMENTS]
        for parameter in parameters:
            if parameter.name not in START_ARGUMENTS and parameter.default is parameter.empty:
                known = ", ".join(START_ARGUMENTS)
                raise ValueError(f"a start's arguments are named from {known}, and `{parameter.name}` is none of them")
        self.needs_x = "X" in self.arguments

    def choose(
        self, d: int, width: int | None, seed: int, columns: Floats | None, y: Floats, theta_star: Floats | None
    ) -> Floats:
        start = self.source
        if callable(start):
            X = None if columns is None else columns.reshape(d, -1).T
            values = (d, width, np.random.default_rng(seed), X, y, as_directions(theta_star, d, width is not None))
            known = dict(zip(START_ARGUMENTS, values, strict=True))
            start = start(**{name: known[name] for name in self.arguments})
        is_one_row = width is None or (width == 1 and np.ndim(start) == 1)
        return checked(self.subject, start, (d,) if is_one_row else (width or 1, d)).ravel()


class OwnObservable(Named):
    kind = "observable"

    def __init__(self, source: Any, name: str) -> None:
        super().__init__(source, name)
        if not callable(source):
            raise ValueError(f"{self.subject} must be a function of one Iterate, not {source!r}")
        self.fingerprint = fingerprint(source)

    def measure(self, parts: IterateParts, theta_star: Floats | None) -> float | None:
        iterate = iterate_of(parts)
        vars(iterate)["theta_star"] = as_directions(theta_star, iterate.theta.shape[-1], iterate.theta.ndim > 1)
        returned = self.source(iterate)
        value = math.nan if returned is None else float(checked(self.subject, returned, ()))
        return value if math.isfinite(value) else None


def as_directions(theta_star: Floats | None, d: int, is_network: bool) -> Floats | None:
    return theta_star.reshape(-1, d) if theta_star is not None and is_network else theta_star
