"""What the package writes, and what it leaves alone."""

from pathlib import Path

import numpy as np
import pytest

import sindex as package


def test_a_run_offers_the_teachers_that_it_stores(tmp_path: Path) -> None:
    run = package.run(d=6, trials=3, steps=5, out=tmp_path)
    assert run.theta is not None and run.theta_star is not None
    np.testing.assert_array_equal(run.theta_star, np.load(tmp_path / "theta_star.npy"))
    overlaps = np.sum(run.theta * run.theta_star, axis=1) / np.linalg.norm(run.theta, axis=1)
    np.testing.assert_allclose(overlaps**2, run.trials.overlap_sq)

    sample = package.sample(d=3)
    assert package.run(data={"X": sample.X, "y": sample.y}, steps=1).theta_star is None


def test_a_picture_replaces_only_a_picture_of_sindex(tmp_path: Path) -> None:
    plot = package.run(d=4, steps=2).plot()
    file = tmp_path / "plot.svg"
    plot.save(file)
    plot.save(file)
    assert file.read_text() == plot.svg

    file.write_text("mine")
    with pytest.raises(ValueError, match="not a file that sindex wrote"):
        plot.save(file)
    assert file.read_text() == "mine"
