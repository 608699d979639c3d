"""Records what a build of the program prints and writes, so that two builds can be compared byte for byte.

    python tests/release/record.py OLD_PROGRAM old && python tests/release/record.py NEW_PROGRAM new && diff -r old new

Groups after the folder record only those. Bytes agree on one kind of processor only, so no record is kept in git.
"""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import scipy.io

ROOT = Path(__file__).resolve().parents[2]

RUNS = [
    "--d 32 --trials 3 --eta 1/M^2",
    "--d 32 --eta 1/M^2 --out {out}",
    "--d 48 --trials 20 --engine plain --steps 60 --out {out}",
    "--d 48 --trials 20 --engine batched --steps 60 --precision f32 --out {out}",
    "--d 300 --trials 3 --steps 40 --block 2 --seed 7",
    "--d 512 --trials 2 --out {out}",
    "--d 512 --precision f32 --stop-overlap 0.9",
    "--d 40 --engine subspace --loss correlation --link smooth:8 --eta 0.01 --steps 300 --out {out}",
    "--d 300 --engine subspace --eta 0.05 --steps 700 --stop never --delta 3",
    "--d 256 --link quadratic --loss correlation --trials 3 --out {out}",
    "--d 64 --link quadratic --loss correlation --engine krylov --geometry euclidean --eta 0.001 --steps 50",
    "--d 64 --link quadratic --loss correlation --engine krylov --trials 20 --delta 1 --steps 400",
    "--d 64 --loss correlation --delta 6 --trials 4 --stop settled",
    "--d 5000 --loss correlation --delta 6 --steps 30 --precision f32 --out {out}",
    "--d 5000 --steps 2000 --trials 2",
    "--d 5000 --link quadratic --loss correlation --steps 60 --delta 4",
    "--d 200 --design lazy --memory 0.001 --steps 100",
    "--d 600 --design lazy --memory 0.0008 --engine subspace",
    "--d 600 --design lazy --memory 0.0008 --engine krylov --link quadratic --loss correlation",
    "--d 200 --design lazy --memory 0.001 --method flow --link smooth:8",
    "--d 64 --method sgd --trials 20 --delta 40 --out {out}",
    "--d 64 --method sgd --loss correlation --trials 5 --batch 3 --noise 0.2 --init overlap:0.3 --stop-overlap 0.5",
    "--d 64 --method sgd --link relu --eta 4.5/d --trials 8",
    "--d 64 --method sgd --eta 0.25/d --delta 20 --trials 40",
    "--d 64 --method sgd --eta 3/d --init-radius 4 --trials 8 --stop settled",
    "--d 1 --method sgd --n 50",
    "--d 100000000 --n 3000 --method sgd --trials 2",
    "--d 32 --method sgd --passes 3 --batch 7 --trials 3 --out {out}",
    "--d 32 --method sgd --engine plain --loss amplitude --link quadratic --init spectral",
    "--d 32 --method sgd --design stored --link 'min(z^2, 8)'",
    "--d 24 --method flow --link smooth:8 --trials 2 --out {out}",
    "--d 24 --method flow --loss correlation --steps 600",
    "--d 24 --method flow --link quadratic --loss correlation --geometry euclidean --precision f32",
    "--d 40 --link quadratic --loss amplitude --init optimal-spectral --delta 4 --noise 0.1",
    "--d 40 --link tanh --init spectral --eta 0.5 --steps 200",
    "--d 40 --link hermite:3 --student tanh --init overlap_sq:0.5 --eta 0.01 --steps 50",
    "--d 40 --link abs --eta 0.3 --trials 40",
    "--d 16 --link quadratic --eta 100",
    "--d 16 --eta 0.01 --init-radius 1000 --steps 50",
    "--d 16 --link z^4",
    "--d 16 --steps 0 --record-every 1",
    "--data in/problem.npz --eta 0.01 --init-radius d^-15 --out {out}",
    "--data in/start.npz --eta 0.01 --trials 2 --precision f32",
    "--data in/table.csv --link quadratic --eta 0.01 --steps 100 --out {out}",
    "--data in/x.npy --labels in/y.npy --method sgd --steps 5",
    "--data in/problem.mat --method sgd",
]
REFUSED_RUNS = [
    *(f"--engine {engine} --method flow" for engine in "batched krylov subspace chain fast".split()),
    *(f"--{key} -1" for key in "d n delta eta steps noise trials seed block memory init-radius success".split()),
    *(f"--{key} wrong" for key in "link student loss method geometry init stop design precision".split()),
    *("--engine krylov", "--design fresh", "--design lazy --method sgd", "--time 3", "--batch 2", "--passes 2"),
    *("--method flow --eta 1", "--n 5 --delta 2", "--d 2.5", "--stop-overlap 2", "--labels in/y.npy", "--init file"),
    *("--loss amplitude --link tanh", "--delta 1e20", "--eta 1/0", "--link abs --eta 1/M", "--data absent.csv"),
    *(f"--method sgd --engine chain {more}" for more in ["--design stored", "--init spectral", "--data in/table.csv"]),
    *(f"--data in/table.csv {more}" for more in ["--d 3", "--noise 1", "--stop-overlap 0.5", "--design lazy"]),
    "--data in/table.csv --init overlap:0.5",
]
SPECTRA = [
    "--d 64 --delta 4 --trials 3",
    "--d 48 --all --out {out}",
    "--d 5000 --delta 4 --tolerance 1e-4",
    "--d 32 --link smooth:8 --loss correlation --steps 20 --along 5 --trials 2 --out {out}",
    *(f"--d 32 --steps 200 --eta 0.02 --matrix {matrix}" for matrix in "a-theta b_theta hessian gram wrong".split()),
    "--d 32 --loss correlation --steps 30 --matrix hessian --all",
    "--d 512 --matrix gram --steps 1500",
    "--d 16 --method sgd --matrix hessian",
    "--d 16 --method flow --link smooth:8 --time 1 --along 10",
    "--d 16 --method sgd --design auto",
    "--d 16 --design lazy --all",
    "--data in/table.csv --tolerance 2",
    "--data in/table.csv",
]
TABLES = "link constants bbp density threshold best-truncation optimal-spectral population descent phases amp".split()
THEORY = [
    *TABLES,
    *(f"{table} --link quadratic,smooth:4,tanh" for table in ["link", "constants", "bbp", "threshold", "population"]),
    *(f"{table} --noise 0.1,0.5" for table in ["constants", "bbp", "optimal-spectral", "population", "threshold"]),
    "bbp --link quadratic --d 256,1024 --delta 1:4:1",
    "bbp --d 100 --noise 1",
    "best_truncation --link smooth,hard",
    "best-truncation --link abs",
    "descent --student smooth:8 --steps 5 --eta 1/M^2",
    "descent --steps 1e9",
    "phases --link abs",
    "phases --d 400,800 --init-radius d^-15",
    "amp --link abs --delta 0.5,1.2",
    "link --d 3",
    "link --z 1:0:1",
    "constants --noise -1",
    "nothing",
]
FIT_FILES = "table.csv titled.csv tabs.tsv problem.npz problem.mat joined.npy single.npz".split()
FITS = [
    *(f"in/{file} --link hard:8" for file in FIT_FILES),
    *(f"in/exact.npz --solver {solver}" for solver in "auto gd spectral optimal-spectral amplitude-flow".split()),
    *(f"in/noisy.npz --solver {solver}" for solver in "auto gd spectral optimal-spectral amplitude-flow".split()),
    *(f"in/{name}.npz --out {{out}}" for name in "exact noisy scarce wide unrelated counts dependent tiny".split()),
    *(f"in/{name}.npz --seed 5 --restarts 3" for name in "correlated binary gains".split()),
    *(f"in/{name}.npz --link {name}" for name in "abs tanh relu smooth:4 hermite:3 z".split()),
    "in/x.npy in/y.npy --link hard:auto",
    "in/background.npz --offset --link hard:auto --out {out}",
    "in/background.npz",
    "in/noisy.npz --offset",
    "in/table.csv --target y --link hard:8 --predict in/new.csv --out {out}",
    "in/table.csv --target nothing",
    "in/table.csv --link cubic",
    "in/table.csv --link tanh --solver gd",
    "in/holed.csv",
    "in/grid.toml",
    "in/intensities.csv --out {out}",
]
SWEEP_FILES = {
    "grid": "loss = 'correlation'\nlink = 'quadratic'\nd = [16, 32, 64]\ndelta = [1, 2, 4, 8, 16]\ntrials = 6\n"
    "steps = 100\n[quick]\ntrials = 2",
    "heat": "d = 16\ndelta = [2, 3, 4, 5, 6, 7, 8, 9]\neta = [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.3]\n"
    "steps = 100\ntrials = 2",
    "paths": "link = ['hard:4', 'hard:8']\nd = [16, 32]\neta = 0.02\nsteps = 400\nrecord_every = 20\ntrials = 3",
    "series": "loss = 'correlation'\nd = [16, 32]\ndelta = [4, 8]\ntrials = 18\nsteps = 50\nstop_overlap = 0.5\n"
    "[[series]]\nlabel = 'full'\n[[series]]\nlabel = '=one pass'\nmethod = 'sgd'\neta = ['0.1/d', '0.3/d']\n"
    "best_of = 'eta'",
    "engines": "d = [600]\nlink = 'quadratic'\nloss = 'correlation'\nsteps = 30\ndelta = 3\ntrials = 2\n"
    "engine = ['auto', 'plain', 'krylov', 'subspace']\ndesign = ['auto', 'lazy']",
    "file": "data = 'problem.npz'\neta = [0.01, 0.02]\nsteps = 50\ntrials = 2",
}
BAD_SWEEP_FILES = {
    "unknown": "detla = [1]",
    "empty": "",
    "twice": "d = 4\nD = 5",
    "value": "d = [8, 0]",
    "list": "d = []",
    "nested": "d = [[1]]",
    "unlabelled": "[[series]]\nd = 4",
    "luck": "seed = [1, 2]\nbest_of = 'seed'",
    "nothing": "d = 4\nbest_of = 'eta'",
    "idle": "d = 4\ntime = 3",
    "scale": "d = 4\n[full]\nsteps = true",
}
SWEEPS = [
    *(f"sweep in/{name}.toml --out {name}" for name in SWEEP_FILES),
    *(f"sweep in/{name}.toml --dry-run --threads 2" for name in [*SWEEP_FILES, *BAD_SWEEP_FILES]),
    *(f"sweep in/series.toml --out shards {how}" for how in ["--shard 1/3", "--status", "--merge", "--dry-run", ""]),
    "sweep in/grid.toml --out resumed --quick",
    "sweep in/grid.toml --out resumed",
    "sweep in/heat.toml --out resumed",
    "sweep in/grid.toml --out cluster --slurm 4 --partition lab --time 1:00 --dry-run -- --mem=1G",
    *(f"plot {name}" for name in SWEEP_FILES),
    "plot grid --x d --y success --group delta --out a.pdf",
    "plot grid --threshold overlap_sq=0.25 --out b.svg",
    "plot grid --x delta --y d --out c.svg",
    "plot paths --x step --y norm --out d.svg",
    "plot paths --x link --y steps --out e.svg",
    "plot grid --x nothing",
    "plot grid --format gif",
    "plot absent",
    "sweep in/stored/sweep.toml --out in/stored/sweep",
]
GROUPS = {
    "run": [f"run {words}" for words in RUNS + REFUSED_RUNS] + ["sample --d 8 --noise 0.1 --out {out}/sample.npz"],
    "spectrum": [f"spectrum {words}" for words in SPECTRA],
    "theory": [f"theory {words}" for words in THEORY],
    "fit": [f"fit {words}" for words in FITS],
    "sweep": SWEEPS,
    "check": ["check --list", "check --quick", "check --quick --link smooth:4 --d 16 --seed 1", "check --claim no"],
    "reproduce": [
        "reproduce all --dry-run --threads 2",
        "reproduce separation --full --slurm 3 --dry-run",
        "reproduce fig2a --quick --shard 0/2 --out shard",
        "reproduce all --quick --out all",
        "reproduce all --quick --status --out all",
        "reproduce nothing",
    ],
}


