"""The example notebook and the manual's Python run."""

import re
from pathlib import Path

import nbformat
import pytest
from manual import PAGES, ROOT, page_name, snippets
from nbclient import NotebookClient


def test_the_tour_runs(tmp_path):
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    kinds = [kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})]
    assert (kinds.count("image/svg+xml"), kinds.count("image/png")) == (3, 1)


@pytest.mark.parametrize("page", [page for page in PAGES if "```python" in page.read_text()], ids=page_name)
def test_the_manuals_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    Path("data").symlink_to(Path(__file__).parents[2] / "data")
    for snippet in snippets(page.read_text(), "python"):
        exec(snippet, {})
        for picture in re.findall(r'save(?:fig)?\("(.*?)"', snippet):
            assert Path(picture).stat().st_size > 0
