"""The peers: each workload as a careful researcher would write it in NumPy or JAX.

`peers.py NAME JSON` calls the function NAME with those keywords and prints its seconds. They cover drawing the data
and every step, and leave out imports and compilation.
"""

import json
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

import fast_peer
import gain_peer
import lazy_peers
import network_peers
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
LEVEL = 8.0


def advance(x: Array, y: Array, theta: Array, figure: int) -> Any:
    """One step of Figure 1(b) or 2, on one iterate or on a column for each trial."""
    z = x @ theta
    square = z * z
    weights = (square <= LEVEL) * z * (y if figure == 1 else y - square)
    ascent = (weights @ x if theta.ndim == 1 else x.T @ weights) * (2 / len(y))
    if figure == 2:
        return theta + (0.1 / LEVEL**2) * ascent
    moved = theta + 0.1 * (ascent - (ascent * theta).sum(axis=0) * theta)
    return moved / (moved * moved).sum(axis=0) ** 0.5


def problem(seed: int, figure: int, d: int, delta: int, columns: int) -> tuple[Array, Array, Array]:
    """Single precision. The teachers are coordinate axes, which costs the peer nothing."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((delta * d, d), dtype=np.float32)
    start = rng.standard_normal((d, columns), dtype=np.float32)
    start /= np.linalg.norm(start, axis=0) * (1 if figure == 1 else d * d)
    return x, np.square(x[:, :columns]).clip(max=LEVEL).squeeze(), start.squeeze()


def numpy(figure: int, d: int, delta: int, trials: int, steps: int, together: int = 1) -> float:
    began = time.perf_counter()
    for seed in range(trials // together):
        x, y, theta = problem(seed, figure, d, delta, together)
        for _ in range(steps):
            theta = advance(x, y, theta, figure)
        assert theta.dtype == np.float32
    return time.perf_counter() - began


def numpy_batched(figure: int, d: int, delta: int, trials: int, steps: int) -> float:
    return numpy(figure, d, delta, trials, steps, together=trials)


def fast_sphere(d: int, delta: int, steps: int) -> float:
    return timeit.timeit(lambda: fast_peer.sphere(d, delta, steps, LEVEL), number=1)


def jax(figure: int, d: int, delta: int, trials: int, steps: int) -> float:
    from jax import jit, lax

    def train(x: Array, y: Array, start: Array) -> Any:
        return lax.fori_loop(0, steps, lambda _, theta: advance(x, y, theta, figure), start)

    program = jit(train).lower(*problem(0, figure, d, delta, 1)).compile()
    began = time.perf_counter()
    for seed in range(trials):
        program(*problem(seed, figure, d, delta, 1)).block_until_ready()
    return time.perf_counter() - began


def eigsh(d: int, delta: int, tolerance: float) -> float:
    """The top two pairs of A*, in double precision, on a product operator."""
    from scipy.sparse import linalg

    began = time.perf_counter()
    x = np.random.default_rng(0).standard_normal((delta * d, d))
    weights = 2 * np.square(x[:, 0]).clip(max=LEVEL) / len(x)
    operator = linalg.LinearOperator((d, d), lambda v: (weights * (x @ v.ravel())) @ x, dtype=float)
    values, vectors = linalg.eigsh(operator, 2, which="LA", tol=tolerance, rng=0)
    seconds = time.perf_counter() - began
    residual = np.linalg.norm(operator @ vectors - vectors * values, axis=0).max()
    print(f"  residual of eigsh: {residual:.1e}", file=sys.stderr)
    return seconds


def one_pass(d: int, samples: int) -> float:
    """Spherical SGD, a fresh sample each step."""
    rng = np.random.default_rng(0)
    began = time.perf_counter()
    theta = np.full(d, d**-0.5)
    for _ in range(samples):
        x = rng.standard_normal(d)
        z = x @ theta
        theta += (0.2 / d * min(x[0] ** 2, LEVEL) * z * (z * z <= LEVEL)) * (x - z * theta)
        theta /= np.linalg.norm(theta)
    return time.perf_counter() - began


def amplitude_flow(file: str) -> float:
    """Reweighted amplitude flow with its published settings, to a relative residual of 2e-7. Loading is not timed."""
    with np.load(file) as data:
        x, amplitudes = data["X"], np.sqrt(data["y"])
    began = time.perf_counter()
    strongest = np.argsort(-amplitudes)[: 3 * len(x) // 13]
    weighted = x[strongest] * amplitudes[strongest, None] ** 0.25
    theta = np.random.default_rng(0).standard_normal(x.shape[1])
    for _ in range(200):
        theta = weighted.T @ (weighted @ theta)
        theta /= np.linalg.norm(theta)
    theta *= np.linalg.norm(amplitudes) / np.sqrt(len(x))
    for _ in range(2000):
        z = x @ theta
        gaps = np.abs(z) - amplitudes
        if np.linalg.norm(gaps) < 2e-7 * np.linalg.norm(amplitudes):
            return time.perf_counter() - began
        theta -= x.T @ (gaps * z / (np.abs(z) + 10 * amplitudes)) * (2 / len(x))
    raise RuntimeError("amplitude flow did not converge")


def lazy_sphere(d: int, delta: int, steps: int) -> float:
    began = time.perf_counter()
    lazy_peers.sphere(d, delta, steps)
    return time.perf_counter() - began


def lazy_descent(d: int, steps: int) -> float:
    began = time.perf_counter()
    print(f"  error² of the peer: {lazy_peers.descent(d, steps):.1e}", file=sys.stderr)
    return time.perf_counter() - began


def network_full_batch(**size: Any) -> float:
    return network_peers.full_batch(**size)


def wide_one_pass(**size: Any) -> float:
    return network_peers.wide_one_pass(**size)


def network_one_pass(**size: Any) -> float:
    return network_peers.one_pass(**size)


def gram(file: str) -> float:
    began = time.perf_counter()
    with np.load(file) as data:
        x = data["X"]
    x.T @ x
    return time.perf_counter() - began


def boosted_trees(file: str, fits: int) -> float:
    from sklearn.ensemble import HistGradientBoostingRegressor

    with np.load(file) as data:
        x, y = data["X"], data["y"]
    began = time.perf_counter()
    for seed in range(fits):
        HistGradientBoostingRegressor(random_state=seed).fit(x, y)
    return time.perf_counter() - began


def gain(delta: float, steps: int, rows: int, trials: int) -> float:
    began = time.perf_counter()
    for seed in range(trials):
        gain_peer.gain(delta, steps, rows, seed)
    return time.perf_counter() - began


def gain_scatter(delta: float, steps: int, rows: int, trials: int) -> float:
    """Not seconds, but the relative standard deviation of one trial's gain."""
    return float(np.std(np.log([gain_peer.gain(delta, steps, rows, seed) for seed in range(trials)]), ddof=1))


def median_seconds(work: Callable[[], object]) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=5))


def sgemm_rate() -> float:
    """Not seconds, but operations a second in the product of two large matrices."""
    a, b = np.ones((2, 2048, 2048), np.float32)
    product = a @ b
    return 2 * len(a) ** 3 / median_seconds(lambda: np.matmul(a, b, out=product))


def read_rate() -> float:
    """Not seconds, but bytes a second in the product of a matrix far larger than the caches with a vector."""
    x = np.ones((32768, 8192), np.float32)
    return x.nbytes / median_seconds(lambda: x @ x[0])


if __name__ == "__main__":
    print(globals()[sys.argv[1]](**json.loads(sys.argv[2])))
