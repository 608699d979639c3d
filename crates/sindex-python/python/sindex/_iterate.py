"""A trial under way, as a user's function sees it."""

from typing import Any

from ._arrays import Floats
from ._records import Record

# The trial's index, its point, θ and a network's readout.
IterateParts = tuple[int, dict[str, Any], Floats, Floats]


class Iterate(Record):
    """A recorded step of a trial, as `callback` and `observe` see it. `theta` is a copy; an unknown value is None.

    That of a network also has `readout`. A function in `observe` also gets `theta_star`.
    """

    trial: int
    step: int
    overlap_sq: float | None
    norm: float | None
    error_sq: float | None
    loss: float | None
    time: float | None
    theta: Floats


def iterate_of(parts: IterateParts) -> Iterate:
    trial, point, theta, readout = parts
    student = {"theta": theta.reshape(len(readout), -1), "readout": readout} if len(readout) else {"theta": theta}
    return Iterate({"trial": trial, **point, "time": point.get("time"), **student})
