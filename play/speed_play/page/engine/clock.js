// The rules of time, as in speed_env/engine/clock.py, without lag and playing ahead.

import { DATA } from "../data.js";
import {
  BOTH,
  cardsLeft,
  deal,
  endFlight,
  endRound,
  flip,
  inTicks,
  isAmong,
  isRunning,
  movesOf,
  playCard,
  seeIfStuck,
  TICK_MS,
} from "./cards.js";
import { below, fraction, PURPOSES, stream } from "./chance.js";

/** @import {Game, GameEvent, Move} from "./cards.js" */

const ASK_AGAIN_MS = 100;

/** How long a card that the seat chooses now takes to land. @param {Game} game @param {number} seat */
export function delayOf(game, seat) {
  const { reflexes, outcome } = game.players[seat];
  if (!reflexes) return TICK_MS;
  const { reaction_ms, chain_ms, jitter, spread } = reflexes;
  const mean = outcome?.kind === "land" ? (chain_ms ?? reaction_ms) : reaction_ms;
  const key = stream(game, PURPOSES.delay + seat);
  if (spread === "uniform") return inTicks(mean * (1 + jitter * (2 * fraction(key, 0) - 1)));
  const variance = Math.log(1 + jitter * jitter);
  const normal = Math.sqrt(-2 * Math.log(1 - fraction(key, 0))) * Math.cos(2 * Math.PI * fraction(key, 1));
  return inTicks(mean * Math.min(Math.exp(Math.sqrt(variance) * normal - variance / 2), DATA.lognormalCap));
}

/** Says whether a card left: one is in flight at a time, and an empty slot has none.
 * @param {Game} game @param {number} seat @param {Move} move @param {number} landsAt */
export function throwCard(game, seat, move, landsAt) {
  const player = game.players[seat];
  if (!isRunning(game) || player.flight || player.hand[move[0]] === null) return false;
  player.flight = { move, landsAt, fitted: isAmong(movesOf(game, seat), move) };
  player.waitedAt = -1;
  return true;
}

/** When a card fits and none is in flight; after a wait, on a change or 100 ms later.
 * @param {Game} game @param {number} seat */
export function isAsked(game, seat) {
  const { flight, waitedAt } = game.players[seat];
  const isDue = waitedAt < game.changedAt || game.now >= waitedAt + ASK_AGAIN_MS;
  return !flight && isDue && movesOf(game, seat).length > 0;
}

/** Cards land first, then comes any flip that is due, and then the hold limit. @param {Game} game */
export function runTick(game) {
  game.now += TICK_MS;
  game.happened = [];
  for (const player of game.players) player.outcome = null;
  if (game.phase === "round_over") {
    game.round += 1;
    return deal(game);
  }
  landCards(game, "land");
  if (game.flipAt === game.now) flip(game);
  else if (game.now - game.changedAt >= game.rules.hold_limit_ms) forcePlays(game);
}

/** Each bot's lowest play is made for it. Only a card in flight that fitted puts that off. @param {Game} game */
function forcePlays(game) {
  if (game.players.some(({ flight }) => flight?.fitted)) return;
  for (const seat of BOTH) {
    const [player, [move]] = [game.players[seat], movesOf(game, seat)];
    if (player.reflexes && move) player.flight = { move, landsAt: game.now, fitted: true };
  }
  landCards(game, "forced");
}

/** The cards due now land or come back. A coin settles two on one pile, and two last cards.
 * @param {Game} game @param {string} kind */
function landCards(game, kind) {
  const due = game.players.map(({ flight }) => (flight?.landsAt === game.now ? flight : null));
  if (!due.some(Boolean)) return;
  let landing = BOTH.filter((seat) => due[seat]?.fitted && isAmong(movesOf(game, seat), due[seat].move));
  const isRace =
    due[0]?.move[1] === due[1]?.move[1] || game.players.every((player) => cardsLeft(player) === 1);
  if (landing.length === 2 && isRace) landing = [below(stream(game, PURPOSES.coin), 0, 2)];
  for (const [seat, flight] of due.entries()) {
    if (!flight) continue;
    const lands = landing.includes(seat);
    endFlight(game, seat, lands ? kind : flight.fitted ? "race_lost" : "misplay");
    if (lands) playCard(game, seat, flight.move);
  }
  const winner = game.players.findIndex((player) => cardsLeft(player) === 0);
  if (winner >= 0) endRound(game, winner);
  else if (landing.length) seeIfStuck(game);
}

/** @param {{kind: string}} event */
export function isLanding({ kind }) {
  return kind === "land" || kind === "forced";
}

/** What the present tick did. A race's winner comes first. @param {Game} game @returns {GameEvent[]} */
export function eventsOf(game) {
  const outcomes = game.players.flatMap(({ outcome }) => outcome ?? []);
  const endings = isRunning(game) ? [] : game.phase === "over" ? ["round_over", "game_over"] : ["round_over"];
  return [
    ...outcomes.sort((a, b) => Number(isLanding(b)) - Number(isLanding(a))),
    ...game.happened.map((kind) => ({ kind, seat: null, move: null, card: null })),
    ...endings.map((kind) => ({ kind, seat: game.winner, move: null, card: null })),
  ];
}
