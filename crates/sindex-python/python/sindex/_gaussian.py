"""Gaussian matrices too large to store."""

import copy
import os
from functools import partial
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, raw, real
from ._notes import warn
from ._values import LARGEST_U64, MOST_THREADS, NUMBER, whole

# The most rows or columns, as in a run.
LARGEST_SIZE = 10**12
# The sum of the squares of larger entries could overflow.
LARGEST_ENTRY = 1e150

CANNOT_PICKLE = (
    "a LazyGaussian cannot be pickled: it is drawn as it is used, so two copies would become different matrices; "
    "send its sizes and seed, and make one in the process that uses it"
)
FORK_DIVERGES = (
    "this LazyGaussian was made before the process forked, and now draws a new direction that other processes do not "
    "see: products from different processes are not those of one matrix; make one in each, or use threads"
)


class Gaussian:
    """What the two matrices share: their products, and their transpose."""

    dtype = np.dtype(np.float64)
    ndim = 2
    shape: tuple[int, int]
    _matrix: _native.Gaussian
    _is_transposed: bool
    _process: int
    # Makes NumPy leave `u @ X` to this class.
    __array_ufunc__ = None

    def __init__(self, n: int, d: int, seed: int, precision: str, memory: float | None, threads: int | None) -> None:
        self.shape = (whole("n", n, 1, LARGEST_SIZE), whole("d", d, 1, LARGEST_SIZE))
        if precision not in ("f64", "f32"):
            raise ValueError(f"`precision`: `{precision}` is not one of f64, f32")
        threads = None if threads is None else whole("threads", threads, 1, MOST_THREADS)
        seed = whole("seed", seed, 0, LARGEST_U64)

        self._matrix = _native.Gaussian(*self.shape, seed, precision == "f32", memory, threads)
        self._is_transposed = False
        self._process = os.getpid()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # No product changes what the matrix is, so sharing it is the one faithful copy.
        return copy.copy(self)

    @property
    def T(self) -> Self:
        """The transpose of the same matrix."""
        transpose = copy.copy(self)
        transpose.shape = (self.shape[1], self.shape[0])
        transpose._is_transposed = not self._is_transposed
        return transpose

    def matvec(self, v: ArrayLike) -> Floats:
        """X·v, for a vector or a matrix of them."""
        vectors = real("v", v)
        if vectors.ndim not in (1, 2) or len(vectors) != self.shape[1]:
            raise ValueError(f"a matrix of shape {self.shape} cannot multiply one of shape {vectors.shape}")
        if not (np.abs(vectors, dtype=float) < LARGEST_ENTRY).all():
            raise ValueError("the vector is not finite, or has entries above 1e150; rescale it")

        products, has_drawn = self._matrix.multiply(raw(vectors.T), self._is_transposed)
        if has_drawn and os.getpid() != self._process:
            warn(FORK_DIVERGES)
        return products.reshape(*vectors.shape[1:], self.shape[0]).T

    def rmatvec(self, u: ArrayLike) -> Floats:
        """Xᵀ·u, for a vector or a matrix of them."""
        return self.T.matvec(u)

    __matmul__ = matmat = matvec
    rmatmat = rmatvec

    def __rmatmul__(self, u: ArrayLike) -> Floats:
        return self.rmatvec(real("u", u).T).T

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of shape {self.shape}>"


class LazyGaussian(Gaussian):
    """An n × d matrix of independent standard normal entries, drawn only along the directions that are asked for.

    Any algorithm that uses `X @ v` and `X.T @ u` has the law that it has on a stored matrix, and
    `scipy.sparse.linalg.aslinearoperator` accepts it. The values depend on the seed and on the order of the products.
    Each new direction keeps n + d numbers of this `precision` ("f64" or "f32"); past `memory` GB a product raises
    MemoryError. k products take time of order k²(n + d).

    Copies and threads share the matrix. Other processes cannot: pickling is refused, and a forked process goes on alone
    from the products made so far, with a `Note`.

    >>> X = LazyGaussian(400_000, 100_000, seed=0)
    >>> u, v = np.ones(400_000), np.ones(100_000)
    >>> bool(np.isclose(u @ (X @ v), (X.T @ u) @ v))
    True
    """

    def __init__(
        self, n: int, d: int, seed: int = 0, *, precision: str = "f64", memory: float = 8, threads: int | None = None
    ) -> None:
        if not (isinstance(memory, NUMBER) and memory > 0):
            raise ValueError(f"`memory`: must be a positive number of GB, not {memory!r}")
        super().__init__(n, d, seed, precision, memory, threads)

    def __reduce__(self) -> NoReturn:
        raise TypeError(CANNOT_PICKLE)


class FastGaussian(Gaussian):
    """One fixed n × d matrix that stands in for independent standard normal entries, for any number of products.

    It takes memory of order n + d, and `X @ v` or `X.T @ u` time of order n·log n. It is not exactly Gaussian; the
    manual says how it has been tested. `scipy.sparse.linalg.aslinearoperator` accepts it. The shape and the seed fix
    it, in either `precision` ("f64" or "f32"), so it can be pickled and sent to other processes.

    >>> X = FastGaussian(400_000, 100_000, seed=0)
    >>> round(float(np.std(X @ np.ones(100_000)) / np.sqrt(100_000)), 1)
    1.0
    """

    def __init__(self, n: int, d: int, seed: int = 0, *, precision: str = "f64", threads: int | None = None) -> None:
        super().__init__(n, d, seed, precision, None, threads)
        self._remake = partial(FastGaussian, n, d, seed, precision=precision, threads=threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._remake, (), {"shape": self.shape, "_is_transposed": self._is_transposed}
