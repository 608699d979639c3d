"""`sindex.fit` as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats
from ._commands import fit
from ._functions import LinkLike
from ._notes import warn

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils import check_random_state
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("SingleIndexRegressor needs scikit-learn 1.6 or later; pip install 'sindex[sklearn]'") from error

__all__ = ["SingleIndexRegressor"]


class SingleIndexRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Regression of the form y ≈ σ(X·coef_) + intercept_.

    The parameters are those of `sindex.fit`, whose seed is `random_state`. After fitting there are `coef_`,
    `intercept_`, `verdict_`, and the diagnostics as `result_`. A failed fit gives a ConvergenceWarning.

    There is no intercept inside the link, so a step before this one may scale the columns but must not centre them.
    """

    def __init__(
        self,
        link: str | LinkLike = "quadratic",
        *,
        offset: bool = False,
        solver: str = "auto",
        restarts: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.link = link
        self.offset = offset
        self.solver = solver
        self.restarts = restarts
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Estimates the coefficients."""
        X, y = validate_data(self, X, y, dtype=[np.float64, np.float32], y_numeric=True)
        state = self.random_state
        seed = int(state) if isinstance(state, int | np.integer) else check_random_state(state).randint(2**31)
        # A subclass may have other parameters, and may fix these, so `get_params` does not list them.
        self.result_ = fit(
            X,
            y,
            link=self.link,
            offset=self.offset,
            solver=self.solver,
            restarts=self.restarts,
            seed=seed,
            threads=self.threads,
            progress=False,
        )

        self.coef_ = self.result_.theta
        self.intercept_ = self.result_.offset or 0.0
        self.verdict_ = self.result_.verdict
        if self.verdict_ == "failed":
            warn(self.result_.reason, ConvergenceWarning)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The predicted labels."""
        check_is_fitted(self)
        return self.result_.predict(validate_data(self, X, reset=False, dtype=[np.float64, np.float32]))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn scores on linear data, which only the identity link describes.
        tags.regressor_tags.poor_score = self.link != "z"
        return tags
