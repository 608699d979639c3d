"""Data frames with words, categories and dates give what their files give, and a fit can be opened again."""

import pickle

import numpy as np
import pandas as pd
import pytest

import sindex as package

pytestmark = pytest.mark.filterwarnings("ignore::sindex.Note")


def patients(rows=150, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "name": [f"p{number}" for number in range(rows)],
            "ward": pd.Categorical(rng.choice([3, 10, 7], rows)),
            "smokes": rng.random(rows) < 0.3,
            "sex": rng.choice(["F", "M"], rows),
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9000, rows), "h"),
            "age": rng.uniform(20, 80, rows),
        }
    )
    odds = (frame.age - 50) / 8 + 1.5 * frame.smokes - (frame.ward == 7)
    return frame.assign(ill=np.where(rng.logistic(size=rows) < odds, "yes", "no"))


def test_a_frame_is_fitted_as_its_file_is(sindex):
    frame = patients()
    frame.to_csv("table.csv", index=False)
    expected = sindex("fit table.csv --target ill --categorical ward --predict table.csv")

    for fit in [
        package.fit(frame, target="ill", predict=frame),
        package.fit(frame.drop(columns="ill"), frame.ill, predict=frame),
    ]:
        assert fit.columns == expected["columns"] == ["ward=7", "ward=10", "smokes", "sex=M", "seen", "age"]
        assert fit.family == "binomial"
        for key in ("theta", "predictions", "low", "high"):
            np.testing.assert_allclose(fit[key], expected[key], rtol=1e-7)


def test_a_fit_is_loaded_pickled_and_applied_to_frames_and_files(sindex):
    fit, new = package.fit(patients(), target="ill", out="fit"), patients(9, seed=1)
    new.to_csv("new.csv", index=False)
    expected = sindex("predict fit new.csv")

    for model in [fit, package.load("fit"), package.load("fit/fit.json"), pickle.loads(pickle.dumps(fit))]:
        np.testing.assert_allclose(model.predict(new[new.columns[::-1]]), expected["predictions"])
        table = package.predict(model, new).to_pandas()
        assert list(table["name"]) == list(new["name"])
        np.testing.assert_allclose(table.high, expected["high"])
    np.testing.assert_allclose(package.predict("fit", "new.csv").low, expected["low"])
    with pytest.raises(ValueError, match=r"row 2, column 4 \(`sex`\) holds `X`, a level that the fit has not seen"):
        fit.predict(new.assign(sex=["F", "X", *"M" * 7]))
    with pytest.raises(ValueError, match="not a fit"):
        package.load("new.csv")


def test_missing_values_are_named_or_dropped():
    frame = patients()
    frame.loc[4, "sex"], frame.loc[6, "seen"] = None, pd.NaT
    with pytest.raises(ValueError, match=r"row 5, column 4 \(`sex`\) has no value.*drop_missing"):
        package.fit(frame, target="ill")
    fit = package.fit(frame, target="ill", drop_missing=True)
    assert fit.dropped_rows == [5, 7]
    np.testing.assert_allclose(fit.theta, package.fit(frame.dropna(), target="ill").theta)


def test_arrays_take_words_as_labels_levels_by_number_and_an_exposure():
    rng = np.random.default_rng(2)
    x, years = np.column_stack([rng.integers(0, 3, 200), rng.normal(size=200)]), rng.uniform(1, 5, 200)
    outcomes = np.where(x[:, 1] > rng.normal(size=200), "up", "down")
    fit = package.fit(x, outcomes, categorical=1)
    assert (fit.columns, fit.target_levels) == (["x1=1", "x1=2", "x2"], ["down", "up"])
    indicators = np.column_stack([x[:, 0] == 1, x[:, 0] == 2, x[:, 1]])
    np.testing.assert_allclose(fit.predict(x), package.fit(indicators, outcomes == "up").predict(indicators))

    counts = rng.poisson(years * np.exp(0.5 * x[:, 1]))
    exposed = package.fit(x, counts, exposure=years, link="exp")
    np.testing.assert_allclose(
        exposed.theta, package.fit(x, counts / years, weights=years, link="exp", family="poisson").theta
    )
    assert package.predict(exposed, x[:3]).high.shape == (3,)
