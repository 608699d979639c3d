"""Results and objects survive pickling, copying and other processes."""

import copy
import multiprocessing
import pickle
import re
import warnings

import numpy as np
import pytest

import sindex

# Python warns of any fork beside a thread, and NumPy keeps some.
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")

PATIENCE_SECONDS = 120
COPIES = {"pickle": lambda value: pickle.loads(pickle.dumps(value)), "copy": copy.copy, "deepcopy": copy.deepcopy}


def square():
    return sindex.Link(lambda z: z * z, lambda z: 2 * z, name="square", is_even=True)


def small_sweep(**settings):
    return sindex.sweep(loss="correlation", d=8, delta=[4, 8], trials=2, steps=6, record_every=2, **settings)


def every_result():
    problem = sindex.sample(link="quadratic", d=4, delta=8)
    return {
        "sample": problem,
        "run": sindex.run(d=8, eta=0.02, steps=5),
        "spectrum": sindex.spectrum(d=8, all=True),
        "check": sindex.check("lem-d.7", quick=True),
        "fit": sindex.fit(problem, link=square(), restarts=1),
        "sweep": small_sweep(link=square()),
        "row": sindex.theory.bbp(),
        "table": sindex.theory.amp("hard:1", delta=[0.7, 1]),
    }


def labels_of(plot):
    return re.findall(r">([^<]+)</text>", plot.svg)


def observed(results):
    """What a user can get from each result."""
    return {
        "printed": [repr(result) for name, result in results.items() if name != "fit"],
        "pictures": [labels_of(results[name].plot()) for name in ("run", "spectrum", "sweep", "table")],
        "paths": [list(results["sweep"].trajectory.overlap_sq), list(results["run"].trials[0].path.norm)],
        "predicted": list(results["fit"].predict(results["sample"].X)),
        "meaning": results["check"].claims[0].meaning,
    }


def in_child(task):
    """The value of `task` in a forked process, which inherits all that it uses."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(task()), daemon=True)
    child.start()
    sender.close()
    assert receiver.poll(PATIENCE_SECONDS)
    value = receiver.recv()
    child.join()
    return value


@pytest.fixture(scope="module")
def results():
    return every_result()


@pytest.fixture(scope="module")
def expected(results):
    return observed(results)


@pytest.mark.parametrize("way", COPIES)
def test_a_copy_of_any_result_is_whole(way, results, expected):
    assert observed({name: COPIES[way](result) for name, result in results.items()}) == expected


@pytest.mark.parametrize("way", COPIES)
def test_a_temporary_folder_lasts_as_long_as_a_copy_of_its_sweep(way):
    sweep = COPIES[way](small_sweep())
    assert len(sweep.trajectory) > 0

    folder = sweep.folder
    del sweep
    assert not folder.exists()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_every_command_works_in_a_worker_and_its_result_comes_back(method, expected):
    with multiprocessing.get_context(method).Pool(1) as pool:
        results = pool.apply_async(every_result).get(PATIENCE_SECONDS)
        assert pool.apply_async(observed, [results]).get(PATIENCE_SECONDS) == expected
    assert observed(results) == expected


def test_a_forked_child_leaves_its_parents_sweep():
    held = [small_sweep()]
    in_child(held.clear)
    assert len(held[0].trajectory) > 0


def test_a_sweep_in_a_named_folder_stays_there(tmp_path):
    sweep = COPIES["pickle"](small_sweep(out=tmp_path / "kept"))
    assert sweep.folder == tmp_path / "kept"

    sweep.folder.rename(tmp_path / "moved")
    with pytest.raises(ValueError, match="is gone"):
        len(sweep.trajectory)


@pytest.mark.parametrize("way", COPIES)
def test_a_link_may_be_lambdas_that_refer_to_it(way):
    bump = sindex.Link(lambda z: 1 - np.exp(-z * z), lambda z: 2 * z * (1 - bump.value(z)))
    loss = sindex.Loss(lambda s, y: (s - y) ** 2, lambda s, y: 2 * (s - y))

    assert COPIES[way](bump).derivative(1.0) == pytest.approx(2 / np.e)
    assert COPIES[way](loss).value(3, 1) == 4


def test_copies_of_a_lazy_matrix_are_that_matrix_and_a_pickle_is_refused():
    x, (first, second) = sindex.LazyGaussian(50, 2), np.eye(2)
    columns = [copy.deepcopy(x) @ second, copy.copy(x) @ first]
    np.testing.assert_allclose(x @ np.eye(2)[::-1], np.transpose(columns), atol=1e-12)

    with pytest.raises(TypeError, match="different matrices"):
        pickle.dumps(x.T)


def test_a_forked_lazy_matrix_keeps_its_past_and_warns_when_it_parts_from_its_parent():
    x, (known, new) = sindex.LazyGaussian(40_000, 2), np.eye(2)
    before = x @ known

    def product(vector):
        with warnings.catch_warnings(record=True, action="always") as caught:
            return x @ vector, [warning.category for warning in caught]

    (again, no_notes), (drawn, notes) = in_child(lambda: [product(known), product(new)])
    assert (no_notes, notes, product(new)[1]) == ([], [sindex.Note], [])
    np.testing.assert_allclose([again, drawn], [before, x @ new], atol=1e-12)
