"""What the commands return. The attributes are the keys of the program's JSON, and some arrays besides."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Floats, Rows, raw, real
from ._call import Call, Reply
from ._frames import column_names, in_order
from ._iterate import Iterate as Iterate
from ._own import OwnLink, Registry
from ._plot import Drawn
from ._records import Record, Table
from ._tables import Frame

if TYPE_CHECKING:
    import pandas

NETWORK_ARRAYS = ("cosines_sq", "M", "Q", "readout")
PREDICTED = ("predictions", "low", "high", "mean_low", "mean_high", "z")


class Result(Record, Drawn):
    """The fields of a command's JSON, with its `notes`. It prints as the program's summary."""

    notes: list[str]

    def __init__(self, reply: Reply, **fields: Any) -> None:
        super().__init__({**reply.fields, **fields, "notes": reply.notes})
        self._summary = reply.summary
        self._svg, self._chart = reply.svg, reply.chart

    def __repr__(self) -> str:
        return self._summary


class Trial(Record):
    """How one trial ended, with its last iterate `theta` and its `path`. An unknown value is None.

    That of a network also has `cosines_sq`, `M`, `Q` and `readout`, and its `theta` is width × d.
    """

    trial: int
    overlap: float | None
    overlap_sq: float | None
    norm: float | None
    error_sq: float | None
    loss: float | None
    risk: float | None = None
    steps: int
    stop: str
    engine: str
    theta: Floats | None


class Run(Result):
    """The trials of a run. `theta` and `theta_star` are trials × d; `trajectory` has a row for each recorded step.

    For a network they are trials × width × d and trials × indices × d, and the trajectory also has `cosines_sq`,
    `M`, `Q` and `readout`. What was observed is a column of both tables. At d = ∞ the trials are repeats, and
    `limit` has the mean and the standard error of each result.
    """

    settings: Record
    trials: Table[Trial]
    theta: Floats | None
    theta_star: Floats | None
    trajectory: Table[Record]

    def __init__(self, reply: Reply) -> None:
        columns: dict[str, Any] = dict(reply.arrays)
        theta = columns.pop("theta", None)
        theta_star = columns.pop("theta_star", None)
        trajectory: Table[Record] = Table(columns | {name: columns[name].astype(int) for name in ("trial", "step")})

        # The trajectory is sorted by trial, so each path is a slice of it.
        rows = reply.fields["trials"]
        starts = np.searchsorted(trajectory.trial, np.arange(len(rows) + 1))
        rows = [row | {"path": trajectory[starts[at] : starts[at + 1]]} for at, row in enumerate(rows)]
        rows = [row | {name: np.array(row[name]) for name in NETWORK_ARRAYS if name in row} for row in rows]
        trials = with_column(Table.of_rows(rows, Trial), "theta", theta)

        settings = Record(reply.fields["settings"])
        super().__init__(
            reply, settings=settings, trials=trials, theta=theta, theta_star=theta_star, trajectory=trajectory
        )

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each trial."""
        return self.trials.to_pandas()


def with_column(table: Table[Any], name: str, rows: Floats | None) -> Table[Any]:
    table._columns[name] = [None] * len(table) if rows is None else rows
    return table


class Sample(Result):
    """A drawn problem. It can be passed whole to `fit`, and as `data` to `run` and `spectrum`."""

    settings: Record
    X: Floats
    y: Floats
    theta_star: Floats

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply, settings=Record(reply.fields["settings"]), **reply.arrays)

    def to_pandas(self) -> "pandas.DataFrame":
        """The columns x1, x2, … and y."""
        return Table({f"x{at + 1}": column for at, column in enumerate(self.X.T)} | {"y": self.y}).to_pandas()


class Spectrum(Record):
    """The top of one trial's spectrum, with its eigenvector `vector`; `lowest`, `eigenvalues` and `path` if asked."""

    trial: int
    lambda1: float
    lambda2: float | None
    gap: float | None
    overlap_sq: float | None
    vector: Floats


class Spectra(Result):
    """The spectrum of each trial."""

    settings: Record
    matrix: str
    trials: Table[Spectrum]

    def __init__(self, reply: Reply) -> None:
        rows = reply.fields["trials"]
        rows = [row | {"path": Table.of_rows(row["path"])} if "path" in row else row for row in rows]
        for row, vectors in zip(rows, reply.arrays.get("lowest", ()), strict=False):
            if "lowest" in row:
                row["lowest"] = with_column(Table.of_rows(row["lowest"]), "vector", vectors)
        trials = with_column(Table.of_rows(rows, Spectrum), "vector", reply.arrays["vector"])
        if "eigenvalues" in rows[0]:
            trials = with_column(trials, "eigenvalues", np.array([row["eigenvalues"] for row in rows]))
        super().__init__(reply, settings=Record(reply.fields["settings"]), trials=trials)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each trial."""
        return self.trials.to_pandas()


class Gain(Record):
    """The gain after some steps, and its local exponent log₂ G(t)/G(t/2). One trial gives no standard errors."""

    delta: float
    step: int
    gain: float
    gain_se: float | None
    exponent: float | None
    exponent_se: float | None
    bias: float


class Growth(Result):
    """The `gains` at each δ, and in `curves` how far each holds."""

    settings: Record
    gains: Table[Gain]
    curves: Table[Record]

    def __init__(self, reply: Reply) -> None:
        super().__init__(
            reply,
            settings=Record(reply.fields["settings"]),
            gains=Table.of_rows(reply.fields["gains"], Gain),
            curves=Table.of_rows(reply.fields["curves"]),
        )

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each δ and step."""
        return self.gains.to_pandas()


