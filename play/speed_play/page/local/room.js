// Runs a game by the page's clock, and speaks to the table in the messages that the server does.

import { DATA } from "../data.js";
import { isRunning, TICK_MS } from "../engine/cards.js";
import { eventsOf } from "../engine/clock.js";
import { dropGame, gameOfThisTab, savedGames, saveGame } from "../kept/games.js";
import { addRecord, allRecords, noteSeen } from "../kept/records.js";
import { LocalGame } from "./game.js";

const SAVE_GAP_MS = 1000;

export class LocalRoom {
  /** `wait` is a pause that the player asked for, and `away` one that they did not. */
  #wish = "away";
  #clock = 0;
  #clockReadAt = 0;
  #nextFrame = 0;
  #number = 0;
  #lastSaved = { text: "", now: 0 };
  #ending = new AbortController();

  /** It waits to be told to play. @param {import("../kept/games.js").SavedGame} saved
   * @param {(message: any) => void} onMessage */
  constructor(saved, onMessage) {
    this.local = new LocalGame(saved);
    this.onMessage = onMessage;
    if (savedGames().some(({ key }) => key === saved.key)) this.#noteSaved(saved);
    const options = { signal: this.#ending.signal };
    for (const kind of ["blur", "pagehide"]) addEventListener(kind, () => this.#pause("away"), options);
    document.addEventListener("visibilitychange", () => document.hidden && this.#pause("away"), options);
    this.#keepRecord();
    this.#tellTable(saved.now === 0 ? eventsOf(this.local.game) : []);
    this.#tellState();
  }

  /** Beside the server's requests, it takes `hint` and `opponent`. @param {any} message */
  send(message) {
    if (message.type === "press") return this.#press(message);
    if (message.type === "leave") {
      this.close();
      return dropGame(this.local.notes.key);
    }
    if (!this.followOtherTabs()) return;
    if (message.type === "want") return message.wish === "play" ? this.#play() : this.#pause(message.wish);
    if (message.type === "hint") this.local.notes.hadHint = true;
    if (message.type === "opponent") this.local.changeOpponent(message.id);
    this.#save();
    this.#tellState();
  }

  close() {
    this.#pause("away");
    this.#ending.abort();
    cancelAnimationFrame(this.#nextFrame);
    gameOfThisTab.forget();
  }

  /** Take up what another tab has made of this game. False if it has finished it and moved on. */
  followOtherTabs() {
    const { notes, game } = this.local;
    if (this.#wish === "play" || game.phase === "over" || !this.#lastSaved.text) return true;
    const saved = savedGames().find(({ key }) => key === notes.key);
    if (!saved && allRecords().some(({ key }) => key === notes.key)) {
      this.#tell({ type: "closed", reason: "It was played to its end in another tab." });
      return false;
    }
    if (!saved)
      notes.terms = { ...notes.terms, isRepeat: true }; // It was given up there, perhaps much later.
    else if (JSON.stringify(saved) !== this.#lastSaved.text) {
      this.local = new LocalGame(saved);
      this.#noteSaved(saved);
      this.#tellTable([]);
      this.#tellState();
    }
    return true;
  }

  #play() {
    const { game, notes } = this.local;
    if (this.#wish === "play" || game.phase === "over") return this.#tellState();
    if (notes.terms.kind === "daily" || notes.terms.kind === "challenge") noteSeen(notes.terms.seed);
    const events = game.phase === "round_over" ? this.local.tick() : [];
    [this.#wish, this.#clock, this.#clockReadAt] = ["play", game.now, performance.now()];
    gameOfThisTab.set(notes.key);
    this.#save();
    this.#tellState();
    this.#tellTable(events);
    this.#runFrame();
  }

  /** @param {string} wish */
  #pause(wish) {
    this.#catchUp();
    if (this.#wish !== "play") return;
    if (wish === "wait") this.local.notePause();
    this.#stop(wish);
  }

  /** @param {string} wish */
  #stop(wish) {
    this.#wish = wish;
    cancelAnimationFrame(this.#nextFrame);
    this.#keepRecord();
    this.#save();
    this.#tellState();
  }

  #runFrame() {
    this.#nextFrame = requestAnimationFrame(() => this.#runFrame());
    this.#catchUp();
    if (this.#wish === "play" && this.local.game.now > this.#lastSaved.now + SAVE_GAP_MS) this.#save();
  }

  /** If the device itself stood still, the game loses that time: a bot must not catch up on it. */
  #catchUp() {
    if (this.#wish !== "play") return;
    const elapsed = performance.now() - this.#clockReadAt;
    this.#clockReadAt += elapsed;
    this.#clock += Math.min(elapsed, DATA.stallMs);
    while (this.#wish === "play" && this.local.game.now + TICK_MS <= this.#clock) this.#tick();
    if (this.#wish === "play" && elapsed > DATA.stallMs) this.#tellTable([]);
  }

  #tick() {
    const events = this.local.tick();
    if (events.length) this.#tellTable(events);
    if (!isRunning(this.local.game)) this.#stop("wait");
    else if (events.length) this.#save();
  }

  /** A card lands at once. The game is then up to a tick ahead of the clock, which catches up. @param {any} press */
  #press(press) {
    this.#catchUp();
    const verdict = this.#wish === "play" ? this.local.press(press) : "void";
    if (verdict === "right") return this.#tick();
    const { seat, slot, table } = press;
    this.#tell({
      type: "verdict",
      seat,
      slot,
      table,
      verdict,
      lockedUntil: this.local.notes.tries[seat].lockedUntil,
    });
  }

  #keepRecord() {
    const record = this.local.record();
    if (record) addRecord(record);
  }

  #save() {
    const { saved } = this.local;
    this.#noteSaved(saved);
    saveGame(saved);
  }

  /** @param {import("../kept/games.js").SavedGame} saved */
  #noteSaved(saved) {
    this.#lastSaved = { text: JSON.stringify(saved), now: saved.now };
  }

  /** @param {import("../engine/cards.js").GameEvent[]} events */
  #tellTable(events) {
    const { winner, roundStartedAt, changedAt } = this.local.game;
    const [number, frame] = [++this.#number, this.local.frameOf(events)];
    this.#tell({
      type: "table",
      number,
      delay: 0,
      isUneven: false,
      frame,
      flights: [],
      winner,
      roundStartedAt,
      changedAt,
    });
  }

  #tellState() {
    const { game, notes, opponent, names, people, practice } = this.local;
    const { terms, tries } = notes;
    this.#tell({
      type: "room",
      mode: opponent ? "bot" : "device",
      ruleSet: terms.ruleSet,
      rules: terms.rules,
      isStrict: terms.isStrict,
      names,
      reactionMs: opponent?.reflexes.reaction_ms ?? null,
      stage: this.#wish === "play" ? "running" : "waiting",
      wish: this.#wish === "play" ? "play" : "wait",
      game: { now: game.now, phase: game.phase, presses: people.map((seat) => [...tries[seat].presses]) },
      local: { terms, practice, showsCards: this.#wish !== "away" },
    });
  }

  /** Never in the middle of the table's own call, just as from a socket, but before the next frame is drawn.
   * @param {object} message */
  #tell(message) {
    queueMicrotask(() => this.#ending.signal.aborted || this.onMessage(message));
  }
}
