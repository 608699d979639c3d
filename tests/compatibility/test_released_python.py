"""The Python package still has every name, parameter and attribute that a release had. It may have more."""

from collections.abc import Callable
from pathlib import Path

import pytest
import python_facts
import records


def test_every_name_parameter_and_attribute_is_kept(tmp_path: Path) -> None:
    broken = python_facts.broken(records.read("python"), python_facts.facts(tmp_path))
    assert not broken, "\n".join(["no longer true, or newly required:", *broken])


@pytest.mark.parametrize(
    ("changed", "is_compatible"),
    [
        (lambda x, y=0, *, seed=1, new=None: None, True),
        (lambda x=0, y=0, seed=1: None, True),
        (lambda x, y=0: None, False),
        (lambda x, y=0, *, seed=2: None, False),
        (lambda x, *, y=0, seed=1: None, False),
        (lambda x, /, y=0, *, seed=1: None, False),
        (lambda x, new=0, y=0, *, seed=1: None, False),
        (lambda x, y=0, *, seed=1, new: None, False),
    ],
)
def test_only_optional_additions_keep_a_signature(changed: Callable[..., None], is_compatible: bool) -> None:
    released = set(python_facts.parameter_facts("f", lambda x, y=0, *, seed=1: None))
    current = set(python_facts.parameter_facts("f", changed))
    assert (python_facts.broken(released, current) == []) == is_compatible
