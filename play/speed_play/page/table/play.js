// The table in play: its clock, presses on their way to the game, and what the game says of them.

import { DATA } from "../data.js";
import { addButton } from "../dom.js";
import { isOneTap, settings } from "../kept/settings.js";
import { clockText, SEATS, TableView } from "../table.js";
import { speedText } from "../wording.js";
import { faceOf, moodAt, placeOnLadder, showMood } from "./animals.js";
import { Cues } from "./cues.js";
import { Guide } from "./guide.js";
import { Hands } from "./hands.js";
import { bestMove, Hints } from "./hints.js";
import { Marks } from "./marks.js";
import { sound } from "./sound.js";

/**
 * @import {Intent} from "./hands.js"
 * @import {Room, Table, Verdict} from "../messages.js"
 */

const isTouchScreen = matchMedia("(pointer: coarse)").matches;

export class Play {
  /** @type {Table | null} */
  #table = null;
  #arrivedAt = 0;
  #count = 0;
  #nudgedFor = -1;
  #nextFrame = 0;
  #hints = new Hints();
  /** Presses that wait for the seat's last card to land. @type {(Intent & {fitted: boolean})[][]} */
  #kept = [[], []];
  /** The table on which each seat's card in flight was pressed. */
  #thrownOn = [0, 0];
  #lockedUntil = [0, 0];

  /** @param {HTMLElement} bar @param {HTMLElement} felt @param {Room} room @param {(message: object) => void} send */
  constructor(bar, felt, room, send) {
    for (const element of [bar, felt]) element.replaceChildren();
    this.room = room;
    this.send = send;
    this.people = room.mode === "device" ? SEATS : [0];
    this.view = new TableView(bar, felt);
    this.hands = new Hands(this.view, this.people, this);
    this.marks = new Marks(this.view, this.people);
    const place = placeOnLadder(room.local?.terms.opponent);
    this.face = place < 0 ? null : showMood(faceOf(place), "calm");
    this.cues = new Cues(this.people, DATA.ladder[place]?.cry);
    this.guide = room.local?.terms.kind === "guided" ? new Guide() : null;
    const strip = /** @type {Element} */ (this.view.messages[1].parentElement);
    this.resumeButton = addButton(
      strip,
      ["Paused: resume", () => send({ type: "want", wish: "play" })],
      "primary resume",
    );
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
    return this.room.stage === "running";
  }

