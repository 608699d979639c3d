"""Networks, step rules and written losses, against the same steps taken in NumPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, special

N, D, WIDTH = 90, 10, 3
NETWORK = f"run --data data.npz --student tanh --width {WIDTH} --readout alternating --stop never"


@pytest.fixture
def data(sindex):
    sindex(f"sample --link z1*z2+z1 --noise 0.1 --n {N} --d {D} --out data.npz")
    return np.load("data.npz")


def trained(sindex, words):
    """W and the readout at the end of a run, and its result."""
    trial = sindex(words + " --out run")["trials"][0]
    return np.load("run/theta.npy")[0], np.array(trial.get("readout", [])), trial


def gradients(x, y, weights, readout, loss_slope=np.subtract):
    units = np.tanh(x @ weights.T)
    slopes = loss_slope(units @ readout, y)[:, None]
    return (slopes * readout * (1 - units**2)).T @ x / len(y), (slopes * units).mean(axis=0)


def descent():
    return lambda gradient: gradient


def momentum(beta, looks_ahead=False):
    velocity = 0

    def direction(gradient):
        nonlocal velocity
        velocity = beta * velocity + gradient
        return gradient + beta * velocity if looks_ahead else velocity

    return direction


def adam():
    seen = []

    def direction(gradient):
        seen.insert(0, gradient)
        ages = np.arange(len(seen))
        first = np.average(seen, axis=0, weights=0.9**ages)
        second = np.average(np.square(seen), axis=0, weights=0.999**ages)
        return first / (np.sqrt(second) + 1e-8)

    return direction


def muon():
    nesterov = momentum(0.95, looks_ahead=True)
    return lambda gradient: linalg.polar(np.atleast_2d(nesterov(gradient)))[0].reshape(gradient.shape)


RULES = {
    "descent": descent,
    "momentum:0.8": lambda: momentum(0.8),
    "nesterov:0.8": lambda: momentum(0.8, looks_ahead=True),
    "adam": adam,
    "adamw": adam,
    "sign": lambda: np.sign,
    "muon": muon,
    "langevin:0": descent,
}


def test_a_sample_has_orthonormal_directions_and_their_labels(data):
    directions = data["theta_star"]
    np.testing.assert_allclose(directions @ directions.T, np.eye(2), atol=1e-14)
    z1, z2 = directions @ data["X"].T
    assert np.std(data["y"] - z1 * z2 - z1) == pytest.approx(0.1, rel=0.25)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("engine", ["plain", "batched"])
def test_each_rule_trains_both_layers_with_decay_and_a_schedule(sindex, data, rule, engine):
    weights, readout, _ = trained(sindex, f"{NETWORK} --steps 0")
    of_weights, of_readout = RULES[rule](), RULES[rule]()

    def with_decay(direction, gradient, theta):
        return direction(gradient) + 0.05 * theta if rule in ("adamw", "muon") else direction(gradient + 0.05 * theta)

    for step in range(25):
        in_weights, in_readout = gradients(data["X"], data["y"], weights, readout)
        weights = weights - 0.1 / np.sqrt(1 + step) * with_decay(of_weights, in_weights, weights)
        readout = readout - 0.02 * with_decay(of_readout, in_readout, readout)

    flags = f"--rule {rule} --engine {engine} --eta 0.1/sqrt(1+t) --eta-readout 0.02 --weight-decay 0.05 --steps 25"
    found_weights, found_readout, trial = trained(sindex, f"{NETWORK} {flags}")
    np.testing.assert_allclose(found_weights, weights, atol=1e-9)
    np.testing.assert_allclose(found_readout, readout, atol=1e-9)
    assert trial["loss"] == pytest.approx(np.mean((np.tanh(data["X"] @ weights.T) @ readout - data["y"]) ** 2) / 2)


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_keeps_every_neuron_on_its_sphere(sindex, data, rule):
    weights, readout, _ = trained(sindex, f"{NETWORK} --steps 0")
    direction = RULES[rule]()
    for _ in range(15):
        gradient, _ = gradients(data["X"], data["y"], weights, readout, lambda _, y: -y)
        weights = weights - 0.05 * direction(gradient - weights * (weights * gradient).sum(axis=1, keepdims=True))
        weights /= np.linalg.norm(weights, axis=1, keepdims=True)

    found, _, _ = trained(sindex, f"{NETWORK} --rule {rule} --loss correlation --eta 0.05 --steps 15")
    np.testing.assert_allclose(found, weights, atol=1e-9)


def test_muon_serves_more_neurons_than_dimensions(sindex):
    network = "run --link z1*z2 --student tanh --width 9 --d 4 --n 200 --rule muon --eta 0.1 --precision f64"
    before, after = (trained(sindex, f"{network} --steps {steps}")[0] for steps in (0, 1))
    np.testing.assert_allclose(linalg.svdvals(np.reshape(after - before, (9, 4))), 0.1, rtol=1e-6)


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_trains_a_single_neuron(sindex, data, rule):
    theta = np.linspace(-0.3, 0.4, D)
    np.savez("single.npz", X=data["X"], y=data["y"], theta0=theta)
    direction = RULES[rule]()
    for _ in range(20):
        theta = theta - 0.03 * direction(gradients(data["X"], data["y"], theta[None], np.ones(1))[0][0])

    found, _, _ = trained(sindex, f"run --data single.npz --link tanh --rule {rule} --eta 0.03 --steps 20")
    np.testing.assert_allclose(found, theta, atol=1e-9)


def test_sgd_repeats_each_batch_under_a_written_loss(sindex, data):
    weights, readout, _ = trained(sindex, f"{NETWORK} --steps 0")
    for step, first in enumerate(range(0, N, 4)):
        x, y = data["X"][first : first + 4], data["y"][first : first + 4]
        for _ in range(3):
            in_weights, in_readout = gradients(x, y, weights, readout, lambda s, y: -y * special.expit(-y * s))
            weights, readout = weights - 0.3 / (1 + step) * in_weights, readout - 0.01 * in_readout

    flags = "--method sgd --batch 4 --repeat 3 --loss ln(1+exp(-y*s)) --eta 0.3/(1+t) --eta-readout 0.01"
    found_weights, found_readout, _ = trained(sindex, f"{NETWORK} {flags}")
    np.testing.assert_allclose(found_weights, weights, atol=1e-12)
    np.testing.assert_allclose(found_readout, readout, atol=1e-12)


def test_langevin_samples_the_gibbs_law_of_a_linear_model(sindex):
    rng, temperature, eta = np.random.default_rng(0), 0.02, 0.2
    x, y = rng.standard_normal((40, 3)) * [0.6, 1, 1.4], rng.standard_normal(40)
    np.savez("linear.npz", X=x, y=y)
    sindex(
        f"run --data linear.npz --link z --rule langevin:{temperature} --eta {eta} --steps 200 --trials 4000 --out run"
    )

    hessian, thetas = x.T @ x / 40, np.load("run/theta.npy")
    stationary = linalg.solve_discrete_lyapunov(np.eye(3) - eta * hessian, 2 * eta * temperature * np.eye(3))
    np.testing.assert_allclose(thetas.mean(axis=0), np.linalg.lstsq(x, y)[0], atol=0.015)
    np.testing.assert_allclose(linalg.eigvalsh(np.cov(thetas.T), stationary), 1, atol=0.12)


def test_overlaps_and_cosines_are_those_of_the_weights(sindex, data):
    weights, _, trial = trained(sindex, f"{NETWORK} --eta 0.3 --steps 40")
    directions = data["theta_star"]
    np.testing.assert_allclose(trial["M"], weights @ directions.T, atol=1e-12)
    np.testing.assert_allclose(trial["Q"], weights @ weights.T, atol=1e-12)
    cosines_sq = np.sort(np.cos(linalg.subspace_angles(weights.T, directions.T)) ** 2)[::-1]
    np.testing.assert_allclose(trial["cosines_sq"], cosines_sq, atol=1e-10)
    assert trial["overlap_sq"] == pytest.approx(cosines_sq.mean())

    entries = pd.read_csv("run/overlaps.csv").query("step == 40 and matrix == 'M'")
    np.testing.assert_allclose(entries.pivot(index="row", columns="column", values="value"), trial["M"])
    np.testing.assert_allclose(pd.read_csv("run/trajectory.csv")[["cosine_sq_1", "cosine_sq_2"]].iloc[-1], cosines_sq)


@pytest.mark.parametrize(
    "covariance, variances",
    [
        ("identity", np.ones(D)),
        ("power:1.5", np.arange(1.0, D + 1) ** -1.5 / np.mean(np.arange(1.0, D + 1) ** -1.5)),
        ("spike:9", np.r_[10, np.ones(D - 1)]),
    ],
)
def test_rows_and_risk_have_the_covariance(sindex, covariance, variances):
    problem = f"--link erf(z1/sqrt(2))+erf(z2/sqrt(2)) --d {D} --covariance {covariance}"
    sindex(f"sample {problem} --n 20000 --out rows.npz")
    np.testing.assert_allclose(np.load("rows.npz")["X"].var(axis=0), variances, rtol=0.05)

    weights, readout, trial = trained(sindex, f"run {problem} --student erf(z/sqrt(2)) --width 3 --eta 0.5 --steps 30")
    # The arcsine law of Saad and Solla, for the student and the teacher as one network.
    rows, signs = np.vstack([weights, np.load("run/theta_star.npy")[0]]), np.r_[readout, -1, -1]
    gram = rows * variances @ rows.T
    lengths = np.sqrt(1 + np.diag(gram))
    assert trial["risk"] == pytest.approx(
        signs @ np.arcsin(gram / np.outer(lengths, lengths)) @ signs / np.pi, rel=5e-3
    )


@pytest.mark.parametrize("eta_readout", [0, 0.05])
def test_the_lowest_pairs_are_those_of_the_dense_hessian(sindex, data, eta_readout):
    training = f"{NETWORK} --eta 0.2 --eta-readout {eta_readout} --steps 10"
    weights, readout, _ = trained(sindex, training)
    theta = np.r_[weights.ravel(), readout]
    order = weights.size + (WIDTH if eta_readout else 0)

    def gradient(theta):
        in_weights, in_readout = gradients(data["X"], data["y"], theta[:-WIDTH].reshape(WIDTH, D), theta[-WIDTH:])
        return np.r_[in_weights.ravel(), in_readout]

    hessian = np.array([gradient(theta + step) - gradient(theta - step) for step in 1e-5 * np.eye(len(theta))]) / 2e-5
    values = np.linalg.eigvalsh(hessian[:order, :order])
    found = sindex(training.replace("run", "spectrum") + " --matrix hessian --lowest 3")["trials"][0]
    assert values[0] < 0
    np.testing.assert_allclose([pair["value"] for pair in found["lowest"]], values[:3], atol=1e-7)
    assert found["lambda1"] == pytest.approx(values[-1])


def test_the_lowest_pair_on_the_sphere_is_in_its_tangent_space(sindex):
    sindex(f"sample --link quadratic --n {N} --d {D} --out single.npz")
    x, y = (np.load("single.npz")[name] for name in "Xy")
    found = sindex("spectrum --data single.npz --loss correlation --steps 3000 --matrix hessian")["trials"][0]
    # At the top eigenvector of A*, the Hessian has the eigenvalues λ₁ − λᵢ.
    values = np.linalg.eigvalsh(2 * x.T * y @ x / N)[::-1]
    np.testing.assert_allclose([pair["value"] for pair in found["lowest"]], values[0] - values[1:3], rtol=1e-6)


def test_the_hessians_table_has_its_lowest_eigenvector(sindex):
    (trial,) = sindex("spectrum --matrix hessian --d 12 --steps 0 --out hessian")["trials"]
    table = np.genfromtxt("hessian/spectrum.csv", delimiter=",", names=True)
    assert table["lowest_overlap_sq"] == pytest.approx(trial["lowest"][0]["overlap_sq"])
    assert table["lowest_overlap_sq"] > 0.5 > table["overlap_sq"]
