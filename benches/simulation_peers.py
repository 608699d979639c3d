"""The simulating commands as a researcher's scripts, in NumPy, SciPy, pandas and Matplotlib.

Each takes its command's files and flags, and ignores the flags that it has built in.
"""

import json
import tomllib
from pathlib import Path
from typing import Any

import gain_peer
import numpy as np
import pandas as pd
from lazy_peers import sphere as lazy_sphere
from matplotlib.figure import Figure
from numpy.typing import NDArray
from peers import LEVEL, advance
from scipy import integrate, optimize, special, stats
from scipy.sparse.linalg import LinearOperator, eigsh

Array = NDArray[Any]
# Those of our own rules for the risk: along a path, and at its end.
PATH_POINTS, END_POINTS = 4096, 16384
rng = np.random.default_rng(0)


def weighted_gram(x: Array, weights: Array) -> Any:
    return LinearOperator((x.shape[1],) * 2, lambda v: (weights * (x @ v.ravel())) @ x / len(x), dtype=float)


def tanh_descent(x: Array, y: Array, theta: Array) -> Any:
    fitted = np.tanh(x @ theta)
    return ((y - fitted) * (1 - fitted**2)) @ x / len(x)


def neuron(steps: int, eta: float, d: int = 0, n: int = 0, record_every: int = 0, **flags: Any) -> Any:
    if "data" in flags:
        cells = pd.read_csv(flags["data"]).to_numpy()
        x, y = np.ascontiguousarray(cells[:, :-1]), cells[:, -1]
    else:
        x = rng.standard_t(5, (n, d)) if "inputs" in flags else rng.standard_normal((n, d))
        if "covariance" in flags:
            x /= np.sqrt(np.arange(1, d + 1))
        y = np.tanh(x[:, 0])

    theta = eigsh(weighted_gram(x, y * y), 1)[1][:, 0] if "init" in flags else np.full(x.shape[1], 1e-3)
    for step in range(steps + 1):
        if record_every and step % record_every == 0:
            fitted = np.tanh(x @ theta)
            slope = 1 - fitted**2
            eigsh(weighted_gram(x, slope * (slope - 2 * fitted * (fitted - y))), 1, which="SA", tol=1e-4)
        theta += eta * tanh_descent(x, y, theta)
    return theta


def flow(d: int, n: int, time: float, **_: Any) -> None:
    """From our start of length 1/d², and to our tolerance on its direction."""
    x = rng.standard_normal((n, d))
    y = np.tanh(x[:, 0])
    start = rng.standard_normal(d) / d**2.5
    integrate.solve_ivp(lambda _, theta: tanh_descent(x, y, theta), (0, time), start, rtol=1e-11, atol=1e-11 / d**2.5)


