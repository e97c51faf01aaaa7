// What a game's events sound like, and what is called out over them, as in common/cues.py.

import { DATA, fill } from "../data.js";
import { isLanding } from "../engine/clock.js";

/** @typedef {{sounds: Set<string>, callouts: [seat: number, text: string, tone: string][]}} Cued */

export class Cues {
  #run = { seat: -1, at: 0, length: 0 };

  /** `listeners` are the seats whose wins sound like wins. An animal in the far seat has a `cry`.
   * @param {number[]} listeners */
  constructor(listeners, cry = "") {
    this.cry = cry;
    this.listeners = listeners;
  }

  /** @param {import("../table.js").Frame} frame */
  of(frame) {
    /** @type {Cued} */
    const cued = { sounds: new Set(), callouts: [] };
    for (const event of frame.events) {
      const { kind, seat } = event;
      if (seat !== null && isLanding(event)) this.#landing(seat, frame, cued);
      else if (seat !== null && kind === "race_lost") this.race(seat, cued);
      else if (kind === "round_over")
        cued.sounds.add(seat === null ? "draw" : this.listeners.includes(seat) ? "win" : "lose");
      else if (["flip", "stock_flip", "reshuffle", "deal"].includes(kind)) {
        this.#run.seat = -1;
        cued.sounds.add(kind.endsWith("flip") ? "flip" : "shuffle");
        if (kind.endsWith("flip") && frame.counts) cued.sounds.add("go");
      }
    }
    return cued;
  }

  /** @param {number} loser @param {Cued} cued */
  race(loser, cued = { sounds: new Set(), callouts: [] }) {
    for (const seat of [loser, 1 - loser].filter((each) => this.listeners.includes(each))) {
      const name = seat === loser ? "race_lost" : "race_won";
      cued.sounds.add(name);
      cued.callouts.push([seat, DATA.phrases[name], seat === loser ? "bad" : "good"]);
    }
    if (this.cry && loser === 0) cued.callouts.push([1, this.cry, ""]);
    return cued;
  }

  /** @param {number} seat @param {import("../table.js").Frame} frame @param {Cued} cued */
  #landing(seat, { now, seats }, { sounds, callouts }) {
    const { runGapMs, longestRun, lastCards } = DATA.cues;
    const goesOn = this.#run.seat === seat && now - this.#run.at <= runGapMs;
    const [length, isListener] = [goesOn ? this.#run.length + 1 : 1, this.listeners.includes(seat)];
    this.#run = { seat, at: now, length };
    sounds.add(isListener && length > 1 ? `run_${Math.min(length, longestRun)}` : seat ? "far_snap" : "snap");
    if (isListener && length > 2) callouts.push([seat, fill(DATA.phrases.run, { length }), "good"]);
    else if (this.cry && length > 2) callouts.push([seat, this.cry, ""]);
    if (seats[seat].left > 0 && seats[seat].left <= lastCards)
      sounds.add(isListener ? "last_cards" : "their_last_cards");
  }
}
