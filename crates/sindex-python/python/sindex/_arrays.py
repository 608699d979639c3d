"""Users' arrays, as the engines take them."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._frames import check_indexes, column_names, in_order, series_name
from ._records import Record

Floats = NDArray[np.float64]
Bytes = NDArray[np.uint8]


def check_unmasked(name: str, values: object) -> None:
    """Refuses a masked array, or a list of them, since NumPy's conversions bring the hidden values back."""
    parts = values if isinstance(values, list | tuple) else [values]
    if any(isinstance(part, np.ma.MaskedArray) and np.ma.is_masked(part) for part in parts):
        raise ValueError(f"`{name}` has masked entries; remove those rows or fill the values in")


def real(name: str, values: ArrayLike) -> NDArray[Any]:
    """`values` as an array of real numbers, without a copy if it is one."""
    if hasattr(values, "toarray"):
        raise ValueError(f"`{name}` is sparse; pass its .toarray()")
    check_unmasked(name, values)
    try:
        array = np.asarray(values)
        if array.dtype == object and array.ndim > 0:
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"`{name}` is not an array of numbers ({error}); convert it with .astype(float)") from None
    if array.dtype.kind == "c":
        raise ValueError(f"`{name}` is complex; only the X of `fit` may be, so pass its .real if that is all it has")
    if array.dtype.kind not in "biuf":
        raise ValueError(f"`{name}` is not an array of numbers, but of {array.dtype}; convert it with .astype(float)")
    return array


def raw(array: NDArray[Any], dtype: type[np.floating[Any]] = np.float64) -> Bytes:
    """The bytes of `array` in row order, without a copy if it already lies so."""
    return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"]).reshape(-1).view(np.uint8)


def matrix(name: str, values: ArrayLike) -> NDArray[Any]:
    array = real(name, values)
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"`{name}` has shape {array.shape}; it must be a matrix with one row for each sample")
    return array


def vector(name: str, values: ArrayLike) -> Bytes:
    array = real(name, values)
    if sum(size > 1 for size in array.shape) > 1:
        raise ValueError(f"`{name}` has shape {array.shape}; it must be one row or one column")
    return raw(array)


@dataclass(frozen=True)
class Rows:
    """What the native module reads a matrix from. The one key of `entries` names their precision."""

    shape: tuple[int, int]
    is_column_major: bool
    entries: dict[str, Bytes]

    @classmethod
    def of(cls, x: ArrayLike) -> "Rows":
        array = matrix("X", x)
        is_column_major = array.flags.f_contiguous and not array.flags.c_contiguous
        # Single precision holds small integers exactly, in half the memory.
        dtype = np.float32 if np.can_cast(array.dtype, np.float32) else np.float64
        entries = raw(array.T if is_column_major else array, dtype)
        return cls((array.shape[0], array.shape[1]), is_column_major, {dtype.__name__: entries})


@dataclass(frozen=True)
class Data:
    """What the native module reads a data set from."""

    x: Rows
    y: Bytes
    theta_star: Bytes | None
    theta0: Bytes | None
    columns: list[str] | None
    drawn_with: tuple[str, float] | None = None
    target: str | None = None
    annotations: dict[str, Bytes] = field(default_factory=dict)
    directions: Bytes | None = None

    @classmethod
    def of(
        cls, x: ArrayLike, y: ArrayLike, theta_star: ArrayLike | None = None, theta0: ArrayLike | None = None
    ) -> "Data":
        rows, columns = Rows.of(x), column_names(x)
        check_indexes(X=x, y=y)
        teacher = None if theta_star is None else real("theta_star", in_order("theta_star", theta_star, columns))
        has_rows = teacher is not None and teacher.ndim == 2 and 1 < len(teacher) and teacher.shape[1] == rows.shape[1]
        return cls(
            x=rows,
            y=vector("y", y),
            theta_star=None if teacher is None or has_rows else vector("theta_star", teacher),
            directions=raw(teacher) if teacher is not None and has_rows else None,
            theta0=None if theta0 is None else vector("theta0", in_order("theta0", theta0, columns)),
            columns=columns,
            target=series_name(y),
        )

    @classmethod
    def named(cls, arrays: Any) -> "Data":
        """From a mapping with X and y, and perhaps theta_star and theta0, in any letter case."""
        keys = {str(key).lower(): key for key in arrays.keys()} if hasattr(arrays, "keys") else {}
        if not {"x", "y"} <= keys.keys():
            raise ValueError("the data must be a file's path, or a mapping such as {'X': X, 'y': y}")
        data = cls.of(**{name: arrays[keys[name]] for name in ("x", "y", "theta_star", "theta0") if name in keys})
        return replace(data, drawn_with=link_and_noise(arrays), target=data.target or str(keys["y"]))


def link_and_noise(arrays: Any) -> tuple[str, float] | None:
    """What drew the labels of a `Sample`, or of a sample's file as `numpy.load` opens it."""
    if {"sindex_format", "link", "noise"} <= set(arrays.keys()):
        return str(arrays["link"]), float(arrays["noise"])

    settings = getattr(arrays, "settings", None)
    if isinstance(settings, Record) and settings.data is None:
        return settings.link, settings.noise
    return None
