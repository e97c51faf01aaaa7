"""The champion's win rate against each scripted bot at that bot's reflexes, and under other rules."""

from speed_agents import evaluate
from speed_agents.policies.scripted import SCRIPTED
from speed_env import Rules

GAMES, SEED = 200_000, 2_024
OTHER_RULES = {
    "best of three": Rules(),
    "wrap=False": Rules(rounds_to_win=1, wrap=False),
    "same_rank=True": Rules(rounds_to_win=1, same_rank=True),
}

if __name__ == "__main__":
    for bot in SCRIPTED:
        preset = "quick" if bot.startswith("quick") else "classic"
        print(f"{preset}: {evaluate('champion', bot, reflexes=bot, rules=preset, games=GAMES, seed=SEED)}")
    for name, rules in OTHER_RULES.items():
        print(f"{name}: {evaluate('champion', 'hard', rules=rules, games=GAMES, seed=SEED)}")
