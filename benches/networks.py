"""The speed of two-layer networks on each engine."""

import os
from functools import partial
from typing import Any

from timing import in_turns, peer, race, sindex

RELU_ON_PRODUCT: dict[str, Any] = {"link": "z1*z2", "student": "relu", "readout": "alternating", "stop": "never"}


def full_batch() -> None:
    size: dict[str, Any] = {"d": 1024, "delta": 10, "width": 8, "steps": 500, "eta": 0.1}
    race(
        "a network of width 8, d = 1024, δ = 10, 500 steps",
        lambda: sindex("run", **RELU_ON_PRODUCT, **size, precision="f32").seconds,
        {"jax": partial(peer, "network_full_batch", **size)},
        3,
    )


def wide_one_pass() -> None:
    size: dict[str, Any] = {"d": 1024, "teacher_width": 64, "width": 128, "batch": 256, "eta": 0.5}
    steps = 2000
    problem: dict[str, Any] = {"link": "relu", "teacher_readout": "j^-0.8", "method": "sgd", "n": steps * size["batch"]}
    race(
        f"one pass with 64 teacher directions and 128 neurons, d = 1024, {steps} batches of 256",
        lambda: sindex("run", **problem, **size, precision="f32").seconds,
        {"jax": partial(peer, "wide_one_pass", **size, steps=steps)},
        3,
    )


def chain() -> None:
    size: dict[str, Any] = {"d": 10**4, "width": 4, "eta": 1e-5}
    samples, peer_samples, trials = 10**6, 20_000, os.cpu_count() or 1

    def ours() -> float:
        return sindex("run", **RELU_ON_PRODUCT, **size, method="sgd", n=samples, trials=trials).seconds

    # Each core runs one trial, as the peer's one does.
    own, loop = in_turns([ours, partial(peer, "network_one_pass", **size, samples=peer_samples)], 3)
    own, loop = own / samples, loop / peer_samples
    print(
        f"one-pass SGD on width 4, d = 1e4: {own * 1e9:.0f} ns a sample; {loop / own:.0f}× numpy ({loop * 1e6:.0f} µs)",
        flush=True,
    )


def lazy() -> None:
    problem = RELU_ON_PRODUCT | {"student": "hard:8", "width": 4, "d": 10**5, "delta": 5, "init": "overlap:0.1"}
    seconds, memory, result = sindex(
        "run", **problem, design="lazy", init_radius=0.1, eta=0.02, steps=200, precision="f32"
    )
    trial = {key: result["trials"][0][key] for key in ("risk", "cosines_sq", "steps", "stop")}
    print(f"a network of width 4, d = 1e5, δ = 5: {seconds:.0f} s, {memory:.1f} GB, {trial}", flush=True)
