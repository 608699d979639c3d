"""Networks in sweeps: their tables, resuming, and their plots."""

from pathlib import Path

import numpy as np
import pandas as pd

GRID = """
link = "z1*z2"
student = "quadratic"
readout = "alternating"
d = 12
eta = "0.05/(1 + t/50)"
steps = 40
record_every = 10
width = [1, 3]
rule = ["descent", "langevin:1e-4"]
"""
TABLES = ["results.csv", "summary.csv", "trajectory.csv", "overlaps.csv"]


def swept(sindex, text, folder, flags=""):
    Path("grid.toml").write_text(text)
    sindex(f"sweep grid.toml --out {folder} {flags}")
    return [Path(folder, name).read_text() for name in TABLES]


def test_a_cell_holds_the_trials_of_a_run(sindex):
    swept(sindex, GRID + "trials = 4", "out")
    words = "run --link z1*z2 --student quadratic --readout alternating --d 12 --eta 0.05/(1+t/50) --steps 40"
    trials = sindex(f"{words} --width 3 --rule langevin:1e-4 --trials 4")["trials"]

    results, summary, _, overlaps = (
        pd.read_csv(f"out/{name}").query("width == 3 and rule != 'descent'") for name in TABLES
    )
    np.testing.assert_allclose(results.risk, [trial["risk"] for trial in trials])
    np.testing.assert_allclose(results[["cosine_sq_1", "cosine_sq_2"]], [trial["cosines_sq"] for trial in trials])
    np.testing.assert_allclose(overlaps.query("matrix == 'Q'").value, np.ravel([trial["Q"] for trial in trials]))
    np.testing.assert_allclose(summary.risk_median, results.risk.median())
    assert pd.read_csv("out/results.csv").query("width == 1").cosine_sq_2.isna().all()


def test_shards_and_more_trials_end_with_the_same_tables(sindex):
    whole = swept(sindex, GRID + "trials = 9", "whole")
    swept(sindex, GRID + "trials = 2", "parts")
    swept(sindex, GRID + "trials = 9", "parts", "--shard 0/2")
    assert swept(sindex, GRID + "trials = 9", "parts", "--shard 1/2") == whole


def test_a_folder_of_one_neuron_is_not_taken_for_a_wider_one(sindex):
    Path("grid.toml").write_text("d = 8\nsteps = 5")
    sindex("sweep grid.toml --out out")
    assert not {"width", "cosine_sq_1"} & set(pd.read_csv("out/results.csv")) and not Path("out/overlaps.csv").exists()
    Path("grid.toml").write_text("d = 8\nsteps = 5\nwidth = 2")
    assert "width = 1" in sindex("sweep grid.toml --out out", status=2)


def test_plots_have_a_line_for_each_direction_or_neuron(sindex):
    swept(sindex, GRID + "trials = 2", "out")
    for flags, words in [
        ("--y cosines_sq", "cosine² 2"),
        ("--y M", "direction 2"),
        ("--y Q", "two neurons"),
        ("--y readouts", "neuron 3"),
        ("--y risk --x step", "risk"),
        ("--y risk --x width", "width"),
    ]:
        sindex(f"plot out {flags} --out picture.svg")
        assert words in Path("picture.svg").read_text()
    assert "against steps" in sindex("plot out --y M --x width", status=2)


def test_a_run_of_one_neuron_removes_the_files_of_a_network(sindex):
    sindex("run --d 8 --steps 5 --out single")
    sindex("run --d 8 --width 2 --eta-readout 0.001 --method sgd --out run")
    assert "Saad–Solla" in Path("run/overlaps-m.svg").read_text() and Path("run/readout.png").exists()
    sindex("run --d 8 --steps 5 --out run")
    assert {path.name for path in Path("run").iterdir()} == {path.name for path in Path("single").iterdir()}
