"""Networks in the package, as arrays."""

import numpy as np
import pytest

import sindex as package

NETWORK = {"link": "z1*z2", "student": "quadratic", "width": 3, "readout": "alternating", "d": 12, "eta": 0.02}


def test_a_network_is_the_programs_with_its_matrices_as_arrays(sindex):
    run = package.run(**NETWORK, steps=30, trials=2, rule="adam", eta_readout=0.01)
    flags = [f"--{name}={value}" for name, value in NETWORK.items()]
    expected = sindex("run --steps 30 --trials 2 --rule adam --eta-readout 0.01", *flags)["trials"]

    assert (run.theta.shape, run.theta_star.shape) == ((2, 3, 12), (2, 2, 12))
    for trial, printed, directions in zip(run.trials, expected, run.theta_star, strict=True):
        assert trial.risk == printed["risk"] == trial.path.risk[-1]
        np.testing.assert_array_equal(trial.readout, printed["readout"])
        np.testing.assert_allclose(trial.M, trial.theta @ directions.T, atol=1e-14)
        np.testing.assert_array_equal(trial.path.Q[-1], trial.Q)
    assert run.trajectory.M.shape == (62, 3, 2) and len(run.trajectory.to_pandas()) == 62
    assert len(run.trials.to_pandas()) == 2


def test_the_chain_gives_weights_that_have_its_overlaps():
    run = package.run(**NETWORK | {"eta": "0.02/d"}, method="sgd")
    assert run.settings.engine == "chain"
    np.testing.assert_allclose(run.theta[0] @ run.theta_star[0].T, run.trials[0].M, atol=1e-12)
    np.testing.assert_allclose(run.theta[0] @ run.theta[0].T, run.trials[0].Q, atol=1e-12)


@pytest.mark.filterwarnings("ignore::sindex.Note")
def test_a_sample_brings_its_directions():
    problem = package.sample(link="z1*z2", d=12)
    training = {name: value for name, value in NETWORK.items() if name not in ("link", "d")}
    on_sample, drawn = package.run(data=problem, **training, steps=20), package.run(**NETWORK, steps=20)
    np.testing.assert_allclose(on_sample.trials[0].M, drawn.trials[0].M, atol=1e-12)
    with pytest.raises(ValueError, match="orthonormal"):
        package.run(data={"X": problem.X, "y": problem.y, "theta_star": 2 * problem.theta_star}, **training)
    with pytest.raises(ValueError, match="several indices"):
        package.fit(problem)


def test_a_callback_and_a_link_in_python_serve_a_network():
    seen = []
    square = package.Link(np.square, lambda z: 2 * z, name="square")
    own = package.run(**NETWORK | {"student": square}, steps=10, callback=seen.append)
    np.testing.assert_allclose(own.theta, package.run(**NETWORK, steps=10).theta, atol=1e-12)
    np.testing.assert_array_equal(seen[-1].theta, own.theta[0])
    assert list(seen[-1].readout) == [1, -1, 1]


def test_sweeps_spectra_and_theory_take_networks():
    sweep = package.sweep(**NETWORK | {"width": [2, 4]}, steps=20, record_every=5, trials=2)
    assert list(sweep.summary.width) == [2, 4] and (sweep.summary.risk_median > 0).all()
    sweep.plot(y="M")

    lowest = package.spectrum(**NETWORK, steps=5, matrix="hessian", lowest=3).trials[0].lowest
    np.testing.assert_allclose(lowest.vector @ lowest.vector.T, np.eye(3), atol=1e-8)
    assert lowest.vector.shape == (3, 36)

    # For a linear neuron M′ = γ(1 − M).
    path = package.theory.saad_solla("z", eta=0.5, overlap=0, time=[1, 2])
    np.testing.assert_allclose(path.M11, 1 - np.exp([-0.5, -1]), atol=1e-6)
    assert package.theory.threshold("z1^2 + z2^2").delta_weak == pytest.approx(1, rel=3e-3)
