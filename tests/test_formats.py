"""What a released version stored is read by this one. `tests/formats/N` holds files of format N; never rewrite them.

The sweep of a new format is made by `sindex sweep tests/formats/N/sweep.toml --out tests/formats/N/sweep --threads 1`,
with no `sweep` folder there yet. The sweep file uses what the format has added.
"""

import json
import shutil
import subprocess
import zlib
from pathlib import Path

import pandas as pd
import pytest
from conftest import PROGRAM

STORED = Path(__file__).parent / "formats"
GRIDS = [STORED / "1", STORED / "2"]


@pytest.mark.parametrize("stored", GRIDS, ids=lambda folder: folder.name)
def test_a_stored_sweep_is_whole(sindex, stored):
    shutil.copytree(stored, "old")
    Path("old/sweep/results.csv").unlink()
    # Nothing is computed here, so each trial must come from the folder.
    merged = sindex("sweep old/sweep.toml --out old/sweep --merge")
    expected = pd.read_csv(stored / "sweep/results.csv")
    assert merged["done"] == merged["trials"] == len(expected)
    pd.testing.assert_frame_equal(pd.read_csv("old/sweep/results.csv")[expected.columns], expected)
    assert sindex("plot old/sweep --x step")["files"]


def test_a_stored_search_is_whole_and_resumes(sindex):
    shutil.copytree(STORED / "3", "old")
    expected = pd.read_csv("old/sweep/thresholds.csv")
    Path("old/sweep/thresholds.csv").unlink()
    sindex("sweep old/sweep.toml --out old/sweep --merge")
    pd.testing.assert_frame_equal(pd.read_csv("old/sweep/thresholds.csv")[expected.columns], expected)

    (part,) = Path("old/sweep/parts").iterdir()
    part.write_bytes(b"".join(part.read_bytes().splitlines(keepends=True)[:30]))
    sindex("sweep old/sweep.toml --out old/sweep")
    pd.testing.assert_frame_equal(pd.read_csv("old/sweep/thresholds.csv")[expected.columns], expected)


def test_stored_observables_and_limits_are_whole(sindex):
    shutil.copytree(STORED / "4", "old")
    tables = ["results.csv", "summary.csv", "trajectory.csv"]
    for table in tables:
        Path("old/sweep", table).unlink()
    merged = sindex("sweep old/sweep.toml --out old/sweep --merge")

    assert merged["done"] == merged["trials"] == 4
    for table in tables:
        expected = pd.read_csv(STORED / "4/sweep" / table)
        pd.testing.assert_frame_equal(pd.read_csv(Path("old/sweep", table))[expected.columns], expected)
    assert sindex("plot old/sweep --x step --y hessian_lowest")["files"]


def test_trials_of_earlier_engines_are_not_reused_in_silence(sindex):
    shutil.copytree(STORED / "2", "old")
    for words in ["sweep old/sweep.toml --out old/sweep", "plot old/sweep --format svg"] * 2:
        assert (
            "engines have changed" in subprocess.run([PROGRAM, *words.split()], capture_output=True, text=True).stderr
        )


def test_a_stored_panel_stays_in_the_report(sindex):
    shutil.copytree(STORED / "1", "old")
    sindex("reproduce spectrum-density --quick --out old/report")
    assert "Rows needed to recover" in Path("old/report/index.html").read_text()


def test_a_later_format_is_refused_and_left_alone(sindex):
    shutil.copytree(STORED / "1", "later")
    manifest = Path("later/sweep/sweep.json")
    manifest.write_text(json.dumps({"format": 1000}))
    assert "upgrade sindex" in sindex("sweep later/sweep.toml --out later/sweep", status=2)
    assert json.loads(manifest.read_text()) == {"format": 1000}


@pytest.mark.parametrize("stored", GRIDS, ids=lambda folder: folder.name)
def test_a_half_finished_sweep_is_resumed(sindex, stored):
    shutil.copytree(stored, "old")
    (part,) = Path("old/sweep/parts").iterdir()
    lines = part.read_bytes().splitlines(keepends=True)
    kept = b"".join(lines[:5]) + lines[5][:40]
    part.write_bytes(kept)

    assert sindex("sweep old/sweep.toml --out old/sweep --status")["remaining"] == 3
    assert sindex("sweep old/sweep.toml --out old/sweep")["format"] == 1
    (new,) = set(Path("old/sweep/parts").iterdir()) - {part}
    assert part.read_bytes() == kept and new.read_bytes().count(b'"crc32"') == 3
    assert json.loads(Path("old/sweep/sweep.json").read_text())["format"] == 2

    expected = pd.read_csv(stored / "sweep/results.csv")
    pd.testing.assert_frame_equal(pd.read_csv("old/sweep/results.csv")[expected.columns], expected, rtol=1e-4)


def test_a_sweep_goes_on_with_the_defaults_that_began_it(sindex):
    shutil.copytree(STORED.parent / "cases/earlier-defaults", "old")
    # One neuron had no risk then.
    expected = pd.read_csv("old/sweep/results.csv").drop(columns="risk")
    (part,) = Path("old/sweep/parts").iterdir()
    part.write_bytes(b"".join(part.read_bytes().splitlines(keepends=True)[::2]))

    for _ in range(2):
        sindex("sweep old/sweep.toml --out old/sweep")
        pd.testing.assert_frame_equal(pd.read_csv("old/sweep/results.csv")[expected.columns], expected, rtol=1e-4)

    # More trials keep those defaults too, and cells that would get others are refused.
    grid = Path("old/sweep.toml")
    grid.write_text(grid.read_text().replace("trials = 4", "trials = 5"))
    assert sindex("sweep old/sweep.toml --out old/sweep")["done"] == 25
    grid.write_text(grid.read_text().replace("d = 6", "d = [6, 7]"))
    assert "eta = 0.0015625" in sindex("sweep old/sweep.toml --out old/sweep", status=2)


def test_the_checksums_of_format_2_are_those_of_zlib():
    (part,) = (STORED / "2/sweep/parts").iterdir()
    for text in [*part.read_bytes().splitlines(), (STORED / "2/sweep/sweep.json").read_bytes()]:
        assert json.loads(text)["crc32"] == f"{zlib.crc32(text.rpartition(b',')[0]):08x}"
