// One game, tick by tick, with a person or a bot in each seat.

import { BOTH, deal, undealtGame } from "./cards.js";
import { PURPOSES, stream } from "./chance.js";
import { delayOf, eventsOf, isAsked, runTick, throwCard } from "./clock.js";
import { look } from "./sight.js";

/**
 * @import {Move, Reflexes, Rules} from "./cards.js"
 * @typedef {{choose: import("./strategies.js").Policy, reflexes: Reflexes}} Bot
 * @typedef {[chosenAt: number, seat: number, slot: number, pile: number, landsAt: number]} Throw
 */

export class Match {
  /** With the deal, they are the whole game. @type {Throw[]} */
  throws = [];

  /** It goes on from the `throws` up to `now`.
   * @param {{rules: Rules, seed: number, deck?: number[] | null, throws?: Throw[], now?: number}} past
   * @param {(Bot | null)[]} bots */
  constructor({ rules, seed, deck = null, throws = [], now = 0 }, bots) {
    this.bots = bots;
    this.game = undealtGame(
      rules,
      seed,
      bots.map((bot) => bot?.reflexes ?? null),
    );
    deal(this.game, deck);
    for (const [chosenAt, seat, slot, pile, landsAt] of throws) {
      this.#replayTo(chosenAt);
      if (!this.#throw(seat, [slot, pile], landsAt))
        throw new Error(`a throw at ${chosenAt} ms is impossible`);
    }
    this.#replayTo(now);
    this.#askBots();
  }

  /** Gives the tick's events. After the end of a round, it deals the next. */
  tick() {
    runTick(this.game);
    this.#askBots();
    return eventsOf(this.game);
  }

  /** Says whether a card left. @param {number} seat @param {Move} move */
  play(seat, move) {
    return this.#throw(seat, move, this.game.now + delayOf(this.game, seat));
  }

  /** In place of another. @param {number} seat @param {Bot} bot */
  seatBot(seat, bot) {
    this.bots[seat] = bot;
    this.game.players[seat].reflexes = bot.reflexes;
  }

  /** @param {number} seat @param {Move} move @param {number} landsAt */
  #throw(seat, move, landsAt) {
    const hasLeft = throwCard(this.game, seat, move, landsAt);
    if (hasLeft) this.throws.push([this.game.now, seat, ...move, landsAt]);
    return hasLeft;
  }

  #askBots() {
    for (const seat of BOTH) {
      const { game, bots } = this;
      if (!bots[seat] || !isAsked(game, seat)) continue;
      const move = bots[seat].choose(look(game, seat), stream(game, PURPOSES.choice + seat));
      if (!move || !this.play(seat, move)) game.players[seat].waitedAt = game.now;
    }
  }

  /** @param {number} time */
  #replayTo(time) {
    while (this.game.now < time && this.game.phase !== "over") runTick(this.game);
    if (this.game.now !== time) throw new Error(`the game has no tick at ${time} ms`);
  }
}
