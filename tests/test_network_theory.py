"""The equations of Saad and Solla against closed forms and simulation, and weak-recovery thresholds."""

import numpy as np
import pandas as pd
import pytest

COMMITTEE = "--link erf(z1/sqrt(2))+erf(z2/sqrt(2)) --student erf(z/sqrt(2)) --width 2"


@pytest.mark.parametrize(
    "teacher, threshold",
    [
        ("z1*z2", 0.59375),
        ("sign(z1*z2)", np.pi**2 / 4),
        ("z1^2+z2^2", 1),
        ("z1^2+z2^2+z3^2", 1.5),
        ("z^2", 0.5),
        ("z1*z2+z1", 0),
        ("tanh", 0),
    ],
)
def test_thresholds_are_those_of_troiani_et_al(sindex, teacher, threshold):
    assert sindex(f"theory threshold --link {teacher}")["delta_weak"] == pytest.approx(threshold, rel=3e-3)


def test_three_signs_have_no_threshold_and_noise_raises_one(sindex):
    assert sindex("theory threshold --link sign(z1*z2*z3)")["delta_weak"] is None
    quiet, noisy = (row["delta_weak"] for row in sindex("theory threshold --link z1*z2 --noise 0,1"))
    assert noisy > 1.5 * quiet


def test_a_small_step_waits_on_the_symmetric_plateau(sindex):
    row = sindex(f"theory saad-solla {COMMITTEE} --eta 0.001 --overlap 0 --init-radius 0.001 --time 1e5")
    assert [row[f"M{i}{j}"] for i in "12" for j in "12"] == pytest.approx([0.4082] * 4, abs=3e-4)
    assert [row["Q11"], row["Q12"], row["Q22"]] == pytest.approx([1 / 3] * 3, abs=5e-4)
    assert row["risk"] == pytest.approx(0.01161, abs=3e-5)


def misses_of_limit(sindex, training, d, trials):
    """The root mean square over time of the risk and the cosines less their limit, for each trial."""
    sindex(f"run {training} --method sgd --d {d} --record-every {d} --trials {trials} --init overlap:0.3 --out run")
    path, limit = pd.read_csv("run/trajectory.csv"), pd.read_csv("run/mean-field.csv")
    assert limit.step.iloc[-1] == path.step.max()
    columns = ["risk", "cosine_sq_1", "cosine_sq_2", "norm"]
    misses = np.array([path[name] - np.interp(path.step, limit.step, limit[name]) for name in columns])
    assert np.ptp(limit.cosine_sq_1) > 0.2
    return np.sqrt(np.mean(misses**2))


def test_the_chain_approaches_the_limit_as_one_over_the_root_of_d(sindex):
    dimensions = [100, 800, 6400]
    misses = [misses_of_limit(sindex, f"{COMMITTEE} --eta 1/d --delta 10", d, trials=32) for d in dimensions]
    assert np.polyfit(np.log(dimensions), np.log(misses), 1)[0] == pytest.approx(-0.5, abs=0.08)


@pytest.mark.parametrize(
    "training",
    [
        f"{COMMITTEE} --eta 1/d --eta-readout 0.3/d --noise 0.5 --weight-decay 0.05",
        f"{COMMITTEE} --eta 1/d --batch 2 --repeat 3 --loss ln(1+(s-y)^2)",
        "--link relu(z1)+relu(z2) --student relu --width 3 --eta 0.5/d",
        "--link z1*z2 --student quadratic --width 2 --readout alternating --loss correlation --eta 0.08/d",
    ],
)
def test_the_limit_holds_off_the_committee(sindex, training):
    assert misses_of_limit(sindex, f"{training} --delta 10", 40_000, trials=2) < 0.02
