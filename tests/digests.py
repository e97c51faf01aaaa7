"""Seeded games on every path, each boiled down to a digest. `samples/digests.json` has the released ones.

Only what the release gave is read, so a field that is added later changes no digest.
`python -m tests.digests` prints them. A digest may change only with the correction of a wrong result.
"""

import contextlib
import functools
import hashlib
import io
import json
import random
import tempfile
import threading
from pathlib import Path

import gymnasium
import numpy as np

import speed_env
from speed_agents import Bot, evaluate, from_function, load
from speed_agents.driver.live import LiveMatch
from speed_env import Rules
from speed_env.wrappers import ObservationDelay, ReactionDelay, SkipIdle, to_aec
from speed_play.cli import main
from speed_train import make_vec_env

VIEW_FIELDS = (
    *("now_ms", "hand", "piles", "moves", "cards_left", "opponent_cards_left", "side_pile", "rounds_won"),
    *("opponent_rounds_won", "flip_in_ms", "in_flight", "in_flight_ms", "just_landed", "changed_by"),
    *("changed_ago_ms", "seen", "opponent_drawn"),
)
PLAYER_FIELDS = (
    *("name", "reflexes", "elo", "games", "wins", "losses", "draws", "rounds", "reaction_ms", "chain_ms"),
    *("chain_length", "races_lost", "misplays", "forced_plays"),
)
REFLEXES = {"player_0": "hard", "player_1": "300ms,chain=200,jitter=0.4,spread=lognormal"}
HOUSE_RULES = Rules.preset("classic", wrap=False, same_rank=True, flip_pause_ms=200, hold_limit_ms=1_000)
BOT_FILE = """
from speed_agents import Bot

class Whim(Bot):
    def choose(self, view):
        return self.rng.choice([None, (4, 1), *view.moves, *view.moves])
"""


class Whim(Bot):
    def choose(self, view):
        return self.rng.choice([None, (4, 1), *view.moves, *view.moves])


WHIM = load(Whim, reflexes="normal")


def digest_of(values):
    hashed = hashlib.sha256()
    for value in values:
        hashed.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
    return hashed.hexdigest()[:16]


def some_action(rng, mask):
    """Mostly a card that fits, now and then a wait or any action at all."""
    if rng.random() < 0.02:
        return int(rng.random() * len(mask))
    plays = np.flatnonzero(mask)[1:].tolist()
    return plays[int(rng.random() * len(plays))] if plays and rng.random() < 0.8 else 0


def some_actions(rng, masks):
    actions = [some_action(rng, mask) for mask in masks.reshape(-1, masks.shape[-1])]
    return np.reshape(actions, masks.shape[:-1])


def view_values(view):
    return [getattr(view, name) for name in VIEW_FIELDS], sorted(view.opponent_lacked)


def replay_values(replay):
    timeline, deal = replay.timeline(), replay.deal
    yield replay.throws, replay.end_ms, replay.ending, replay.winner, deal.seed, deal.game, deal.episode
    yield [(event.kind, event.at_ms, event.seat, event.move, event.card) for event in timeline.events]
    yield [view_values(timeline.view_at(time, time % 2)) for time in range(0, replay.end_ms, 777)]


def parallel(wrap, episodes=2, **options):
    env, rng = wrap(speed_env.parallel_env(render_mode="ansi", **options)), random.Random(1)
    for episode in range(episodes):
        observations, infos = env.reset(seed=None if episode else 11)
        while env.agents:
            actions = {agent: some_action(rng, infos[agent]["action_mask"]) for agent in env.agents}
            observations, rewards, ended, _, infos = env.step(actions)
            for agent, info in infos.items():
                yield from (observations[agent], info["action_mask"], rewards[agent], ended[agent])
                yield info.get("asked"), info.get("elapsed_ms")
            if rng.random() < 0.05:
                yield from (env.state(), env.render(), view_values(env.view("player_1")))
        yield from replay_values(env.replay())


def delayed(env, lag=None, skips=False, **options):
    env = ReactionDelay(env, REFLEXES)
    env = env if lag is None else ObservationDelay(env, lag, **options)
    return SkipIdle(env) if skips else env


def aec():
    env, rng = to_aec(delayed(speed_env.parallel_env("quick", 50))), random.Random(2)
    env.reset(seed=12)
    for _ in env.agent_iter():
        observation, reward, ended, _, info = env.last()
        yield from (observation, reward)
        env.step(None if ended else some_action(rng, info["action_mask"]))


def batch(env, steps):
    """For `BatchEnv` and the vector env."""
    rng = random.Random(3)
    for seed in (13, None):
        observations, info = env.reset(seed=seed)
        for _ in range(steps):
            observations, rewards, ended, _, info = env.step(some_actions(rng, info["action_mask"]))
            yield from (observations, rewards, ended, info["action_mask"], info.get("elapsed_ms"))
            yield from info.get("final_obs", ())


def gymnasium_env(**options):
    env, rng = gymnasium.make("speed_agents:Speed-v0", **options), random.Random(4)
    for episode in range(3):
        observation, info = env.reset(seed=None if episode else 14)
        while "result" not in info:
            observation, reward, _, _, info = env.step(some_action(rng, info["action_mask"]))
            yield from (observation, reward, info["elapsed_ms"], view_values(env.unwrapped.view()))
        yield from replay_values(env.unwrapped.replay())


