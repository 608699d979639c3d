"""`fit`, which takes the data in many forms and chooses between a real fit and a complex one."""

from dataclasses import replace
from typing import Any, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Data, column_names, vector
from ._call import Call
from ._commands import DataSource
from ._complex import ComplexFit, Measured, is_complex, is_real_operator
from ._functions import LinkLike
from ._keywords import Reading, documented
from ._results import Fit
from ._values import Path, count, is_path, path, spelled, text

# As many as the program's --restarts takes.
MOST_RESTARTS = 2**16 - 1
# The default of `fit`'s link, made at run time so that it is another object than a "quadratic" that a caller passes.
UNLESS_SAMPLE_QUADRATIC = "QUADRATIC".lower()


@documented(Reading.__optional_keys__)
def fit(
    X: ArrayLike | DataSource | Any = None,
    y: ArrayLike | Path | None = None,
    *,
    target: str | int | None = None,
    masks: ArrayLike | Path | None = None,
    real: bool = False,
    complex: bool = False,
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

    The result is a `ComplexFit` if X is complex or a SciPy `LinearOperator`, if `complex` says that θ is complex under
    a real X, or if `masks` (L × h × w, or L × d) and a unitary FFT stand for X: `fit(frames, masks=masks)`. `real` then
    says that θ is real, `link` is "quadratic", "abs", "hard:M" or "hard:auto", and each column of a matrix y is fitted.

    >>> fit([[1, 0], [1, 1], [1, -2], [3, 1], [2, 5]], [4, 9, 0, 49, 81]).theta.round(9)
    array([2., 1.])
    """
    call = Call(common)
    reading = {name: call.keywords.pop(name) for name in Reading.__annotations__ if name in call.keywords}
    call.refuse_keywords("fit")
    if weights is not None and sample_weight is not None:
        raise ValueError("`weights` and `sample_weight` are the same thing; give one of them")
    weights = sample_weight if weights is None else weights

    if real and complex:
        raise ValueError("give `real` or `complex`, not both")
    if is_real_operator(X) and not complex:
        raise ValueError("the operator is real; give complex=True for a complex θ, or for a real one pass its matrix")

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
        "real": bool(real),
        "solver": text(solver),
        "restarts": count("restarts", restarts, 1, MOST_RESTARTS),
        "seed": count("seed", seed) or 0,
        "predict": path("predict", predict) if is_path(predict) else None,
        "reading": [(name, spelled(value)) for name, value in reading.items()],
        "out": path("out", out),
    }

    result: Fit
    files = (
        (spelled(X), text(y), text(target), path("masks", masks) if is_path(masks) else None) if is_in_files else None
    )
    if masks is not None and is_in_files != is_path(masks):
        raise ValueError("one of the frames and `masks` is a file and the other is not; pass two files or two arrays")
    if complex or masks is not None or (_native.are_complex(files) if files else is_complex(X)):
        if not files and (unused := [*reading, *(["target"] if target is not None else [])]):
            raise ValueError(f"`{unused[0]}`: the data is in memory; leave this out")
        result = ComplexFit(call.execute(_native.complex_fit, files or Measured.of(X, y, masks, weights), options))
    else:
        reply = call.execute(_native.fit, files[:3] if files else weighted(X, y, target, weights), options)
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
    if x is None:
        raise ValueError("the data is missing; pass X and y")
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
