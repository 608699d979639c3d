"""A sweep's tables as pandas reads them, and its summary against SciPy."""

from pathlib import Path

import pandas as pd
import pytest
from scipy import stats


def test_the_summary_is_that_of_the_results(sindex):
    Path("grid.toml").write_text('link = "quadratic"\nd = 12\neta = [0.01, 0.17, 5]\nsteps = 120\ntrials = 24\n')
    sindex("sweep grid.toml --out out")
    results, summary = pd.read_csv("out/results.csv"), pd.read_csv("out/summary.csv").set_index("eta")
    assert len(results) == 72 and results.columns.is_unique
    assert summary.diverged[5] == 24 and pd.isna(summary.overlap_sq_mean[5])
    for eta in (0.01, 0.17):
        kept, row = results[(results.eta == eta) & (results.stop != "diverged")].overlap_sq, summary.loc[eta]
        assert row.diverged == 24 - len(kept)
        assert row.success_fraction == pytest.approx((kept >= 0.25).sum() / 24)
        if len(kept) > 1:
            low, _ = stats.t.interval(0.95, len(kept) - 1, kept.mean(), kept.sem())
            found = [row.overlap_sq_mean, row.overlap_sq_mean_low, row.overlap_sq_median]
            assert found == pytest.approx([kept.mean(), low, kept.median()])
