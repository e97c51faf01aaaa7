// This page's place at a table, whether the game runs here or on the server: its messages, panel and pauses.

import { DATA } from "../data.js";
import { byId } from "../dom.js";
import { HAND, STOCK } from "../engine/cards.js";
import { LocalRoom } from "../local/room.js";
import { canChangeOpponent, isFirstDailyTry } from "../local/terms.js";
import { Connection } from "../remote/connection.js";
import { panel } from "../table/panel.js";
import { panelWords } from "../table/panel_words.js";
import { Play } from "../table/play.js";

/**
 * @import {Button} from "../dom.js"
 * @import {Room, Table} from "../messages.js"
 * @typedef {{send(message: object): void, close(): void}} Link
 * @typedef {{buttons: Button[], remarks?: string[], isTriumph?: boolean}} Sequel
 * @typedef {{menu(): void, quit(notice?: string): void, leave(): void, newGame(): void, join(game: string): void,
 *   after(local: import("../local/game.js").LocalGame): Sequel}} Ways
 */

export class Seat {
  /** @type {Room | null} */
  room = null;
  /** @type {Table | null} */
  table = null;
  /** @type {Play | null} */
  play = null;
  isClosed = false;
  isElsewhere = false;
  #toldAt = 0;
  #isCovered = false;
  #goesOnWhenUncovered = false;

  /** `ways` lead on from the table.
   * @param {(onMessage: (message: any) => void, onLost: (isAnswering: boolean) => void) => Link} connect @param {Ways} ways */
  constructor(connect, ways) {
    this.ways = ways;
    this.link = connect(
      (message) => this.#follow(message),
      (isAnswering) => this.#showLoss(isAnswering),
    );
  }

  get local() {
    return this.link instanceof LocalRoom ? this.link.local : null;
  }

  get canGoOn() {
    return !this.isClosed && this.room?.game?.phase !== "over";
  }

  /** From the menu. Friends stay at their table between games. */
  get hasAWayBack() {
    return this.room !== null && (this.canGoOn || (this.room.mode === "friend" && !this.isClosed));
  }

  get isPaused() {
    return this.#isInMidRound && this.room?.wish === "wait" && Boolean(this.room.game);
  }

  /** Whether leaving would throw anything away, or leave a friend alone. */
  isUnderWay() {
    if (this.isClosed || (this.link instanceof LocalRoom && !this.link.followOtherTabs())) return false;
    if (this.room?.mode === "friend") return true;
    const { local } = this;
    const frame = local ? local.frameOf([]) : this.room?.game && this.table?.frame;
    if (!frame || frame.phase === "over" || local?.notes.terms.kind === "guided") return false;
    return this.isOnlyTry || frame.seats.some(({ left, rounds }) => left < HAND + STOCK || rounds > 0);
  }

  get isOnlyTry() {
    const terms = this.local?.notes.terms;
    return terms !== undefined && (isFirstDailyTry(terms) || (terms.kind === "challenge" && !terms.isRepeat));
  }

  get canChangeOpponent() {
    return this.local !== null && this.canGoOn && canChangeOpponent(this.local.notes.terms);
  }

