from collections.abc import Callable
from typing import Any, TypedDict, final, type_check_only

from ._arrays import Bytes, Data, Floats, Rows
from ._call import NativeReply, Work
from ._complex import Measured
from ._own import OwnLink, OwnLoss

__all__ = [
    "VERSION",
    "Gaussian",
    "are_complex",
    "check",
    "check_link",
    "check_loss",
    "complex_fit",
    "fit",
    "growth",
    "list_claims",
    "main",
    "plot",
    "predict",
    "restyle",
    "run",
    "sample",
    "save_picture",
    "settings_help",
    "spectrum",
    "sweep",
    "theory",
]

VERSION: str

@type_check_only
class RunOptions(TypedDict):
    data: Data | None
    out: str | None
    callback: Callable[[int, dict[str, Any], Floats], object] | None
    mean_field: bool | None

@type_check_only
class SpectrumOptions(TypedDict):
    data: Data | None
    matrix: str | None
    along: int | None
    all: bool
    tolerance: float | None
    lowest: int | None
    out: str | None

@type_check_only
class GrowthOptions(TypedDict):
    rows: str | None
    out: str | None

@type_check_only
class CheckOptions(TypedDict):
    claims: list[str]
    quick: bool
    link: str | None
    d: int | None
    delta: float | None
    seed: int

_ComplexFiles = tuple[str, str | None, str | None, str | None]

@type_check_only
class FitOptions(TypedDict):
    link: str | None
    offset: bool
    intercept: bool | None
    family: str | None
    annotations: dict[str, str]
    robust: bool
    real: bool
    solver: str | None
    restarts: int | None
    seed: int
    predict: str | None
    reading: list[tuple[str, str]]
    out: str | None

@type_check_only
class Coefficients(TypedDict):
    theta: Bytes
    intercept: float
    offset: float

@type_check_only
class SweepOptions(TypedDict):
    folder: str
    quick: bool
    full: bool
    shard: str | None

@type_check_only
class PlotOptions(TypedDict):
    x: str | None
    y: str | None
    group: list[str]
    threshold: str | None
    panels: str | None
    fit: str | None
    bars: str | None
    mean_field: bool | None

def run(work: Work, keywords: list[tuple[str, str]], options: RunOptions) -> NativeReply: ...
def sample(work: Work, keywords: list[tuple[str, str]], out: str | None) -> NativeReply: ...
def spectrum(work: Work, keywords: list[tuple[str, str]], options: SpectrumOptions) -> NativeReply: ...
def growth(work: Work, keywords: list[tuple[str, str]], options: GrowthOptions) -> NativeReply: ...
def theory(work: Work, table: str, keywords: list[tuple[str, str]]) -> NativeReply: ...
def check(work: Work, options: CheckOptions) -> NativeReply: ...
def list_claims(work: Work) -> NativeReply: ...
def fit(work: Work, data: Data | tuple[str, str | None, str | None], options: FitOptions) -> NativeReply: ...
def are_complex(files: _ComplexFiles) -> bool: ...
def complex_fit(work: Work, data: Measured | _ComplexFiles, options: FitOptions) -> NativeReply: ...
def sweep(work: Work, grid: str | dict[str, object], options: SweepOptions) -> NativeReply: ...
def plot(work: Work, folder: str, options: PlotOptions) -> NativeReply: ...
def check_link(link: OwnLink) -> None: ...
def check_loss(loss: OwnLoss) -> None: ...
def main(args: list[str]) -> int: ...
def settings_help() -> list[tuple[str, str, bool]]: ...
def predict(link: str | OwnLink | dict[str, object], coefficients: Coefficients, rows: Rows) -> Floats: ...
def restyle(chart: dict[str, Any], keywords: list[tuple[str, str]]) -> tuple[str, dict[str, Any], list[str]]: ...
def save_picture(svg: str, path: str) -> list[str]: ...

@final
class Gaussian:
    def __new__(
        cls, n: int, d: int, seed: int, is_single: bool, memory: float | None, threads: int | None
    ) -> Gaussian: ...
    def multiply(self, vectors: Bytes, transposed: bool) -> tuple[Floats, bool]: ...
