"""`examples/own-link` has the whole command line. Its link is checked against the same link as a formula."""

import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import PROGRAM

ROOT = Path(__file__).parents[1]
FORMULA = "8*(1-exp(-z^2/8))"


def test_the_example_is_short():
    assert len((ROOT / "examples/own-link/src/main.rs").read_text().splitlines()) < 60


def test_the_commands_of_the_manual_run(own_link):
    commands = re.findall(r"^own-link (.*)$", (ROOT / "docs/guide/extending.md").read_text(), re.MULTILINE)
    run, thresholds, spectrum, _, fit = (own_link("", *shlex.split(command)) for command in commands)
    assert run["trials"][0]["stop"] == "converged" and run["trials"][0]["error_sq"] < 1e-12
    assert [row["link"] for row in thresholds] == ["bump:2", "bump:4", "bump:8"]
    assert spectrum["trials"][0]["overlap_sq"] > 0.7
    assert abs(np.load("bump.npz")["theta_star"] @ fit["theta"]) == pytest.approx(1, abs=1e-6)


def test_a_run_takes_the_steps_that_numpy_takes(own_link):
    own_link("sample --link bump:8 --d 6 --out drawn.npz")
    x, y, theta = np.load("drawn.npz")["X"], np.load("drawn.npz")["y"], np.full(6, 0.9)
    np.savez("started.npz", X=x, y=y, theta0=theta)
    own_link("run --data started.npz --link bump:8 --loss log-cosh --rule clipped --eta 0.1 --steps 15 --out run")

    lengths = []
    for _ in range(15):
        z = x @ theta
        fall = np.exp(-(z**2) / 8)
        gradient = x.T @ (np.tanh(8 * (1 - fall) - y) * 2 * z * fall) / len(y)
        lengths.append(np.linalg.norm(gradient))
        theta = theta - 0.1 * gradient / max(1, lengths[-1])
    assert min(lengths) < 1 < max(lengths)
    np.testing.assert_allclose(np.load("run/theta.npy")[0], theta, rtol=1e-12)
    loss = np.log(np.cosh(8 * (1 - np.exp(-((x @ theta) ** 2) / 8)) - y)).mean()
    assert pd.read_csv("run/trajectory.csv").loss.iloc[-1] == pytest.approx(loss, rel=1e-12)


def test_theory_and_spectra_agree_with_the_formula(sindex, own_link):
    def measure(program, link):
        theory = program(f"theory bbp --delta 4 --link {link}")
        spectrum = program(f"spectrum --d 24 --steps 30 --eta 0.05 --init-radius 1 --matrix hessian --link {link}")
        return [theory["overlap_sq"], spectrum["trials"][0]["lambda1"]]

    assert measure(own_link, "bump:8") == pytest.approx(measure(sindex, FORMULA), rel=1e-8)


def test_a_sweep_resumes_and_plain_sindex_plots_it(sindex, own_link):
    Path("grid.toml").write_text(
        'link = "bump:8"\nloss = ["squared", "log-cosh"]\nrule = ["descent", "clipped"]\n'
        "d = 12\ndelta = [2, 4, 8]\neta = 0.1\nsteps = 300\ntrials = 3\n"
    )
    assert own_link("sweep grid.toml --out parted --shard 0/2")["done"] < 36
    assert own_link("sweep grid.toml --out parted")["done"] == 36
    own_link("sweep grid.toml --out whole")
    assert Path("parted/results.csv").read_bytes() == Path("whole/results.csv").read_bytes()

    sindex("plot parted --x delta --y overlap_sq --out plot.svg")
    assert all(name in Path("plot.svg").read_text() for name in ("log-cosh", "clipped", "descent"))
    assert "unknown link `bump:8`" in sindex("sweep grid.toml --out parted", status=2)


def test_the_summary_names_the_loss_and_the_rule():
    command = [PROGRAM.with_stem("own-link"), *"run --d 8 --loss log-cosh --rule clipped --steps 1".split()]
    assert "gd with the rule clipped on the log-cosh loss" in subprocess.check_output(command, text=True)
