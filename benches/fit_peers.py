"""The fitting commands as scripts in scikit-learn, SciPy and NumPy. Each takes its command's files and flags.

On a table a script does what a verdict needs: it fits all rows, and predicts five folds. On intensities it only solves.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import phase_peers
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.optimize import least_squares
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, RidgeCV
from sklearn.model_selection import KFold, cross_val_predict

Array = NDArray[Any]
MOST_STEPS = 1000
SPARSE_STEPS = 100
EXACT = 1e-7


def read(file: str) -> tuple[Array, Array]:
    frame = pd.read_csv(file)
    if "day" in frame:
        frame["day"] = pd.to_datetime(frame["day"]).astype(int)
    return pd.get_dummies(frame.drop(columns="y"), drop_first=True).to_numpy(float), frame["y"].to_numpy()


def validated(model: Any, file: str) -> tuple[Array, Array]:
    """The labels, and their held-out predictions."""
    x, y = read(file)
    model.fit(x, y)
    return y, cross_val_predict(model, x, y)


def boosted_trees(file: str, out: str = "", **_: Any) -> None:
    y, fitted = validated(HistGradientBoostingRegressor(), file)
    if not out:
        return
    pd.DataFrame({"y": y, "fitted": fitted}).to_csv(out)
    for number, points in enumerate([(fitted, y), (fitted, y - fitted), (np.sort(y - fitted),)]):
        figure = Figure()
        figure.subplots().plot(*points, ".")
        figure.savefig(f"{out}{number}.png", dpi=200)


def linear(file: str, **_: Any) -> None:
    validated(LinearRegression(), file)


def poisson(file: str, **_: Any) -> None:
    validated(PoissonRegressor(alpha=0, solver="newton-cholesky"), file)


def logistic(file: str) -> None:
    validated(LogisticRegression(C=np.inf, solver="newton-cholesky"), file)


def ridge(file: str, **_: Any) -> None:
    validated(RidgeCV(np.logspace(-3, 6, 40)), file)


def robust(file: str, **_: Any) -> None:
    def fit(x: Array, y: Array) -> None:
        def jacobian(theta: Array) -> Any:
            return np.exp(x @ theta)[:, None] * x

        least_squares(lambda theta: np.exp(x @ theta) - y, np.zeros(x.shape[1]), jacobian, loss="soft_l1", f_scale=0.3)

    columns, y = read(file)
    x = np.column_stack([columns, np.ones(len(y))])
    fit(x, y)
    for kept, _held in KFold().split(x):
        fit(x[kept], y[kept])


def intensities(file: str) -> tuple[Array, Array]:
    with np.load(file) as data:
        return data["X"], data["y"]


def projections(file: str) -> None:
    """Gerchberg and Saxton's, from the optimal spectral start."""
    x, y = intensities(file)
    inverse, amplitudes = np.linalg.pinv(x), np.sqrt(y)
    span = np.linalg.qr(x)[0]
    z = span @ np.linalg.eigh(span.conj().T * (1 - 1 / (y / y.mean()).clip(min=0.01)) @ span)[1][:, -1]
    for _ in range(MOST_STEPS):
        z = x @ (inverse @ (amplitudes * np.sign(z)))
        if np.linalg.norm(abs(z) - amplitudes) < EXACT * np.linalg.norm(amplitudes):
            break


def sparse_flow(file: str, **_: Any) -> None:
    """Amplitude flow with hard thresholding, which keeps twice as many entries until it fits."""
    x, y = intensities(file)
    amplitudes, strongest = np.sqrt(y), np.argsort(y @ x**2)
    for kept in 2 ** np.arange(6):
        theta, chosen = np.zeros(x.shape[1]), x[:, strongest[-kept:]]
        theta[strongest[-kept:]] = np.linalg.eigh(chosen.T * y @ chosen)[1][:, -1] * np.sqrt(y.mean())
        for _step in range(SPARSE_STEPS):
            z = x @ theta
            gaps = z - amplitudes * np.sign(z)
            if np.linalg.norm(gaps) < EXACT * np.linalg.norm(amplitudes):
                return
            theta -= gaps @ x / len(x)
            theta[np.argsort(abs(theta))[:-kept]] = 0


def picture(file: str, **_: Any) -> None:
    with np.load(file) as data:
        phase_peers.with_numpy(data["masks"], data["y"], data["theta_star"])


def predict(folder: str, file: str, out: str) -> None:
    """With the pointwise band of the link for limits."""
    fit = json.loads(Path(folder, "fit.json").read_text())
    z, curve = pd.read_csv(file)[fit["columns"]].to_numpy() @ fit["theta"], fit["link_curve"]
    pd.DataFrame({"z": z} | {key: np.interp(z, curve["z"], curve[key]) for key in ("value", "low", "high")}).to_csv(out)
