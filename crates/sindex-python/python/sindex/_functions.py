"""Links, teachers, losses and step rules written in Python."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats
from ._portable import Portable

LinkFunction = Callable[[Floats], ArrayLike]
LossFunction = Callable[[Floats, Floats], ArrayLike]


class LinkLike(Protocol):
    """Any object with these two callables is a link. It may have the other attributes of `Link`."""

    @property
    def value(self) -> LinkFunction: ...
    @property
    def derivative(self) -> LinkFunction: ...


class LossLike(Protocol):
    """Any object with these two callables is a loss. It may have the other attributes of `Loss`."""

    @property
    def value(self) -> LossFunction: ...
    @property
    def derivative(self) -> LossFunction: ...


@dataclass(frozen=True)
class Link(Portable):
    """A link σ for `link=` and `student=`, from functions that map an array z to an array of the same shape.

    `second_derivative` is found by differences of `derivative` if it is left out. `name` stands for the link in results
    and files. The rest is believed, not checked: `is_even` says that σ(−z) = σ(z), so that errors are up to sign;
    `kinks` are the points where σ is not smooth; `range` is its infimum and supremum; and `truncation` is the level M
    up to which σ(z) = z², if there is one.

    >>> import numpy as np, sindex
    >>> sine = sindex.Link(np.sin, np.cos, name="sine")
    >>> sindex.run(link=sine, d=16, eta=0.5).trials[0].stop
    'converged'
    """

    value: LinkFunction
    derivative: LinkFunction
    second_derivative: LinkFunction | None = None
    _: KW_ONLY
    name: str | None = None
    is_even: bool = False
    kinks: Sequence[float] = ()
    range: tuple[float, float] = (-math.inf, math.inf)
    truncation: float | None = None


@dataclass(frozen=True)
class Loss(Portable):
    """A loss ℓ(s, y) for `loss=`, from functions of the arrays of predictions s = σ(⟨x, θ⟩) and of labels y.

    Each returns a number for each row, not their mean. Derivatives are in s, and `second_derivative` is found by
    differences of `derivative` if it is left out. `name` stands for the loss in results and files.

    >>> import numpy as np, sindex
    >>> robust = sindex.Loss(lambda s, y: np.hypot(1, s - y) - 1, lambda s, y: (s - y) / np.hypot(1, s - y))
    >>> sindex.run(loss=robust, d=16, eta=0.05).trials[0].stop
    'converged'
    """

    value: LossFunction
    derivative: LossFunction
    second_derivative: LossFunction | None = None
    _: KW_ONLY
    name: str | None = None


@dataclass(frozen=True)
class Teacher(Portable):
    """A teacher of several `indices` for `link=`. `labels` gets an array for each index, and returns the labels.

    >>> import numpy as np, sindex
    >>> product = sindex.Teacher(lambda z1, z2: np.tanh(z1 * z2), 2)
    >>> sindex.sample(link=product, d=8).theta_star.shape
    (2, 8)
    """

    labels: Callable[..., ArrayLike]
    indices: int
    _: KW_ONLY
    name: str | None = None


class RuleState:
    """What a step rule keeps through one trial. It has the step size `eta`, and counts the updates so far in `step`.

    A rule may set any other attribute.
    """

    def __init__(self, eta: float, rng: np.random.Generator | None) -> None:
        self.eta, self.step, self._rng = eta, 0, rng

    @property
    def rng(self) -> np.random.Generator:
        """Random numbers of the trial's own."""
        if self._rng is None:
            raise ValueError("a rule that draws noise must say so; give it as sindex.Rule(step, adds_noise=True)")
        return self._rng

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


StepFunction = Callable[[Floats, Floats, RuleState], ArrayLike]


@dataclass(frozen=True)
class Rule(Portable):
    """A step rule for `rule=`, which also takes the bare function. `step(theta, gradient, state)` returns the next θ.

    On the sphere it gets the tangent gradient, and its θ is scaled back to unit length. A network's θ is width × d.
    A rule that `adds_noise` may draw from `state.rng`, and its trials take all their steps.

    >>> import numpy as np, sindex
    >>> def clipped(theta, gradient, state):
    ...     return theta - state.eta * gradient / max(1, np.linalg.norm(gradient))
    >>> sindex.run(rule=sindex.Rule(clipped), d=16, eta=0.05).trials[0].stop
    'converged'
    """

    step: StepFunction
    _: KW_ONLY
    name: str | None = None
    adds_noise: bool = False
