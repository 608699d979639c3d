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


def formula() -> None:
    def run(link: str) -> float:
        return sindex("run", link=link, d=64, engine="plain", eta=0.001, steps=100_000, stop="never")[0]

    race("plain with min(z^2, 8), d = 64", partial(run, "min(z^2, 8)"), {"hard:8": partial(run, "hard:8")}, 5)


def lazy_descent() -> None:
    def ours() -> float:
        seconds, memory, result = sindex("run", d=100_000, steps=5500, precision="f32")
        print(f"  error² of sindex: {result['trials'][0]['error_sq']:.1e}, in {memory:.1f} GB", flush=True)
        return seconds

    race("Figure 2, d = 1e5, 5500 steps", ours, {"numpy": partial(peer, "lazy_descent", d=100_000, steps=5500)}, 1)


def lazy_sphere() -> None:
    size = {"d": 65536, "delta": 6, "steps": 300}
    race(
        "300 spherical steps, d = 65536",
        partial(descend, "plain", 1, **size),
        {"numpy": partial(peer, "lazy_sphere", **size)},
        1,
    )


def million() -> None:
    for command, settings in (("run", {"stop_overlap": 0.9}), ("spectrum", {"delta": 4})):
        seconds, memory, result = sindex(command, d=10**6, precision="f32", **settings)
        overlap = result["trials"][0]["overlap_sq"]
        print(f"{command}, d = 1e6: {seconds:.1f} s, {memory:.1f} GB, overlap² {overlap:.4f}", flush=True)


def chain() -> None:
    def nanoseconds(d: int) -> float:
        return sindex("run", method="sgd", loss="correlation", d=d, n=10**6, trials=32)[0] / 32e6 * 1e9

    # The peer runs one trial on one core, so it is credited with a trial on each.
    loop = peer("one_pass", d=10**4, samples=20_000) / 20_000 * 1e9 / (os.cpu_count() or 1)
    costs = {d: nanoseconds(d) for d in (10**2, 10**4, 10**6, 10**9)}
    print(f"one-pass SGD, d = 1e4, 32 trials: {loop / costs[10**4]:.0f}× numpy ({loop / 1e3:.0f} µs a sample)")
    print("  ns a sample: " + ", ".join(f"{cost:.1f} at d = {d:.0e}" for d, cost in costs.items()), flush=True)


def fit() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "problem.npz"))
        sindex("sample", link="quadratic", d=1000, delta=4, out=file)

        def estimate() -> float:
            return float(subprocess.check_output(["cargo", "bench", "--quiet", "--bench", "estimate", "--", file]))

        def command() -> float:
            seconds, _, result = sindex("fit", file)
            assert result["verdict"] == "recovered"
            return seconds

        peers: dict[str, Timer] = {"amplitude flow": partial(peer, "amplitude_flow", file=file)}
        race("θ alone, d = 1000, δ = 4", estimate, peers, 9)
        race("the whole fit command", command, peers, 9)


WORKLOADS: dict[str, Callable[[], None]] = {
    "fit": fit,
    "formula": formula,
    "chain": chain,
    "lazy-sphere": lazy_sphere,
    "lazy-descent": lazy_descent,
    "million": million,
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
