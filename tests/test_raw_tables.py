"""A table as it comes, against the same table coded by pandas; and its fit, applied on another day."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FORMATS = Path(__file__).parent / "formats"


def survey(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "plot_id": [f"{number:03}" for number in range(rows)],
            "soil": rng.choice(["clay", "sandy loam", "None"], rows),
            "rain": rng.normal(600, 80, rows).round(1),
            "irrigated": rng.choice(["yes", "no"], rows),
            "sown": pd.Timestamp("2023-03-01") + pd.to_timedelta(rng.integers(0, 90, rows), "D"),
            "farmer": [f"note {number}, by hand" for number in rng.permutation(rows)],
        }
    )
    signal = coded(frame) @ [-0.8, 0.5, 0.01, 1.2, -0.02]
    return frame.assign(crop=(signal - signal.mean() + 9 + rng.normal(0, 0.3, rows)).round(3))


def coded(frame):
    days = (frame.sown - pd.Timestamp("1970-01-01")).dt.days
    columns = [frame.soil == "None", frame.soil == "sandy loam", frame.rain, frame.irrigated == "yes", days]
    return np.column_stack(columns).astype(float)


def least_squares(frame):
    x = np.column_stack([coded(frame), np.ones(len(frame))])
    return np.linalg.lstsq(x, frame.crop, rcond=None)[0]


def with_dates(frame, spelling):
    return frame.assign(sown=frame.sown.dt.strftime(spelling))


def shouting(frame):
    is_loud = np.arange(len(frame)) % 3 == 0
    frame = frame.assign(soil=np.where(is_loud, frame.soil.replace({"clay": "ｃｌａｙ."}), frame.soil))
    return frame.assign(irrigated=np.where(is_loud, frame.irrigated.str.upper().str[0], frame.irrigated + " "))


def under_a_title(frame, file, **engine):
    with pd.ExcelWriter(file, **engine) as book:
        pd.DataFrame().to_excel(book, sheet_name="empty")
        frame.to_excel(book, sheet_name="plots", startrow=2, startcol=1, index=False)


WAYS = {
    "plain.csv": lambda frame, file: frame.to_csv(file, index=False),
    "indexed.csv": lambda frame, file: frame.to_csv(file),
    "german.csv": lambda frame, file: with_dates(frame, "%d.%m.%Y").to_csv(file, index=False, sep=";", decimal=","),
    "american.tsv": lambda frame, file: with_dates(frame, "%m/%d/%y").to_csv(file, index=False, sep="\t"),
    "british.csv": lambda frame, file: with_dates(frame, "%d/%m/%Y").to_csv(file, index=False),
    "named.csv": lambda frame, file: with_dates(frame, "%b %d, %Y").to_csv(file, index=False),
    "typed.csv": lambda frame, file: shouting(frame).to_csv(file, index=False),
    "packed.csv.gz": lambda frame, file: frame.to_csv(file, index=False),
    "book.xlsx": under_a_title,
    "book.ods": under_a_title,
}


@pytest.mark.parametrize("file", WAYS)
def test_each_way_of_saving_it_gives_least_squares_on_the_coded_columns(sindex, file):
    frame = survey()
    WAYS[file](frame, file)
    fit = sindex(f"fit {file} --target crop --link linear")

    assert fit["columns"] == ["soil=None", "soil=sandy loam", "rain", "irrigated=yes", "sown"]
    np.testing.assert_allclose([*fit["theta"], fit["intercept"]], least_squares(frame), rtol=1e-7)
    assert any("free text" in note and "farmer" in note for note in fit["notes"])
    assert fit["line_r_squared"] == pytest.approx(fit["held_out_r_squared"], abs=1e-9)
    spread = coded(frame).std(axis=0) / (coded(frame) @ fit["theta"]).std()
    np.testing.assert_allclose(fit["effects"], spread * fit["theta"])


@pytest.mark.parametrize(
    ("column", "cell", "words"),
    [
        ("rain", "dry", ["line 7, column 3 (`rain`) holds `dry`", "--exclude rain", "--categorical rain"]),
        ("sown", "spring", ["line 7, column 5 (`sown`) holds `spring`, which is no date"]),
        ("crop", "lost", ["line 7, column 7 (`crop`) holds `lost`"]),
        ("soil", "", ["line 7, column 2 (`soil`)", "--drop-missing"]),
        ("soil", "Total", ["line 7", "summary"]),
        ("plot_id", "mean", ["line 7", "summary"]),
    ],
)
def test_a_stray_cell_is_refused_with_its_line(sindex, column, cell, words):
    frame = survey().astype(str)
    frame.loc[5, column] = cell
    frame.to_csv("table.csv", index=False)
    message = sindex("fit table.csv --target crop", status=2)
    assert all(word in message for word in words), message


def test_amounts_with_a_unit_are_refused_and_not_dropped_as_text(sindex):
    frame = survey()
    frame.assign(rain=[f"${rain:,.2f}" for rain in 3 * frame.rain]).to_csv("table.csv", index=False)
    assert "line 2, column 3 (`rain`) holds `$" in sindex("fit table.csv --target crop", status=2)


def test_day_and_month_that_could_be_swapped_are_asked_about(sindex):
    frame = survey()
    frame["sown"] = [day.replace(day=1 + day.day % 12) for day in frame.sown]
    with_dates(frame, "%d/%m/%Y").to_csv("table.csv", index=False)
    assert "--dates day-first or --dates month-first" in sindex("fit table.csv --target crop", status=2)

    fit = sindex("fit table.csv --target crop --link linear --dates day-first --out fit")
    np.testing.assert_allclose(fit["theta"], least_squares(frame)[:-1], rtol=1e-7)
    predicted = sindex("predict fit table.csv")["predictions"]
    np.testing.assert_allclose(predicted, pd.read_csv("fit/fitted.csv").fitted)


def test_columns_can_be_left_out_or_taken_as_levels(sindex):
    frame = survey().assign(block=np.arange(120) % 3 * 5)
    frame.to_csv("table.csv", index=False)
    fit = sindex("fit table.csv --target crop --exclude soil,5 --categorical block")
    assert fit["columns"] == ["rain", "irrigated=yes", "block=5", "block=10"]
    assert "no column is named `sol`" in sindex("fit table.csv --exclude sol", status=2)


def test_a_level_of_dropped_rows_alone_gets_no_column(sindex):
    frame = survey()
    frame.loc[[3, 4], ["soil", "rain"]] = ["chalk", np.nan]
    frame.to_csv("table.csv", index=False)
    fit = sindex("fit table.csv --target crop --link linear --drop-missing")
    np.testing.assert_allclose(fit["theta"], least_squares(frame.dropna())[:-1], rtol=1e-7)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_table_of_words_alone_with_yes_and_no_is_a_logistic_regression(sindex, separator):
    cells = (
        [("first class", "Yes")] * 30 + [("first class", "No")] * 10 + [("third", "Yes")] * 10 + [("third", "No")] * 50
    )
    lines = ["Who lived", f"class{separator}deck{separator}survived"]
    lines += [separator.join([kind, "AB"[row % 2], outcome]) for row, (kind, outcome) in enumerate(cells)]
    Path("table.csv").write_text("\n".join(lines))

    fit = sindex("fit table.csv --out fit")
    assert (fit["family"], fit["target_levels"], fit["columns"]) == (
        "binomial",
        ["no", "yes"],
        ["class=third", "deck=B"],
    )
    assert [fit["intercept"], *fit["theta"]] == pytest.approx([np.log(3), np.log(1 / 5 / 3), 0], abs=1e-7)
    assert Path("fit/calibration.png").exists() and not Path("fit/residuals.png").exists()


def test_more_than_two_words_are_no_labels(sindex):
    survey().to_csv("table.csv", index=False)
    assert "must be numbers or two levels" in sindex("fit table.csv --target soil", status=2)


def test_an_exposure_gives_the_rates_of_the_groups_and_scales_predictions(sindex):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"town": rng.choice(["north", "south"], 80), "years": rng.uniform(1, 20, 80)})
    frame["cases"] = rng.poisson(frame.years * np.where(frame.town == "north", 0.5, 2))
    frame.to_csv("table.csv", index=False)
    sums = frame.groupby("town").sum()
    rates = sums.cases / sums.years

    fit = sindex("fit table.csv --exposure years --link exp --predict table.csv --out fit")
    assert (fit["family"], fit["columns"]) == ("poisson", ["town=south"])
    np.testing.assert_allclose(fit["predictions"], frame.years * frame.town.map(rates), rtol=1e-7)
    assert 0.88 < np.mean((fit["low"] <= frame.cases) & (frame.cases <= fit["high"])) < 1
    assert list(pd.read_csv("fit/fitted.csv").y) == list(frame.cases)
    assert "belongs to counts" in sindex("fit table.csv --exposure years --family gaussian", status=2)


def test_a_saved_fit_predicts_with_the_limits_of_least_squares(sindex):
    frame, new = survey(40), survey(6, seed=1).drop(columns="crop").assign(extra=1.5)
    new.loc[5, "rain"] = 2000
    frame.to_csv("table.csv", index=False)
    new[new.columns[::-1]].to_excel("new.xlsx", index=False)
    sindex("fit table.csv --target crop --link linear --out fit")
    found = sindex("predict fit/fit.json new.xlsx --out predicted")

    x, rows = (np.column_stack([coded(own), np.ones(len(own))]) for own in (frame, new))
    means, noise = rows @ least_squares(frame), np.sum((frame.crop - x @ least_squares(frame)) ** 2) / 34
    leverages = np.sum((rows @ np.linalg.pinv(x)) ** 2, axis=1)
    np.testing.assert_allclose(found["predictions"], means, rtol=1e-7)
    np.testing.assert_allclose(found["high"] - means, 2.032 * np.sqrt(noise * (1 + leverages)), rtol=0.1)
    np.testing.assert_allclose(means - found["mean_low"], 2.032 * np.sqrt(noise * leverages), rtol=0.1)
    assert found["outside"][5] and found["ids"]["plot_id"] == list(new.plot_id)

    table = pd.read_csv("predicted/predictions.csv", dtype={"plot_id": str})
    assert list(table.plot_id) == list(new.plot_id) and list(table.farmer) == list(new.farmer)
    np.testing.assert_allclose(table.low, found["low"])


def test_an_unseen_level_is_named(sindex):
    survey().to_csv("table.csv", index=False)
    new = survey(4, seed=1).assign(soil=["CLAY", "peat", "clay", "None"])
    new.to_csv("new.csv", index=False)
    sindex("fit table.csv --target crop --out fit")

    assert "line 3, column 2 (`soil`) holds `peat`, a level that the fit has not seen" in sindex(
        "predict fit new.csv", status=2
    )
    assert [value is None for value in sindex("predict fit new.csv --drop-missing")["predictions"]] == [0, 1, 0, 0]


@pytest.mark.parametrize("fit", sorted(FORMATS.glob("*/fits/*.json")), ids=lambda file: file.stem)
def test_a_stored_fit_predicts_as_it_did(sindex, fit):
    expected = np.loadtxt(fit.with_suffix(".txt"))
    np.testing.assert_allclose(sindex("predict", fit, fit.with_suffix(".csv"))["predictions"], expected, rtol=1e-12)


def test_what_is_no_fit_is_refused(sindex):
    survey().to_csv("table.csv", index=False)
    fit = sindex("fit table.csv --target crop")
    assert "this is not a fit" in sindex("predict table.csv table.csv", status=2)
    for change, words in [({"format": 99}, "upgrade"), ({"theta": [1.0]}, "not a fit"), ({"theta": None}, "not a fit")]:
        Path("fit.json").write_text(json.dumps(fit | change))
        assert words in sindex("predict fit.json table.csv", status=2)


def test_a_sheet_is_chosen_by_name_and_damaged_files_are_refused(sindex):
    with pd.ExcelWriter("book.xlsx") as book:
        survey(40).to_excel(book, sheet_name="2023", index=False)
        survey(50).to_excel(book, sheet_name="Later", index=False)
    first = sindex("fit book.xlsx --target crop")
    assert first["n"] == 40 and "--sheet" in first["notes"][0]
    assert sindex("fit book.xlsx --target crop --sheet later")["n"] == 50
    assert "`2023`, `Later`" in sindex("fit book.xlsx --sheet other", status=2)

    Path("cut.gz").write_bytes(gzip.compress(survey().to_csv().encode())[:-200])
    assert "not a readable gzip" in sindex("fit cut.gz", status=2)


def test_the_straight_line_is_least_squares_on_five_folds(sindex):
    # One column lies far from 0, and another is constant but for one row, so that a fold lacks it.
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": np.sort(rng.standard_normal(203)), "b": 1e7 + rng.standard_normal(203), "c": 0.1})
    frame.loc[7, "c"] = 1.1
    x, weights = frame.to_numpy() - [0, 1e7, 0.1], rng.uniform(0.5, 2, 203)
    y = np.tanh(x.sum(axis=1)) + 0.1 * rng.standard_normal(203)
    frame.assign(y=y, w=weights).to_csv("table.csv", index=False)

    columns, unseen = np.column_stack([x, np.ones(203)]), np.zeros(203)
    for fold in range(5):
        is_held = np.arange(203) % 5 == fold
        roots = np.sqrt(weights) * ~is_held
        unseen[is_held] = columns[is_held] @ np.linalg.lstsq(roots[:, None] * columns, roots * y)[0]
    expected = 1 - weights @ (y - unseen) ** 2 / (weights @ (y - np.average(y, weights=weights)) ** 2)

    fit = sindex("fit table.csv --target y --weights w --link tanh")
    assert fit["line_r_squared"] == pytest.approx(expected, abs=1e-7)
