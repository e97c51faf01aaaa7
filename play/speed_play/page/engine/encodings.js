// A sight as numbers, and the move that each action stands for, as in speed_env/engine/encode.py.

import { BOTH, HAND, isAmong, RANKS, STOCK } from "./cards.js";

/**
 * @import {Move, Reflexes} from "./cards.js"
 * @import {Sight} from "./sight.js"
 */

const [HALF_SCALE_MS, HALF_SCALE_DRAWN, MAX_SIDE_PILE, AGE_STEPS] = [250, 3, 24, 8];
const ONE_BELOW = RANKS.length - 1;

/** @param {number} value */
function squash(value, halfScale = HALF_SCALE_MS) {
  return value / (value + halfScale);
}

/** @param {number | null} rank */
function oneHot(rank) {
  return RANKS.map((each) => each === rank);
}

/** @param {Reflexes | null} reflexes */
function reflexesPart(reflexes) {
  if (!reflexes) return [0, 0, 0, 0, 0, 0, 1];
  const { reaction_ms, chain_ms, jitter, spread } = reflexes;
  return [squash(reaction_ms), squash(chain_ms ?? reaction_ms), jitter, spread === "lognormal", 0, 0, 0];
}

/** The lowest slot that fits the pile and lies that many ranks above its top.
 * @param {Sight} sight @param {number} pile @param {number} steps */
function moveFromTop({ moves, hand, tops }, pile, steps) {
  const rank = (tops[pile] + steps) % RANKS.length;
  return moves.find((move) => move[1] === pile && hand[move[0]] === rank) ?? null;
}

/** Every part that an encoding can have, under the manual's names.
 * @param {Sight} sight @returns {Record<string, (number | boolean)[]>} */
function partsOf(sight) {
  const { tops, cameBack, reflexes } = sight;
  const lacked = RANKS.map((rank) => Number(sight.opponentLacked.includes(rank)));
  const fromTops = (/** @type {number[]} */ byRank) =>
    tops.flatMap((top) => [...byRank.slice(top), ...byRank.slice(0, top)]);
  const pace = Math.max(1, (reflexes[1] ?? reflexes[0])?.reaction_ms ?? 0);
  const stillFits = isAmong(sight.moves, cameBack);
  return {
    cards_left: sight.cardsLeft.map((count) => count / (HAND + STOCK)),
    side_pile: [sight.sideSize / MAX_SIDE_PILE],
    score: sight.roundsWon.map((count) => count / sight.rules.rounds_to_win),
    countdown: [0],
    flight_pile: [0, 0],
    flight_age: [0],
    flight_slot: Array(HAND).fill(0),
    just_landed: [sight.justLanded],
    my_top: sight.isTopMine,
    opponents_top: sight.isTopTheirs,
    top_age: sight.topAges.map((age) => squash(age)),
    opponent_drawn: [squash(sight.opponentDrawn, HALF_SCALE_DRAWN)],
    hand: sight.hand.flatMap(oneHot),
    tops: tops.flatMap(oneHot),
    seen: sight.seen.map((count) => count / 4),
    lacked,
    hand_from_top: fromTops(sight.held).map((count) => count / 4),
    unseen_from_top: fromTops(sight.unseen).map((count) => count / 4),
    lacked_from_top: fromTops(lacked),
    gap: oneHot((tops[1] - tops[0] + RANKS.length) % RANKS.length),
    reflexes: reflexesPart(reflexes[0]),
    opponent_reflexes: reflexesPart(reflexes[1]),
    play_ahead: [0],
    fits: BOTH.flatMap((pile) => [ONE_BELOW, 0, 1].map((steps) => moveFromTop(sight, pile, steps) !== null)),
    lost_race: BOTH.map((pile) => cameBack?.[1] === pile && stillFits),
    missed: BOTH.map((pile) => cameBack?.[1] === pile && !stillFits),
    age_steps: sight.topAges.flatMap((age) =>
      Array.from({ length: AGE_STEPS }, (_, step) => Math.min(Math.max((5 * age) / pace - step, 0), 1)),
    ),
  };
}

/** @param {Sight} sight @param {string[]} parts */
export function observationOf(sight, parts) {
  const all = partsOf(sight);
  return Float32Array.from(
    parts.flatMap((name) => all[name]),
    Number,
  );
}

/** The move of each action; null is a wait. @param {Sight} sight @param {string} encoding @returns {(Move | null)[]} */
export function actionsOf(sight, encoding) {
  if (encoding === "slots")
    return [null, ...sight.hand.flatMap((_, slot) => BOTH.map((pile) => /** @type {Move} */ ([slot, pile])))];
  if (encoding === "ahead")
    return [null, ...BOTH.flatMap((pile) => RANKS.map((steps) => moveFromTop(sight, pile, steps)))];
  const downAndUp = (/** @type {number} */ pile) =>
    [ONE_BELOW, 1].map((steps) => moveFromTop(sight, pile, steps) ?? moveFromTop(sight, pile, 0));
  return [null, ...BOTH.flatMap(downAndUp)];
}
