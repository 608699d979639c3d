"""Results with named fields, and tables of them."""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ._plot import Drawn

if TYPE_CHECKING:
    import pandas

SHOWN_ROWS = 40


class Record:
    """Named values, read as `record.name` or `record["name"]`."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        vars(self).update(fields)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def keys(self) -> list[str]:
        """The names of the fields."""
        return [name for name in vars(self) if not name.startswith("_")]

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def to_dict(self) -> dict[str, Any]:
        """The fields by name."""
        return dict(self)

    def to_pandas(self) -> "pandas.DataFrame":
        """The fields as a data frame of one row."""
        return Table.of_rows([self.to_dict()]).to_pandas()

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self.to_dict().items() if is_scalar(value))
        return f"{type(self).__name__}({', '.join(shown)})"


def is_scalar(value: object) -> bool:
    return value is None or isinstance(value, str | int | float)


def as_array(values: Sequence[Any] | NDArray[Any]) -> NDArray[Any]:
    """Numbers as numbers, with NaN for None, and anything else as objects."""
    if isinstance(values, np.ndarray):
        return values
    kinds = set(map(type, values))
    if kinds <= {int} or kinds == {bool}:
        return np.array(values)
    if kinds <= {int, float, type(None)}:
        return np.array(values, dtype=float)
    return np.fromiter(values, dtype=object, count=len(values))


Row = TypeVar("Row", bound=Record)


class Table(Drawn, Generic[Row]):
    """Rows with the same fields. `table[0]` is a row, and `table.name` or `table["name"]` a column as an array."""

    def __init__(self, columns: Mapping[str, Sequence[Any] | NDArray[Any]], row: type[Record] = Record) -> None:
        self._columns, self._row = dict(columns), row

    @classmethod
    def of_rows(cls, rows: Iterable[Mapping[str, Any]], row: type[Record] = Record) -> Self:
        """The table of these rows."""
        rows = list(rows)
        names = dict.fromkeys(name for fields in rows for name in fields)
        return cls({name: [fields.get(name) for fields in rows] for name in names}, row)

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list(self._columns)

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()), ()))

    def __iter__(self) -> Iterator[Row]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, key: slice) -> Self: ...
    def __getitem__(self, key: int | str | slice) -> object:
        if isinstance(key, str):
            return as_array(self._columns[key])
        cells = {name: column[key] for name, column in self._columns.items()}
        if isinstance(key, slice):
            return type(self)(cells, self._row)
        return self._row({name: cell.item() if isinstance(cell, np.generic) else cell for name, cell in cells.items()})

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name.startswith("_") or name not in self._columns:
            raise AttributeError(f"the table has no column {name!r}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._columns]

    def _flat_columns(self) -> list[str]:
        def is_flat(column: Sequence[Any] | NDArray[Any]) -> bool:
            return column.ndim == 1 if isinstance(column, np.ndarray) else all(map(is_scalar, column))

        return [name for name, column in self._columns.items() if is_flat(column)]

    def to_pandas(self) -> "pandas.DataFrame":
        """A data frame of the columns that hold one value in each row. It needs pandas."""
        import pandas

        return pandas.DataFrame({name: self[name] for name in self._flat_columns()})

    def _lines(self) -> list[list[str]]:
        def text(value: object) -> str:
            return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)

        names = self._flat_columns()
        return [names, *([text(row[name]) for name in names] for row in self[:SHOWN_ROWS])]

    def __repr__(self) -> str:
        lines = self._lines()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        padded = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n".join([*padded, f"[{len(self)} rows]"])

    def _repr_html_(self) -> str | None:
        # Jupyter prefers HTML to a picture.
        if self._svg is not None:
            return None
        header, *rows = ([html.escape(cell) for cell in line] for line in self._lines())
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        return f"<table><tr><th>{'</th><th>'.join(header)}</th></tr>{body}</table><p>{len(self)} rows</p>"
