"""The shipped players against one that is to be exploited. A short run may find less than they do."""

from collections.abc import Iterator

from speed_agents.evaluation import Evaluation, evaluate
from speed_agents.players import load
from speed_agents.policies.search import SEARCHES
from speed_agents.policies.spelling import shipped
from speed_env.reflexes import NAMED
from speed_train.learning.plan import Plan, Purpose

_SCREENED_SHARE, _SEARCHED_SHARE = 5, 25
"""Of the run's `games`, screening plays a fifth. A search, which is slow, plays a 25th of what others do."""


def screen(plan: Plan) -> Iterator[Evaluation]:
    """Each strategy once. Without the rule, `expert-2` is `expert`."""
    twins = {*NAMED} - {"hard"} | (set() if plan.config.round_rules.play_ahead else {"expert-2"})
    for name in shipped():
        if name not in twins:
            yield _play(plan, name, Purpose.SCREENING, plan.config.games // _SCREENED_SHARE)


def finalists(best_first: list[Evaluation]) -> list[str]:
    """The best, and if that is a search, whose few games may have been lucky, the best of the others."""
    names = [result.player for result in best_first]
    return list(dict.fromkeys([names[0], next(name for name in names if name not in SEARCHES)]))


def measure(plan: Plan, name: str) -> Evaluation:
    """On deals that did not pick it."""
    return _play(plan, name, Purpose.REPORT, plan.config.games)


def _play(plan: Plan, name: str, purpose: Purpose, games: int) -> Evaluation:
    config, (target,) = plan.config, plan.opponents
    games //= _SEARCHED_SHARE if name in SEARCHES else 1
    rival = load(name, reflexes=config.learners_reflexes[0])
    return evaluate(
        rival, target, games=max(2, games // 2 * 2), rules=config.round_rules, seed=plan.seed(purpose)
    )
