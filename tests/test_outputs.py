"""A command replaces and removes only what it wrote before, and refuses the rest before any work."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import PROGRAM
from PIL import Image

ROOT = Path(__file__).parents[1]
GRID = "d = [4, 5]\ndelta = [4, 8]\nsteps = 4\ntrials = 2\nrecord_every = 2\n"
# Each command, with the files that it writes in `out`.
COMMANDS = {
    "run --d 4 --steps 2 --out out": "settings.json theta.npy theta_star.npy "
    "trajectory.csv trajectory.png trajectory.svg",
    "fit data.csv --predict data.csv --out out": "fit.json fit.png fit.svg fitted.csv index.html predictions.csv "
    "quantiles.png quantiles.svg residuals.png residuals.svg theta.csv theta.npy",
    "spectrum --d 4 --all --link abs --noise 0.1 --out out": "eigenvalues.csv spectrum.csv spectrum.png spectrum.svg",
    "sweep grid.toml --out out": "results.csv summary.csv sweep.json trajectory.csv",
    "reproduce spectral-threshold --quick --out out": "index.html sections/spectral-threshold.json "
    "spectral-threshold.csv spectral-threshold.pdf spectral-threshold.png spectral-threshold.svg",
}
every_command = pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.split()[0])


@pytest.fixture(autouse=True)
def inputs(sindex):
    shutil.copy(ROOT / "data/examples/intensities.csv", "data.csv")
    Path("grid.toml").write_text(GRID)


def contents(folder="out"):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()
    }


def visible(folder="out"):
    return sorted(name for name in contents(folder) if not name.startswith((".sindex/", "parts/")))


def put(name, content=b"mine\n"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)


def refusal(sindex, command):
    """The message of a command that must leave everything as it is."""
    before = contents(".")
    message = sindex(command, status=2)
    assert contents(".") == before
    return message


@every_command
def test_a_file_of_the_users_is_refused_under_every_name(sindex, command):
    for name in COMMANDS[command].split():
        put(f"out/{name}")
        assert name in refusal(sindex, command)
        shutil.rmtree("out")


@every_command
def test_a_rerun_replaces_its_own_files_unless_they_were_edited(sindex, command):
    sindex(command)
    assert visible() == COMMANDS[command].split()
    for name, content in contents().items():
        if name in visible():
            middle = len(content) // 2
            put(f"out/{name}", content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :])
            assert name in refusal(sindex, command)
            put(f"out/{name}", content)

    put("out/notes.txt")
    sindex(command)
    assert Path("out/notes.txt").read_bytes() == b"mine\n"
    assert len(list(Path("out/.sindex/written-1").rglob("*.receipts/*"))) == len(
        set(visible()) - {"notes.txt", "sweep.json"}
    )

    shutil.rmtree("out/.sindex")
    if not command.startswith("sweep"):
        assert "not a file that sindex wrote" in refusal(sindex, command)
        return

    # Without a record, sweep.json vouches for the tables. They may have been edited, so copies are kept.
    earlier = {contents()[name] for name in COMMANDS[command].split() if name != "sweep.json"}
    sindex(command)
    assert set(contents("out/.sindex/replaced").values()) == earlier


@every_command
def test_force_replaces_files_and_links_but_leaves_other_names(sindex, command):
    first, *others = [name for name in COMMANDS[command].split() if name != "sweep.json"]
    for name in [*others, "notes.txt"]:
        put(f"out/{name}")
    put("target")
    os.symlink("../target", f"out/{first}")
    assert "give --force" in refusal(sindex, command)

    sindex(f"{command} --force"), sindex(command)
    assert [name for name, content in contents().items() if content == b"mine\n"] == ["notes.txt"]
    assert Path("target").read_bytes() == b"mine\n"


def test_force_replaces_no_input_no_folder_and_no_trials(sindex):
    put("out/theta.csv", Path("data.csv").read_bytes())
    assert "an input" in refusal(sindex, "fit out/theta.csv --out out --force")
    os.symlink("../data.csv", "out/trajectory.csv")
    assert "an input" in refusal(sindex, "run --data out/trajectory.csv --steps 1 --out out --force")
    put("out/fit.json/inside")
    assert "--force" not in refusal(sindex, "fit data.csv --out out --force")

    sindex("sweep grid.toml --out study")
    Path("other.toml").write_text("d = 3\nsteps = 1")
    assert "other settings" in refusal(sindex, "sweep other.toml --out study --force")


@pytest.mark.parametrize("flags", ["--merge", "--shard 0/2", "--slurm 2"])
def test_every_way_to_run_a_sweep_refuses_first(sindex, monkeypatch, flags):
    monkeypatch.setenv("PATH", "")
    put("out/summary.csv")
    assert "summary.csv" in refusal(sindex, f"sweep grid.toml --out out {flags}")
    assert sindex("sweep grid.toml --out out --status")["done"] == 0


def test_figures_are_not_submitted_over_a_users_page(sindex, monkeypatch):
    monkeypatch.setenv("PATH", "")
    put("out/index.html")
    assert "index.html" in refusal(sindex, "reproduce fig2a --quick --slurm 2 --out out")


def test_a_users_file_is_told_from_those_of_a_fit(sindex):
    sindex("fit data.csv --out out")
    put("out/predictions.csv", b"z,y\n1,2\n")
    assert "not a file that sindex wrote" in refusal(sindex, "fit data.csv --predict data.csv --out out")


def test_stale_files_go_and_nothing_else_does(sindex):
    sindex("fit data.csv --predict data.csv --out fit"), sindex("fit data.csv --out fit")
    assert not Path("fit/predictions.csv").exists()
    sindex("run --d 4 --steps 1 --out run"), sindex("run --data data.csv --steps 1 --out run")
    assert Path("run/theta.npy").exists() and not Path("run/theta_star.npy").exists()

    sindex("spectrum --d 4 --along 1 --steps 2 --all --out out")
    put("out/eigenvalues.csv", Path("out/eigenvalues.csv").read_bytes() + b"0,1\n")
    done = subprocess.run([PROGRAM, *"spectrum --d 4 --out out".split()], capture_output=True, text=True, check=True)
    assert visible() == ["eigenvalues.csv", "spectrum.csv"] and "eigenvalues.csv is not from this" in done.stderr


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_neither_replaced_nor_removed(sindex, link):
    sindex("fit data.csv --predict data.csv --out out"), sindex("sample --d 3 --out sample.npz")
    table, sample = "out/predictions.csv", "sample.npz"
    if link:
        link(table, "table.csv"), link(sample, "alias.npz")
        table, sample = "table.csv", "alias.npz"

    assert "an input" in refusal(sindex, f"sample --data {sample} --out sample.npz")
    put("new.csv", b"z\n1\n")
    assert "an input" in refusal(sindex, f"fit {table} --columns z --predict new.csv --out out")
    sindex(f"fit {table} --columns z --out out")
    assert Path("out/predictions.csv").exists()


def test_links_and_other_commands_results_stay(sindex):
    sindex("run --d 4 --steps 1 --out out")
    assert "`sindex run`" in refusal(sindex, "sweep grid.toml --out out")

    os.link("out/theta.npy", "kept.npy")
    os.symlink("out", "alias")
    sindex("run --d 5 --steps 1 --out alias")
    assert (np.load("kept.npy").shape, np.load("out/theta.npy").shape) == ((1, 4), (1, 5))

    Path("out/theta.npy").unlink()
    os.symlink("../kept.npy", "out/theta.npy")
    assert "symbolic link" in refusal(sindex, "run --d 4 --steps 1 --out out")
    Path("study").mkdir()
    os.symlink("nowhere", "study/sweep.json")
    assert "symbolic link" in refusal(sindex, "sweep grid.toml --out study")


@pytest.mark.parametrize("name", ["a.svg", "a.png", "a.pdf", "a.npz"])
def test_a_named_file_replaces_an_empty_one_or_one_of_its_kind(sindex, name):
    sindex("sweep grid.toml --out out")
    command = f"sample --d 3 --out {name}" if name.endswith("npz") else f"plot out --out {name}"
    np.savez("mine.npz", X=np.ones((3, 2)), y=np.ones(3))
    Image.new("RGB", (8, 8)).save("mine.png")
    for content in [b"mine", Path("mine.npz").read_bytes(), Path("mine.png").read_bytes()]:
        put(name, content)
        assert name in refusal(sindex, command)

    put(name, b"")
    sindex(command)
    os.rename(name, "target")
    os.symlink("target", name)
    before = Path("target").stat().st_ino
    sindex(command)
    assert Path(name).is_symlink() and Path("target").stat().st_ino != before and not Path(".sindex").exists()


def opens(name):
    if name.endswith("png"):
        with Image.open(name) as picture:
            picture.verify()
    elif name.endswith("svg"):
        ElementTree.parse(name)
    elif name.endswith("npz"):
        assert np.load(name)["X"].shape[1] == 3
    else:
        content = Path(name).read_bytes()
        assert content[int(content.split()[-2]) :].startswith(b"xref")


@pytest.mark.parametrize("name", ["a.svg", "a.png", "a.pdf", "a.npz"])
def test_a_named_file_is_replaced_unless_it_was_edited(sindex, name):
    sindex("sweep grid.toml --out out")
    command = f"sample --d 3 --out {name}" if name.endswith("npz") else f"plot out --out {name}"
    sindex(command), sindex(command), opens(name)

    content = Path(name).read_bytes()
    flipped = [content[:at] + bytes([content[at] ^ 1]) + content[at:][1:] for at in [len(content) // 2, -1]]
    for edited in [*flipped, content + 100_000 * b"% a note\n"]:
        put(name, edited)
        assert "has been changed" in refusal(sindex, command)
    assert not Path(".sindex").exists()

    put(name, content.replace(b"sindex crc32", b"made by none"))
    assert "not a file that sindex wrote" in refusal(sindex, command)
    sindex(f"{command} --force"), sindex(command), opens(name)


def test_a_named_picture_that_was_edited_is_safe_from_a_folders_command(sindex):
    sindex("sweep grid.toml --out out"), sindex("plot out --out out/plot.svg")
    put("out/plot.svg", Path("out/plot.svg").read_bytes().replace(b"overlap", b"cosine"))
    assert "has been changed" in refusal(sindex, "plot out")


def test_a_sweeps_picture_is_replaced_unless_it_was_edited(sindex):
    sindex("sweep grid.toml --out out"), sindex("plot out --format svg")
    sindex("plot out --y norm --out out/plot.svg"), sindex("plot out --format svg")
    put("out/plot.svg", Path("out/plot.svg").read_bytes().replace(b"overlap", b"cosine"))
    for command in ["plot out", "plot out --out out/plot.svg"]:
        assert "has been changed" in refusal(sindex, command)


@pytest.mark.parametrize(
    "flags",
    [
        "--d 12 --trials 11 --block 4 --steps 30",
        "--d 40 --trials 3 --design lazy --steps 5",
        "--d 12 --trials 11 --method sgd --engine chain --loss correlation",
        "--data problem.npz --trials 2 --steps 30",
    ],
)
def test_a_run_stores_its_teachers_and_its_link(sindex, flags):
    sindex("sample --d 5 --link smooth:4 --out problem.npz")
    trials = sindex(f"run {flags} --link smooth:4 --out out")["trials"]
    theta, teachers = np.load("out/theta.npy"), np.load("out/theta_star.npy")

    cosines = np.sum(theta * teachers, axis=1) / np.linalg.norm(theta, axis=1) / np.linalg.norm(teachers, axis=1)
    assert teachers.shape == theta.shape
    np.testing.assert_allclose(cosines**2, [trial["overlap_sq"] for trial in trials], rtol=1e-9)
    assert json.loads(Path("out/settings.json").read_text())["settings"]["link"] == "smooth:4"
