"""Standard output and standard error that are closed, full or broken."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import PROGRAM

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="writes to /dev/full")
FAULTS = ["broken", "full", "closed for writing"]
# Its trial runs out of memory, which gets a note.
WITH_NOTE = "run --d 1000 --design lazy --engine plain --memory 0.002 --loss correlation --out out"


@contextmanager
def faulty(fault):
    if fault == "broken":
        reader, writer = os.pipe()
        os.close(reader)
    else:
        writer = os.open("/dev/full", os.O_WRONLY if fault == "full" else os.O_RDONLY)
    yield writer
    os.close(writer)


def start(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
    return subprocess.run([PROGRAM, *words.split()], stdout=stdout, stderr=stderr, text=True)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_message_that_cannot_be_shown_changes_nothing_else(sindex, fault):
    for words, status in [(WITH_NOTE, 0), ("run --d 0", 2), ("run --no-such-flag", 2)]:
        with faulty(fault) as stream:
            done = start(words, stderr=stream)
        usual = start(words)
        assert usual.stderr and (done.returncode, done.stdout) == (status, usual.stdout)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_result_that_cannot_be_printed_is_a_failure_and_its_files_are_kept(sindex, fault):
    for words in ["run --d 8 --steps 5 --out out", "theory constants --json", "completions bash", "--help", "-V"]:
        with faulty(fault) as stream:
            done = start(words, stdout=stream)
            assert done.returncode == 1 and "could not be printed" in done.stderr, words
            assert start(words, stdout=stream, stderr=stream).returncode == 1
    assert Path("out/theta.npy").exists()


def test_a_reader_may_leave_once_it_has_enough():
    words = "run --d 2 --steps 1 --trials 2000 --json".split()
    with subprocess.Popen([PROGRAM, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0) as program:
        assert program.stdout.read(1) == b"{"
        program.stdout.close()
        assert b"error" not in program.stderr.read() and program.wait() == 0
