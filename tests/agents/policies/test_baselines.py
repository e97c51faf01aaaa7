import dataclasses

import pytest

from speed_agents import Bot, Move, benchmark, evaluate, load
from speed_agents.policies.policy_file import CHAMPIONS
from speed_env import Rules
from tests.agents.helpers import tournament

AHEAD = Rules(1, play_ahead=True)


class Checked(Bot):
    """Plays as `expert`, whose every move must be among the best by the rules as the manual words them."""

    moves = 0

    def __init__(self):
        self.expert = load("expert").bot(self.rng.getrandbits(32))

    def choose(self, view):
        def merits(move):
            card, others = view.hand[move.slot], [*view.hand[: move.slot], *view.hand[move.slot + 1 :]]
            unseen = [
                4 - view.seen[rank - 1] - view.hand.count(rank)
                for rank in range(1, 14)
                if view.fits(rank, card)
            ]
            return (
                -view.changed_ago_ms[move.pile],
                any(view.fits(other, view.piles[1 - move.pile]) for other in others),
                card in others,
                -sum(unseen),
            )

        move = self.expert.choose(view)
        assert merits(move) == max(map(merits, view.moves))
        Checked.moves += len({*map(merits, view.moves)}) > 1
        return move


@pytest.mark.parametrize(
    "rules",
    [Rules(1), Rules(1, wrap=False), Rules(1, same_rank=True)],
    ids=["classic", "no-wrap", "same-rank"],
)
def test_expert_follows_its_four_rules(rules):
    Checked.moves = 0
    evaluate(Checked, rules=rules, reflexes=["hard", "hard,lag=100"], games=60, seed=1)
    assert Checked.moves > 200


def test_expert_wins_58_percent_against_hard():
    assert evaluate("expert", games=200_000, seed=2).interval[0] > 0.58


def test_search_beats_hard_and_repeats():
    result = evaluate("search", games=600, seed=1)
    assert result.interval[0] > 0.55
    assert evaluate("search", games=10, seed=1) == evaluate("search", games=10, seed=1)


@pytest.mark.parametrize("reflexes", ["hard", "150ms", "250ms", "1500ms", "600ms,chain=300,spread=lognormal"])
def test_champion_2_is_strong_at_any_equal_reflexes(reflexes):
    assert evaluate("champion-2", reflexes=reflexes, games=4_000, seed=1).interval[0] > 0.575


class AgainstAPerson(Bot):
    champion = load("champion-2").bot(1)

    def choose(self, view):
        return self.champion.choose(dataclasses.replace(view, opponent_reflexes=None))


def test_champion_2_is_strong_when_it_does_not_know_its_opponents_reflexes():
    assert evaluate(AgainstAPerson, reflexes="700ms", games=1_000, seed=1).interval[0] > 0.55


class CheckedAhead(Bot):
    plays_ahead, throws = True, 0

    def __init__(self):
        self.expert = load("expert-2").bot(self.rng.getrandbits(32))

    def choose(self, view):
        move = self.expert.choose(view)
        merits = {
            Move(slot, pile): ((card - top) % 13 == 0, -view.changed_ago_ms[pile])
            for slot, card in enumerate(view.hand)
            for pile, top in enumerate(view.piles)
            if card and (card - top) % 13 in (0, 2, 11)
        }
        if view.moves or not merits:
            assert move in (view.moves or [None])
        else:
            assert merits[move] == max(merits.values())
            CheckedAhead.throws += 1
        return move


def test_expert_2_throws_ahead_by_its_two_rules_and_without_the_rule_is_expert():
    benchmark(CheckedAhead, ["ahead", "late"], games=40)
    assert CheckedAhead.throws > 200
    assert evaluate("expert-2", games=2_000, seed=1).wins == evaluate("expert", games=2_000, seed=1).wins
    assert evaluate("expert-2", rules=AHEAD, games=50_000, seed=2).interval[0] > 0.68


def test_search_2_is_strong_when_it_alone_is_late():
    assert evaluate("search-2@hard,lag=100", rules=AHEAD, games=100, seed=1).interval[0] > 0.45


def test_champion_3_is_strong_with_the_rule_late_and_without_the_rule():
    for reflexes, rules, least in (
        ("hard", AHEAD, 0.73),
        ("hard,lag=100", AHEAD, 0.6),
        ("hard", Rules(1), 0.59),
    ):
        assert evaluate(f"champion-3@{reflexes}", rules=rules, games=6_000, seed=1).interval[0] > least


def test_the_shipped_weights_stay_under_a_megabyte():
    assert sum(path.stat().st_size for path in CHAMPIONS.values()) < 1_000_000


def test_the_new_players_enter_a_tournament_only_by_name():
    usual = {player["name"] for player in tournament("--games", 2)["players"]}
    assert usual == {"easy", "normal", "hard", "quick-easy", "quick-normal", "quick-hard", "champion"}
    named = tournament("expert", "search", "champion-2", "--games", 2)["players"]
    assert {player["reflexes"] for player in named} == {"250ms,chain=150"}
