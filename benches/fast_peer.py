"""The fast design in NumPy, with each Hadamard transform as a few products of small matrices."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import hadamard

Floats = NDArray[np.float32]

ROUNDS = 3
# BLAS is quickest with factors of about 2 to this power.
FACTOR_BITS = 5


class Rotation:
    def __init__(self, least: int, rng: np.random.Generator) -> None:
        bits = (least - 1).bit_length()
        count = -(-bits // FACTOR_BITS)
        orders = [2 ** ((bits + index) // count) for index in range(count)]
        self.length = 2**bits
        self.factors = [hadamard(order).astype(np.float32) / np.float32(order**0.5) for order in orders]
        self.signs = list(1 - 2 * rng.integers(2, size=(ROUNDS + 1, self.length)).astype(np.float32))

    def turn(self, given: Floats, signs: list[Floats]) -> Floats:
        vector = np.zeros(self.length, np.float32)
        vector[: len(given)] = given
        for sign in signs[:-1]:
            vector *= sign
            # Each product also moves the axis that it has mixed to the end.
            for factor in self.factors:
                vector = (vector.reshape(len(factor), -1).T @ factor).reshape(-1)
        return vector * signs[-1]


class FastMatrix:
    def __init__(self, n: int, d: int, rng: np.random.Generator) -> None:
        self.shape = (n, d)
        self.left, self.right = Rotation(n, rng), Rotation(d, rng)
        degrees = np.arange(self.right.length, 0, -1)
        self.diagonal = np.sqrt(rng.chisquare(degrees + self.left.length - self.right.length)).astype(np.float32)
        self.above = np.sqrt(rng.chisquare(degrees[1:])).astype(np.float32)

    def times(self, theta: Floats) -> Floats:
        inner = self.right.turn(theta, self.right.signs[::-1])
        middle = inner * self.diagonal
        middle[:-1] += inner[1:] * self.above
        return self.left.turn(middle, self.left.signs)[: self.shape[0]]

    def transposed_times(self, weights: Floats) -> Floats:
        inner = self.left.turn(weights, self.left.signs[::-1])[: self.right.length]
        middle = inner * self.diagonal
        middle[1:] += inner[:-1] * self.above
        return self.right.turn(middle, self.right.signs)[: self.shape[1]]


def sphere(d: int, delta: int, steps: int, level: float) -> None:
    rng = np.random.default_rng(0)
    x = FastMatrix(delta * d, d, rng)
    teacher, theta = (row / np.linalg.norm(row) for row in rng.standard_normal((2, d), dtype=np.float32))
    labels = np.minimum(x.times(teacher) ** 2, level)
    for _ in range(steps):
        z = x.times(theta)
        ascent = x.transposed_times((z * z <= level) * z * labels) * (2 / len(z))
        theta += 0.1 * (ascent - (ascent @ theta) * theta)
        theta /= np.linalg.norm(theta)
