"""Recovers a picture from the intensities of random projections: python examples/picture.py [SINDEX]."""

import json
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np

SIDE = 32
PROGRAM = sys.argv[1] if len(sys.argv) > 1 else "sindex"

rows, columns = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
radius = np.hypot(rows, columns)
eyes = np.hypot(rows + 0.3, np.abs(columns) - 0.33) < 0.14
mouth = (np.abs(radius - 0.52) < 0.08) & (rows > 0.2)
picture = np.where((radius < 0.92) & ~eyes & ~mouth, 0.8 - 0.2 * rows, 0.1)

rng = np.random.default_rng(0)
X = rng.choice([-1.0, 1.0], (int(1.3 * picture.size), picture.size))
np.savez("picture.npz", X=X, y=(X @ picture.ravel()) ** 2)

figure, axes = plt.subplots(1, 4, figsize=(10, 3), layout="constrained")
axes[0].imshow(picture, cmap="gray", vmin=0, vmax=1)
axes[0].set(title="the picture", xticks=[], yticks=[])
for panel, solver in zip(axes[1:], ["optimal-spectral", "amplitude-flow", "auto"], strict=True):
    # The exit status is 1 for a failed fit, which is printed all the same.
    done = subprocess.run([PROGRAM, "fit", "picture.npz", "--solver", solver, "--json"], stdout=subprocess.PIPE)
    fit = json.loads(done.stdout)
    theta = np.reshape(fit["theta"], picture.shape) * np.sign(sum(fit["theta"]))
    print(f"{solver}: {fit['verdict']}, error {np.linalg.norm(theta - picture) / np.linalg.norm(picture):.1e}")
    panel.imshow(theta, cmap="gray", vmin=0, vmax=1)
    panel.set(title=f"{solver}: {fit['verdict']}", xticks=[], yticks=[])
figure.savefig("picture.png", dpi=100)
