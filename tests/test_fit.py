"""`sindex fit` as a user meets it."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import PROGRAM
from scipy.optimize import least_squares

EXAMPLES = Path(__file__).parents[1] / "data/examples"


def problem(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((n, d)), 3 * rng.standard_normal(d), rng


def distance(found, theta):
    return min(np.linalg.norm(found - theta), np.linalg.norm(found + theta)) / np.linalg.norm(theta)


def test_a_table_gives_named_coefficients_a_report_and_predictions(sindex):
    x, theta, rng = problem(40, 4)
    names = ["=cmd()", "<b>width</b>", "höhe", "d"]
    pd.DataFrame(x, columns=names).assign(counts=(x @ theta) ** 2)[["counts", *names]].to_csv("train.csv")
    new = pd.DataFrame(rng.standard_normal((3, 4)), columns=names)
    new[names[::-1]].to_csv("new.csv", index=False)
    fit = sindex("fit train.csv --target counts --predict new.csv --out fit")
    assert fit["verdict"] == "recovered" and fit["columns"] == names and distance(fit["theta"], theta) < 1e-12
    np.testing.assert_allclose(fit["predictions"], (new @ theta) ** 2)
    np.testing.assert_allclose(pd.read_csv("fit/predictions.csv").y, fit["predictions"])
    assert list(np.load("fit/theta.npy")) == fit["theta"] == json.loads(Path("fit/fit.json").read_text())["theta"]
    assert list(pd.read_csv("fit/theta.csv").column) == ["'=cmd()", *names[1:]]
    page = Path("fit/index.html").read_text()
    assert "&lt;b&gt;width" in page and "<b>width" not in page and Path("fit/fit.png").exists()


def test_a_noisy_fit_is_the_least_squares_fit_with_its_standard_errors(sindex):
    x, theta, rng = problem(300, 10)
    y = (x @ theta) ** 2 + 5 + 2 * rng.standard_normal(300)
    np.save("X.npy", x), np.save("y.npy", y)
    fit = sindex("fit X.npy y.npy --offset")
    peer = least_squares(lambda p: (x @ p[:-1]) ** 2 + p[-1] - y, [*theta, 5], xtol=1e-14, ftol=1e-14)
    noise = np.sqrt(2 * peer.cost / (300 - 11))
    influence = np.linalg.pinv(peer.jac)
    leverage = np.diag(peer.jac @ influence)
    errors = np.sqrt(influence**2 @ ((peer.fun / (1 - leverage)) ** 2 * (1 - leverage.mean())))
    assert fit["verdict"] == "approximate" and distance(fit["theta"], peer.x[:-1]) < 1e-7
    found = [*fit["standard_errors"], fit["offset_error"], fit["offset"], fit["noise"]]
    np.testing.assert_allclose(found, [*errors, peer.x[-1], noise], rtol=1e-4)


def test_unrelated_labels_fail_with_status_1_and_still_give_json(sindex):
    x, _, rng = problem(80, 50)
    np.savez("data.npz", X=x, y=rng.standard_normal(80) ** 2)
    done = subprocess.run([PROGRAM, "fit", "data.npz", "--json"], capture_output=True)
    fit = json.loads(done.stdout)
    assert (done.returncode, fit["verdict"], len(fit["theta"])) == (1, "failed", 50) and fit["r_squared"] > 0.8


@pytest.mark.parametrize("change, advice", [(lambda y: np.minimum(y, 50), "hard:auto"), (lambda y: y + 9, "offset")])
def test_a_wrong_model_gets_advice(sindex, change, advice):
    x, theta, _ = problem(400, 5, seed=1)
    np.savez("data.npz", X=x, y=change((x @ theta) ** 2))
    done = subprocess.run([PROGRAM, "fit", "data.npz"], capture_output=True, text=True)
    assert advice in done.stderr and "recovered" not in done.stdout


def test_the_teacher_in_a_file_is_only_compared_with(sindex):
    sindex("sample --link hard:4 --d 40 --delta 3 --out sample.npz")
    data = np.load("sample.npz")
    np.savez("blind.npz", X=data["X"], y=data["y"])
    seen, blind = (sindex(f"fit {name}.npz --link hard:4") for name in ("sample", "blind"))
    assert seen["theta"] == blind["theta"] and seen["error_sq"] < 1e-20 and blind["error_sq"] is None


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("--link hard", "truncation level"),
        ("--solver newton", "amplitude-flow"),
        ("--solver gd --offset", "use the solver auto"),
        ("--predict absent.csv", "absent.csv"),
    ],
)
def test_bad_requests_write_nothing(sindex, flags, cause):
    assert cause in sindex(f"fit {flags} --out fit", EXAMPLES / "intensities.csv", status=2)
    assert not list(Path().glob("fit/*"))


def test_the_example_is_recovered(sindex):
    fit = sindex("fit", EXAMPLES / "intensities.csv")
    assert fit["verdict"] == "recovered"
    np.testing.assert_allclose(fit["theta"], [3, -1, 2, 0.5, -2.5, 1.5])


def test_state_evolution_has_the_published_error(sindex):
    row = sindex("theory amp --delta 0.88")
    assert row["mse"] == pytest.approx(0.694, abs=2e-3) and row["overlap_sq"] == pytest.approx(1 - row["mse"])


def test_a_fit_and_a_run_do_not_overwrite_each_other(sindex):
    sindex("run --d 4 --steps 1 --out run"), sindex("fit --out fit", EXAMPLES / "intensities.csv")
    assert "holds a run" in sindex("fit --out run", EXAMPLES / "intensities.csv", status=2)
    assert "holds a fit" in sindex("run --d 4 --steps 1 --out fit", status=2)
    assert (np.load("run/theta.npy").shape, np.load("fit/theta.npy").shape) == ((1, 4), (6,))
