"""Under a limit on memory, work is refused with the limit's name and a size that fits, or it succeeds."""

import re
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these limits are Linux's")
MB = 10**6


def under(setup, words, wrapper=()):
    command = [*wrapper, "sh", "-c", f'{setup} && exec "$@"', "sh", PROGRAM, *words.split()]
    return subprocess.run(command, capture_output=True, text=True)


def free_bytes(done):
    assert done.returncode == 2, done.stderr
    return float(re.search(r"and ([\d.]+) GB is available", done.stderr)[1]) * 1e9


def ulimit(flag, free, words):
    """A limit that leaves this command about `free` bytes, whatever the build and the processor's caches take."""
    ample = 8000 * MB
    taken = ample - free_bytes(under(f"ulimit {flag} {ample // 1024}", words))
    return f"ulimit {flag} {int(taken + free) // 1024}"


@pytest.mark.parametrize("flag", ["-v", "-d"])
@pytest.mark.parametrize(
    "words",
    [
        "run --steps 2 --design stored --trials 4 --block 1 --threads 1",
        "run --steps 2 --design stored --init spectral --threads 1",
        "sample --out sample.npz --threads 1",
        "spectrum --delta 100 --design stored --all --tolerance 0.1 --threads 1",
    ],
)
def test_the_size_that_is_suggested_runs(sindex, flag, words):
    limit = ulimit(flag, 70 * MB, f"{words} --d 100000")
    refusal = under(limit, f"{words} --d 3000")
    assert refusal.returncode == 2 and f"`ulimit {flag}`" in refusal.stderr, refusal.stderr

    d = re.search(r"d = (\d+) would fit", refusal.stderr)[1]
    done = under(limit, f"{words} --d {d}")
    assert int(d) > 200 and done.returncode == 0, done.stderr


def test_every_other_command_is_refused_by_name_before_it_writes(sindex):
    Path("large.toml").write_text("d = [8, 9000]\ndesign = 'stored'\n")
    Path("wide.toml").write_text(f"d = {list(range(2, 402))}\nseed = {list(range(500))}\n")
    np.savez("small.npz", X=np.ones((9000, 2)), y=np.ones(9000))
    np.savez("wide.npz", X=np.ones((2, 9000)), y=np.ones(2))
    # Sparse on disk.
    np.lib.format.open_memmap("large.npy", "w+", float, (400_000, 1000))

    for words, remedy in [
        ("sweep large.toml --out out", "would fit"),
        ("sweep wide.toml --out out", "200000 cells"),
        ("check --d 4000", "would fit"),
        ("fit wide.npz", "columns would fit"),
        ("fit small.npz --restarts 60000", "fewer restarts"),
        ("fit large.npy", "numbers would fit"),
    ]:
        done = under("ulimit -v 2000000", f"{words} --threads 1")
        assert done.returncode == 2 and "`ulimit -v` (2.048 GB)" in done.stderr and remedy in done.stderr, done.stderr
    assert not Path("out").exists()
    assert "`ulimit -v`" in under("ulimit -v 2000000", "sweep large.toml --dry-run").stderr


def test_the_largest_picture_is_drawn_in_little_memory(sindex):
    done = under("ulimit -v 600000", "run --d 8 --steps 20 --size 30x30 --out poster --threads 1")
    assert done.returncode == 0, done.stderr
    # The header of a PNG has its width and height here.
    assert struct.unpack(">II", Path("poster/trajectory.png").read_bytes()[16:24]) == (9000, 9000)


def test_a_lazy_design_takes_only_the_memory_that_it_uses(sindex):
    done = under("ulimit -v 1000000", "run --d 20000 --design lazy --memory 50 --steps 5 --threads 1")
    assert done.returncode == 0, done.stderr


def test_a_lazy_trial_that_outgrows_its_estimate_ends_with_the_limit_s_name(sindex):
    # Such a trial usually arrives within 30 steps. With this much noise it never does.
    words = "run --design lazy --engine plain --loss correlation --eta 1 --noise 30 --stop-overlap 0.99 --threads 1"
    limit = ulimit("-v", 250 * MB, f"{words} --d 10000000")
    done = under(limit, f"{words} --d 10000")
    assert done.returncode == 2 and "`ulimit -v`" in done.stderr and "longer than expected" in done.stderr, done.stderr


def test_reproduce_is_refused_before_its_first_sweep(sindex):
    done = under("ulimit -v 700000", "reproduce paper separation --full --out out --threads 1")
    assert done.returncode == 2 and "--quick" in done.stderr, done.stderr
    assert not Path("out").exists()


def test_threads_leave_room_for_the_work(sindex):
    words = "run --d 64 --steps 20 --trials 64 --block 1 --json"
    done = under("ulimit -v 1000000", f"{words} --threads 64")
    assert done.returncode == 0 and "of 64 threads" in done.stderr
    assert done.stdout == under("true", words).stdout
    assert "no room for one thread" in under("ulimit -d 30000", words).stderr


NAMESPACE = ["unshare", "--user", "--map-root-user", "--mount"]
# For each version: its line in /proc/self/cgroup, its mount, its files of limit and use, and how it says "no limit".
CGROUPS = {
    1: ("4:memory:/job/step", "cgroup cgroup rw,memory", "memory.limit_in_bytes", "memory.usage_in_bytes", 2**63),
    2: ("0::/job/step", "cgroup2 cgroup2 rw", "memory.max", "memory.current", "max"),
}


@pytest.mark.parametrize("version", CGROUPS)
@pytest.mark.parametrize("limited", ["job", "job/step"])
def test_a_limit_on_the_own_cgroup_or_one_above_it_binds(sindex, tmp_path, version, limited):
    membership, mount, limit_file, use_file, no_limit = CGROUPS[version]
    for group in ["", "job", "job/step"]:
        folder = tmp_path / "groups" / group
        folder.mkdir()
        (folder / limit_file).write_text(f"{500 * MB if group == limited else no_limit}\n")
        # Most of the use is file cache, which does not count, but for the shared memory among it.
        (folder / use_file).write_text(f"{490 * MB}\n")
        held = {"anon": 30, "total_rss": 30, "shmem": 70, "total_shmem": 70, "file": 460, "total_cache": 460}
        (folder / "memory.stat").write_text("".join(f"{name} {size * MB}\n" for name, size in held.items()))
    Path("cgroup").write_text(f"{membership}\n")
    Path("mountinfo").write_text(f"2 1 0:2 / {tmp_path}/groups rw - {mount}\n")

    # In a namespace of its own, the program finds these made-up groups in place of the machine's.
    setup = "mount --bind cgroup /proc/$$/cgroup && mount --bind mountinfo /proc/$$/mountinfo"
    if under(f"{' '.join(NAMESPACE)} sh -c '{setup}'", "-V").returncode:
        pytest.skip("this system gives its users no namespaces")

    refusal = under(setup, "run --d 3000 --steps 1 --design stored", NAMESPACE)
    assert "cgroup" in refusal.stderr and "(0.500 GB)" in refusal.stderr
    assert 350 * MB < free_bytes(refusal) <= 400 * MB
    assert under(setup, "run --d 600 --steps 1 --design stored", NAMESPACE).returncode == 0
