"""The fast matrix is one fixed matrix with a Gaussian one's spectrum."""

import pickle

import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator, lsqr
from scipy.stats import kstest

import sindex
from sindex import FastGaussian


def test_all_products_are_those_of_one_matrix_in_any_process_and_precision():
    x, u = FastGaussian(90, 40, seed=1), np.random.default_rng(0).normal(size=90)
    dense = x @ np.eye(40)
    assert kstest(dense.ravel(), "norm").pvalue > 1e-3
    np.testing.assert_allclose(pickle.loads(pickle.dumps(x.T)) @ u, dense.T @ u, atol=1e-12)
    np.testing.assert_allclose(u @ FastGaussian(90, 40, seed=1, precision="f32"), u @ dense, atol=1e-4)
    assert not np.allclose(FastGaussian(90, 40, seed=2) @ np.eye(40), dense)


def test_scipy_solves_with_it_to_all_digits():
    x, theta = aslinearoperator(FastGaussian(200_000, 50_000)), np.random.default_rng(0).normal(size=50_000)
    # At δ = 4 each step halves the error.
    found = lsqr(x, x @ theta, iter_lim=40, atol=0, btol=0)[0]
    assert 0.5 < np.linalg.norm(found - theta) / np.linalg.norm(theta) * 2**40 < 2


def test_the_spectrum_in_65536_dimensions_is_at_its_limits():
    (found,) = sindex.spectrum(link="hard:8", d=65536, delta=6, design="fast", precision="f32").trials
    limit = sindex.theory.bbp("hard:8", delta=6)
    assert found.lambda1 == pytest.approx(limit.lambda1, rel=0.02)
    assert found.overlap_sq == pytest.approx(limit.overlap_sq, abs=0.03)


def test_what_it_cannot_serve_is_refused():
    with pytest.raises(ValueError, match="cannot use a data file"):
        sindex.run(data=sindex.sample(d=4), design="fast")
    with pytest.raises(ValueError, match="would fit"):
        sindex.run(d=10**11, design="fast")
    with pytest.raises(ValueError, match="would fit"):
        FastGaussian(10**12, 10**12)
