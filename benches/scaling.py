"""How each engine's cost grows, what the second core gains, and whether `auto` picks well."""

from itertools import product
from typing import Any

from timing import sindex

SPHERE = {"loss": "correlation", "delta": 4}
LINEAR = {"link": "quadratic", **SPHERE}
# The smaller d, and the work.
GROWING: dict[str, tuple[int, dict[str, Any]]] = {
    "plain, stored": (400, {"engine": "plain", "steps": 300, **SPHERE}),
    "batched, stored": (400, {"engine": "batched", "steps": 100, "trials": 16, **SPHERE}),
    "krylov, stored": (400, {"engine": "krylov", "steps": 2000, "trials": 16, **LINEAR}),
    "subspace, stored": (400, {"engine": "subspace", "steps": 6000}),
    "plain, lazy": (10_000, {"engine": "plain", "steps": 150, **SPHERE}),
    "krylov, lazy": (10_000, {"engine": "krylov", "steps": 2000, **LINEAR}),
    "subspace, lazy": (10_000, {"engine": "subspace", "steps": 6000}),
    "chain": (100_000, {"method": "sgd", "trials": 32, **SPHERE}),
}
# Each problem, with the engines that `auto` may give it.
ORDINARY: dict[str, tuple[list[str], dict[str, Any]]] = {
    "Figure 1(a)": (["batched", "krylov"], LINEAR),
    "Figure 1(b)": (["batched"], SPHERE),
    "Figure 2": (["batched", "subspace"], {}),
    "η = 0.01": (["batched", "subspace"], {"eta": 0.01}),
    "Adam": (["batched"], {"rule": "adam", "delta": 6}),
    "a network": (["batched"], {"link": "z1*z2", "student": "tanh", "width": 4, "delta": 4}),
    "mini-batches": (["plain"], {"method": "sgd", "batch": "n/16", **SPHERE}),
}
BATCHES_PER_PASS = 16
# The most d·steps·trials of a setting.
MOST_WORK = 1e7
TOLERATED = 1.5
# `auto` may take the fast design only for this gain over every exact one.
LEAST_FAST_GAIN = 5


def seconds(**work: Any) -> float:
    return sindex("run", **work).seconds


def growth() -> None:
    for name, (d, work) in GROWING.items():
        _, _, design = name.partition(", ")
        work = work | {"precision": "f32", "stop": "never"} | ({"design": design} if design else {})
        small = min(sindex("run", d=d, **work) for _ in range(3))
        large = sindex("run", d=10 * d, **work)
        alone = seconds(d=10 * d, threads=1, **work)
        print(
            f"{name}, d = {d} and {10 * d}: {small.seconds:.3g} and {large.seconds:.3g} s, "
            f"{small.gigabytes:.3f} and {large.gigabytes:.3f} GB; all cores gain {alone / large.seconds:.1f}×",
            flush=True,
        )


def best_seconds(engines: list[str], designs: list[str], limit: float, work: dict[str, Any]) -> float:
    """The least time of any of these engines on any of these designs, or `limit` if none is quicker."""
    for engine, design in product(engines, designs):
        for _ in range(2):
            limit = sindex.seconds_within(limit, "run", engine=engine, design=design, **work)
    return limit


def auto() -> None:
    slow, hasty, settings = [], [], 0
    for name, d, steps, trials in product(ORDINARY, (16, 64, 256, 1024, 4096), (32, 320, 3200), (1, 16)):
        engines, problem = ORDINARY[name]
        if d * steps * trials * problem.get("width", 1) > MOST_WORK:
            continue
        length = {"passes": steps // BATCHES_PER_PASS} if "batch" in problem else {"steps": steps}
        work = {"d": d, "trials": trials, "precision": "f32", **length, **problem}
        own, _, result = min((sindex("run", **work) for _ in range(2)), key=lambda timed: timed.seconds)
        engine, design = (result["settings"][key] for key in ("engine", "design"))

        exact = best_seconds(engines, ["lazy", "stored"], own * (LEAST_FAST_GAIN if design == "fast" else 1), work)
        fast = best_seconds(engines, ["fast"], own, work)
        best = fast if design == "fast" or LEAST_FAST_GAIN * fast <= exact else exact

        settings += 1
        label = f"{name}, d = {d}, {steps} steps, {trials} trials ({engine}, {design}, {own:.3f} s)"
        if own > TOLERATED * best:
            slow.append(f"{own / best:.1f} times on {label}")
        if design == "fast" and exact < LEAST_FAST_GAIN * own:
            hasty.append(f"{exact / own:.1f}× on {label}")

    print(f"auto is within {TOLERATED} times the best choice on {settings - len(slow)} of {settings} settings")
    print(*slow, sep="\n")
    print(f"on {len(hasty)} it takes the fast design, and the whole command gains less than {LEAST_FAST_GAIN}×")
    print(*hasty, sep="\n")
