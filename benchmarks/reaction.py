"""What reaction time is worth beside card choice: the table in docs/results.md."""

from speed_agents import evaluate

PAIRINGS = [
    ("hard", "easy@hard"),
    ("hard@225ms,chain=135", "hard"),
    ("hard@250ms", "hard@260ms"),
    ("hard@225ms", "hard@250ms"),
    ("normal", "easy"),
    ("hard", "normal"),
    ("hard@0ms", "hard"),
]

if __name__ == "__main__":
    print("| first | second | first wins |\n|---|---|---|")
    for first, second in PAIRINGS:
        print(f"| `{first}` | `{second}` | {evaluate(first, second, games=1_000_000, seed=1).win_rate:.1%} |")
