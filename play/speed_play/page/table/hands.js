// Taps, drags, flicks and keys, turned into intents. What fits is always the game's word.

import { DATA } from "../data.js";
import { middleOf, SEATS } from "../table.js";

/**
 * A card to play: on `pile`, or else on one that fits, by preference `aim`. With `asks`, a card that fits
 * both piles is only chosen. Times are on the clock of `performance.now()`.
 * @typedef {{seat: number, slot: number, at: number, held: number, pile?: number, aim?: number,
 *   asks?: boolean, dropped?: DOMRect}} Intent
 * @typedef {{x: number, y: number}} Point
 * @typedef {{seat: number, slot: number, start: Point, began: number, farthest: number,
 *   trail: (Point & {at: number})[]}} Grip
 */

/** Distances are in card widths. @type {Record<string, number>} */
const GESTURES = DATA.gestures;
/** By the key's place on the keyboard, so that no layout needs Shift. @type {string[][]} */
const PILE_CODES = DATA.keys.piles.map((/** @type {string} */ keys) =>
  [...keys].map((key) => ({ "←": "ArrowLeft", "→": "ArrowRight" })[key] ?? `Key${key}`),
);

/** @param {DOMRect} rect @param {Point} point */
function holds(rect, { x, y }, marginX = 0, marginY = marginX) {
  return (
    x >= rect.left - marginX &&
    x <= rect.right + marginX &&
    y >= rect.top - marginY &&
    y <= rect.bottom + marginY
  );
}

export class Hands {
  isOneTap = true;
  /** Each seat's chosen card. @type {({slot: number, at: number} | null)[]} */
  chosen = [null, null];
  /** @type {Map<number, Grip>} */
  grips = new Map();

  /** @param {import("../table.js").TableView} view @param {number[]} seats
   * @param {{canTake(seat: number, slot: number): boolean, press(intent: Intent): void,
   *   steer(seat: number, pile: number): void}} game */
  constructor(view, seats, game) {
    this.seats = seats;
    this.view = view;
    this.game = game;
  }

  letGo() {
    for (const id of this.grips.keys()) this.#putBack(id);
    this.chosen = [null, null];
  }

  /** Says whether it was one of ours. @param {KeyboardEvent} event */
  key({ code, timeStamp: at }) {
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(code)?.[1];
    for (const seat of digit ? this.seats : []) {
      const slot = DATA.keys.slots[seat].indexOf(digit ?? "");
      const asks = !this.isOneTap && this.chosen[seat]?.slot !== slot;
      if (slot >= 0 && this.game.canTake(seat, slot)) this.#play({ seat, slot, at, asks });
    }
    const owner = SEATS.find((seat) => PILE_CODES[seat].includes(code));
    if (owner === undefined) return Boolean(digit);
    const pile = PILE_CODES[owner].indexOf(code);
    this.#chosenTo(Math.min(owner, this.seats.length - 1), pile, at); // Alone, both pairs of keys are yours.
    return true;
  }

  /** @param {PointerEvent} event */
  point(event) {
    const { type, pointerId: id, timeStamp: at } = event;
    const [point, grip] = [{ x: event.clientX, y: event.clientY }, this.grips.get(id)];
    if (type === "pointerdown") return this.#press(id, point, at);
    if (!grip) return;
    if (type === "pointercancel") return this.#putBack(id);
    const [x, y] = [point.x - grip.start.x, point.y - grip.start.y];
    grip.trail.push({ ...point, at });
    while (grip.trail.length > 1 && grip.trail[1].at <= at - GESTURES.flick_window_ms) grip.trail.shift();
    grip.farthest = Math.max(grip.farthest, Math.hypot(x, y));
    this.view.hands[grip.seat][grip.slot].card.style.transform = `translate(${x}px, ${y}px)`;
    if (type === "pointerup") this.#release(id, grip, point, at);
  }

  /** @param {number} id @param {Point} point @param {number} at */
  #press(id, point, at) {
    this.#putBack(id);
    const gap = this.view.hands[0][1].rect.left - this.view.hands[0][0].rect.right;
    for (const seat of this.seats) {
      // A card's reach includes the gap beside it and the height to which it rises.
      const slot = this.view.hands[seat].findIndex(({ rect }) =>
        holds(rect, point, (gap + 1) / 2, rect.width * GESTURES.card_margin_y),
      );
      if (slot < 0) continue;
      if (!this.game.canTake(seat, slot) || this.#gripOn(seat, slot) !== undefined) return;
      for (const animation of this.view.hands[seat][slot].card.getAnimations()) animation.finish();
      this.grips.set(id, { seat, slot, start: point, began: at, farthest: 0, trail: [{ ...point, at }] });
      return;
    }
    const pile = this.view.piles.findIndex(({ rect }) =>
      holds(rect, point, rect.width * GESTURES.pile_margin),
    );
    if (pile < 0) return;
    const nearer = Number(point.y < middleOf(this.view.piles[pile].rect).y);
    this.#chosenTo(this.seats.length > 1 ? nearer : 0, pile, at); // Each of two has their own half of a pile.
  }

