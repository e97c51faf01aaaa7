// The rules of the cards, one function each, as in speed_env/engine/cards.py. Time is in clock.js.

import { mix, PURPOSES, shuffled, stream } from "./chance.js";

/**
 * Stocks and side piles have their top card first, and centre piles last. Ranks run from 0 to 12.
 * @typedef {import("../table.js").Move} Move
 * @typedef {{rounds_to_win: number, wrap: boolean, same_rank: boolean, flip_pause_ms: number,
 *   hold_limit_ms: number, countdown: boolean, dead_table: string, play_ahead?: boolean}} Rules
 * @typedef {{reaction_ms: number, chain_ms: number | null, jitter: number, spread: string}} Reflexes
 * @typedef {{move: Move, landsAt: number, fitted: boolean}} Flight
 * @typedef {{kind: string, seat: number | null, move: Move | null, card: number | null}} GameEvent
 * @typedef {ReturnType<typeof undealtGame>} Game
 * @typedef {Game["players"][0]} Player
 */

export const [TICK_MS, HAND, STOCK, CARDS] = [10, 5, 15, 52];
export const BOTH = [0, 1];
export const RANKS = [...Array(13).keys()];

/** A person has no reflexes. @param {Rules} rules @param {number} seed @param {(Reflexes | null)[]} reflexes */
export function undealtGame(rules, seed, reflexes) {
  const players = reflexes.map((own) => ({
    reflexes: own,
    hand: /** @type {(number | null)[]} */ ([]),
    stock: /** @type {number[]} */ ([]),
    side: /** @type {number[]} */ ([]),
    roundsWon: 0,
    /** The ranks that everyone saw it lack at the last stand-still, and how many cards it has drawn since. */
    lacked: /** @type {number[]} */ ([]),
    drawn: 0,
    flight: /** @type {Flight | null} */ (null),
    /** What became of its card in the present tick. */
    outcome: /** @type {GameEvent | null} */ (null),
    waitedAt: -1,
  }));
  return {
    rules,
    players,
    episodeKey: mix(mix(mix(0n, seed), 0), 0),
    roundKey: 0n,
    round: 0,
    phase: "playing",
    winner: /** @type {number | null} */ (null),
    piles: /** @type {{cards: number[], by: number | null, at: number}[]} */ ([]),
    /** How many of each rank have been face up in this round. */
    seen: /** @type {number[]} */ ([]),
    wasReshuffled: false,
    now: 0,
    roundStartedAt: 0,
    changedAt: 0,
    flipAt: /** @type {number | null} */ (null),
    /** The present tick's events that are about no card. */
    happened: /** @type {string[]} */ ([]),
  };
}

/** @param {number} card */
export function rankOf(card) {
  return card % RANKS.length;
}

/** It takes cards or ranks. @param {Rules} rules @param {number | null} card @param {number | null} top */
export function fits(rules, card, top) {
  if (card === null || top === null) return false;
  const apart = Math.abs(rankOf(card) - rankOf(top));
  return apart === 1 || (rules.wrap && apart === RANKS.length - 1) || (rules.same_rank && apart === 0);
}

/** @param {Game} game */
export function topsOf(game) {
  return game.piles.map(({ cards }) => cards.at(-1) ?? null);
}

/** @param {Game} game */
export function isRunning(game) {
  return game.phase === "playing" || game.phase === "pause";
}

/** Every play that fits, by slot and then by pile. @param {Game} game @param {number} seat */
export function movesOf(game, seat) {
  const [moves, tops] = [/** @type {Move[]} */ ([]), topsOf(game)];
  if (game.phase !== "playing") return moves;
  game.players[seat].hand.forEach((card, slot) => {
    for (const pile of BOTH) if (fits(game.rules, card, tops[pile])) moves.push([slot, pile]);
  });
  return moves;
}

/** @param {Move[]} moves @param {Move | null} move */
export function isAmong(moves, move) {
  return moves.some(([slot, pile]) => slot === move?.[0] && pile === move[1]);
}

/** @param {Player} player */
export function cardsLeft({ hand, stock }) {
  return stock.length + hand.filter((card) => card !== null).length;
}

/** @param {Game} game @param {number[] | null} given */
export function deal(game, given = null) {
  game.roundKey = mix(game.episodeKey, game.round);
  const deck = given ? [...given] : shuffled(mix(game.roundKey, PURPOSES.deal), [...Array(CARDS).keys()]);
  for (const player of game.players) {
    const own = deck.splice(0, CARDS / 2);
    const [hand, stock] = [own.splice(0, HAND), own.splice(0, STOCK)];
    Object.assign(player, { hand, stock, side: own, lacked: [], drawn: 0, waitedAt: -1 });
  }
  game.piles = BOTH.map(() => ({ cards: [], by: null, at: game.now }));
  game.seen = RANKS.map(() => 0);
  game.wasReshuffled = false;
  game.winner = null;
  game.roundStartedAt = game.changedAt = game.now;
  game.happened.push("deal");
  if (game.rules.countdown) return startPause(game);
  turnSidePiles(game);
  seeIfStuck(game);
}

