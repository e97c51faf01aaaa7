// The table in play: the page's clock, presses on their way to the server, and what it says of them.

import { Hands, SLOT_KEYS } from "./hands.js";
import { add, SEATS, TableView } from "./table.js";

/**
 * @typedef {import("./hands.js").Intent} Intent
 * @typedef {{number: number, delay: number, isUneven: boolean, frame: import("./table.js").Frame,
 *   flights: (import("./table.js").Move | null)[], sounds: string[], callouts: [number, string, string][]}} Table
 * @typedef {{seat: number, slot: number, table: number, verdict: string, lockedUntil: number}} Verdict
 * @typedef {{mode: string, names: string[], speed: string, stage: string}} Room
 */

const isTouchScreen = matchMedia("(pointer: coarse)").matches;

export class Game {
  /** @type {Table | null} */
  #table = null;
  /** @type {Room | null} */
  #room = null;
  #arrivedAt = 0;
  #count = 0;
  #nextFrame = 0;
  /** Presses that wait for the seat's last card to land. @type {(Intent & {fitted: boolean})[][]} */
  #kept = [[], []];
  /** The table on which each seat's card in flight was pressed. */
  #thrownOn = [0, 0];
  #lockedUntil = [0, 0];

  /** @param {HTMLElement} bar @param {HTMLElement} felt @param {import("./sound.js").Speaker} speaker
   * @param {(message: object) => void} send */
  constructor(bar, felt, speaker, send) {
    for (const element of [bar, felt]) element.replaceChildren();
    this.view = new TableView(bar, felt);
    this.hands = new Hands(this.view, this);
    this.speaker = speaker;
    this.send = send;
    const point = (/** @type {PointerEvent} */ event) => {
      if (!this.isRunning || event.button > 0) return;
      if (event.type === "pointerdown") felt.setPointerCapture(event.pointerId);
      this.hands.point(event);
      this.#mark();
    };
    Object.assign(felt, {
      onpointerdown: point,
      onpointermove: point,
      onpointerup: point,
      onpointercancel: point,
    });
  }

  get isRunning() {
    return this.#room?.stage === "running";
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    if (this.isRunning && this.hands.key(event)) event.preventDefault();
    this.#mark();
  }

  /** @param {Room} room @param {boolean} isOneTap */
  showRoom(room, isOneTap) {
    const isFirst = !this.#room;
    this.#room = room;
    this.hands.seats = room.mode === "device" ? SEATS : [0];
    this.hands.isOneTap = isOneTap;
    this.view.cloth.classList.toggle("turned", room.mode === "device" && isTouchScreen);
    if (isFirst) this.#showKeys();
    this.#showPlayers();
    for (const seat of this.hands.seats)
      this.view.say(seat, room.stage === "starting" ? "Get ready…" : "", "", Infinity);
    if (!this.isRunning) this.stop();
  }

