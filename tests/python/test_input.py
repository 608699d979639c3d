"""Arrays in any form are taken as they are, and bad input is a ValueError."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import sindex as package

X = np.random.default_rng(0).integers(0, 2, (60, 5)).astype(float)
THETA = np.array([3, -1, 0.5, 2, -2.5])
Y = (X @ THETA) ** 2


def misaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)


FORMS = [
    *(lambda x, dtype=dtype: x.astype(dtype) for dtype in ["?", "u1", "i8", "f2", "f4", ">f8", "g", "O"]),
    np.asfortranarray,
    lambda x: np.asfortranarray(x, "f4"),
    lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    lambda x: x[::-1].copy()[::-1],
    misaligned,
    np.ma.array,
    np.ndarray.tolist,
    pd.DataFrame,
]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_bytes(form):
    np.testing.assert_array_equal(package.fit(form(X), Y[:, None]).theta, package.fit(X, Y).theta)
    ours, plain = (package.run(data={"X": x, "y": list(Y)}, steps=20).theta for x in (form(X), X))
    np.testing.assert_array_equal(ours, plain)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux reports it")
@pytest.mark.parametrize("dtype, order", [("f8", "C"), ("f8", "F"), ("f4", "C")])
def test_contiguous_floats_are_not_copied(dtype, order):
    code = f"""
import re, numpy as np, sindex
peak = lambda: 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
x = np.random.default_rng(0).random((100_000, 300) if "{order}" == "C" else (300, 100_000), "{dtype}")
x = x if "{order}" == "C" else x.T
y = (x[:, 0].astype(float) + x[:, 1]) ** 2
# A small problem first, so that the program's own pages are not counted.
sindex.run(data=dict(X=x[:2000], y=y[:2000]), steps=2), sindex.fit(x[:2000], y[:2000], threads=2)
before = peak()
sindex.run(data=dict(X=x, y=y), steps=2)
assert sindex.fit(x, y, threads=2).verdict == "recovered"
print((peak() - before) / x.nbytes)
"""
    assert float(subprocess.check_output([sys.executable, "-c", code])) < 0.5


def test_a_data_frame_keeps_its_names():
    frame = pd.DataFrame(X, columns=list("abcde")).assign(counts=Y)
    fit = package.fit(frame, target="counts", predict=frame[list("edcba")])
    assert fit.to_pandas().set_index("column").theta.to_dict() == pytest.approx(dict(zip("abcde", THETA, strict=True)))
    np.testing.assert_allclose(fit.predictions, Y, atol=1e-12)
    with pytest.raises(ValueError, match="column `a`"):
        fit.predict(frame.rename(columns={"a": "z"}))


def test_predictions_hold_the_offset_and_the_level():
    labels = np.minimum(Y, 9) + 4
    np.testing.assert_allclose(package.fit(X, labels, link="hard:auto", offset=True).predict(X), labels)


def holed():
    x = X.copy()
    x[2, 3] = np.nan
    return x


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: package.fit(holed(), Y), "NaN at row 3, column 4"),
        (lambda: package.fit(np.asfortranarray(holed()), Y), "NaN at row 3, column 4"),
        (lambda: package.fit(np.ma.masked_invalid(holed()), Y), "masked"),
        (lambda: package.fit(X.T, Y), "transposed"),
        (lambda: package.fit(X, Y + 0j), "complex"),
        (lambda: package.fit(scipy.sparse.csr_array(X), Y), "sparse"),
        (lambda: package.run(data={"X": X.astype(str), "y": Y}), "not an array of numbers"),
        (lambda: package.fit([[1, 2], [3]], [1, 2]), "not an array of numbers"),
        (lambda: package.fit(X[:0], Y[:0]), "must be a matrix"),
        (lambda: package.fit(X, Y.reshape(2, -1)), "one row or one column"),
        (lambda: package.fit(X, []), "0 values"),
        (lambda: package.fit(X), "labels are missing"),
        (lambda: package.fit("absent.csv"), "absent.csv"),
        (lambda: package.fit(X, Y, seed=-1), "^`seed`"),
        (lambda: package.fit(X, Y, restarts=0), "^`restarts`"),
        (lambda: package.fit(X, Y, solver="newton"), "no solver `newton`"),
        (lambda: package.fit(X, Y, ofset=True), "unknown keyword `ofset`"),
        (lambda: package.fit(X, Y, out=""), "^`out`"),
        (lambda: package.fit(X, Y).predict(holed()), "row 3"),
        (lambda: package.run(data={"X": X}), "mapping"),
        (lambda: package.run(data={"X": X, "y": Y, "theta0": [1]}), "5 columns"),
        (lambda: package.run(detla=4), "did you mean `delta`"),
        (lambda: package.run(d=[8, 16]), "sweep"),
        (lambda: package.run(d=True), "`d`"),
        (lambda: package.run(threads=0), "^`threads`"),
        (lambda: package.sample(eta=1), "^`eta`"),
        (lambda: package.spectrum(along=0.5), "^`along`"),
        (lambda: package.spectrum(tolerance="small"), "^`tolerance`"),
        (lambda: package.check(d=True), "^`d`"),
        (lambda: package.theory.bbp(detla=4), "no use for `detla`"),
        (lambda: package.sweep(d=[4], quick=True, full=True), "not both"),
        (lambda: package.sweep(d=[4], shard="4/4"), "^`shard`"),
        (lambda: package.sweep(d=[[4]]), "^`d`: must be a number"),
        (lambda: package.sample(d=10**6), "memory"),
        (lambda: package.sweep(), "either"),
        (lambda: package.sweep(detla=[1]), "^unknown key `detla`; did you mean `delta`"),
        (lambda: package.sweep(d=[8, 0]), "^`d`"),
        (lambda: package.spectrum(d=8).plot(), "no picture"),
        (lambda: package.LazyGaussian(0, 5), "`n`"),
        (lambda: package.LazyGaussian(10**12, 10**12), "memory"),
        (lambda: package.LazyGaussian(5, 4) @ np.ones(5), "shape"),
        (lambda: package.LazyGaussian(5, 1) @ [np.inf], "not finite"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("keyword, value", [("link", "cubic"), ("eta", "-1"), ("steps", "1/0"), ("engine", "krylov")])
def test_the_message_is_the_programs(sindex, keyword, value):
    with pytest.raises(ValueError) as caught:
        package.run(**{keyword: value})
    assert f"error: {caught.value}\n" == sindex("run", f"--{keyword}={value}", status=2)
