"""The public names of the Python package, their parameters and the attributes of their results, as one fact a line."""

import contextlib
import importlib
import inspect
import typing
import warnings
from collections.abc import Callable, Iterator
from inspect import Parameter
from pathlib import Path
from typing import Any

import cases
import numpy as np

import sindex

MODULES = ["sindex", "sindex.theory", "sindex.sklearn"]
NAMES_OUTSIDE_ALL = ["sindex.__version__", "sindex.SingleIndexRegressor"]
# Underscored, but used through Python's syntax or by Jupyter.
PROTOCOLS = {"__getitem__", "__iter__", "__len__", "__matmul__", "__rmatmul__", "_repr_html_", "_repr_svg_"}
# The other classes are only ever returned.
CONSTRUCTED = {"LazyGaussian", "Plot", "Record", "SingleIndexRegressor", "Table"}
ADDED_BY_SKLEARN = {"set_score_request"}
REQUIRES = " requires "


def is_own(thing: object) -> bool:
    return str(getattr(thing, "__module__", "")).partition(".")[0] == "sindex"


def is_public(kind: type) -> bool:
    if is_own(kind):
        return hasattr(sindex, kind.__name__)
    return kind not in (object, typing.Generic) and "._" not in kind.__module__


def type_names(kind: type) -> list[str]:
    """The public classes that `isinstance` would accept."""
    return [base.__name__ for base in kind.__mro__ if is_public(base)]


def open_keywords(function: Callable[..., object], parameter: Parameter) -> list[str]:
    """The names that `**keywords: Unpack[…]` declares."""
    annotation = parameter.annotation
    if isinstance(annotation, str):
        annotation = eval(annotation, inspect.unwrap(function).__globals__)
    if typing.get_origin(annotation) is not typing.Unpack:
        return []
    return list(typing.get_args(annotation)[0].__annotations__)


def parameter_facts(name: str, function: Callable[..., object]) -> Iterator[str]:
    yield f"{name} is callable"
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for position, parameter in enumerate(parameters):
        if parameter.kind is Parameter.VAR_KEYWORD:
            yield from (f"{name} takes the keyword {keyword}" for keyword in open_keywords(function, parameter))
        if parameter.kind in (Parameter.VAR_KEYWORD, Parameter.VAR_POSITIONAL):
            continue
        if parameter.kind is not Parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} at position {position}"
        if parameter.kind is not Parameter.POSITIONAL_ONLY:
            yield f"{name} takes the keyword {parameter.name}"
        if parameter.default is Parameter.empty:
            yield f"{name}{REQUIRES}{parameter.name}"
        else:
            default = parameter.default
            yield f"{name} defaults {parameter.name} to {default.__name__ if is_own(default) else repr(default)}"


def class_facts(name: str, kind: type) -> Iterator[str]:
    yield from (f"{name} is a subclass of {base}" for base in type_names(kind)[1:])
    if kind.__name__ in CONSTRUCTED:
        yield from parameter_facts(name, kind)
    for member in {member for base in filter(is_own, kind.__mro__) for member in vars(base)}:
        if member in ADDED_BY_SKLEARN:
            continue
        value = getattr(kind, member, None)
        if member in PROTOCOLS or not member.startswith("_"):
            yield f"{name}.{member} exists"
        if not member.startswith("_") and inspect.isroutine(value) and callable(value) and is_own(value):
            yield from parameter_facts(f"{name}.{member}", value)


def name_facts() -> Iterator[str]:
    names = [f"{module}.{name}" for module in MODULES for name in importlib.import_module(module).__all__]
    for name in [*names, *NAMES_OUTSIDE_ALL]:
        module, _, attribute = name.rpartition(".")
        value = getattr(importlib.import_module(module), attribute)
        yield f"{name} exists"
        if inspect.isclass(value):
            yield from class_facts(name, value)
        elif callable(value):
            yield from parameter_facts(name, value)


