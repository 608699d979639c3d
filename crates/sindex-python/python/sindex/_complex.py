"""Complex fits: their data as the native module takes it, and their result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._annotations import as_numbers
from ._arrays import Bytes, Floats, check_unmasked, real
from ._call import Reply
from ._frames import check_indexes, column_names, in_order, series_name
from ._records import Record, Table
from ._results import Fit, Result
from ._values import is_path, path

if TYPE_CHECKING:
    import pandas

Complexes = NDArray[np.complex128]


def is_operator(x: object) -> bool:
    return hasattr(x, "matvec") and hasattr(x, "shape")


def is_complex(x: Any) -> bool:
    """Whether an X in memory, or that of a mapping, needs a complex fit."""
    if is_operator(x):
        return True
    if hasattr(x, "keys") and not hasattr(x, "columns"):
        return any(str(key).lower() == "x" and np.iscomplexobj(x[key]) for key in x.keys())
    try:
        return bool(np.iscomplexobj(x))
    except (TypeError, ValueError):
        # It is no array at all, which the real fit says.
        return False


@dataclass(frozen=True)
class Numbers:
    """What the native module reads an array of any shape from."""

    shape: tuple[int, ...]
    is_complex: bool
    parts: Bytes

    @classmethod
    def of(cls, name: str, values: ArrayLike) -> "Numbers":
        array = numbers(name, values)
        has_imaginary = array.dtype.kind == "c"
        in_order = np.require(array, np.complex128 if has_imaginary else np.float64, ["C_CONTIGUOUS", "ALIGNED"])
        return cls(array.shape, has_imaginary, in_order.reshape(-1).view(np.uint8))


def numbers(name: str, values: Any) -> NDArray[Any]:
    if not is_complex(values):
        return real(name, values)
    check_unmasked(name, values)
    # The real part is sparse if the whole is.
    real(name, getattr(values, "real", 0))
    return np.asarray(values)


@dataclass(frozen=True)
class Products:
    """What the native module calls an operator through."""

    shape: tuple[int, int]
    forward: Callable[[Complexes], Complexes]
    adjoint: Callable[[Complexes], Complexes]

    @classmethod
    def of(cls, x: Any) -> "Products":
        rows, columns = map(int, x.shape)
        return cls((rows, columns), partial(product, x, "matvec"), partial(product, x, "rmatvec"))


def is_real_operator(x: object) -> bool:
    return is_operator(x) and np.dtype(getattr(x, "dtype", complex)).kind != "c"


def product(x: Any, method: str, vector: Complexes) -> Complexes:
    """A real operator may take only real vectors, so it is given each part alone."""
    try:
        apply = getattr(x, method)
        image = apply(vector.real.copy()) + 1j * apply(vector.imag.copy()) if is_real_operator(x) else apply(vector)
    except NotImplementedError:
        raise ValueError(f"the operator has no `{method}`; give it both matvec and rmatvec") from None
    return np.ascontiguousarray(image, dtype=np.complex128).reshape(-1)


def camera_files(camera: Mapping[str, Any], is_in_files: bool) -> dict[str, object]:
    """Those of `dark` and `bad_pixels` that are files. They may lie beside frames in memory, but not the reverse."""
    for name, frames in camera.items():
        if is_in_files and not is_path(frames):
            raise ValueError(f"the frames are in a file, so `{name}` must be a file too; save it, or load the frames")
    return {name: path(name, frames) for name, frames in camera.items() if is_path(frames)}


@dataclass(frozen=True)
class Measured:
    """What the native module reads the data of a complex fit from."""

    x: Numbers | Products
    are_masks: bool
    y: Numbers
    target: str | None
    columns: list[str] | None
    annotations: dict[str, Numbers]
    theta_star: Numbers | None
    dark: Numbers | None
    bad_pixels: Numbers | None

    @classmethod
    def of(cls, x: Any, y: Any, masks: Any, annotations: Mapping[str, Any], camera: Mapping[str, Any]) -> "Measured":
        """From X and y, from a mapping that holds them, or from masks and either of X and y as their frames."""
        teacher = None
        if y is None and hasattr(x, "keys") and column_names(x) is None:
            arrays = {str(key).lower(): key for key in x.keys()}
            x, y, teacher = (x[arrays[name]] if name in arrays else None for name in ("x", "y", "theta_star"))
        if masks is not None:
            if x is not None and y is not None:
                raise ValueError("`masks` stands for X, so give only the frames: fit(frames, masks=masks)")
            x, y = masks, (x if y is None else y)
        if x is None or y is None:
            raise ValueError("X or the labels are missing; pass X and y, or the frames and `masks`")
        check_indexes(X=x, y=y, **annotations)

        columns = column_names(x) if masks is None else None
        frames = {name: Numbers.of(name, values) for name, values in camera.items() if not is_path(values)}
        return cls(
            x=Products.of(x) if is_operator(x) else Numbers.of("X" if masks is None else "masks", x),
            are_masks=masks is not None,
            y=Numbers.of("y", y),
            target=series_name(y),
            columns=columns,
            annotations={name: Numbers.of(name, values) for name, values in as_numbers(annotations).items()},
            theta_star=None if teacher is None else Numbers.of("theta_star", in_order("theta_star", teacher, columns)),
            dark=frames.get("dark"),
            bad_pixels=frames.get("bad_pixels"),
        )


def ceiling_of(fit: Record) -> float:
    """The label at which a fit saturates. One stored without a `ceiling` has the signal's level in its link."""
    if not fit.link.startswith("hard:"):
        return np.inf
    return float(getattr(fit, "ceiling", float(fit.link.removeprefix("hard:")) + (fit.offset or 0.0)))


