"""`sindex fit` on ordinary tables: intercepts, families, weights, outliers and learned links."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import PROGRAM
from scipy import optimize
from scipy.special import expit
from sklearn.datasets import load_diabetes

CASES = Path(__file__).parent / "cases"


def attempt(file, flags=""):
    """The JSON and the notes of a fit that may fail."""
    done = subprocess.run([PROGRAM, "--json", "fit", file, *flags.split()], capture_output=True, text=True)
    fit = json.loads(done.stdout)
    assert done.returncode == (fit["verdict"] == "failed")
    return fit, done.stderr


def table(name):
    values = pd.read_csv(CASES / name).to_numpy(float)
    return values[:, :-1], values[:, -1]


def r_squared(y, predicted):
    return 1 - np.mean((y - predicted) ** 2) / np.var(y)


def newton(x, y, family, weights=1):
    """A generalised linear model's estimates and standard errors."""
    theta = np.zeros(x.shape[1])
    for _ in range(60):
        mean = np.exp(x @ theta) if family == "poisson" else expit(x @ theta)
        variance = mean if family == "poisson" else mean * (1 - mean)
        information = x.T * (weights * variance) @ x
        theta += np.linalg.solve(information, x.T @ (weights * (y - mean)))
    return theta, np.sqrt(np.diag(np.linalg.inv(information)))


@pytest.mark.parametrize("name", ["two-groups.csv", "dummies.csv"])
def test_a_second_solution_is_shown(name):
    (x, y), (fit, _) = table(name), attempt(CASES / name)
    theta, second = np.array(fit["theta"]), np.array(fit["second_solution"]["theta"])
    assert fit["verdict"] == "failed" and "may not be unique" in fit["reason"]
    np.testing.assert_allclose((x @ second) ** 2, y, atol=1e-9)
    assert min(np.linalg.norm(second - theta), np.linalg.norm(second + theta)) > 1


@pytest.mark.parametrize(
    "name, flags, theta",
    [
        ("sine.csv", "--link sin(z)", [1.8, -1.92, 1.44]),
        ("off-centre.csv", "--intercept", [0.8, 0.6, -0.5]),
        ("large-softplus.csv", "--link softplus", [150, -100, 500]),
        ("hot-pixel.csv", "--robust", [9, 7, 5, 4, 2, 1]),
    ],
)
def test_theta_is_found(sindex, name, flags, theta):
    fit = sindex(f"fit {flags}", CASES / name)
    np.testing.assert_allclose(fit["theta"], theta, rtol=0.02)
    assert fit["held_out_r_squared"] > 0.99
    assert fit["intercept"] == (pytest.approx(-2.7, abs=0.05) if "--intercept" in flags else None)


def test_a_straight_link_is_least_squares_and_so_are_its_folds(sindex):
    x, y = table("positive-columns.csv")
    folds = np.unique(x, axis=0, return_inverse=True)[1] % 5
    x, predicted = np.c_[x, np.ones(len(y))], np.empty(len(y))
    for fold in range(5):
        predicted[folds == fold] = x[folds == fold] @ np.linalg.lstsq(x[folds != fold], y[folds != fold])[0]

    outside = sindex("fit --link z --offset", CASES / "positive-columns.csv")
    inside = sindex("fit --link linear --intercept", CASES / "positive-columns.csv")
    for fit, constant in ((outside, "offset"), (inside, "intercept")):
        np.testing.assert_allclose([*fit["theta"], fit[constant]], np.linalg.lstsq(x, y)[0], rtol=1e-6)
        assert fit["held_out_r_squared"] == pytest.approx(r_squared(y, predicted), abs=1e-7)
    assert inside["intercept_error"] == pytest.approx(outside["offset_error"])


def test_r_squared_is_that_of_the_theta_returned(sindex):
    (x, y), fit = table("unequal-arms.csv"), sindex("fit", CASES / "unequal-arms.csv")
    assert fit["r_squared"] == pytest.approx(r_squared(y, (x @ fit["theta"]) ** 2))
    assert f"R² is {fit['r_squared']:.4f}" in fit["reason"]

    # The rows were reweighted, so this is not the R² of least squares.
    unweighted = optimize.least_squares(lambda theta: (x @ theta) ** 2 - y, fit["theta"]).x
    assert fit["r_squared"] < r_squared(y, (x @ unweighted) ** 2) - 0.005


