"""Times sindex beside its peers, in one run, on every core. `cargo xtask bench [NAME…]` calls this.

The time of sindex is that of its whole process. Short workloads take turns with their peers, and the medians count.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import commands
import fast
import limits
import networks
import numpy as np
import phase
import raw_tables
import scaling
import tables
import transmission
import watching
from timing import ROOT, Timer, in_turns, peer, race, sindex


def descend(engine: str, figure: int, /, **size: Any) -> float:
    loss = "correlation" if figure == 1 else "squared"
    return sindex("run", engine=engine, loss=loss, stop="never", precision="f32", **size).seconds


def plain() -> None:
    size: dict[str, Any] = {"d": 1024, "delta": 10, "trials": 1, "steps": 1000}
    peers: dict[str, Timer] = {name: partial(peer, name, figure=2, **size) for name in ("numpy", "jax")}
    race("plain, d = 1024, δ = 10, 1000 steps", partial(descend, "plain", 2, **size), peers, 3)


def batched() -> None:
    size: dict[str, Any] = {"d": 1024, "delta": 6, "trials": 32, "steps": 200}
    peers: dict[str, Timer] = {
        name: partial(peer, name, figure=1, **size) for name in ("numpy_batched", "numpy", "jax")
    }
    race("batched, 32 trials, d = 1024, δ = 6, 200 steps", partial(descend, "batched", 1, **size), peers, 3)


def subspace(d: int) -> None:
    size: dict[str, Any] = {"d": d, "delta": 10, "trials": 1, "steps": 6000}
    # A peer needs minutes here, so a short heat picks the one that takes every step.
    faster = min(("numpy", "jax"), key=lambda name: peer(name, figure=2, **{**size, "steps": 100}))
    peer_seconds = peer(faster, figure=2, **size)
    for design in ("stored", "lazy"):
        (own,) = in_turns([partial(descend, "subspace", 2, design=design, **size)], 5)
        ratio = f"{peer_seconds / own:.0f}× {faster} ({peer_seconds:.1f} s)"
        print(f"subspace, {design}, d = {d}, 6000 steps: {own:.3g} s; {ratio}", flush=True)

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
        seconds, _, result = sindex("spectrum", design="stored", d=4096, delta=10, tolerance=5e-10)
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


def python_link() -> None:
    subprocess.run([sys.executable, ROOT / "benches/python_link.py"], check=True)


def lazy_descent() -> None:
    def ours() -> float:
        seconds, memory, result = sindex("run", design="lazy", d=100_000, steps=5500, precision="f32")
        print(f"  error² of sindex: {result['trials'][0]['error_sq']:.1e}, in {memory:.1f} GB", flush=True)
        return seconds

    race("Figure 2, d = 1e5, 5500 steps", ours, {"numpy": partial(peer, "lazy_descent", d=100_000, steps=5500)}, 1)


def lazy_sphere() -> None:
    size: dict[str, Any] = {"d": 65536, "delta": 6, "steps": 300}
    timers: list[Timer] = [
        partial(descend, "plain", 1, design="lazy", **size),
        partial(peer, "lazy_sphere", **size),
        partial(peer, "read_rate"),
    ]
    own, numpy, read_rate = in_turns(timers, 3)
    read = limits.lazy_sphere_bytes(**size)
    print(
        f"300 spherical steps, d = 65536: {own:.3g} s; {numpy / own:.1f}× numpy ({numpy:.1f} s); "
        f"it must read {read / 1e9:.0f} GB, and does so at {read / own / read_rate:.0%} of {read_rate / 1e9:.0f} GB/s",
        flush=True,
    )


def gain() -> None:
    size: dict[str, Any] = {"delta": 6, "steps": 256, "rows": 100_000, "trials": 2}
    own, numpy = in_turns([lambda: sindex("growth", **size).seconds, partial(peer, "gain", **size)], 3)

    # The variance of both falls as 1/rows, so a short and narrow run tells how many rows each needs.
    small: dict[str, Any] = {"delta": 6, "steps": 64, "rows": 20_000, "trials": 100}
    last = sindex("growth", **small).result["gains"][-1]
    variance = small["trials"] * (last["gain_se"] / last["gain"]) ** 2
    saving = peer("gain_scatter", **small) ** 2 / variance
    print(
        f"the gain, 256 steps on 1e5 rows, 2 trials: {own:.3g} s; {numpy / own:.1f}× numpy ({numpy:.1f} s), "
        f"which needs {saving:.1f} times the rows for the same error: {saving * numpy / own:.1f}× in all",
        flush=True,
    )


def million() -> None:
    for command, settings in (("run", {}), ("spectrum", {"delta": 4})):
        seconds, memory, result = sindex(command, design="lazy", d=10**6, precision="f32", **settings)
        trial = {
            key: value
            for key, value in result["trials"][0].items()
            if key in ("overlap_sq", "error_sq", "steps", "stop")
        }
        print(f"{command}, d = 1e6: {seconds:.1f} s, {memory:.1f} GB, {trial}", flush=True)


def reproduce() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print(f"the paper's figures: {sindex('reproduce', out=folder).seconds:.0f} s", flush=True)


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


def hard_fits() -> None:
    def seconds(file: str, verdict: str) -> float:
        timed = sindex("fit", file)
        assert timed.result["verdict"] == verdict
        return timed.seconds

    with tempfile.TemporaryDirectory() as folder:
        noisy, wide = (str(Path(folder, name)) for name in ("noisy.npz", "wide.npz"))
        sindex("sample", link="quadratic", n=4000, d=1000, noise=0.3, out=noisy)
        sindex("sample", link="quadratic", n=1000, d=2000, out=wide)

        for work, file, verdict in (("noisy, 4000 × 1000", noisy, "approximate"), ("1000 × 2000", wide, "failed")):
            floor: dict[str, Timer] = {"NumPy's reading and XᵀX": partial(peer, "gram", file=file)}
            race(f"a fit that is {verdict}, {work}", partial(seconds, file, verdict), floor, 3)


WORKLOADS: dict[str, Callable[[], None]] = {
    "gradients": limits.gradients,
    "fit": fit,
    "hard-fits": hard_fits,
    "learned-link": tables.speed,
    "chosen-link": tables.choice,
    "public-tables": tables.accuracy,
    "raw-tables": raw_tables.accuracy,
    "picture": phase.picture,
    "large-picture": phase.large_picture,
    "transmission": transmission.matrix,
    "formula": formula,
    "python-link": python_link,
    "chain": chain,
    "network": networks.full_batch,
    "network-wide": networks.wide_one_pass,
    "network-chain": networks.chain,
    "network-lazy": networks.lazy,
    "lazy-sphere": lazy_sphere,
    "lazy-descent": lazy_descent,
    "fast-trials": fast.many_trials,
    "fast-one": fast.one_trial,
    "fast-growth": fast.growth,
    "million": million,
    "observing": watching.observing,
    "infinite": watching.infinite,
    "gain": gain,
    "lanczos": lanczos,
    "plain": plain,
    "batched": batched,
    "subspace-1024": partial(subspace, 1024),
    "subspace-4096": partial(subspace, 4096),
    "reproduce": reproduce,
    "commands": commands.table,
    "growth": scaling.growth,
    "auto": scaling.auto,
}

if __name__ == "__main__":
    # `commands:fit` times only the rows of that table that have the word.
    requests = [name.split(":", 1) for name in sys.argv[2:] or WORKLOADS]
    if unknown := {name for name, *_ in requests} - set(WORKLOADS):
        sys.exit(f"error: no workload {', '.join(unknown)}; choose from {', '.join(WORKLOADS)}, kernels")
    for name, *words in requests:
        commands.table(*words) if name == "commands" else WORKLOADS[name]()
