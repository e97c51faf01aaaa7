"""The game of Speed in a window, and the `speed` command."""

__all__ = ["play"]


def play(
    opponent: object = None,
    *,
    rules: str | None = None,
    house_rules: dict[str, object] | None = None,
    seed: int | None = None,
    two_players: bool = False,
) -> None:
    """Open the game, and return when its window is closed.

    `opponent` is a player's spelling, such as "hard@400ms", or a policy held in Python. `rules` is "classic"
    or "quick". `house_rules`, such as {"wrap": False}, hold until a game is started from the menu, and `seed`
    fixes the first game's deals. With any argument the game starts at the table.
    """
    from speed_play.window.launch import Request, open_game  # Here, so that `speed --help` loads no pygame.

    open_game(Request(opponent, rules, seed, two_players, house_rules))