def test_sparse_counts_get_the_estimates_of_a_poisson_regression(sindex):
    fit = sindex("fit --link exp --family Poisson", CASES / "sparse-counts.csv")
    found = [fit["theta"], fit["standard_errors"]]
    np.testing.assert_allclose(found, newton(*table("sparse-counts.csv"), "poisson"), rtol=1e-6)
    np.testing.assert_allclose(found, [[0.838, -0.656, 0.344, -2.428], [0.067, 0.070, 0.063, 0.098]], atol=6e-4)


@pytest.mark.parametrize("seed", range(3))
def test_shares_with_their_trials_get_the_estimates_of_a_logistic_regression(sindex, seed):
    rng = np.random.default_rng(seed)
    x, trials = rng.normal([50, 0, 7], [10, 1, 0.1], (200, 3)), rng.integers(1, 2 + 9 * seed, 200)
    y = rng.binomial(trials, expit(x @ [0.1, -1, 3] - 26)) / trials
    pd.DataFrame(x, columns=list("abc")).assign(share=y, trials=trials).to_csv("shares.csv", index=False)

    fit = sindex("fit shares.csv --family binomial --intercept --weights TRIALS")
    found = [[*fit["theta"], fit["intercept"]], [*fit["standard_errors"], fit["intercept_error"]]]
    np.testing.assert_allclose(found, newton(np.c_[x, np.ones(200)], y, "binomial", trials), rtol=1e-6)
    assert (fit["link"], fit["columns"]) == ("logistic", list("abc"))


def test_photon_counts_get_a_stationary_point_of_the_poisson_likelihood(sindex):
    rng = np.random.default_rng(0)
    x, theta = rng.standard_normal((600, 8)), rng.standard_normal(8)
    y = rng.poisson((x @ theta) ** 2)
    np.savez("photons.npz", X=x, y=y)

    found = np.array(sindex("fit photons.npz --family poisson")["theta"])
    z = x @ found
    assert np.abs(x.T @ (y / z - z)).max() < 1e-3
    assert np.sum(y * np.log(z**2) - z**2) > np.sum(y * np.log((x @ theta) ** 2) - (x @ theta) ** 2)


def test_separation_is_named():
    fit, _ = attempt(CASES / "separated.csv", "--link logistic --family binomial --penalty none")
    assert "perfectly separated" in fit["reason"] and fit["standard_errors"] is None


@pytest.mark.parametrize("flags", ["", "--robust"])
def test_an_outlier_keeps_its_number_when_rows_above_it_are_dropped(sindex, flags):
    assert attempt(CASES / "hot-pixel.csv", flags)[0]["outliers"] == [8]

    frame = pd.read_csv(CASES / "hot-pixel.csv", dtype=float)
    frame.iloc[2, 0] = np.nan
    frame.to_csv("gaps.csv", index=False)
    fit, _ = attempt("gaps.csv", f"--drop-missing {flags}")
    assert fit["outliers"] == [8] and ("row 8" in fit["reason"]) == (not flags)


