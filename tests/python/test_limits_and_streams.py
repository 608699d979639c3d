"""The interpreter outlives a limit on memory, and a standard error that cannot be written to."""

import io
import subprocess
import sys

import pytest

import sindex as package

LIMITED = """
import resource, sindex
pages = int(open("/proc/self/statm").read().split()[0])
resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + 600_000_000, resource.RLIM_INFINITY))
for call in (lambda: sindex.run(d=4000, design="stored"), lambda: sindex.LazyGaussian(10**7, 10**7)):
    try:
        call()
    except ValueError as error:
        print(error)
sindex.run(d=300, steps=2, threads=64)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="this limit is Linux's")
def test_work_past_the_address_space_raises():
    done = subprocess.run([sys.executable, "-c", LIMITED], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.count("`ulimit -v`") == 2, done.stderr


class Broken(io.StringIO):
    def write(self, text):
        raise BrokenPipeError


@pytest.mark.parametrize("fault", ["broken", "closed", "absent"])
def test_a_bar_that_cannot_be_drawn_does_not_end_the_work(monkeypatch, capsys, fault):
    closed = io.StringIO()
    closed.close()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", {"broken": Broken(), "closed": closed, "absent": None}[fault])
        for progress in (True, None):
            with package._progress.watching(progress) as bar:
                if bar:
                    bar(0.5)
            package.run(d=8, steps=5, progress=progress)
    assert not capsys.readouterr().out
