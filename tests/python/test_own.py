"""Links, losses and callbacks written in Python, against the built-in ones."""

import json
import subprocess
import sys
import threading
import traceback
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from sklearn.base import clone

import sindex as package
from sindex import Link, Loss, theory

SQUARE = Link(np.square, lambda z: 2 * z, name="square", is_even=True, range=(0, np.inf))
CAPPED = Link(
    lambda z: np.minimum(z * z, 8),
    lambda z: 2 * z * (z * z < 8),
    name="capped",
    is_even=True,
    kinks=[8**0.5, -(8**0.5)],
    range=(0, 8),
    truncation=8,
)
HALF_SQUARED = Loss(lambda s, y: 0.5 * (s - y) ** 2, lambda s, y: s - y, name="half-squared")
SMALL = {"d": 24, "eta": 0.01, "steps": 60, "init_radius": 0.3, "trials": 3}


def assert_close(found, expected, tolerance=1e-9):
    # A value that is missing on both sides would be NaN, which must not pass.
    found, expected = np.asarray(found, float), np.asarray(expected, float)
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance, equal_nan=False, strict=True)


def counted(function, calls):
    """The same link or loss, which counts its calls by name and number of rows."""

    def counting(part):
        def call(*arguments):
            calls[part, len(arguments[0])] += 1
            return getattr(function, part)(*arguments)

        return call

    parts = [part for part in ("value", "derivative", "second_derivative") if getattr(function, part)]
    return replace(function, **{part: counting(part) for part in parts})


@pytest.mark.parametrize(
    "keywords",
    [
        SMALL | {"engine": "plain"},
        SMALL | {"engine": "batched", "noise": 0.1, "init": "spectral"},
        SMALL | {"engine": "subspace"},
        SMALL | {"engine": "plain", "design": "lazy"},
        {"d": 8, "method": "sgd", "passes": 2, "batch": 8, "init_radius": 0.3},
        {"d": 8, "method": "sgd", "init_radius": 0.3, "trials": 2},
        {"d": 8, "method": "flow", "time": 0.5, "init_radius": 0.3},
    ],
)
def test_a_run_is_that_of_the_built_in_link_and_loss(keywords):
    own = package.run(link=SQUARE, loss=HALF_SQUARED, **keywords)
    built_in = package.run(link="quadratic", **keywords)
    assert (own.settings.link, own.settings.student, own.settings.loss) == ("square", "square", "half-squared")
    assert_close(own.theta, built_in.theta)
    assert_close(own.trials.error_sq, built_in.trials.error_sq)
    # The chain keeps no data to take the loss on.
    if own.settings.engine != "chain":
        assert_close(own.trials.loss, built_in.trials.loss)


def test_any_object_with_the_callables_serves():
    class Tanh(NamedTuple):
        gain: float

        def value(self, z):
            return np.tanh(self.gain * z)

        def derivative(self, z):
            return self.gain / np.cosh(self.gain * z) ** 2

    own = package.run(link=Tanh(2), student=Tanh(1), **SMALL)
    assert (own.settings.link, own.settings.student) == ("custom", "custom-2")
    assert_close(own.theta, package.run(link="tanh(2*z)", student="tanh", **SMALL).theta)
    assert list(package.sweep(link=Tanh(2), **SMALL).summary.link) == ["custom"]


def test_samples_and_spectra_are_those_of_the_built_in_link():
    assert_close(package.sample(link=CAPPED, d=8).y, package.sample(link="hard:8", d=8).y)
    # The Hessian needs both second derivatives, which are left to differences here.
    own = package.spectrum(link=CAPPED, loss=HALF_SQUARED, matrix="hessian", all=True, **SMALL)
    built_in = package.spectrum(link="hard:8", matrix="hessian", all=True, **SMALL)
    assert_close(own.trials.eigenvalues, built_in.trials.eigenvalues, 1e-7)


