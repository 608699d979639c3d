"""What observing costs, and a path at d = ∞."""

from functools import partial
from typing import Any

from timing import in_turns, sindex

ROUNDS = 5
SPHERE = {"loss": "correlation", "delta": 4, "stop": "never", "precision": "f32"}
RUNS: dict[str, dict[str, Any]] = {
    "fast design, d = 4096": SPHERE | {"d": 4096, "steps": 2000, "trials": 16},
    "stored X, d = 1024": SPHERE | {"d": 1024, "steps": 500, "trials": 16, "design": "stored"},
    "Figure 2, d = 2048": {"d": 2048, "steps": 6000, "design": "stored", "precision": "f32"},
    "SGD, d = 4096": SPHERE | {"d": 4096, "method": "sgd", "batch": "n/16", "passes": 100, "trials": 16},
}


def seconds(**settings: Any) -> float:
    return sindex("run", **settings).seconds


def observing() -> None:
    for name, settings in RUNS.items():
        recorded = partial(seconds, **settings, record_every="log")
        observed = [partial(recorded, observe=observable) for observable in ("risk", "correlation:10")]
        bare, *others = in_turns([partial(seconds, **settings), *observed], ROUNDS)
        risk, correlation = (other / bare for other in others)
        print(f"{name}: {bare:.2f} s; {risk:.2f}× with the risk, {correlation:.2f}× with a correlation", flush=True)


def infinite() -> None:
    for link in ("hard:8", "smooth:8"):
        timed = sindex("run", **SPHERE, link=link, d="inf", init="overlap:0.2", steps=1000)
        overlap_sq = timed.result["limit"]["overlap_sq"]
        error = overlap_sq["se"] / overlap_sq["mean"]
        print(f"1000 steps at d = ∞, {link}: {timed.seconds:.1f} s, with an error of {error:.2%}", flush=True)
