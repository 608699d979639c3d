"""A camera's frames as they come, against NumPy's FFT and a planted θ."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM
from PIL import Image
from test_complex import error, pages, theta_of

ROOT = Path(__file__).parents[1]


def normal(rng, *shape):
    return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)


def frames_of(masks, picture, size=None):
    return np.fft.fftshift(abs(np.fft.fft2(masks * picture, s=size, norm="ortho")) ** 2, axes=(1, 2))


def test_the_manuals_job_predicts_the_next_frame(sindex, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["picture.py"])
    made = runpy.run_path(ROOT / "examples/picture.py")
    for name in "frames.tif", "dark.tif", "bad.png":
        np.testing.assert_array_equal(Image.open(f"camera/{name}"), Image.open(ROOT / "data/examples/camera" / name))

    fit = sindex(
        "fit camera/frames.tif --masks camera/masks.npz --centred --dark camera/dark.tif --bad-pixels camera/bad.png "
        "--family poisson --link hard:4095 --predict camera/next.npz --out fit"
    )
    truth = made["picture"] * (made["radius"] < 1) * np.sqrt(made["CAMERA_PHOTONS"] / made["light"].mean())
    assert (fit["verdict"], fit["offset"], fit["frame_shape"], fit["centred"]) == ("approximate", None, [144] * 2, True)
    assert error(theta_of(fit), truth) == pytest.approx(fit["relative_standard_error"], rel=0.2)
    assert len(fit["unlit"]) == (truth == 0).sum() and "a shift of the frames" in fit["unknowable"][1]

    expected = np.minimum(frames_of(made["stack"][-1:], truth, (144, 144)) + made["bias"], 4095)
    misses = (np.load("fit/predictions.npy") - expected)[:, ~made["is_stuck"]]
    assert misses.std() < 0.05 * expected.std() and abs(misses.mean()) < 2


def test_signals_may_be_centred_and_oversampled(sindex):
    rng = np.random.default_rng(0)
    masks, signal = normal(rng, 3, 15), normal(rng, 15)
    np.savez("data.npz", masks=masks, y=np.fft.fftshift(abs(np.fft.fft(masks * signal, 37, norm="ortho")) ** 2, 1))
    fit = sindex("fit data.npz --masks data.npz --centred")
    assert fit["verdict"] == "recovered" and error(theta_of(fit), signal) < 1e-9


def test_the_inverse_transform_is_named_and_its_remedy_works(sindex):
    rng = np.random.default_rng(1)
    masks, picture = normal(rng, 5, 8, 8), normal(rng, 8, 8)
    np.save("frames.npy", abs(np.fft.ifft2(masks * picture, norm="ortho")) ** 2)
    np.save("masks.npy", masks)
    sindex("fit frames.npy --masks masks.npy --out fit", status=1)
    fit = json.loads(Path("fit/fit.json").read_text())
    assert fit["convention"] == "conjugate_masks" and "inverse transform" in fit["reason"]

    np.save("masks.npy", masks.conj())
    assert error(theta_of(sindex("fit frames.npy --masks masks.npy")).conj(), picture) < 1e-9


@pytest.mark.parametrize("compression", ["raw", "packbits", "tiff_lzw"])
def test_masks_of_one_bit_and_a_camera_in_one_archive(sindex, compression):
    rng = np.random.default_rng(2)
    masks, picture, dark = rng.random((9, 6, 11)) < 0.5, normal(rng, 6, 11), 5 * rng.random((6, 11))
    masks[:, 0, :4] = False
    pages("masks.tif", masks, compression=compression)
    frames, bad = frames_of(masks, picture) + dark, np.eye(6, 11)
    frames[:, bad > 0] = np.nan
    np.savez("data.npz", images=frames, dark=dark, bad_pixels=bad, theta_star=picture)

    fit = sindex("fit data.npz --masks masks.tif --centred --dark data.npz --bad-pixels data.npz")
    assert fit["verdict"] == "recovered" and fit["relative_error"] < 1e-9 and fit["unlit"] == [1, 2, 3, 4]
    assert error(theta_of(fit), picture * masks.any(axis=0)) < 1e-9


@pytest.mark.parametrize("ending", ["png", "tif"])
def test_false_colours_are_read_as_their_counts(sindex, ending):
    rng = np.random.default_rng(3)
    masks = normal(rng, 5, 6, 9)
    frames = frames_of(masks, normal(rng, 6, 9))
    counts = np.uint8(255 * frames / frames.max())
    Path("frames").mkdir()
    for number, frame in enumerate(counts):
        coloured = Image.fromarray(frame)
        coloured.putpalette([part for count in range(256) for part in (count, count // 2, 255 - count)])
        coloured.save(f"frames/{number}.{ending}")
    np.savez("data.npz", masks=masks, y=counts)
    assert sindex("fit frames --masks data.npz")["theta"] == sindex("fit data.npz --masks data.npz")["theta"]


def test_noise_in_dim_corners_does_not_set_the_scale(sindex):
    rng = np.random.default_rng(4)
    rows, columns = np.mgrid[-1:1:24j, -1:1:24j]
    masks = np.exp(2j * np.pi * rng.random((5, 24, 24)) - 5 * (rows**2 + columns**2))
    np.savez("data.npz", masks=masks, y=rng.poisson(frames_of(masks, 100 * np.ones((24, 24)))))
    assert abs(theta_of(sindex("fit data.npz --masks data.npz --centred --out fit"))).max() > 2000

    # The picture is 768 pixels wide, from (44, 60).
    shown = np.array(Image.open("fit/magnitude.png").convert("RGB"))[76:828:32, 60:812:32]
    assert (shown[8:16, 8:16] > 180).all() and shown[0, 0, 1] > shown[0, 0, 0]


def test_a_transmission_matrix_from_a_stack_of_frames(sindex):
    rng = np.random.default_rng(5)
    patterns, matrix, dark = rng.integers(0, 2, (200, 12)), 5 * normal(rng, 4, 5, 12), rng.integers(90, 110, (4, 5))
    matrix[0, 0] = 0

    def light(rows):
        return abs(np.einsum("np,hwp->nhw", rows, matrix)) ** 2

    frames = rng.poisson(light(patterns)) + dark + rng.integers(-2, 3, (200, 4, 5))
    frames[:, 3, 4] = rng.integers(0, 4096, 200)
    pages("frames.tif", frames.astype(np.uint16))
    np.save("patterns.npy", patterns)
    np.savetxt("dark.csv", dark, delimiter=",", fmt="%d")
    np.save("bad.npy", np.arange(20).reshape(4, 5) == 19)
    np.save("new.npy", 1 - patterns[:3])

    command = "fit patterns.npy frames.tif --complex --family poisson --dark dark.csv"
    sindex(command, status=1)
    fit = sindex(f"{command} --bad-pixels bad.npy --predict new.npy --out fit")
    assert [row["verdict"] for row in fit["fits"]] == ["failed", *["approximate"] * 18, "failed"]
    assert fit["verdict"] == "approximate" and "own unknown phase, and its own conjugate twin" in fit["reason"]
    assert "dark" in fit["fits"][0]["reason"] and "bad pixel" in fit["fits"][19]["reason"]

    found = np.load("fit/theta.npy")
    assert found.shape == (4, 5, 12) and "The error at each pixel" in Path("fit/index.html").read_text()
    for row, true_row, stated in list(zip(found.reshape(20, 12), matrix.reshape(20, 12), fit["fits"], strict=True))[
        1:19
    ]:
        assert min(error(row, true_row), error(row.conj(), true_row)) < 3 * stated["relative_standard_error"] < 0.3
    misses = (np.load("fit/predictions.npy") - light(1 - patterns[:3]) - dark).reshape(3, 20)[:, 1:19]
    assert np.sqrt((misses**2).mean()) < 0.05 * light(patterns).mean()

    summary = subprocess.check_output([PROGRAM, *command.split(), "--bad-pixels=bad.npy"], text=True)
    assert "2 as dark or bad pixels" in summary and "the phase of each row" in summary


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("small.npy --masks masks.npy", "of its size or larger"),
        ("frames.npy --masks masks.npy --dark small.npy", "is 4 × 6 × 5, but a frame is 6 × 9"),
        ("frames.npy --masks masks.npy --dark holed.npy", "mark it in --bad-pixels"),
        ("frames.npy --masks masks.npy --dark missing.tif", "missing.tif"),
        ("frames.npy --masks masks.npy --bad-pixels frames.npy", "give one frame of that size"),
        ("frames.npy --masks masks.npy --bad-pixels good.npy", "marks 48 of 54 pixels as bad"),
        ("masks.npy frames.npy", "masks go in --masks"),
        ("X.npy last.npy --complex", "count the frames along the first axis"),
        ("X.npy y.npy --complex --centred", "only the frames of --masks have a centre"),
        ("X.npy y.npy --dark y.npy", "is for the frames of a complex fit"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(sindex, arguments, message):
    frames, good = np.ones((4, 6, 9)), 1 - np.eye(6, 9)
    arrays = dict(masks=1j * frames, frames=frames, small=frames[..., :5], good=good, holed=np.where(good, 0, np.nan))
    for name, array in (arrays | dict(X=np.eye(9, 2), y=np.ones(9), last=frames)).items():
        np.save(name, array)
    assert message in sindex(f"fit {arguments} --out fit", status=2) and not Path("fit").exists()
