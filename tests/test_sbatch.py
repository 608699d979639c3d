"""What is asked of Slurm's programs, seen through stand-ins that queue nothing."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM

SUBMIT = "sweep grid.toml --out out --slurm 5"
# Each stand-in logs its call, and then does what the test has put into the variable of its name.
STAND_IN = """#!/bin/sh
call=$(($(cat calls.txt | wc -l) + 1))
echo "{name} $*" >> calls.txt
cat > "script-$call"
env > "environment-$call"
eval "$DO_{name}"
"""


@pytest.fixture(autouse=True)
def stand_ins(sindex, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("SBATCH_", "SLURM_"))]:
        monkeypatch.delenv(name)
    for name in ("sbatch", "scontrol", "scancel"):
        Path(name).write_text(STAND_IN.format(name=name))
        Path(name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("DO_sbatch", "echo $((100 + call))")
    Path("calls.txt").touch()
    Path("grid.toml").write_text("d = [4, 5, 6, 7, 8]\nsteps = 5\n")


def calls(name):
    """The arguments of each call, without those that every job has."""
    lines = [line.split() for line in Path("calls.txt").read_text().splitlines()]
    usual = ("--parsable", "--job-name=sindex", f"--output={Path.cwd()}")
    return [" ".join(word for word in rest if not word.startswith(usual)) for first, *rest in lines if first == name]


@pytest.mark.parametrize(
    "spellings, array, merge",
    [
        (["-Q", "--quiet", "--qu"], "--array=0-4", "--dependency=afterany:102"),
        (
            ["--array=%2", "--array 0-4%2", "--ar=1-5%2", "-a%2", "-a 0-4%2", "-Qa%2", "-a%9 -a%2"],
            "--array=0-4%2",
            "--dependency=afterany:102",
        ),
        (["-H", "--hold", "--ho"], "--hold --array=0-4", "--dependency=afterany:102"),
        (
            ["-d afterok:7", "-dafterok:7", "--dep afterok:7", "--dependency=afterok:7"],
            "--dependency=afterok:7 --array=0-4",
            "--dependency=afterany:102",
        ),
        # Values that only look like options, and an option of some other Slurm.
        (
            ["-vJ -W --comment -Q -kW --novel 3"],
            "-v -J -W --comment=-Q -kW --novel=3 --array=0-4",
            "-v -J -W --comment=-Q -kW --novel=3 --dependency=afterany:102",
        ),
    ],
)
def test_each_spelling_reaches_the_job_that_it_is_meant_for(sindex, spellings, array, merge):
    for spelling in spellings:
        Path("calls.txt").write_text("")
        sindex(f"{SUBMIT} -- {spelling}")
        assert calls("sbatch") == [array, merge], spelling


def test_options_that_would_submit_other_work_are_refused_before_anything_is_done(sindex):
    refused = "--test-only,--te,--help,--he,-h,-vh,--usage,-V,--vers,--wrap=true,--wr true,job.sh,-n1 : -n2,--,-"
    refused += ",--array=0-2,-a 0-9%2,--array=%x,--comment,-J,--export-file=3,--nice 5"
    for options in refused.split(","):
        assert "for sbatch, `" in sindex(f"{SUBMIT} -- {options}", status=2), options
    assert not Path("calls.txt").read_text() and not Path("out").exists()


def test_variables_count_as_their_options(sindex, monkeypatch):
    monkeypatch.setenv("SBATCH_ARRAY_INX", "0-99")
    assert "SBATCH_ARRAY_INX=0-99" in sindex(SUBMIT, status=2)

    given = {"SBATCH_ARRAY_INX": "%3", "SBATCH_WAIT": "0", "SBATCH_CLUSTERS": "east", "SLURM_CPUS_PER_TASK": "8"}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    sindex(SUBMIT)
    assert calls("sbatch") == ["--clusters=east --array=0-4%3", "--clusters=east --dependency=afterany:102"]
    for environment in ("environment-2", "environment-3"):
        assert [name for name in given if f"{name}=" in Path(environment).read_text()] == ["SBATCH_CLUSTERS"]


@pytest.mark.parametrize("spelling", ["-M east,west", "--clusters=east,west", "--cluster east,west"])
def test_all_jobs_go_to_the_cluster_that_took_the_first(sindex, monkeypatch, spelling):
    monkeypatch.setenv("DO_sbatch", 'echo Welcome; echo "$((100 + call));west"; echo Goodbye')
    submission = sindex(f"{SUBMIT} -- {spelling}")
    assert (submission["array_job"], submission["cluster"]) == ("103", "west")
    assert calls("scontrol") == ["--clusters=east show config", "--clusters=west show config"]
    assert calls("sbatch") == ["--clusters=east,west --array=0-4", "--clusters=west --dependency=afterany:103"]


@pytest.mark.parametrize("limit", ["MaxArraySize    = 2", "SchedulerParameters = defer,max_array_tasks=2"])
def test_shards_past_the_array_size_go_into_further_arrays(sindex, monkeypatch, limit):
    monkeypatch.setenv("DO_scontrol", f"echo '{limit}'")
    sindex("sweep grid.toml --out out --shard 2/5")
    assert sindex(f"{SUBMIT} -- --array=%1 -d afterok:7")["array_jobs"] == ["102", "103", "104"]
    assert calls("sbatch") == [
        "--dependency=afterok:7 --array=0-1%1",
        "--dependency=afterok:7,afterany:102 --array=1%1",
        "--dependency=afterok:7,afterany:103 --array=0%1",
        "--dependency=afterany:102:103:104",
    ]

    for call, task in [(2, 0), (2, 1), (3, 1), (4, 0)]:
        subprocess.run(["sh", f"script-{call}"], env={"SLURM_ARRAY_TASK_ID": str(task)}, check=True)
    assert sindex("sweep grid.toml --out out --status")["complete"]


@pytest.mark.parametrize("limit", ["MaxArraySize = 0", "MaxJobCount = 5"])
def test_a_cluster_without_room_is_not_tried(sindex, monkeypatch, limit):
    monkeypatch.setenv("DO_scontrol", f"echo '{limit}'")
    assert limit.split()[0] in sindex(SUBMIT, status=2)
    assert not calls("sbatch")


def test_a_refusal_leaves_nothing_queued_or_says_what_is(sindex, monkeypatch):
    monkeypatch.setenv("DO_sbatch", 'case "$*" in *merge*) echo over the limit >&2; exit 1;; esac; echo "7;west"')
    message = sindex(SUBMIT, status=1)
    assert "over the limit" in message and "scancel" not in message
    assert calls("scancel") == ["--clusters=west 7"]

    monkeypatch.setenv("DO_scancel", "exit 1")
    assert "scancel --clusters=west 7" in sindex(SUBMIT, status=1)

    monkeypatch.setenv("DO_sbatch", "echo Thank you")
    message = sindex(SUBMIT, status=1)
    assert "squeue" in message and "Thank you" in message and "refused" not in message


@pytest.mark.parametrize("spelling, variables", [("-W", {}), ("--wait", {}), ("-v", {"SBATCH_WAIT": "1"})])
def test_waiting_is_for_the_last_job_and_fails_if_work_is_left(sindex, monkeypatch, spelling, variables):
    def submit():
        words = f"--json {SUBMIT} -- {spelling}".split()
        done = subprocess.run([PROGRAM, *words], capture_output=True, env=os.environ | variables)
        return done.returncode, json.loads(done.stdout)["shards"]

    assert submit() == (1, [0, 1, 2, 3, 4])
    assert ["--wait" in call for call in calls("sbatch")] == [False, True]

    sindex("sweep grid.toml --out out")
    assert submit() == (0, [])
    monkeypatch.setenv("DO_sbatch", "echo 7; exit 1")
    assert submit() == (1, []) and not calls("scancel")
