"""The examples run as the manual says."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_picture_is_recovered(tmp_path):
    printed = subprocess.check_output([sys.executable, EXAMPLES / "picture.py", PROGRAM], cwd=tmp_path, text=True)
    verdict, error = printed.splitlines()[-1].split(", error ")
    assert verdict == "auto: recovered" and float(error) < 1e-9 and (tmp_path / "picture.png").exists()


@pytest.mark.parametrize("command", "reproduce run sample sweep plot theory spectrum check fit completions".split())
def test_each_help_has_examples(command):
    assert f"sindex {command} " in subprocess.check_output([PROGRAM, command, "--help"], text=True).split("Example")[1]


def test_bash_completes_a_flag():
    script = f"""source <('{PROGRAM}' completions bash)
        COMP_WORDS=(sindex fit --off); COMP_CWORD=2; _sindex sindex --off fit; echo "${{COMPREPLY[@]}}" """
    assert subprocess.check_output(["bash", "-c", script], text=True) == "--offset\n"


def test_links_and_theory_alone_need_no_command_line_plots_or_files():
    command = ["cargo", "tree", "--locked", "--package=theory-only", "--edges=normal", "--prefix=none"]
    crates = {line.split()[0] for line in subprocess.check_output(command, cwd=EXAMPLES, text=True).splitlines()}
    assert "sindex-theory" in crates and not crates & {"clap", "csv", "faer", "kuva", "rand", "rayon", "zip"}