def value_facts(path: str, value: Any) -> Iterator[str]:
    yield f"{path} exists"
    if isinstance(value, np.ndarray):
        yield f"{path} is an array of {value.dtype} with {value.ndim} axes"
    elif isinstance(value, Path):
        yield f"{path} is Path"
    elif value is not None:
        yield from (f"{path} is {name}" for name in type_names(type(value)))

    if isinstance(value, sindex.Table):
        for row in value:
            yield from value_facts(f"{path}[]", row)
    elif isinstance(value, list):
        for entry in value:
            yield from value_facts(f"{path}[]", entry)
    elif isinstance(value, sindex.Record):
        for key in value.keys():
            yield from value_facts(f"{path}.{key}", getattr(value, key))
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield from value_facts(f"{path}[{key!r}]", entry)


def results() -> Iterator[tuple[str, Any]]:
    """Calls each function with each of its keywords, since a signature may list one that the function then refuses."""
    common: cases.Settings = {"threads": 1, "progress": False}
    for settings in cases.TRAININGS:
        yield "run()", sindex.run(**settings, **common)
        # The chain keeps no X whose spectrum could be taken.
        if settings.get("engine") != "chain":
            yield "spectrum()", sindex.spectrum(**settings, **common)
    yield "run()", sindex.run(**cases.SMALL, out="run")
    for settings in cases.SAMPLES:
        yield "sample()", sindex.sample(**settings, out="sample.npz", **common)
    for matrix in cases.MATRICES:
        yield "spectrum()", sindex.spectrum(matrix=matrix, **cases.SMALL, **common)
    yield "spectrum(along, all)", sindex.spectrum(along=1, all=True, tolerance=1e-6, out="spectrum", **cases.SMALL)

    for table, given in cases.THEORY.items():
        name = table.replace("-", "_")
        yield f"theory.{name}()", getattr(sindex.theory, name)(**given, **common)
    yield "theory.bbp(d)", sindex.theory.bbp("quadratic", d=256, delta=[4, 8])
    yield "check()", sindex.check("eq-b.2", quick=True, link="hard:8", d=16, delta=10, seed=1, **common)
    yield "check(list)", sindex.check(list=True)

    x, y = np.load("x.npy"), np.load("y.npy")
    for solver in cases.SOLVERS:
        yield "fit()", sindex.fit(x, y, solver=solver, restarts=2, seed=1, **common)
    yield "fit()", sindex.fit("table.csv", target="y")
    yield "fit()", sindex.fit("saturated.npz", link="hard:auto", offset=True, predict=x, out="fit")

    series = [settings | {"label": f"case {index}"} for index, settings in enumerate(cases.TRAININGS)]
    yield "sweep()", sindex.sweep(series=series, **common)
    yield "sweep()", sindex.sweep(d=[8, 12], steps=3, eta=[0.01, 0.02], best_of="eta")
    yield "sweep()", sindex.sweep("grid.toml", quick=True, shard="0/1")
    grid = sindex.sweep("grid.toml", full=True, out="grid")
    yield "sweep().trajectory", grid.trajectory
    yield "sweep().plot()", vars(grid.plot(x="delta", y="overlap_sq", group="d"))

    regressor = sindex.SingleIndexRegressor().fit(x, y)
    yield "SingleIndexRegressor().fit()", {name: value for name, value in vars(regressor).items() if name[0] != "_"}
    yield "LazyGaussian().shape", sindex.LazyGaussian(3, 2).shape


def facts(folder: Path) -> set[str]:
    cases.write_inputs(folder)
    found = set(name_facts())
    with contextlib.chdir(folder), warnings.catch_warnings(action="ignore", category=sindex.Note):
        for call, result in results():
            found.update(value_facts(call, result))
            if hasattr(result, "to_pandas"):
                found.update(f"{call}.to_pandas() has the column {name}" for name in result.to_pandas())
    return found


def new_requirements(released: set[str], current: set[str]) -> set[str]:
    """Parameters that a call written for the release does not give. They are the one addition that breaks it."""
    added = (fact for fact in current - released if REQUIRES in fact)
    return {fact for fact in added if f"{fact.partition(REQUIRES)[0]} is callable" in released}


def broken(released: set[str], current: set[str]) -> list[str]:
    lost = {fact for fact in released - current if REQUIRES not in fact}
    return sorted(lost | new_requirements(released, current))
