"""Two-layer networks in JAX and NumPy. The teacher's directions are coordinate axes, which costs the peer nothing."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def start(rng: np.random.Generator, width: int, d: int) -> tuple[Array, Array]:
    """Unit neurons, and the readout 1, −1, 1, …"""
    weights = rng.standard_normal((width, d))
    return weights / np.linalg.norm(weights, axis=1, keepdims=True), (-1.0) ** np.arange(width)


def full_batch(d: int, delta: int, width: int, steps: int, eta: float) -> float:
    """Seconds for ReLU neurons on z1·z2, in single precision, without the time to compile."""
    from jax import jit, lax

    def problem() -> tuple[Array, ...]:
        rng = np.random.default_rng(0)
        x = rng.standard_normal((delta * d, d), dtype=np.float32)
        weights, readout = start(rng, width, d)
        return x, x[:, 0] * x[:, 1], weights.astype(np.float32), readout.astype(np.float32)

    def train(x: Array, y: Array, first: Array, readout: Array) -> Any:
        def advance(_: int, weights: Array) -> Any:
            fields = x @ weights.T
            misses = fields.clip(min=0) @ readout - y
            return weights - (eta / len(y)) * ((misses[:, None] * readout * (fields > 0)).T @ x)

        return lax.fori_loop(0, steps, advance, first)

    program = jit(train).lower(*problem()).compile()
    began = time.perf_counter()
    program(*problem()).block_until_ready()
    return time.perf_counter() - began


def one_pass(d: int, width: int, samples: int, eta: float) -> float:
    """Seconds for the same network under SGD, with a fresh sample each step."""
    rng = np.random.default_rng(0)
    weights, readout = start(rng, width, d)
    began = time.perf_counter()
    for _ in range(samples):
        x = rng.standard_normal(d)
        fields = weights @ x
        miss = readout @ np.maximum(fields, 0) - x[0] * x[1]
        weights -= (eta * miss * readout * (fields > 0))[:, None] * x
    return time.perf_counter() - began
