"""The lazy design and the subspace method in plain NumPy: the same mathematics as sindex, without its kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
LEVEL = 8.0


class Known:
    """Orthonormal directions in one space, and their images in the other."""

    def __init__(self, length: int, image_length: int, room: int, dtype: type) -> None:
        self.directions: Array = np.empty((room, length), dtype)
        self.images: Array = np.empty((room, image_length), dtype)
        self.count = 0

    def split(self, vector: Array) -> tuple[Array, Array]:
        """Coordinates and remainder, by Gram-Schmidt done twice."""
        basis = self.directions[: self.count]
        coordinates = np.zeros(self.count, basis.dtype)
        for _ in range(2):
            part = basis @ vector
            coordinates, vector = coordinates + part, vector - part @ basis
        return coordinates, vector

    def append(self, direction: Array, image: Array) -> None:
        self.directions[self.count], self.images[self.count] = direction, image
        self.count += 1


def product(here: Known, there: Known, vector: Array, rng: np.random.Generator) -> Any:
    """X or its transpose times a vector, given all earlier answers."""
    coordinates, rest = here.split(vector.astype(here.directions.dtype))
    size = np.linalg.norm(rest)
    if size > 1e-6 * np.linalg.norm(vector):
        noise = rng.standard_normal(here.images.shape[1], dtype=rest.dtype)
        fixed, images = there.directions[: there.count], there.images[: there.count]
        here.append(rest / size, noise + (images @ (rest / size) - fixed @ noise) @ fixed)
        coordinates = np.append(coordinates, size)
    return coordinates @ here.images[: here.count]


def problem(d: int, n: int, room: int, dtype: type) -> tuple[Known, Known, Array, Array, np.random.Generator]:
    rng = np.random.default_rng(0)
    right, left = Known(d, n, room, dtype), Known(n, d, room, dtype)
    y = np.square(product(right, left, np.eye(1, d)[0], rng)).clip(max=LEVEL)
    start: Array = rng.standard_normal(d).astype(dtype)
    return right, left, y, start / np.linalg.norm(start), rng


def sphere(d: int, delta: int, steps: int) -> None:
    """Figure 1(b), in single precision."""
    right, left, y, theta, rng = problem(d, delta * d, steps + 2, np.float32)
    for _ in range(steps):
        z = product(right, left, theta, rng)
        ascent = product(left, right, (z * z <= LEVEL) * z * y, rng) * (2 / len(y))
        theta = theta + 0.1 * (ascent - (ascent @ theta) * theta)
        theta /= np.linalg.norm(theta)


def descent(d: int, steps: int) -> float:
    """Figure 2, in double precision, which NumPy's sums need at this size. Returns error²."""
    right, left, y, start, rng = problem(d, 10 * d, 260, np.float64)
    space, rate = Known(d, len(y), 250, np.float64), 0.2 / LEVEL**2 / len(y)
    space.append(start, product(right, left, start, rng))
    c, window = np.array([d**-2.0]), 1
    while steps:
        window, total, images = min(window, steps), np.zeros_like(y), space.images[: space.count]
        for _ in range(window):
            z = c @ images
            weights = (z * z <= LEVEL) * z * (y - z * z)
            total += weights
            c += rate * (images @ weights)
        miss = space.split(rate * product(left, right, total, rng))[1]
        size = float(np.linalg.norm(miss))
        excess = size / float(np.linalg.norm(c)) / 1e-4
        if excess > 1e-3:
            space.append(miss / size, product(right, left, miss / size, rng))
            c = np.append(c, size)
        steps, window = steps - window, max(1, min(round(window / max(excess, 0.25) ** 0.5), 400))
    return float(c @ c + 1 - 2 * abs(c @ space.directions[: space.count, 0]))
