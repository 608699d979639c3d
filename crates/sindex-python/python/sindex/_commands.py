"""The commands that take a problem."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Data, Floats, column_names, vector
from ._call import Call
from ._functions import LinkLike
from ._keywords import AtInfinity, Common, Formula, Problem, Reading, Training, documented
from ._results import Check, Fit, Growth, Iterate, Run, Sample, Spectra
from ._values import Path, count, is_path, number, path, spelled, switch, text, words

DataSource = Path | Sample | Mapping[str, ArrayLike]
Callback = Callable[[Iterate], object]

# As many as the program's --restarts takes.
MOST_RESTARTS = 2**16 - 1
# The default of `fit`'s link, made at run time so that it is another object than a "quadratic" that a caller passes.
UNLESS_SAMPLE_QUADRATIC = "QUADRATIC".lower()


def data_file(data: DataSource | None) -> Path | None:
    return data if is_path(data) else None


def data_arrays(data: DataSource | None) -> Data | None:
    return None if data is None or is_path(data) else Data.named(data)


def show_iterate(callback: Callback, trial: int, point: dict[str, Any], theta: Floats, readout: Floats) -> object:
    student = {"theta": theta.reshape(len(readout), -1), "readout": readout} if len(readout) else {"theta": theta}
    return callback(Iterate({"trial": trial, **point, "time": point.get("time"), **student}))


@documented(Training.__optional_keys__)
def run(
    *,
    data: DataSource | None = None,
    out: Path | None = None,
    callback: Callback | None = None,
    mean_field: bool | None = None,
    **settings: Unpack[Training],
) -> Run:
    """Trains on a drawn problem, or on `data`. What is left out follows the paper.

    `data` is a file, a `Sample`, or a mapping with X, y and optionally theta_star and theta0. `out` is a folder for
    the files of `sindex run --out`. Numbers may be formulas, such as "0.1/M^2". `link` and `student` may be a `Link`,
    and `loss` a `Loss`. `callback` is called with an `Iterate` for each recorded step of each trial, and stops that
    trial by returning True. `mean_field` says whether the plot also shows the path at d = ∞.

    >>> run(d=32, eta="1/M^2").trials[0].stop
    'converged'
    """
    if callback is not None and not callable(callback):
        raise ValueError(f"`callback`: must be a function of one Iterate, not {callback!r}")

    call = Call({**settings, "data": data_file(data)})
    options: _native.RunOptions = {
        "data": data_arrays(data),
        "out": path("out", out),
        "callback": None if callback is None else partial(show_iterate, callback),
        "mean_field": switch(mean_field),
    }
    return Run(call.execute(_native.run, call.settings(), options))


@documented(Problem.__optional_keys__)
def sample(*, out: Path | None = None, **settings: Unpack[Problem]) -> Sample:
    """Draws the X, y and theta_star of a run's first trial. `out` also saves them as an .npz file.

    >>> sample(d=8, delta=3).X.shape
    (24, 8)
    """
    call = Call(settings)
    return Sample(call.execute(_native.sample, call.settings(), path("out", out)))


@documented(Training.__optional_keys__)
def spectrum(
    *,
    data: DataSource | None = None,
    matrix: str | None = None,
    along: int | None = None,
    all: bool = False,
    tolerance: float | None = None,
    lowest: int | None = None,
    out: Path | None = None,
    **settings: Unpack[Training],
) -> Spectra:
    """Finds the top eigenpairs of A*, for a problem as `run` takes it.

    `matrix` is "a-star", or where training ends "a-theta", "b-theta", "hessian" or "gram". `along` also measures every
    so many steps of the run, and `all` finds every eigenvalue. `tolerance` is the residual sought. `lowest`
    also finds so many lowest pairs; the Hessian gets two by default.

    >>> spectrum(d=64, all=True).trials[0].eigenvalues.shape
    (64,)
    """
    call = Call({**settings, "data": data_file(data)})
    options: _native.SpectrumOptions = {
        "data": data_arrays(data),
        "matrix": text(matrix),
        "along": count("along", along, least=1),
        "all": bool(all),
        "tolerance": number("tolerance", tolerance),
        "lowest": count("lowest", lowest, least=0),
        "out": path("out", out),
    }
    return Spectra(call.execute(_native.spectrum, call.settings(), options))


@documented(Common.__optional_keys__)
def growth(*, rows: Formula | None = None, out: Path | None = None, **settings: Unpack[AtInfinity]) -> Growth:
    """Finds the gain G(t) = m(t)/m(0) of a vanishing overlap, under descent on the sphere at d = ∞.

    The problem is given as to `run`, with an even link and by default the correlation loss. `delta` may be a list, or
    a range such as "2:6:1". `steps` is 128 by default, and each of 8 `trials` is a repeat on `rows` rows. `out` is a
    folder for the files of `sindex growth --out`.

    >>> round(growth(delta=6, steps=4, rows=20000).gains[-1].gain)
    3
    """
    call = Call(settings)
    if "delta" in call.keywords:
        call.keywords["delta"] = spelled(call.keywords["delta"])
    options: _native.GrowthOptions = {"rows": text(rows), "out": path("out", out)}
    return Growth(call.execute(_native.growth, call.settings(), options))


@documented(Common.__optional_keys__)
def check(
    claim: str | Iterable[str] | None = None,
    *,
    quick: bool = False,
    list: bool = False,
    link: str | LinkLike | None = None,
    d: int | None = None,
    delta: float | None = None,
    seed: int = 0,
    **common: Unpack[Common],
) -> Check:
    """Checks the paper's statements by measurement: all, or those named in `claim`. `list` only lists them.

    >>> check("eq-b.2", quick=True).claims[0].verdict
    'holds'
    """
    call = Call(common)
    call.refuse_keywords("check")
    options: _native.CheckOptions = {
        "claims": words(claim),
        "quick": bool(quick),
        "link": call.spelled_link(link),
        "d": count("d", d),
        "delta": number("delta", delta),
        "seed": count("seed", seed) or 0,
    }
    return Check(call.execute(_native.list_claims) if list else call.execute(_native.check, options))


@documented(Reading.__optional_keys__)
def fit(
    X: ArrayLike | DataSource,
    y: ArrayLike | Path | None = None,
    *,
    target: str | int | None = None,
    link: str | LinkLike = UNLESS_SAMPLE_QUADRATIC,
    offset: bool = False,
    intercept: bool = False,
    family: str = "gaussian",
    weights: ArrayLike | str | int | None = None,
    sample_weight: ArrayLike | None = None,
    robust: bool = False,
    solver: str = "auto",
    restarts: int | None = None,
    seed: int = 0,
    predict: ArrayLike | Path | None = None,
    out: Path | None = None,
    **common: Unpack[Reading],
) -> Fit:
    """Estimates θ in y ≈ σ(Xθ + c) + b. Data that the model does not explain raises nothing: read the `verdict`.

    Give arrays `X` and `y`; or one or two files; or a `Sample` or mapping; or a data frame whose column `target`
    ("y" by default) holds the labels. `link` is a link of `run`, "auto" to learn it, or "hard:auto" to find a
    saturation level; left out, it is that of a sample, logistic for binomial labels, and otherwise quadratic.
    `intercept` also fits c, and `offset` b. `family` is "gaussian", "poisson" or "binomial". `weights`, or
    `sample_weight`, is a number for each row; `weights` may also name a column of the file, frame or mapping. `robust`
    leaves out gross outliers and lists them. `solver` is "auto", "gd", "spectral", "optimal-spectral" or
    "amplitude-flow". `predict` is new rows, or their file, and `out` a folder for the files of `sindex fit --out`.

    >>> fit([[1, 0], [1, 1], [1, -2], [3, 1], [2, 5]], [4, 9, 0, 49, 81]).theta.round(9)
    array([2., 1.])
    """
    call = Call(common)
    reading = {name: call.keywords.pop(name) for name in Reading.__annotations__ if name in call.keywords}
    call.refuse_keywords("fit")
    if weights is not None and sample_weight is not None:
        raise ValueError("`weights` and `sample_weight` are the same thing; give one of them")
    weights = sample_weight if weights is None else weights

    is_in_files = is_path(X) and (y is None or is_path(y))
    if is_in_files and not isinstance(weights, str | int | None):
        raise ValueError("the data is in a file, so `weights` must name one of its columns")
    options: _native.FitOptions = {
        "link": None if link is UNLESS_SAMPLE_QUADRATIC else call.spelled_link(link),
        "offset": bool(offset),
        "intercept": bool(intercept),
        "family": text(family),
        "weights": text(weights) if is_in_files else None,
        "robust": bool(robust),
        "solver": text(solver),
        "restarts": count("restarts", restarts, 1, MOST_RESTARTS),
        "seed": count("seed", seed) or 0,
        "predict": path("predict", predict) if is_path(predict) else None,
        "reading": [(name, spelled(value)) for name, value in reading.items()],
        "out": path("out", out),
    }
    data = (spelled(X), text(y), text(target)) if is_in_files else weighted(X, y, target, weights)

    reply = call.execute(_native.fit, data, options)
    result = Fit(reply, own_link=next(iter(call.registry.links), None))

    rows: Any = predict
    if rows is not None and not is_path(rows):
        result.predictions = result.predict(rows)
    return result


def weighted(x: Any, y: Any, target: str | int | None, weights: Any) -> Data:
    """The same as `labelled`, with any weights. A column of a data frame that holds them is no part of X."""
    if isinstance(weights, str):
        if not hasattr(x, "keys") or weights not in x.keys():
            raise ValueError(f"`X` has no column `{weights}`; give `weights` one of its names, or the numbers")
        x, weights = (x if column_names(x) is None else x[[name for name in x.columns if name != weights]]), x[weights]

    data = labelled(x, y, target)
    return data if weights is None else replace(data, weights=vector("weights", weights))


def labelled(x: Any, y: Any, target: str | int | None) -> Data:
    """The data of a fit that is in memory: X and y, a data frame that holds both, or a mapping."""
    if is_path(x) or is_path(y):
        raise ValueError("one of X and y is a file and the other is not; pass two files or two arrays")
    if y is None and (names := column_names(x)) is not None:
        return split_frame(x, names, "y" if target is None else str(target))

    if target is not None:
        raise ValueError("`target` names a column of a file or data frame that holds the labels; leave it out")
    if y is not None:
        return Data.of(x, y)
    if not hasattr(x, "keys"):
        raise ValueError("the labels are missing; pass y")
    return Data.named(x)


def split_frame(frame: Any, names: list[str], target: str) -> Data:
    if names.count(target) != 1:
        raise ValueError(f"`X` needs exactly one column `{target}`; pass y, or name its column as `target`")
    label = frame.columns[names.index(target)]
    return Data.of(frame[[column for column in frame.columns if column != label]], frame[label])
