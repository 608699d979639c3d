"""`sindex run --data` on files that NumPy wrote, against the same steps taken in NumPy."""

import numpy as np
import pandas as pd
import pytest


def problem(n=120, d=12):
    rng = np.random.default_rng(0)
    x, teacher = rng.standard_normal((n, d)), rng.standard_normal(d)
    teacher /= np.linalg.norm(teacher)
    return {"X": x, "y": np.minimum((x @ teacher) ** 2, 8), "theta_star": teacher, "theta0": rng.normal(0, 0.1, d)}


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("loss", ["squared", "correlation"])
@pytest.mark.parametrize("engine", ["auto", "batched"])
def test_steps_match_numpy(sindex, save, loss, engine):
    data = problem()
    save("data.npz", **data)
    x, y, teacher, theta = data.values()
    if loss == "correlation":
        theta = theta / np.linalg.norm(theta)
    overlaps = []
    for _ in range(60):
        overlaps.append((theta @ teacher) ** 2 / (theta @ theta))
        z = x @ theta
        gradient = x.T @ (np.where(z * z <= 8, 2 * z, 0) * (z * z - y if loss == "squared" else -y)) / len(y)
        if loss == "squared":
            theta = theta - 0.02 * gradient
        else:
            theta = theta - 0.02 * (gradient - theta * (theta @ gradient))
            theta /= np.linalg.norm(theta)
    result = sindex(f"run --data data.npz --loss {loss} --engine {engine} --eta 0.02 --steps 60 --out run")
    np.testing.assert_allclose(np.load("run/theta.npy"), [theta], atol=1e-12)
    np.testing.assert_allclose(pd.read_csv("run/trajectory.csv").overlap_sq[:-1], overlaps, atol=1e-12)
    error = min(np.sum((theta - sign * teacher) ** 2) for sign in (1, -1))
    assert result["trials"][0]["error_sq"] == pytest.approx(error)


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", "<f2", ">i4", "i1", "<u8", "?"])
@pytest.mark.parametrize("order", "CF")
def test_every_layout_gives_the_same_run(sindex, dtype, order):
    x = np.random.default_rng(1).integers(0, 2, (30, 4))
    y = (x @ [1.0, -1, 0.5, 0]) ** 2
    np.savez("clean.npz", X=x.astype(float), y=y)
    np.savez("other.npz", x=np.array(x, dtype=dtype, order=order), Y=y[:, None], note=np.array(["unrelated"]))
    clean, other = (sindex(f"run --data {name}.npz --steps 50")["trials"] for name in ("clean", "other"))
    assert clean == other and clean[0]["overlap_sq"] is None


def test_a_sample_is_the_problem_of_its_seed(sindex):
    sindex("sample --link hard:2 --d 9 --delta 5 --seed 3 --out sample.npz")
    data = np.load("sample.npz")
    np.testing.assert_allclose(data["y"], np.minimum((data["X"] @ data["theta_star"]) ** 2, 2), atol=1e-13)
    common = "run --link hard:2 --seed 3 --steps 30 "
    (drawn,) = sindex(common + "--d 9 --delta 5")["trials"]
    del drawn["risk"]
    assert sindex(common + "--data sample.npz")["trials"] == [drawn]


def with_nan(x):
    x[2, 4] = np.nan
    return x


@pytest.mark.parametrize(
    "name, change, cause",
    [
        ("X", with_nan, "NaN at row 3, column 5"),
        ("X", np.transpose, "transposed"),
        ("X", np.ravel, "must be a matrix"),
        ("X", lambda x: x + 0j, "complex"),
        ("X", lambda x: x.astype(object), "object"),
        ("y", lambda y: y[1:], "120 rows"),
        ("y", lambda y: y.reshape(2, -1), "120 rows"),
        ("theta0", lambda theta: theta[1:], "12 columns"),
    ],
)
def test_bad_files_are_refused_with_the_cause(sindex, tmp_path, name, change, cause):
    data = problem()
    np.savez("bad.npz", **{**data, name: change(data[name])})
    assert cause in sindex("run --data bad.npz --out run", status=2)
    assert not (tmp_path / "run").exists()


def test_a_flipped_bit_is_noticed(sindex, tmp_path):
    np.savez("data.npz", **problem())
    content = bytearray((tmp_path / "data.npz").read_bytes())
    content[1000] ^= 1
    (tmp_path / "data.npz").write_bytes(content)
    assert "checksum" in sindex("run --data data.npz", status=2)


def test_the_spectrum_matches_numpy(sindex):
    data = problem(400, 70)
    np.savez("data.npz", **data)
    values, vectors = np.linalg.eigh(2 * data["X"].T * data["y"] @ data["X"] / 400)
    (found,) = sindex("spectrum --data data.npz --all")["trials"]
    np.testing.assert_allclose(found["eigenvalues"], values[::-1], atol=1e-12)
    expected = [values[-1], values[-2], (vectors[:, -1] @ data["theta_star"]) ** 2]
    np.testing.assert_allclose([found["lambda1"], found["lambda2"], found["overlap_sq"]], expected, atol=1e-9)
