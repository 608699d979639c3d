"""Notes are ordinary warnings, and messages speak of keywords."""

import warnings

import numpy as np
import pytest

import sindex

DIVERGING = {"link": "quadratic", "d": 8, "eta": 10, "init_radius": 1, "steps": 50}
CALLS = {
    "run": lambda: sindex.run(**DIVERGING),
    "sweep": lambda: sindex.sweep(**DIVERGING),
    "theory": lambda: sindex.theory.amp("sign(z)", delta=1, noise=0.5),
    "estimator": lambda: sindex.SingleIndexRegressor("quadratic").fit(*with_a_background()),
}


def with_a_background():
    x = np.random.default_rng(0).normal(size=(40, 3))
    return x, (x @ [1, 2, 3]) ** 2 + 30


@pytest.mark.parametrize("name", CALLS)
def test_a_note_obeys_the_filter(name, capfd):
    call = CALLS[name]
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
    places = {(note.filename, note.lineno) for note in caught if note.category is sindex.Note}
    assert places == {(__file__, call.__code__.co_firstlineno)}

    with warnings.catch_warnings(action="error", category=sindex.Note), pytest.raises(sindex.Note):
        call()
    with warnings.catch_warnings(record=True, action="ignore") as caught:
        call()
    assert (caught, *capfd.readouterr()) == ([], "", "")


def test_messages_name_keywords_and_not_flags(tmp_path):
    with pytest.warns(sindex.Note, match="lower `eta`"):
        sindex.run(**DIVERGING)
    with pytest.warns(sindex.Note, match='use geometry="sphere"'):
        sindex.run(link="quadratic", d=8, method="flow", loss="correlation", geometry="euclidean", time=1000)

    (tmp_path / "file").touch()
    with pytest.raises((ValueError, OSError), match="`out`"):
        sindex.run(d=8, steps=1, out=tmp_path / "file" / "folder")
    assert "--" not in repr(sindex.run(d=4, steps=1, trials=100))
