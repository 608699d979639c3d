"""Simulates the manual's picture: python examples/picture.py [FOLDER] writes masks.npz and frames.tif there."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

SIDE = 96
MASKS = 4
PHOTONS = 2000  # for each pixel of a frame, on average
DARK_COUNTS = 20

rows, columns = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
radius = np.hypot(rows, columns)

# A face absorbs the light, and a lens with a spiral step delays it.
eyes = np.hypot(rows + 0.3, np.abs(columns) - 0.33) < 0.14
mouth = (np.abs(radius - 0.52) < 0.08) & (rows > 0.2)
magnitude = np.where((radius < 0.92) & ~eyes & ~mouth, 0.8 - 0.2 * rows, 0.3)
picture = magnitude * np.exp(1j * (5 * radius**2 + np.arctan2(rows, columns)))

rng = np.random.default_rng(0)
masks = rng.choice(np.array([1, 1j, -1, -1j], np.complex64), (MASKS, SIDE, SIDE))
intensities = np.abs(np.fft.fft2(masks * picture, norm="ortho")) ** 2
counts = rng.poisson(PHOTONS * intensities / intensities.mean() + DARK_COUNTS)

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
np.savez_compressed(folder / "masks.npz", masks=masks)
first, *others = (Image.fromarray(frame) for frame in counts.astype(np.uint16))
first.save(folder / "frames.tif", save_all=True, append_images=others)
