"""A fit that is saved, opened on another day, and applied with limits."""

import json
import os
import pathlib
from typing import Any, Unpack

import numpy as np

from . import _native
from ._call import Call, Reply
from ._complex import ComplexFit
from ._keywords import Reading, documented
from ._results import Fit, Predictions
from ._tables import Frame
from ._values import Path, destination, given, is_path, path, spelled, text

FILE_NAME = "fit.json"
# That of the newest fit that can be opened.
FORMAT = 1


def load(file: Path) -> Fit:
    """Opens a fit that `sindex fit --out` or `fit(out=…)` wrote. `file` is its JSON, or the folder."""
    source = pathlib.Path(os.fsdecode(file))
    source = source / FILE_NAME if source.is_dir() else source
    try:
        fields = json.loads(source.read_bytes())
    except ValueError as error:
        raise ValueError(f"{source}: this is not a fit ({error}); give the {FILE_NAME} that a fit wrote") from None
    if not isinstance(fields, dict) or not {"theta", "verdict"} <= fields.keys():
        raise ValueError(f"{source}: this is not a fit; give the {FILE_NAME} that a fit wrote")
    if fields.get("format", FORMAT) > FORMAT:
        raise ValueError(f"{source}: has format {fields['format']}, and this package reads {FORMAT}; upgrade sindex")

    summary = f"Fit of {source}, with the verdict {fields['verdict']}"
    notes, fields = fields.get("notes", []), {"predictions": None, **fields}
    if "masks" not in fields:
        return Fit(Reply(fields, summary, notes, {}, None, None))

    theta = np.ravel(fields.pop("theta")) + 1j * np.ravel(fields.pop("theta_imag") or 0.0)
    # The fits of release 0.1.0 have no camera.
    fields = {"frame_shape": fields["shape"][: None if fields["masks"] else -1], "dark": None, **fields}
    return ComplexFit(Reply(fields, summary, notes, {"theta": theta.view(np.float64)}, None, None))


@documented({"force", *Reading.__optional_keys__})
def predict(
    fit: Fit | Path,
    new: Any,
    *,
    dates: str | None = None,
    sheet: str | int | None = None,
    out: Path | None = None,
    force: bool = False,
    **common: Unpack[Reading],
) -> Predictions:
    """Applies a `fit`, or its file, to `new` rows: a data frame, an array, or a file. Each gets 95% limits.

    Columns are matched by name, and any others are ignored. `dates` is "day-first" or "month-first", `sheet` names a
    sheet of a workbook, and `out` is a folder for predictions.csv.

    >>> import sindex
    >>> line = sindex.fit([[0], [1], [2], [3], [4], [5]], [1, 3, 5, 7, 9, 11], link="linear")
    >>> predict(line, [[2.5]]).predictions.round(9)
    array([6.])
    """
    if isinstance(fit, ComplexFit):
        raise TypeError("a complex fit has no limits; its own `predict` gives the labels of new rows or masks")
    call = Call(common, registry=fit._registry() if isinstance(fit, Fit) else None)
    reading = {name: call.keywords.pop(name) for name in Reading.__annotations__ if name in call.keywords}
    call.refuse_keywords("predict")

    request = {
        **({"model": fit._model()} if isinstance(fit, Fit) else {"fit": path("fit", fit)}),
        "new": path("new", new) if is_path(new) else None,
        "dates": text(dates),
        "sheet": text(sheet),
        "reading": [(name, spelled(value)) for name, value in reading.items()],
        **destination(out, force),
    }
    rows = None if is_path(new) else Frame.of(new)
    return Predictions(call.execute(_native.apply, given(request), rows))