def vector_env(**options):
    return batch(gymnasium.make_vec("speed_agents:Speed-v0", 8, rules="quick", **options), 100)


def sb3_env():
    env, rng = make_vec_env(8, "normal@hard", rules="quick", shaping=0.2, seed=15), random.Random(5)
    yield env.reset()
    for _ in range(100):
        observations, rewards, ended, infos = env.step(some_actions(rng, env.action_masks()))
        yield from (observations, rewards, ended, [info.get("episode") for info in infos])


def last_legal(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def evaluation(player, opponent, **options):
    result = evaluate(player, opponent, seed=16, **options)
    yield result.wins, result.losses, result.draws, [round(end, 6) for end in result.interval]


def command(*arguments):
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        assert main([str(argument) for argument in arguments]) == 0
    return out.getvalue()


def tournament():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("whim.py").write_text(BOT_FILE)
        players = ("hard", "normal@hard", "champion", "whim.py@hard")
        options = ("--games", 120, "--seed", 17, "--workers", 1, "--json")
        results = json.loads(command("tournament", *players, *options))
    yield [[player[name] for name in PLAYER_FIELDS] for player in results["players"]]
    yield [pairing["pair_scores"] for pairing in results["pairings"]]


def handicap():
    options = ("--games", 2_000, "--seed", 18, "--workers", 1, "--json")
    result = json.loads(command("handicap", "easy", "hard", *options))
    yield result["a_reflexes"], [(probe["a_reflexes"], probe["win_rate"]) for probe in result["probes"]]


def watch():
    yield command("watch", "champion", "hard", "--text", "--seed", 19)


def live_match(opponent):
    """A person against a player, in frames of uneven length."""
    rng = random.Random(6)
    with contextlib.closing(LiveMatch([None, load(opponent)], seed=20, patience_s=None)) as match:
        while match.table.phase != "over":
            yield len(match.advance_to(match.now_ms + 10 + rng.random() * 300))
            if moves := match.view(0).moves:
                match.play(0, moves[-1])
        yield from replay_values(match.replay())


def slow_policy():
    """It answers after a stretch of game time that is sometimes longer than its reaction."""
    may_answer, rng = threading.Semaphore(0), random.Random(7)

    class Slow(Whim):
        def choose(self, view):
            may_answer.acquire()
            return super().choose(view)

    players = [load(Slow).at("hard"), load("normal@1200ms")]
    with contextlib.closing(LiveMatch(players, "quick", seed=21, patience_s=0)) as match:
        while match.table.phase != "over":
            match.advance_to(match.now_ms + 10 + rng.random() * 900)
            if match._pending and match.table.phase != "over":
                may_answer.release()
                match._pending[0].answer.result()
                match.advance_to(match.now_ms)
        yield from replay_values(match.replay())
    may_answer.release()


call = functools.partial
PATHS = {
    "parallel": call(parallel, lambda env: env, rules="quick"),
    "parallel, reflexes": call(parallel, delayed, tick_ms=25, encoding="relative", shaping=0.2),
    "parallel, house rules": call(
        parallel, call(delayed, skips=True), rules=HOUSE_RULES, encoding="relative"
    ),
    "parallel, observation delay": call(
        parallel, call(delayed, lag=100, shows_own_plays=False), rules="quick"
    ),
    "parallel, own plays shown": call(
        parallel, call(delayed, lag={"player_0": 120, "player_1": 0}, skips=True, shows_own_plays=True), 6
    ),
    "aec": aec,
    "batch": lambda: batch(speed_env.BatchEnv(4, REFLEXES, rules="quick", tick_ms=30, shaping=0.2), 600),
    "batch, relative": lambda: batch(speed_env.BatchEnv(4, rules=HOUSE_RULES, encoding="relative"), 600),
    "gymnasium": call(gymnasium_env, shaping=0.1),
    "gymnasium, a bot": call(gymnasium_env, opponent=WHIM, rules="quick", encoding="relative"),
    "vector": vector_env,
    "vector, same step": call(vector_env, opponent=WHIM, autoreset_mode="SameStep", shaping=0.2),
    "sb3": sb3_env,
    "evaluate": call(evaluation, "hard", "normal", reflexes="hard", games=5_000),
    "evaluate, a few": call(evaluation, Whim, "hard", reflexes="hard", games=10, rules=HOUSE_RULES),
    "evaluate, champion": call(evaluation, "champion", "hard", games=200),
    "evaluate, a function": call(
        evaluation, from_function(last_legal, "relative").at("normal"), WHIM, games=200
    ),
    "tournament": tournament,
    "handicap": handicap,
    "watch": watch,
    "live": call(live_match, "hard"),
    "live, a bot": call(live_match, WHIM),
    "live, a slow policy": slow_policy,
}


def digests(names):
    return {name: digest_of(PATHS[name]()) for name in names}


if __name__ == "__main__":
    print(json.dumps(digests(PATHS), indent=2))
