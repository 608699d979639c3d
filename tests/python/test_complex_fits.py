"""Complex fits from arrays and from SciPy's operators."""

import pickle

import numpy as np
import pytest
from scipy.sparse.linalg import LinearOperator, aslinearoperator

import sindex

RNG = np.random.default_rng(0)


def normal(*shape):
    return RNG.standard_normal(shape) + 1j * RNG.standard_normal(shape)


X, THETA = normal(80, 16), normal(16)
Y = abs(X @ THETA) ** 2
MASKS, PICTURE = np.exp(2j * np.pi * RNG.random((4, 8, 10))), normal(8, 10) + 3
FRAMES = abs(np.fft.fft2(MASKS * PICTURE, norm="ortho")) ** 2


def is_same(found, truth):
    return np.allclose(found * np.exp(1j * np.angle(np.vdot(found, truth))), truth, atol=1e-8)


@pytest.mark.parametrize("rows", [X, np.asfortranarray(X), X.tolist(), aslinearoperator(X)])
def test_a_matrix_or_its_products(rows):
    fit = pickle.loads(pickle.dumps(sindex.fit(rows, np.minimum(Y, 150) + 3, link="hard:auto", offset=True)))
    assert isinstance(fit, sindex.ComplexFit) and fit.verdict == "recovered" and is_same(fit.theta, THETA)
    np.testing.assert_allclose(fit.predict(rows), np.minimum(Y, 150) + 3)


def test_masks_from_arrays_and_files(tmp_path):
    np.savez(tmp_path / "data.npz", masks=MASKS, y=FRAMES)
    fit = sindex.fit(FRAMES, masks=MASKS, predict=2 * MASKS[:1])
    assert is_same(fit.theta, PICTURE) and "global phase" in repr(fit) and fit.plot().svg
    np.testing.assert_allclose(fit.predictions, 4 * FRAMES[:1])
    np.testing.assert_array_equal(sindex.fit(tmp_path / "data.npz", masks=tmp_path / "data.npz").theta, fit.theta)


def test_a_camera_from_arrays_and_files(tmp_path):
    def seen(masks):
        light = abs(np.fft.fft2(masks * PICTURE, s=(13, 20), norm="ortho")) ** 2
        return np.minimum(np.fft.fftshift(light, axes=(1, 2)) + dark + 2, 65)

    rng = np.random.default_rng(1)
    dark, bad = 50 + rng.random((13, 20)), rng.random((13, 20)) < 0.03
    frames = np.where(bad, np.nan, seen(MASKS))
    np.save(tmp_path / "bad.npy", bad)
    with pytest.raises(ValueError, match="holds NaN.*bad_pixels"):
        sindex.fit(frames, masks=MASKS)

    for marks in bad, tmp_path / "bad.npy":
        with pytest.warns(sindex.Note) as notes:
            fit = sindex.fit(
                frames, masks=MASKS, centred=True, dark=[dark - 1, dark + 1], bad_pixels=marks, link="hard:65"
            )
        assert "constant background" in str(notes[-1].message) and fit.offset == pytest.approx(2)
        assert fit.verdict == "recovered" and fit.saturated_rows > 0 and is_same(fit.theta, PICTURE)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(fit)).predict(MASKS.conj()), seen(MASKS.conj()))

    with pytest.raises(ValueError, match="`dark` is for a complex fit"):
        sindex.fit(X.real, Y, dark=0)
    with pytest.raises(ValueError, match="`dark` must be a file too"):
        sindex.fit("frames.npy", masks="masks.npy", dark=dark)


def test_a_stack_of_patterns_and_their_frames():
    rng = np.random.default_rng(2)
    patterns, matrix = np.exp(2j * np.pi * rng.random((90, 3, 3))), rng.standard_normal((4, 5, 18)).view(complex)
    frames = abs(np.einsum("np,hwp->nhw", patterns.reshape(90, 9), matrix)) ** 2 + 7
    fit = sindex.fit(patterns[5:], frames[5:] + 0.01 * rng.standard_normal((85, 4, 5)), dark=7, predict=patterns[:5])

    assert fit.theta.shape == (4, 5, 9) and list(fit.fits.verdict) == ["approximate"] * 20
    assert 0 < fit.fits.relative_standard_error.max() < 0.01 and fit.unknowable == ["the phase of each row of θ"]
    np.testing.assert_allclose(fit.predictions, frames[:5], atol=0.05)


def test_a_real_operator_with_several_columns_of_labels():
    patterns, matrix = RNG.integers(0, 2, (100, 8)).astype(float), normal(3, 8)
    speckles = abs(patterns @ matrix.T) ** 2
    with pytest.raises(ValueError, match="complex=True"):
        sindex.fit(aslinearoperator(patterns), speckles)

    fit = sindex.fit(aslinearoperator(patterns), speckles, complex=True)
    assert list(fit.to_pandas().verdict) == ["recovered"] * 3 and all(fit.fits.conjugate_ambiguous)
    assert all(is_same(found, row) or is_same(found.conj(), row) for found, row in zip(fit.theta, matrix, strict=True))
    np.testing.assert_allclose(fit.predict(patterns), speckles, atol=1e-8)


@pytest.mark.parametrize(
    "adjoint, error, message",
    [
        (X.T.dot, ValueError, "conjugate transpose"),
        (lambda z: X.conj().T @ z / 80, ValueError, "a real factor"),
        (None, ValueError, "no `rmatvec`"),
        (lambda z: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_wrong_adjoint_is_refused(adjoint, error, message):
    with pytest.raises(error, match=message):
        sindex.fit(LinearOperator(X.shape, X.dot, adjoint, dtype=complex), Y)


def test_a_long_fit_shows_progress_and_can_be_interrupted():
    def interrupt(share):
        if 0 < share < 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sindex.fit(RNG.random((3, 128, 128)), masks=normal(3, 128, 128), progress=interrupt)


def test_the_theory():
    assert sindex.theory.amp(delta=1.5, complex=True).mse == pytest.approx(0.72986, abs=1e-5)
