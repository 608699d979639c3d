"""Observables against NumPy, and the observables, rules, starts and teachers that are written in Python."""

import pickle

import numpy as np
import pytest

import sindex

QUADRATIC = {"link": "quadratic", "d": 12, "delta": 6, "seed": 3}
STEPS = {"eta": 0.01, "steps": 30, "init_radius": 0.5, "stop": "never", "record_every": 5}


def with_iterates(**settings):
    thetas = []
    run = sindex.run(callback=lambda iterate: thetas.append(iterate.theta), **settings)
    return run, np.array(thetas)


def assert_close(found, expected, tolerance=1e-9):
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance, equal_nan=False)


@pytest.mark.parametrize("geometry", ["euclidean", "sphere"])
def test_the_hessian_is_that_of_a_dense_solver(geometry):
    problem = sindex.sample(**QUADRATIC)
    X, y = problem.X, problem.y
    start = {"init_radius": None} if geometry == "sphere" else {}
    run, thetas = with_iterates(**QUADRATIC, **STEPS | start, geometry=geometry, observe="hessian", design="stored")

    for point, theta in zip(run.trajectory, thetas, strict=True):
        z = X @ theta
        hessian = X.T * (6 * z * z - 2 * y) @ X / len(y)
        basis = np.eye(len(theta))
        if geometry == "sphere":
            hessian -= np.mean(2 * (z * z - y) * z * z) * basis
            basis = np.linalg.svd(theta[None])[2][1:].T
        values, vectors = np.linalg.eigh(basis.T @ hessian @ basis)
        assert_close(point.hessian_lowest, values[0], 1e-5)
        assert_close(point.hessian_overlap_sq, (problem.theta_star @ basis @ vectors[:, 0]) ** 2, 5e-3)


@pytest.mark.parametrize("engine", ["auto", "plain", "batched", "subspace"])
def test_a_correlation_is_the_cosine_with_an_earlier_iterate(engine):
    settings = QUADRATIC | STEPS | {"design": "stored"}
    _, thetas = with_iterates(**settings | {"record_every": 1})
    units = thetas / np.linalg.norm(thetas, axis=1, keepdims=True)

    path = sindex.run(**settings, observe=["correlation:0", "correlation:d-5"], engine=engine).trajectory
    assert path.step.tolist() == list(range(0, 31, 5))
    assert_close(path.correlation_0, units[::5] @ units[0], 1e-6)
    assert_close(path.correlation_7[2:], units[10::5] @ units[7], 1e-6)
    assert np.isnan(path.correlation_7[:2]).all()


def test_the_risk_and_the_overlap_under_a_covariance_have_closed_forms():
    settings = QUADRATIC | {"covariance": "power:1"}
    run, thetas = with_iterates(**settings, **STEPS, observe="risk,overlap_cov")
    variances = 1 / np.arange(1, 13)
    variances /= variances.mean()

    teacher = run.theta_star[0]
    q, m, t = thetas**2 @ variances, thetas @ (variances * teacher), teacher**2 @ variances
    assert_close(run.trajectory.risk, (3 * q * q + 3 * t * t - 2 * q * t - 4 * m * m) / 2, 1e-6)
    assert_close(run.trajectory.overlap_cov, m / np.sqrt(q * t))


def test_the_loss_along_sgd_is_that_of_all_rows():
    problem = sindex.sample(**QUADRATIC)
    run, thetas = with_iterates(**QUADRATIC, method="sgd", batch=8, passes=3, eta=0.01, record_every=4, observe="loss")
    assert_close(run.trajectory.loss, np.mean(((thetas @ problem.X.T) ** 2 - problem.y) ** 2, axis=1) / 2)


def test_logarithmic_points_are_even_in_ln_t():
    steps = sindex.run(**QUADRATIC, **STEPS | {"steps": 1024, "record_every": "log:2"}).trajectory.step
    assert steps[0] == 0 and steps[-1] == 1024
    assert_close(np.diff(np.log2(steps[steps >= 32])), 0.5, 0.06)


def peak(iterate):
    return np.abs(iterate.theta).max()


def test_a_function_is_observed_in_runs_sweeps_searches_and_plots():
    def cosine_sq(iterate):
        return (iterate.theta @ iterate.theta_star) ** 2 / (iterate.theta @ iterate.theta)

    run, thetas = with_iterates(**QUADRATIC, **STEPS, observe=[peak, "correlation:0", cosine_sq])
    assert_close(run.trajectory.peak, np.abs(thetas).max(axis=1))
    assert_close(run.trajectory.cosine_sq, run.trajectory.overlap_sq)
    assert run.trials[0].peak == run.trajectory.peak[-1]

    sweep = sindex.sweep(**QUADRATIC | {"d": [12, 24]}, **STEPS, trials=3, observe={"top": peak})
    assert_close(sweep.trials.top[0], run.trials[0].peak)
    assert_close(sweep.trajectory.top[:7], run.trajectory.peak)
    assert "top against step" in pickle.loads(pickle.dumps(sweep)).plot(x="step", y="top").caption

    search = {"loss": "correlation", "d": 16, "steps": 50, "find": "delta", "delta": [0.5, 12], "trials": 48}
    by_function = sindex.sweep(**search, within=2, observe=cosine_sq, goal="cosine_sq", success=0.5)
    assert_close(by_function.thresholds.delta, sindex.sweep(**search, within=2, success=0.5).thresholds.delta)


