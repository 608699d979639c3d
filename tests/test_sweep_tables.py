"""A sweep's tables as pandas reads them, and its summary against SciPy."""

from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

SPHERE = 'loss = "correlation"\nd = 12\ndelta = 5\n'


def swept(sindex, text):
    Path("grid.toml").write_text(text)
    sindex("sweep grid.toml --out out")
    return pd.read_csv("out/results.csv"), pd.read_csv("out/summary.csv")


def test_the_summary_is_that_of_the_results(sindex):
    results, summary = swept(sindex, 'link = "quadratic"\nd = 12\neta = [0.01, 0.17, 5]\nsteps = 120\ntrials = 24\n')
    summary = summary.set_index("eta")
    assert len(results) == 72 and results.columns.is_unique
    assert summary.diverged[5] == 24 and pd.isna(summary.overlap_sq_mean[5])
    for eta in (0.01, 0.17):
        kept, row = results[(results.eta == eta) & (results.stop != "diverged")].overlap_sq, summary.loc[eta]
        assert row.diverged == 24 - len(kept)
        assert row.success_fraction == pytest.approx((kept >= 0.25).sum() / 24)
        if len(kept) > 1:
            assert [row.overlap_sq_mean, row.overlap_sq_median] == pytest.approx([kept.mean(), kept.median()])
            assert 0 <= row.overlap_sq_mean_low <= row.overlap_sq_mean <= row.overlap_sq_mean_high <= 1


def test_trials_on_one_x_count_as_one(sindex):
    results, summary = swept(sindex, 'link = "z"\nd = 8\neta = 0.5\nsteps = 300\ndelta = 8\ntrials = [8, 24]\n')
    one, three = (summary.iloc[index] for index in (0, 1))
    assert (one.blocks, three.blocks) == (1, 3)
    assert (one.steps_mean_low, one.steps_mean_high) == (0, float("inf"))
    assert one.steps_mean > 0 and pd.isna(one.steps_median_high)

    trials = results[results.trials == 24]
    means = trials.groupby(trials.trial // 8).steps.mean()
    assert three.steps_mean_low == pytest.approx(stats.t.interval(0.95, 2, means.mean(), means.sem())[0])


def test_each_value_of_success_has_its_row(sindex):
    results, summary = swept(sindex, SPHERE + "steps = 40\ntrials = 40\nsuccess = [0.25, 0.6, 0.999]\n")
    overlaps = results[results.success == 0.25].overlap_sq
    assert list(summary.success) == [0.25, 0.6, 0.999] and summary.success_fraction.is_unique
    for row in summary.itertuples():
        successes = int((overlaps >= row.success).sum())
        exact = stats.binomtest(successes, 40).proportion_ci()
        assert row.success_fraction == pytest.approx(successes / 40)
        assert [row.success_fraction_low, row.success_fraction_high] == pytest.approx(list(exact), abs=1e-6)


def test_censored_steps_are_bounds(sindex):
    results, summary = swept(sindex, SPHERE + "stop_overlap = 0.5\nsteps = [1, 30]\ntrials = 32\n")
    few, many = (summary.iloc[index] for index in (0, 1))
    trials = results[results.max_steps == 30]
    assert 0 < many.censored == (trials.stop != "reached").sum() < 16 < few.censored

    assert summary.steps_mean.isna().all() and (summary.steps_mean_high == float("inf")).all()
    assert many.steps_mean_at_least == pytest.approx(trials.steps.mean())
    assert many.steps_median == trials.steps.median() and pd.isna(many.steps_median_at_least)
    assert pd.isna(few.steps_median) and few.steps_median_at_least == 1
    assert sindex("sweep grid.toml --out out")["censored"] == few.censored + many.censored


def test_only_the_goal_of_a_run_counts_as_arrival(sindex):
    series = {
        "converges": "",
        "converges short of its target": "stop_overlap = 0.9999",
        "runs out": "steps = 3",
        "takes every step": 'steps = 3\nstop = "never"',
        "one pass": 'method = "sgd"',
    }
    text = "".join(f'[[series]]\nlabel = "{label}"\n{keys}\n' for label, keys in series.items())
    results, summary = swept(sindex, SPHERE + 'link = "quadratic"\ntrials = 4\n' + text)
    assert list(results.stop[::4]) == ["converged", "converged", "steps", "steps", "steps"]
    assert list(summary.censored) == [0, 4, 4, 0, 0]
    assert list(summary.steps_mean.notna()) == [True, False, False, True, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[quick.full]\nd = 9", "line 2: `full`: cannot stand inside"),
        ("series = []", "line 2: `series`: the list is empty"),
        ("[[full.series]]\nlabel = 'a'\ndetla = 2", "line 4: unknown key `detla`"),
        ("[[series]]\nlabel = 'a'\n[[series.full.series]]\nlabel = 'b'", "no series inside"),
        ("success = [0.2, 0.5]\nbest_of = 'success'", "line 3: `best_of`"),
        ("[quick]\nn = 9\n[[series]]\nlabel = 'a'\ndelta = 5", "line 3: `n`: every series sets this"),
        ("[[series]]\ntrials = 2", "needs a `label`"),
    ],
)
def test_a_key_that_could_have_no_effect_is_refused(sindex, text, cause):
    Path("grid.toml").write_text(f"d = 8\n{text}")
    assert cause in sindex("sweep grid.toml --quick --dry-run", status=2)
