"""The rows of a transmission matrix, beside Gerchberg–Saxton batched in NumPy."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from timing import ROOT, SLOWING_VARIABLES, sindex
from transmission_peer import errors

ROWS = 1528
PHOTONS = 200
READ_NOISE = 3
ROUNDS = 3
# The kind of the patterns, their number and their pixels.
PROBLEMS = [("phases", 512, 64), ("phases", 768, 128), ("signs", 512, 64), ("0/1", 512, 64)]


def drawn(kind: str, n: int, d: int) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    bits = rng.integers(0, 2, (n, d)).astype(float)
    patterns = {"phases": np.exp(2j * np.pi * rng.random((n, d))), "signs": 2 * bits - 1, "0/1": bits}[kind]
    matrix = rng.standard_normal((ROWS, d, 2)).view(complex)[..., 0]
    matrix *= np.sqrt(PHOTONS / np.mean(abs(patterns @ matrix.T) ** 2))
    counts = rng.poisson(abs(patterns @ matrix.T) ** 2) + READ_NOISE * rng.standard_normal((n, ROWS))
    return {"X": patterns, "y": counts, "matrix": matrix}


def matrix() -> None:
    environment = {key: value for key, value in os.environ.items() if key not in SLOWING_VARIABLES}
    for kind, n, d in PROBLEMS:
        with tempfile.TemporaryDirectory() as folder:
            file, arrays = str(Path(folder, "speckles.npz")), drawn(kind, n, d)
            np.savez(file, **arrays)
            peer = [sys.executable, str(ROOT / "benches/transmission_peer.py"), file]
            fits, peers = [], []
            for _ in range(ROUNDS):
                fits.append(sindex("fit", file, "--complex"))
                peers.append(json.loads(subprocess.check_output(peer, env=environment)))

        fit, seconds = fits[0].result, statistics.median(timed.seconds for timed in fits)
        found = np.array(fit["theta"]) + 1j * np.array(fit["theta_imag"])
        error = np.median(errors(found, arrays["matrix"], kind != "phases"))
        verdicts = Counter(row["verdict"] for row in fit["fits"])
        print(f"{ROWS} rows from {n} patterns of {d} {kind}: {seconds:.2f} s, error {error:.3f}, {dict(verdicts)}")
        for precision, (_, its_error) in peers[0].items():
            other = statistics.median(timed[precision][0] for timed in peers)
            print(f"  {other / seconds:.1f}× NumPy in {precision} precision ({other:.2f} s, error {its_error:.3f})")
