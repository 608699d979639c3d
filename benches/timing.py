"""Running sindex and its peers under a clock."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
# These force an older BLAS kernel, which would slow the peer.
SLOWING_VARIABLES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

Timer = Callable[[], float]


class Timed(NamedTuple):
    seconds: float
    gigabytes: float
    result: Any


@dataclass(frozen=True)
class Program:
    """A build of sindex. Its time is that of its whole process."""

    path: Path
    simd: str = ""

    def command(self, *words: str, **settings: Any) -> list[str]:
        flags = [f"--{key.replace('_', '-')}={value}".removesuffix("=True") for key, value in settings.items()]
        return [str(self.path), *words, *flags, "--json"]

    def seconds_within(self, limit: float, /, *words: str, **settings: Any) -> float:
        """The time of a command, or `limit` if it is refused or takes longer."""
        began = time.perf_counter()
        try:
            subprocess.run(self.command(*words, **settings), capture_output=True, timeout=limit, check=True)
        except subprocess.SubprocessError:
            return limit
        return min(time.perf_counter() - began, limit)

    def __call__(self, *words: str, **settings: Any) -> Timed:
        command = self.command(*words, **settings)
        environment = os.environ | ({"SINDEX_SIMD": self.simd} if self.simd else {})

        began = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment) as process:
            assert process.stdout
            printed = process.stdout.read()
            peak = os.wait4(process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        seconds = time.perf_counter() - began

        if not printed:
            sys.exit(f"error: no result from {' '.join(command)}; run it to see why")
        return Timed(seconds, peak / 1e9, json.loads(printed))


sindex = Program(Path(sys.argv[1]))


def peer_environment() -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if key not in SLOWING_VARIABLES}


def peer(name: str, variables: dict[str, str] | None = None, /, **keywords: Any) -> float:
    command = [sys.executable, str(ROOT / "benches/peers.py"), name, json.dumps(keywords)]
    return float(subprocess.check_output(command, env=peer_environment() | (variables or {})))


def in_turns(timers: list[Timer], rounds: int) -> list[float]:
    """The median of each timer. They take turns, so that a busy spell of the machine falls on all alike."""
    times = [[timer() for timer in timers] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def race(work: str, ours: Timer, peers: dict[str, Timer], rounds: int) -> None:
    own, *others = in_turns([ours, *peers.values()], rounds)
    ratios = ", ".join(f"{other / own:.1f}× {name} ({other:.2f} s)" for name, other in zip(peers, others, strict=True))
    print(f"{work}: {own:.3g} s; {ratios}", flush=True)