def test_weights_come_from_any_kind_of_file_and_stay_out_of_new_rows(sindex):
    rng = np.random.default_rng(0)
    x, w = rng.standard_normal((60, 2)), rng.uniform(0.1, 3, 60)
    y = x @ [2, -1] + rng.standard_normal(60) / np.sqrt(w)
    frame = pd.DataFrame({"w": w, "a": x[:, 0], "b": x[:, 1], "y": y})
    frame.to_csv("named.csv", index=False), frame.to_csv("bare.csv", index=False, header=False)
    frame.drop(columns="y").to_csv("x.csv", index=False), np.save("y.npy", y)
    np.savez("arrays.npz", X=x, labels=y, w=w)
    pd.concat([frame, frame[:1].assign(w=np.nan)]).to_csv("gaps.csv", index=False)

    expected = np.linalg.solve(x.T * w @ x, x.T @ (w * y))
    for data in ("named.csv", "x.csv y.npy", "arrays.npz", "gaps.csv --drop-missing", "named.csv --columns a,b"):
        np.testing.assert_allclose(sindex(f"fit {data} --weights w --link z")["theta"], expected, rtol=1e-7)
    for file in ("named.csv", "bare.csv"):
        predictions = sindex(f"fit {file} --weights 1 --link z --predict {file}")["predictions"]
        np.testing.assert_allclose(predictions, x @ expected, atol=1e-6)

    # Either the weights or the labels could be the column that is missing.
    np.savetxt("three.csv", frame.to_numpy()[:, 1:], delimiter=",")
    for file in ("named.csv", "bare.csv"):
        assert "3 columns" in sindex(f"fit {file} --weights 1 --link linear --predict three.csv", status=2)


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("--weights mass", "no column is named `mass`"),
        ("--weights y", "holds the labels"),
        ("--weights x1", "cannot be negative"),
        ("--family gamma", "gaussian, poisson or binomial"),
        ("--family poisson", "counts cannot be negative"),
        ("--family binomial", "takes 0 and 1"),
        ("--link auto --solver gd", "needs a known link"),
    ],
)
def test_a_model_that_cannot_be_is_refused(sindex, flags, cause):
    assert cause in sindex(f"fit {flags}", CASES / "sine.csv", status=2)


def test_a_text_column_is_named_with_the_flag_that_leaves_it_out(sindex):
    frame = pd.read_csv(CASES / "positive-columns.csv")
    frame.insert(1, "species", ["oak", "ash"] * 15)
    frame.to_csv("trees.csv", index=False)
    message = sindex("run --data trees.csv", status=2)
    assert "species" in message and "--columns girth,height" in message


def test_a_learned_link_is_reported_drawn_and_used(sindex):
    x, _ = table("sine.csv")
    fit = sindex("fit --link auto --out fit --predict", CASES / "sine.csv", CASES / "sine.csv")
    curve, z = pd.DataFrame(fit["link_curve"]), x @ fit["theta"]

    assert np.linalg.norm(fit["theta"] * x.std(axis=0)) == pytest.approx(1) and list(curve) == [
        "z",
        "value",
        "low",
        "high",
    ]
    assert ((curve.low < curve.value) & (curve.value < curve.high)).all()
    np.testing.assert_allclose(curve.z.iloc[[0, -1]], [z.min(), z.max()])
    np.testing.assert_allclose(fit["predictions"], np.interp(z, curve.z, curve.value), atol=0.01)
    np.testing.assert_allclose(fit["predictions"], np.sin(x @ [1.8, -1.92, 1.44]), atol=0.12)
    assert "95% band" in Path("fit/fit.svg").read_text()


def test_only_a_default_link_that_fits_badly_is_replaced_or_doubted(sindex):
    x = np.random.default_rng(0).standard_normal((300, 3))
    np.savez("steeper.npz", X=x, y=np.abs(x @ [1, 2, 3]) ** 2.3)
    assert attempt("steeper.npz")[0]["link"] == attempt(CASES / "sine.csv")[0]["link"] == "auto"
    assert attempt(CASES / "off-centre.csv", "--intercept")[0]["link"] == "quadratic"

    # Outcomes are not chosen for, so they get advice.
    np.savez("valley.npz", X=x, y=np.abs(x[:, 0]) > 1)
    assert "--link auto" in attempt("valley.npz", "--family binomial")[1]
    assert "--link auto" not in attempt("valley.npz", "--family binomial --link logistic")[1]


def test_the_diabetes_table_is_predicted_as_well_as_by_least_squares(sindex):
    """The data is that of Efron, Hastie, Johnstone and Tibshirani (2004), from scikit-learn."""
    x, y = load_diabetes(return_X_y=True, scaled=False)
    np.savez("diabetes.npz", X=x, y=y)
    assert sindex("fit diabetes.npz --link auto")["held_out_r_squared"] == pytest.approx(0.506, abs=0.02)
