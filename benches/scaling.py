"""How each engine's cost grows, what the second core gains, and whether `auto` picks well."""

from functools import partial
from itertools import product
from typing import Any

from timing import in_turns, sindex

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
# Each problem, with the engine that may beat `batched` on it.
ORDINARY: dict[str, tuple[str, dict[str, Any]]] = {
    "Figure 2": ("subspace", {}),
    "η = 0.01": ("subspace", {"eta": 0.01}),
    "Figure 1(a)": ("krylov", LINEAR),
}
MOST_ENTRY_STEPS = 2e9
TOLERATED = 1.3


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


def auto() -> None:
    ratios = {}
    for name, d, steps, trials in product(ORDINARY, (16, 64, 256, 1024), (30, 300, 3000), (1, 16)):
        if d * d * steps * trials**0.5 > MOST_ENTRY_STEPS:
            continue
        rival, problem = ORDINARY[name]
        work = {"d": d, "steps": steps, "trials": trials, "precision": "f32", **problem}
        chosen = sindex("run", **work).result["settings"]["engine"]

        batched, other = in_turns([partial(seconds, engine=engine, **work) for engine in ("batched", rival)], 3)
        label = f"{name}, d = {d}, {steps} steps, {trials} trials ({chosen}, {max(batched, other):.3f} s)"
        ratios[label] = (other if chosen == rival else batched) / min(batched, other)

    slow = {label: ratio for label, ratio in ratios.items() if ratio > TOLERATED}
    print(f"auto is within {TOLERATED} times the best engine on {len(ratios) - len(slow)} of {len(ratios)} settings")
    for label, ratio in slow.items():
        print(f"  {ratio:.1f} times on {label}")
