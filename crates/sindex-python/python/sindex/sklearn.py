"""`sindex.fit` as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, check_unmasked
from ._fit import fit
from ._frames import check_indexes
from ._functions import LinkLike
from ._notes import warn
from ._results import Fit

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils import check_random_state
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("SingleIndexRegressor needs scikit-learn 1.6 or later; pip install 'sindex[sklearn]'") from error

__all__ = ["SingleIndexRegressor"]


class SingleIndexRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Regression of the form y ≈ σ(X·coef_ + c) + b.

    The parameters are those of `sindex.fit`, whose seed is `random_state`. After fitting there are `coef_`,
    `intercept_`, `verdict_`, and the diagnostics as `result_`. `intercept_` is b with `offset`, and otherwise c. A
    failed fit gives a ConvergenceWarning.

    Centring the columns in a step before this one changes a model that has no intercept, as that of intensities.
    """

    # For an estimator that release 0.1.0 pickled, or a subclass that sets its own attributes.
    intercept: bool | None = False
    family: str = "gaussian"
    robust: bool = False
    penalty: str = "auto"

    def __init__(
        self,
        link: str | LinkLike | None = None,
        *,
        offset: bool = False,
        intercept: bool | None = None,
        family: str = "gaussian",
        penalty: str = "auto",
        robust: bool = False,
        solver: str = "auto",
        restarts: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.link = link
        self.offset = offset
        self.intercept = intercept
        self.family = family
        self.penalty = penalty
        self.robust = robust
        self.solver = solver
        self.restarts = restarts
        self.random_state = random_state
        self.threads = threads

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Estimates the coefficients.

        Each row counts as `sample_weight` rows; numbers that are not all whole act as weights. Rows with equal `groups`
        belong together, in the verdict's folds and in the standard errors.
        """
        # scikit-learn's own checks drop masks and indexes without a word.
        for name, values in {"X": X, "y": y, "sample_weight": sample_weight}.items():
            check_unmasked(name, values)
        check_indexes(X=X, y=y, sample_weight=sample_weight, groups=groups)

        rows, labels = validate_data(self, X, y, dtype=[np.float64, np.float32], y_numeric=True)
        counts = None if sample_weight is None else counts_of(sample_weight, len(labels))
        self.result_ = self._fit(rows, labels, counts, groups)

        # If any labels at all could be fitted, θ is an accident. It should not be one of order, copies or weights.
        if self.result_.rank < rows.shape[1]:
            table = np.column_stack([rows, labels])
            distinct = np.unique(table if counts is None else table[counts > 0], axis=0)
            if len(distinct) <= self.result_.rank + 1 and len(distinct) <= rows.shape[1]:
                self.result_ = self._fit(distinct[:, :-1], distinct[:, -1])

        self.coef_ = self.result_.theta
        self.intercept_ = (self.result_.offset if self.offset else self.result_.intercept) or 0.0
        self.verdict_ = self.result_.verdict
        if self.verdict_ == "failed":
            warn(self.result_.reason, ConvergenceWarning)
        return self

    def _fit(self, X: Floats, y: Floats, counts: Floats | None = None, groups: ArrayLike | None = None) -> Fit:
        state = self.random_state
        seed = int(state) if isinstance(state, int | np.integer) else check_random_state(state).randint(2**31)
        # A subclass may have other parameters, and may fix these, so `get_params` does not list them.
        return fit(
            X,
            y,
            link=self.link,
            offset=self.offset,
            intercept=self.intercept,
            family=self.family,
            penalty=self.penalty,
            counts=counts,
            groups=groups,
            robust=self.robust,
            solver=self.solver,
            restarts=self.restarts,
            seed=seed,
            threads=self.threads,
            progress=False,
        )

    def predict(self, X: ArrayLike) -> Floats:
        """The predicted labels."""
        check_is_fitted(self)
        check_unmasked("X", X)
        return self.result_.predict(validate_data(self, X, reset=False, dtype=[np.float64, np.float32]))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn scores on linear data, which few links describe.
        tags.regressor_tags.poor_score = self.link not in (None, "z", "linear", "auto")
        tags.target_tags.positive_only = self.family != "gaussian"
        return tags


def counts_of(sample_weight: ArrayLike, rows: int) -> Floats:
    """A count for each row. As elsewhere in scikit-learn, one number stands for all."""
    counts = np.asarray(sample_weight, dtype=float)
    if counts.shape not in ((), (rows,)):
        raise ValueError(f"`sample_weight` has shape {counts.shape}; give one number for each of the {rows} rows")
    return np.broadcast_to(counts, rows)
