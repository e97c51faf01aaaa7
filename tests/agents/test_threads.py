"""Threads change how long an evaluation takes, and nothing else."""

import contextlib
import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from speed_agents import evaluate, evaluation
from speed_agents.blas import ONE_BLAS_THREAD
from speed_agents.policies.network import Network


def blas_threads():
    return min(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(evaluation, "PAIRS_IN_A_BATCH", 2)


def test_any_number_of_threads_gives_the_same_result():
    results = [evaluate("champion", "expert", games=22, seed=1, threads=threads) for threads in (1, 2, 5)]
    assert results == [results[0]] * 3


@pytest.mark.parametrize("threads", [1, 2])
def test_a_network_is_rounded_as_on_one_core(threads, monkeypatch):
    seen, scores = [], Network.scores

    def noted(*given):
        if not seen:
            seen.append(blas_threads())
        return scores(*given)

    monkeypatch.setattr(Network, "scores", noted)
    with threadpool_limits(2, "blas"):
        evaluate("champion", games=8, seed=1, threads=threads)
    assert seen[0] == 1


def test_limits_that_overlap_hold_until_the_last_has_ended():
    with threadpool_limits(2, "blas"), contextlib.ExitStack() as second:
        before = blas_threads()
        with ONE_BLAS_THREAD:
            second.enter_context(ONE_BLAS_THREAD)
        assert blas_threads() == 1
        second.close()
        assert blas_threads() == before


@pytest.mark.parametrize(("player", "is_shared"), [("champion", True), ("search", False)])
def test_a_slow_player_stays_on_the_thread_that_ctrl_c_reaches(player, is_shared, monkeypatch):
    threads, play_pairs = set(), evaluation.play_pairs

    def noted(_, opponent, *given, **options):
        threads.add(threading.current_thread())
        return play_pairs(opponent, opponent, *given, **options)

    monkeypatch.setattr(evaluation, "play_pairs", noted)
    evaluate(player, games=8, seed=1, threads=2)
    assert (threads != {threading.current_thread()}) == is_shared
