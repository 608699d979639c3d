"""Each command as users call it, through the program and through Python, at two sizes, beside a peer or a floor."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from command_jobs import JOBS, Call, Job
from timing import ROOT, Timer, in_turns, peer_environment, sindex

GROWTH = 10
# A quick job is timed this often, since a busy moment of the machine would be most of its time.
ROUNDS = 3
QUICK_SECONDS = 1


def through_program(call: Call) -> float:
    """A fit may fail, but no command may be refused."""
    command = sindex.command(*call.command.split(), *call.files, **call.settings)
    began = time.perf_counter()
    ended = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    if ended.returncode not in (0, 1):
        raise RuntimeError(ended.stderr)
    return time.perf_counter() - began


def through_script(script: str, name: str, call: Call) -> float:
    command = [sys.executable, str(ROOT / "benches" / script), name, json.dumps([call.files, call.settings])]
    return float(subprocess.check_output(command, env=peer_environment()))


def into_new_folder(call: Call, folder: Path) -> Call:
    """So that no route finds the work of another."""
    if "out" not in call.settings:
        return call
    out = Path(tempfile.mkdtemp(dir=folder), call.settings["out"])
    return call._replace(settings=call.settings | {"out": str(out)})


def seconds(job: Job, scale: int) -> list[float]:
    """Of the program, of Python and of the peer."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        call = job.call(scale, folder)
        timers: list[Timer] = [
            lambda: through_program(into_new_folder(call, folder)),
            lambda: through_script("python_route.py", call.command, into_new_folder(call, folder)),
            lambda: through_script("command_peers.py", job.peer, into_new_folder(call, folder)),
        ]
        first = in_turns(timers, 1)
        return in_turns(timers, ROUNDS) if max(first) < QUICK_SECONDS else first


def rows(words: str) -> Iterator[str]:
    yield "| Command | What grows | Program | Python | Peer | Ratio |\n|---|---|---|---|---|---|"
    for job in filter(lambda job: words in job.name, JOBS):
        small, large = seconds(job, 1), seconds(job, GROWTH)
        times = [f"{at_small:.2g}, {at_large:.2g}" for at_small, at_large in zip(small, large, strict=True)]
        ratios = ", ".join(f"{peer / max(program, python):.1f}" for program, python, peer in (small, large))
        yield f"| `{job.name}` | {job.grows} | {' | '.join(times)} | {ratios} |"


def table(words: str = "") -> None:
    """Of the commands that have these `words`. A ratio is the peer's time over that of our slower route."""
    for row in rows(words):
        print(row, flush=True)
