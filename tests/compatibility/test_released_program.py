"""The program still accepts and gives all that a release did. It may accept and give more."""

import os
from pathlib import Path

import program_facts
import pytest
import records
from program_facts import Program


@pytest.fixture
def program(tmp_path: Path) -> Program:
    file = os.environ.get("SINDEX", Path(__file__).parents[2] / "target/debug/sindex")
    return Program(Path(file).resolve(), tmp_path)


def test_every_subcommand_flag_and_figure_is_accepted(program: Program) -> None:
    refused = [words for words in sorted(records.read("command-lines")) if not program.accepts(words)]
    assert not refused, "\n".join(["no longer accepted:", *refused])


def test_every_value_is_accepted_and_every_key_and_column_is_given(program: Program) -> None:
    lost = sorted(records.read("outputs") - program_facts.outputs(program))
    assert not lost, "\n".join(["no longer true:", *lost])


@pytest.mark.parametrize("words", ["rnu --help", "run --etta=1 --help", "run --json=1 --help", "fit --seed=x --help"])
def test_help_does_not_hide_a_wrong_word_before_it(program: Program, words: str) -> None:
    assert not program.accepts(words)


@pytest.mark.parametrize(
    ("changed", "is_compatible"),
    [
        ({"trials": [{"steps": 5, "norm": 0.5, "new": 1}]}, True),
        ({"trials": [{"steps": 3}]}, False),
        ({"trials": [{"steps": 3.0, "norm": None}]}, False),
        ({"trials": [{"steps": None, "norm": None}]}, False),
        ({"trials": {"steps": 3, "norm": None}}, False),
    ],
)
def test_only_additions_to_json_keep_its_facts(changed: object, is_compatible: bool) -> None:
    released = set(program_facts.json_facts({"trials": [{"steps": 3, "norm": None}]}))
    assert released.issubset(program_facts.json_facts(changed)) == is_compatible