def test_theory_and_claims_are_those_of_the_built_in_link():
    table = theory.bbp([CAPPED, "hard:8"], delta=4)
    assert list(table.link) == ["capped", "hard"]
    assert_close(table.overlap_sq[0], table.overlap_sq[1])
    own, built_in = (theory.population("tanh", student=student, norm=0.5) for student in (SQUARE, "quadratic"))
    assert_close([own.loss, own.A, own.B], [built_in.loss, built_in.A, built_in.B])
    (claim,) = package.check("eq-b.2", quick=True, link=CAPPED).claims
    assert (claim.link, claim.verdict) == ("capped", "holds")


def test_differences_give_the_second_derivative_even_beside_a_kink():
    z = np.array([-30, -1, 0.01, 0.5, 2])
    assert_close(theory.link(Link(np.sin, np.cos), z=z).d2sigma, -np.sin(z), 1e-7)
    assert_close(theory.link(CAPPED, z=8**0.5 + np.array([-1e-4, 1e-7, 1e-4])).d2sigma, [2, 0, 0])
    assert abs(theory.link(CAPPED, z=8**0.5 - 1e-7).d2sigma) <= 2


def test_a_fit_and_its_predictions_are_those_of_the_built_in_link():
    problem = package.sample(link="quadratic", d=6, delta=8)
    fit = package.fit(problem, link=SQUARE, predict=problem.X)
    assert (fit.link, fit.verdict) == ("square", "recovered")
    assert_close(fit.theta, package.fit(problem).theta)
    assert_close(fit.predictions, problem.y)
    estimator = clone(package.SingleIndexRegressor(SQUARE)).fit(problem.X, problem.y)
    assert_close(estimator.predict(2 * problem.X), 4 * problem.y)


def test_a_sweep_takes_them_in_lists_and_series_and_resumes_by_name(tmp_path):
    calls = Counter()
    series = [{"label": "built in"}, {"label": "own", "loss": HALF_SQUARED}]
    grid = {"link": [counted(SQUARE, calls), "quadratic"], "series": series, "out": tmp_path, **SMALL}
    result = package.sweep(**grid)
    assert list(zip(result.summary.link, result.summary.loss_name, strict=True))[2] == ("square", "half-squared")
    overlaps = result.trials.overlap_sq.reshape(4, 3)
    assert_close(overlaps, np.tile(overlaps[1], (4, 1)))

    rows = 10 * SMALL["d"]
    assert calls["value", rows] > 0
    calls.clear()
    assert_close(package.sweep(**grid).trials.overlap_sq, overlaps.ravel())
    assert calls["value", rows] == 0


def test_a_sweep_gets_the_theory_of_its_link_and_is_plotted_by_a_program_that_lacks_it(sindex):
    result = package.sweep(link=CAPPED, init="spectral", d=16, delta=[2, 4], steps=0, out="study")
    assert "theory" in result.plot().svg
    assert sindex("plot study")["caption"].startswith("overlap² against δ")


@pytest.mark.parametrize("engine", ["plain", "batched"])
def test_a_step_calls_each_function_once_for_all_rows(engine):
    def calls_in(steps):
        calls = Counter()
        link = counted(replace(SQUARE, second_derivative=lambda z: np.full_like(z, 2)), calls)
        package.run(link=link, d=16, n=3000, steps=steps, stop="never", engine=engine)
        return calls

    def loss_calls_in(steps):
        calls = Counter()
        package.run(loss=counted(HALF_SQUARED, calls), d=16, n=3000, steps=steps, stop="never", engine=engine)
        return calls

    ten_steps = {("value", 3000): 10, ("derivative", 3000): 10}
    assert calls_in(30) - calls_in(20) == ten_steps == loss_calls_in(30) - loss_calls_in(20)
    assert calls_in(20).total() < 80


def test_a_function_may_change_its_argument_keep_it_and_reuse_its_result():
    kept, buffers = [], {}

    def written(z, values):
        buffer = buffers.setdefault(len(z), np.empty_like(z))
        buffer[:] = values
        z[:] = np.arange(len(z))
        kept.append(z)
        return buffer

    link = replace(SQUARE, value=lambda z: written(z, z * z), derivative=lambda z: written(z, 2 * z))
    assert_close(package.run(link=link, **SMALL).theta, package.run(link="quadratic", **SMALL).theta)
    assert kept and all(np.array_equal(z, np.arange(len(z))) for z in kept)


