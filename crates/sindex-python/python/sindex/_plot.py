"""A finished picture."""

from dataclasses import dataclass, field
from pathlib import Path

from . import _native, _values
from ._notes import warn


@dataclass(frozen=True)
class Plot:
    """A picture, which Jupyter shows."""

    svg: str = field(repr=False)
    caption: str = ""

    def save(self, file: _values.Path) -> None:
        """Writes the picture as SVG, PNG or PDF, by the file's ending. It replaces only a picture of sindex."""
        if note := _native.save_picture(self.svg, str(Path(file))):
            warn(note)

    def _repr_svg_(self) -> str:
        return self.svg


class Drawn:
    """A result that may have a picture."""

    _svg: str | None = None

    def plot(self) -> Plot:
        """The picture of this result."""
        if self._svg is None:
            raise ValueError(
                "this result has no picture: a spectrum needs `all` or `along`, and theory a list of values"
            )
        return Plot(self._svg)

    def _repr_svg_(self) -> str | None:
        return self._svg
