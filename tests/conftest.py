import json
import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ.get("SINDEX", Path(__file__).parents[1] / "target/debug/sindex")).resolve()


def caller(program):
    def call(words, *more, status=0):
        arguments = [program, "--json", *words.split(), *map(str, more)]
        done = subprocess.run(arguments, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr if status else json.loads(done.stdout)

    return call


@pytest.fixture
def sindex(tmp_path, monkeypatch):
    """Runs the program in an empty folder. Returns its JSON, or its message when a failure is expected."""
    monkeypatch.chdir(tmp_path)
    return caller(PROGRAM)


@pytest.fixture
def own_link(sindex):
    """The same for `examples/own-link`, in the same folder."""
    return caller(PROGRAM.with_stem("own-link"))