  get #hasHighlights() {
    return settings.hasHighlights || this.guide !== null;
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    if (this.isRunning && this.hands.key(event)) event.preventDefault();
    this.#mark();
  }

  /** In a pause with the cards in sight. @param {boolean} isOffered */
  offerResuming(isOffered) {
    this.resumeButton.hidden = !isOffered;
  }

  hint() {
    const frame = this.#table?.frame;
    if (!frame) return;
    for (const seat of this.people)
      this.#hints.moves.set(seat, bestMove(this.room.rules, frame, seat, frame.seats[seat].moves));
    for (const seat of this.people) this.view.hush(seat);
    this.#mark();
  }

  /** Also after a change of the settings. */
  showRoom(room = this.room) {
    this.room = room;
    this.hands.isOneTap = isOneTap(room.ruleSet) || this.guide !== null;
    const { classList } = this.view.cloth;
    classList.toggle("turned", room.mode === "device" && (settings.isFarSeatTurned ?? isTouchScreen));
    classList.toggle("one-tap", this.hands.isOneTap);
    this.#showPlayers();
    if (this.isRunning) return;
    this.stop();
    if (room.game) this.view.showTime(room.game.now);
  }

  /** A card that was on its way goes back. If the game has it, it lands when the game goes on. */
  stop() {
    if (this.isRunning) this.room = { ...this.room, stage: "waiting" };
    cancelAnimationFrame(this.#nextFrame);
    this.#kept = [[], []];
    this.hands.letGo();
    for (const seat of SEATS) this.view.callBack(seat);
    this.#mark();
  }

  /** @param {Table} table */
  showTable(table) {
    const [before, { frame }] = [this.#table, table];
    [this.#table, this.#arrivedAt] = [table, performance.now()];
    if (frame.events.some(({ kind }) => kind === "deal" || kind === "round_over")) {
      this.#lockedUntil = [0, 0];
      this.#hints.moves.clear();
    }
    this.view.show(frame, frame.events.length > 0);
    table.flights.forEach((move, seat) => {
      // One that was in the air at a pause.
      if (move && this.isRunning && !this.view.flights[seat]) this.view.throwCard(seat, move, 0, undefined);
    });
    this.#hints.follow(frame);
    if (this.face) showMood(this.face, moodAt(table));
    this.#cue(this.cues.of(frame));
    if (before?.delay !== table.delay || before.isUneven !== table.isUneven) this.#showPlayers();
    if (table.isUneven && !before?.isUneven) this.view.say(1, "Uneven race: a slow connection", "bad", 3000);
    for (const seat of SEATS) {
      this.#sendKept(
        seat,
        frame.now,
        frame.events.some((event) => event.kind === "land" && event.seat === seat),
      );
    }
    this.#runClock();
  }

  /** @param {Verdict} verdict */
  showVerdict({ seat, slot, table, verdict, lockedUntil }) {
    if (this.view.flights[seat]?.slot === slot && this.#thrownOn[seat] === table) this.view.callBack(seat);
    if (verdict === "late") this.#cue(this.cues.race(seat));
    if (verdict === "wrong") sound(lockedUntil > this.#clock() ? "lock" : "back");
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
    const fitted = this.#pilesFor(intent.seat, intent.slot).length > 0;
    this.#kept[intent.seat].push({ ...intent, dropped: undefined, fitted });
    if (intent.dropped) this.view.refuse(intent.seat, intent.slot, intent.dropped);
  }

  /** A pile's key, pressed for a card that is waiting its turn. @param {number} seat @param {number} pile */
  steer(seat, pile) {
    const last = this.#kept[seat].at(-1);
    if (last?.asks) Object.assign(last, { asks: false, aim: pile });
  }

  /** The newest table's time, plus the time since it arrived. */
  #clock(at = performance.now()) {
    if (!this.isRunning) return this.room.game?.now ?? 0;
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
    const best = bestMove(
      this.room.rules,
      this.#table.frame,
      seat,
      fitting.map((pile) => [slot, pile]),
    );
    const pile = intent.pile ?? fitting.find((each) => each === intent.aim) ?? best?.[1] ?? null;
    this.send({ type: "press", seat, slot, pile, table: this.#table.number, at, held });
    if (pile === null || !fitting.includes(pile)) return this.view.refuse(seat, slot, dropped);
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

  /** @param {import("./cues.js").Cued} cued */
  #cue({ sounds, callouts }) {
    for (const name of sounds) sound(name);
    for (const [seat, text, tone] of callouts) this.view.say(seat, text, tone);
  }

  #runClock() {
    cancelAnimationFrame(this.#nextFrame);
    if (!this.isRunning || !this.#table) return;
    const count = this.view.showTime(this.#clock());
    if (count !== this.#count && (count === 1 || count === 2)) sound("count");
    this.#count = count;
    if (this.#nudgedFor !== this.#table.changedAt && this.people.some((seat) => this.#isNudged(seat))) {
      this.#nudgedFor = this.#table.changedAt;
      sound("nudge");
    }
    this.guide?.follow(this.#table.frame, this.#clock());
    this.#mark();
    this.#nextFrame = requestAnimationFrame(() => this.#runClock());
  }

  /** @param {number} seat */
  #isNudged(seat) {
    if (!this.#table?.frame.seats[seat].moves.length || this.#hasHighlights) return false;
    return this.#clock() - this.#table.changedAt >= DATA.nudgeMs;
  }

  #mark() {
    const isLocked = SEATS.map((seat) => this.#clock() < this.#lockedUntil[seat]);
    const seats = this.people.map((seat) => {
      const taken = [...this.hands.grips.values(), ...this.#kept[seat]].filter((each) => each.seat === seat);
      for (const { element } of this.view.hands[seat]) element.classList.toggle("locked", isLocked[seat]);
      return {
        lifted: [...taken, this.hands.chosen[seat]].flatMap((each) => each?.slot ?? []),
        isChoosing: this.hands.chosen[seat] !== null,
        isLit: this.#hasHighlights && !isLocked[seat],
        pilesFor: (/** @type {number} */ slot) => this.#pilesFor(seat, slot),
      };
    });
    const { marks } = this.#hints;
    this.marks.show(seats, marks.length ? marks : (this.guide?.marks ?? []));
    for (const seat of SEATS)
      this.view.tell(seat, isLocked[seat] ? DATA.phrases.locked : this.#wordsFor(seat));
  }

  /** @param {number} seat */
  #wordsFor(seat) {
    if (this.room.stage === "starting" && this.room.isCompiling)
      return seat ? "" : "The server is compiling: up to 20 s";
    if (this.room.stage === "starting") return this.people.includes(seat) ? "Get ready…" : "";
    if (!this.#table) return "";
    const nudge = this.#isNudged(seat) && DATA.phrases.nudge;
    return (
      this.#hints.wordsFor(this.#table.frame, seat) ||
      nudge ||
      (this.isRunning && this.guide?.words[seat]) ||
      ""
    );
  }

  #showPlayers() {
    const { names, reactionMs, lagMs, local } = this.room;
    const { delay, isUneven } = this.#table ?? {};
    let near = local?.terms.toBeatMs ? `To beat: ${clockText(local.terms.toBeatMs)}` : "";
    if (local?.practice) near = "Practice";
    if (delay) near = `Delay ${delay}\u00a0ms${isUneven ? ", uneven" : ""}`;
    this.view.showPlayers(names, [
      near,
      reactionMs === null || this.face ? "" : speedText(reactionMs, lagMs),
    ]);
    if (this.face) this.view.plates[1].append(this.face);
  }
}
