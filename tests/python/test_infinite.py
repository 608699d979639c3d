"""d = ∞ against runs on a Gaussian X, and its Hessian against published values and Lanczos."""

import warnings

import numpy as np
import pytest

import sindex

WARM = {"link": "smooth:8", "loss": "correlation", "delta": 4, "init": "overlap:0.3", "eta": 0.05, "steps": 12}
BY_PASSES = WARM | {"method": "sgd", "steps": None, "passes": 3, "batch": "n/8"}
KINDS = {
    "descent": WARM,
    "euclidean": WARM | {"loss": "squared", "eta": 0.03, "init_radius": 0.5, "weight_decay": 0.1},
    "momentum": WARM | {"rule": "momentum:0.7", "eta": 0.02},
    "adam": WARM | {"rule": "adam", "eta": "0.05/sqrt(d)"},
    "langevin": WARM | {"rule": "langevin:0.5/d"},
    "batches": BY_PASSES,
    "persistent": BY_PASSES | {"persistence": 4},
    "one pass": BY_PASSES | {"passes": 1, "batch": 1, "eta": "0.1/d"},
    "spectral": WARM | {"init": "spectral", "steps": 4},
    "network": {
        "link": "tanh(z1)+tanh(z2)",
        "student": "tanh",
        "width": 2,
        "init": "overlap:0.3",
        "eta": 0.5,
        "steps": 8,
    },
}
FEW_ROWS = {"d": "inf", "rows": 30720, "trials": 4}
# The loss of Bonnaire, Biroli and Cammarota, whose curvature is bounded below.
WEIGHTED = {"link": "quadratic", "loss": "(s-y)^2/(4*(1+y))", "geometry": "sphere", "eta": 0.1, "observe": "hessian"}


def run(**settings):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return sindex.run(**settings)


def gap_in_errors(limit, trials, name):
    mean, values = limit.limit[name], trials[name]
    return abs(mean["mean"] - values.mean()) / np.hypot(mean["se"], values.std(ddof=1) / len(values) ** 0.5)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_the_limit_of_gaussian_runs(kind):
    settings = {"delta": 4, "stop": "never"} | KINDS[kind]
    trials = run(**settings, d=500, trials=24, design="stored", block=1, precision="f32").trials

    # An eigenvector's overlap scatters more than that of a given start.
    at_infinity = FEW_ROWS | ({"rows": 122880} if kind == "spectral" else {})
    limit = run(**settings, **at_infinity)
    assert gap_in_errors(limit, trials, "overlap_sq") < 3.5
    assert gap_in_errors(limit, trials, "risk") < 3.5
    assert gap_in_errors(run(**settings | {"delta": 8}, **at_infinity), trials, "overlap_sq") > 3.5


def test_both_designs_give_one_limit():
    fast, coordinates = (run(**WARM, d="inf", design=design).limit["overlap_sq"] for design in ("fast", "coordinates"))
    assert abs(fast["mean"] - coordinates["mean"]) < 3.5 * np.hypot(fast["se"], coordinates["se"]) < 0.02


def test_no_overlap_stays_none_only_under_an_even_teacher():
    settings = WARM | FEW_ROWS | {"init": "random", "steps": 200, "delta": 8, "trials": 2}
    assert (run(**settings).trajectory.overlap_sq == 0).all()
    assert run(**settings | {"link": "tanh", "eta": 0.5}).limit["overlap_sq"]["mean"] > 0.5


def test_a_path_that_the_rows_cannot_carry_ends_and_says_so():
    # So small an overlap is lost in the rows' own, so each repeat escapes at a time of its own.
    with pytest.warns(sindex.Note, match="not known from step"):
        found = sindex.run(**WARM | FEW_ROWS | {"init": "overlap:0.001", "steps": 150, "delta": 8})
    assert found.limit["overlap_sq"] is None


def test_a_sweep_stores_resumes_shards_and_plots_it(tmp_path):
    grid = WARM | {"d": [64, "inf"], "trials": 4, "record_every": 3, "series": [{"label": "a"}]}
    whole = sindex.sweep(**grid)
    for shard in ("0/2", "1/2"):
        sindex.sweep(**grid, out=tmp_path, shard=shard)
    assert (tmp_path / "summary.csv").read_bytes() == (whole.folder / "summary.csv").read_bytes()

    assert whole.summary.d.tolist() == [64, np.inf]
    assert whole.summary.overlap_sq_mean[1] == run(**WARM, d="inf", trials=4).limit["overlap_sq"]["mean"]
    assert "d = inf" in whole.plot(x="step").svg
    assert "cells at d = ∞" in whole.plot(x="d", y="overlap_sq").caption