/** @param {Game} game @param {number} pile @param {number} card @param {number | null} by */
function putOnPile(game, pile, card, by, isNew = true) {
  game.piles[pile] = { cards: [...game.piles[pile].cards, card], by, at: game.now };
  game.changedAt = game.now;
  if (isNew) game.seen[rankOf(card)] += 1;
}

/** The card goes on the pile, and the stock fills its slot. @param {Game} game @param {number} seat @param {Move} move */
export function playCard(game, seat, [slot, pile]) {
  const player = game.players[seat];
  putOnPile(game, pile, Number(player.hand[slot]), seat);
  if (player.stock.length) player.drawn += 1;
  player.hand[slot] = player.stock.shift() ?? null;
}

/** When neither hand has a card that fits, the pause before a flip begins. @param {Game} game */
export function seeIfStuck(game) {
  [game.phase, game.flipAt] = ["playing", null];
  if (BOTH.some((seat) => movesOf(game, seat).length)) return;
  const wanted = RANKS.filter((rank) => topsOf(game).some((top) => fits(game.rules, rank, top)));
  for (const player of game.players) {
    player.lacked = [...new Set([...(player.drawn ? [] : player.lacked), ...wanted])];
    player.drawn = 0;
  }
  game.happened.push("stuck");
  startPause(game);
}

/** To the nearest tick, and one at least. @param {number} ms */
export function inTicks(ms) {
  return Math.max(1, Math.floor(ms / TICK_MS + 0.5)) * TICK_MS;
}

/** @param {Game} game */
function startPause(game) {
  [game.phase, game.flipAt] = ["pause", game.now + inTicks(game.rules.flip_pause_ms)];
}

/** Both side piles turn a card. Empty ones are first dealt again, unless the table is dead. @param {Game} game */
export function flip(game) {
  callBackCards(game);
  const isEmpty = game.players[0].side.length === 0;
  if (isEmpty && isDeadTable(game)) {
    if (game.rules.dead_table === "draw") return endRound(game, null);
    turnStocks(game);
  } else {
    if (isEmpty) reshuffle(game);
    turnSidePiles(game);
  }
  seeIfStuck(game);
}

/** @param {Game} game */
function turnSidePiles(game) {
  for (const seat of BOTH)
    putOnPile(game, seat, Number(game.players[seat].side.shift()), null, !game.wasReshuffled);
  game.happened.push("flip");
}

/** @param {Game} game */
function buriedCards(game) {
  return game.piles.flatMap(({ cards }) => cards.slice(0, -1));
}

/** No card in the middle would let either hand play. @param {Game} game */
function isDeadTable(game) {
  const held = game.players.flatMap(({ hand }) => hand);
  return !buriedCards(game).some((top) => held.some((card) => fits(game.rules, card, top)));
}

/** The buried cards become side piles. An odd one is the last after shuffling, under pile 0. @param {Game} game */
function reshuffle(game) {
  const deck = shuffled(stream(game, PURPOSES.reshuffle), buriedCards(game));
  const size = Math.floor(deck.length / 2);
  for (const player of game.players) player.side = deck.splice(0, size);
  for (const pile of game.piles) pile.cards = [...deck.splice(0), ...pile.cards.slice(-1)];
  game.wasReshuffled = true;
  game.happened.push("reshuffle");
}

/** Each player who has a stock turns its top card onto their own pile. @param {Game} game */
function turnStocks(game) {
  for (const seat of BOTH) {
    const card = game.players[seat].stock.shift();
    if (card !== undefined) putOnPile(game, seat, card, null);
  }
  game.happened.push("stock_flip");
}

/** @param {Game} game @param {number} seat @param {string} kind */
export function endFlight(game, seat, kind) {
  const player = game.players[seat];
  if (!player.flight) return;
  player.outcome = { kind, seat, move: player.flight.move, card: player.hand[player.flight.move[0]] };
  player.flight = null;
}

/** @param {Game} game */
function callBackCards(game) {
  for (const seat of BOTH) endFlight(game, seat, "called_back");
}

/** A drawn round ends a one-round game; in a longer match it counts for nobody.
 * @param {Game} game @param {number | null} winner */
export function endRound(game, winner) {
  callBackCards(game);
  [game.winner, game.flipAt] = [winner, null];
  if (winner !== null) game.players[winner].roundsWon += 1;
  const isDecided = (winner === null ? 1 : game.players[winner].roundsWon) === game.rules.rounds_to_win;
  game.phase = isDecided ? "over" : "round_over";
}
