// The guided game's words, as in common/guide.py. Each rule is told when the table shows it.

import { DATA, fill } from "../data.js";
import { HAND, RANKS, rankOf, STOCK } from "../engine/cards.js";

/** @import {Frame, Move} from "../table.js" */

/** Of the card and of the top. @param {Frame} frame @param {Move} move */
function ranksOf({ seats, tops }, [slot, pile]) {
  return [seats[0].hand[slot], tops[pile]].map((card) => rankOf(Number(card)));
}

export class Guide {
  #line = "";
  #since = 0;
  #told = new Set();
  /** @type {import("./hints.js").Mark[]} */
  marks = [];
  /** For the near seat and the far one. */
  words = ["", ""];

  /** @param {Frame} frame @param {number} now */
  follow(frame, now) {
    const { lines, readingMs, playsPointedOut, goingWell } = DATA.guide;
    const [{ left, moves }, far] = frame.seats;
    const played = HAND + STOCK - left;
    const corner = moves.find(
      (move) => ranksOf(frame, move).reduce((a, b) => Math.abs(a - b)) === RANKS.length - 1,
    );
    const passing = { first_rule: played === 0, flip: frame.phase === "pause", corner };
    const lasting = {
      refill: played > 0,
      race: far.left < HAND + STOCK,
      highlights: played > goingWell,
      goal: left <= HAND,
    };
    const wasRead = now - this.#since >= readingMs || ["", "first_rule"].includes(this.#line);
    const [line] =
      Object.entries({ ...passing, ...(wasRead ? lasting : {}) }).find(
        ([name, holds]) => holds && !this.#told.has(name),
      ) ?? [];
    if (line) {
      if (!wasRead && this.#line in lasting) this.#told.delete(this.#line); // It gets another turn.
      [this.#line, this.#since] = [line, now];
      this.#told.add(line);
    }
    const move = (this.#line === "corner" && corner) || (played < playsPointedOut && moves[0]);
    const [card, top] = move ? ranksOf(frame, move).map((rank) => DATA.ranks[rank]) : [];
    this.marks = move ? [{ seat: 0, move, label: "" }] : [];
    const shown = this.#line === "flip" && !passing.flip ? "flipped" : this.#line;
    this.words = [move ? fill(lines.play, { card, top, key: move[0] + 1 }) : "", lines[shown] ?? ""];
  }
}
