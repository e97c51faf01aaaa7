"""Both champions against `hard`'s strategy at equal reflexes, and under other rules."""

from speed_agents import evaluate
from speed_env import Rules

GAMES, SEED = 50_000, 2_024
REFLEXES = (
    *("hard", "150ms", "250ms", "500ms", "900ms", "1500ms", "150ms,chain=90", "1500ms,chain=900"),
    *("150ms,spread=lognormal", "1500ms,chain=900,spread=lognormal"),
    *("600ms,chain=300,jitter=0.4,spread=lognormal", "600ms,jitter=0.5,spread=lognormal"),
)
OTHER_RULES = {
    "best of three": Rules(),
    "quick": Rules.preset("quick"),
    "`wrap=False`": Rules(rounds_to_win=1, wrap=False),
    "`same_rank=True`": Rules(rounds_to_win=1, same_rank=True),
}

if __name__ == "__main__":
    rows = [(each, "classic", Rules(rounds_to_win=1)) for each in REFLEXES]
    for reflexes, name, rules in rows + [("hard", *each) for each in OTHER_RULES.items()]:
        results = [
            evaluate(player, reflexes=reflexes, rules=rules, games=GAMES, seed=SEED)
            for player in ("champion", "champion-2")
        ]
        margin = max(each.interval[1] - each.interval[0] for each in results) / 2
        print(
            f"| `{reflexes}` | {name} |",
            *(f"{each.win_rate:.1%} |" for each in results),
            f"±{100 * margin:.1f} |",
            flush=True,
        )
