"""Every figure still has the files and columns that a release gave it. `cargo xtask installs` runs this."""

import os
from pathlib import Path

import program_facts
import records


def test_every_figure_has_its_files_and_columns(tmp_path: Path) -> None:
    program = program_facts.Program(Path(os.environ["SINDEX"]).resolve(), tmp_path)
    lost = sorted(records.read("figures") - program_facts.figures(program))
    assert not lost, "\n".join(["no longer true:", *lost])
