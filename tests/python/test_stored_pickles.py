"""What release 0.1.0 pickled opens whole. Each model stands beside its rows and the predictions that it made then."""

import pickle
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def stored():
    return pickle.loads((Path(__file__).parents[1] / "formats/1/results.pickle").read_bytes())


@pytest.mark.parametrize("name", ["learned", "complex", "estimator"])
def test_a_model_predicts_as_it_did(stored, name):
    model, x, predictions = stored["models"][name]
    np.testing.assert_allclose(model.predict(x), predictions, rtol=1e-10)


def test_a_run_keeps_its_numbers_and_its_picture(stored, tmp_path):
    np.testing.assert_array_equal(stored["run"].theta, stored["theta"])
    for name, plot in [("run.svg", stored["run"].plot()), ("plot.svg", stored["plot"])]:
        plot.save(tmp_path / name)
        assert "overlap" in (tmp_path / name).read_text()
