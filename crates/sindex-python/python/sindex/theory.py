"""What the mathematics predicts: the tables of `sindex theory`.

A parameter may be a number, a formula, a list or array, or a range such as "1:10:0.5". Single values give a `Record`,
and several a `Table` with a row for each combination. What is left out has the program's default. Each function also
takes `threads` and `progress`, and a link may be a `sindex.Link`.

>>> round(bbp(link="hard:8", delta=10).overlap_sq, 3)
0.714
>>> amp(delta=[0.4, 0.7, 1.2]).mse.round(3)
array([1.   , 0.876, 0.   ])
"""

from collections.abc import Iterable as _Iterable
from typing import Any as _Any
from typing import Unpack as _Unpack

from . import _call, _native, _records
from ._functions import LinkLike as _LinkLike
from ._keywords import Common as _Common

__all__ = [
    "amp",
    "bbp",
    "best_truncation",
    "constants",
    "density",
    "descent",
    "link",
    "optimal_spectral",
    "phases",
    "population",
    "saad_solla",
    "threshold",
]

_Values = float | str | _Iterable[float | str] | None
_Link = str | _LinkLike
_Links = _Link | _Iterable[_Link] | None


def _table(name: str, **parameters: object) -> _Any:
    call = _call.Call(parameters)
    reply = call.execute(_native.theory, {"table": name, "parameters": call.spelled_keywords()})

    is_one_row = isinstance(reply.fields, dict)
    if is_one_row and not call.listed_keywords():
        return _records.Record(reply.fields)
    table: _records.Table[_records.Record] = _records.Table.of_rows([reply.fields] if is_one_row else reply.fields)
    table._svg, table._chart = reply.svg, reply.chart
    return table


def link(link: _Links = None, *, z: _Values = None, **common: _Unpack[_Common]) -> _Any:
    """σ, σ′ and σ″ at z, as `sigma`, `dsigma` and `d2sigma`."""
    return _table("link", link=link, z=z, **common)


def constants(link: _Links = None, *, noise: _Values = None, **common: _Unpack[_Common]) -> _Any:
    """`c1`, `c2`, the Hermite coefficients `he1` to `he4`, and the `information_exponent`."""
    return _table("constants", link=link, noise=noise, **common)


def bbp(
    link: _Links = None, *, delta: _Values = None, d: _Values = None, noise: _Values = None, **common: _Unpack[_Common]
) -> _Any:
    """The limits of A*'s `lambda1`, `lambda2` and `overlap_sq`; with `d`, the prediction at that dimension."""
    return _table("bbp", link=link, delta=delta, d=d, noise=noise, **common)


def density(
    link: _Links = None, *, delta: _Values = None, eigenvalue: _Values = None, **common: _Unpack[_Common]
) -> _Any:
    """The limiting `density` of A*'s eigenvalues."""
    return _table("density", link=link, delta=delta, eigenvalue=eigenvalue, **common)


def threshold(link: _Links = None, *, noise: _Values = None, **common: _Unpack[_Common]) -> _Any:
    """`delta_c`, above which A*'s top eigenvector overlaps θ*, and `delta_weak`, above which any efficient method can.

    The link may be a teacher of several indices, such as "z1*z2".
    """
    return _table("threshold", link=link, noise=noise, **common)


def best_truncation(link: _Links = None, **common: _Unpack[_Common]) -> _Any:
    """The level `M` with the least `delta_c`, for the family "hard" or "smooth"."""
    return _table("best-truncation", link=link, **common)


def optimal_spectral(
    link: _Links = None, *, delta: _Values = None, noise: _Values = None, **common: _Unpack[_Common]
) -> _Any:
    """The best `overlap_sq` of any spectral method. The link is quadratic by default."""
    return _table("optimal-spectral", link=link, delta=delta, noise=noise, **common)


def population(
    link: _Links = None,
    *,
    norm: _Values = None,
    angle: _Values = None,
    noise: _Values = None,
    student: _Link | None = None,
    **common: _Unpack[_Common],
) -> _Any:
    """The population `loss` at a θ of this norm and angle, and its gradient `A`·θ − `B`·θ*."""
    return _table("population", link=link, norm=norm, angle=angle, noise=noise, student=student, **common)


def descent(
    link: _Links = None,
    *,
    norm: _Values = None,
    angle: _Values = None,
    eta: _Values = None,
    steps: _Values = None,
    noise: _Values = None,
    student: _Link | None = None,
    **common: _Unpack[_Common],
) -> _Any:
    """The path of gradient descent on the population loss, from this norm and angle."""
    return _table(
        "descent", link=link, norm=norm, angle=angle, eta=eta, steps=steps, noise=noise, student=student, **common
    )


def phases(
    link: _Links = None,
    *,
    d: _Values = None,
    delta: _Values = None,
    eta: _Values = None,
    init_radius: _Values = None,
    **common: _Unpack[_Common],
) -> _Any:
    """The paper's bounds `t_angle` and `t_norm` on the phases of descent, their sharp values, and its hypotheses."""
    return _table("phases", link=link, d=d, delta=delta, eta=eta, init_radius=init_radius, **common)


def amp(
    link: _Links = None,
    *,
    delta: _Values = None,
    noise: _Values = None,
    density: _Values = None,
    complex: bool = False,
    **common: _Unpack[_Common],
) -> _Any:
    """The `mse` and `overlap_sq` of Bayes-optimal message passing. The link is quadratic by default.

    `density` is the share of θ*'s entries that are not 0.
    With `complex`, X and θ* are complex, and `mse_haar` is for an X with orthonormal columns.
    """
    return _table("amp", link=link, delta=delta, noise=noise, density=density, complex=bool(complex), **common)


def saad_solla(
    link: _Links = None,
    *,
    student: _Link | None = None,
    width: _Values = None,
    readout: float | str | None = None,
    eta: _Values = None,
    eta_readout: _Values = None,
    init_radius: _Values = None,
    overlap: _Values = None,
    noise: _Values = None,
    time: _Values = None,
    **common: _Unpack[_Common],
) -> _Any:
    """The `risk` and overlaps of a network under one-pass SGD at d = ∞, against `time` = n/d. Steps are times d."""
    network = {"student": student, "width": width, "readout": readout, "init_radius": init_radius, "overlap": overlap}
    return _table(
        "saad-solla", link=link, eta=eta, eta_readout=eta_readout, noise=noise, time=time, **network, **common
    )
