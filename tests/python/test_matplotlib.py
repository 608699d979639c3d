"""Restyling a picture, and drawing it on Matplotlib's axes."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

import sindex


@pytest.fixture(scope="module")
def sweep():
    return sindex.sweep(link="quadratic", loss="correlation", d=[16, 32], delta=[1, 2, 4, 8], trials=8, steps=60)


def line(ax, label):
    [found] = [line for line in ax.lines if line.get_label() == label]
    return found


def test_the_axis_holds_the_summarys_numbers_and_dashed_theory(sweep):
    ax = Figure().subplots()
    sweep.plot(ax=ax, title="cost in $", ylim=(0, 1), xscale="log")

    rows = sweep.summary.to_pandas().query("d == 32")
    np.testing.assert_allclose(line(ax, "d = 32").get_xydata(), rows[["delta", "overlap_sq_mean"]], rtol=1e-12)
    assert sum(drawn.get_linestyle() == "--" and len(drawn.get_xdata()) > 0 for drawn in ax.lines) == 2
    assert any("theory" in text.get_text() for text in ax.get_legend().get_texts())
    assert (ax.get_title(), ax.get_ylim(), ax.get_xscale()) == (r"cost in \$", (0, 1), "log")


def test_each_panel_needs_an_axis(sweep):
    plot = sweep.plot(panels="d")
    axes = plot.draw(Figure().subplots(1, 2))
    assert [ax.get_title() for ax in axes] == ["d = 16", "d = 32"]
    with pytest.raises(ValueError, match="2 panels"):
        plot.draw(Figure().subplots())


def test_a_heat_map_holds_the_summarys_numbers(sweep):
    ax = sweep.plot(x="delta", y="d").draw(Figure().subplots())
    expected = sweep.summary.to_pandas().pivot(index="d", columns="delta", values="overlap_sq_mean")
    np.testing.assert_allclose(ax.collections[0].get_array(), expected, rtol=1e-12)


def test_a_fitted_slope_is_that_of_least_squares(sweep):
    rows = sweep.summary.to_pandas().query("d == 16")
    fit = sweep.plot(fit="log").fits[0]
    assert fit["b"] == pytest.approx(np.polyfit(np.log(rows.delta), rows.overlap_sq_mean, 1)[0])
    assert fit["low"] < fit["b"] < fit["high"]


def test_any_result_can_be_restyled_after_a_pickle():
    for result in (sindex.run(d=8, steps=20), sindex.theory.bbp(delta=[2, 4, 8])):
        plot = pickle.loads(pickle.dumps(result.plot())).styled(size=(3.4, 2.6), xlabel="across")
        assert 'width="3.4000in"' in plot.svg and ">across<" in plot.svg
        with pytest.raises(ValueError, match="font_size"):
            plot.styled(font_size=0)


def test_plots_need_no_matplotlib(tmp_path):
    script = (
        "import sys; sys.modules['matplotlib'] = None; import sindex\n"
        "plot = sindex.run(d=8, steps=20).plot(title='t'); plot.save('plot.svg'); plot.draw()"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (tmp_path / "plot.svg").exists() and "needs Matplotlib" in done.stderr


def test_zeros_on_a_logarithmic_axis_are_marked_and_told():
    with pytest.warns(UserWarning, match="have x ≤ 0"):
        plot = sindex.run(d=8, steps=20).plot(xscale="log")
    axis = plot.draw()

    assert "x ≤ 0, off the scale" in plot.svg
    assert axis.get_legend().get_texts()[-1].get_text() == "x ≤ 0, off the scale"
    assert sum(len(line.get_xdata()) for line in axis.lines if line.get_marker() == "<") == 2
