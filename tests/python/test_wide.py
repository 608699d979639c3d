"""Wide teachers, against NumPy and closed forms."""

import numpy as np
import pytest

import sindex

pytestmark = pytest.mark.filterwarnings("ignore::sindex.Note")
WIDE = {"d": 24, "teacher_width": 12, "teacher_readout": "j^-0.8"}
WEIGHTS = np.arange(1, 13) ** -0.8


def test_the_labels_are_a_weighted_sum_over_orthonormal_directions():
    problem = sindex.sample(**WIDE, link="tanh")
    np.testing.assert_allclose(problem.theta_star @ problem.theta_star.T, np.eye(12), atol=1e-12)
    np.testing.assert_allclose(problem.y, np.tanh(problem.X @ problem.theta_star.T) @ WEIGHTS)


def of_relu(covariance):
    """Cho and Saul's kernel."""
    lengths = np.outer(np.diag(covariance), np.diag(covariance)) ** 0.5
    angles = np.arccos(np.clip(covariance / lengths, -1, 1))
    return lengths * (np.sin(angles) + (np.pi - angles) * np.cos(angles)) / (2 * np.pi)


def of_erf(covariance):
    spreads = 1 + 2 * np.diag(covariance)
    return 2 / np.pi * np.arcsin(2 * covariance / np.outer(spreads, spreads) ** 0.5)


def of_square(covariance):
    return np.outer(np.diag(covariance), np.diag(covariance)) + 2 * covariance**2


@pytest.mark.parametrize("covariance", [None, "power:1"])
@pytest.mark.parametrize("init", ["random", "overlap:0.99"])
@pytest.mark.parametrize(
    ("link", "kernel", "tolerance"), [("relu", of_relu, 2e-3), ("erf", of_erf, 1e-8), ("quadratic", of_square, 1e-10)]
)
def test_the_risk_is_that_of_a_closed_form(link, kernel, tolerance, init, covariance):
    run = sindex.run(**WIDE, link=link, width=20, init=init, covariance=covariance, eta=0.01, eta_readout=0.01, steps=5)
    variances = 1 / np.arange(1, 25) if covariance else np.ones(24)

    [trial] = run.trials
    units, weights = np.vstack([run.theta_star[0], trial.theta]), np.concatenate([-WEIGHTS, trial.readout])
    expected = weights @ kernel(units * variances / variances.mean() @ units.T) @ weights / 2
    assert trial.risk == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("link", ["relu", "sign(z)", "hermite:4"])
def test_the_teacher_itself_has_no_risk(link):
    run = sindex.run(link=link, d=24, teacher_width=12, width=12, steps=0, eta=1, init=lambda theta_star: theta_star)
    assert run.trials[0].risk < 1e-10 and run.trials[0].overlap_sq == pytest.approx(1)


def test_each_direction_has_its_nearest_neuron_and_no_matrix_is_kept():
    run = sindex.run(**WIDE, link="relu", width=5, steps=20)
    [trial] = run.trials
    units = trial.theta / np.linalg.norm(trial.theta, axis=1, keepdims=True)
    np.testing.assert_allclose(trial.cosines_sq, ((units @ run.theta_star[0].T) ** 2).max(axis=0))
    assert trial.M.size == trial.Q.size == 0 and run.trajectory.cosines_sq.shape[1] == 12


def test_few_neurons_level_off_at_the_weights_that_they_leave():
    run = sindex.run(
        **WIDE,
        link="(z^2-1)/sqrt(2)",
        width=3,
        delta=2000,
        geometry="sphere",
        eta=0.2,
        eta_readout=0.2,
        steps=1500,
        precision="f32",
    )
    floor = np.sum(WEIGHTS[3:] ** 2) / 2
    assert floor <= run.trials[0].risk < 1.03 * floor


def test_the_largest_sizes_run(tmp_path):
    sweep = sindex.sweep(link="relu", d=1024, teacher_width=1024, width=1024, n=64, steps=1, out=tmp_path)
    assert sweep.trials.risk[0] > 0 and sum(file.stat().st_size for file in tmp_path.rglob("*")) < 1e6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"teacher_width": 1025, "d": 2000}, "1024"),
        ({"teacher_width": 30, "d": 20}, "do not fit"),
        ({"teacher_readout": "j"}, "set `teacher_width`"),
        ({"teacher_width": 3, "teacher_readout": "0*j"}, "not all 0"),
        ({"teacher_width": 3, "teacher_readout": "1/(j-2)"}, "must be finite"),
        ({"teacher_width": 3, "link": "z1*z2"}, "one index"),
        ({"teacher_width": 3, "method": "sgd", "mean_field": True}, "teacher_width"),
    ],
)
def test_a_fault_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        sindex.run(**settings)
