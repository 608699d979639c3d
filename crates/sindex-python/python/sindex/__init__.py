"""A laboratory for single-index learning, y = σ(⟨x, θ*⟩), and phase retrieval.

Keywords are the flags of the `sindex` program, with underscores, and give the same results.

>>> import sindex
>>> problem = sindex.sample(link="quadratic", d=100, delta=2)
>>> sindex.fit(problem.X, problem.y).verdict
'recovered'
"""

from typing import TYPE_CHECKING

from . import theory
from ._checks import check_link, check_loss
from ._commands import check, growth, run, sample, spectrum
from ._complex import ComplexFit
from ._fit import fit
from ._functions import Link, Loss, Rule, RuleState, Teacher
from ._gaussian import FastGaussian, LazyGaussian
from ._native import VERSION
from ._notes import Note
from ._plot import Plot
from ._predict import load, predict
from ._records import Record, Table
from ._results import Check, Claim, Fit, Gain, Growth, Iterate, Predictions, Run, Sample, Spectra, Spectrum, Trial
from ._sweep import Sweep, sweep

__version__ = VERSION
__all__ = [
    "Check",
    "Claim",
    "ComplexFit",
    "FastGaussian",
    "Fit",
    "Gain",
    "Growth",
    "Iterate",
    "LazyGaussian",
    "Link",
    "Loss",
    "Note",
    "Plot",
    "Predictions",
    "Record",
    "Rule",
    "RuleState",
    "Run",
    "Sample",
    "Spectra",
    "Spectrum",
    "Sweep",
    "Table",
    "Teacher",
    "Trial",
    "check",
    "check_link",
    "check_loss",
    "fit",
    "growth",
    "load",
    "predict",
    "run",
    "sample",
    "spectrum",
    "sweep",
    "theory",
]

if TYPE_CHECKING:
    from .sklearn import SingleIndexRegressor as SingleIndexRegressor
else:

    def __getattr__(name: str) -> object:
        # scikit-learn is optional, and slow to import.
        if name == "SingleIndexRegressor":
            from .sklearn import SingleIndexRegressor

            return SingleIndexRegressor
        raise AttributeError(f"module 'sindex' has no attribute {name!r}")
