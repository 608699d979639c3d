"""Names, indexes and masks are heeded, or the call is refused."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.linalg import LinearOperator

import sindex
from sindex import SingleIndexRegressor

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.standard_normal((40, 3)), columns=["a", "b", "c"])
Y = (X @ [2, -3, 1]).rename("yield")
INTENSITY = abs(X @ [1 + 2j, -1j, 0.5]) ** 2
ONES = pd.Series(np.ones(40))
GROUPS = pd.Series([f"plot {row // 2}" for row in range(40)])

pytestmark = pytest.mark.filterwarnings("ignore::sindex.Note")


@pytest.mark.parametrize("y, model", [(Y, {"link": "linear"}), (INTENSITY, {"complex": True})])
def test_frames_and_series_are_predicted_by_name(y, model):
    fit = sindex.fit(X.assign(y=y), **model)
    shuffled = X[["c", "a", "b"]]
    np.testing.assert_allclose(fit.predict(shuffled), y)
    np.testing.assert_allclose(fit.predict(shuffled.iloc[7]), y[7])
    np.testing.assert_allclose(fit.predict(pd.Series(X.to_numpy()[7])), y[7])
    with pytest.raises(ValueError, match="column `a`"):
        fit.predict(X.iloc[7].rename({"a": "z"}))


def test_a_teacher_is_matched_by_name():
    teacher = pd.Series({"c": 1, "a": 2, "b": -3})
    assert sindex.fit({"X": X, "y": Y, "theta_star": teacher}, link="linear").error_sq < 1e-20


@pytest.mark.parametrize("move", [lambda values: values[::-1], lambda values: values.set_axis(range(1, 41))])
@pytest.mark.parametrize(
    "call, name",
    [
        (lambda move: sindex.fit(X, move(Y)), "y"),
        (lambda move: sindex.fit({"X": X, "y": move(Y)}), "y"),
        (lambda move: sindex.run(data={"X": X, "y": move(Y)}), "y"),
        (lambda move: sindex.fit(X, move(INTENSITY), complex=True), "y"),
        (lambda move: sindex.fit(X, Y, weights=move(ONES)), "weights"),
        (lambda move: sindex.fit(X.to_numpy(), Y, counts=move(ONES)), "counts"),
        (lambda move: sindex.fit(X.assign(y=Y), groups=move(GROUPS)), "groups"),
        (lambda move: sindex.fit({"X": X, "y": Y, "w": move(ONES)}, weights="w"), "weights"),
        (lambda move: sindex.fit(X, INTENSITY, complex=True, counts=move(ONES)), "counts"),
        (lambda move: SingleIndexRegressor().fit(X, move(Y)), "y"),
        (lambda move: SingleIndexRegressor().fit(X, Y, move(ONES)), "sample_weight"),
        (lambda move: SingleIndexRegressor().fit(X, Y, groups=move(GROUPS)), "groups"),
    ],
)
def test_another_index_is_refused(call, name, move):
    with pytest.raises(ValueError, match=f"`{name}` has another index"):
        call(move)


def hidden(values):
    array = np.ma.array(np.asarray(values))
    array[2] = np.ma.masked
    return array


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.fit(hidden(X), Y),
        lambda model: model.fit(list(hidden(X)), Y),
        lambda model: model.fit(X, hidden(Y)),
        lambda model: model.fit(X, Y, hidden(ONES)),
        lambda model: model.fit(X, Y, groups=hidden(GROUPS)),
        lambda model: model.fit(X.to_numpy(), Y).predict(hidden(X)),
    ],
)
def test_the_estimator_refuses_masked_entries(call):
    with pytest.raises(ValueError, match="masked entries"):
        call(SingleIndexRegressor(link="linear"))


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, pd.NaT])
def test_a_row_without_a_group_is_refused(missing):
    with pytest.raises(ValueError, match=r"`groups` holds .* at row 40"):
        sindex.fit(X, Y, groups=[*GROUPS[:39], missing])


def test_counts_and_groups_may_name_columns_of_a_frame():
    fit = sindex.fit(X.assign(n=2, plot=GROUPS).join(Y), target="yield", counts="n", groups="plot", link="linear")
    assert (fit.columns, fit.target) == (["a", "b", "c"], "yield")
    np.testing.assert_allclose(fit.theta, [2, -3, 1])


def test_an_id_that_repeats_gives_the_groups_unless_told_otherwise():
    frame = X.assign(id=np.arange(40) // 2, y=Y)
    (note,) = sindex.fit(frame, link="linear").notes
    assert "20 values of `id` as groups" in note and 'groups="none"' in note
    assert not sindex.fit(frame, link="linear", groups="none").notes


def test_a_real_operator_is_given_only_real_vectors():
    rows = X.to_numpy()
    operator = LinearOperator(rows.shape, lambda v: rows @ v.real, lambda z: rows.T @ z.real, dtype=float)
    np.testing.assert_allclose(sindex.fit(operator, INTENSITY, complex=True).predict(operator), INTENSITY)
