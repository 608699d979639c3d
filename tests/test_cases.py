"""Small tables that are easy to get wrong. The right values are those of statsmodels and SciPy's `least_squares`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import sindex as package

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def fit(sindex):
    def call(name, flags=""):
        return sindex(f"fit {flags}", CASES / f"{name}.csv")

    return call


def failure(name, **options):
    fit = package.fit(CASES / f"{name}.csv", **options)
    assert fit.verdict == "failed"
    return fit


@pytest.mark.parametrize(
    ("name", "flags", "theta", "error"),
    [
        ("epidemic", "--link exp --family poisson", [0.19886], 0.00104),
        ("two-rates", "--link exp --intercept", [0.789524, -0.518909], None),
        ("small-decay", "--link exp", [-0.400548], 0.0048),
        ("rates", "--link exp --family poisson --weights years", [0.830489], 0.075),
        ("large-level", "--link linear", [0.444506], 0.044),
        ("dates", "--link linear --offset", [2.765119], 0.26),
        ("off-origin", "--link linear", [1.934583, -0.940407], None),
        ("frequencies", "--family binomial --weights count", [0.893275], 0.060),
        ("frequencies", "--family binomial --counts count", [0.893275], 0.060),
        ("weak-effect", "--family binomial", [-0.689406, 0.000755], 0.1865),
    ],
)
def test_a_regression_has_the_textbook_values(fit, name, flags, theta, error):
    found = fit(name, flags)
    assert (found["verdict"], found["stop"], found["outliers"]) == ("approximate", "converged", [])
    assert found["theta"] == pytest.approx(theta, abs=1e-6)
    assert error is None or found["standard_errors"][0] == pytest.approx(error, rel=0.02)


def test_a_straight_link_has_one_constant_unless_told_otherwise(fit):
    inside, outside = fit("dates", "--link linear"), fit("dates", "--link linear --offset")
    assert (inside["offset"], outside["intercept"]) == (None, None)
    assert (inside["intercept"], inside["intercept_error"]) == (outside["offset"], outside["offset_error"])

    table = pd.read_csv(CASES / "column-t.csv")
    origin = fit("column-t", "--link linear --intercept=false")
    assert origin["intercept"] is None
    assert origin["theta"] == pytest.approx(np.linalg.lstsq(table[["t", "x"]], table.y)[0])


def test_a_table_without_flags_gets_a_learned_link(fit):
    found = fit("off-origin")
    assert (found["link"], found["verdict"]) == ("auto", "approximate") and "learned" in found["link_choice"]
    assert found["theta"][0] > 0 and found["theta"][1] / found["theta"][0] == pytest.approx(-0.486, abs=0.02)

    table = pd.read_csv(CASES / "off-origin.csv")
    estimator = package.SingleIndexRegressor().fit(table[["age", "bmi"]], table.y)
    assert estimator.coef_ == pytest.approx(found["theta"])


def test_a_column_in_small_units_is_judged_by_its_effect(fit):
    found = fit("unlike-units", "--link auto")
    temp, conc = found["p_values"]
    assert temp < 1e-20 and conc > 0.05
    deviations = pd.read_csv(CASES / "unlike-units.csv")[["temp", "conc"]].std(ddof=0)
    assert np.linalg.norm(found["theta"] * deviations) == pytest.approx(1)


def test_a_weak_effect_passes_under_a_learned_link_too(fit):
    assert fit("weak-effect", "--family binomial --link auto")["verdict"] == "approximate"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["copies", "subjects"])
@pytest.mark.parametrize("link", [None, "auto", "linear"])
def test_repeated_noise_fails(name, link):
    fit = failure(name, link=link)
    assert fit.held_out_r_squared < 0 and fit.p_values.min() > 0.005


@pytest.mark.filterwarnings("ignore")
def test_separation_is_named_under_a_learned_link():
    for link in (None, "auto", "exp"):
        assert "separated" in failure("empty-group", family="poisson", link=link, penalty="none").reason

    X, y = load_breast_cancer(return_X_y=True)
    separable, overlapping = (package.fit(X[:, :d], y, link="auto", family="binomial") for d in (30, 10))
    assert separable.penalty == "ridge" and "separates" in separable.reason and separable.held_out_r_squared > 0.88
    assert "separated" in package.fit(X, y, link="auto", family="binomial", penalty="none").reason
    assert overlapping.verdict == "approximate" and overlapping.held_out_r_squared > 0.75


def test_a_mistyped_row_is_named_and_bends_nothing(fit):
    found = fit("mistyped-x", "--link auto")
    assert found["outliers"] == [8] and "row 8" in found["reason"]
    assert np.abs(found["link_curve"]["value"]).max() < 1.3


def test_a_curve_stays_near_its_labels_and_a_line_goes_on():
    x = np.linspace(0, 1, 100)[:, None]
    noise = np.random.default_rng(0).normal(0, 0.01, 100)
    curve, line = (package.fit(x, y + noise, link="auto") for y in (x[:, 0] ** 2, x[:, 0]))
    assert curve.predict([[1.05], [100]]) == pytest.approx([1.1, 1.25], abs=0.05)
    assert line.predict([[100]]) == pytest.approx(100, rel=0.02)
