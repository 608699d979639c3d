"""A complex fit is opened on another day, and a sparse one is asked for by its flag."""

import json
from pathlib import Path

import numpy as np
import pytest
from test_camera import frames_of, normal
from test_complex import error, theta_of

RELEASED = Path(__file__).parent / "formats/1/complex-fits"


@pytest.mark.parametrize("name", ["masks", "columns"])
def test_a_fit_of_the_release_predicts_what_it_did(sindex, name):
    expected = np.load(RELEASED / f"{name}-predicted.npy")
    found = sindex(f"predict {RELEASED}/{name}.json {RELEASED}/{name}-new.npy")
    np.testing.assert_allclose(np.ravel(found["predictions"]), expected.ravel(), rtol=1e-12)


def test_a_saved_fit_keeps_its_camera(sindex):
    rng = np.random.default_rng(0)
    masks, picture, dark = np.exp(2j * np.pi * rng.random((5, 6, 6))), normal(rng, 6, 6), rng.random((8, 9))
    frames = frames_of(masks, picture, (8, 9)) + dark
    for name, array in dict(masks=masks[:4], frames=frames[:4], dark=dark, new=masks[4:], small=masks[:, :5]).items():
        np.save(name, array)
    sindex("fit frames.npy --masks masks.npy --centred --dark dark.npy --out fit")

    sindex("predict fit new.npy --out later")
    np.testing.assert_allclose(np.load("later/predictions.npy"), frames[4:], atol=1e-7)
    assert "must be some number × 6 × 6" in sindex("predict fit small.npy", status=2)

    damaged = json.loads(Path("fit/fit.json").read_text()) | {"shape": [5, 6]}
    Path("damaged.json").write_text(json.dumps(damaged))
    assert "is not that of its `theta`" in sindex("predict damaged.json new.npy", status=2)


def test_the_sparse_penalty_finds_a_complex_theta_from_few_rows(sindex):
    rng = np.random.default_rng(0)
    x, theta = normal(rng, 100, 150), np.r_[normal(rng, 3), np.zeros(147)]
    np.save("X", x)
    np.save("y", abs(x @ theta) ** 2)

    fit = sindex("fit X.npy y.npy --penalty sparse")
    assert (fit["verdict"], fit["penalty"]) == ("recovered", "sparse")
    assert error(theta_of(fit), theta) < 1e-6 and np.count_nonzero(theta_of(fit)) == 3
    assert "takes sparse or none" in sindex("fit X.npy y.npy --penalty ridge", status=2)
