"""The package gives what the program gives, as arrays, tables and pictures."""

import doctest
import gc
import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sindex as package
from sindex import _checks, _commands, _functions, _gaussian, _keywords, _native, _sweep, theory


def flags(keywords):
    return [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]


def assert_rows(table, rows):
    assert [{name: found[name] for name in row} for found, row in zip(table, rows, strict=True)] == rows


@pytest.mark.parametrize(
    "keywords",
    [
        {"d": 24, "trials": 3, "seed": 2**63 + 1, "eta": "1/M^2"},
        {"d": 512, "steps": 2500, "precision": "f32"},
        {"d": 256, "link": "quadratic", "loss": "correlation", "steps": 1000},
        {"d": 10**8, "n": 5000, "method": "sgd", "trials": 2},
        {"d": 16, "method": "flow", "link": "smooth:8", "time": 2},
        {"d": 20, "link": "-z^2", "method": "sgd", "passes": 2, "init_radius": 0.5},
    ],
)
def test_a_run_is_the_programs(sindex, keywords):
    expected, result = sindex("run", *flags(keywords)), package.run(**keywords)
    assert result.settings.to_dict() == expected["settings"]
    assert_rows(result.trials, expected["trials"])
    last = result.trials[-1]
    assert last.overlap_sq is not None
    assert (last.path[-1].step, last.path[-1].overlap_sq) == (last.steps, last.overlap_sq)


def test_arrays_and_tables_are_those_of_the_programs_files(sindex):
    sindex("run --d 12 --trials 3 --steps 40 --out theirs")
    result = package.run(d=12, trials=3, steps=40, out="ours")
    np.testing.assert_array_equal(result.theta, np.load("theirs/theta.npy"))
    np.testing.assert_array_equal(result.trials[1].theta, result.theta[1])
    expected = pd.read_csv("theirs/trajectory.csv")
    pd.testing.assert_frame_equal(result.trajectory.to_pandas(), expected, check_exact=True)
    assert Path("ours/trajectory.png").read_bytes() == Path("theirs/trajectory.png").read_bytes()
    assert list(result.to_pandas().overlap_sq) == [trial.overlap_sq for trial in result.trials]
    assert pickle.loads(pickle.dumps(result)).trials[2].loss == result.trials[2].loss > 0


def test_a_sample_its_spectrum_and_its_fit_are_the_programs(sindex):
    sindex("sample --link hard:4 --d 20 --delta 5 --seed 3 --out sample.npz")
    sample, saved = package.sample(link="hard:4", d=20, delta=5, seed=3), np.load("sample.npz")
    assert all(np.array_equal(sample[name], saved[name]) for name in ("X", "y", "theta_star"))
    assert sample.X.flags.writeable
    for data in (sample, saved, "sample.npz", Path("sample.npz")):
        assert_rows(package.spectrum(data=data).trials, sindex("spectrum --data sample.npz")["trials"])
        assert list(package.fit(data, link="hard:auto").theta) == sindex("fit sample.npz --link hard:auto")["theta"]
    (spectrum,) = package.spectrum(data=sample, all=True).trials
    values, vectors = np.linalg.eigh(2 * sample.X.T * sample.y @ sample.X / 100)
    np.testing.assert_allclose([*spectrum.eigenvalues, abs(spectrum.vector @ vectors[:, -1])], [*values[::-1], 1])


def test_a_sweep_of_keywords_is_that_of_its_file(sindex):
    Path("grid.toml").write_text(
        "link = '-z^2'\nd = [8, 16]\ndelta = [2, 3.5]\ntrials = 3\nrecord_every = 10\n"
        "[[series]]\nlabel = '1'\nsteps = 20\n[[series]]\nlabel = 'one \"pass\"'\nmethod = 'sgd'"
    )
    sindex("sweep grid.toml --out theirs")
    series = [{"label": "1", "steps": 20}, {"label": 'one "pass"', "method": "sgd"}]
    grid = {"link": "-z^2", "d": range(8, 17, 8), "delta": np.array([2, 3.5]), "trials": 3, "record_every": 10}
    expected = pd.read_csv("theirs/results.csv")
    for result in (package.sweep(**grid, series=series), package.sweep("grid.toml", out="ours")):
        assert (result.folder / "results.csv").read_bytes() == Path("theirs/results.csv").read_bytes()
        numbers = expected.select_dtypes("number").columns
        pd.testing.assert_frame_equal(result.to_pandas()[numbers], expected[numbers], check_exact=True)
        assert (result.trials[0].link, result.summary[0].label, result.trajectory.step[1]) == ("-z^2", "1", 10)
    temporary = package.sweep(d=[4], steps=1)
    folder = temporary.folder
    del temporary, result
    gc.collect()
    assert not folder.exists() and Path("ours/results.csv").exists()


