"""What a build of the program accepts, prints and stores, as one fact a line."""

import csv
import json
import re
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cases
import numpy as np

JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}
# Keys whose values are names that a script may look for.
NAMING_KEYS = (".claims[].id", ".stop", ".verdict")
FLAG_IN_HELP = re.compile(r"^  (?:(-\w), |    )(--[\w-]+)( <)?", re.MULTILINE)


@dataclass(frozen=True)
class Program:
    file: Path
    folder: Path

    def start(self, words: str) -> subprocess.CompletedProcess[str]:
        # The only sbatch that it can find is the folder's stand-in.
        command = [str(self.file), *shlex.split(words)]
        return subprocess.run(command, cwd=self.folder, env={"PATH": self.folder}, capture_output=True, text=True)

    def printed(self, words: str) -> str:
        done = self.start(words)
        assert done.returncode == 0, f"sindex {words}\n{done.stderr}"
        return done.stdout

    def accepts(self, words: str) -> bool:
        return self.start(words).returncode == 0


def flag_probes(program: Program, command: str) -> Iterator[str]:
    """The parser stops at `--help`, once it has accepted what stands before."""
    listed = FLAG_IN_HELP.findall(program.printed(f"{command} --help"))
    hidden = [("", flag, True) for flag in cases.HIDDEN_FLAGS.get(command, [])]
    for short, long, takes_value in listed + hidden:
        value = f"={cases.FLAG_VALUES.get(long, 1)}" if takes_value else ""
        yield from (f"{command} {flag}{value} --help".strip() for flag in (short, long) if flag)


def command_lines(program: Program) -> set[str]:
    """A line for each subcommand, flag and figure that the help lists. Each succeeds, and computes nothing."""
    listed = program.printed("--help").partition("Commands:\n")[2].partition("\n\n")[0]
    commands = [name for name in re.findall(r"^  (\w+)", listed, re.MULTILINE) if name != "help"]
    figures = program.printed("reproduce --help").partition("Any of")[2].partition("[default")[0]
    return {
        *(f"help {command}" for command in commands),
        *(probe for command in ["", *commands] for probe in flag_probes(program, command)),
        f"reproduce {' '.join(figures.replace(',', ' ').split())} --quick --dry-run",
    }


def json_facts(value: object, path: str = "") -> Iterator[str]:
    """Each key, and apart from it each type, so that a key that was null may come to have a value."""
    if value is not None:
        yield f"{path or '.'} is {JSON_TYPES[type(value)]}"
    if isinstance(value, str) and path.endswith(NAMING_KEYS):
        yield f"{path} may be {value}"
    if isinstance(value, list):
        for entry in value:
            yield from json_facts(entry, f"{path}[]")
    if isinstance(value, dict):
        for key, entry in value.items():
            yield f"{path}.{key} exists"
            yield from json_facts(entry, f"{path}.{key}")


def file_facts(file: Path) -> Iterator[str]:
    yield "is written"
    match file.suffix:
        case ".json":
            yield from json_facts(json.loads(file.read_bytes()))
        case ".jsonl":
            for line in file.read_bytes().splitlines():
                yield from json_facts(json.loads(line))
        case ".csv":
            with file.open(encoding="utf-8", newline="") as lines:
                yield from (f"has the column {name}" for name in next(csv.reader(lines)))
        case ".npy":
            yield f"has {np.load(file).ndim} axes"
        case ".npz":
            with np.load(file) as arrays:
                yield from (f"holds {name} with {array.ndim} axes" for name, array in arrays.items())


def folder_facts(folder: Path) -> Iterator[str]:
    for file in filter(Path.is_file, folder.rglob("*")):
        # What sindex records for itself is promised by tests/formats.
        if ".sindex" in file.parts:
            continue
        # The parts of a sweep are named at random.
        name = re.sub(r"[^/]+\.jsonl$", "*.jsonl", file.relative_to(folder).as_posix())
        yield from (f"{name} {fact}" for fact in file_facts(file))


def flags(settings: cases.Settings) -> str:
    return shlex.join(f"--{key.replace('_', '-')}={value}" for key, value in settings.items())


def series(label: str, settings: cases.Settings) -> str:
    keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    return f'[[series]]\nlabel = "{label}"\n{keys}'


