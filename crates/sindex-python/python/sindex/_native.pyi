from collections.abc import Callable, Mapping
from typing import Any, TypedDict, final, type_check_only

from ._arrays import Bytes, Data, Floats, Rows
from ._call import NativeReply, Work
from ._complex import Measured
from ._iterate import IterateParts
from ._own import OwnLink, OwnLoss
from ._tables import Frame

__all__ = [
    "VERSION",
    "Gaussian",
    "apply",
    "check",
    "check_link",
    "check_loss",
    "fit",
    "growth",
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

# The fields of the request of that command, in `sindex::commands`.
_Request = Mapping[str, object]

@type_check_only
class Coefficients(TypedDict):
    theta: Bytes
    intercept: float
    offset: float

def run(
    work: Work,
    request: _Request,
    data: Data | None,
    callback: Callable[[IterateParts], object] | None,
) -> NativeReply: ...
def sample(work: Work, request: _Request) -> NativeReply: ...
def spectrum(work: Work, request: _Request, data: Data | None) -> NativeReply: ...
def growth(work: Work, request: _Request) -> NativeReply: ...
def theory(work: Work, request: _Request) -> NativeReply: ...
def check(work: Work, request: _Request) -> NativeReply: ...
def fit(work: Work, request: _Request, data: Data | Measured | Frame | None) -> NativeReply: ...
def apply(work: Work, request: _Request, rows: Frame | None) -> NativeReply: ...
def sweep(work: Work, request: _Request, shard: str | None) -> NativeReply: ...
def plot(work: Work, request: _Request) -> NativeReply: ...
def check_link(link: OwnLink) -> None: ...
def check_loss(loss: OwnLoss) -> None: ...
def main(args: list[str]) -> int: ...
def settings_help() -> list[tuple[str, str]]: ...
def predict(link: str | OwnLink | dict[str, object], coefficients: Coefficients, rows: Rows) -> Floats: ...
def restyle(chart: dict[str, Any], keywords: list[tuple[str, str]]) -> tuple[str, dict[str, Any], list[str]]: ...
def save_picture(svg: str, path: str, force: bool) -> str | None: ...

@final
class Gaussian:
    def __new__(
        cls, n: int, d: int, seed: int, is_single: bool, memory: float | None, threads: int | None
    ) -> Gaussian: ...
    def multiply(self, vectors: Bytes, transposed: bool) -> tuple[Floats, bool]: ...
