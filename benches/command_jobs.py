"""The rows of the table of commands. Each is a call at a scale of 1 or 10, and the name of its peer."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from phase import saved_problem
from timing import sindex


class Call(NamedTuple):
    command: str
    files: list[str]
    settings: dict[str, Any]


class Job(NamedTuple):
    name: str
    grows: str
    # A function of `command_peers.py`.
    peer: str
    # Of a scale, and of a folder for its inputs.
    call: Callable[[int, Path], Call]


def call(command: str, *files: Path | str, **settings: Any) -> Call:
    return Call(command, list(map(str, files)), settings)


def network(**settings: Any) -> Call:
    base = {"link": "z1*z2", "student": "tanh", "readout": "alternating", "d": 64, "eta": 0.01, "stop": "never"}
    return call("run", **base | settings)


def neuron(**settings: Any) -> Call:
    base = {"link": "tanh", "d": 200, "eta": 0.1, "steps": 300, "stop": "never"}
    return call("run", **base | settings)


def table(folder: Path, rows: int, columns: int = 20, labels: str = "numbers", has_words: bool = False) -> Path:
    rng, file = np.random.default_rng(0), folder / "table.csv"
    frame = pd.DataFrame(rng.standard_normal((rows, columns))).add_prefix("c")
    mean = np.exp(frame.sum(axis=1) / np.sqrt(4 * columns))
    if has_words:
        frame["site"] = rng.choice(["north", "south", "east", "west"], rows)
        frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1000, rows), "D")
    frame["y"] = {
        "numbers": mean + 0.1 * rng.standard_normal(rows),
        "counts": rng.poisson(mean),
        "outcomes": (rng.random(rows) < mean / (1 + mean)).astype(int),
    }[labels]
    frame.to_csv(file, index=False, float_format="%.6g")
    return file


def intensities(folder: Path, n: int, d: int, nonzeros: int | None = None, kind: type = complex) -> Path:
    rng, file = np.random.default_rng(0), folder / "intensities.npz"
    x: NDArray[Any] = rng.standard_normal((n, 2 * d)).view(kind)[:, :d]
    np.savez(file, X=x, y=abs(x[:, :nonzeros] @ rng.standard_normal(nonzeros or d)) ** 2)
    return file


def picture(scale: int, folder: Path) -> Call:
    file = saved_problem(str(folder), round(50 * scale**0.5), 4)
    return call("fit", file, masks=file)


def prediction(scale: int, folder: Path) -> Call:
    sindex("fit", str(table(folder, 1000)), out=folder / "fit")
    return call("predict", folder / "fit", table(folder, 20_000 * scale), out="predicted")


def grid(folder: Path, trials: int, d: int = 8, steps: int = 1) -> Path:
    file = folder / "grid.toml"
    settings = f"link = 'tanh'\neta = 0.1\nstop = 'never'\nd = {d}\nsteps = {steps}\n"
    file.write_text(f"{settings}delta = [2, 4, 6, 8]\ntrials = {trials // 4}\n")
    return file


def swept(folder: Path, trials: int) -> Path:
    sindex("sweep", str(grid(folder, trials)), out=folder / "grid")
    return folder / "grid"


def tables(scale: int, folder: Path) -> Call:
    """The sweep is done, so only its tables are left to write. An absolute `out` stays as it is."""
    return call("sweep", folder / "grid.toml", out=str(swept(folder, 10**5 * scale)))


def search(scale: int, folder: Path) -> Call:
    file = folder / "search.toml"
    settings = "loss = 'correlation'\nd = 100\nsteps = 200\nstop = 'never'\nsuccess = 0.5\n"
    file.write_text(f"{settings}delta = [1, 12]\nfind = 'delta'\nwithin = 0.02\ntrials = {100 * scale}\n")
    return call("sweep", file, out="search")


SIMULATIONS = [
    Job("run", "1000 rows", "neuron", lambda s, _: neuron(n=1000 * s)),
    Job(
        "run --data",
        "1000 rows",
        "neuron",
        lambda s, f: call("run", link="tanh", eta=0.1, steps=300, stop="never", data=str(table(f, 1000 * s, 200))),
    ),
    Job("run --init spectral", "1000 rows", "neuron", lambda s, _: neuron(n=1000 * s, link="hard:8", init="spectral")),
    Job("run --covariance", "1000 rows", "neuron", lambda s, _: neuron(n=1000 * s, covariance="power:1")),
    Job("run --inputs", "1000 rows", "neuron", lambda s, _: neuron(n=1000 * s, inputs="student:5")),
    Job(
        "run --observe hessian",
        "1000 rows",
        "neuron",
        lambda s, _: neuron(n=1000 * s, observe="hessian", record_every=30),
    ),
    Job(
        "run --method flow",
        "1000 rows",
        "flow",
        lambda s, _: call("run", link="tanh", d=200, n=1000 * s, method="flow", time=30, stop="never"),
    ),
    Job(
        "run --d inf",
        "10⁴ rows",
        "infinite",
        lambda s, _: call("run", d="inf", rows=10**4 * s, delta=4, loss="correlation", init="overlap:0.2", steps=50),
    ),
    Job(
        "run --out",
        "1000 steps",
        "network",
        lambda s, _: network(delta=4, width=4, steps=1000 * s, record_every=1, out="run"),
    ),
    Job("run --width", "25 neurons", "network", lambda s, _: network(delta=4, width=25 * s, steps=100)),
    Job(
        "run --rule adam", "25 neurons", "network", lambda s, _: network(delta=4, width=25 * s, steps=100, rule="adam")
    ),
    Job(
        "run --rule muon",
        "25 neurons",
        "network",
        lambda s, _: network(d=256, delta=4, width=25 * s, steps=100, rule="muon"),
    ),
    Job(
        "run --teacher-width",
        "10 directions",
        "network",
        lambda s, _: network(link="tanh", teacher_width=10 * s, d=128, delta=8, width=32, steps=100),
    ),
    Job(
        "run --repeat",
        "batch 1000",
        "one_pass",
        lambda s, _: network(method="sgd", repeat=2, n=10**5 * s, batch=1000 * s),
    ),
    Job("sample", "10⁴ rows", "sample", lambda s, _: call("sample", d=100, n=10**4 * s, out="sample.npz")),
    Job("spectrum", "1000 rows", "top_pairs", lambda s, _: call("spectrum", d=500, n=1000 * s)),
    Job("spectrum --all", "d = 150", "all_eigenvalues", lambda s, _: call("spectrum", d=150 * s, n=3000, all=True)),
    Job("growth", "10⁴ rows", "growth", lambda s, _: call("growth", delta=6, steps=32, rows=10**4 * s, trials=8)),
    Job("check", "d = 60", "secular_equation", lambda s, _: call("check", claim="eq-a.5", d=60 * s, quick=True)),
    Job("theory bbp", "100 δ", "bbp", lambda s, _: call("theory bbp", delta=f"2:11.99:{0.1 / s}")),
    Job("theory saad-solla --time", "10⁵", "saad_solla", lambda s, _: call("theory saad-solla", time=10**5 * s)),
    Job(
        "theory saad-solla --width",
        "3 neurons",
        "saad_solla",
        lambda s, _: call("theory saad-solla", time=10, width=3 * s, readout=1 / s),
    ),
    Job("sweep", "100 trials", "sweep", lambda s, f: call("sweep", grid(f, 100 * s, 100, 100), out="sweep")),
    Job("sweep, with find", "100 trials", "search", search),
    Job("sweep, its tables", "10⁵ trials", "tables", tables),
    Job("plot", "10⁴ trials", "plot", lambda s, f: call("plot", swept(f, 10**4 * s), out="plot.png")),
]

FITS = [
    Job("fit", "2000 rows", "boosted_trees", lambda s, f: call("fit", table(f, 2000 * s))),
    Job("fit --out", "2000 rows", "boosted_trees", lambda s, f: call("fit", table(f, 2000 * s), out="fit")),
    Job("fit, with words", "2000 rows", "boosted_trees", lambda s, f: call("fit", table(f, 2000 * s, has_words=True))),
    Job(
        "fit --link auto", "26 columns", "boosted_trees", lambda s, f: call("fit", table(f, 3000, 26 * s), link="auto")
    ),
    Job("fit --link linear", "10⁴ rows", "linear", lambda s, f: call("fit", table(f, 10**4 * s), link="linear")),
    Job(
        "fit --family poisson",
        "10⁴ rows",
        "poisson",
        lambda s, f: call("fit", table(f, 10**4 * s, labels="counts"), link="exp", family="poisson"),
    ),
    Job(
        "fit --family binomial",
        "10⁴ rows",
        "logistic",
        lambda s, f: call("fit", table(f, 10**4 * s, labels="outcomes")),
    ),
    Job("fit --robust", "2000 rows", "robust", lambda s, f: call("fit", table(f, 2000 * s), link="exp", robust=True)),
    Job(
        "fit --penalty ridge",
        "300 columns",
        "ridge",
        lambda s, f: call("fit", table(f, 300, 300 * s), link="linear", penalty="ridge"),
    ),
    Job(
        "fit --penalty sparse",
        "300 columns",
        "sparse_flow",
        lambda s, f: call("fit", intensities(f, 400, 300 * s, 4, float), link="quadratic", penalty="sparse"),
    ),
    Job("fit, complex", "600 rows", "projections", lambda s, f: call("fit", intensities(f, 600 * s, 100))),
    Job("fit, complex and wide", "300 columns", "projections", lambda s, f: call("fit", intensities(f, 100, 300 * s))),
    Job("fit --masks", "50² pixels", "picture", picture),
    Job("predict", "2·10⁴ rows", "predict", prediction),
]

JOBS = SIMULATIONS + FITS
