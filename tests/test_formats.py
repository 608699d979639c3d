"""What a released version stored is read by this one. `tests/formats/N` holds files of format N; never rewrite them."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

STORED = Path(__file__).parent / "formats"


@pytest.mark.parametrize("stored", sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def test_a_stored_sweep_is_whole_and_a_stored_panel_stays_in_the_report(sindex, stored):
    shutil.copytree(stored, "old")
    Path("old/sweep/results.csv").unlink()
    # Nothing is computed here, so each trial must come from the folder.
    merged = sindex("sweep old/sweep.toml --out old/sweep --merge")
    expected = pd.read_csv(stored / "sweep/results.csv")
    assert merged["done"] == merged["trials"] == len(expected)
    pd.testing.assert_frame_equal(pd.read_csv("old/sweep/results.csv")[expected.columns], expected)
    assert sindex("plot old/sweep --x step")["files"]

    sindex("reproduce spectrum-density --quick --out old/report")
    assert "Rows needed to recover" in Path("old/report/index.html").read_text()


def test_a_later_format_is_refused_and_left_alone(sindex):
    shutil.copytree(STORED / "1", "later")
    manifest = Path("later/sweep/sweep.json")
    manifest.write_text(json.dumps({"format": 1000}))
    assert "upgrade sindex" in sindex("sweep later/sweep.toml --out later/sweep", status=2)
    assert json.loads(manifest.read_text()) == {"format": 1000}
