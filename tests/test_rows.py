"""Rows and columns never shift in silence, and what the reader chose is on record."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

CASES = Path(__file__).parent / "cases"
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.standard_normal((40, 3)), columns=["a", "b", "c"])
LINEAR = (X @ [2, -3, 1]).rename("yield")
THETA = np.array([1 + 2j, -1j, 0.5])
INTENSITY = (abs(X @ THETA) ** 2).rename("glow")
IDS = np.array([f"S{number}" for number in range(40)])


def test_a_time_that_counts_the_rows_is_data(sindex):
    fit = sindex("fit --link linear", CASES / "column-t.csv")
    assert fit["columns"] == ["t", "x"]
    np.testing.assert_allclose(fit["theta"], [0.1013, 1.9952], atol=0.005)


@pytest.mark.parametrize("trained, new, is_data", [(1, 0, True), (1990, 2030, True), (0, 40, False)])
def test_a_counter_without_a_name_is_in_new_rows_what_it_was_in_the_data(sindex, trained, new, is_data):
    def save(name, first):
        counter = np.arange(40) + first
        labels = LINEAR + 0.5 * counter * is_data
        np.savetxt(name, np.c_[counter, X, labels], delimiter=",")
        return labels

    save("data.csv", trained)
    expected = save("new.csv", new)
    np.testing.assert_allclose(sindex("fit data.csv --link linear --predict new.csv")["predictions"], expected)


@pytest.mark.parametrize("labels, flags", [(LINEAR, "--link linear"), (INTENSITY, "--complex")])
def test_the_target_the_dropped_rows_and_the_notes_are_in_the_files(sindex, labels, flags):
    table = X.assign(id=np.arange(40) // 2).join(labels)
    table.loc[[4, 39], "b"] = np.nan
    table.to_csv("table.csv", index=False)

    printed = sindex(f"fit table.csv --drop-missing --out fit {flags}")
    stored, page = json.loads(Path("fit/fit.json").read_text()), Path("fit/index.html").read_text()
    assert (stored["target"], stored["dropped_rows"], stored["notes"]) == (labels.name, [5, 40], printed["notes"])
    for words in ("took the last column", "left out 2 of 40 rows", "20 values of column 4 (`id`) as groups"):
        assert words in " ".join(stored["notes"]) and words in page
    assert f"<dd>{labels.name}</dd>" in page and "<dd>5, 40</dd>" in page


def test_an_outlier_of_a_complex_fit_keeps_its_number_when_rows_above_it_are_dropped(sindex):
    table = X.assign(y=INTENSITY)
    table.loc[2, "a"], table.loc[7, "y"] = np.nan, 500
    table.to_csv("table.csv", index=False)
    assert sindex("fit table.csv --complex --robust --drop-missing")["outliers"] == [8]


def save_with_ids(labels, x_ids, y_ids, name="id"):
    X.set_axis(x_ids).to_csv("x.csv", index_label=name)
    labels.set_axis(y_ids).to_csv("y.csv", index_label=name)


@pytest.mark.parametrize("labels, flags", [(LINEAR, "--link linear"), (INTENSITY, "--complex")])
@pytest.mark.parametrize(
    "x_ids, y_ids, name, cause",
    [
        (IDS, IDS[::-1], "id", "another order"),
        (IDS, [*IDS[1:], "S40"], "id", "has `S1` in row 1, where X's file has `S0`"),
        (range(1, 41), range(2, 42), "id", "has `2` in row 1"),
        (range(5, 45), [*range(5, 20), *range(21, 46)], "", "has `21` in row 16"),
        (10**18 + np.arange(40), 10**18 + np.arange(40)[::-1], "id", "another order"),
    ],
    ids=range(5),
)
def test_files_with_other_ids_are_refused(sindex, labels, flags, x_ids, y_ids, name, cause):
    save_with_ids(labels, x_ids, y_ids, name)
    assert cause in sindex(f"fit x.csv y.csv {flags}", status=2)


def test_files_that_were_only_numbered_anew_go_together(sindex):
    save_with_ids(LINEAR, range(3, 123, 3), range(40), "")
    assert sindex("fit x.csv y.csv --link linear")["target"] == "yield"

    X.assign(id=IDS).to_csv("x.csv")
    LINEAR.to_frame().assign(id=IDS).set_axis(range(40)[::-1]).to_csv("y.csv")
    assert sindex("fit x.csv y.csv --link linear")["verdict"] == "recovered"


@pytest.mark.parametrize("data", ["table.csv", "x.csv y.csv"])
def test_a_complex_fit_finds_the_columns_of_new_rows_by_name(sindex, data):
    X.join(INTENSITY).to_csv("table.csv", index=False)
    save_with_ids(INTENSITY, IDS, IDS)
    X[["c", "a", "b"]].to_csv("new.csv", index=False)
    np.testing.assert_allclose(sindex(f"fit {data} --complex --predict new.csv")["predictions"], INTENSITY)


@pytest.mark.parametrize("flag", ["counts", "groups"])
def test_a_column_of_counts_or_groups_is_no_feature_and_must_exist(sindex, flag):
    X.assign(k=np.arange(40) // 4 + 1, y=LINEAR).to_csv("table.csv", index=False)
    np.savez("arrays.npz", X=X, b=LINEAR, k=np.arange(40) // 4 + 1)

    for data in ("table.csv --predict table.csv", "arrays.npz"):
        np.testing.assert_allclose(sindex(f"fit {data} --link linear --{flag} k")["theta"], [2, -3, 1])
        assert "`m`" in sindex(f"fit {data} --{flag} m", status=2)
    assert f"give --{flag} another column" in sindex(f"fit table.csv --{flag} y", status=2)
