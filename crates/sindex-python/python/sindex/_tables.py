"""Data frames with words, categories or dates, as the tables that the reader of files takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from ._annotations import is_missing
from ._arrays import Bytes, check_unmasked, raw, real
from ._frames import column_names, entry_names


@dataclass(frozen=True)
class Column:
    """Numbers; or each row's place among the `words`, which is −1 for a missing value."""

    name: str
    words: list[str] | None
    values: Bytes

    @classmethod
    def of(cls, name: str, values: Any) -> "Column":
        check_unmasked(name, values)
        array = np.asarray(values)
        if sum(size > 1 for size in array.shape) > 1:
            raise ValueError(f"`{name}` has shape {array.shape}; it must be one row or one column")
        if array.dtype.kind in "biufc":
            return cls(name, None, raw(real(name, array)))
        if array.dtype.kind == "m":
            return cls(name, None, raw(array / np.timedelta64(1, "D")))

        # As objects, a list that mixes words with NaN is not turned into words.
        cells = array.astype("datetime64[us]") if array.dtype.kind == "M" else np.asarray(values, dtype=object)
        known: dict[Any, int] = {}
        found = [-1 if is_missing(cell) else known.setdefault(cell, len(known)) for cell in cells.ravel().tolist()]
        return cls(name, [spelled(cell) for cell in known], np.array(found, dtype=np.int64).view(np.uint8))

    def __len__(self) -> int:
        return len(self.values) // np.dtype(float).itemsize


@dataclass(frozen=True)
class Frame:
    """What the native module reads a table from."""

    table: list[Column]
    has_names: bool = True

    @classmethod
    def of(cls, x: Any) -> "Frame":
        """From a data frame, a series that is one row, or an array, whose columns are named x1, x2, …."""
        if (names := column_names(x)) is not None:
            columns = x.items() if hasattr(x, "iloc") else ((name, x[name]) for name in x.columns)
            return cls([Column.of(name, values) for name, (_, values) in zip(names, columns, strict=True)])

        check_unmasked("X", x)
        rows = np.atleast_2d(np.asarray(x) if is_numeric(x) else np.asarray(x, dtype=object))
        if rows.ndim != 2:
            raise ValueError(f"`X` has shape {rows.shape}; it must be a matrix with one row for each sample")
        names = entry_names(x) or [f"x{place + 1}" for place in range(rows.shape[1])]
        columns = [Column.of(name, values) for name, values in zip(names, rows.T, strict=True)]
        return cls(columns, has_names=entry_names(x) is not None)

    def add(self, name: str, values: Any) -> str:
        """Appends a column under this name, or one like it that is free, which it returns."""
        column = Column.of(name, values)
        if self.table and len(column) != len(self.table[0]):
            raise ValueError(
                f"`{name}` has {len(column)} values, and X has {len(self.table[0])} rows; give one for each"
            )
        while any(other.name.lower() == name.lower() for other in self.table):
            name += "'"
        self.table.append(Column(name, column.words, column.values))
        return name


def spelled(cell: object) -> str:
    if isinstance(cell, bool | np.bool_):
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def categories(x: Any) -> list[str]:
    """The columns of a data frame that are declared to be categories."""
    kinds: Iterable[Any] = getattr(x, "dtypes", ()) if column_names(x) else ()
    named = zip(column_names(x) or [], kinds, strict=False)
    return [name for name, kind in named if str(kind).lower().startswith(("categor", "enum"))]


def is_numeric(values: Any) -> bool:
    """Whether it has no words, dates or categories. What is no array at all is left to the checks of numbers."""
    if column_names(values) is not None:
        columns = values.items() if hasattr(values, "iloc") else ((name, values[name]) for name in values.columns)
        return not categories(values) and all(is_numeric(column) for _, column in columns)
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        return True
    if array.dtype == object and array.ndim > 0:
        return not any(isinstance(cell, str | date) for cell in array.flat)
    return array.dtype.kind not in "UMm" or array.ndim == 0
