"""The example notebook runs, and shows its pictures."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_the_tour_runs(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    kinds = [kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})]
    assert (kinds.count("image/svg+xml"), kinds.count("image/png")) == (3, 1)
