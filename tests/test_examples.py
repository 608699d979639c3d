"""The examples run as the manual says."""

import subprocess
import sys
from pathlib import Path

from conftest import PROGRAM

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_picture_is_recovered(tmp_path):
    printed = subprocess.check_output([sys.executable, EXAMPLES / "picture.py", PROGRAM], cwd=tmp_path, text=True)
    verdict, error = printed.splitlines()[-1].split(", error ")
    assert verdict == "auto: recovered" and float(error) < 1e-9 and (tmp_path / "picture.png").exists()
