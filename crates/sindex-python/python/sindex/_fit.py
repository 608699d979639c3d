"""`fit`, which takes the data in many forms and chooses between a real fit and a complex one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._annotations import as_numbers, split_off
from ._arrays import Data, vector
from ._call import Call
from ._commands import DataSource
from ._complex import ComplexFit, Measured, camera_files, is_complex, is_real_operator
from ._frames import check_indexes, column_names, series_name, without_columns
from ._functions import LinkLike
from ._keywords import Reading, documented
from ._predict import predict as predict_with_limits
from ._results import Fit
from ._tables import Frame, categories, is_numeric
from ._values import Path, count, destination, given, is_path, path, spelled, switch, text

# As many as the program's --restarts takes.
MOST_RESTARTS = 2**16 - 1

Names = str | int | Sequence[str | int] | None


@documented({"force", *Reading.__optional_keys__})
def fit(
    X: ArrayLike | DataSource | Any = None,
    y: ArrayLike | Path | None = None,
    *,
    target: str | int | None = None,
    exclude: Names = None,
    categorical: Names = None,
    dates: str | None = None,
    sheet: str | int | None = None,
    masks: ArrayLike | Path | None = None,
    centred: bool = False,
    dark: ArrayLike | Path | None = None,
    bad_pixels: ArrayLike | Path | None = None,
    real: bool = False,
    complex: bool = False,
    link: str | LinkLike | None = None,
    offset: bool = False,
    intercept: bool | None = None,
    family: str | None = None,
    penalty: str = "auto",
    weights: ArrayLike | str | int | None = None,
    counts: ArrayLike | str | int | None = None,
    groups: ArrayLike | str | int | None = None,
    exposure: ArrayLike | str | int | None = None,
    sample_weight: ArrayLike | None = None,
    robust: bool = False,
    solver: str = "auto",
    restarts: int | None = None,
    seed: int = 0,
    predict: ArrayLike | Path | None = None,
    out: Path | None = None,
    force: bool = False,
    **common: Unpack[Reading],
) -> Fit:
    """Estimates θ in y ≈ σ(Xθ + c) + b. Data that the model does not explain raises nothing: read the `verdict`.

    Give arrays `X` and `y`; or one or two files; or a `Sample` or mapping; or a data frame whose column `target`
    ("y" by default) holds the labels. `link` is a link of `run`, "auto" to learn it, or "hard:auto" to find a
    saturation level. Left out, it is that of a sample, or logistic for binomial labels; otherwise the fit chooses
    between "quadratic" and "auto". `intercept` also fits c, as it does by default under "linear", "exp", "softplus"
    and "logistic", and `offset` b. `family` is "gaussian", "poisson" or "binomial", which is the default for yes and
    no. `penalty` is "auto", "none", "ridge" or "sparse". `robust` leaves out gross outliers and lists them.
    `solver` is "auto", "gd", "spectral", "optimal-spectral" or "amplitude-flow". `predict` is new rows,
    or their file, and `out` a folder for the files of `sindex fit --out`.

    Words and categories become indicator columns, and dates days. `exclude` names columns to leave out, and
    `categorical` numbers to take as levels. `dates` is "day-first" or "month-first", and `sheet` that of a workbook.

    `weights` says how much each row weighs, `counts` (or `sample_weight`) how many times it was seen, `exposure` over
    how long a count was taken, and `groups` which rows belong together, by numbers or words.
    Each is a value for each row, or names a column of the file, frame
    or mapping. A column such as `id` that repeats gives the groups, unless `groups` is "none". Data frames and series
    must have the same index.

    The result is a `ComplexFit` if X is complex or a SciPy `LinearOperator`, if `complex` says that θ is complex under
    a real X, or if `masks` (L × h × w, or L × d) and a unitary FFT stand for X: `fit(frames, masks=masks)`. `real` then
    says that θ is real, `link` is "quadratic", "abs", "hard:M" or "hard:auto", and each column of a matrix y is fitted.
    Frames may be larger than the masks, and `centred` as a camera sees them. `dark` is frames taken without light, and
    `bad_pixels` a frame that is not 0 at each pixel to leave out.

    >>> fit([[1, 0], [1, 1], [1, -2], [3, 1], [2, 5]], [4, 9, 0, 49, 81]).theta.round(9)
    array([2., 1.])
    """
    call = Call(common)
    reading = {name: call.keywords.pop(name) for name in Reading.__annotations__ if name in call.keywords}
    call.refuse_keywords("fit")
    if counts is not None and sample_weight is not None:
        raise ValueError("`counts` and `sample_weight` are the same thing; give one of them")
    counts = sample_weight if counts is None else counts
    annotations = given({"weights": weights, "counts": counts, "groups": groups, "exposure": exposure})

    if real and complex:
        raise ValueError("give `real` or `complex`, not both")
    if is_real_operator(X) and not complex:
        raise ValueError("the operator is real; give complex=True for a complex θ, or for a real one pass its matrix")

    is_in_files = is_path(X) and (y is None or is_path(y))
    if masks is not None and is_in_files != is_path(masks):
        raise ValueError("one of the frames and `masks` is a file and the other is not; pass two files or two arrays")

    is_of_complex = not is_in_files and (complex or masks is not None or is_complex(X))
    camera = given({"dark": dark, "bad_pixels": bad_pixels})
    if camera and not (is_in_files or is_of_complex):
        raise ValueError(f"`{next(iter(camera))}` is for a complex fit; give `masks` or complex=True")

    needs_table = exclude or categorical or reading.keys() & {"columns", "drop_missing"} or isinstance(exposure, str)
    is_table = not (is_in_files or is_of_complex) and is_tabular(X, y, bool(needs_table))
    X, columns, values = (X, {}, {}) if is_table else located(X, annotations, is_in_files)
    request = {
        "centred": bool(centred),
        **camera_files(camera, is_in_files),
        "real": bool(real),
        "complex": bool(complex),
        "link": call.spelled_link(link),
        "offset": bool(offset),
        "intercept": switch(intercept),
        "family": text(family),
        "penalty": text(penalty),
        "exclude": names_of(exclude),
        "categorical": names_of(categorical) + (categories(X) if is_table else []),
        "dates": text(dates),
        "sheet": text(sheet),
        "robust": bool(robust),
        "solver": text(solver),
        "restarts": count("restarts", restarts, 1, MOST_RESTARTS),
        "seed": count("seed", seed),
        "predict": path("predict", predict) if is_path(predict) else None,
        "reading": [(name, spelled(value)) for name, value in reading.items()],
        **columns,
        **destination(out, force),
    }

    data: Data | Measured | Frame | None = None
    if is_in_files:
        request |= {"file": path("X", X), "labels": path("y", y), "target": text(target), "masks": path("masks", masks)}
    elif is_table:
        data, names = as_table(X, y, target, annotations)
        request |= names
    elif is_of_complex:
        data = Measured.of(*with_labels(X, y, target, masks), masks, values, camera)
    else:
        data = annotated(X, y, target, values)

    reply = call.execute(_native.fit, given(request), data)
    result = (
        ComplexFit(reply) if "masks" in reply.fields else Fit(reply, own_link=next(iter(call.registry.links), None))
    )

    rows: Any = predict
    if rows is not None and not is_path(rows):
        add_predictions(result, rows, reading, call.threads)
    return result


def add_predictions(result: Fit, rows: Any, reading: dict[str, Any], threads: int | None) -> None:
    """Of rows in memory, with their limits if the fit is real."""
    drops_missing = bool(reading.get("drop_missing"))
    if not drops_missing or isinstance(result, ComplexFit):
        result.predictions = result.predict(rows)
    if not isinstance(result, ComplexFit):
        found = predict_with_limits(result, rows, drop_missing=drops_missing, threads=threads, progress=False)
        vars(result).update({name: found[name] for name in found if name != "notes"})


def names_of(columns: Names) -> list[str]:
    if columns is None or isinstance(columns, str):
        return columns.split(",") if columns else []
    return [str(column) for column in ([columns] if isinstance(columns, int) else columns)]


def is_tabular(x: Any, y: Any, needs_table: bool) -> bool:
    """Whether data in memory must be read as a table is: for its words or dates, or for an option about columns."""
    is_mapping = hasattr(x, "keys") and column_names(x) is None
    if x is None or is_mapping or is_path(x) or is_path(y):
        return False
    return needs_table or not is_numeric(x) or (y is not None and not is_numeric(y))


def as_table(x: Any, y: Any, target: str | int | None, annotations: dict[str, Any]) -> tuple[Frame, dict[str, str]]:
    """One table with X, the labels and the annotations, and the keywords that name the columns of the last two."""
    arrays = {name: values for name, values in annotations.items() if not isinstance(values, str | int)}
    check_indexes(X=x, y=y, **arrays)
    frame = Frame.of(x)

    if y is None and column_names(x) is None:
        raise ValueError("the labels are missing; pass y")
    if y is not None and target is not None:
        raise ValueError("`target` names a column of a file or data frame that holds the labels; leave it out")
    labels = spelled("y" if target is None else target) if y is None else frame.add(series_name(y) or "y", y)
    names = {name: frame.add(name, own) if name in arrays else spelled(own) for name, own in annotations.items()}
    return frame, {"target": labels, **names}


def located(x: Any, annotations: dict[str, Any], is_in_files: bool) -> tuple[Any, dict[str, str], dict[str, Any]]:
    """X without any columns that hold annotations; the annotations that are words for the reader; and the others."""
    if is_in_files:
        if arrays := [name for name, column in annotations.items() if not isinstance(column, str | int)]:
            raise ValueError(f"the data is in a file, so `{arrays[0]}` must name one of its columns")
        return x, {name: spelled(column) for name, column in annotations.items()}, {}

    x, values = split_off(x, annotations)
    return x, {name: word for name, word in annotations.items() if name not in values}, values


def annotated(x: Any, y: Any, target: str | int | None, annotations: dict[str, Any]) -> Data:
    """The data of a real fit that is in memory: X and y, a data frame that holds both, or a mapping."""
    if x is None:
        raise ValueError("the data is missing; pass X and y")
    if is_path(x) or is_path(y):
        raise ValueError("one of X and y is a file and the other is not; pass two files or two arrays")
    x, y = with_labels(x, y, target, None)
    if y is None and not hasattr(x, "keys"):
        raise ValueError("the labels are missing; pass y")

    data = Data.named(x) if y is None else Data.of(x, y)
    if annotations:
        arrays = x if y is None else {"X": x, "y": y}
        check_indexes(**{key: arrays[key] for key in ("X", "x", "y", "Y") if key in arrays.keys()}, **annotations)
    return replace(data, annotations={name: vector(name, values) for name, values in as_numbers(annotations).items()})


def with_labels(x: Any, y: Any, target: str | int | None, masks: Any) -> tuple[Any, Any]:
    """X and y as they are, unless X is a data frame that holds the labels too."""
    names = column_names(x)
    if y is not None or names is None or masks is not None:
        if target is not None:
            raise ValueError("`target` names a column of a file or data frame that holds the labels; leave it out")
        return x, y

    name = "y" if target is None else str(target)
    if names.count(name) != 1:
        raise ValueError(f"`X` needs exactly one column `{name}`; pass y, or name its column as `target`")
    label = x.columns[names.index(name)]
    return without_columns(x, [label]), x[label]
