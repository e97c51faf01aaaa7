// Judges each try of one person to play a card, as coach/presses.py does: it fitted, lost a race, or was wrong.

import { DATA } from "../data.js";
import { isAmong } from "../engine/cards.js";
import { isLanding } from "../engine/clock.js";

/** @import {GameEvent, Move} from "../engine/cards.js" */

/** @param {number[]} presses */
export function isMashing([right, wrong]) {
  return right < DATA.presses.leastAccuracy * (right + wrong);
}

export class PressJudge {
  /** The plays that the other player has taken away, and when. @type {{move: Move, at: number}[]} */
  #taken = [];
  #excusedUntil = 0;
  #playedAt = 0;

  /** It keeps its counts in `tries`. @param {number} seat @param {import("../kept/games.js").Tries} tries */
  constructor(seat, tries) {
    this.seat = seat;
    this.tries = tries;
  }

  /** `before` has the seat's plays before the events. @param {Move[]} before @param {GameEvent[]} events @param {number} now */
  follow(before, events, now) {
    for (const event of events) {
      const isOwn = event.seat === this.seat;
      if (event.kind === "deal") [this.#taken, this.tries.lockedUntil] = [[], 0];
      else if (isLanding(event) && isOwn) {
        this.#taken = this.#taken.filter(
          ({ move, at }) => at > this.#playedAt && move[0] !== event.move?.[0],
        );
      } else if (isLanding(event)) this.#taken.push(...before.map((move) => ({ move, at: now })));
      else if (event.kind === "race_lost" && isOwn) this.#excusedUntil = now + DATA.presses.followThroughMs;
    }
  }

  /** The card was picked up `heldMs` ago.
   * @param {Move[]} moves @param {{slot: number, pile: number | null, heldMs: number}} press @param {number} now */
  judge(moves, { slot, pile, heldMs }, now) {
    if (pile !== null && isAmong(moves, [slot, pile])) {
      this.#playedAt = now;
      return this.#count("right");
    }
    if (this.#taken.some(({ move, at }) => move[0] === slot && now - heldMs - at <= DATA.presses.tooLateMs)) {
      this.#excusedUntil = now + DATA.presses.followThroughMs;
      this.#taken = this.#taken.filter(({ move }) => move[0] !== slot);
      return "late";
    }
    if (now >= this.#excusedUntil) return this.#count("wrong");
    this.#excusedUntil = 0;
    return "late";
  }

  /** Under Strict. @param {number} now */
  lock(now) {
    this.tries.lockedUntil = now + DATA.presses.lockMs * this.tries.wereWrong.filter(Boolean).length;
  }

  /** @param {"right" | "wrong"} verdict */
  #count(verdict) {
    this.tries.presses[Number(verdict === "wrong")] += 1;
    this.tries.wereWrong = [...this.tries.wereWrong, verdict === "wrong"].slice(-DATA.presses.recent);
    return verdict;
  }
}
