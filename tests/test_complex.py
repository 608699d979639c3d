"""Complex fits from files, as NumPy, SciPy, h5py and Pillow write them."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from PIL import Image

RNG = np.random.default_rng(0)


def normal(*shape):
    return RNG.standard_normal(shape) + 1j * RNG.standard_normal(shape)


X, THETA = normal(60, 12), normal(12)
Y = abs(X @ THETA) ** 2
MASKS, PICTURE = np.exp(2j * np.pi * RNG.random((11, 6, 9))), normal(6, 9) + 2
FRAMES = abs(np.fft.fft2(MASKS * PICTURE, norm="ortho")) ** 2
COUNTS = np.round(FRAMES * 60000 / FRAMES.max()).astype(np.uint16)


def theta_of(fit):
    return np.array(fit["theta"]) + 1j * np.array(fit["theta_imag"] or 0)


def error(found, truth):
    found, truth = np.ravel(found), np.ravel(truth)
    return np.linalg.norm(found * np.exp(1j * np.angle(np.vdot(found, truth))) - truth) / np.linalg.norm(truth)


def save_mat_7_3(path, compression=None, **arrays):
    """MATLAB's layout: a header of 512 bytes, reversed axes, and a compound for complex numbers."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            stored = np.ascontiguousarray(np.atleast_2d(array).T)
            part = stored.real.dtype
            if np.iscomplexobj(array):
                stored = stored.view([("real", part), ("imag", part)])
            # The last chunk along each axis is incomplete.
            chunks = compression and tuple(min(size, 4) for size in stored.shape)
            variable = file.create_dataset(name, data=stored, compression=compression, chunks=chunks)
            variable.attrs["MATLAB_class"] = np.bytes_(
                {"float64": "double", "float32": "single"}.get(part.name, part.name)
            )
        file.create_group("#refs#")
        file.create_group("info").attrs["MATLAB_class"] = np.bytes_("struct")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM")


ARCHIVES = {
    "npz": lambda **arrays: np.savez("data.npz", **arrays),
    "fortran.npz": lambda **arrays: np.savez_compressed(
        "data.fortran.npz", **{name: np.asfortranarray(a, a.dtype.newbyteorder(">")) for name, a in arrays.items()}
    ),
    "mat": lambda **arrays: scipy.io.savemat("data.mat", arrays),
    "7.mat": lambda **arrays: scipy.io.savemat("data.7.mat", arrays, do_compression=True),
    "73.mat": lambda **arrays: save_mat_7_3("data.73.mat", **arrays),
    "73z.mat": lambda **arrays: save_mat_7_3("data.73z.mat", "gzip", **arrays),
}


@pytest.mark.parametrize("ending", ARCHIVES)
def test_every_archive_gives_the_same_fit(sindex, ending):
    # An odd number of single-precision entries leaves padding between the parts of a MAT variable.
    ARCHIVES[ending](A=X[:59, :11].astype(np.complex64), b=abs(X[:59, :11] @ THETA[:11]) ** 2)
    assert error(theta_of(sindex(f"fit data.{ending}")), THETA[:11]) < 1e-6

    ARCHIVES[ending](masks=MASKS, y=FRAMES, theta_star=PICTURE)
    fit = sindex(f"fit data.{ending} --masks data.{ending}")
    assert (fit["verdict"], fit["shape"]) == ("recovered", [6, 9])
    assert error(theta_of(fit), PICTURE) < 1e-9 and fit["relative_error"] < 1e-9


def test_mat_7_3_serves_real_fits_too(sindex):
    save_mat_7_3("data.mat", X=X.real, y=(X.real @ THETA.real) ** 2, counts=COUNTS)
    assert error(sindex("fit data.mat")["theta"], THETA.real) < 1e-9
    assert "`info` is a struct" in sindex("fit data.mat --target info", status=2)


def test_a_complex_npy_takes_labels_of_any_kind(sindex):
    np.save("X.npy", X)
    np.savetxt("y.csv", np.c_[np.arange(60), np.sqrt(Y)], delimiter=";", header="id;Y", comments="")
    np.save("new.npy", 2 * X[:5])
    fit = sindex("fit X.npy y.csv --link abs --predict new.npy")
    assert fit["verdict"] == "recovered" and not fit["conjugate_ambiguous"] and error(theta_of(fit), THETA) < 1e-9
    np.testing.assert_allclose(fit["predictions"], 2 * np.sqrt(Y[:5]))

    np.save("y.npy", abs(X[:20] @ THETA.real) ** 2)
    np.save("X.npy", X[:20])
    fit = sindex("fit X.npy y.npy --real --out fit")
    assert (
        fit["theta_imag"] is None and np.load("fit/theta.npy").dtype == float and error(fit["theta"], THETA.real) < 1e-9
    )


