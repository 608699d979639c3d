"""Times a link written in Python beside the same link built in, at d = 1024, in one run and on every core."""

import statistics
import time
from typing import Any

import numpy as np

import sindex

LEVEL = 8
ROUNDS = 5

CAPPED = sindex.Link(
    lambda z: np.minimum(z * z, LEVEL),
    lambda z: 2 * z * (z * z < LEVEL),
    name="capped",
    is_even=True,
    kinks=[-(LEVEL**0.5), LEVEL**0.5],
    range=(0, LEVEL),
    truncation=LEVEL,
)

WORKLOADS: dict[str, dict[str, Any]] = {
    "plain, 300 steps": {"engine": "plain", "steps": 300},
    "batched, 16 trials, 100 steps": {"engine": "batched", "trials": 16, "steps": 100},
    "subspace, 6000 steps": {"engine": "subspace", "steps": 6000},
}


def seconds(link: str | sindex.Link, settings: dict[str, Any]) -> float:
    began = time.perf_counter()
    sindex.run(link=link, d=1024, delta=10, stop="never", progress=False, **settings)
    return time.perf_counter() - began


if __name__ == "__main__":
    for work, settings in WORKLOADS.items():
        # The two take turns, so that a change in the machine's load falls on both.
        rounds = [(seconds(CAPPED, settings), seconds(f"hard:{LEVEL}", settings)) for _ in range(ROUNDS)]
        own, built_in = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"{work}: {own:.3g} s in Python, {own / built_in:.2f}× hard:{LEVEL} ({built_in:.3g} s)", flush=True)