def problems() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """X and y of each kind that takes another way through a fit."""
    rng = np.random.default_rng(0)
    x, theta, noise = rng.normal(size=(240, 24)), rng.normal(size=24) / 5, rng.normal(size=240)
    z = x @ theta
    designs = {
        "exact": x,
        "scarce": x[:32],
        "wide": x[:16],
        "tiny": x[:7, :3],
        "dependent": np.column_stack([x[:, 1:], x[:, 1] + x[:, 2]]),
        "correlated": np.cumsum(x, axis=1),
        "binary": (x > 0).astype(float),
        "gains": x * np.exp(noise)[:, None],
    }
    labels = {
        "noisy": z**2 + 0.1 * noise,
        "unrelated": noise**2,
        "counts": rng.poisson(50 * z**2).astype(float),
        "background": np.minimum(z**2, 2) + 3,
        "abs": abs(z) + 0.05 * noise,
        "tanh": np.tanh(z),
        "relu": np.maximum(z, 0),
        "smooth:4": np.minimum(z**2, 5),
        "hermite:3": z**3 - 3 * z,
        "z": z + noise,
    }
    squares = {name: (rows, (rows @ theta[: rows.shape[1]]) ** 2) for name, rows in designs.items()}
    return squares | {name: (x, y) for name, y in labels.items()}


