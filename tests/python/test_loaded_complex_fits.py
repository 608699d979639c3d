"""`sindex.load` opens complex fits, also those of the release."""

from pathlib import Path

import numpy as np
import pytest

import sindex as package

RELEASED = Path(__file__).parents[1] / "formats/1/complex-fits"


@pytest.mark.parametrize("name", ["masks", "columns"])
def test_a_fit_of_the_release_predicts_what_it_did(name):
    found = package.load(RELEASED / f"{name}.json").predict(np.load(RELEASED / f"{name}-new.npy"))
    np.testing.assert_allclose(found.ravel(), np.load(RELEASED / f"{name}-predicted.npy").ravel(), rtol=1e-12)


@pytest.mark.parametrize("is_real", [False, True])
def test_a_loaded_fit_is_the_one_that_was_saved(tmp_path, is_real):
    rng = np.random.default_rng(0)
    masks, picture = np.exp(2j * np.pi * rng.random((5, 6, 6))), rng.random((6, 6))
    frames = np.fft.fftshift(abs(np.fft.fft2(masks * picture, norm="ortho")) ** 2, axes=(1, 2)) + 3
    fit = package.fit(frames[:4], masks=masks[:4], centred=True, dark=3, real=is_real, out=tmp_path / "fit")

    loaded = package.load(tmp_path / "fit")
    np.testing.assert_array_equal(loaded.theta, fit.theta)
    np.testing.assert_allclose(loaded.predict(masks[4:]), frames[4:], atol=1e-7)
    with pytest.raises(TypeError, match="has no limits"):
        package.predict(loaded, masks[4:])
