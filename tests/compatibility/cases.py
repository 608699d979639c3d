"""Small requests that between them use every setting, listed value and alias, and bring out every key and column.

The records of earlier releases rest on these, so add cases and never change or remove one.
"""

from pathlib import Path
from typing import Any

import numpy as np

Settings = dict[str, Any]

SMALL: Settings = {"d": 8, "steps": 3}
LINKS = ["quadratic", "hard:8", "smooth:8", "abs", "relu", "tanh", "hermite:3", "z", "min(z^2, 8)", "Hard:8"]
FUNCTIONS = "abs ceil cos exp floor ln log log2 log10 relu sign sin sqrt tanh".split()
STARTS = ["random", "overlap:0.5", "overlap_sq:0.5", "overlap-sq:0.5", "spectral", "optimal-spectral"]

# Each is given as flags, as a sweep file's keys, and as Python's keywords.
TRAININGS: list[Settings] = [
    SMALL | {"noise": 0.1, "delta": 4, "trials": 2, "seed": 1, "block": 2, "student": "smooth:8", "record_every": 1},
    SMALL | {"n": 40, "eta": "0.1/M^2 + 0*d*n*delta", "init_radius": "d^-2", "stop_overlap": 0.9, "success": 0.5},
    SMALL | {"eta": "+".join([*(f"0*{name}(2)" for name in FUNCTIONS), "min(0.01, max(1, 2))"])},
    SMALL | {"design": "lazy", "memory": 1},
    SMALL | {"method": "flow", "time": 0.1, "link": "smooth:8", "record_every": 1},
    {"d": 8, "method": "sgd", "batch": 2, "passes": 2},
    {"d": 8, "method": "sgd", "engine": "chain", "design": "fresh"},
    SMALL | {"engine": "krylov", "link": "quadratic", "loss": "correlation"},
    SMALL | {"loss": "amplitude", "link": "quadratic"},
    SMALL | {"loss": "Squared", "method": "GD"},
    {"data": "problem.npz", "init": "file", "steps": 3},
    {"data": "x.npy", "labels": "y.npy", "steps": 3},
    {"data": "table.csv", "target": "y", "steps": 3},
    *(SMALL | {"link": link, "eta": 0.001} for link in LINKS),
    *(SMALL | {"init": start} for start in [*STARTS, "optimal_spectral"]),
    *(SMALL | {"engine": engine} for engine in ["auto", "plain", "batched", "subspace"]),
    *(SMALL | {"design": design} for design in ["auto", "stored"]),
    *(SMALL | {"precision": precision} for precision in ["f64", "f32"]),
    *(SMALL | {"geometry": geometry} for geometry in ["euclidean", "sphere"]),
    *(SMALL | {"stop": rule} for rule in ["never", "converged", "settled"]),
]
SAMPLES: list[Settings] = [
    {"link": "abs", "noise": 0.1, "d": 4, "delta": 3, "seed": 1, "block": 2, "precision": "f32"},
    {"d": 4, "n": 9},
]
MATRICES = ["a-star", "a-theta", "b-theta", "hessian", "gram", "b_theta"]
SOLVERS = ["auto", "gd", "spectral", "optimal-spectral", "amplitude-flow", "amplitude_flow", "raf"]

# Every parameter of each table, with one value.
THEORY: dict[str, Settings] = {
    "link": {"link": "hard:8", "z": 1},
    "constants": {"link": "hard:8", "noise": 0},
    "bbp": {"link": "hard:8", "delta": 4, "noise": 0},
    "density": {"link": "hard:8", "delta": 4, "eigenvalue": 1},
    "threshold": {"link": "hard:8", "noise": 0},
    "best-truncation": {"link": "hard"},
    "optimal-spectral": {"link": "quadratic", "delta": 4, "noise": 0},
    "population": {"link": "hard:8", "student": "hard:4", "norm": 1, "angle": 1, "noise": 0},
    "descent": {"link": "hard:8", "student": "hard:4", "norm": 1, "angle": 1, "eta": 0.01, "steps": 1, "noise": 0},
    "phases": {"link": "hard:8", "d": 400, "delta": 10, "eta": 0.001, "init_radius": "d^-15"},
    "amp": {"link": "quadratic", "delta": 2},
}

# A valid value for each flag for which 1 is none.
FLAG_VALUES = {
    "--claim": "eq-b.2",
    "--design": "stored",
    "--engine": "plain",
    "--format": "svg",
    "--geometry": "sphere",
    "--group": "d",
    "--init": "random",
    "--link": "abs",
    "--loss": "squared",
    "--matrix": "gram",
    "--method": "gd",
    "--precision": "f32",
    "--shard": "0/2",
    "--solver": "gd",
    "--stop": "never",
    "--student": "abs",
    "--threshold": "overlap_sq=0.25",
    "--tolerance": "1e-6",
    "--x": "delta",
    "--y": "norm",
}
# Accepted with a value, though the help does not list them.
HIDDEN_FLAGS = {"sample": ["--data", "--design", "--labels", "--memory", "--target", "--trials"]}

GRID = """
loss = "correlation"
d = [8, 12]
delta = [1, 8]
trials = 2
steps = 20
record_every = 10
[quick]
trials = 1
[full]
trials = 3
[[series]]
label = "tuned"
eta = [0.05, 0.1]
best_of = "eta"
"""


def write_inputs(folder: Path) -> None:
    rng = np.random.default_rng(0)
    x, teacher = rng.normal(size=(60, 3)), np.array([0.6, 0.0, 0.8])
    y = (x @ teacher) ** 2
    np.savez(folder / "problem.npz", X=x, y=y, theta_star=teacher, theta0=x[0])
    np.savez(folder / "saturated.npz", X=x, y=np.minimum(y, 2) + 1 + 0.01 * rng.normal(size=len(y)))
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", y)
    np.savetxt(folder / "table.csv", np.column_stack([x, y]), delimiter=",", header="a,b,c,y", comments="")
    (folder / "grid.toml").write_text(GRID)