  /** A card that was on its way goes back. If the server has it, it lands when the game goes on. */
  stop() {
    if (this.#room && this.isRunning) this.#room = { ...this.#room, stage: "waiting" };
    cancelAnimationFrame(this.#nextFrame);
    this.#kept = [[], []];
    this.hands.letGo();
    for (const seat of SEATS) this.view.callBack(seat);
    this.#mark();
  }

  /** @param {Table} table */
  showTable(table) {
    const [before, { events }] = [this.#table, table.frame];
    [this.#table, this.#arrivedAt] = [table, performance.now()];
    if (events.some(({ kind }) => kind === "deal")) this.#lockedUntil = [0, 0];
    this.view.show(table.frame, events.length > 0);
    table.flights.forEach((move, seat) => {
      // One that was in the air at a pause.
      if (move && this.isRunning && !this.view.flights[seat]) this.view.throwCard(seat, move, 0, undefined);
    });
    for (const name of table.sounds) this.speaker.play(name);
    for (const [seat, text, tone] of table.callouts) this.view.say(seat, text, tone);
    if (before?.delay !== table.delay || before.isUneven !== table.isUneven) this.#showPlayers();
    if (table.isUneven && !before?.isUneven) this.view.say(1, "Uneven race: a slow connection", "bad", 3000);
    for (const seat of SEATS) {
      this.#sendKept(
        seat,
        table.frame.now,
        events.some((event) => event.kind === "land" && event.seat === seat),
      );
    }
    this.#runClock();
  }

  /** Of a press that threw no card. @param {Verdict} verdict */
  showVerdict({ seat, slot, table, verdict, lockedUntil }) {
    if (this.view.flights[seat]?.slot === slot && this.#thrownOn[seat] === table) this.view.callBack(seat);
    if (verdict === "late") {
      this.view.say(seat, "Too late", "bad");
      this.speaker.play("race_lost");
    } else if (verdict === "wrong" && lockedUntil > this.#clock()) {
      this.view.say(seat, "That card does not fit", "", lockedUntil - this.#clock());
      this.speaker.play("lock");
    }
    this.#lockedUntil[seat] = lockedUntil;
    this.#sendKept(seat, this.#clock(), false);
  }

  /** @param {number} seat @param {number} slot */
  canTake(seat, slot) {
    const isBusy =
      this.view.flights[seat]?.slot === slot || this.#kept[seat].some((kept) => kept.slot === slot);
    return !isBusy && typeof this.#table?.frame.seats[seat].hand[slot] === "number";
  }

  /** @param {Intent} intent */
  press(intent) {
    if (!this.view.flights[intent.seat]) return this.#throw(intent, this.#clock(intent.at));
    this.#kept[intent.seat].push({
      ...intent,
      dropped: undefined,
      fitted: this.#pilesFor(intent.seat, intent.slot).length > 0,
    });
    if (intent.dropped) this.view.refuse(intent.seat, intent.slot, intent.dropped);
  }

  /** A pile's key, pressed for a card that is waiting its turn. @param {number} seat @param {number} pile */
  steer(seat, pile) {
    const last = this.#kept[seat].at(-1);
    if (last?.asks) Object.assign(last, { asks: false, aim: pile });
  }

  /** The newest table's time, plus the time since it arrived. */
  #clock(at = performance.now()) {
    return (this.#table?.frame.now ?? 0) + Math.max(at - this.#arrivedAt, 0);
  }

  /** Not the one that the seat's own card is about to cover. @param {number} seat @param {number} slot */
  #pilesFor(seat, slot) {
    const moves = this.#table?.frame.seats[seat].moves ?? [];
    return moves
      .filter((move) => move[0] === slot && move[1] !== this.view.flights[seat]?.pile)
      .map((move) => move[1]);
  }

  /** @param {Intent} intent @param {number} at */
  #throw({ seat, slot, dropped, held, ...intent }, at) {
    if (!this.#table || at < this.#lockedUntil[seat]) return this.view.refuse(seat, slot, dropped);
    const fitting = this.#pilesFor(seat, slot);
    if (intent.asks && fitting.length === 2) {
      this.hands.chosen[seat] = { slot, at: intent.at };
      return;
    }
    const pile = intent.pile ?? fitting.find((each) => each === intent.aim) ?? fitting[0] ?? null;
    this.send({ type: "press", seat, slot, pile, table: this.#table.number, at, held });
    if (!fitting.includes(pile)) return this.view.refuse(seat, slot, dropped);
    this.hands.chosen[seat] = null;
    this.#thrownOn[seat] = this.#table.number;
    this.view.throwCard(seat, [slot, pile], this.#table.delay, dropped);
  }

  /** A card that was to follow one that came back is no mistake, and is dropped.
   * @param {number} seat @param {number} at @param {boolean} hasLanded */
  #sendKept(seat, at, hasLanded) {
    const isOver = !this.isRunning || /over$/.test(this.#table?.frame.phase ?? "");
    while (!isOver && !this.view.flights[seat]) {
      const intent = this.#kept[seat].shift();
      if (!intent) break;
      if (hasLanded || intent.fitted || this.#pilesFor(seat, intent.slot).length) this.#throw(intent, at);
    }
    this.#mark();
  }

  #runClock() {
    cancelAnimationFrame(this.#nextFrame);
    if (!this.isRunning) return;
    const count = this.view.showTime(this.#clock());
    if (count !== this.#count && (count === 1 || count === 2)) this.speaker.play("count");
    this.#count = count;
    for (const seat of SEATS) {
      const isLocked = this.#clock() < this.#lockedUntil[seat];
      for (const { element } of this.view.hands[seat]) element.classList.toggle("locked", isLocked);
    }
    this.#nextFrame = requestAnimationFrame(() => this.#runClock());
  }

  /** Light the cards that fit, lift those that are chosen, held or waiting, and ring their piles. */
  #mark() {
    const wanted = new Set();
    for (const seat of SEATS) {
      const taken = [...this.hands.grips.values(), ...this.#kept[seat]].filter((each) => each.seat === seat);
      const slots = [...taken, this.hands.chosen[seat]].map((each) => each?.slot);
      this.view.hands[seat].forEach(({ card }, slot) => {
        card.classList.toggle("fits", this.#pilesFor(seat, slot).length > 0);
        card.classList.toggle("chosen", slots.includes(slot));
        if (slots.includes(slot)) for (const pile of this.#pilesFor(seat, slot)) wanted.add(pile);
      });
    }
    for (const pile of SEATS) this.view.piles[pile].card.classList.toggle("wanted", wanted.has(pile));
  }

  #showPlayers() {
    if (!this.#room) return;
    const delay = this.#table
      ? `Delay ${this.#table.delay}\u00a0ms${this.#table.isUneven ? ", uneven" : ""}`
      : "";
    this.view.showPlayers(this.#room.names, [delay, this.#room.speed]);
  }

  #showKeys() {
    const pileKeys = this.hands.seats.length === 2 ? ["AD", "←→"] : ["←→"];
    for (const seat of this.hands.seats) {
      const cap = (/** @type {{element: Element}} */ place, /** @type {string} */ key) =>
        add(place.element, "kbd", seat ? "key top" : "key", key);
      for (const [slot, place] of this.view.hands[seat].entries()) cap(place, SLOT_KEYS[seat][slot]);
      if (!this.hands.isOneTap) for (const pile of SEATS) cap(this.view.piles[pile], pileKeys[seat][pile]);
    }
  }
}
