"""Data frames and series, whose rows and columns have names that must not be passed over."""

from typing import Any

import numpy as np


def column_names(table: object) -> list[str] | None:
    """The header of a data frame."""
    columns = getattr(table, "columns", None)
    return None if columns is None else [str(name) for name in columns]


def index_of(values: object) -> Any:
    """The index of a pandas object, or None. That of a list is a method."""
    index = getattr(values, "index", None)
    return index if hasattr(index, "equals") else None


def series_name(values: object) -> str | None:
    """The name of a series, or of a data frame's only column."""
    names: list[Any] = column_names(values) or [getattr(values, "name", None)]
    return str(names[0]) if len(names) == 1 and names[0] not in (None, "") else None


def without_columns(frame: Any, names: list[Any]) -> Any:
    return frame[[column for column in frame.columns if column not in names]]


def check_indexes(**named: object) -> None:
    """Refuses pandas objects of one length whose rows are not the same, in the same order.

    They are not aligned, since an index that was reset can hold another's labels by accident.
    """
    indexes = [(name, index) for name, values in named.items() if (index := index_of(values)) is not None]
    for name, index in indexes[1:]:
        first_name, first = indexes[0]
        if len(index) == len(first) and not index.equals(first) and list(index) != list(first):
            raise ValueError(
                f"`{name}` has another index than `{first_name}`; put its rows in that order with"
                f" .loc[{first_name}.index], or pass its .to_numpy() if they already are"
            )


def entry_names(values: object) -> list[str] | None:
    """What a data frame calls its columns, or a series its entries, unless it only counts them."""
    if (names := column_names(values)) is not None:
        return names
    index = index_of(values)
    if index is None or np.array_equal(index, np.arange(len(index))):
        return None
    return [str(name) for name in index]


def in_order(name: str, values: Any, columns: list[str] | None) -> Any:
    """The `columns` of a data frame, or those entries of a series, in that order. Anything else is as it is."""
    names = entry_names(values)
    if names is None or columns is None or names == columns:
        return values
    were_numbered = columns == [f"x{at + 1}" for at in range(len(columns))]
    if were_numbered and not set(columns) <= set(names):
        return values

    if unclear := [column for column in columns if names.count(column) != 1]:
        raise ValueError(f"`{name}` needs exactly one column `{unclear[0]}`; give it the columns of the data's X")
    places = [names.index(column) for column in columns]
    return values.iloc[places] if column_names(values) is None else values[[values.columns[at] for at in places]]
