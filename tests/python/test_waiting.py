"""Long calls let Python go on: its threads, its signals and its child processes."""

import multiprocessing
import signal
import subprocess
import sys
import threading

import pytest

import sindex as package

ENDLESS = "d=64, steps=10**12, stop='never'"


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(
    "call",
    [
        f"sindex.run({ENDLESS}, progress=started)",
        f"sindex.sweep({ENDLESS}, progress=started)",
        f"sindex.spectrum({ENDLESS}, matrix='hessian', progress=started)",
        f"sindex.run({ENDLESS}, link=sindex.Link(numpy.sin, numpy.cos), progress=started)",
        "sindex.run(link=sindex.Link(lambda z: started(0) or time.sleep(600), numpy.cos))",
        "sindex.fit(rng.normal(size=(900, 500)), rng.random(900), restarts=60000, progress=started)",
    ],
)
def test_ctrl_c_ends_a_call_and_its_threads(call):
    code = f"""
import functools, signal, time, numpy, sindex
# A job in the background of a script inherits an ignored Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)
rng, announce = numpy.random.default_rng(0), functools.cache(lambda: print("started", flush=True))
started = lambda done: announce()
try:
    {call}
except KeyboardInterrupt:
    busy = 1
    while busy > 0.05:
        before = time.process_time()
        time.sleep(0.2)
        busy = time.process_time() - before
    print(sindex.run(d=4, steps=3).trials[0].steps)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "started\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "3\n"
        finally:
            child.kill()


def test_other_threads_run_during_a_call():
    class Done(Exception):
        pass

    ticks, seen, ended = [], [], threading.Event()

    def tick():
        while not ended.wait(0.001):
            ticks.append(None)

    def watch(done):
        seen.append(len(ticks))
        if len(seen) == 10:
            raise Done

    # With so long an interval, the other thread runs only while the lock is given up.
    interval, thread = sys.getswitchinterval(), threading.Thread(target=tick)
    sys.setswitchinterval(1000)
    thread.start()
    try:
        with pytest.raises(Done):
            package.run(d=64, steps=10**12, stop="never", progress=watch)
    finally:
        sys.setswitchinterval(interval)
        ended.set()
    assert seen[-1] > seen[0]


def test_progress_is_shown_when_asked_for(capsys):
    size = {"d": 8, "steps": 5}
    package.run(**size)
    assert capsys.readouterr().err == ""
    package.run(**size, progress=True)
    assert "%" in capsys.readouterr().err


def test_the_last_report_is_of_the_whole():
    shares = []
    package.run(d=8, steps=5, progress=shares.append)
    assert shares[-1] == pytest.approx(1)


def overlap(seed):
    return float(package.run(d=64, trials=4, steps=50, seed=seed).trials[0].overlap_sq)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_go_on():
    expected = [overlap(0), overlap(1)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(overlap, [0, 1]).get(60) == expected
