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


def wide_one_pass(d: int, teacher_width: int, width: int, batch: int, steps: int, eta: float) -> float:
    """Seconds for ReLU neurons on a wide ReLU teacher, with a fresh batch each step, without the time to compile.

    This teacher has dense directions, as ours has.
    """
    from jax import jit, lax, random

    rng = np.random.default_rng(0)
    directions = np.linalg.qr(rng.standard_normal((d, teacher_width)))[0].astype(np.float32)
    first = start(rng, width, d)[0].astype(np.float32)
    of_teacher = np.arange(1, teacher_width + 1, dtype=np.float32) ** np.float32(-0.8)
    readout = np.full(width, of_teacher.sum() / width, np.float32)

    def train(first: Array, key: Any) -> Any:
        def advance(step: int, weights: Array) -> Any:
            x = random.normal(random.fold_in(key, step), (batch, d))
            fields = x @ weights.T
            misses = fields.clip(min=0) @ readout - (x @ directions).clip(min=0) @ of_teacher
            return weights - (eta / batch) * ((misses[:, None] * readout * (fields > 0)).T @ x)

        return lax.fori_loop(0, steps, advance, first)

    program = jit(train).lower(first, random.key(0)).compile()
    began = time.perf_counter()
    program(first, random.key(0)).block_until_ready()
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
