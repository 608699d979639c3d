"""The manual's quick checks. `release/test_manual.py` runs its commands, and `python/test_notebook.py` its Python."""

import re
import subprocess
import tomllib

import pytest
from conftest import PROGRAM
from generated_docs import FLAGS_PAGE, PICTURES, flags_page
from manual import PAGES, ROOT, command_names, commands, page_name, snippets

TEXT = "\n".join(page.read_text() for page in PAGES)
COMPILED = ["examples/own-link/src/main.rs", "examples/own-link/src/tests.rs", "tests/program/manual.rs"]


def stripped(code):
    return "\n".join(line.strip() for line in code.strip().splitlines())


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)[)"]', page.read_text()):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), target


def test_each_rust_snippet_is_part_of_a_tested_file():
    sources = [stripped((ROOT / file).read_text()) for file in COMPILED]
    found = [stripped(snippet) for snippet in snippets(TEXT, "rust")]
    assert len(found) >= 3
    for snippet in found:
        assert any(snippet in source for source in sources), snippet


def test_each_sweep_file_is_accepted(tmp_path):
    found = [snippet for snippet in snippets(TEXT, "toml") if "sindex" not in tomllib.loads(snippet)]
    assert len(found) >= 4
    for snippet in found:
        (tmp_path / "study.toml").write_text(snippet)
        subprocess.run([PROGRAM, "sweep", tmp_path / "study.toml", "--dry-run"], check=True, capture_output=True)


def test_each_commands_help_has_two_examples():
    names = command_names(PROGRAM)
    assert len(names) >= 12
    for name in names:
        examples = commands(subprocess.check_output([PROGRAM, name, "--help"], text=True).split("Examples:")[1])
        assert len(examples) >= 2
        # A line that the terminal wrapped could not be pasted.
        assert all(f"sindex {name}" in example for example in examples), examples


def test_the_page_of_flags_is_todays():
    assert FLAGS_PAGE.read_text() == flags_page(PROGRAM), "run `cargo xtask manual`"


def test_the_page_of_flags_misses_none():
    sections = dict(re.findall(r"^## (\w+)\n(.*?)(?=^## |\Z)", FLAGS_PAGE.read_text(), re.DOTALL | re.MULTILINE))
    for name in command_names(PROGRAM):
        text = subprocess.check_output([PROGRAM, name, "--help"], text=True)
        flags = re.findall(r"^ {6}(--[a-z-]+)", text, re.MULTILINE)
        assert flags and all(re.search(f"`{flag}[` ]", sections[name]) for flag in flags), name


def test_each_picture_is_one_that_a_command_redraws():
    redrawn = {picture for pictures in PICTURES.values() for picture in pictures}
    assert redrawn == {picture.name for picture in (ROOT / "docs/pictures").iterdir()}
