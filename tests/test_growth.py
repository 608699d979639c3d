"""`sindex growth` and the mean-field paths, against random matrix theory and as a user meets them."""

import csv
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM


def exact_gains(delta, eta, steps):
    """G(t) of the quadratic student on hard:8 labels, which is a power iteration on A*.

    θₜ ∝ p(A*)θ₀ for a polynomial p, so G = ⟨θ*, p θ*⟩/√(tr p²/d). Both are contour integrals of the limiting
    resolvents, taken around a circle of the Stieltjes transform g.
    """
    nodes, weights = np.polynomial.legendre.leggauss(200)
    edge = np.sqrt(8)
    z = np.concatenate([edge * (nodes + 1) / 2, edge + 4 * (nodes + 1)])
    mass = np.concatenate([edge * weights / 2, 4 * weights]) * np.exp(-z * z / 2) * np.sqrt(2 / np.pi)
    t = 2 * np.minimum(z * z, 8)

    def resolvents(g):
        ratio = t / (1 - np.outer(g, t) / delta)
        eigenvalue = 1 / g + ratio @ mass
        slope = -1 / g**2 + ratio**2 @ mass / delta
        return eigenvalue, slope, eigenvalue - ratio @ (mass * z * z)

    # Each circle passes just outside the top of its measure, where nothing cancels.
    line = np.linspace(1e-3, 0.999 * delta / 16, 4000)
    _, slope, inverse = resolvents(line)
    circle = np.exp(2j * np.pi * np.arange(4096) / 4096)
    bulk_g = 0.99 * line[slope < 0][-1] * circle
    teacher_g = 0.99 * line[(slope < 0) & (inverse > 0)][-1] * circle

    bulk, slope, _ = resolvents(bulk_g)
    bulk_mass = -slope * bulk_g**2
    spike, slope, inverse = resolvents(teacher_g)
    teacher_mass = -slope * teacher_g / inverse

    gains = [1.0]
    for _ in range(steps):
        rayleigh = (bulk * bulk_mass).mean().real
        bulk_mass = bulk_mass * (1 + eta * (bulk - rayleigh)) ** 2
        length = np.sqrt(bulk_mass.mean().real)
        bulk_mass /= length**2
        teacher_mass = teacher_mass * (1 + eta * (spike - rayleigh)) / length
        gains.append(teacher_mass.mean().real)
    return gains


# Below the threshold A* is large, and a step of 0.1 would be unstable.
@pytest.mark.parametrize(("delta", "eta", "steps"), [(0.7, 0.03, 32), (6, 0.1, 128)])
def test_a_quadratic_student_has_the_gain_of_a_power_iteration(sindex, delta, eta, steps):
    gains = sindex(f"growth --student quadratic --delta {delta} --eta {eta} --steps {steps} --rows 50000")["gains"]
    exact = exact_gains(delta, eta, steps)

    assert gains[-1]["step"] == steps
    for row in gains:
        assert abs(row["gain"] - exact[row["step"]]) < 4 * row["gain_se"] < 0.4 * row["gain"], row
    if delta < 1:
        assert max(row["gain"] for row in gains) < 2
    else:
        assert (gains[-1]["gain"] / gains[-2]["gain"]) ** (1 / 32) == pytest.approx(1.163, abs=0.005)


def test_the_exact_growth_in_a_step_tends_to_that_of_the_gap(sindex):
    limit = sindex("theory bbp --delta 6")
    *_, before, last = exact_gains(6, 0.1, 1500)

    assert 1 + 0.1 * (limit["lambda1"] - limit["lambda2"]) == pytest.approx(1.156, abs=1e-3)
    assert last / before == pytest.approx(1.156, abs=2e-3)


