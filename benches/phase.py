"""Pictures from masks and an FFT, beside NumPy and deepinv."""

import importlib.util
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import ROOT, Timed, Timer, in_turns, race, sindex

# With 3, deepinv's solver needs several times as many steps.
MASKS_FOR_DEEPINV = 4


def saved_problem(folder: str, side: int, masks: int) -> str:
    """A ring with a phase ramp, under random phase masks."""
    rows, columns = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    picture = (0.1 + np.exp(-((8 * np.hypot(rows, columns) - 4) ** 2))) * np.exp(1j * (3 * rows * columns + rows))
    stack = np.exp(2j * np.pi * np.random.default_rng(0).random((masks, side, side)))

    file = str(Path(folder, f"{side}-{masks}.npz"))
    np.savez(file, masks=stack, y=abs(np.fft.fft2(stack * picture, norm="ortho")) ** 2, theta_star=picture)
    return file


def fitted(file: str) -> Timed:
    timed = sindex("fit", file, masks=file)
    assert timed.result["verdict"] == "recovered" and timed.result["relative_error"] < 1e-6
    return timed


def seconds(file: str) -> float:
    return fitted(file).seconds


def peer(name: str, file: str) -> float:
    return float(subprocess.check_output([sys.executable, ROOT / "benches/phase_peers.py", name, file]))


def picture() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = saved_problem(folder, 256, 3)
        race("256² under 3 masks", partial(seconds, file), {"NumPy": partial(peer, "numpy", file)}, 5)

        if importlib.util.find_spec("deepinv") is None:
            print("for one more peer, install deepinv in target/python; it brings PyTorch, of several GB")
            return
        file = saved_problem(folder, 256, MASKS_FOR_DEEPINV)
        peers: dict[str, Timer] = {"deepinv": partial(peer, "deepinv", file)}
        race(f"256² under {MASKS_FOR_DEEPINV} masks", partial(seconds, file), peers, 3)


def large_picture() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = [saved_problem(folder, side, 3) for side in (256, 1024)]
        gigabytes = fitted(files[1]).gigabytes
        small, large = in_turns([partial(seconds, file) for file in files], 2)
    print(f"1024² under 3 masks: {large:.3g} s and {gigabytes:.2f} GB; {large / small:.1f} times 256²", flush=True)
