"""The lazy matrix is one Gaussian matrix, for any algorithm."""

import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator, eigsh, lsqr
from scipy.stats import kstest

from sindex import LazyGaussian, theory


def test_all_products_are_those_of_one_gaussian_matrix():
    x, rng = LazyGaussian(90, 40, seed=1), np.random.default_rng(0)
    u, v, block = rng.normal(size=90), rng.normal(size=40), rng.normal(size=(3, 90))
    early = [x @ v, x.T @ u, block @ x, x @ np.zeros(40), x.T.T @ v[:, None]]
    dense = x @ np.eye(40)
    expected = [dense @ v, dense.T @ u, block @ dense, np.zeros(90), dense @ v[:, None]]
    for found, product in zip(early, expected, strict=True):
        np.testing.assert_allclose(found, product, atol=1e-10, strict=True)
    assert kstest(dense.ravel(), "norm").pvalue > 1e-3
    assert np.array_equal(LazyGaussian(90, 40, 1) @ v, early[0]) and not np.allclose(
        LazyGaussian(90, 40, 2) @ v, early[0]
    )


def test_scipy_solves_with_it_at_a_hundred_thousand_dimensions():
    x, theta = aslinearoperator(LazyGaussian(400_000, 100_000, 0)), np.random.default_rng(0).normal(size=100_000)
    found = lsqr(x, x @ theta, iter_lim=12)[0]
    # At δ = 4 each step halves the error.
    assert 0.5 < np.linalg.norm(found - theta) / np.linalg.norm(theta) * 2**12 < 2


def test_an_outside_eigensolver_finds_what_theory_predicts():
    from scipy.sparse import diags_array

    x, theta = aslinearoperator(LazyGaussian(100_000, 10_000, 0)), np.full(10_000, 0.01)
    weights = aslinearoperator(diags_array(2 * np.minimum((x @ theta) ** 2, 8) / 100_000))
    values, vectors = eigsh(x.T @ weights @ x, k=1, tol=1e-3, v0=np.random.default_rng(0).normal(size=10_000))
    limit = theory.bbp("hard:8", delta=10)
    assert [values[0], (vectors[:, 0] @ theta) ** 2] == pytest.approx([limit.lambda1, limit.overlap_sq], rel=0.04)


def test_the_memory_budget_ends_with_an_exception():
    x, first = LazyGaussian(1000, 1000, memory=2e-4), np.ones(1000)
    before = x @ first
    with pytest.raises(MemoryError, match="budget"):
        x @ np.eye(1000)
    np.testing.assert_allclose(x @ first, before, atol=1e-10)
