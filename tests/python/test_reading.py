"""The keywords that say how files are read, and the link that a sample carries."""

from pathlib import Path

import numpy as np
import pytest

import sindex as package

pytestmark = pytest.mark.filterwarnings("ignore::sindex.Note")

TEXT = "Rig 7\nday,400,é,counts\nMon,1,0,4\nMon,1,1,9\nTue,,1,9\nTue,1,-2,0\nWed,3,1,49\nWed,2,5,81\n"
READING = {"encoding": "cp1252", "skip": 1, "header": True, "columns": ["400", "é"], "drop_missing": True}


@pytest.fixture
def file(tmp_path: Path) -> Path:
    (tmp_path / "table.csv").write_text(TEXT, encoding="cp1252")
    return tmp_path / "table.csv"


def test_every_reader_takes_the_keywords(file):
    fit = package.fit(file, predict=file, **READING)
    assert fit.columns == ["400", "é"]
    np.testing.assert_allclose(fit.predictions, [4, 9, np.nan, 0, 49, 81], atol=1e-9)

    run, spectra = package.run(data=file, steps=1, **READING), package.spectrum(data=file, **READING)
    (trial,) = package.sweep(data=file, steps=1, **READING).trials
    for settings in run.settings, spectra.settings, trial:
        assert (settings.n, settings.d, settings.columns, settings.skip) == (5, 2, "400,é", 1)


@pytest.mark.parametrize("key", READING)
def test_the_keywords_are_refused_for_arrays(key):
    problem = package.sample(d=2)
    for call in package.fit, lambda data, **given: package.run(data=data, **given):
        with pytest.raises(ValueError, match=f"`{key}`: the data is in memory"):
            call(problem, **{key: READING[key]})


def test_a_sample_carries_its_link(tmp_path):
    file = tmp_path / "sample.npz"
    problem = package.sample(link="hard:50", d=4, out=file)

    for data in problem, file, np.load(file):
        with pytest.warns(package.Note, match="drawn with the link hard:50"):
            assert package.fit(data).link == package.run(data=data, steps=1).settings.link == "hard:50"
        assert package.fit(data, link="quadratic").link == "quadratic"
    assert package.fit(problem.X, problem.y).link == "quadratic"