def infinite(rows: int, delta: int, steps: int, **_: Any) -> None:
    """Eight large runs, without the smaller ones that measure the bias."""
    for _repeat in range(8):
        lazy_sphere(rows // delta, delta, steps)


def network_gradient(x: Array, y: Array, weights: Array, readout: Array) -> Any:
    activations = np.tanh(x @ weights.T)
    return ((activations @ readout - y)[:, None] * readout * (1 - activations**2)).T @ x / len(x)


def network_risk(weights: Array, readout: Array, points: Array) -> float:
    return float(np.mean((np.tanh(points @ weights.T) @ readout - points[:, 0] * points[:, 1]) ** 2) / 2)


def network(d: int, delta: int, width: int, steps: int, eta: float, rule: str = "", **flags: Any) -> None:
    x = rng.standard_normal((delta * d, d))
    y = np.tanh(x[:, : flags["teacher_width"]]).sum(axis=1) if "teacher_width" in flags else x[:, 0] * x[:, 1]
    weights, readout = rng.standard_normal((width, d)) / np.sqrt(d), (-1.0) ** np.arange(width)
    points = rng.standard_normal((END_POINTS, d))

    mean, square, path = np.zeros_like(weights), np.zeros_like(weights), []
    for _ in range(steps):
        step = network_gradient(x, y, weights, readout)
        if rule == "adam":
            mean, square = 0.9 * mean + 0.1 * step, 0.999 * square + 0.001 * step**2
            step = mean / (np.sqrt(square) + 1e-8)
        elif rule == "muon":
            mean = 0.95 * mean + step
            left, _values, right = np.linalg.svd(step + 0.95 * mean, full_matrices=False)
            step = left @ right
        weights -= eta * step
        if "out" in flags:
            cosines = np.linalg.svd(np.linalg.qr(weights.T)[0][:2], compute_uv=False)
            risk = network_risk(weights, readout, points[:PATH_POINTS])
            path.append([*cosines**2, risk, *weights[:, :2].flat, *(weights @ weights.T).flat])

    network_risk(weights, readout, points)
    if path:
        save_path(np.array(path), Path(flags["out"]), np.cumsum([2, 1, 2 * width]))


def save_path(path: Array, folder: Path, ends_of_plots: Array) -> None:
    folder.mkdir()
    pd.DataFrame(path).to_csv(folder / "path.csv")
    for number, columns in enumerate(np.split(path, ends_of_plots, axis=1)):
        figure = Figure()
        figure.subplots().plot(columns)
        for suffix in ("png", "svg"):
            figure.savefig(folder / f"{number}.{suffix}", dpi=200)


def one_pass(d: int, n: int, batch: int, repeat: int, eta: float, **_: Any) -> None:
    weights = rng.standard_normal((1, d)) / np.sqrt(d)
    for _step in range(n // batch):
        x = rng.standard_normal((batch, d))
        for _repeat in range(repeat):
            weights -= eta * network_gradient(x, x[:, 0] * x[:, 1], weights, np.ones(1))


def clipped_problem(d: int, n: int) -> tuple[Array, Array]:
    x = rng.standard_normal((n, d))
    return x, np.square(x[:, 0]).clip(max=LEVEL)


def sample(d: int, n: int, out: str) -> None:
    np.savez(out, *clipped_problem(d, n))


def top_pairs(d: int, n: int) -> None:
    eigsh(weighted_gram(*clipped_problem(d, n)), 2, which="LA", tol=1e-8)


def all_eigenvalues(d: int, n: int, **_: Any) -> None:
    x, y = clipped_problem(d, n)
    rooted = x * np.sqrt(y)[:, None]
    np.linalg.eigh(rooted.T @ rooted)


def secular_equation(d: int, **_: Any) -> None:
    """The root of L(μ) = a + 1/μ, where L is the top eigenvalue of P + μ·q·qᵀ, beside A*'s own top pair."""
    x, y = clipped_problem(d, 10 * d)
    a_star = x.T * y @ x * (2 / len(x))
    a, q, p = a_star[0, 0], a_star[0, 1:], a_star[1:, 1:]

    def gap(log: float) -> Any:
        return np.linalg.eigvalsh(p + np.exp(log) * np.outer(q, q))[-1] - a - np.exp(-log)

    np.linalg.eigh(p + np.exp(optimize.brentq(gap, -20, 20)) * np.outer(q, q))
    np.linalg.eigh(a_star)


def growth(delta: float, steps: int, rows: int, trials: int) -> None:
    for seed in range(trials):
        gain_peer.gain(delta, steps, rows, seed)


def bbp(delta: str) -> None:
    """The equations of the top eigenvalue, on a Gauss rule up to the kink and an atom beyond."""
    nodes, widths = np.polynomial.legendre.leggauss(64)
    kink = np.sqrt(LEVEL)
    z, beyond = kink * nodes, 2 * stats.norm.sf(kink)
    y, mass = np.append(z * z, LEVEL), np.append(kink * widths * stats.norm.pdf(z), beyond)
    z_sq = np.append(z * z, 1 + 2 * kink * stats.norm.pdf(kink) / beyond)

    def top(delta: float) -> Any:
        def psi(at: float) -> Any:
            return at * (1 / delta + mass @ (y / (at - y)))

        edge = optimize.brentq(lambda at: 1 / delta - mass @ (y / (at - y)) ** 2, LEVEL + 1e-9, 1e3)
        return psi(optimize.brentq(lambda at: psi(max(at, edge)) - at * mass @ (y * z_sq / (at - y)), edge, 1e3))

    for value in np.arange(*map(float, delta.split(":"))):
        top(value)


def saad_solla(time: float, width: int = 2, readout: float = 1) -> None:
    """Averages over Sobol points, which serve any link as ours do. It is solved once, with no check of its rule."""
    normals = stats.qmc.MultivariateNormalQMC(np.zeros(2 + width), rng=0).random(8192).T
    z, labels = normals[:2], special.erf(normals[:2] / np.sqrt(2)).sum(axis=0)

    def velocity(_: float, state: Array) -> Any:
        m, s = state[: 2 * width].reshape(width, 2), state[2 * width :].reshape(width, width)
        values, vectors = np.linalg.eigh(s)
        outside = (vectors * np.sqrt(values.clip(min=0))) @ vectors.T @ normals[2:]
        fields = m @ z + outside
        misses = readout * special.erf(fields / np.sqrt(2)).sum(axis=0) - labels
        moves = -readout * misses * np.sqrt(2 / np.pi) * np.exp(-(fields**2) / 2)
        pull = moves @ outside.T
        return np.append(moves @ z.T, pull + pull.T + moves @ moves.T) / len(labels)

    start = np.append(0.01 * np.eye(2)[np.arange(width) % 2], np.eye(width))

    def has_learned(_: float, state: Array) -> float:
        return float(np.trace(state[2 * width :].reshape(width, width)) - 1e-13)

    vars(has_learned)["terminal"] = True
    integrate.solve_ivp(velocity, (0, time), start, rtol=1e-7, atol=1e-14, events=has_learned)


def sweep(file: str, out: str) -> None:
    grid = tomllib.loads(Path(file).read_text())
    trials = [
        (delta, neuron(grid["steps"], grid["eta"], grid["d"], delta * grid["d"])[0])
        for delta in grid["delta"]
        for _ in range(grid["trials"])
    ]
    pd.DataFrame(trials).to_csv(out)


def search(file: str, **_: Any) -> None:
    """As many trials, all at about the threshold."""
    grid = tomllib.loads(Path(file).read_text())
    for _trial in range(grid["trials"]):
        x, y = clipped_problem(grid["d"], 3 * grid["d"])
        theta = rng.standard_normal(grid["d"]) / np.sqrt(grid["d"])
        for _step in range(grid["steps"]):
            theta = advance(x, y, theta, figure=1)


def tables(file: str, out: str) -> None:
    """Means, their errors and medians, without our bounds."""
    lines = (line for part in Path(out).glob("parts/*.jsonl") for line in part.read_text().splitlines())
    trials = pd.DataFrame({"cell": record["cell"], **record["result"]} for record in map(json.loads, lines))
    trials.to_csv(Path(file).with_name("results.csv"))
    summary = trials.groupby("cell")[list(trials.select_dtypes(float))].agg(["mean", "sem", "median"])
    summary.to_csv(Path(file).with_name("summary.csv"))


def plot(folder: str, out: str) -> None:
    cells = pd.read_csv(Path(folder, "results.csv")).groupby("delta").overlap_sq.agg(["mean", "sem"])
    figure = Figure()
    figure.subplots().errorbar(cells.index, cells["mean"], cells["sem"])
    figure.savefig(out, dpi=200)
