"""Saving a picture."""

import warnings

import pytest

import sindex


def test_characters_that_the_font_lacks_are_named(tmp_path):
    plot = sindex.sweep(d=4, steps=2, label="δ 学").plot()
    with pytest.warns(sindex.Note, match=r"lacks 学 \(U\+5B66\), so .* SVG"):
        plot.save(tmp_path / "plot.pdf")
    with warnings.catch_warnings(action="error"):
        plot.save(tmp_path / "plot.svg")
