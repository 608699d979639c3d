"""A finished picture."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from . import _native, _values
from ._notes import warn

Limits = tuple[float | None, float | None] | str


class Appearance(TypedDict, total=False):
    """The keywords of every `plot`. `size` is inches, `font_size` is points, and `ax` is as in `Plot.draw`."""

    title: str
    xlabel: str
    ylabel: str
    size: tuple[float, float] | str
    font_size: float
    xlim: Limits
    ylim: Limits
    xscale: Literal["linear", "log"]
    yscale: Literal["linear", "log"]
    ax: Any


def spelled(value: object) -> str:
    """As the program's flag spells it. An end of an axis that is None is left empty."""
    if _values.is_list(value):
        return ",".join("" if part is None else _values.spelled(part) for part in value)
    return _values.spelled(value)


@dataclass(frozen=True)
class Plot:
    """A picture, which Jupyter shows. `fits` has the `b`, `low` and `high` of each law that was fitted to a `curve`."""

    svg: str = field(repr=False)
    caption: str = ""
    fits: Sequence[dict[str, Any]] = field(default=(), repr=False, compare=False)
    # What is drawn, as the native module describes it. A picture that release 0.1.0 pickled has none.
    _chart: dict[str, Any] | None = field(default=None, repr=False, compare=False)

    def save(self, file: _values.Path, *, force: bool = False) -> None:
        """Writes SVG, PNG or PDF, by the file's ending. Without `force` it replaces only an unedited one of sindex."""
        if note := _native.save_picture(self.svg, str(Path(file)), bool(force)):
            warn(note)

    def styled(self, **appearance: Unpack[Appearance]) -> "Plot":
        """The same picture with another title, labels, size, font size, limits or scales."""
        keywords = _values.given(appearance)
        axes = keywords.pop("ax", None)

        plot = self
        if keywords:
            flags = [(name, spelled(value)) for name, value in keywords.items()]
            svg, chart, notes = _native.restyle(self._data(), flags)
            for note in notes:
                warn(note)
            plot = replace(self, svg=svg, _chart=chart)
        if axes is not None:
            plot.draw(axes)
        return plot

    def draw(self, ax: Any = None) -> Any:
        """Draws on a Matplotlib axis, or on one for each panel, and returns it. Without `ax` it makes a figure."""
        from ._matplotlib import draw

        return draw(self._data(), ax)

    def _data(self) -> dict[str, Any]:
        if self._chart is None:
            raise ValueError("this picture holds only its SVG; run the command again to change its look or draw it")
        return self._chart

    def _repr_svg_(self) -> str:
        return self.svg


class Drawn:
    """A result that may have a picture."""

    _svg: str | None = None
    _chart: dict[str, Any] | None = None

    def plot(self, **appearance: Unpack[Appearance]) -> Plot:
        """The picture of this result, with any of the keywords of `Plot.styled`."""
        if self._svg is None:
            raise ValueError(
                "this result has no picture: a spectrum needs `all` or `along`, and theory a list of values"
            )
        return Plot(self._svg, _chart=self._chart).styled(**appearance)

    def _repr_svg_(self) -> str | None:
        return self._svg