  get #isInMidRound() {
    return !this.isClosed && !/over$/.test(this.room?.game?.phase ?? "");
  }

  /** @param {string} wish */
  want(wish) {
    this.#goesOnWhenUncovered = false;
    this.link.send({ type: "want", wish });
  }

  switchPause() {
    if (this.#isInMidRound) this.want(this.room?.wish === "wait" ? "play" : "wait");
  }

  resume() {
    if (this.#isCovered) this.#goesOnWhenUncovered = true;
    else if (this.#isInMidRound && !this.room?.invitation && this.room?.friend?.wish !== "new")
      this.want("play");
  }

  /** The menu and the dialogs pause a game, and it goes on when they close. A question hides the cards, and so
   * is not held against the player. @param {boolean} isCovered */
  cover(isCovered, isQuestion = false) {
    if (isCovered === this.#isCovered) return;
    this.#isCovered = isCovered;
    if (isCovered && (this.room?.wish ?? "play") === "play") {
      this.want(isQuestion && this.local ? "away" : "wait");
      this.#goesOnWhenUncovered = this.room !== null;
    } else if (!isCovered && this.#goesOnWhenUncovered) this.resume();
  }

  hint() {
    if (DATA.home === "study" || !this.table || !this.#isInMidRound || panel.words) return;
    if (this.local) this.link.send({ type: "hint" });
    this.play?.hint();
  }

  leave() {
    this.link.send({ type: "leave" });
    this.link.close();
    this.play?.stop();
  }

  /** @param {any} message */
  #follow(message) {
    if (message.type === "table") {
      this.table = message;
      this.play?.showTable(message);
    }
    if (message.type === "verdict") this.play?.showVerdict(message);
    if (message.type === "room") this.#showRoom(message);
    if (message.type === "closed") this.#showEnd(message);
  }

  /** @param {Room} room */
  #showRoom(room) {
    [this.room, this.#toldAt] = [room, Date.now()];
    if (!this.play) {
      this.play = new Play(byId("bar"), byId("felt"), room, (message) => this.link.send(message));
      if (this.table) this.play.showTable(this.table);
    }
    this.play.showRoom(room);
    const isOnItsWay = room.mode !== "friend" && room.wish !== "wait";
    const isPractising = Boolean(room.local?.showsCards) && room.stage === "waiting" && this.#isInMidRound;
    if (room.stage !== "waiting" || isOnItsWay || isPractising) panel.hide();
    else this.#showPanel(room);
    this.play.offerResuming(isPractising);
    dispatchEvent(new Event("seat"));
  }

  /** @param {Room} room */
  #showPanel(room) {
    const [words, { local, ways }] = [panelWords(room, this.table), this];
    /** @type {Button[]} */
    const wishes = (words.wishes ?? []).map(([label, wish]) => [
      label,
      !room.friend && (wish === "new" || room.game?.phase === "over") ? ways.newGame : () => this.want(wish),
    ]);
    const {
      buttons,
      remarks = [],
      isTriumph,
    } = local?.game.phase === "over" ? ways.after(local) : { buttons: wishes };
    /** @type {Button} */
    const wayOut = room.mode === "friend" ? ["Leave", ways.leave] : ["Menu", ways.menu];
    panel.show(
      { ...words, remarks: [...(words.remarks ?? []), ...remarks], isTriumph },
      [...buttons, wayOut],
      {
        invitation: room.invitation,
        endsAt: room.secondsLeft && this.#toldAt + 1000 * room.secondsLeft,
        showsWait: room.friend?.isHere === false,
      },
    );
  }

  /** @param {{reason: string, isElsewhere?: boolean}} ending */
  #showEnd({ reason, isElsewhere }) {
    [this.isClosed, this.isElsewhere] = [true, Boolean(isElsewhere)];
    if (!this.room) return this.ways.quit(reason);
    this.play?.stop();
    this.play?.offerResuming(false);
    if (isElsewhere && this.link instanceof Connection) {
      const { game } = this.link.hello;
      return panel.show({ title: reason }, [
        ["Play here", () => this.ways.join(game)],
        ["Menu", () => this.ways.quit()],
      ]);
    }
    const result = panel.words?.figures ? panel.words : null;
    /** @type {Button[]} */
    const again = this.room.mode === "friend" ? [] : [["New game", this.ways.newGame]];
    panel.show({ title: "The game has ended", ...result, remarks: [reason] }, [
      ...again,
      ["Menu", () => this.ways.quit()],
    ]);
    dispatchEvent(new Event("seat"));
  }

  /** @param {boolean} isAnswering */
  #showLoss(isAnswering) {
    if (this.play?.isRunning) this.#toldAt = Date.now(); // The wait begins with the pause.
    this.play?.stop();
    const remarks = [
      isAnswering ? "The server answers, but the game’s WebSocket does not get through." : "Trying again…",
    ];
    const endsAt = this.room?.secondsLeft && this.#toldAt + 1000 * this.room.secondsLeft;
    panel.show({ title: "No connection", remarks }, [["Leave", this.ways.leave]], {
      endsAt,
      showsWait: true,
    });
  }
}