def write_inputs(folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, (x, y) in problems().items():
        np.savez(folder / f"{name}.npz", X=x, y=y)
    for name, text in (SWEEP_FILES | BAD_SWEEP_FILES).items():
        (folder / f"{name}.toml").write_text(text)
    shutil.copy(ROOT / "data/examples/intensities.csv", folder)
    shutil.copytree(ROOT / "tests/formats/1", folder / "stored")

    x, teacher = np.random.default_rng(1).normal(size=(60, 4)), np.array([0.5, -0.5, 0.5, 0.5])
    y = np.minimum((x @ teacher) ** 2, 8)
    joined = np.column_stack([x, y])
    np.savez(folder / "problem.npz", X=x, y=y, theta_star=teacher)
    np.savez_compressed(folder / "start.npz", X=np.asfortranarray(x), y=y, theta_star=teacher, theta0=x[0])
    np.savez(folder / "single.npz", A=x.astype(">f4"), b=y.astype("f2"))
    scipy.io.savemat(folder / "problem.mat", {"X": x, "y": y}, do_compression=True)
    for name, array in [("x", x), ("y", y), ("joined", joined)]:
        np.save(folder / f"{name}.npy", array)
    np.savetxt(folder / "table.csv", joined, delimiter=",", header="a,b,c,d,y", comments="")
    np.savetxt(folder / "tabs.tsv", joined, delimiter="\t")
    np.savetxt(folder / "new.csv", x[:3], delimiter=",", header="d,c,b,a", comments="")
    table = (folder / "table.csv").read_text()
    (folder / "titled.csv").write_text("A title\n\n" + table.replace(",", ";").replace(".", ","))
    (folder / "holed.csv").write_text(table + "1,2,NA,4,5\n")


def record(program: Path, folder: Path, commands: list[str]) -> None:
    write_inputs(folder / "in")
    with (folder / "printed.txt").open("w") as log:
        for index, command in enumerate(commands):
            for form in ([], ["--json"]):
                name, *words = shlex.split(command.format(out=f"out{index}"))
                done = subprocess.run([program, name, *form, *words], cwd=folder, capture_output=True, text=True)
                printed = (done.stdout + done.stderr).replace(str(program), "PROGRAM").replace(str(folder), "FOLDER")
                log.write(f"$ {command} {' '.join(form)}\n{printed}status {done.returncode}\n\n")

    # Each process names its part at random, and threads finish in any order.
    for parts in list(folder.rglob("parts")):
        lines = [line for part in parts.iterdir() for line in part.read_text().splitlines()]
        shutil.rmtree(parts)
        parts.with_suffix(".jsonl").write_text("\n".join(sorted(lines)))
    for records in list(folder.rglob(".sindex")):
        shutil.rmtree(records)
    # The entries of a PDF's dictionaries come in any order.
    for pdf in folder.rglob("*.pdf"):
        pdf.write_bytes(b"\n".join(sorted(pdf.read_bytes().split(b"\n"))))
    # Some of the inputs hold the time at which they were made.
    for file in [*folder.glob("in/*.npz"), *folder.glob("in/*.mat")]:
        file.unlink()


if __name__ == "__main__":
    program, folder, *groups = sys.argv[1:]
    for group in groups or GROUPS:
        shutil.rmtree(Path(folder, group), ignore_errors=True)
        record(Path(program).resolve(), Path(folder, group).resolve(), GROUPS[group])
