"""Intercepts, families, weights and learned links, from Python."""

import pickle

import numpy as np
import pandas as pd
import pytest

import sindex
from sindex import Link, SingleIndexRegressor

RNG = np.random.default_rng(0)
X = RNG.normal(3, 1, (200, 3))
Z = X @ [0.8, -0.6, 0.3] - 1.5
NOISE = RNG.standard_normal(200)
WEIGHTS = RNG.uniform(0.2, 2, 200)


@pytest.mark.parametrize(
    "y, model",
    [
        (np.sin(2 * Z) + 0.1 * NOISE, {"link": "auto"}),
        (RNG.poisson(np.exp(Z)), {"link": "auto", "family": "poisson"}),
        (Z + NOISE > 0, {"family": "binomial", "intercept": True}),
        (Z**2 + 2 + 0.1 * NOISE, {"intercept": True, "offset": True, "robust": True}),
        (
            np.tanh(Z) + 0.1 * NOISE,
            {"link": Link(np.tanh, lambda z: np.cosh(z.clip(-99, 99)) ** -2), "intercept": True},
        ),
    ],
)
def test_a_pickled_fit_predicts_what_the_program_does(tmp_path, y, model):
    np.save(tmp_path / "new.npy", 1.5 * X[:20])
    fit = sindex.fit(X, y, predict=tmp_path / "new.npy", **model)
    assert fit.verdict == "approximate" and fit.held_out_r_squared > 0.2
    np.testing.assert_allclose(pickle.loads(pickle.dumps(fit)).predict(1.5 * X[:20]), fit.predictions, rtol=1e-12)


def test_weights_are_numbers_or_a_name():
    y = Z + NOISE
    frame = pd.DataFrame(X, columns=list("abc")).assign(w=WEIGHTS, y=y)
    ones = np.c_[X, np.ones(200)]
    expected = np.linalg.solve(ones.T * WEIGHTS @ ones, ones.T @ (WEIGHTS * y))

    model = {"link": "linear", "intercept": True}
    for fit in (
        sindex.fit(X, y, weights=WEIGHTS, **model),
        sindex.fit(X, y, sample_weight=list(WEIGHTS), **model),
        sindex.fit(frame, weights="w", **model),
        sindex.fit({"X": X, "y": y, "w": WEIGHTS}, weights="w", **model),
    ):
        np.testing.assert_allclose([*fit.theta, fit.intercept], expected, rtol=1e-6)

    regressor = SingleIndexRegressor(**model).fit(X, y, sample_weight=WEIGHTS)
    np.testing.assert_allclose([*regressor.coef_, regressor.intercept_], expected, rtol=1e-6)


@pytest.mark.parametrize(
    "keywords, cause",
    [
        ({"weights": WEIGHTS[1:]}, "199 values"),
        ({"weights": "w"}, "no column `w`"),
        ({"counts": WEIGHTS, "sample_weight": WEIGHTS}, "give one of them"),
        ({"weights": WEIGHTS * np.nan}, "row 1"),
        ({"family": "gamma"}, "no family"),
    ],
)
def test_bad_weights_and_families_are_refused(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        sindex.fit(X, Z, **keywords)


def test_advice_names_the_keyword():
    assert 'link="auto"' in " ".join(sindex.fit(X, np.sin(2 * Z), intercept=False).notes)


def test_a_fit_that_was_pickled_without_the_later_fields_still_predicts():
    regressor = SingleIndexRegressor().fit(X, (X @ [1, 2, 3]) ** 2)
    for name in ("intercept", "family", "robust"):
        del vars(regressor)[name], vars(regressor.result_)[name]
    del vars(regressor.result_)["spline"]

    restored = pickle.loads(pickle.dumps(regressor))
    assert restored.predict([[1, 1, 1]]) == pytest.approx(36) and restored.get_params()["intercept"] is False


def test_a_damaged_spline_is_refused():
    fit = sindex.fit(X, Z**2, link="auto")
    fit.spline["coefficients"] = [1.0]
    with pytest.raises(ValueError, match="four finite coefficients"):
        fit.predict(X)
