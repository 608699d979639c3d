"""Rows that are not Gaussian, teachers that are not uniform, the streamed design, and theory beside them."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import sindex

pytestmark = pytest.mark.filterwarnings("ignore::sindex.Note")
POWER = 1 / np.arange(1, 41) / np.mean(1 / np.arange(1, 41))


@pytest.mark.parametrize("degrees", [3, 8])
def test_heavy_tails_are_student_s_at_the_variance_1(degrees):
    entries = sindex.sample(d=100, delta=10, inputs=f"student:{degrees}").X.ravel()
    assert stats.kstest(entries, stats.t(degrees, scale=(1 - 2 / degrees) ** 0.5).cdf).pvalue > 0.01
    assert stats.kstest(entries, stats.t(degrees + 2, scale=(1 - 2 / (degrees + 2)) ** 0.5).cdf).pvalue < 0.01


def test_signs_are_fair_and_independent():
    X = sindex.sample(d=150, n=4000, inputs="rademacher").X
    assert set(X.ravel()) == {-1, 1} and abs(X.mean()) < 4 / X.size**0.5
    assert np.abs(X.T @ X / 4000 - np.eye(150)).max() < 5 / 4000**0.5


@pytest.mark.parametrize(
    "more",
    [
        {"design": "fast"},
        {"design": "lazy"},
        {"engine": "chain", "method": "sgd"},
        {"d": "inf"},
        {"goal": "risk"},
        {"observe": "risk"},
        {"mean_field": True},
    ],
)
def test_what_needs_gaussian_rows_is_refused_for_others(more):
    with pytest.raises(ValueError, match=r"inputs|Gaussian"):
        sindex.run(**{"d": 16, "inputs": "rademacher"} | more)


def test_nor_is_it_used_unasked():
    run = sindex.run(inputs="rademacher", d=2048, delta=2, loss="correlation", steps=100, precision="f32")
    assert run.settings.design == "stored" and run.trials[0].risk is None
    assert sindex.run(inputs="rademacher", d=32, method="sgd", delta=5).settings.engine == "plain"
    sweep = sindex.sweep(
        link="hard:4",
        student="quadratic",
        loss="correlation",
        d=16,
        delta=[2, 4],
        steps=5,
        inputs=["gaussian", "rademacher"],
    )
    assert (
        sum(
            "--" in line.get_linestyle() or line.is_dashed()
            for line in sweep.plot().draw().lines
            if len(line.get_xdata())
        )
        == 1
    )


def test_a_sparse_teacher_has_its_share_of_entries_in_each_trial():
    teachers = sindex.run(d=200, teacher_prior="sparse:0.05", trials=20, steps=0).theta_star
    assert ((teachers != 0).sum(axis=1) == 10).all() and (teachers != 0).any(axis=0).sum() > 100
    np.testing.assert_allclose(np.linalg.norm(teachers, axis=1), 1)


def test_a_decaying_teacher_has_its_variances():
    teachers = sindex.run(d=400, n=1, teacher_prior="power:0.5", trials=400, steps=0).theta_star
    ranks = np.arange(1, 401)
    assert np.polyfit(np.log(ranks), np.log(np.mean(teachers**2, axis=0)), 1)[0] == pytest.approx(-0.5, abs=0.02)


@pytest.mark.parametrize("prior", ["uniform", "sparse:0.2", "power:2"])
def test_under_a_covariance_the_indices_are_standard(prior):
    problem = {"d": 40, "covariance": "power:1", "teacher_prior": prior}
    run = sindex.run(**problem, link="z1*z2", student="quadratic", width=3, trials=3, steps=5)
    for teacher in run.theta_star:
        np.testing.assert_allclose(teacher * POWER @ teacher.T, np.eye(2), atol=1e-12)

    # The risk and the cosines, from new rows and from the two spans.
    x = np.random.default_rng(0).standard_normal((400_000, 40)) * POWER**0.5
    trial, teacher = run.trials[0], run.theta_star[0]
    misses = (x @ trial.theta.T) ** 2 @ trial.readout - (x @ teacher.T).prod(axis=1)
    assert trial.risk == pytest.approx(np.mean(misses**2) / 2, rel=0.04)
    bases = [np.linalg.qr(rows.T)[0] for rows in (trial.theta, teacher)]
    np.testing.assert_allclose(trial.cosines_sq, np.linalg.svd(bases[0].T @ bases[1])[1] ** 2, atol=1e-9)


def test_such_a_teacher_is_recovered_at_its_own_length():
    run = sindex.run(link="tanh", d=12, covariance="power:1", teacher_prior="power:2", trials=3)
    assert run.trials.error_sq.max() < 1e-10 and np.linalg.norm(run.theta_star, axis=1).max() < 0.9


def test_a_sweep_that_was_begun_with_unit_teachers_keeps_them(tmp_path):
    grid = {"d": 8, "covariance": "power:1", "steps": 3, "out": tmp_path}
    begun = sindex.sweep(**grid, teacher_prior="unit", trials=2).trials.overlap_sq

    # As a version without that setting stored it.
    manifest = json.loads(Path(tmp_path, "sweep.json").read_text())
    for cell in manifest["cells"]:
        del cell["given"]["teacher_prior"], cell["settings"]["teacher_prior"]
    del manifest["crc32"]
    Path(tmp_path, "sweep.json").write_text(json.dumps(manifest | {"format": 1}))

    more = sindex.sweep(**grid, trials=3)
    assert "teacher_prior = unit" in str(more.notes) and (more.trials.overlap_sq[:2] == begun).all()


@pytest.mark.parametrize(
    "training",
    [
        {"method": "sgd", "passes": 2},
        {"method": "sgd", "passes": 3, "batch": 32, "width": 3, "precision": "f32", "inputs": "student:5"},
        {"method": "sgd", "passes": 3, "batch": 7, "persistence": 3, "inputs": "rademacher", "observe": "loss"},
        {"steps": 20, "init": "spectral"},
    ],
)
def test_a_streamed_x_gives_the_path_of_a_stored_one(training):
    settings = {"link": "tanh", "d": 30, "delta": 30, "covariance": "power:1", "eta": 0.01, "trials": 3} | training
    stored, streamed = (sindex.run(**settings, design=design) for design in ("stored", "streamed"))
    assert (stored.theta == streamed.theta).all() and stored.trials.overlap_sq.min() > 0
    np.testing.assert_array_equal(stored.trajectory.loss, streamed.trajectory.loss)


def test_auto_streams_a_large_x(sindex):
    Path("large.toml").write_text("method = 'sgd'\ncovariance = 'power:1'\nd = 1024\nn = [1e4, 1e7]")
    cells = sindex("sweep large.toml --dry-run")["cells"]
    assert [cell["settings"]["design"] for cell in cells] == ["stored", "streamed"]


@pytest.fixture
def rows(tmp_path):
    generator = np.random.default_rng(1)
    rows = 100 + generator.exponential(size=(600, 6)) @ generator.uniform(0, 30, (6, 6))
    np.save(tmp_path / "rows.npy", rows)
    return rows


def test_a_teacher_is_planted_on_a_file_s_rows(rows, tmp_path):
    centred = rows - rows.mean(axis=0)
    centred /= centred.std()
    problem = sindex.sample(inputs=tmp_path / "rows.npy", link="z1*z2", delta=20)

    found = np.abs(problem.X[:, None] - centred).max(axis=2).argmin(axis=1)
    np.testing.assert_allclose(problem.X, centred[found], atol=1e-12)
    assert len(set(found)) == 120
    np.testing.assert_allclose(np.cov(problem.theta_star @ centred.T, bias=True), np.eye(2), atol=1e-9)
    np.testing.assert_allclose(problem.y, (problem.X @ problem.theta_star.T).prod(axis=1))
    assert (sindex.sample(inputs=tmp_path / "rows.npy", delta=20, seed=1).X != problem.X).any()


def test_any_form_of_the_file_gives_one_sweep(rows, tmp_path):
    lines = ["id;" + ";".join("abcdef")] + [
        ";".join([str(at), *map(repr, row)]) for at, row in enumerate(rows.tolist())
    ]
    Path(tmp_path, "rows.csv").write_text("\n".join(lines))
    np.savez(tmp_path / "rows.npz", X=rows, y=rows[:, 0])

    files = [tmp_path / f"rows.{ending}" for ending in ("npy", "csv", "npz")]
    sweep = sindex.sweep(inputs=files, link="tanh", delta=[2, 50], trials=2, observe="overlap_cov")
    found = sweep.trials.overlap_cov.reshape(3, 4) if sweep.trials.delta[2] == 50 else None
    assert (found == found[0]).all() and found[0, 2:].min() > 0.99


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"delta": 101}, "at most 100"),
        ({"d": 6}, "sets it"),
        ({"covariance": "power:1"}, "its own"),
        ({"target": "y"}, "a teacher"),
    ],
)
def test_a_file_of_inputs_rules_some_settings_out(rows, tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        sindex.run(inputs=tmp_path / "rows.npy", **settings)


def needed_by_message_passing(strength, density):
    """The δ at which this signal strength is a fixed point, on the quadratic link."""

    def estimate_sq(seen):
        wide = density * stats.norm.pdf(seen, scale=(1 + strength / density) ** 0.5)
        return (wide * seen * strength**0.5 / (density + strength)) ** 2 / (wide + (1 - density) * stats.norm.pdf(seen))

    q = integrate.trapezoid(estimate_sq(seen := np.linspace(-30, 30, 3001)), seen)
    normal, weights = np.polynomial.hermite_e.hermegauss(200)
    belief, z = q**0.5 * normal[:, None], q**0.5 * normal[:, None] + (1 - q) ** 0.5 * normal
    moves_sq = (z * np.tanh(z * belief / (1 - q)) - belief) ** 2
    return strength * (1 - q) ** 2 / (weights @ moves_sq @ weights / weights.sum() ** 2)


def test_a_sparse_teacher_is_recovered_from_fewer_samples():
    barrier = optimize.minimize_scalar(lambda strength: -needed_by_message_passing(strength, 0.3), bounds=(0.1, 2))
    table = sindex.theory.amp(density=[0.3, 1], delta=0.75)
    assert table.delta_exact[0] == pytest.approx(-barrier.fun, abs=1e-4)
    assert table.delta_exact[0] == pytest.approx(0.706, abs=0.002)
    assert table.overlap_sq[0] == 1 and table.overlap_sq[1] == sindex.theory.amp(delta=0.75).overlap_sq


@pytest.mark.parametrize(
    ("link", "exponents", "transformation"),
    [
        ("hard:8", (2, 2), "y"),
        ("hermite:3", (3, 1), "y^3"),
        ("hermite:4", (4, 2), "y^2"),
        ("z^2*exp(-z^2)", (4, 4), "y"),
    ],
)
def test_the_generative_exponent_is_that_of_damian_and_others(link, exponents, transformation):
    found = sindex.theory.constants(link)
    assert (found.information_exponent, found.generative_exponent) == exponents
    assert found.transformation == transformation


@pytest.mark.parametrize(("delta", "expected"), [(0.5, 0), (1, 0.139), (2, 0.433)])
def test_the_best_spectral_method_on_a_product(delta, expected):
    found = sindex.theory.optimal_spectral("z1*z2", delta=delta)
    assert [found.cosine_sq_1, found.cosine_sq_2] == pytest.approx([expected] * 2, abs=0.003)


@pytest.mark.parametrize("link", ["z1*z2", "z1^2 + 0.3*z2^2", "z1^2 + z2^2 + z3^2", "z1^2 + 2*z1*z2"])
def test_its_start_reaches_those_cosines(link):
    predicted = sindex.theory.optimal_spectral(link, delta=6)
    width = 3 if "z3" in link else 2
    run = sindex.run(
        link=link, student="quadratic", width=width, d=4000, delta=6, init="optimal-spectral", steps=0, design="fast"
    )
    expected = [predicted[f"cosine_sq_{number + 1}"] for number in range(width)]
    assert run.trials[0].cosines_sq == pytest.approx(expected, abs=0.05)


def test_its_top_eigenvalue_is_1():
    problem = sindex.sample(link="z1*z2", d=1000, delta=4)
    X, y = problem.X, problem.y
    # Along (z₁ + z₂)/√2, E[z² | y] has this closed form.
    moments = np.abs(y) * special.k1e(np.abs(y)) / special.k0e(np.abs(y)) + y
    values, vectors = np.linalg.eigh(X.T * (1 - 1 / moments) @ X / 1000)
    assert values[-1] == pytest.approx(1, abs=0.12)

    start = sindex.run(data=problem, link="z1*z2", student="tanh", width=2, init="optimal-spectral", steps=0).theta[0]
    assert np.sum((start @ vectors[:, -1]) ** 2) > 0.98


def test_a_teacher_with_a_pole_has_its_best_start_and_no_risk():
    ratio = sindex.theory.optimal_spectral("z1/z2", delta=1.5)
    problem = {"student": "quadratic", "width": 2, "d": 6000, "delta": 1.5, "steps": 0, "design": "fast"}
    trial = sindex.run(link="z1/z2", init="optimal-spectral", **problem).trials[0]
    assert trial.cosines_sq == pytest.approx([ratio.cosine_sq_1, ratio.cosine_sq_2], abs=0.05)
    assert trial.risk is None
    assert sindex.run(link="z1*z2/(z1^2 + z2^2)", **problem).trials[0].risk > 0


def population_flow(folder, **settings):
    run = sindex.run(method="sgd", covariance="power:1", d=24, out=folder, **settings)
    return run, np.genfromtxt(folder / "mean-field.csv", delimiter=",", names=True)


def test_the_population_flow_of_a_linear_student_has_its_closed_form(tmp_path):
    problem = {"link": "linear", "n": 200_000, "batch": 10, "eta": 2e-4, "init_radius": 1e-9}
    run, flow = population_flow(tmp_path, **problem)
    variances = 1 / np.arange(1, 25) / np.mean(1 / np.arange(1, 25))
    misses = run.theta_star[0] * np.exp(-2e-4 * np.outer(flow["step"], variances))
    np.testing.assert_allclose(flow["error_sq"], np.sum(misses**2, axis=1), rtol=0.01)


@pytest.mark.parametrize(
    "problem",
    [
        {"link": "hard:8", "init": "overlap:0.3", "teacher_prior": "power:0.5", "noise": 0.2},
        {"link": "tanh", "geometry": "sphere", "seed": 3},
        {"link": "z1*z2", "student": "relu", "width": 4, "weight_decay": 0.01},
    ],
)
def test_one_pass_with_small_steps_follows_the_population_flow(tmp_path, problem):
    run, flow = population_flow(tmp_path, n=600_000, batch=20, eta=1e-4, **problem)
    path = run.trials[0].path
    for name in ("overlap_sq", "norm"):
        assert flow[name][0] == pytest.approx(path[name][0], rel=1e-6)
        np.testing.assert_allclose(flow[name], np.interp(flow["step"], path.step, path[name]), atol=0.02)
    assert abs(flow["overlap_sq"][-1] - flow["overlap_sq"][0]) > 0.15
