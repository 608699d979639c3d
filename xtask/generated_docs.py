"""Writes what the manual takes from the program: the page of flags, and the pictures. `cargo xtask manual` runs it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from manual import ROOT, command_names, commands, save_sweep_files, snippets

FLAGS_PAGE = ROOT / "docs/reference/flags.md"
FLAGS_OPENING = """\
# Flags

`cargo xtask manual` writes this page from `sindex COMMAND --help`. With underscores for hyphens, a flag is also a key
of sweep files and a keyword in Python.
"""
# A flag or an argument, any name of its value, and its meaning.
FLAG_LINE = re.compile(r"^ +(--[a-z-]+|[<\[][A-Z ]+[>\]])\S*(?: <(\S+)>)?  +(.+)$", re.MULTILINE)
# For each page of the guide, its pictures and the files in which its commands leave them.
PICTURES = {
    "tutorial.md": {"tutorial-clipping.png": "clipping/plot.png", "tutorial-waiting.png": "waiting/plot.png"},
    "fitting.md": {"fields.png": "fit/fit.png"},
    "complex.md": {"magnitude.png": "picture/magnitude.png", "phase.png": "picture/phase.png"},
    "networks.md": {"network-run.png": "product/trajectory.png", "study-rules.png": "rules/plot.png"},
    "studies.md": {f"study-{name}.png": f"{name}/plot.png" for name in ("passes", "truncation", "exponent")},
}


def escaped(text: str) -> str:
    return re.sub(r"([*|<])", r"\\\1", text)


def flags_section(program: Path, command: str, described_under: dict[tuple[str, str], str]) -> str:
    """A flag that an earlier command has with the same help is only named."""
    unwrapped = os.environ | {"COLUMNS": "10000"}
    text = subprocess.check_output([program, command, "--help"], text=True, env=unwrapped)
    flags = FLAG_LINE.findall(text.split("\nTables,")[0])

    items: list[str] = []
    repeated: dict[str, list[str]] = {}
    for flag, value, meaning in flags:
        name = flag.strip("<[]>")
        first = described_under.setdefault((flag, meaning), command)
        if first == command:
            usage = f"{name} {value}" if value else name
            items.append(f"- `{usage}`: {escaped(meaning)}")
        else:
            repeated.setdefault(first, []).append(f"`{name}`")
    items += [f"- As for [`{first}`](#{first}): {', '.join(names)}" for first, names in repeated.items()]
    return f"\n## {command}\n\n{escaped(text.splitlines()[0])}.\n\n" + "\n".join(items) + "\n"


def flags_page(program: Path) -> str:
    # Most shared flags are those of `run`.
    names = sorted(command_names(program), key=lambda name: name != "run")
    described_under: dict[tuple[str, str], str] = {}
    return FLAGS_OPENING + "".join(flags_section(program, name, described_under) for name in names)


def redraw(program: Path, page: str, pictures: dict[str, str]) -> None:
    """Runs the commands that stand above the page's last picture, as its reader would."""
    text = (ROOT / "docs/guide" / page).read_text()
    above = text[: text.rindex("../pictures/")]
    environment = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "data").symlink_to(ROOT / "data")
        save_sweep_files(above, folder)
        for line in commands("".join(snippets(above, "sh"))):
            print(f"$ {line}", flush=True)
            subprocess.run(["bash", "-c", line], cwd=folder, env=environment, check=True)
        for picture, file in pictures.items():
            shutil.copyfile(folder / file, ROOT / "docs/pictures" / picture)


def main(program: Path) -> None:
    FLAGS_PAGE.write_text(flags_page(program))
    for page, pictures in PICTURES.items():
        redraw(program, page, pictures)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
