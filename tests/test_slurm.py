"""Sweeps on a real one-node Slurm, which the test starts on loopback in a private folder."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from conftest import PROGRAM

SEARCH_PATH = os.environ["PATH"] + os.pathsep + "/usr/sbin"
TOOLS = {name: shutil.which(name, path=SEARCH_PATH) for name in ("munged", "slurmctld", "slurmd", "sbatch")}
if not all(TOOLS.values()) and not os.environ.get("SINDEX_REQUIRE_SLURM"):
    pytest.skip("Slurm is absent; install slurmctld, slurmd, slurm-client and munge", allow_module_level=True)


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, ask("squeue")
        time.sleep(0.05)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def cluster(monkeypatch):
    # A short path, because a socket's is limited to 107 bytes.
    with tempfile.TemporaryDirectory() as name:
        home, host, user = Path(name), socket.gethostname().split(".")[0], getpass.getuser()
        (home / "key").touch(0o600)
        (home / "key").write_bytes(os.urandom(256))
        settings = {
            "ClusterName": "sindex",
            "SlurmctldHost": f"{host}(127.0.0.1)",
            "SlurmctldPort": free_port(),
            "SlurmdPort": free_port(),
            "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
            "SlurmUser": user,
            "SlurmdUser": user,
            "AuthInfo": f"socket={home}/munge",
            "StateSaveLocation": tempfile.mkdtemp(dir=home),
            "SlurmdSpoolDir": tempfile.mkdtemp(dir=home),
            "SlurmctldPidFile": home / "controller.pid",
            "SlurmdPidFile": home / "node.pid",
            "SlurmdParameters": "config_overrides",
            "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
            "ProctrackType": "proctrack/linuxproc",
            "MaxArraySize": 3,
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU",
            "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=2",
            "PartitionName": "lab Nodes=ALL State=UP",
        }
        (home / "slurm.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        monkeypatch.setenv("SLURM_CONF", str(home / "slurm.conf"))
        files = {"key-file": "key", "socket": "munge", "pid-file": "munge.pid", "seed-file": "seed"}
        daemons = [
            subprocess.Popen([TOOLS["munged"], "-Ff", *(f"--{flag}={home / file}" for flag, file in files.items())])
        ]
        try:
            wait_until((home / "munge").exists)
            daemons += [subprocess.Popen([TOOLS[daemon], "-D"]) for daemon in ("slurmctld", "slurmd")]
            wait_until(lambda: ask("sinfo", "--noheader", "--format=%t") == "idle", 60)
            yield
            ask("scancel", "--partition=lab")
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait(30)


def test_a_cancelled_task_is_resumed_and_the_table_is_that_of_one_machine(sindex, cluster):
    Path("grid.toml").write_text(
        'loss = "correlation"\nd = 96\ndelta = [2, 3]\nsteps = 4000\ntrials = 480\nblock = 8\n'
    )
    folder = Path('it\'s a "sweep" $(touch oops) 50%j')
    submit = "sweep grid.toml --slurm 3 --partition lab --time 10 --out"
    assert "--shard" in sindex(submit, folder, "--dry-run")["script"] and not folder.exists()

    job = sindex(submit, folder)["array_job"]
    # The third task starts last, so once a third log has a line that task is under way.
    wait_until(lambda: sum(part.stat().st_size > 0 for part in folder.glob("parts/*")) == 3)
    ask("scancel", f"{job}_2")
    wait_until(lambda: not ask("squeue", "--noheader"))
    status = sindex("sweep grid.toml --status --out", folder)
    assert 640 < status["done"] < 960
    assert len((folder / "results.csv").read_text().splitlines()) == status["done"] + 1

    assert sindex(submit, folder)["shards"] == [2]
    wait_until(lambda: not ask("squeue", "--noheader"))
    assert sum(part.read_bytes().count(b"\n") for part in folder.glob("parts/*")) == 960
    sindex("sweep grid.toml --out alone")
    assert (folder / "results.csv").read_bytes() == Path("alone/results.csv").read_bytes()
    assert (folder / "slurm" / f"{job}_0.out").exists() and not Path("oops").exists()
    assert "partition" in sindex("sweep grid.toml --slurm 3 --partition absent --out other", status=1)


def test_the_jobs_of_a_program_with_its_own_names_call_that_program(own_link, cluster):
    Path("grid.toml").write_text('link = "bump:8"\nrule = "clipped"\nd = [8, 16]\neta = 0.1\nsteps = 100\ntrials = 2\n')
    own_link("sweep grid.toml --slurm 2 --partition lab --time 10 --out shared")
    wait_until(lambda: not ask("squeue", "--noheader"))
    own_link("sweep grid.toml --out alone")
    assert Path("shared/results.csv").read_bytes() == Path("alone/results.csv").read_bytes()


def test_searches_are_shared_out_too(sindex, cluster):
    Path("grid.toml").write_text(
        'loss = "correlation"\nsteps = 20\nd = [8, 16]\nfind = "n"\nn = [8, 200]\nwithin = 9\n'
    )
    sindex("sweep grid.toml --slurm 2 --partition lab --time 10 --out shared")
    wait_until(lambda: not ask("squeue", "--noheader"))
    sindex("sweep grid.toml --out alone")
    assert Path("shared/thresholds.csv").read_bytes() == Path("alone/thresholds.csv").read_bytes()


def test_more_shards_than_an_array_holds_run_on_every_cpu_of_their_node(sindex, cluster):
    Path("grid.toml").write_text("d = [4, 5, 6, 7]\nsteps = 5\n")
    # Jobs start this in place of Python, and it notes their arguments.
    Path("python").write_text(f'#!/bin/sh\nshift 3\necho "$@" >> {Path.cwd()}/calls.txt\nexec {PROGRAM} "$@"\n')
    Path("python").chmod(0o755)
    for shard in (0, 1):
        sindex(f"sweep grid.toml --out out --shard {shard}/4")

    submission = sindex("sweep grid.toml --out out --slurm 4 --python python -- -Qp lab --exclusive --array=0-3%1")
    wait_until(lambda: not ask("squeue", "--noheader"))
    assert len(submission["array_jobs"]) == 2 and sindex("sweep grid.toml --out out --status")["complete"]
    calls = [call.partition("--threads ")[2] for call in Path("calls.txt").read_text().splitlines()]
    assert calls == ["2 --shard 2/4", "2 --shard 3/4", "2 --merge"]