def test_a_transmission_matrix_is_found_row_by_row(sindex):
    patterns, matrix = RNG.integers(0, 2, (70, 10)), normal(7, 10)
    speckles = abs(patterns @ matrix.T) ** 2
    np.savetxt("patterns.csv", patterns, delimiter=",", fmt="%d")
    np.save("speckles.npy", speckles)

    fit = sindex("fit patterns.csv speckles.npy --complex --out fit")
    assert fit["verdict"] == "recovered" and all(column["conjugate_ambiguous"] for column in fit["fits"])
    np.testing.assert_array_equal(np.load("fit/theta.npy"), theta_of(fit))
    assert all(
        min(error(found, row), error(found.conj(), row)) < 1e-9
        for found, row in zip(theta_of(fit), matrix, strict=True)
    )

    np.savetxt("table.csv", np.c_[patterns, speckles[:, 0]], delimiter=",")
    np.testing.assert_allclose(theta_of(sindex("fit table.csv --complex")), theta_of(fit)[0])

    speckles[:, 3] = RNG.permutation(speckles[:, 3])
    np.save("speckles.npy", speckles)
    sindex("fit patterns.csv speckles.npy --complex --out fit", status=1)
    assert (
        "6 are recovered, 0 approximate and 1 failed; in column 4"
        in json.loads(Path("fit/fit.json").read_text())["reason"]
    )


def pages(path, frames, **options):
    first, *others = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=others, **options)


def folder(ending, frames):
    Path("frames").mkdir()
    for number, frame in enumerate(frames, 1):
        Image.fromarray(frame).save(f"frames/Frame{number}.{ending}")
    Path("frames/notes.txt").write_text("exposure 2 s")
    Path(f"frames/._Frame1.{ending}").write_bytes(b"left by macOS")


BYTES = (COUNTS >> 8).astype(np.uint8)
STACKS = {
    "pages": (COUNTS, lambda: pages("frames", COUNTS, format="tiff")),
    "pages with LZW": (COUNTS, lambda: pages("frames", COUNTS, format="tiff", compression="tiff_lzw")),
    "big-endian pages": (COUNTS, lambda: pages("frames", COUNTS.astype(">u2"), format="tiff")),
    "float pages": (COUNTS, lambda: pages("frames", COUNTS.astype(np.float32), format="tiff")),
    "16-bit PNG": (COUNTS, lambda: folder("png", COUNTS)),
    "8-bit PNG": (BYTES, lambda: folder("PNG", BYTES)),
    "grey saved as colour": (BYTES, lambda: folder("png", np.stack([BYTES] * 3, axis=-1))),
    "8-bit TIFF": (BYTES, lambda: folder("tif", BYTES)),
}


@pytest.mark.parametrize("stack", STACKS)
def test_frames_are_read_as_their_counts(sindex, stack):
    counts, save = STACKS[stack]
    save()
    np.save("masks.npy", MASKS)
    np.save("counts.npy", counts)
    fit = sindex("fit frames --masks masks.npy")
    assert fit["verdict"] == "approximate" and fit == sindex("fit counts.npy --masks masks.npy")


@pytest.mark.parametrize("name", [lambda at: f"z{at - 3}", lambda at: f"t{at / 4:g}"])
def test_frames_may_be_named_by_negative_numbers_and_fractions(sindex, name):
    Path("frames").mkdir()
    for at, frame in enumerate(FRAMES):
        Image.fromarray(np.float32(frame)).save(f"frames/{name(at)}.tif")
    np.save("masks.npy", MASKS)
    assert error(theta_of(sindex("fit frames --masks masks.npy")), PICTURE) < 1e-6


def test_a_flattened_picture_is_the_teacher_only_if_its_order_is_known(sindex):
    np.savez("data.npz", masks=MASKS, y=FRAMES, theta_star=PICTURE.ravel())
    assert sindex("fit data.npz --masks data.npz")["relative_error"] < 1e-9

    scipy.io.savemat("data.mat", {"masks": MASKS, "y": FRAMES, "theta_star": PICTURE.reshape(-1, 1, order="F")})
    assert "is 54 × 1, but θ is 6 × 9; save it in that shape" in sindex("fit data.mat --masks data.mat", status=2)


def test_one_dimensional_masks_dead_pixels_and_missing_labels(sindex):
    masks, signal = MASKS.reshape(11, 54), PICTURE.ravel()
    frames = abs(np.fft.fft(masks * signal, norm="ortho")) ** 2
    frames[:, 7], frames[3, 20] = 1e6, np.nan
    np.savez("data.npz", masks=masks, y=frames, alive=np.arange(54) != 7)
    assert "holds NaN" in sindex("fit data.npz --masks data.npz --weights alive", status=2)

    fit = sindex("fit data.npz --masks data.npz --weights alive --drop-missing")
    assert fit["verdict"] == "recovered" and error(theta_of(fit), signal) < 1e-9


