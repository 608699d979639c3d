"""The gain of a vanishing overlap in NumPy: the direct method, with equally weighted rows and explicit directions."""

import numpy as np

LEVEL = 8.0
ETA = 0.1


def gain(delta: float, steps: int, rows: int, seed: int) -> float:
    """G after `steps` spherical steps on the correlation loss of the hard link."""
    generator = np.random.default_rng(seed)
    field = generator.standard_normal(rows, np.float32)
    labels = np.minimum(field**2, np.float32(LEVEL))
    images, directions = np.zeros((2, steps + 1, rows), np.float32)
    theta, overlaps = np.zeros((2, steps + 1))

    images[0] = generator.standard_normal(rows, np.float32)
    theta[0] = overlaps[0] = 1.0
    follower = (field**2 - 1) * images[0]
    for step in range(steps):
        z = theta[: step + 1].astype(np.float32) @ images[: step + 1]
        weights = 2 * labels * z * (z**2 <= LEVEL)

        known = directions[:step]
        direction = weights - (known @ weights) @ known
        directions[step] = direction / np.linalg.norm(direction)
        known = directions[: step + 1]
        noise = generator.standard_normal(rows, np.float32)
        length = np.float32(np.sqrt(rows / delta - step - 1))
        images[step + 1] = length * directions[step] + noise - (known @ noise) @ known

        overlaps[step + 1] = follower @ directions[step] / length
        follower += np.float32(overlaps[step + 1]) * (field**2 - 1) * noise

        ascent = np.zeros(steps + 1)
        ascent[: step + 2] = images[: step + 2] @ weights / rows
        theta += ETA * (ascent - (ascent @ theta) * theta)
        theta /= np.linalg.norm(theta)
    return float(theta @ overlaps)
