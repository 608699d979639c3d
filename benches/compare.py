"""Times sindex beside its peers, in one run, on every core. `cargo xtask bench [NAME…]` calls this.

The time of sindex is that of its whole process. Short workloads take turns with their peers, and the medians count.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

PROGRAM = sys.argv[1]
Timer = Callable[[], float]


def peer(name: str, **keywords: Any) -> float:
    # These variables force an older BLAS kernel, which would slow the peer.
    environment = {
        key: value for key, value in os.environ.items() if key not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    }
    command = [sys.executable, str(Path(__file__).with_name("peers.py")), name, json.dumps(keywords)]
    return float(subprocess.check_output(command, env=environment))


def sindex(*words: str, **settings: Any) -> tuple[float, float, Any]:
    """Seconds, peak memory in GB, and the result."""
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    began = time.perf_counter()
    with subprocess.Popen([PROGRAM, *words, *flags, "--json"], stdout=subprocess.PIPE) as process:
        assert process.stdout
        result = json.load(process.stdout)
        peak = os.wait4(process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - began, peak / 1e9, result


def race(work: str, ours: Timer, peers: dict[str, Timer], rounds: int) -> None:
    times = [[timer() for timer in (ours, *peers.values())] for _ in range(rounds)]
    own, *others = (statistics.median(column) for column in zip(*times, strict=True))
    ratios = ", ".join(f"{other / own:.1f}× {name} ({other:.2f} s)" for name, other in zip(peers, others, strict=True))
    print(f"{work}: {own:.3g} s; {ratios}", flush=True)


def descend(engine: str, figure: int, **size: Any) -> float:
    loss = "correlation" if figure == 1 else "squared"
    return sindex("run", engine=engine, loss=loss, stop="never", precision="f32", **size)[0]


def plain() -> None:
    work = {"figure": 2, "d": 1024, "delta": 10, "trials": 1, "steps": 1000}
    peers: dict[str, Timer] = {name: partial(peer, name, **work) for name in ("numpy", "jax")}
    race("plain, d = 1024, δ = 10, 1000 steps", partial(descend, "plain", **work), peers, 3)


def batched() -> None:
    work = {"figure": 1, "d": 1024, "delta": 6, "trials": 32, "steps": 200}
    peers: dict[str, Timer] = {name: partial(peer, name, **work) for name in ("numpy_batched", "numpy", "jax")}
    race("batched, 32 trials, d = 1024, δ = 6, 200 steps", partial(descend, "batched", **work), peers, 3)


def subspace(d: int) -> None:
    size = {"d": d, "delta": 10, "trials": 1, "steps": 6000}
    # A peer needs minutes here, so a short heat picks the one that takes every step.
    faster = min(("numpy", "jax"), key=lambda name: peer(name, figure=2, **{**size, "steps": 100}))
    race(
        f"subspace, d = {d}, 6000 steps",
        lambda: statistics.median(descend("subspace", 2, **size) for _ in range(3)),
        {faster: partial(peer, faster, figure=2, **size)},
        1,
    )
    paths = []
    for engine in ("subspace", "plain"):
        with tempfile.TemporaryDirectory() as folder:
            descend(engine, 2, out=folder, **size)
            paths.append(np.loadtxt(Path(folder, "trajectory.csv"), delimiter=",", skiprows=1, usecols=(2, 3)))
    overlap, norm = np.abs(paths[0] - paths[1]).max(axis=0)
    print(f"  largest gap to plain at any step: overlap² {overlap:.1e}, norm {norm:.1e}", flush=True)


def lanczos() -> None:
    def ours() -> float:
        # This tolerance ends at a residual no larger than that of eigsh; both are printed.
        seconds, _, result = sindex("spectrum", d=4096, delta=10, tolerance=5e-10)
        print(f"  residual of sindex: {max(result['trials'][0][f'residual{i}'] for i in (1, 2)):.1e}", flush=True)
        return seconds

    race(
        "top two eigenpairs, d = 4096, δ = 10",
        ours,
        {"eigsh": partial(peer, "eigsh", d=4096, delta=10, tolerance=1e-8)},
        1,
    )


WORKLOADS: dict[str, Callable[[], None]] = {
    "lanczos": lanczos,
    "plain": plain,
    "batched": batched,
    "subspace-1024": partial(subspace, 1024),
    "subspace-4096": partial(subspace, 4096),
}

if __name__ == "__main__":
    names = sys.argv[2:] or list(WORKLOADS)
    if unknown := set(names) - set(WORKLOADS):
        sys.exit(f"error: no workload {', '.join(unknown)}; choose from {', '.join(WORKLOADS)}, kernels")
    for name in names:
        WORKLOADS[name]()
