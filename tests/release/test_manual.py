"""The `sindex` commands of the README, the manual and the help texts run. `cargo xtask installs` runs these."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ["SINDEX"])
COMMANDS = ["", *"run sample sweep plot theory spectrum check fit completions reproduce".split()]


def examples():
    """Commands in the order of their pages, since a plot follows its sweep."""
    pages = (page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
    blocks = [block for page in pages for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL)]
    helps = (subprocess.check_output([PROGRAM, *command.split(), "--help"], text=True) for command in COMMANDS)
    blocks += [text.split("Example")[-1] for text in helps]
    lines = dict.fromkeys(line.strip() for block in blocks for line in block.splitlines())
    return [line for line in lines if line.startswith(("sindex ", "source "))]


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
    np.savez(folder / "problem.npz", X=x, y=y)
    (folder / "study.toml").write_text(re.search(r"```toml\n(.*?)```", (ROOT / "docs/sweeps.md").read_text(), re.S)[1])
    return folder


@pytest.mark.parametrize("line", examples())
def test_the_example_runs(folder, line):
    # The long figures run at their small scale, and nothing is sent to a cluster.
    line += " --quick" if line.startswith("sindex reproduce") and "--quick" not in line else ""
    line = line if "--dry-run" in line else line.replace("--slurm", "--dry-run --slurm")
    path = {"PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", line], cwd=folder, env=os.environ | path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
