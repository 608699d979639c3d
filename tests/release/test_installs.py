"""Each way of installing the last commit, in a clean folder, up to a figure. `cargo xtask installs` runs these."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
URL = ROOT.as_uri()
# Only compiled dependencies are shared between the installs.
TARGET = ROOT / "target/installs"
PNG = b"\x89PNG"


def run(*words, cwd):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYO3_", "PYTHONPATH"))}
    environment["CARGO_TARGET_DIR"] = str(TARGET)
    return subprocess.check_output(list(map(str, words)), cwd=cwd, env=environment, text=True)


def assert_makes_a_figure(program, folder):
    run(program, "reproduce", "fig2a", "--quick", "--out", "figures", cwd=folder)
    assert (folder / "figures/fig2a.png").read_bytes().startswith(PNG)


@pytest.fixture(autouse=True)
def forget_own_crates():
    """Cargo goes by file times, which archives set to a fixed old date."""
    for fingerprint in TARGET.glob("release/.fingerprint/sindex*"):
        shutil.rmtree(fingerprint)


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", "--quiet", URL, "clone", cwd=tmp_path)
    return tmp_path / "clone"


def test_cargo_install_from_git(tmp_path):
    run("cargo", "install", "--locked", "--git", URL, "sindex", "--root", "root", cwd=tmp_path)
    assert_makes_a_figure(tmp_path / "root/bin/sindex", tmp_path)


def test_cargo_install_from_packages(tmp_path, clone):
    shutil.rmtree(TARGET / "package", ignore_errors=True)
    TARGET.mkdir(parents=True, exist_ok=True)
    (clone / "target").symlink_to(TARGET)
    recipe = re.search(r"```sh\n(cargo package.*?)\n```", (ROOT / "docs/guide/installing.md").read_text(), re.DOTALL)[1]
    run("bash", "-ec", f"export TMPDIR='{tmp_path}'; {recipe} --root '{tmp_path}/root'", cwd=clone)
    assert_makes_a_figure(tmp_path / "root/bin/sindex", tmp_path)


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_pip_install(tmp_path, clone, source):
    requirement = f"git+{URL}"
    if source != "git":
        verb = ["sdist"] if source == "sdist" else ["build", "--release"]
        run(sys.executable, "-m", "maturin", *verb, "--out", tmp_path / "dist", cwd=clone)
        (requirement,) = (tmp_path / "dist").iterdir()
        assert source == "sdist" or "-abi3-" in requirement.name
    shutil.rmtree(clone)
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    python = tmp_path / "venv/bin/python"
    run(python, "-m", "pip", "install", "--quiet", requirement, cwd=tmp_path)
    installed = re.findall(r"^\w+", run(python, "-m", "pip", "freeze", cwd=tmp_path), re.MULTILINE)
    assert installed == ["cloudpickle", "numpy", "sindex"]
    run(python, "-c", "import sindex; sindex.run(d=32).plot().save('run.png')", cwd=tmp_path)
    assert (tmp_path / "run.png").read_bytes().startswith(PNG)
    assert {"py.typed", "_native.pyi"} <= {file.name for file in tmp_path.glob("venv/lib/*/site-packages/sindex/*")}
    assert_makes_a_figure(tmp_path / "venv/bin/sindex", tmp_path)


@pytest.mark.parametrize(
    "example, arguments, expected",
    [("theory-only", "", "<polyline"), ("own-link", "run --link bump:8 --d 16 --eta 0.1 --rule clipped", "converged")],
)
def test_an_outside_crate(tmp_path, example, arguments, expected):
    crate = shutil.copytree(ROOT / "examples" / example, tmp_path / example)
    manifest = crate / "Cargo.toml"
    manifest.write_text(re.sub(r'path = "[^"]*"', f'git = "{URL}"', manifest.read_text()))
    assert expected in run("cargo", "run", "--quiet", "--release", "--", *arguments.split(), cwd=crate)