def requests() -> dict[str, list[str]]:
    """Commands in the order in which they run, under the kind of output that they share."""
    small = flags(cases.SMALL)
    results = ["overlap_sq", "norm", "error_sq", "loss", "steps", "success"]
    return {
        "run": [f"run {flags(settings)}" for settings in cases.TRAININGS],
        "run, to its end": [f"run --d 8 --eta 1/M^2 {stop}" for stop in ["", "--stop-overlap 0.5", "--stop settled"]],
        "run, diverging": ["run --d 8 --link quadratic --eta 100"],
        "run --out": [f"run {small} --out out/run", f"run {flags(cases.TRAININGS[4])} --out out/flow"],
        "sample": [f"sample {flags(settings)} --out out/sample.npz" for settings in cases.SAMPLES],
        "spectrum": [f"spectrum {small} --matrix {matrix}" for matrix in cases.MATRICES],
        "spectrum --along --all": [f"spectrum {small} --along 1 --all --tolerance 1e-6 --out out/spectrum"],
        **{f"theory {table}": [f"theory {table} {flags(given)}"] for table, given in cases.THEORY.items()},
        "theory bbp --d": ["theory bbp --link quadratic --d 256 --delta 4"],
        "theory, several rows": ["theory link --z 1,2", "theory link --z 0:1:0.5"],
        "theory best_truncation": ["theory best_truncation --link smooth"],
        "check": ["check --quick --claim eq-b.2 --d 16 --delta 10 --seed 1 --link hard:8"],
        "check, with a margin and a fit": ["check --quick --claim lem-b.2,lem-d.13 --d 16"],
        "check --list": ["check --list"],
        "fit": [
            *(f"fit problem.npz --solver {solver}" for solver in cases.SOLVERS),
            "fit problem.npz --out out/exact-fit",
            "fit x.npy y.npy --restarts 2 --seed 1",
            "fit table.csv --target y",
            "fit saturated.npz --link hard:auto --offset --predict x.npy --out out/fit",
        ],
        "fit, failing": ["fit problem.npz --link z"],
        "sweep": [
            "sweep trainings.toml --out out/trainings",
            "sweep grid.toml --out out/grid --shard 0/2",
            "sweep grid.toml --out out/grid",
            "sweep grid.toml --out out/grid --merge",
        ],
        "sweep --dry-run": [f"sweep grid.toml --dry-run {scale}" for scale in ["", "--quick", "--full"]],
        "sweep --dry-run, every setting": ["sweep trainings.toml --dry-run"],
        "sweep --status": ["sweep grid.toml --out out/grid --status"],
        "sweep --slurm --dry-run": ["sweep grid.toml --out cluster --slurm 2 --partition a --time 1 --dry-run -- -Q"],
        "sweep --slurm": ["sweep grid.toml --out cluster --slurm 2"],
        # A job that waits in the queue during an upgrade starts the new program with these hidden flags.
        "sweep, as a job": ["sweep grid.toml --out out/grid --home . --python python --merge"],
        "plot": [
            *(f"plot out/grid --x delta --y {result} --group d --out out/plot.svg" for result in results),
            *(f"plot out/grid --x step --format {ending}" for ending in ["svg", "png", "pdf"]),
            "plot out/grid --x delta --y d --format svg",
            "plot out/grid --threshold overlap_sq=0.25 --format svg",
        ],
        "reproduce": ["reproduce spectral-threshold --quick --out out/report"],
        "reproduce --dry-run": ["reproduce fig2a --quick --dry-run"],
        "reproduce --status": ["reproduce fig2a --quick --status"],
        "reproduce --slurm --dry-run": ["reproduce fig2a --quick --slurm 2 --dry-run"],
        "completions": [f"completions {shell}" for shell in ["bash", "elvish", "fish", "powershell", "zsh", "Bash"]],
    }


def outputs(program: Program) -> set[str]:
    """The keys of what each command prints, and the keys and columns of the files that it writes."""
    cases.write_inputs(program.folder)
    trainings = "".join(series(f"case {index}", settings) for index, settings in enumerate(cases.TRAININGS))
    (program.folder / "trainings.toml").write_text(trainings)
    sbatch = program.folder / "sbatch"
    sbatch.write_text("#!/bin/sh\nwhile read -r line; do :; done\necho 1\n")
    sbatch.chmod(0o755)

    facts: set[str] = set()
    for kind, commands in requests().items():
        for command in commands:
            done = program.start(f"--json {command}")
            assert done.stdout, f"sindex {command}\n{done.stderr}"
            facts.add(f"{kind}: exits with {done.returncode}")
            facts.update(f"{kind}: {fact}" for fact in json_facts(json.loads(done.stdout)))
    return facts | {f"file {fact}" for fact in folder_facts(program.folder / "out")}


def figures(program: Program) -> set[str]:
    """The files of every figure, which take minutes to make."""
    program.printed("reproduce all --quick --out figures")
    return figure_facts(program.folder / "figures")


def figure_facts(folder: Path) -> set[str]:
    # The folders under sweeps/ are like those of any other sweep.
    return {fact for fact in folder_facts(folder) if not fact.startswith("sweeps/")}
