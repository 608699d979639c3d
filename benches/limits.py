"""The engines as a share of what the machine can do."""

import platform
import statistics
from dataclasses import replace

from timing import Program, peer, sindex

# The value of SINDEX_SIMD, and OpenBLAS's name for its kernels on the same instructions.
BEST_INSTRUCTIONS = {"the best instructions": ("", "")}
AVX2 = {"AVX2": ("avx2", "Haswell")}
TRIALS = 16
DELTA = 6
OPERATIONS = 6e10
ROUNDS = 5


def gradient_rate(program: Program, d: int) -> float:
    """Operations a second in whole steps of `batched` on one core. A run of no steps gives the time to leave out."""
    per_step = 4 * DELTA * d * d * TRIALS
    steps = round(OPERATIONS / per_step)

    def seconds(steps: int) -> float:
        work = {"d": d, "delta": DELTA, "trials": TRIALS, "steps": steps, "loss": "correlation", "stop": "never"}
        return program("run", engine="batched", precision="f32", threads=1, **work).seconds

    return per_step * steps / (seconds(steps) - seconds(0))


def gradients() -> None:
    sets = BEST_INSTRUCTIONS | (AVX2 if platform.machine() in ("x86_64", "AMD64") else {})
    for name, (simd, core) in sets.items():
        variables = {"OPENBLAS_NUM_THREADS": "1"} | ({"OPENBLAS_CORETYPE": core} if core else {})
        program, limits = replace(sindex, simd=simd), []
        shares: dict[int, list[float]] = {d: [] for d in (256, 512, 1024, 2048)}
        for _ in range(ROUNDS):
            limits.append(peer("sgemm_rate", variables))
            for d, of_d in shares.items():
                of_d.append(gradient_rate(program, d) / limits[-1])

        listed = ", ".join(f"{statistics.median(of_d):.0%} at d = {d}" for d, of_d in shares.items())
        print(f"gradients of 16 trials, {name}: {listed}; sgemm {statistics.median(limits) / 1e9:.0f} Gflop/s")


def lazy_sphere_bytes(d: int, delta: int, steps: int) -> float:
    """What steps on a lazy design must read, in f32: with k directions a side, 2k vectors of length n, and twice
    2k of length d."""
    return sum(4 * k * (2 * delta * d + 4 * d) for k in range(1, steps + 2))
