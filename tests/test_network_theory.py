"""The equations of Saad and Solla against closed forms and simulation, and weak-recovery thresholds."""

import erf_committee
import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp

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
        ("z1*z2+0.001*z1", 0),
        ("tanh", 0),
    ],
)
def test_thresholds_are_those_of_troiani_et_al(sindex, teacher, threshold):
    assert sindex(f"theory threshold --link {teacher}")["delta_weak"] == pytest.approx(threshold, rel=3e-3)


@pytest.mark.parametrize(
    "link", ["z^2*exp(-z^2)", "1e8*z^4*exp(-2*z^2)", "1+z^2*exp(-z^2)", "1-cos(10*z)", "cos(10*z)^3"]
)
def test_a_threshold_that_does_not_exist_is_null_in_every_table(sindex, link):
    # Under the first three, the preimages of every label have the mean square 1 exactly.
    for noise in [0, 0.1]:
        assert sindex(f"theory threshold --link {link} --noise {noise}")["delta_weak"] is None
        assert sindex(f"theory optimal-spectral --link {link} --noise {noise} --delta 1e7")["overlap_sq"] == 0
    known, beyond = sindex(f"theory amp --link {link} --delta 1e7,1e12")
    assert (known["delta_weak"], known["delta_exact"], known["mse"], beyond["mse"]) == (None, None, 1, None)
    assert sindex(f"theory constants --link {link}")["he2"] == 0


@pytest.mark.parametrize("link", ["1-cos(4.5*z)", "1000-cos(4.5*z)"])
def test_a_large_threshold_is_still_found(sindex, link):
    # The first harmonic holds all that the label says about z².
    exact = np.exp(4.5**2) / (2 * 4.5**4)
    assert sindex(f"theory threshold --link {link}")["delta_weak"] == pytest.approx(exact, rel=1e-4)


def test_a_steep_and_wavy_link_is_resolved(sindex):
    row = sindex("theory threshold --link tanh(100*cos(10*z))")
    assert (row["delta_c"], row["delta_weak"]) == (None, None)


def test_a_spectral_overlap_that_comes_and_goes_has_a_threshold(sindex):
    link = "--link (1+sign(abs(z)-2))/2-50*(1+sign(abs(z)-3))"
    threshold = sindex(f"theory threshold {link}")["delta_c"]
    rows = sindex(f"theory bbp {link} --delta {0.99 * threshold},{1.01 * threshold},1e6")
    assert [row["overlap_sq"] > 0 for row in rows] == [False, True, False]


def test_three_signs_have_no_threshold_and_noise_raises_one(sindex):
    assert sindex("theory threshold --link sign(z1*z2*z3)")["delta_weak"] is None
    quiet, noisy = (row["delta_weak"] for row in sindex("theory threshold --link z1*z2 --noise 0,1"))
    assert noisy > 1.5 * quiet


def test_a_small_step_waits_on_the_symmetric_plateau(sindex):
    row = sindex(f"theory saad-solla {COMMITTEE} --eta 0.001 --overlap 0 --init-radius 0.001 --time 1e5")
    assert [row[f"M{i}{j}"] for i in "12" for j in "12"] == pytest.approx([0.4082] * 4, abs=3e-4)
    assert [row["Q11"], row["Q12"], row["Q22"]] == pytest.approx([1 / 3] * 3, abs=5e-4)
    assert row["risk"] == pytest.approx(0.01161, abs=3e-5)


def test_a_student_that_has_learned_stays_so_at_any_time(sindex):
    row = sindex(f"theory saad-solla {COMMITTEE} --eta 1 --overlap 0.5 --time 1e9")
    assert [row[f"{kind}{place}"] for kind in "MQ" for place in (11, 12, 22)] == pytest.approx([1, 0, 1] * 2, abs=1e-5)


def sum_of(link, indices):
    return "+".join(link.replace("z", f"z{index + 1}") for index in range(indices))


def overlaps_of(rows, width, indices):
    return np.array([[[row[f"M{j + 1}{i + 1}"] for i in range(indices)] for j in range(width)] for row in rows])


@pytest.mark.parametrize("indices, width, overlap, end", [(3, 3, 1e-4, 800), (2, 4, 0.01, 400), (2, 2, 1e-12, 1600)])
def test_a_committee_leaves_its_plateau_when_the_closed_form_does(sindex, indices, width, overlap, end):
    problem = f"--link {sum_of('erf(z/sqrt(2))', indices)} --width {width} --eta 0.5 --overlap {overlap}"
    rows = sindex(f"theory saad-solla {problem} --time 0:{end}:50")
    exact = erf_committee.path(indices, width, 0.5, overlap, np.arange(0, end + 1, 50))

    assert np.ptp(exact[-1][0][0]) > 0.3
    np.testing.assert_allclose(overlaps_of(rows, width, indices), [m for m, _ in exact], atol=0.005)
    np.testing.assert_allclose([row["risk"] for row in rows], [erf_committee.risk(*at) for at in exact], 0.03, 1e-9)


def test_relu_neurons_with_a_small_step_follow_the_flow_of_the_arccosine_kernel(sindex):
    def pull(neurons, others):
        units, lengths = neurons / np.linalg.norm(neurons, axis=1)[:, None], np.linalg.norm(others, axis=1)
        angles = np.arccos(np.clip(units @ others.T / lengths, -1, 1))
        return ((np.pi - angles) @ others + (np.sin(angles) @ lengths)[:, None] * units) / (2 * np.pi)

    def velocity(_, state):
        neurons = state.reshape(3, 6)
        return (pull(neurons, np.eye(3, 6)) - pull(neurons, neurons)).ravel()

    start = np.hstack([1e-4 * np.eye(3), np.eye(3)]).ravel()
    exact = solve_ivp(velocity, (0, 100), start, t_eval=range(0, 101, 5), rtol=1e-9, atol=1e-12).y.T.reshape(-1, 3, 6)
    problem = f"--link {sum_of('relu(z)', 3)} --student relu --eta 1e-5 --overlap 1e-4"
    rows = sindex(f"theory saad-solla {problem} --time 0:1e7:5e5")

    assert exact[5, 0, 0] < 0.5 and exact[-1, 0, 0] > 0.95
    np.testing.assert_allclose(overlaps_of(rows, 3, 3), exact[:, :, :3], atol=0.005)


def test_networks_of_two_widths_share_their_columns(sindex):
    narrow, wide = sindex("theory saad-solla --width 2,3 --time 0")
    assert list(narrow) == list(wide) and (narrow["M31"], wide["M31"]) == (None, 0.01)


def test_a_network_too_wide_to_solve_is_sent_to_a_simulation(sindex):
    assert "simulate one-pass SGD" in sindex("theory saad-solla --width 256", status=2)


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
