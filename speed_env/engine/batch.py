"""The compiled step of `BatchEnv`."""

from speed_env.engine.clock import act, run_tick, start_game
from speed_env.engine.jit import entry_point, inlined
from speed_env.engine.sight import SLOTS, decode, encode, lead, look, result
from speed_env.engine.state import OVER, WAIT, Array, Game, Sight


@entry_point
def step(
    games: Array,
    starting: bool,
    deck: Array,
    actions: Array,
    encoding: int,
    shaping: float,
    scratch: Array,
    observations: Array,
    masks: Array,
    rewards: Array,
    terminated: Array,
    final_observations: Array,
) -> int:
    """One tick of every game, or with `starting` a reset. Gives the number of games that ended."""
    sight: Sight = scratch[0]
    ended = 0
    for index in range(len(games)):
        game: Game = games[index]
        over = False
        if not starting:
            for seat in range(2):
                action = actions[index, seat]
                if action != WAIT:
                    if encoding != SLOTS:
                        look(game, seat, sight)
                    act(game, seat, decode(sight, encoding, action), False)
            earlier_lead = lead(game)
            run_tick(game, game.now + game.setup.tick_ms)
            over = game.phase == OVER
            reward = (result(game) if over else 0) + shaping * (lead(game) - earlier_lead)
            rewards[index, 0], rewards[index, 1] = reward, 0 - reward
            terminated[index, 0] = terminated[index, 1] = over
        if over:
            observe(game, encoding, sight, final_observations[index], masks[index])
            game.episode += 1
            ended += 1
        if over or starting:
            start_game(game, deck)
        observe(game, encoding, sight, observations[index], masks[index])
    return ended


@inlined
def observe(game: Game, encoding: int, sight: Sight, observations: Array, masks: Array) -> None:
    for seat in range(2):
        look(game, seat, sight)
        encode(sight, encoding, observations[seat], masks[seat])