class Claim(Record):
    """One statement of the paper, and what was measured. It counts against the paper only if `meaning` is "refuted"."""

    id: str
    kind: str
    statement: str
    verdict: str
    hypotheses: str
    meaning: str
    measured: str


class Check(Result):
    """The claims that were checked, and a `tally` that says in words what they come to."""

    claims: Table[Claim]
    tally: str

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply, claims=Table.of_rows(reply.fields["claims"], Claim))

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each claim."""
        return self.claims.to_pandas()


class Fit(Result):
    """θ, and how far to trust it. A value that does not apply is None."""

    theta: Floats
    verdict: Literal["recovered", "approximate", "failed"]
    reason: str
    columns: list[str]
    link: str
    standard_errors: Floats | None
    offset: float | None
    level: float | None
    residual: float | None
    r_squared: float | None
    noise: float | None
    rank: int
    condition: float | None
    sign_ambiguous: bool
    predictions: Floats | None
    # A fit that release 0.1.0 pickled lacks the fields below, and gets these values.
    held_out_r_squared: float | None = None
    family: str = "gaussian"
    intercept: float | None = None
    intercept_error: float | None = None
    robust: bool = False
    outliers: Sequence[int] = ()
    second_solution: dict[str, Any] | None = None
    link_curve: dict[str, Floats] | None = None
    spline: dict[str, object] | None = None
    named_link: dict[str, Any] | None = None
    link_choice: str | None = None
    p_values: Floats | None = None
    target: str | None = None
    dropped_rows: Sequence[int] = ()
    penalty: str = "none"
    penalty_strength: float | None = None
    effective_columns: float | None = None
    effects: Floats | None = None
    effect_errors: Floats | None = None
    line_r_squared: float | None = None
    target_levels: list[str] | None = None
    layout: dict[str, Any] | None = None
    limits: dict[str, Any] | None = None
    _own_link: OwnLink | None = None

    def __init__(self, reply: Reply, own_link: OwnLink | None = None) -> None:
        self._own_link = own_link
        names = ("theta", "standard_errors", "p_values", "effects", "effect_errors")
        super().__init__(reply, **as_arrays(reply.fields, names), **predicted_arrays(reply.fields))
        if self.link_curve is not None:
            self.link_curve = {name: np.array(values, dtype=float) for name, values in self.link_curve.items()}

    def predict(self, X: ArrayLike) -> Floats:
        """The labels predicted for the rows of `X`. The columns of a data frame or series are matched by name.

        `sindex.predict` gives their limits too.
        """
        layout = self.layout or {}
        if layout.get("codings") or (layout.get("exposure") and column_names(X)):
            reply = Call({"progress": False}, registry=self._registry()).execute(
                _native.apply, {"model": self._model()}, Frame.of(X)
            )
            return Predictions(reply).predictions

        array = np.atleast_2d(real("X", in_order("X", X, self.columns)))
        rows = Rows.of(array)
        if rows.shape[1] != len(self.theta):
            raise ValueError(f"`X` has {rows.shape[1]} columns, and the fit has {len(self.theta)}; make them agree")
        if not (is_finite := np.isfinite(array).all(axis=1)).all():
            row = np.argmin(is_finite) + 1
            raise ValueError(f"`X` is not finite in row {row} (counting from 1); remove that row or fill the value in")

        coefficients: _native.Coefficients = {
            "theta": raw(self.theta),
            "intercept": self.intercept or 0.0,
            "offset": self.offset or 0.0,
        }
        return _native.predict(self._own_link or self.spline or self.link, coefficients, rows)

    def _model(self) -> dict[str, Any]:
        """Its fields as those of fit.json, which holds no predictions."""
        return {
            name: plain(value) for name, value in self.to_dict().items() if name not in (*PREDICTED, "outside", "ids")
        }

    def _registry(self) -> Registry:
        registry = Registry()
        registry.links.extend([] if self._own_link is None else [self._own_link])
        return registry

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each entry of θ, as in theta.csv."""
        names = {
            "standard_error": "standard_errors",
            "p_value": "p_values",
            "effect": "effects",
            "effect_error": "effect_errors",
        }
        lists = {name: getattr(self, field) for name, field in names.items()}
        filled = {
            name: np.full_like(self.theta, np.nan) if values is None else values for name, values in lists.items()
        }
        return Table({"column": self.columns, "theta": self.theta, **filled}).to_pandas()


class Predictions(Result):
    """What a fit predicts for new rows. `low` and `high` are the 95% limits of a new label, or of an outcome's chance,
    and `mean_low` and `mean_high` those of its mean. `outside` marks a z beyond the fitted range, and `ids` has the
    columns that identify the rows.
    """

    predictions: Floats
    low: Floats
    high: Floats
    mean_low: Floats
    mean_high: Floats
    z: Floats
    outside: NDArray[np.bool_]
    ids: dict[str, list[str]]

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply, **predicted_arrays(reply.fields))

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each new row."""
        return Table({**self.ids, **{name: self[name] for name in (*PREDICTED, "outside")}}).to_pandas()


def as_arrays(fields: dict[str, Any], names: Sequence[str], dtype: type = float) -> dict[str, NDArray[Any]]:
    return {name: np.array(fields[name], dtype=dtype) for name in names if fields.get(name) is not None}


def predicted_arrays(fields: dict[str, Any]) -> dict[str, NDArray[Any]]:
    return as_arrays(fields, PREDICTED) | as_arrays(fields, ["outside"], bool)


def plain(value: Any) -> Any:
    """Arrays as lists, with None for NaN."""
    if isinstance(value, np.ndarray):
        return np.where(np.isfinite(value), value, np.array(None)).tolist()
    if isinstance(value, dict) and any(isinstance(entry, np.ndarray) for entry in value.values()):
        return {name: plain(entry) for name, entry in value.items()}
    return value
