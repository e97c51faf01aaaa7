// The scripted strategies, as in speed_agents/policies/strategies.py.

import { fits, RANKS } from "./cards.js";
import { below } from "./chance.js";

/**
 * @import {Move} from "./cards.js"
 * @import {Sight} from "./sight.js"
 * @typedef {(sight: Sight, key: bigint) => Move | null} Policy
 */

/** @param {Sight} sight @param {number} slot */
function otherRanks({ hand }, slot) {
  return hand.filter((_, other) => other !== slot);
}

/** Those after which another hand card fits either pile, if there are any. @param {Sight} sight */
function playsThatKeepGoing(sight) {
  const { rules, hand, tops, moves } = sight;
  const plays = moves.filter(([slot, pile]) =>
    otherRanks(sight, slot).some(
      (rank) => fits(rules, rank, hand[slot]) || fits(rules, rank, tops[1 - pile]),
    ),
  );
  return plays.length ? plays : moves;
}

/** Each of four rules only breaks the ties that those before it leave. @param {Sight} sight */
function expertsPlays(sight) {
  const { rules, hand, tops, topAges, unseen } = sight;
  /** @type {((move: Move) => number | boolean)[]} */
  const merits = [
    ([, pile]) => topAges[pile] <= topAges[1 - pile],
    ([slot, pile]) => otherRanks(sight, slot).some((rank) => fits(rules, rank, tops[1 - pile])),
    ([slot]) => otherRanks(sight, slot).includes(hand[slot]),
    ([slot]) => RANKS.reduce((sum, rank) => sum - (fits(rules, rank, hand[slot]) ? unseen[rank] : 0), 0),
  ];
  return merits.reduce((plays, merit) => {
    const best = Math.max(...plays.map((move) => Number(merit(move))));
    return plays.filter((move) => Number(merit(move)) === best);
  }, sight.moves);
}

/** The plays that each picks from at random. @type {Record<string, (sight: Sight, key: bigint) => Move[]>} */
const STRATEGIES = {
  any_card: (sight) => sight.moves,
  half_and_half: (sight, key) => (below(key, 1, 2) === 0 ? playsThatKeepGoing(sight) : sight.moves),
  keep_going: playsThatKeepGoing,
  expert: expertsPlays,
};

/** @param {string} strategy @returns {Policy} */
export function scriptedPolicy(strategy) {
  return (sight, key) => {
    const plays = STRATEGIES[strategy](sight, key);
    return plays[below(key, 0, plays.length)];
  };
}