def test_functions_run_on_the_callers_thread_and_may_call_the_package():
    threads = set()

    def value(z):
        threads.add(threading.current_thread())
        return z * z * theory.link("quadratic", z=1).sigma

    package.run(link=replace(SQUARE, value=value), d=4, steps=2, trials=8, block=1, threads=4)
    assert threads == {threading.current_thread()}


class Mistake(Exception):
    pass


class Failing:
    """z², until its call number `limit`."""

    name = "failing"

    def __init__(self, limit):
        self.calls_left = limit

    def value(self, z, *labels):
        self.calls_left -= 1
        if self.calls_left <= 0:
            raise Mistake("in the value")
        return z * z

    def derivative(self, z, *labels):
        return 2 * z


ENDLESS = {"d": 8, "steps": 10**12, "stop": "never", "trials": 6, "block": 1, "eta": 1e-6}


@pytest.mark.parametrize(
    "limit, call",
    [
        (30, lambda own: package.run(link=own, **ENDLESS, threads=3, out="out")),
        (30, lambda own: package.run(loss=own, **ENDLESS)),
        (30, lambda own: package.sweep(link=["quadratic", own], **ENDLESS, threads=12)),
        (1, lambda own: package.sample(link=own, d=4, out="out/sample.npz")),
        (3, lambda own: package.spectrum(link=own, matrix="hessian", **ENDLESS)),
        (3, lambda own: package.fit(package.sample(d=4), link=own, out="out")),
        (1, lambda own: theory.bbp(own)),
        (1, lambda own: package.check("eq-b.2", link=replace(CAPPED, value=own.value))),
        (1, package.check_link),
        (1, package.check_loss),
    ],
)
def test_an_exception_ends_the_work_and_reaches_the_caller(limit, call, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    own = Failing(limit)
    with pytest.raises(Mistake, match="in the value") as caught:
        call(own)
    assert traceback.extract_tb(caught.tb)[-1].name == "value"
    assert own.calls_left == 0
    assert not list(Path().glob("out/*")) and capfd.readouterr().err == ""


def test_a_sweep_keeps_only_the_trials_that_ended_before_an_exception(tmp_path):
    grid = SMALL | {"trials": 4, "block": 1, "threads": 1}
    with pytest.raises(Mistake):
        package.sweep(link=Failing(150), out=tmp_path, **grid)
    stored = [json.loads(line) for part in tmp_path.glob("parts/*") for line in part.read_text().splitlines()]
    assert len(stored) == 2

    resumed = package.sweep(link=Failing(np.inf), out=tmp_path, **grid)
    assert_close(resumed.trials.loss, package.sweep(link="quadratic", **grid).trials.loss)


def test_the_interpreter_can_end_while_a_call_is_under_way():
    code = f"""
import threading, numpy, sindex
called = threading.Event()
link = sindex.Link(lambda z: called.set() or z * z, lambda z: 2 * z)
threading.Thread(target=lambda: sindex.run(link=link, **{ENDLESS}), daemon=True).start()
called.wait()
"""
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.mark.parametrize(
    "keywords, cause",
    [
        (
            {"link": replace(SQUARE, value=lambda z: z[:, None])},
            r"`value` of the link `square` returned shape \(\d+, 1\)",
        ),
        ({"link": replace(SQUARE, derivative=lambda z: None)}, "`derivative` of the link `square` returned NoneType"),
        ({"link": replace(SQUARE, value=lambda z: z + 0j)}, "returned complex128"),
        ({"loss": replace(HALF_SQUARED, value=lambda s, y: np.mean(s - y))}, r"the loss .* returned shape \(\)"),
        ({"link": np.tanh}, r"sindex.Link\(value, derivative\)"),
        ({"loss": lambda s, y: s - y}, r"sindex.Loss\(value, derivative\)"),
        ({"link": replace(SQUARE, second_derivative=2)}, "must be a function"),
        ({"link": replace(SQUARE, name="quadratic")}, "quadratic"),
        ({"loss": replace(HALF_SQUARED, name="squared")}, "squared"),
        ({"link": SQUARE, "student": replace(CAPPED, name="square")}, "square"),
        ({"link": replace(SQUARE, name="a,b")}, "a,b"),
        ({"link": replace(SQUARE, name=3)}, "must be text"),
        ({"link": replace(SQUARE, kinks=[np.nan])}, "must be finite"),
        ({"link": replace(SQUARE, range=(1, 0))}, "infimum"),
        ({"link": replace(SQUARE, truncation=-1)}, "positive"),
        ({"link": replace(SQUARE, is_even=lambda: False)}, "is a method"),
        ({"eta": SQUARE}, "`eta` takes no function"),
        ({"callback": 3}, "`callback`"),
    ],
)
def test_a_faulty_function_names_its_cause(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        package.run(d=4, steps=2, **keywords)


def test_trials_of_another_function_under_the_same_name_are_not_reused(tmp_path):
    package.sweep(link=Link(np.sin, np.cos), out=tmp_path, **SMALL)
    with pytest.raises(ValueError, match="another definition of custom"):
        package.sweep(link=Link(np.sinh, np.cosh), out=tmp_path, **SMALL)


def test_wrong_derivatives_are_found():
    for link in (SQUARE, CAPPED, Link(np.sin, np.cos, lambda z: -np.sin(z))):
        package.check_link(link)
    package.check_loss(HALF_SQUARED)

    with pytest.raises(ValueError, match="first derivative"):
        package.check_link(replace(SQUARE, derivative=lambda z: z))
    with pytest.raises(ValueError, match="second derivative"):
        package.check_link(replace(SQUARE, second_derivative=np.ones_like))
    with pytest.raises(ValueError, match="first derivative"):
        package.check_loss(replace(HALF_SQUARED, derivative=lambda s, y: y - s))
    with pytest.raises(ValueError, match="second derivative"):
        package.check_loss(replace(HALF_SQUARED, second_derivative=lambda s, y: s))


@pytest.mark.parametrize(
    "keywords",
    [
        SMALL | {"engine": "batched", "record_every": 7},
        SMALL | {"engine": "subspace"},
        SMALL | {"engine": "krylov", "link": "quadratic", "loss": "correlation"},
        {"d": 8, "method": "sgd", "design": "stored", "trials": 2},
        {"d": 8, "method": "flow", "link": "smooth:8", "time": 1},
    ],
)
def test_a_callback_sees_each_recorded_step_and_changes_nothing(keywords):
    seen = []

    def watch(iterate):
        seen.append(iterate.to_dict() | {"theta": iterate.theta.copy()})
        iterate.theta[:] = np.nan

    result = package.run(callback=watch, **keywords)
    np.testing.assert_array_equal(result.theta, package.run(**keywords).theta)
    for trial in result.trials:
        steps = [iterate for iterate in seen if iterate["trial"] == trial.trial]
        assert [iterate["step"] for iterate in steps] == list(trial.path.step)
        assert_close([iterate["overlap_sq"] for iterate in steps], trial.path.overlap_sq)
        assert_close([np.linalg.norm(iterate["theta"]) for iterate in steps], trial.path.norm)
        assert_close(steps[-1]["theta"], trial.theta)


def test_a_callback_stops_only_its_trial():
    result = package.run(callback=lambda iterate: iterate.trial == 1 and iterate.step == 20, **SMALL)
    assert [(trial.stop, trial.steps) for trial in result.trials] == [("steps", 60), ("cancelled", 20), ("steps", 60)]
    assert_close(result.theta[1], package.run(**SMALL | {"steps": 20}).theta[1])


def test_an_exception_in_a_callback_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        package.run(callback=lambda iterate: 1 / (iterate.step - 5) > 1, record_every=1, **ENDLESS | {"steps": 1000})