def test_a_folder_keeps_the_trials_of_a_function_only_while_it_is_the_same(tmp_path):
    def scaled_norm(factor):
        return {"size": lambda iterate: factor * iterate.norm}

    def sweep(factor):
        return sindex.sweep(**QUADRATIC, **STEPS, observe=scaled_norm(factor), out=tmp_path).trials

    assert_close(sweep(1).size, sweep(1).norm)
    stored = set(tmp_path.glob("parts/*"))
    sweep(1)
    assert stored and set(tmp_path.glob("parts/*")) == stored
    with pytest.raises(ValueError, match="folder"):
        sweep(2)


def heavy_ball(theta, gradient, state):
    state.velocity = 0.5 * state.velocity + gradient if state.step else gradient
    return theta - state.eta * state.velocity


@pytest.mark.parametrize(
    "more", [{}, {"geometry": "sphere", "init_radius": None}, {"link": "z1*z2", "student": "tanh", "width": 3}]
)
def test_a_rule_with_state_takes_the_steps_of_the_built_in_one(more):
    settings = QUADRATIC | STEPS | {"trials": 3, "design": "stored"} | more
    expected = sindex.run(**settings, rule="momentum:0.5")
    assert_close(sindex.run(**settings, rule=heavy_ball).theta, expected.theta)
    assert_close(sindex.sweep(**settings, rule=[heavy_ball]).trials.loss, expected.trials.loss)


def test_a_rule_s_noise_is_seeded_and_differs_between_trials():
    def wander(theta, gradient, state):
        return state.rng.standard_normal(theta.shape)

    first, again = (sindex.run(**QUADRATIC, **STEPS, trials=2, rule=sindex.Rule(wander, adds_noise=True)) for _ in "12")
    assert (first.theta == again.theta).all() and (first.theta[0] != first.theta[1]).all()
    with pytest.raises(ValueError, match="adds_noise=True"):
        sindex.run(**QUADRATIC, **STEPS, rule=wander)


def test_a_start_may_be_an_array_or_a_function_of_the_data():
    def top_eigenvector(X, y):
        return np.linalg.eigh(X.T * y @ X)[1][:, -1]

    vector = np.arange(12.0)
    assert (sindex.run(**QUADRATIC, steps=0, init=vector).theta[0] == vector).all()
    assert_close(sindex.sweep(**QUADRATIC, steps=0, init=[vector, 2 * vector]).trials.norm, [506**0.5, 2024**0.5])

    settings = QUADRATIC | {"d": 70, "steps": 0, "trials": 2, "design": "stored"}
    expected = sindex.run(**settings, init="spectral").trials.overlap_sq
    assert_close(sindex.run(**settings, init=top_eigenvector).trials.overlap_sq, expected, 1e-5)


def test_a_teacher_gives_the_run_of_its_formula():
    settings = STEPS | {"d": 10, "student": "tanh", "width": 3, "design": "stored"}
    own = sindex.run(**settings, link=sindex.Teacher(lambda z1, z2: z1 * np.tanh(z2), 2))
    formula = sindex.run(**settings, link="z1*tanh(z2)")
    assert_close(own.theta, formula.theta)
    assert_close(own.trials.risk, formula.trials.risk, 1e-6)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"observe": lambda iterate: iterate.theta}, "must return one number"),
        ({"observe": lambda iterate: "low"}, "must return a real number"),
        ({"observe": {"norm": peak}}, "already have a `norm`"),
        ({"observe": {"a b": peak}}, "must start with a letter"),
        ({"observe": {"top": 3}}, "must be a function"),
        ({"observe": "hesian"}, "is not one of"),
        ({"rule": lambda theta, gradient, state: theta[:3]}, r"must return shape \(12,\)"),
        ({"init": np.ones(5)}, r"must return shape \(12,\)"),
        ({"init": np.full(12, np.nan)}, "not finite"),
        ({"init": lambda size: np.ones(size)}, "`size` is none of them"),
        ({"link": sindex.Teacher(np.tanh, 1)}, "one index is a link"),
    ],
)
def test_a_fault_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        sindex.run(**QUADRATIC | {"steps": 3} | settings)


@pytest.mark.parametrize(
    ("formulas", "numbers"),
    [
        ({"rule": "langevin:1/d"}, {"rule": "langevin:0.0625"}),
        ({"student": "tanh(z*d/32)"}, {"student": "tanh(z*0.5)"}),
        ({"method": "sgd", "batch": 8, "eta": "batch/800"}, {"method": "sgd", "batch": 8, "eta": 0.01}),
        ({"rule": "langevin:0.01+0*t"}, {"rule": "langevin:0.01"}),
    ],
)
def test_a_formula_gives_the_run_of_its_number(formulas, numbers):
    settings = {"link": "tanh", "d": 16, "eta": 0.01, "init_radius": 0.5} | (
        {} if "batch" in numbers else {"steps": 20}
    )
    assert_close(sindex.run(**settings | formulas).theta, sindex.run(**settings | numbers).theta)


def test_a_temperature_in_t_sets_the_variance_of_each_step():
    # On this flat student there is no gradient, so θ is a sum of independent steps of variance 2ηT(t).
    settings = {"link": "tanh", "student": "1e-9*z", "d": 4000, "delta": 0.01, "eta": 0.1, "steps": 100}
    run = sindex.run(**settings, init_radius=1e-9, rule="langevin:t/100")
    assert run.theta.var() == pytest.approx(2 * 0.1 * np.arange(100).sum() / 100, rel=0.07)
