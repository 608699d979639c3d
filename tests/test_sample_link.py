"""A sample's file names the link that drew it, and whatever reads the file goes by that."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import PROGRAM

# `sindex sample --link abs --noise 0.01 --d 3 --n 12`
STORED = Path(__file__).parent / "formats/2/sample.npz"


def with_notes(words):
    done = subprocess.run([PROGRAM, *words.split(), "--json"], capture_output=True, text=True, check=True)
    return json.loads(done.stdout), done.stderr


@pytest.mark.parametrize("link", ["hard:2", "z^2+0.1*z^4"])
def test_the_link_is_the_default_of_every_reader(sindex, link):
    drawn = f"--link {link} --d 6 --delta 8"
    name = sindex(f"sample {drawn} --out sample.npz")["settings"]["link"]
    assert np.load("sample.npz", allow_pickle=False)["link"] == name

    for command in "run --steps 20", "spectrum --matrix hessian --steps 20":
        result, notes = with_notes(f"{command} --data sample.npz")
        (expected,) = sindex(f"{command} {drawn}")["trials"]
        expected.pop("risk", None)
        assert result["trials"] == [expected] and f"drawn with the link {name}" in notes

    fit, notes = with_notes("fit sample.npz")
    assert fit["link"] == name and fit["error_sq"] < 1e-16 and f"drawn with the link {name}" in notes

    Path("sweep.toml").write_text('data = "sample.npz"\nsteps = 2\n')
    assert f"drawn with the link {name}" in with_notes("sweep sweep.toml --out out")[1]
    assert list(pd.read_csv("out/results.csv").link) == [name]


@pytest.mark.parametrize("command", ["run --steps 1 --data", "fit"])
def test_a_link_that_is_asked_for_wins(sindex, command):
    sindex("sample --link hard:100 --d 3 --out sample.npz")
    assert "hard:100, but quadratic is used" in with_notes(f"{command} sample.npz --link quadratic")[1]
    assert "drawn" not in with_notes(f"{command} sample.npz --link hard:100.0")[1]


def test_a_stored_sample_opens(sindex):
    data = np.load(STORED, allow_pickle=False)
    assert (data["sindex_format"], data["link"], data["noise"]) == (2, "abs", 0.01)

    fit, notes = with_notes(f"fit {STORED}")
    assert (fit["link"], fit["n"]) == ("abs", 12) and fit["error_sq"] < 1e-3 and "noise 0.01" in notes


def test_the_link_belongs_to_the_labels_of_a_sample_only(sindex):
    data = dict(np.load(STORED))
    np.savez("unmarked.npz", X=data["X"], y=data["y"], link="tanh")
    np.savez("more.npz", **data, other=data["y"] ** 2)
    np.save("y.npy", data["y"])

    for words in "unmarked.npz", "more.npz --target other", "more.npz --labels y.npy":
        assert sindex(f"run --steps 1 --data {words}")["settings"]["link"] == "hard:8"
    assert sindex("run --steps 1 --data unmarked.npz --labels more.npz")["settings"]["link"] == "abs"


@pytest.mark.parametrize("command", ["run --steps 1 --data", "fit"])
def test_an_unknown_link_or_format_is_named(sindex, command):
    np.savez("own.npz", **dict(np.load(STORED)) | {"link": "bump:2"})
    np.savez("later.npz", **dict(np.load(STORED)) | {"sindex_format": 1000})

    assert "`bump:2`, which this program does not have" in sindex(f"{command} own.npz", status=2)
    assert "bump:2" in with_notes(f"{command} own.npz --link abs")[1]
    assert "upgrade sindex" in sindex(f"{command} later.npz", status=2)
