// Randomness without state, as "Chance" in docs/rules.md has it: every draw is a hash of what it is for.

/** A delay and a choice take the seat added on. */
export const PURPOSES = { deal: 0, reshuffle: 1, coin: 2, delay: 3, choice: 5 };

/** The output of SplitMix64 after `number + 1` steps. @param {bigint} key @param {number} number */
export function mix(key, number) {
  let bits = BigInt.asUintN(64, key + BigInt(number + 1) * 0x9e3779b97f4a7c15n);
  bits = BigInt.asUintN(64, (bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
  bits = BigInt.asUintN(64, (bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
  return bits ^ (bits >> 31n);
}

/** The key for one purpose at the present moment of the round.
 * @param {{roundKey: bigint, now: number, roundStartedAt: number}} game @param {number} purpose */
export function stream(game, purpose) {
  return mix(mix(game.roundKey, purpose), game.now - game.roundStartedAt);
}

/** @param {bigint} key @param {number} draw @param {number} limit */
export function below(key, draw, limit) {
  return Number(((mix(key, draw) >> 32n) * BigInt(limit)) >> 32n);
}

/** @param {bigint} key @param {number} draw */
export function fraction(key, draw) {
  return Number(mix(key, draw) >> 11n) / 2 ** 53;
}

/** @param {bigint} key @param {number[]} cards */
export function shuffled(key, cards) {
  const deck = [...cards].sort((a, b) => a - b);
  for (let last = deck.length - 1; last > 0; last--) {
    const other = below(key, last, last + 1);
    [deck[last], deck[other]] = [deck[other], deck[last]];
  }
  return deck;
}
