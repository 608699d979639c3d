"""`find`: searches for thresholds in sweeps, and their pictures."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.stats import beta

SPHERE = 'loss = "correlation"\nsteps = 40\nsuccess = 0.5\n'
SEARCH = SPHERE + 'd = [8, 16, 32]\nfind = "delta"\ndelta = [1, 12]\nwithin = 0.4\n'
TABLES = ("thresholds.csv", "summary.csv", "results.csv")


@pytest.fixture
def search(sindex):
    def run(text, *flags, out="out", status=0):
        Path("grid.toml").write_text(text)
        reply = sindex(f"sweep grid.toml --out {out}", *flags, status=status)
        return reply if status or flags else pd.read_csv(f"{out}/thresholds.csv")

    return run


def tables(folder):
    return [Path(folder, name).read_bytes() for name in TABLES]


def records(folder):
    return sum(part.read_bytes().count(b"\n") for part in Path(folder).glob("parts/*"))


def test_it_finds_the_d_at_which_a_random_start_has_an_overlap(search):
    # Nothing is learned, so overlap² has a beta law.
    text = 'link = "z^2"\nn = 1\nsteps = 1\neta = 1e-12\nsuccess = 0.01\nfind = "d"\nd = [4, 260]\nwithin = 6\n'
    found = search(text + "trials = 8000\nseed = [0, 1, 2, 3, 4, 5]")
    truth = brentq(lambda d: beta.median(0.5, (d - 1) / 2) - 0.01, 4, 260)
    assert ((found.d_low < truth) & (truth < found.d_high)).sum() >= 5
    assert (found.d_high - found.d_low <= 12).all() and (found.trials < 8000).all()
    assert list(found.seed) == list(range(6))


def test_its_trials_are_independent_and_lie_near_the_threshold(search):
    found = search(SEARCH).set_index("d")
    trials = pd.read_csv("out/results.csv")
    assert (trials.groupby("d").size() == found.trials).all() and (trials.block == 1).all()
    assert (trials.groupby(["d", "seed"]).n.nunique() == 1).all()
    assert (abs(trials.delta - trials.d.map(found.delta)) < 1.5).mean() > 0.6


def test_shards_kills_and_more_trials_end_as_an_unbroken_search(search, sindex):
    search(SEARCH, out="whole")
    assert search(SEARCH, "--dry-run")["remaining"] == 3 * 512

    first = search(SEARCH, "--shard", "0/2", out="shards")
    assert "unfinished" in [row["finding"] for row in first["thresholds"]]
    assert search(SEARCH, "--slurm", "2", "--dry-run", out="shards")["shards"] == [1]
    search(SEARCH, "--shard", "1/2", "--threads", "1", out="shards")
    assert tables("shards") == tables("whole") and records("shards") == records("whole")

    shutil.copytree("whole", "torn")
    (part,) = Path("torn/parts").iterdir()
    part.write_bytes(part.read_bytes()[: part.stat().st_size // 2])
    assert not search(SEARCH, "--status", out="torn")["complete"]
    search(SEARCH, out="torn")
    assert tables("torn") == tables("whole")
    assert search(SEARCH, "--status", out="torn") == {
        "format": 1,
        "trials": records("whole"),
        "done": records("whole"),
        "remaining": 0,
        "complete": True,
    }

    assert (search(SEARCH + "trials = 45", out="grown").trials == 45).all()
    search(SEARCH, out="grown")
    assert tables("grown") == tables("whole") and records("grown") == records("whole")


def test_a_folder_takes_a_finer_search_and_another_point(search):
    search(SEARCH)
    finer = search(SEARCH.replace("0.4", "0.3").replace("32]", "32, 12]") + "trials = 2000")
    assert len(finer) == 4 and (finer.delta_high - finer.delta_low <= 0.6).all()


def test_a_range_without_a_threshold_gives_a_bound(search):
    low, high = (
        search(SEARCH.replace("[1, 12]", ends), out=out) for ends, out in [("[0.25, 1]", "a"), ("[9, 12]", "b")]
    )
    assert low.delta.isna().all() and low.delta_high.isna().all() and set(low.finding) == {"at_least"}
    assert high.delta.isna().all() and (high.delta_high < 10).all() and set(high.finding) == {"at_most"}


def test_a_step_that_can_be_too_small_and_too_large_has_no_one_threshold(search):
    text = 'link = "z"\nd = 16\nsteps = 30\ninit_radius = 1\nsuccess = 0.9\nfind = "eta"\nwithin = "10%"\n'
    both = search(text + "eta = [1e-4, 100]")
    assert list(both.finding) == ["not_monotone"] and both[["eta", "eta_low", "eta_high"]].isna().all(axis=None)

    # Descent on the linear link is stable up to 2/λ, and λ is near (1 + δ^-½)².
    (upper,) = search(text + "eta = [0.2, 100]", out="upper").eta
    assert upper == pytest.approx(2 / (1 + 10**-0.5) ** 2, rel=0.2)


def test_it_searches_whole_numbers_and_the_level_of_a_link(search):
    steps = search('loss = "correlation"\nd = 32\nsuccess = 0.5\nfind = "steps"\nsteps = [1, 60]\nwithin = 2')
    assert 3 < steps.steps[0] < 30
    level = 'loss = "correlation"\nd = 32\nsteps = 60\nsuccess = 0.5\nfind = "link"\nlink = ["hard:1", "hard:9"]\n'
    assert 2 < search(level + "within = 0.5", out="level").link[0] < 8


def test_best_of_searches_again_with_the_best_value_on_other_seeds(search):
    text = SEARCH.replace("[8, 16, 32]", "16") + "eta = [0.001, 0.1, 0.01]\n"
    best = search(text + 'best_of = "eta"')
    assert list(best.eta) == [0.1] and records("out") > best.trials[0]
    assert best.delta[0] == search(text, out="each").delta[1]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('find = "delta"', "two ends"),
        ('find = "delta"\ndelta = [1, 2, 3]', "two ends"),
        ('find = "delta"\ndelta = [2, 2]', "no range"),
        ('find = "detla"', "did you mean `delta`"),
        ('find = ["delta"]', "one key"),
        ('find = "seed"\nseed = [1, 9]', "no threshold"),
        ('find = "link"\nlink = ["hard:2", "smooth:8"]', "two numbers"),
        ('find = "eta"\neta = ["0.1/(1+t)", "1/(1+t)"]', "two numbers"),
        ("within = 0.1", "add `find`"),
        ('find = "delta"\ndelta = [1, 9]\nwithin = 0', "positive"),
        ('find = "delta"\ndelta = [1, 9]\nwithin = 1e-9', "narrow the range"),
        (f'find = "delta"\ndelta = [1, 9]\nseed = {list(range(2000))}', "values to try"),
        ('find = "noise"\nnoise = [0, 9]\nwithin = "5%"', "above 0"),
        ('find = "delta"\ndelta = [1, 9]\nblock = 4', "an X for each trial"),
        ('find = "delta"\ndelta = [1, 9]\nbest_of = "delta"', "is searched"),
        ('find = "delta"\ndelta = [-1, 9]', "delta"),
    ],
)
def test_a_bad_search_is_refused_before_any_work(search, keys, cause):
    assert cause in search(SPHERE + keys, status=2) and not Path("out").exists()


def test_thresholds_are_drawn_against_any_axis_with_their_law(search, sindex):
    found = search(SEARCH + "noise = [0, 1]")
    picture = sindex("plot out --x d --fit log --format svg")
    assert "half of the trials succeed" in picture["caption"]
    noiseless = found[found.noise == 0].delta.to_numpy()
    assert picture["fits"][0]["b"] == pytest.approx((noiseless[2] - noiseless[0]) / 1.3862944)

    assert "d = 16" in sindex("plot out --x noise --panels d --format svg")["caption"]
    assert "success fraction against δ" in sindex("plot out --x delta --format svg")["caption"]
    assert "95% intervals" in sindex("plot out --bars se", status=2)


def test_bars_are_standard_errors_unless_others_are_asked_for(sindex):
    # The default block: all 16 trials share one X.
    Path("grid.toml").write_text("d = 16\nsteps = 300\ndelta = [4, 8]\ntrials = 16")
    sindex("sweep grid.toml --out out")
    trials, summary = pd.read_csv("out/results.csv"), pd.read_csv("out/summary.csv")
    assert list(summary.overlap_sq_mean_se) == pytest.approx(list(trials.groupby("delta").overlap_sq.sem()))
    assert all(f"{column}_se" in summary for column in summary if column.endswith("_mean"))

    def drawn(flag):
        caption = sindex(f"plot out --format svg {flag}")["caption"]
        return caption, len(re.findall("<(?:line|path)", Path("out/plot.svg").read_text()))

    (usual, with_errors), (_, bare), (quartiles, with_quartiles) = map(drawn, ["", "--bars none", "--bars quartiles"])
    assert "one standard error" in usual and "share one X" in usual and "quartiles" in quartiles
    assert with_errors == with_quartiles > bare
    assert "too few independent trials" in drawn("--bars interval")[0]
    assert "quartiles or none" in sindex("plot out --bars sd", status=2)