  /** @param {number} id @param {Grip} grip @param {Point} finger @param {number} at */
  #release(id, { seat, slot, start, began, farthest, trail }, finger, at) {
    const { width } = this.view.hands[seat][slot].rect;
    const dropped = this.#drop(id);
    if (!dropped || farthest < GESTURES.tap_slop * width) return this.#tap(seat, slot, at);
    const [card, piles] = [middleOf(dropped), this.view.piles.map(({ rect }) => rect)];
    const middle = { x: (piles[0].left + piles[1].right) / 2, y: middleOf(piles[0]).y };
    const under = [finger, card]
      .map((point) => piles.findIndex((rect) => holds(rect, point)))
      .find((n) => n >= 0);
    const seconds = Math.min(Math.max(at - trail[0].at, GESTURES.frame_ms), GESTURES.flick_window_ms) / 1000;
    const speed = { x: (finger.x - trail[0].x) / seconds, y: (finger.y - trail[0].y) / seconds };
    const [inward, intent] = [seat ? 1 : -1, { seat, slot, at, dropped, held: at - began }];
    const reach = this.view.sides[1].rect.right - middle.x + width * GESTURES.middle_margin_x;
    const isFarEnough = (finger.y - start.y) * inward > GESTURES.flick_reach * width;
    const isHurried = at - began < GESTURES.hurried_tap_ms;
    if (isFarEnough && speed.y * inward > GESTURES.flick_per_second * width) {
      const ahead = card.x + (speed.x * (middle.y - card.y)) / speed.y;
      this.#play({ ...intent, aim: under ?? Number(ahead > middle.x) });
    } else if (under !== undefined) this.#play({ ...intent, pile: under });
    else if (
      Math.abs(card.x - middle.x) < reach &&
      Math.abs(card.y - middle.y) < piles[0].height / 2 + width * GESTURES.middle_margin_y
    ) {
      this.#play({ ...intent, pile: Number(card.x > middle.x) });
    } else if (isHurried && farthest < GESTURES.hurried_tap_slop * width) this.#tap(seat, slot, at);
    else this.view.refuse(seat, slot, dropped);
  }

  /** @param {number} seat @param {number} slot @param {number} at */
  #tap(seat, slot, at) {
    if (this.isOneTap || this.chosen[seat]?.slot === slot) this.#play({ seat, slot, at });
    else this.chosen[seat] = { slot, at }; // Even one that does not fit yet: it can be lined up for the flip.
  }

  /** @param {number} seat @param {number} pile @param {number} at */
  #chosenTo(seat, pile, at) {
    const chosen = this.chosen[seat];
    if (chosen) this.#play({ seat, slot: chosen.slot, at, pile });
    else this.game.steer(seat, pile);
  }

  /** @param {Omit<Intent, "held"> & {held?: number}} intent */
  #play(intent) {
    const { seat, slot, at } = intent;
    const chosen = this.chosen[seat]?.slot === slot ? this.chosen[seat] : null;
    if (chosen) this.chosen[seat] = null;
    // A finger still on this slot must not go on to drag the card that replaces it.
    this.#drop(this.#gripOn(seat, slot));
    this.game.press({ held: chosen ? Math.max(at - chosen.at, 0) : 0, ...intent });
  }

  /** @param {number} seat @param {number} slot */
  #gripOn(seat, slot) {
    return [...this.grips].find(([, grip]) => grip.seat === seat && grip.slot === slot)?.[0];
  }

  /** Gives the place at which the card was let go. @param {number | undefined} id */
  #drop(id = Number.NaN) {
    const grip = this.grips.get(id);
    if (!grip) return undefined;
    const { card } = this.view.hands[grip.seat][grip.slot];
    const rect = card.getBoundingClientRect();
    card.style.transform = "";
    this.grips.delete(id);
    return rect;
  }

  /** @param {number} id */
  #putBack(id) {
    const grip = this.grips.get(id);
    if (grip) this.view.refuse(grip.seat, grip.slot, this.#drop(id));
  }
}
