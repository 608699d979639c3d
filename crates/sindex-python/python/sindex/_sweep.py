"""Grids of runs."""

import csv
import json
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _call
from ._call import Progress, Reply, call, is_list, spelled
from ._plot import Plot
from ._records import Record, Table
from ._results import Result, Trial

if TYPE_CHECKING:
    import pandas

TEXT_COLUMNS = {"label", "link", "student", "data", "labels", "target"}


def toml_keys(settings: Mapping[str, object]) -> str:
    def quoted(value: object) -> str:
        return (
            f"[{', '.join(map(quoted, value))}]" if is_list(value) else json.dumps(spelled(value), ensure_ascii=False)
        )

    if any(hasattr(value, "keys") and not hasattr(value, "ndim") for value in settings.values()):
        raise ValueError(
            "a sweep takes values and lists of them, and reads `data` from a file; save it with numpy.savez"
        )
    return "".join(f"{quoted(name)} = {quoted(value)}\n" for name, value in settings.items() if value is not None)


def read_table(file: Path, row: type[Record] = Record) -> Table[Any]:
    def parsed(name: str, cell: str) -> object:
        if name in TEXT_COLUMNS or not cell[:1].isdigit() and not cell.startswith("-"):
            # The apostrophe keeps a spreadsheet from running the text as a formula.
            return re.sub(r"^'(?=[-=+@\t\r])", "", cell) or None
        return int(cell) if cell.isdigit() else float(cell)

    def column(name: str, cells: list[str]) -> list[object]:
        values = {cell: parsed(name, cell) for cell in set(cells)}
        return [values[cell] for cell in cells]

    with file.open(encoding="utf-8", newline="") as lines:
        return Table({name: column(name, cells) for name, *cells in zip(*csv.reader(lines), strict=True)}, row)


class Sweep(Result):
    """A finished sweep. `trials` and `summary` are its results.csv and summary.csv, and `folder` holds both."""

    trials: Table[Trial]
    summary: Table[Record]
    folder: Path

    def __init__(self, reply: Reply, folder: Path) -> None:
        trials, summary = read_table(folder / "results.csv", Trial), read_table(folder / "summary.csv")
        super().__init__(reply, trials=trials, summary=summary, folder=folder)
        self._summary = f"Sweep of {len(trials)} trials in {len(summary)} cells"

    @cached_property
    def trajectory(self) -> Table[Record]:
        """The recorded paths, if `record_every` was set."""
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
    ) -> Plot:
        """Draws the sweep as `sindex plot` does, with spectral theory laid over runs that it describes.

        `x` is a setting or "step"; `y` a result, "success", or a second setting for a heat map. `group` names the
        settings that tell curves apart. `threshold`, such as "overlap_sq=0.25", plots the x that reaches it against d.
        """
        reply = call("plot", {"x": x, "y": y, "group": group, "threshold": threshold}, str(self.folder))
        return Plot(reply.svg or "", reply.json["caption"])

    def _repr_svg_(self) -> str | None:
        try:
            return self.plot().svg
        except ValueError:
            return None


def sweep(
    file: _call.Path | None = None,
    *,
    out: _call.Path | None = None,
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
    later call goes on from there; without it they last as long as the result. `quick` and `full` pick a file's tables
    of those names, and `shard`, such as "0/4", runs one part.

    >>> sweep(loss="correlation", d=[16, 32], delta=[2, 4, 8], trials=4, steps=50).summary.delta
    array([2., 4., 8., 2., 4., 8.])
    """
    grid = toml_keys(settings) + "".join(f"[[series]]\n{toml_keys(one)}" for one in series)
    if (file is None) == (grid == ""):
        raise ValueError("give either a sweep file, or settings such as d=[64, 128]")
    scratch = Path(tempfile.mkdtemp(prefix="sindex-"))
    folder, written = Path(out or scratch / "sweep").absolute(), scratch / "sweep.toml"
    keywords = {"out": folder, "quick": quick, "full": full, "shard": shard, "threads": threads, "progress": progress}
    try:
        written.write_text(grid, encoding="utf-8")
        home = {"home": os.curdir if file is None else None}
        result = Sweep(call("sweep", keywords | home, os.path.abspath(file or written)), folder)
    except BaseException as error:
        shutil.rmtree(scratch, ignore_errors=True)
        if type(error) is ValueError:
            # The caller never saw this file.
            error.args = (re.sub(rf"^{re.escape(str(written))}: (line \d+: )?", "", str(error)),)
        raise
    weakref.finalize(result, shutil.rmtree, scratch, ignore_errors=True)
    return result
