"""Each command as users call it, at one size and at ten times the work. A time that grows more is a fault."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from timing import sindex

GROWTH = 10
LIMIT_SECONDS = 40
NETWORK = "run --link z1*z2 --student tanh --d 64 --eta 0.01"

# The words of a command for a scale of 1 or GROWTH. It may first write its inputs into the folder.
Job = Callable[[int, Path], str]


def table(scale: int, folder: Path, columns: int = 20) -> Path:
    rng, file = np.random.default_rng(0), folder / "table.csv"
    x = rng.standard_normal((1000 * scale, columns))
    y = np.exp(x.mean(axis=1)) + 0.1 * rng.standard_normal(len(x))
    names = ",".join([*(f"c{column}" for column in range(columns)), "y"])
    np.savetxt(file, np.column_stack([x, y]), "%.6g", ",", header=names, comments="")
    return file


def intensities(n: int, d: int, nonzeros: int, folder: Path) -> Path:
    rng, file = np.random.default_rng(0), folder / "complex.npz"
    x = rng.standard_normal((n, d)) + 1j * rng.standard_normal((n, d))
    np.savez(file, X=x, y=abs(x[:, :nonzeros] @ rng.standard_normal(nonzeros)) ** 2)
    return file


def saved_fit(scale: int, folder: Path) -> str:
    sindex("fit", str(table(1, folder)), out=folder / "fit")
    return f"predict {folder}/fit {table(10 * scale, folder)}"


def sweep(scale: int, folder: Path) -> str:
    (folder / "grid.toml").write_text(f"d = 8\ndelta = [2, 4, 6, 8]\nsteps = 1\ntrials = {2500 * scale}\n")
    return f"sweep {folder}/grid.toml --out {folder}/sweep"


def plot(scale: int, folder: Path) -> str:
    sindex(*sweep(scale, folder).split())
    return f"plot {folder}/sweep"


JOBS: dict[str, Job] = {
    "run, a recorded path": lambda s, f: (
        f"{NETWORK} --delta 4 --width 4 --steps {1000 * s} --record-every 1 --out {f}/o"
    ),
    "run, width under descent": lambda s, _: f"{NETWORK} --delta 4 --width {25 * s} --steps 100",
    "run, width under Muon": lambda s, _: f"{NETWORK} --delta 4 --width {25 * s} --rule muon --steps 100",
    "run, batch and rows of SGD": lambda s, _: f"{NETWORK} --method sgd --repeat 2 --n {10**5 * s} --batch {1000 * s}",
    "sample": lambda s, f: f"sample --d 100 --n {10**4 * s} --out {f}/sample.npz",
    "spectrum": lambda s, _: f"spectrum --d {10**4 * s} --delta 4",
    "theory, a late time": lambda s, _: f"theory saad-solla --time {10**5 * s}",
    "theory, width": lambda s, _: f"theory saad-solla --time 10 --width {3 * s}",
    "sweep, trials": sweep,
    "plot, trials": plot,
    "fit, rows": lambda s, f: f"fit {table(s, f)}",
    "fit, rows and report": lambda s, f: f"fit {table(s, f)} --out {f}/fit",
    "fit, columns": lambda s, f: f"fit {table(3, f, 26 * s)} --link auto",
    "fit, robust": lambda s, f: f"fit {table(s, f)} --link exp --robust",
    "fit, ridge": lambda s, f: f"fit {table(s, f)} --penalty ridge",
    "complex fit, rows": lambda s, f: f"fit {intensities(600 * s, 100, 100, f)}",
    "complex fit, too many columns": lambda s, f: f"fit {intensities(100, 300 * s, 300, f)}",
    "complex fit, sparse": lambda s, f: f"fit {intensities(300, 300 * s, 4, f)} --penalty sparse",
    "predict": saved_fit,
}


def seconds(job: Job, scale: int) -> float:
    """Infinite past the limit. A fit may fail, but no command may be refused."""
    with tempfile.TemporaryDirectory() as folder:
        command = sindex.command(*job(scale, Path(folder)).split())
        began = time.perf_counter()
        try:
            ended = subprocess.run(command, capture_output=True, text=True, timeout=LIMIT_SECONDS, check=False)
        except subprocess.TimeoutExpired:
            return np.inf
        if ended.returncode not in (0, 1):
            raise RuntimeError(ended.stderr)
        return time.perf_counter() - began


def growth() -> None:
    for name, job in JOBS.items():
        small, large = (seconds(job, scale) for scale in (1, GROWTH))
        print(f"{name:32}{small:7.2f} s{large:7.2f} s{large / small:6.1f} times", flush=True)
