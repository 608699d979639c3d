"""The estimator is at home in scikit-learn."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from sindex import Link, SingleIndexRegressor, sample


class Scaled(SingleIndexRegressor):
    """Has a parameter of its own, and fixes one of its parent's."""

    def __init__(self, scale=1.0, restarts=None):
        super().__init__(Link(lambda z: np.abs(z), np.sign, is_even=True, kinks=[0]), restarts=restarts)
        self.scale = scale

    def predict(self, X):
        return self.scale * super().predict(X)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [SingleIndexRegressor(), SingleIndexRegressor("z", offset=True), SingleIndexRegressor("auto")],
    ids=repr,
)
def test_it_passes_the_checks_of_scikit_learn(estimator):
    assert sum(check["status"] == "passed" for check in check_estimator(estimator)) > 45


def test_it_works_in_a_pipeline_under_cross_validation():
    problem = sample(link="quadratic", d=20, delta=8, noise=0.05)
    pipeline = make_pipeline(StandardScaler(with_mean=False), SingleIndexRegressor())
    assert cross_val_score(pipeline, problem.X * np.arange(1, 21), problem.y, cv=3).min() > 0.99


def test_a_search_finds_the_link():
    problem = sample(link="abs", d=10, delta=10)
    search = GridSearchCV(SingleIndexRegressor(), {"link": ["quadratic", "abs"]}, cv=2).fit(problem.X, problem.y)
    assert (search.best_params_["link"], search.best_estimator_.verdict_) == ("abs", "recovered")


def test_a_failed_fit_warns():
    with pytest.warns(ConvergenceWarning, match="too few"):
        SingleIndexRegressor().fit(np.eye(3), [1, 2, 3])


def test_a_subclass_is_cloned_searched_and_pickled():
    problem = sample(link="abs", d=4, delta=10)
    search = GridSearchCV(clone(Scaled(restarts=4)), {"scale": [0.5, 1.0]}, cv=2).fit(problem.X, problem.y)
    assert search.best_estimator_.get_params() == {"scale": 1.0, "restarts": 4}

    restored = pickle.loads(pickle.dumps(search))
    np.testing.assert_allclose(restored.predict(problem.X), problem.y, atol=1e-6)
