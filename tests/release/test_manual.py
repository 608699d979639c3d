"""The `sindex` commands of the README, the manual and the help texts run. `cargo xtask installs` runs these."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from manual import PAGES, ROOT, command_names, commands, save_sweep_files, snippets

PROGRAM = Path(os.environ["SINDEX"])


def examples():
    """Commands in the order of their pages, since a plot follows its sweep, and so Plots follows Sweeps."""
    pages = sorted(PAGES, key=lambda page: page.name == "plots.md")
    blocks = [block for page in pages for block in snippets(page.read_text(), "sh")]
    # An example of `run` reads the file that one of `sample` writes.
    names = sorted(["", *command_names(PROGRAM)], key=lambda name: name != "sample")
    helps = (subprocess.check_output([PROGRAM, *name.split(), "--help"], text=True) for name in names)
    blocks += [text.split("Examples:")[-1] for text in helps]
    lines = dict.fromkeys(line for block in blocks for line in commands(block))
    # `test_own_link.py` runs the commands of that example, and `test_installs.py` those that install.
    return [line for line in lines if line.startswith(("sindex ", "source "))]


def save_complex_problems(folder):
    shutil.copy(ROOT / "data/examples/frames.tif", folder)
    np.save(folder / "masks.npy", np.load(ROOT / "data/examples/masks.npz")["masks"])

    rng = np.random.default_rng(0)
    patterns, matrix = (rng.standard_normal(shape) + 1j * rng.standard_normal(shape) for shape in [(120, 20), (20, 3)])
    np.save(folder / "patterns.npy", patterns), np.save(folder / "speckles.npy", abs(patterns @ matrix) ** 2)


def save_claims(folder):
    rng = np.random.default_rng(0)
    claims = pd.DataFrame(
        {"zone": rng.integers(1, 5, 500), "age": rng.integers(18, 80, 500), "years": rng.uniform(1, 5, 500)}
    )
    claims["claims"] = rng.poisson(claims.years * claims.zone * np.exp(-claims.age / 50))
    claims.to_excel(folder / "claims.xlsx", index=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the files that the examples name."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "data", folder / "data", ignore=shutil.ignore_patterns("results"))
    for name in ("intensities.csv", "table.csv"):
        shutil.copy(ROOT / "data/examples/intensities.csv", folder / name)
    shutil.copy(ROOT / "data/examples/harvest.csv", folder)
    table = pd.read_csv(folder / "table.csv")
    x, y = table.drop(columns="y"), table.y
    table.rename(columns={"y": "intensity"}).to_csv(folder / "table.csv", index=False)
    table.rename(columns={"y": "counts"}).to_csv(folder / "train.csv", index=False)
    x.to_csv(folder / "new.csv", index=False)
    np.save(folder / "X.npy", x), np.save(folder / "y.npy", y), np.savetxt(folder / "y.txt", y)
    x.to_csv(folder / "X.csv", index=False)
    (folder / "logger.txt").write_text("gain 1\n" * 9 + table.to_csv(index=False, sep="\t"))
    save_complex_problems(folder)
    save_claims(folder)
    for page in PAGES:
        save_sweep_files(page.read_text(), folder)
    return folder


@pytest.mark.parametrize("line", examples())
def test_the_example_runs(folder, line):
    # The long figures run at their small scale, and nothing is sent to a cluster.
    line += " --quick" if line.startswith("sindex reproduce") and "--quick" not in line else ""
    line = line if "--dry-run" in line else line.replace("--slurm", "--dry-run --slurm")
    path = {"PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", line], cwd=folder, env=os.environ | path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
