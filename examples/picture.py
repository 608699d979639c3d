"""Simulates the manual's picture: python examples/picture.py [FOLDER].

It writes masks.npz and frames.tif there, and in camera/ the same specimen as a real camera would take it.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

SIDE = 96
MASKS = 4
PHOTONS = 2000  # for each pixel of a frame, on average
DARK_COUNTS = 20

CAMERA_SIDE = 144
CAMERA_MASKS = 3
CAMERA_PHOTONS = 600
BIAS, BIAS_SPREAD, READ_NOISE = 100, 10, 3
FULL_SCALE = 4095
DARK_FRAMES = 4
STUCK_SHARE = 0.002


def save_pages(path: Path, frames: np.ndarray, compression: str | None = None) -> None:
    first, *others = (Image.fromarray(frame) for frame in frames.astype(np.uint16))
    first.save(path, save_all=True, append_images=others, compression=compression)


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
save_pages(folder / "frames.tif", counts)

# The camera sees a round aperture, with the frequency 0 at its centre. One more mask is kept for a prediction.
stack = rng.choice(np.array([1, 1j, -1, -1j], np.complex64), (CAMERA_MASKS + 1, SIDE, SIDE)) * (radius < 1)
fields = np.fft.fft2(stack[:CAMERA_MASKS] * picture, s=(CAMERA_SIDE, CAMERA_SIDE), norm="ortho")
light = np.fft.fftshift(np.abs(fields) ** 2, axes=(1, 2))
bias = rng.normal(BIAS, BIAS_SPREAD, (CAMERA_SIDE, CAMERA_SIDE))
is_stuck = rng.random(bias.shape) < STUCK_SHARE


def recorded(photons: np.ndarray) -> np.ndarray:
    levels = rng.poisson(photons) + rng.normal(bias, READ_NOISE, photons.shape)
    return np.where(is_stuck, FULL_SCALE, np.minimum(levels.round(), FULL_SCALE))


camera = folder / "camera"
camera.mkdir(exist_ok=True)
np.savez_compressed(camera / "masks.npz", masks=stack[:CAMERA_MASKS])
np.savez_compressed(camera / "next.npz", masks=stack[CAMERA_MASKS:])
save_pages(camera / "frames.tif", recorded(CAMERA_PHOTONS * light / light.mean()), "tiff_adobe_deflate")
save_pages(camera / "dark.tif", recorded(np.zeros((DARK_FRAMES, *bias.shape))), "tiff_adobe_deflate")
Image.fromarray(is_stuck).save(camera / "bad.png")