def test_the_defaults_give_two_percent_and_exponents_are_of_the_gains(sindex):
    gains = {row["step"]: row for row in sindex("growth --steps 32")["gains"]}

    assert gains[32]["gain_se"] < 0.02 * gains[32]["gain"]
    for step in (2, 4, 8, 16, 32):
        assert gains[step]["exponent"] == pytest.approx(np.log2(gains[step]["gain"] / gains[step // 2]["gain"]))


def test_threads_and_other_deltas_change_nothing(sindex):
    words = "growth --steps 12 --rows 40000 --trials 3"
    together = sindex(f"{words} --delta 2:4:1 --threads 2")["gains"]

    assert sindex(f"{words} --delta 3 --threads 1")["gains"] == [row for row in together if row["delta"] == 3]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--student quadratic --precision f32", "rounding"),
        ("--link quadratic", "one-row"),
        ("--steps 4000", "bias"),
    ],
)
def test_a_broken_estimate_is_not_printed(sindex, words, cause):
    result = sindex(f"growth --delta 6 --rows 8000 --trials 2 {words}")
    (curve,) = result["curves"]

    assert curve["breakdown"] == cause
    assert result["gains"][-1]["step"] == curve["last_step"] < result["settings"]["steps"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("--link tanh", "even links"),
        ("--rule adam", "commutes with rotations"),
        ("--eta 10/d", "d and n are infinite"),
        ("--steps 2048 --rows 4e5 --memory 6", "the limit is `memory`"),
        ("--rows 10", "from 2000"),
        ("--delta 3,-1", "must be positive"),
    ],
)
def test_a_refusal_says_why_and_leaves_no_folder(sindex, words, reason):
    assert reason in sindex(f"growth {words} --out out", status=2)
    assert not Path("out").exists()


def test_the_folder_holds_what_was_printed(sindex):
    result = sindex("growth --delta 3,6 --steps 5 --rows 4000 --out out")

    assert json.loads(Path("out/growth.json").read_text()) == result
    with open("out/growth.csv") as file:
        assert [float(row["gain"]) for row in csv.DictReader(file)] == [row["gain"] for row in result["gains"]]
    assert "δ = 6" in Path("out/growth.svg").read_text()


@pytest.mark.parametrize(
    ("words", "is_drawn"),
    [
        ("--init overlap:0.5", True),
        ("--init overlap:0.5 --method flow --time 0.1", True),
        ("--init overlap:0.5 --mean-field=false", False),
        ("--init random", False),
        ("--init random --mean-field", True),
    ],
)
def test_a_run_is_drawn_with_its_limit(sindex, words, is_drawn):
    sindex(f"run --d 64 --loss correlation --steps 8 --out out {words}")

    assert ("mean field" in Path("out/trajectory.svg").read_text()) == is_drawn
    assert Path("out/mean-field.csv").exists() == is_drawn


def test_a_limit_has_a_band_and_ends_where_its_repeats_disagree(sindex):
    # Unbounded labels draw θ towards the largest row, and the sooner the fewer rows there are.
    words = "run --d 64 --link quadratic --loss correlation --delta 6 --init overlap:0.1 --steps 60 --out out"
    done = subprocess.run([PROGRAM, *words.split()], capture_output=True, text=True, check=True)
    with open("out/mean-field.csv") as file:
        *_, last = csv.DictReader(file)

    assert 5 < int(last["step"]) < 15 and f"ends at step {last['step']}: its repeats" in done.stderr
    assert 0.01 < float(last["overlap_sq"]) - float(last["overlap_sq_low"]) <= 0.05


@pytest.mark.parametrize("words", ["--covariance power:1", "--link quadratic --init spectral"])
def test_a_limit_that_does_not_exist_is_refused(sindex, words):
    assert "`mean_field`" in sindex(f"run --d 16 --out out --mean-field {words}", status=2)


def test_a_sweep_is_drawn_with_its_limits(sindex):
    grid = "loss = 'correlation'\nd = 64\ndelta = [3, 6]\ntrials = 4\nsteps = 8\nrecord_every = 1\ninit = 'overlap:0.5'"
    Path("grid.toml").write_text(grid)
    sindex("sweep grid.toml --out out")

    for words, is_drawn in [("", True), ("--mean-field=false", False)]:
        sindex(f"plot out --x step {words}")
        assert ("mean field" in Path("out/plot.svg").read_text()) == is_drawn
    assert "give `step` as x" in sindex("plot out --x delta --mean-field", status=2)