class ComplexFit(Fit):
    """A complex θ, and how far to trust it. A value that does not apply is None.

    `theta` has the shape of a mask, or of a row of X. For labels of n × K or n × h × w it is K × d or h × w × d,
    `verdict` is the worst but for dark pixels, and `fits` has the verdict, error and other diagnostics of each pixel.
    """

    theta: NDArray[Any]
    shape: list[int]
    masks: bool
    fits: Table[Record]
    conjugate_ambiguous: bool
    unlit: list[int]
    relative_standard_error: float | None
    relative_error: float | None
    # A fit that was pickled without the fields below gets these values.
    frame_shape: Sequence[int] = ()
    centred: bool = False
    dark: Floats | None = None
    bad_pixels: Sequence[int] = ()
    unknowable: Sequence[str] = ()

    def __init__(self, reply: Reply) -> None:
        fields = reply.fields
        each = fields.get("fits", [fields])
        theta = reply.arrays["theta"].view(np.complex128).reshape(fields["shape"])
        frame = fields["frame_shape"]
        predictions = None if fields["predictions"] is None else np.reshape(fields["predictions"], (-1, *frame))
        dark = None if fields["dark"] is None else np.reshape(fields["dark"], frame)

        estimate = theta.real.copy() if each[0]["real"] else theta
        Result.__init__(self, reply, theta=estimate, fits=Table.of_rows(each), predictions=predictions, dark=dark)

    def predict(self, X: Any) -> Floats:
        """The labels predicted for the rows of a matrix or an operator; or for other masks, if it had `masks`.

        They are what the camera would record, with its dark level. The columns of a data frame or series are matched by
        name.
        """
        if self.masks:
            return self._frames(X)
        rows = X if is_operator(X) else np.atleast_2d(numbers("X", in_order("X", X, getattr(self, "columns", None))))
        *frame, entries = self.theta.shape
        if len(rows.shape) > 3 or np.prod(rows.shape[1:]) != entries:
            raise ValueError(f"`X` has shape {rows.shape}, and θ has {entries} entries; make them agree")

        thetas = self.theta.reshape(-1, entries)
        if is_operator(rows):
            z = np.column_stack([product(rows, "matvec", theta) for theta in thetas.astype(np.complex128)])
        else:
            z = rows.reshape(-1, entries) @ thetas.T
        return self._labels(z.reshape(-1, *frame), frame)

    def _frames(self, masks: ArrayLike) -> Floats:
        stack = numbers("masks", masks)
        if stack.shape[1:] != self.theta.shape:
            raise ValueError(f"`masks` has shape {stack.shape}, and θ has {self.theta.shape}; make them agree")
        axes = range(1, stack.ndim)
        z = np.fft.fftn(stack * self.theta, self.frame_shape or self.theta.shape, axes, norm="ortho")
        return self._labels(np.fft.fftshift(z, tuple(axes)) if self.centred else z, [])

    def _labels(self, z: Complexes, shape_of_fits: Sequence[int]) -> Floats:
        """The last axes of `z` run over the fits, if there are several."""
        fits = list(self.fits)
        offsets = np.reshape([fit.offset or 0.0 for fit in fits], shape_of_fits)
        ceilings = np.reshape([ceiling_of(fit) for fit in fits], shape_of_fits)
        signal = np.abs(z) ** (1 if fits[0].link == "abs" else 2)
        labels: Floats = np.minimum(signal + offsets + (0.0 if self.dark is None else self.dark), ceilings)
        return labels

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each column of labels, with its verdict and diagnostics."""
        return self.fits.to_pandas()