def test_counts_and_groups_reach_the_fit(sindex):
    counts = RNG.integers(0, 4, 60)
    labels = Y + 0.3 * RNG.standard_normal(60)
    np.savez("counted.npz", X=X, y=labels, seen=counts)
    np.savez("written.npz", X=X.repeat(counts, axis=0), y=labels.repeat(counts))
    counted, written = theta_of(sindex("fit counted.npz --counts seen")), theta_of(sindex("fit written.npz"))
    assert error(counted, written) < 0.01 * error(counted, theta_of(sindex("fit counted.npz")))

    frames = FRAMES + 0.1 * RNG.standard_normal(FRAMES.shape)
    np.savez("data.npz", masks=MASKS, y=frames, day=np.arange(11) // 2, once=np.ones(11))
    assert sindex("fit data.npz --masks data.npz --groups day")["verdict"] == "approximate"
    sindex("fit data.npz --masks data.npz --groups once --out fit", status=1)
    assert "too few distinct rows or groups" in json.loads(Path("fit/fit.json").read_text())["reason"]


def test_the_pictures_show_theta_the_right_way_up_and_a_real_fit_clears_them(sindex):
    picture = np.ones((6, 9), complex)
    picture[:3, :3], picture[3:, 6:] = 3, 1j
    np.savez("data.npz", masks=MASKS, y=abs(np.fft.fft2(MASKS * picture, norm="ortho")) ** 2)
    sindex("fit data.npz --masks data.npz --out fit")

    def colour(part, row, column):
        # The picture is 768 pixels wide, from (44, 60).
        return np.array(
            Image.open(f"fit/{part}.png").convert("RGB").getpixel((44 + 85 * column + 40, 60 + 85 * row + 40)), int
        )

    assert error(np.load("fit/theta.npy"), picture) < 1e-9 and np.load("fit/theta.npy").shape == (6, 9)
    assert (colour("magnitude", 1, 1) == 255).all() and (colour("magnitude", 4, 1) == 85).all()
    red, _, blue = colour("phase", 4, 7)
    assert red > blue + 100 and (colour("phase", 1, 1) == colour("phase", 4, 1)).all()
    assert Path("fit/index.html").read_text().count("<img") == 3

    np.savez("real.npz", X=X.real, y=(X.real @ THETA.real) ** 2)
    sindex("fit real.npz --out fit")
    assert not Path("fit/phase.png").exists() and Path("fit/theta.csv").exists()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("X.npy short.npy", "is 59, but X is 60 × 12"),
        ("transposed.npy y.npy", "X looks transposed"),
        ("X.npy", "give X and the labels in two files"),
        ("X.npy z.npy", "for intensities give |z|²"),
        ("holed.npy y.npy", "holds NaN at (3, 5)"),
        ("few.npy --masks masks.npy", "is 10 × 6 × 9, but the masks are 11 × 6 × 9"),
        ("uneven --masks masks.npy", "1.png is 6 × 9, but 2.png is 6 × 8"),
        ("colour.png --masks masks.npy", "a colour picture"),
        ("cut.png --masks masks.npy", "not a readable PNG"),
        ("photo.jpg --masks masks.npy", "save the frames as PNG or TIFF"),
        ("uneven/1.png uneven/2.png --masks masks.npy", "in a folder"),
        ("uneven/1.png", "--masks"),
        ("few.npy", "--masks"),
        ("X.npy y.npy --link tanh", "quadratic (intensities), abs"),
        ("X.npy y.npy --family binomial", "gaussian or poisson"),
        ("X.npy y.npy --intercept", "a column of ones"),
        ("X.npy y.npy --solver gd", "only the solver auto"),
        ("X.npy y.npy --predict transposed.npy", "is 12 × 60, and must be some number × 12"),
    ],
)
def test_a_refusal_names_its_cause(sindex, arguments, message):
    holed = X.copy()
    holed[2, 4] = np.nan
    arrays = dict(X=X, y=Y, short=Y[1:], transposed=X.T, z=X @ THETA, holed=holed, masks=MASKS, few=FRAMES[1:])
    for name, array in arrays.items():
        np.save(name, array)
    Path("uneven").mkdir()
    pictures = {
        "uneven/1.png": BYTES[0],
        "uneven/2.png": BYTES[0, :, 1:],
        "colour.png": BYTES[:3].T,
        "photo.jpg": BYTES[0],
    }
    for name, pixels in pictures.items():
        Image.fromarray(pixels).save(name)
    Path("cut.png").write_bytes(Path("uneven/1.png").read_bytes()[:-30])

    assert message in sindex(f"fit {arguments}", status=2)


def test_the_state_evolution_has_the_independent_values(sindex):
    rows = sindex("theory amp --complex --delta 0.9,1.2,1.5,1.8,2,2.03")
    np.testing.assert_allclose([row["mse"] for row in rows], [1, 0.91556, 0.72986, 0.46120, 0.17032, 0], atol=1e-5)
    assert (round(rows[0]["delta_exact"], 4), round(rows[0]["delta_exact_haar"], 4)) == (2.0267, 2.2640)
    assert "without noise" in sindex("theory amp --complex --noise 0.1", status=2)