def test_theory_and_claims_are_the_programs(sindex):
    listed = sindex("theory nothing", status=2).split("is not one of ")[1].strip().split(", ")
    assert sorted(name.replace("-", "_") for name in listed) == theory.__all__
    for name in listed:
        function, expected = getattr(theory, name.replace("-", "_")), sindex("theory", name)
        assert_rows(*(([function()], [expected]) if isinstance(expected, dict) else (function(), expected)))
        taken = sindex("theory", name, "--z=1" if name != "link" else "--d=1", status=2).split("it takes ")[1]
        # `complex` is a switch between two tables, and no parameter of either.
        assert set(taken.strip().split(", ")) == set(inspect.signature(function).parameters) - {"common", "complex"}
    assert_rows(theory.bbp(["hard:2", "hard:8"], delta=[4]), sindex("theory bbp --link hard:2,hard:8 --delta 4"))
    assert len(theory.amp(delta=[1])) == 1
    assert_rows(package.check("eq-b.2", quick=True).claims, sindex("check --claim eq-b.2 --quick")["claims"])


def test_results_show_their_pictures(tmp_path):
    grid = package.sweep(link="quadratic", loss="correlation", d=16, delta=[2, 4], steps=20)
    drawn = [package.run(d=8, steps=5), package.spectrum(d=8, all=True), package.fit(package.sample(d=4, link="z^2"))]
    for result in [*drawn, grid, theory.bbp(delta=[2, 4])]:
        assert result._repr_svg_().startswith("<svg") and result.plot().svg.startswith("<svg")
    assert "theory" in grid.plot().svg and "norm" in grid.plot(y="norm").caption.replace("‖θ‖", "norm")
    for ending, start in [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<svg")]:
        grid.plot().save(tmp_path / f"plot.{ending}")
        assert (tmp_path / f"plot.{ending}").read_bytes().startswith(start)
    assert "&lt;b&gt;" in package.sweep(d=4, steps=1, label="<b>").summary._repr_html_()


def test_advice_is_a_warning_and_stays_in_the_result():
    with pytest.warns(package.Note, match="diverged"):
        result = package.run(d=8, link="quadratic", eta=100)
    assert "diverged" in result.notes[0]


def test_a_number_that_is_not_finite_is_none():
    assert theory.link("quadratic", z=1).M is None
    assert theory.link("quadratic", z=1e200).to_dict().items() >= {"sigma": None, "dsigma": 2e200}.items()


def test_the_typed_keywords_are_the_settings():
    typed = _keywords.Training.__optional_keys__ - _keywords.Common.__optional_keys__
    assert typed | {"data"} == {name for name, _ in _native.settings_help()}
    assert "init_radius: Norm of the start" in package.run.__doc__


@pytest.mark.parametrize("module", [package, _checks, _commands, _functions, _gaussian, _sweep, theory])
def test_the_docstrings_examples_hold(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > 0 and failed == 0


def test_numpy_is_the_only_package_that_is_imported():
    code = "import sys, sindex; sindex.run(d=4, steps=1); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in modules and not {"pandas", "scipy", "sklearn"} & set(modules)


def test_the_package_holds_the_program(sindex):
    def command(words):
        return subprocess.run([sys.executable, "-m", "sindex", *words.split()], capture_output=True, text=True)

    assert command("run --d 0").returncode == 2 and "11.02885" in command("theory bbp").stdout
    Path("grid.toml").write_text("d = [4, 8]")
    assert f"exec {sys.executable} -P -m sindex sweep" in command("sweep grid.toml --out o --slurm 2 --dry-run").stdout


def test_a_search_is_the_programs(sindex):
    keys = {"loss": "correlation", "steps": 30, "d": [32, 64], "find": "delta", "delta": [0.5, 12], "within": 0.5}
    Path("grid.toml").write_text("".join(f"{key} = {value!r}\n" for key, value in keys.items()))
    found = package.sweep(**keys)
    assert list(found.thresholds.delta) == [row["delta"] for row in sindex("sweep grid.toml --out out")["thresholds"]]
    assert "half of the trials" in found.plot().caption
    assert "quartiles" in found.plot(y="overlap_sq", bars="quartiles").caption
