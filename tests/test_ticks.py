"""Ticks differ, and say where the data is, whatever its level."""

import json
import re
from pathlib import Path

import numpy as np

CASES = Path(__file__).parent / "cases"


def ticks(file, anchor):
    """The numbers of the horizontal axis are anchored in the middle, and those of the upright one at their end."""
    labels = re.findall(rf'text-anchor="{anchor}"[^>]*>([−\d.e]+)<', Path(file).read_text())
    return [float(label.replace("−", "-")) for label in labels]


def test_a_fit_to_julian_days(sindex):
    sindex(f"fit {CASES / 'julian-days.csv'} --link auto --out f")
    days = np.loadtxt(CASES / "julian-days.csv", delimiter=",", skiprows=1)[:, 0]
    [theta] = json.loads(Path("f/fit.json").read_text())["theta"]

    found = np.array(ticks("f/fit.svg", "middle")) / theta
    assert len(set(found)) == len(found) >= 2
    assert np.abs(found - (days.min() + days.max()) / 2).max() < 0.55 * np.ptp(days)


def test_narrow_limits(sindex):
    Path("grid.toml").write_text("d = 4\ndelta = [4, 8]\nsteps = 4\n")
    sindex("sweep grid.toml --out out"), sindex("plot out --ylim 0.9999999,1")
    assert ticks("out/plot.svg", "end") == [0.9999999, 0.99999992, 0.99999994, 0.99999996, 0.99999998, 1]
