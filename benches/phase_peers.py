"""Prints the seconds that a peer needs to find a picture: phase_peers.py numpy|deepinv FILE.

Each is timed from its arrays in memory, gives no verdict, and is stopped as soon as its error is small enough.
"""

import sys
import time
from typing import Any

import numpy as np
from scipy.special import i0e, i1e

DAMPING = 0.7
BETA = 0.9
GOAL = 1e-6
DEEPINV_STEPS = 2000
# The fastest of 0.5, 0.75 and 0.95; from 1 on it is unstable.
DEEPINV_STEP = 0.95
# With 4 masks, more do not help.
POWER_STEPS = 300


def error(found: Any, truth: Any) -> float:
    return float(np.linalg.norm(found * np.exp(1j * np.angle(np.vdot(found, truth))) - truth) / np.linalg.norm(truth))


def with_numpy(masks: Any, y: Any, truth: Any) -> float:
    """Damped message passing and then RAAR, for masks of modulus 1."""
    began = time.perf_counter()
    count, scale = len(masks), np.sqrt(y.mean())
    amplitudes = np.sqrt(y) / scale

    def nearest_picture(z: Any) -> Any:
        return (masks.conj() * np.fft.ifft2(z, norm="ortho")).sum(axis=0) / count

    def projected(z: Any) -> Any:
        return np.fft.fft2(masks * nearest_picture(z), norm="ortho")

    field = projected(np.random.default_rng(0).standard_normal((*y.shape, 2)).view(complex)[..., 0])
    field *= 0.3 / field.std()
    precision = 1.09
    while precision < 1e6:
        concentration = 2 * amplitudes * abs(field)
        cosine = i1e(concentration) / i0e(concentration)
        gained = max(1 / np.mean(amplitudes**2 * (1 - cosine**2)) - precision, 1e-3)
        message = amplitudes * cosine * np.sign(field) * (gained + precision) - field

        z = projected(message) / (gained + 1 / count)
        total = count * gained + 1
        field += DAMPING * (z * total - message - field)
        precision += DAMPING * (total - gained - precision)

    while True:
        nearest = amplitudes * np.sign(z)
        fitted = projected(2 * nearest - z)
        z = BETA * (z + fitted - nearest) + (1 - BETA) * nearest
        if np.sqrt(np.mean((abs(fitted) - amplitudes) ** 2)) < 1e-9:
            break

    seconds = time.perf_counter() - began
    assert error(scale * nearest_picture(fitted), truth) < GOAL
    return seconds


def with_deepinv(masks: Any, y: Any, truth: Any) -> float:
    """Its spectral start, and then gradient descent on its amplitude loss."""
    import deepinv
    import torch

    torch.manual_seed(0)
    stack = torch.from_numpy(masks / np.sqrt(len(masks)))[None]
    labels = torch.from_numpy(y / len(masks))[None]
    linear = deepinv.physics.LinearPhysics(
        A=lambda x, **_: torch.fft.fft2(stack * x, norm="ortho"),
        A_adjoint=lambda z, **_: (stack.conj() * torch.fft.ifft2(z, norm="ortho")).sum(dim=1, keepdim=True),
    )
    physics, loss = deepinv.physics.PhaseRetrieval(linear), deepinv.optim.AmplitudeLoss()

    began = time.perf_counter()
    start = torch.randn(1, 1, *truth.shape, dtype=torch.complex128)
    x = deepinv.optim.phase_retrieval.spectral_methods(labels, physics, x=start, n_iter=POWER_STEPS)
    x = x * labels.sum().sqrt() / x.norm()
    for step in range(DEEPINV_STEPS):
        x = x - DEEPINV_STEP * loss.grad(x, labels, physics)
        if step % 20 == 0 and error(x.numpy().reshape(truth.shape), truth) < GOAL:
            return time.perf_counter() - began
    sys.exit(f"deepinv ended at an error of {error(x.numpy().reshape(truth.shape), truth):.2g}")


if __name__ == "__main__":
    arrays = np.load(sys.argv[2])
    solve = {"numpy": with_numpy, "deepinv": with_deepinv}[sys.argv[1]]
    print(solve(arrays["masks"], arrays["y"], arrays["theta_star"]))
