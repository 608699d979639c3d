"""What `fit` is told of each row besides X and its label: its weight, its count and its group."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Floats, check_unmasked
from ._frames import column_names, without_columns

# Says that there are no groups, not even those of an `id` that repeats.
NO_GROUPS = "none"


def split_off(x: Any, annotations: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """X without the columns that `annotations` name, and the annotations with those columns in place of the names."""
    values, taken = {}, []
    for keyword, given in annotations.items():
        if not isinstance(given, str):
            values[keyword] = given
        elif (keyword, given) != ("groups", NO_GROUPS):
            keys = {str(key): key for key in getattr(x, "columns", x.keys() if hasattr(x, "keys") else [])}
            if given not in keys:
                raise ValueError(f"`X` has no column `{given}`; give `{keyword}` one of its names, or the values")
            values[keyword] = x[keys[given]]
            taken.append(keys[given])
    return (without_columns(x, taken) if taken and column_names(x) else x), values


def as_numbers(annotations: Mapping[str, Any]) -> dict[str, Any]:
    """The same with a number for each group."""
    return {name: numbered(values) if name == "groups" else values for name, values in annotations.items()}


def numbered(groups: Any) -> Floats:
    """Equal numbers in place of equal values, which may be numbers, words or dates."""
    check_unmasked("groups", groups)
    # As objects, a list that mixes words with NaN or with numbers is not turned into words.
    array = np.asarray(groups, dtype=object)
    numbers: dict[object, int] = {}
    found = [numbers.setdefault(group, len(numbers)) for group in array.ravel().tolist()]

    for group, number in numbers.items():
        if is_missing(group):
            row = found.index(number) + 1
            raise ValueError(f"`groups` holds {group} at row {row} (counting from 1); remove that row or fill it in")
    return np.array(found, dtype=float).reshape(array.shape)


def is_missing(value: Any) -> bool:
    """NaN and NaT differ from themselves, and pandas' NA does not know whether it does."""
    is_itself = value == value  # noqa: PLR0124
    return value is None or not isinstance(is_itself, bool | np.bool_) or not is_itself