def test_the_path_over_a_plot_is_computed_once(tmp_path):
    sweep = sindex.sweep(**WARM, d=[32, 64], trials=2, record_every=3, stop="never", out=tmp_path)
    first = sweep.plot(x="step").svg
    [stored] = (tmp_path / ".sindex/limits").iterdir()
    times = {file: file.stat().st_mtime_ns for file in stored.rglob("*.jsonl")}

    assert "mean field" in first and sweep.plot(x="step").svg == first
    assert times and times == {file: file.stat().st_mtime_ns for file in times}


@pytest.mark.parametrize(
    ("delta", "steps", "gap", "overlap_sq"), [(3, 0, 0.025, 0.293), (3, 32, 0.003, 0.098), (5, 8, 0.045, 0.459)]
)
def test_the_outlier_is_that_of_an_independent_computation(delta, steps, gap, overlap_sq):
    limit = run(**WEIGHTED, delta=delta, steps=steps, d="inf", rows=122880, trials=2).limit
    assert limit["hessian_edge"]["mean"] - limit["hessian_lowest"]["mean"] == pytest.approx(gap, abs=0.002)
    assert limit["hessian_overlap_sq"]["mean"] == pytest.approx(overlap_sq, abs=0.02)


@pytest.mark.parametrize(("a", "published"), [(0.01, 2.851), (0.1, 2.167), (1, 1.134)])
def test_a_search_finds_the_transition_at_the_start(a, published):
    settings = WEIGHTED | {"loss": f"(s-y)^2/(4*({a}+y))", "steps": 0, "d": "inf", "rows": 30720, "trials": 48}
    found = sindex.sweep(**settings, goal="hessian_overlap_sq", find="delta", delta=[0.8, 4], within="4%").thresholds
    assert found.delta[0] == pytest.approx(published, rel=0.04)


@pytest.mark.parametrize("geometry", ["sphere", "euclidean"])
def test_the_limit_is_what_lanczos_finds_at_d_100000(geometry):
    settings = WEIGHTED | {"geometry": geometry, "delta": 5, "steps": 8, "precision": "f32"}
    settings["init_radius"] = None if geometry == "sphere" else 1
    [trial] = run(**settings, d=100_000, design="fast").trials
    limit = run(**settings, d="inf", rows=122880, trials=2).limit
    assert trial.hessian_lowest == pytest.approx(limit["hessian_lowest"]["mean"], abs=0.01)
    assert trial.hessian_overlap_sq == pytest.approx(limit["hessian_overlap_sq"]["mean"], abs=0.02)


@pytest.mark.parametrize(("link", "reason"), [("hard:8", "has a kink"), ("quadratic", "has no edge")])
def test_a_hessian_without_a_limit_gets_a_reason_and_no_number(link, reason):
    with pytest.warns(sindex.Note, match=reason):
        found = sindex.run(**WARM | FEW_ROWS | {"link": link, "steps": 1}, observe="hessian")
    assert found.limit["hessian_lowest"] is None and found.limit["hessian_edge"] is None


def test_the_density_over_a_spectrum_is_that_of_its_eigenvalues():
    settings = {key: value for key, value in WEIGHTED.items() if key != "observe"}
    spectra = sindex.spectrum(**settings, d=400, delta=3, steps=8, matrix="hessian", all=True)
    [limit] = [line for line in spectra.plot().draw().lines if line.get_label() == "d → ∞"]
    x, density = limit.get_data()

    shares = np.concatenate([[0], np.cumsum(np.diff(x) * (density[1:] + density[:-1]) / 2)])
    measured = np.searchsorted(np.sort(spectra.trials[0].eigenvalues), x) / 400
    assert np.abs(shares - measured).max() < 0.02


def test_the_gain_of_euclidean_descent_is_that_of_real_runs():
    settings = {"link": "smooth:8", "loss": "squared", "geometry": "euclidean", "delta": 4, "eta": 0.02, "steps": 32}
    gain = sindex.growth(**settings, init_radius=0.5, rows=20000, trials=4).gains[-1].gain

    # The part of the cosine that is odd in the start's.
    real = settings | {"init_radius": 0.5, "d": 20000, "trials": 4, "design": "lazy", "stop": "never"}
    up, down = (run(**real, init=f"overlap:{cosine}").trials.overlap for cosine in (0.01, -0.01))
    assert gain > 2 and gain == pytest.approx(np.mean(up - down) / 0.02, rel=0.08)
