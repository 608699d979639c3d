"""Grids of runs."""

import csv
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from . import _native, _values
from ._call import Call, Reply
from ._own import Registry, is_one_value
from ._plot import Appearance, Plot
from ._progress import Progress
from ._records import Record, Table
from ._results import Result, Trial
from ._temporary import TemporaryFolder
from ._values import given, spelled, text, words

if TYPE_CHECKING:
    import pandas

ROWS_AT_ONCE = 500
TEXT_COLUMNS = {
    "label",
    "link",
    "student",
    "loss_name",
    "eta_schedule",
    "data",
    "inputs",
    "labels",
    "target",
    "columns",
    "observe",
}


def grid_table(settings: Mapping[str, object], registry: Registry) -> dict[str, object]:
    """Keywords as a sweep file would hold them: each value is text, or a list of values."""

    def entry(name: str, value: Any) -> object:
        if name != "observe" and hasattr(value, "keys") and not hasattr(value, "ndim"):
            raise ValueError(
                "a sweep takes values and lists of them, and reads `data` from a file; save it with numpy.savez"
            )
        return registry.spell(name, value) if is_one_value(name, value) else [entry(name, item) for item in value]

    return {spelled(name): entry(name, value) for name, value in given(settings).items()}


def read_table(file: Path, row: type[Record] = Record) -> Table[Any]:
    def parsed(name: str, cell: str) -> object:
        is_number = cell[:1].isdigit() or cell.startswith("-") or cell == "inf"
        if name in TEXT_COLUMNS or not is_number:
            # The apostrophe keeps a spreadsheet from running the text as a formula.
            return re.sub(r"^'(?=[-=+@\t\r])", "", cell) or None
        return int(cell) if cell.isdigit() else float(cell)

    def column(name: str, cells: Sequence[str]) -> list[object]:
        # Most cells of a large table are results, which are all numbers with a point.
        with suppress(ValueError):
            if name not in TEXT_COLUMNS and "".join(cells).count(".") == len(cells):
                return list(map(float, cells))
        values = {cell: parsed(name, cell) for cell in set(cells)}
        return list(map(values.__getitem__, cells))

    with file.open(encoding="utf-8", newline="") as lines:
        rows = csv.reader(lines)
        columns: dict[str, list[object]] = {name: [] for name in next(rows, [])}
        # A few rows at a time, since the text of all would take ten times their memory.
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            for name, cells in zip(columns, zip(*batch, strict=True), strict=True):
                columns[name] += column(name, cells)
    return Table(columns, row)


class Sweep(Result):
    """A finished sweep. `trials` and `summary` are its results.csv and summary.csv, and `folder` holds both.

    With `find`, `thresholds` has the rows of its thresholds.csv.
    """

    trials: Table[Trial]
    summary: Table[Record]
    thresholds: Table[Record]
    folder: Path
    _registry: Registry | None = None
    _temporary: TemporaryFolder | None = None

    def __init__(self, reply: Reply, folder: Path, registry: Registry) -> None:
        trials = read_table(folder / "results.csv", Trial)
        summary = read_table(folder / "summary.csv")
        found: dict[str, Table[Record]] = {}
        if "thresholds" in reply.fields:
            found["thresholds"] = Table.of_rows(reply.fields["thresholds"])
        super().__init__(reply, trials=trials, summary=summary, folder=folder, **found)
        self._summary = f"Sweep of {len(trials)} trials in {len(summary)} cells"
        self._registry = registry

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._temporary is not None:
            self.folder = self._temporary.path

    @cached_property
    def trajectory(self) -> Table[Record]:
        """The recorded paths, if `record_every` was set."""
        if not self.folder.is_dir():
            raise ValueError(f"the sweep's folder {self.folder} is gone; set `folder` to where it is now")
        if not (self.folder / "trajectory.csv").exists():
            raise ValueError("the sweep recorded no paths; set `record_every`")
        return read_table(self.folder / "trajectory.csv")

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each trial."""
        return self.trials.to_pandas()

    def plot(
        self,
        x: str | None = None,
        y: str | None = None,
        group: str | Iterable[str] | None = None,
        threshold: str | None = None,
        mean_field: bool | None = None,
        *,
        panels: str | None = None,
        fit: str | None = None,
        bars: str | None = None,
        **appearance: Unpack[Appearance],
    ) -> Plot:
        """Draws the sweep as `sindex plot` does, with spectral theory laid over runs that it describes.

        `x` is a setting or "step"; `y` a result, "success", or a second setting for a heat map. A network also
        has "cosines_sq", "M", "Q" and "readouts" against steps. `group` names the settings that tell curves apart.
        `threshold`, such as "overlap_sq=0.25", plots the x that reaches it against d.
        `mean_field` says whether to lay the path at d = ∞ over recorded paths.

        `x` and `y` may be formulas, such as "steps/ln(d)". `panels` names a setting that gets a panel for each value,
        and `fit` is "power" or "log". `bars` is "se", "interval", "quartiles" or "none". The other keywords are those
        of `Plot.styled`. A sweep with `find` is drawn as its thresholds, unless `y` is a result.
        """
        request = {
            "folder": _values.path("folder", self.folder),
            "x": text(x),
            "y": text(y),
            "group": words(group),
            "threshold": text(threshold),
            "mean_field": _values.switch(mean_field),
            "panels": text(panels),
            "fit": text(fit),
            "bars": text(bars),
        }
        reply = Call({}, registry=self._registry).execute(_native.plot, request)
        return Plot(reply.svg or "", reply.fields["caption"], reply.fields["fits"], reply.chart).styled(**appearance)

    def _repr_svg_(self) -> str | None:
        try:
            return self.plot().svg
        except ValueError:
            return None


def sweep(
    file: _values.Path | None = None,
    *,
    out: _values.Path | None = None,
    force: bool = False,
    series: Iterable[Mapping[str, object]] = (),
    quick: bool = False,
    full: bool = False,
    shard: str | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **settings: object,
) -> Sweep:
    """Runs a grid: that of a TOML `file`, or that of the keywords of `run`, where a list is an axis.

    Each of `series` is a mapping with a "label" and overrides. `out` is a folder that keeps finished trials, so that a
    later call goes on from there; without it they last as long as the result. With `force` its tables replace any file
    in their way. `quick` and `full` pick a file's tables of those names, and `shard`, such as "0/4", runs one part.
    `find="delta"` searches between the two ends of `delta` for the value at which half of the trials succeed, until
    its interval is ± `within`.

    >>> sweep(loss="correlation", d=[16, 32], delta=[2, 4, 8], trials=4, steps=50).summary.delta
    array([2., 4., 8., 2., 4., 8.])
    """
    call = Call({"threads": threads, "progress": progress})
    table = grid_table(settings, call.registry)
    if series_tables := [grid_table(overrides, call.registry) for overrides in series]:
        table["series"] = series_tables
    if (file is None) == (not table):
        raise ValueError("give either a sweep file, or settings such as d=[64, 128]")

    def execute(folder: Path) -> Sweep:
        request = {
            "file": None if file is None else _values.path("file", os.path.abspath(file)),
            "table": table,
            "scale": {"quick": bool(quick), "full": bool(full)},
            **_values.destination(folder, force),
        }
        reply = call.execute(_native.sweep, request, text(shard))
        return Sweep(reply, folder, call.registry)

    if out:
        return execute(Path(out).absolute())

    temporary = TemporaryFolder()
    try:
        result = execute(temporary.path)
    except BaseException:
        # A traceback that is kept would keep the folder too.
        temporary.remove()
        raise
    result._temporary = temporary
    return result
