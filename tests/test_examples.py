"""The examples run as the manual says."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_picture_is_found_from_the_files_that_its_script_writes(sindex, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["picture.py"])
    picture = runpy.run_path(EXAMPLES / "picture.py")["picture"]
    shipped = EXAMPLES.parent / "data/examples"
    np.testing.assert_array_equal(np.load("masks.npz")["masks"], np.load(shipped / "masks.npz")["masks"])

    fit = sindex("fit --family poisson --offset --out picture --masks", shipped / "masks.npz", shipped / "frames.tif")
    theta = np.load("picture/theta.npy")
    assert fit["verdict"] == "approximate" and fit["offset"] == pytest.approx(20, abs=2)
    assert abs(np.vdot(theta, picture)) > 0.9995 * np.linalg.norm(theta) * np.linalg.norm(picture)


def test_bash_completes_a_flag():
    script = f"""source <('{PROGRAM}' completions bash)
        COMP_WORDS=(sindex fit --off); COMP_CWORD=2; _sindex sindex --off fit; echo "${{COMPREPLY[@]}}" """
    assert subprocess.check_output(["bash", "-c", script], text=True) == "--offset\n"
