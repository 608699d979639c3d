"""The fast design: beside NumPy and the exact designs, and as it grows."""

from functools import partial
from typing import Any

from timing import Timed, Timer, in_turns, peer, race, sindex


def sphere(design: str, **size: Any) -> Timed:
    """Figure 1(b)'s descent, with every step taken."""
    return sindex("run", design=design, loss="correlation", stop="never", precision="f32", **size)


def seconds(design: str, **size: Any) -> float:
    return sphere(design, **size).seconds


def many_trials() -> None:
    for d, steps in ((1024, 2000), (4096, 400)):
        size: dict[str, Any] = {"d": d, "delta": 4, "trials": 32, "steps": steps}
        peers: dict[str, Timer] = {"batched NumPy": partial(peer, "numpy_batched", figure=1, **size)}
        race(f"fast, 32 trials, d = {d}, δ = 4, {steps} steps", partial(seconds, "fast", **size), peers, 3)


def one_trial() -> None:
    size: dict[str, Any] = {"d": 65536, "delta": 6, "steps": 300}
    peers: dict[str, Timer] = {
        "the lazy design": partial(seconds, "lazy", **size),
        "the same method in NumPy": partial(peer, "fast_sphere", **size),
    }
    race("fast, one trial, d = 65536, δ = 6, 300 steps", partial(seconds, "fast", **size), peers, 3)


def growth() -> None:
    def step_seconds(d: int, steps: int) -> float:
        """Two lengths of run, so that drawing the data cancels."""
        short, long = (partial(seconds, "fast", d=d, delta=4, steps=count) for count in (steps, 3 * steps))
        of_short, of_long = in_turns([short, long], 3)
        return (of_long - of_short) / (2 * steps)

    usual, odd, million = step_seconds(65536, 300), step_seconds(65537, 300), step_seconds(10**6, 30)
    print(f"fast, δ = 4: a step takes {1e3 * usual:.2f} ms at d = 65536; {odd / usual:.2f} times that at 65537", end="")
    print(f", and {million / usual:.0f} times at 10⁶", flush=True)

    sgd: dict[str, Any] = {"method": "sgd", "d": 50_000, "delta": 5, "batch": 15_625, "passes": 64, "eta": 0.02}
    for work, timed in (
        ("d = 10⁶, 100 steps", sphere("fast", d=10**6, delta=4, steps=100)),
        ("d = 10⁷, 100 steps", sphere("fast", d=10**7, delta=4, steps=100)),
        ("64 passes of SGD, d = 50,000", sindex("run", design="fast", precision="f32", **sgd)),
    ):
        print(f"  {work}: {timed.seconds:.3g} s in {timed.gigabytes:.2f} GB", flush=True)
