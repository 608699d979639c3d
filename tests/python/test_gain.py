import numpy as np
import pytest

import sindex

SMALL = {"steps": 6, "rows": 4000, "trials": 2}


def test_a_list_of_deltas_is_a_range_and_gives_a_table_and_a_plot():
    listed = sindex.growth(delta=np.array([2, 4.0]), **SMALL)

    assert [row.to_dict() for row in listed.gains] == [
        row.to_dict() for row in sindex.growth(delta="2:4:2", **SMALL).gains
    ]
    assert list(listed.curves.last_step) == [6, 6]
    assert "δ = 4" in listed.plot().svg


def test_a_breakdown_is_a_note_and_a_bad_request_an_error():
    with pytest.warns(sindex.Note, match="breaks down"):
        sindex.growth(link="quadratic", rows=4000, trials=2)
    with pytest.raises(ValueError, match="even links"):
        sindex.growth(link="relu")
    with pytest.raises(ValueError, match="`d`: .* d = ∞"):
        sindex.growth(d=100)


def test_a_run_can_be_drawn_with_its_limit():
    assert "mean field" in sindex.run(d=32, loss="correlation", steps=5, mean_field=True).plot().svg


def test_progress_is_reported_and_can_end_the_work():
    def give_up(share):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sindex.growth(steps=512, rows=100_000, progress=give_up)
