"""What each crate may know of."""

import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM

ROOT = Path(__file__).parents[1]
FITTERS = {"sindex-fit", "sindex-phase"}
SIMULATORS = {"sindex-claims", "sindex-lab", "sindex-mean-field"}


def dependencies(package, *flags):
    command = ["cargo", "tree", "--locked", f"--package={package}", "--edges=normal", "--prefix=none", *flags]
    return {line.split()[0] for line in subprocess.check_output(command, cwd=ROOT, text=True).splitlines()}


@pytest.mark.parametrize(
    ("package", "strangers"),
    [
        *((package, FITTERS) for package in sorted(SIMULATORS)),
        *((package, SIMULATORS | {"sindex-io"}) for package in sorted(FITTERS)),
        ("sindex-data", FITTERS | SIMULATORS | {"sindex-optim"}),
        ("theory-only", {"clap", "csv", "faer", "rand", "rayon", "sindex-report", "zip"}),
    ],
)
def test_the_wings_do_not_know_each_other(package, strangers):
    assert not dependencies(package) & strangers


def test_the_library_does_without_its_features():
    optional = {"clap", "resvg", "svg2pdf"}
    assert optional <= dependencies("sindex") and not optional & dependencies("sindex", "--no-default-features")


def code_of(pattern):
    """The lines that are neither comments nor tests."""
    for file in sorted(ROOT.glob(pattern)):
        for line in file.read_text().split("#[cfg(test)]")[0].splitlines():
            if not line.lstrip().startswith("//"):
                yield f"{file.relative_to(ROOT)}: {line}"


def flags():
    listing = subprocess.check_output([PROGRAM, "completions", "fish"], text=True)
    return set(re.findall(r" -l ([a-z-]+)", listing))


def test_no_library_spells_a_flag():
    known = flags()
    assert {"link", "drop-missing"} <= known
    spelling = [
        line for line in code_of("crates/sindex-*/src/**/*.rs") if known & set(re.findall(r"--([a-z-]+)", line))
    ]
    assert spelling == []


def test_every_remedy_is_an_option():
    keys = {key for line in code_of("crates/*/src/**/*.rs") for key in re.findall(r"⟦([a-z_]+)", line)}
    assert len(keys) > 20 and {key.replace("_", "-") for key in keys} - flags() == {"show"}
