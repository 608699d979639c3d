"""The pages of the manual and their snippets, for the tests and for `generated_docs.py`."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def page_name(page: Path) -> str:
    return str(page.relative_to(ROOT))


def snippets(text: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(text: str) -> list[str]:
    """A line each, with continued lines joined."""
    return [line.strip() for line in text.replace("\\\n", " ").splitlines() if line.strip()]


def save_sweep_files(text: str, folder: Path) -> None:
    """Those that a page has its reader save, which begin with their name in a comment."""
    for snippet in snippets(text, "toml"):
        if name := re.match(r"# (\S+\.toml)\n", snippet):
            (folder / name[1]).write_text(snippet)


def command_names(program: Path) -> list[str]:
    listing = subprocess.check_output([program, "--help"], text=True)
    return re.findall(r"^  (?!help)([a-z]+)  ", listing.split("Examples:")[0], re.MULTILINE)
