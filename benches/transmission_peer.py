"""Gerchberg–Saxton for all rows of a transmission matrix at once, in NumPy: transmission_peer.py FILE.

It prints its seconds and its median error. It is timed from its arrays in memory, gives no verdict, and is stopped as
soon as its median error is within 2% of where it ends, which only the true matrix can tell.
"""

import json
import sys
import time
from typing import Any

import numpy as np

MOST_STEPS = 400
NEAR_ITS_END = 1.02
# Rows that have not yet left their start hardly move the median, so nine in ten must have arrived too.
SHARES = [0.5, 0.9]


def errors(found: Any, truth: Any, has_twin: bool) -> Any:
    """Of each row, up to its phase and any twin."""
    overlap = abs((found.conj() * truth).sum(axis=1))
    if has_twin:
        overlap = np.maximum(overlap, abs((found * truth).sum(axis=1)))
    found_sq, true_sq = ((abs(rows) ** 2).sum(axis=1) for rows in (found, truth))
    return np.sqrt(np.maximum(found_sq + true_sq - 2 * overlap, 0) / true_sq)


def solve(patterns: Any, frames: Any, truth: Any, kind: type) -> tuple[float, float]:
    began = time.perf_counter()
    x: Any = patterns.astype(kind)
    inverse = np.linalg.pinv(x)
    amplitudes = np.sqrt(np.maximum(frames.reshape(len(x), -1), 0)).astype(x.real.dtype)
    z = (amplitudes * np.exp(2j * np.pi * np.random.default_rng(0).random(amplitudes.shape))).astype(kind)
    seconds = time.perf_counter() - began

    times, quantiles = [], []
    for _ in range(MOST_STEPS):
        began = time.perf_counter()
        rows = inverse @ z
        z = x @ rows
        z *= amplitudes / np.maximum(abs(z), 1e-30)
        seconds += time.perf_counter() - began
        times.append(seconds)
        quantiles.append(np.quantile(errors(rows.T.astype(complex), truth, np.isrealobj(patterns)), SHARES))

    step = np.argmax((np.array(quantiles) <= NEAR_ITS_END * quantiles[-1]).all(axis=1))
    return times[step], float(quantiles[step][0])


if __name__ == "__main__":
    arrays = np.load(sys.argv[1])
    problem = arrays["X"], arrays["y"], arrays["matrix"]
    print(json.dumps({"double": solve(*problem, np.complex128), "single": solve(*problem, np.complex64)}))
