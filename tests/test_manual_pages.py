"""The manual's quick checks. `release/test_manual.py` runs its commands, and `python/test_notebook.py` its Python."""

import re
import subprocess
import tomllib

import pytest
from conftest import PROGRAM
from manual import PAGES, ROOT, commands, snippets

COMPILED = ["examples/own-link/src/main.rs", "examples/own-link/src/tests.rs", "tests/program/manual.rs"]


def stripped(code):
    return "\n".join(line.strip() for line in code.strip().splitlines())


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)[)"]', page.read_text()):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), target


def test_each_rust_snippet_is_part_of_a_tested_file():
    sources = [stripped((ROOT / file).read_text()) for file in COMPILED]
    found = [stripped(snippet) for page in PAGES for snippet in snippets(page, "rust")]
    assert len(found) >= 3
    for snippet in found:
        assert any(snippet in source for source in sources), snippet


def test_each_sweep_file_is_accepted(tmp_path):
    found = [snippet for page in PAGES for snippet in snippets(page, "toml") if "sindex" not in tomllib.loads(snippet)]
    assert len(found) >= 4
    for snippet in found:
        (tmp_path / "study.toml").write_text(snippet)
        subprocess.run([PROGRAM, "sweep", tmp_path / "study.toml", "--dry-run"], check=True, capture_output=True)


def test_each_commands_help_has_two_examples():
    listing = subprocess.check_output([PROGRAM, "--help"], text=True)
    names = set(re.findall(r"^  ([a-z]+)  ", listing, re.MULTILINE)) - {"help"}
    assert len(names) >= 11
    for name in names:
        examples = commands(subprocess.check_output([PROGRAM, name, "--help"], text=True).split("Examples:")[1])
        assert len(examples) >= 2
        # A line that the terminal wrapped could not be pasted.
        assert all(f"sindex {name}" in example for example in examples), examples
