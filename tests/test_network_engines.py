"""The engines of a network against `plain`, and what each refuses."""

import numpy as np
import pytest
from scipy import stats

NETWORK = "run --link z1*z2+z1 --student tanh --width 3 --readout alternating --noise 0.3 --block 1"
# Each test compares about 20 numbers, and there are a dozen tests.
LEAST_P = 1e-5


def ends(sindex, words):
    """A row for each trial: M, Q, the readout."""
    trials = sindex(words)["trials"]
    return np.array([np.concatenate([np.ravel(trial[name]) for name in ("M", "Q", "readout")]) for trial in trials])


def least_p(one, other):
    return stats.ks_2samp(one.round(9), other.round(9)).pvalue.min()


def test_batched_gives_the_bytes_of_plain(sindex):
    words = NETWORK.replace("--block 1", "--d 40 --trials 11 --steps 30 --eta 0.2 --eta-readout 0.1 --rule adam")
    assert (ends(sindex, f"{words} --engine batched") == ends(sindex, f"{words} --engine plain --threads 1")).all()


@pytest.mark.parametrize(
    "training",
    [
        "--eta 0.2 --eta-readout 0.1",
        "--eta 0.1 --repeat 3 --eta-readout 0.05 --weight-decay 0.2",
        "--eta 0.6/(1+t) --batch 3 --repeat 2 --init overlap:0.3",
        "--eta 0.15 --loss correlation --batch 2 --repeat 2",
    ],
)
def test_the_chain_has_the_law_of_plain(sindex, training):
    words = f"{NETWORK} --method sgd --d 8 --n 24 --trials 800 {training}"
    assert least_p(ends(sindex, f"{words} --engine chain"), ends(sindex, f"{words} --engine plain")) > LEAST_P


def test_the_comparison_notices_a_missing_repeat(sindex):
    words = f"{NETWORK} --method sgd --d 8 --n 24 --trials 800"
    twice, at_double_step = (ends(sindex, f"{words} {flags}") for flags in ("--eta 0.2 --repeat 2", "--eta 0.4"))
    assert least_p(twice, at_double_step) < LEAST_P


def test_the_chain_of_one_neuron_repeats_as_plain_does(sindex):
    words = "run --link hermite:3 --loss correlation --method sgd --repeat 2 --d 6 --n 60 --eta 0.01 --block 1"
    words += " --init overlap:0.4 --trials 2000 --engine "
    chain, plain = ([trial["overlap"] for trial in sindex(words + engine)["trials"]] for engine in ("chain", "plain"))
    assert stats.ks_2samp(chain, plain).pvalue > LEAST_P


@pytest.mark.parametrize("rule", ["descent", "nesterov:0.5", "muon", "langevin:0.01"])
def test_a_lazy_design_has_the_law_of_a_stored_one(sindex, rule):
    words = f"{NETWORK} --d 40 --delta 2 --steps 5 --eta 0.5 --eta-readout 0.2 --trials 500 --rule {rule}"
    assert least_p(ends(sindex, f"{words} --design lazy"), ends(sindex, f"{words} --design stored")) > LEAST_P


@pytest.mark.parametrize(
    "flags, engine, design",
    [
        ("--method sgd", "chain", "fresh"),
        ("--method sgd --rule momentum:0.5", "plain", "stored"),
        ("--method sgd --covariance power:1", "plain", "stored"),
        ("--steps 1 --rule muon", "plain", "lazy"),
        ("--steps 1 --rule adam", "plain", "stored"),
        ("--steps 1 --rule sign", "plain", "stored"),
        ("--steps 1 --covariance spike:3", "plain", "stored"),
    ],
)
def test_auto_assumes_rotations_only_where_they_hold(sindex, flags, engine, design):
    settings = sindex(f"{NETWORK} --d 5000 --n 50 {flags}")["settings"]
    assert (settings["engine"], settings["design"]) == (engine, design)


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("--link z1*z2", "student"),
        ("--link z1*z3 --student relu", "skips z2"),
        ("--link z1*z9 --student relu", "z9"),
        ("--link z*z2 --student relu", "`z`"),
        ("--link sqrt(z1*z2) --student relu", "not finite"),
        ("--link z1*z2*z3 --student relu --d 2", "do not fit"),
        ("--width 1025", "1024"),
        ("--width 2 --init spectral", "spectral start"),
        ("--width 2 --method flow", "single neuron"),
        ("--width 2 --engine subspace", "does not understand `width`"),
        ("--width 2 --engine krylov --link quadratic --loss correlation", "does not understand `width`"),
        ("--width 2 --stop settled", "plateau"),
        ("--width 2 --readout 0", "for ever"),
        ("--width 2 --readout alternate", "alternating"),
        ("--width 2 --readout alternating --loss amplitude", "negative"),
        ("--width 4 --d 4 --method sgd --engine chain", "fit in d"),
        ("--rule adam --design lazy", "rotation"),
        ("--rule sign --engine subspace", "AlongGradient"),
        ("--rule momentum:0.9 --method sgd --engine chain", "AlongGradient"),
        ("--rule momentum:1", "below 1"),
        ("--rule langevin", "temperature"),
        ("--rule adam:0.9", "no parameter"),
        ("--repeat 2", "sgd"),
        ("--weight-decay 0.1 --loss correlation", "sphere"),
        ("--eta 1/t", "t = 0"),
        ("--eta 1-t/10", "negative"),
        ("--loss y^2", "prediction s"),
        ("--loss (s-x)^2", "`x`"),
        ("--covariance power", "power:α"),
        ("--covariance spike:-1", "from 0"),
        ("--covariance power:1 --design lazy", "does not understand `covariance`"),
        ("--covariance power:1 --method sgd --engine chain", "does not understand `covariance`"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(sindex, flags, cause):
    assert cause in sindex(f"run {flags}", status=2)


@pytest.mark.parametrize(
    "flags, stop",
    [
        ("--student quadratic --eta 5", "diverged"),
        ("--student quadratic --eta 1 --method sgd", "diverged"),
        ("--student sign(z)", "flat"),
        ("--student sign(z) --method sgd", "flat"),
        ("--student hard:1 --init-radius 100", "saturated"),
        ("--student quadratic --eta 0.05", "converged"),
        ("--student quadratic --eta 0.05 --steps 20", "steps"),
        ("--student quadratic --eta 0.05 --stop-overlap 0.9", "reached"),
        ("--student quadratic --eta 0.05 --rule langevin:1e-3 --steps 2000", "steps"),
    ],
)
def test_a_network_says_why_it_ended(sindex, flags, stop):
    words = f"run --link z1*z2 --width 2 --readout alternating --d 16 --delta 20 {flags}"
    if stop == "diverged":
        assert "diverged" in sindex(words, status=1)
        return
    trial = sindex(words)["trials"][0]
    assert trial["stop"] == stop
    assert (trial["risk"] < 1e-12) == (stop == "converged")


@pytest.mark.parametrize(
    "training",
    [
        "--eta 0.005 --steps 450",
        "--link z1*z2 --student hard:8 --width 4 --readout alternating --eta 0.02 --steps 160",
    ],
)
def test_a_long_smooth_path_on_a_lazy_design_keeps_descending(sindex, training):
    """Its queries are nearly dependent, which is where rounding can grow."""
    words = "run --d 5000 --delta 5 --init overlap:0.1 --init-radius 0.1 --design lazy --engine plain --precision f32"
    trial = sindex(f"{words} {training}")["trials"][0]
    assert trial["stop"] == "steps" and trial["loss"] < 0.1 and trial["overlap_sq"] > 0.7
