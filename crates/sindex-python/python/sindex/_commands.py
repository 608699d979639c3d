"""The commands that take a problem."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Unpack

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Data
from ._call import Call
from ._functions import LinkLike
from ._iterate import Iterate, IterateParts, iterate_of
from ._keywords import AtInfinity, Common, Formula, Problem, Training, documented
from ._results import Check, Growth, Run, Sample, Spectra
from ._values import Path, count, destination, is_path, number, spelled, switch, text, words

DataSource = Path | Sample | Mapping[str, ArrayLike]
Callback = Callable[[Iterate], object]


def data_file(data: DataSource | None) -> Path | None:
    return data if is_path(data) else None


def data_arrays(data: DataSource | None) -> Data | None:
    return None if data is None or is_path(data) else Data.named(data)


def show_iterate(callback: Callback, parts: IterateParts) -> object:
    return callback(iterate_of(parts))


@documented({"force", *Training.__optional_keys__})
def run(
    *,
    data: DataSource | None = None,
    out: Path | None = None,
    force: bool = False,
    callback: Callback | None = None,
    mean_field: bool | None = None,
    **settings: Unpack[Training],
) -> Run:
    """Trains on a drawn problem, or on `data`. What is left out follows the paper.

    `data` is a file, a `Sample`, or a mapping with X, y and optionally theta_star and theta0. `out` is a folder for
    the files of `sindex run --out`. Numbers may be formulas, such as "0.1/M^2". `callback` is called with an
    `Iterate` for each recorded step of each trial, and stops that trial by returning True. `mean_field` says whether
    the plot also shows the path at d = ∞.

    `link` may be a `Link` or a `Teacher`, `student` a `Link`, `loss` a `Loss`, and `rule` a function or a `Rule`.
    `init` may be an array, or a function of any of d, width, rng, X, y and theta_star. `observe` takes names, and
    functions that map an `Iterate` to a number: one, a list, or a dict that names them.

    >>> run(d=32, eta="1/M^2").trials[0].stop
    'converged'
    """
    if callback is not None and not callable(callback):
        raise ValueError(f"`callback`: must be a function of one Iterate, not {callback!r}")

    call = Call({**settings, "data": data_file(data)})
    request = {"settings": call.settings(), "mean_field": switch(mean_field), **destination(out, force)}
    observer = None if callback is None else partial(show_iterate, callback)
    return Run(call.execute(_native.run, request, data_arrays(data), observer))


@documented({"force", *Problem.__optional_keys__})
def sample(*, out: Path | None = None, force: bool = False, **settings: Unpack[Problem]) -> Sample:
    """Draws the X, y and theta_star of a run's first trial. `out` also saves them as an .npz file.

    >>> sample(d=8, delta=3).X.shape
    (24, 8)
    """
    call = Call(settings)
    return Sample(call.execute(_native.sample, {"settings": call.settings(), **destination(out, force)}))


@documented({"force", *Training.__optional_keys__})
def spectrum(
    *,
    data: DataSource | None = None,
    matrix: str | None = None,
    along: int | None = None,
    all: bool = False,
    tolerance: float | None = None,
    lowest: int | None = None,
    out: Path | None = None,
    force: bool = False,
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
    request = {
        "settings": call.settings(),
        "matrix": text(matrix),
        "along": count("along", along, least=1),
        "all": bool(all),
        "tolerance": number("tolerance", tolerance),
        "lowest": count("lowest", lowest, least=0),
        **destination(out, force),
    }
    return Spectra(call.execute(_native.spectrum, request, data_arrays(data)))


@documented({"force", *Common.__optional_keys__})
def growth(
    *, rows: Formula | None = None, out: Path | None = None, force: bool = False, **settings: Unpack[AtInfinity]
) -> Growth:
    """Finds the gain G(t) = m(t)/m(0) of a vanishing overlap, under descent at d = ∞.

    The problem is given as to `run`, with an even link and by default the correlation loss. `delta` may be a list, or
    a range such as "2:6:1". `steps` is 128 by default, and each of 8 `trials` is a repeat on `rows` rows. `out` is a
    folder for the files of `sindex growth --out`.

    >>> round(growth(delta=6, steps=4, rows=20000).gains[-1].gain)
    3
    """
    call = Call(settings)
    if "delta" in call.keywords:
        call.keywords["delta"] = spelled(call.keywords["delta"])
    request = {"settings": call.settings(), "rows": text(rows), **destination(out, force)}
    return Growth(call.execute(_native.growth, request))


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
    request = {
        "claim": words(claim),
        "list": bool(list),
        "quick": bool(quick),
        "link": call.spelled_link(link),
        "d": count("d", d),
        "delta": number("delta", delta),
        "seed": count("seed", seed) or 0,
    }
    return Check(call.execute(_native.check, request))
