"""The commands that take a problem."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from numpy.typing import ArrayLike

from ._arrays import Data, column_names
from ._call import Path, call, is_list, is_path
from ._keywords import Common, Problem, Training, documented
from ._results import Check, Fit, Run, Sample, Spectra

DataSource = Path | Sample | Mapping[str, ArrayLike]


def single(settings: Mapping[str, object]) -> dict[str, object]:
    if lists := [name for name, value in settings.items() if is_list(value)]:
        raise ValueError(f"`{lists[0]}` takes one value here; sindex.sweep takes lists")
    return dict(settings)


def file_or_arrays(data: DataSource | None) -> tuple[dict[str, object], Data | None]:
    return ({"data": data}, None) if data is None or is_path(data) else ({}, Data.named(data))


@documented(Training.__optional_keys__)
def run(*, data: DataSource | None = None, out: Path | None = None, **settings: Unpack[Training]) -> Run:
    """Trains on a drawn problem, or on `data`. What is left out follows the paper.

    `data` is a file, a `Sample`, or a mapping with X, y and optionally theta_star and theta0. `out` is a folder for
    the files of `sindex run --out`. Numbers may be formulas, such as "0.1/M^2".

    >>> run(d=32, eta="1/M^2").trials[0].stop
    'converged'
    """
    file, arrays = file_or_arrays(data)
    return Run(call("run", single(settings) | file | {"out": out}, data=arrays))


@documented(Problem.__optional_keys__)
def sample(*, out: Path | None = None, **settings: Unpack[Problem]) -> Sample:
    """Draws the X, y and theta_star of a run's first trial. `out` also saves them as an .npz file.

    >>> sample(d=8, delta=3).X.shape
    (24, 8)
    """
    return Sample(call("sample", single(settings) | {"out": out}))


@documented(Training.__optional_keys__)
def spectrum(
    *,
    data: DataSource | None = None,
    matrix: str | None = None,
    along: int | None = None,
    all: bool = False,
    tolerance: float | None = None,
    out: Path | None = None,
    **settings: Unpack[Training],
) -> Spectra:
    """Finds the top eigenpairs of A*, for a problem as `run` takes it.

    `matrix` is "a-star", or where training ends "a-theta", "b-theta", "hessian" or "gram". `along` also measures every
    so many steps of the run, and `all` finds every eigenvalue. `tolerance` is the residual sought.

    >>> spectrum(d=64, all=True).trials[0].eigenvalues.shape
    (64,)
    """
    file, arrays = file_or_arrays(data)
    own = {"matrix": matrix, "along": along, "all": all, "tolerance": tolerance, "out": out}
    return Spectra(call("spectrum", single(settings) | file | own, data=arrays))


@documented(Common.__optional_keys__)
def check(
    claim: str | Iterable[str] | None = None,
    *,
    quick: bool = False,
    list: bool = False,
    link: str | None = None,
    d: int | None = None,
    delta: float | None = None,
    seed: int = 0,
    **common: Unpack[Common],
) -> Check:
    """Checks the paper's statements by measurement: all, or those named in `claim`. `list` only lists them.

    >>> check("eq-b.2", quick=True).claims[0].verdict
    'holds'
    """
    own = {"claim": claim, "quick": quick, "list": list, "link": link, "d": d, "delta": delta, "seed": seed}
    return Check(call("check", {**own, **common}))


@documented(Common.__optional_keys__)
def fit(
    X: ArrayLike | DataSource,
    y: ArrayLike | Path | None = None,
    *,
    target: str | int | None = None,
    link: str = "quadratic",
    offset: bool = False,
    solver: str = "auto",
    restarts: int | None = None,
    seed: int = 0,
    predict: ArrayLike | Path | None = None,
    out: Path | None = None,
    **common: Unpack[Common],
) -> Fit:
    """Estimates θ in y ≈ σ(Xθ) + b. Data that the model does not explain raises nothing: read the `verdict`.

    Give arrays `X` and `y`; or one or two files; or a `Sample` or mapping; or a data frame whose column `target`
    ("y" by default) holds the labels. `link` is a link of `run`, or "hard:auto" to find a saturation level. `offset`
    also fits b. `solver` is "auto", "gd", "spectral", "optimal-spectral" or "amplitude-flow". `predict` is new rows,
    or their file, and `out` a folder for the files of `sindex fit --out`.

    >>> fit([[1, 0], [1, 1], [1, -2], [3, 1], [2, 5]], [4, 9, 0, 49, 81]).theta.round(9)
    array([2., 1.])
    """
    keywords = {
        "link": link,
        "offset": offset,
        "solver": solver,
        "restarts": restarts,
        "seed": seed,
        "out": out,
        **common,
    }
    keywords["predict"] = predict if is_path(predict) else None
    if is_path(X) and (y is None or is_path(y)):
        files = (os.fspath(file) for file in (X, y) if is_path(file))
        result = Fit(call("fit", keywords | {"target": target}, "--", *files))
    else:
        result = Fit(call("fit", keywords, "arrays", data=labelled(X, y, target)))
    rows: Any = predict
    if rows is not None and not is_path(rows):
        result.predictions = result.predict(rows)
    return result


def labelled(x: Any, y: Any, target: str | int | None) -> Data:
    names = column_names(x)
    if is_path(x) or is_path(y):
        raise ValueError("one of X and y is a file and the other is not; pass two files or two arrays")
    if y is None and names is not None:
        name = "y" if target is None else str(target)
        if names.count(name) != 1:
            raise ValueError(f"`X` needs exactly one column `{name}`; pass y, or name its column as `target`")
        label = x.columns[names.index(name)]
        return Data.of(x[[column for column in x.columns if column != label]], x[label])
    if target is not None:
        raise ValueError("`target` names a column of a file or data frame that holds the labels; leave it out")
    if y is None and not hasattr(x, "keys"):
        raise ValueError("the labels are missing; pass y")
    return Data.named(x) if y is None else Data.of(x, y)
