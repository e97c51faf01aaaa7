// The ways from the menu to a table and back, and from one game to the next.

import { DATA } from "../data.js";
import { byId, download, emptied } from "../dom.js";
import { gameOfThisTab, savedGames } from "../kept/games.js";
import { allRecords, climbed } from "../kept/records.js";
import { changeSettings, chosenRules, houseRules, settings } from "../kept/settings.js";
import { keeping } from "../kept/shelf.js";
import { freshGame } from "../local/game.js";
import { chosenOpponent, PLAYERS } from "../local/players.js";
import { remarksOn } from "../local/remarks.js";
import { LocalRoom } from "../local/room.js";
import { ladderTerms, termsFor } from "../local/terms.js";
import { Connection, seatKey } from "../remote.js";
import { panel } from "../table/panel.js";
import { sound } from "../table/sound.js";
import { ask, closeDialogs, isDialogOpen } from "./dialogs.js";
import { Seat } from "./seat.js";
import { share } from "./sharing.js";

/**
 * @import {Button} from "../dom.js"
 * @import {Terms} from "../kept/games.js"
 */

/** @type {Seat | null} */
export let seat = null;
/** The opponent that was chosen when the table was last in sight. */
let lastChoice = "";

const WAYS = { menu: () => showMenu(), quit, newGame, after };

export function isAtMenu() {
  return document.body.dataset.screen === "menu";
}

/** @param {string} screen */
function showScreen(screen) {
  document.body.dataset.screen = screen;
  dispatchEvent(new Event("covering"));
  dispatchEvent(new Event("seat"));
}

export function showMenu(notice = "") {
  byId("notice").textContent = notice;
  showScreen("menu");
}

export function backToTheTable() {
  showScreen("game");
  seat?.resume();
}

function quit(notice = "") {
  seat?.leave();
  seat = null;
  showMenu(notice);
}

function choice() {
  const { entry, setMs } = chosenOpponent();
  return `${entry.label} ${setMs}`;
}

// An opponent that was picked while the table was covered takes over, if the game allows it.
addEventListener("covering", () => {
  const isCovered = isAtMenu() || isDialogOpen();
  if (!isCovered) {
    const { id } = chosenOpponent(seat?.room?.ruleSet);
    if (choice() !== lastChoice && id && seat?.canChangeOpponent) seat.link.send({ type: "opponent", id });
    lastChoice = choice();
  }
  seat?.cover(isCovered);
});

/** @param {ConstructorParameters<typeof Seat>[0]} connect */
function sitDown(connect, screen = "game") {
  seat?.leave();
  seat = null;
  closeDialogs();
  panel.hide();
  for (const id of ["bar", "felt"]) emptied(id);
  byId("resume").hidden = true;
  [seat, lastChoice] = [new Seat(connect, WAYS), choice()];
  showScreen(screen);
  return seat;
}

/** @param {object} hello */
function sitAtTheServer(hello) {
  sitDown((onMessage, onLost) => new Connection(hello, onMessage, onLost));
}

/** It asks first if that would throw a game away. @param {() => void} goOn */
function afterLeaving(goOn) {
  if (!seat?.isUnderWay) return goOn();
  const { leaving, leaving_the_daily } = DATA.phrases;
  const text = seat.room?.friend
    ? "It ends for your friend too."
    : seat.local?.notes.terms.day && seat.isOnlyTry
      ? leaving_the_daily
      : leaving;
  ask("Leave this game?", text, [["Keep playing"], ["New game", goOn]]);
}

/** The terms are made at the last moment, since what was seen may change while a question is open.
 * @param {() => Terms} makeTerms */
export function begin(makeTerms) {
  afterLeaving(() => {
    sitDown((onMessage) => new LocalRoom(freshGame(makeTerms()), onMessage)).want("play");
    if (!settings.knowsTheGame) changeSettings({ knowsTheGame: true });
  });
}

/** On the present settings: here if the page can run it, and otherwise on the server. @param {string} mode */
export function beginFreeGame(mode) {
  const { entry, id } = chosenOpponent();
  const isLocal =
    DATA.home !== "study" && !chosenRules().play_ahead && (mode === "device" || (mode === "bot" && id));
  if (isLocal) return begin(() => termsFor(mode === "bot" ? id : null));
  const { ruleSet: rules, isStrict: strict, name, secondName } = settings;
  const names = { name: name.trim(), second_name: secondName.trim() };
  afterLeaving(() =>
    sitAtTheServer({
      type: "start",
      mode,
      rules,
      opponent: entry.label,
      strict,
      ...names,
      house_rules: houseRules(),
    }),
  );
}

/** @param {string} invitation */
export function join(invitation) {
  afterLeaving(() => sitAtTheServer({ type: "join", invitation, name: settings.name.trim() }));
}

export function newGame() {
  const { room, local, isClosed } = seat ?? {};
  const terms = local?.notes.terms;
  if (room?.mode === "friend" && !isClosed) seat?.want("new");
  else if (terms?.kind === "ladder") begin(() => ladderTerms(`${terms.opponent}`, terms.ruleSet));
  else beginFreeGame(room?.mode ?? "bot");
}

/** @param {string} ruleSet @returns {Button} */
function nextRung(ruleSet) {
  const beaten = climbed(allRecords());
  const { id } = DATA.ladder[Math.min(beaten, DATA.ladder.length - 1)];
  return [
    `${beaten ? "Next" : "On to the ladder"}: ${PLAYERS.get(id)?.label}`,
    () => begin(() => ladderTerms(id, ruleSet)),
  ];
}

/** What a finished game offers, the likeliest first. @param {import("../local/game.js").LocalGame} local */
function after(local) {
  const { terms, hasChangedLevel } = local.notes;
  const [record, { remarks, isTriumph }] = [local.record(), remarksOn(local)];
  if (terms.kind === "guided")
    return { remarks, buttons: DATA.ladder.length ? [nextRung(settings.ruleSet)] : [] };
  if (isTriumph && !panel.words) sound("best");
  const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const rung = record ? climbed([record]) : 0;
  /** @type {Button[]} */
  const buttons = [
    rung > 0 && rung < DATA.ladder.length ? nextRung(terms.ruleSet) : ["Play again", newGame],
    ["Same deal", () => begin(() => ({ ...terms, isRepeat: true }))],
    ["Save replay", () => download(`speed-${stamp}.json`, local.replay())],
  ];
  if (record && !hasChangedLevel)
    buttons.splice(record.daily ? 0 : 1, 0, ["Share", () => share(terms, record)]);
  return { buttons, isTriumph, remarks: record && keeping.trouble ? [...remarks, keeping.trouble] : remarks };
}

/** This tab's own game opens at the table. Any other that was left unfinished waits behind the menu. */
export function openWhereLeft(mayShowTheTable = true) {
  const [key, own] = [DATA.home === "file" ? null : seatKey.get(), gameOfThisTab.get()];
  if (key && mayShowTheTable) return sitAtTheServer({ type: "resume", key });
  const games = savedGames().filter(({ terms }) => DATA.home !== "study" || terms.kind === "guided");
  const unfinished = games.filter(({ isOver, terms }) => !isOver && terms.kind !== "guided");
  for (const saved of [...games.filter((game) => game.key === own), ...unfinished]) {
    try {
      const screen = mayShowTheTable && saved.key === own ? "game" : "menu";
      return void sitDown((onMessage) => new LocalRoom(saved, onMessage), screen);
    } catch {
      // It is left for the page that has its opponent.
    }
  }
  showMenu();
}
