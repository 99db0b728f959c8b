"""What R's recorded draws cannot show: threads, forks, chunks and the distributions themselves."""

import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.special import ndtri

from hdda import rng


def test_uniforms_are_numpys_mersenne_twister_on_the_same_state():
    rng.seed_stream(1)
    twister = np.random.MT19937()
    twister.state = {"bit_generator": "MT19937", "state": {"key": rng._GLOBAL.state[1:].copy(), "pos": 624}}
    np.testing.assert_array_equal(rng.uniform(100_000), twister.random_raw(100_000) / 2**32)


def test_normals_invert_two_uniforms():
    rng.seed_stream(2)
    coarse, fine = rng.uniform(400_000).reshape(-1, 2).T
    rng.seed_stream(2)
    np.testing.assert_allclose(
        rng.normal(200_000), ndtri((np.floor(coarse * 2**27) + fine) / 2**27), rtol=1e-14
    )


def test_binomial_of_very_many_trials_has_the_right_variance():
    # R's is 16% too large here.
    rng.seed_stream(3)
    counts = rng.binomial(np.full(200_000, 2 * 10**9), np.full(200_000, 0.5))
    assert counts.var() / 5e8 == pytest.approx(1, abs=0.015)


@given(st.lists(st.sampled_from([0.0, 1e-300, 1e-17, 0.1, 1.0, 3.0]), min_size=1, max_size=70).filter(any))
def test_weighted_draws_without_replacement_never_repeat(weights):
    rng.seed_stream(4)
    drawn = rng.sample_positions(len(weights), np.count_nonzero(weights), prob=weights)
    assert len(set(drawn)) == len(drawn)
    assert set(drawn) <= set(range(len(weights)))


@pytest.mark.parametrize("n", [0, 1, 2, 2**16, 2**16 + 1, 200_000])
def test_a_permutation_has_every_position(n):
    np.testing.assert_array_equal(np.sort(rng.sample_positions(n)), np.arange(n))


def test_each_thread_takes_an_unbroken_run_of_the_stream():
    rng.seed_stream(5)
    serial = rng.uniform(8 * 200_000).reshape(8, -1)
    rng.seed_stream(5)
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(rng.uniform, [200_000] * 8))
    assert sorted(run.tobytes() for run in runs) == sorted(run.tobytes() for run in serial)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_during_a_draw_can_draw():
    child = multiprocessing.get_context("fork").Process(target=rng.uniform, args=(3,), daemon=True)
    with rng._GLOBAL.lock:
        child.start()
    child.join(20)
    assert child.exitcode == 0
