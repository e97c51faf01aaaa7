// Help for a person, as in common/hints.py: hints, nudges, and the pile for a tap that could go to either.

import { DATA } from "../data.js";
import { fits, isAmong } from "../engine/cards.js";

/**
 * @import {Frame, Move} from "../table.js"
 * @typedef {{seat: number, move: Move, label: string}} Mark
 */

/** The move that leaves the most other hand cards playable; the first of equals.
 * @param {import("../engine/cards.js").Rules} rules @param {Frame} frame @param {number} seat @param {Move[]} moves */
export function bestMove(rules, { seats, tops }, seat, moves) {
  const { hand } = seats[seat];
  const playable = moves.map(
    ([slot, pile]) =>
      hand.filter(
        (card, other) =>
          other !== slot && (fits(rules, card, hand[slot]) || fits(rules, card, tops[1 - pile])),
      ).length,
  );
  return moves.at(playable.indexOf(Math.max(...playable))) ?? null;
}

export class Hints {
  /** What each seat was told: a move, or that it has none. @type {Map<number, Move | null>} */
  moves = new Map();

  /** Drop those that no longer hold. @param {Frame} frame */
  follow({ events, seats }) {
    for (const [seat, hint] of this.moves) {
      const hasPlayed = events.some((event) => event.kind === "land" && event.seat === seat);
      const { moves } = seats[seat];
      if (hasPlayed || (hint ? !isAmong(moves, hint) : moves.length)) this.moves.delete(seat);
    }
  }

  /** @returns {Mark[]} */
  get marks() {
    return [...this.moves].flatMap(([seat, move]) => (move ? { seat, move, label: DATA.phrases.hint } : []));
  }

  /** @param {Frame} frame @param {number} seat */
  wordsFor({ phase }, seat) {
    if (this.moves.get(seat) !== null) return "";
    return phase === "pause" ? DATA.phrases.no_move_in_a_pause : DATA.phrases.no_move;
  }
}
