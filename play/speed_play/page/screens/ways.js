// The ways from the menu to a table and back, and from one game to the next.

import { DATA } from "../data.js";
import { byId, emptied } from "../dom.js";
import { savedGames } from "../kept/games.js";
import { changeSettings, chosenRules, houseRules, settings } from "../kept/settings.js";
import { freshGame } from "../local/game.js";
import { chosenOpponent } from "../local/players.js";
import { LocalRoom } from "../local/room.js";
import { ladderTerms, termsFor } from "../local/terms.js";
import { lookAt, newKey } from "../remote/address.js";
import { Connection } from "../remote/connection.js";
import { panel } from "../table/panel.js";
import { ask, closeDialogs, isDialogOpen } from "./dialogs.js";
import { Seat } from "./seat.js";
import { sequelOf } from "./sequel.js";

/**
 * @import {Terms} from "../kept/games.js"
 */

/** @type {Seat | null} */
export let seat = null;
/** An opponent, since the table was last in sight. */
let hasPicked = false;

/** @type {import("./seat.js").Ways} */
const WAYS = {
  menu: () => showMenu(),
  quit,
  leave,
  newGame,
  join,
  after: (local) => sequelOf(local, begin, newGame),
};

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

/** A game is not ended by one slip of a finger. */
function leave() {
  if (!seat?.room?.game || !seat.canGoOn) return quit();
  ask("Leave this game?", seat.room.friend ? "It ends for your friend too." : "You cannot come back to it.", [
    ["Stay"],
    ["Leave", () => quit()],
  ]);
}

function quit(notice = "") {
  seat?.leave();
  seat = null;
  takeUpSavedGame(null);
  showMenu(notice);
}

addEventListener("opponent", () => {
  hasPicked = true;
});
addEventListener("covering", () => {
  if (!isAtMenu() && !isDialogOpen() && hasPicked) followThePick();
  seat?.cover(isAtMenu() || isDialogOpen(), !isAtMenu() && isDialogOpen("question"));
});

/** An opponent that was picked while the table was covered takes over, if it can and the player means it. */
function followThePick() {
  hasPicked = false;
  const [{ id, entry }, terms] = [chosenOpponent(seat?.room?.ruleSet), seat?.local?.notes.terms];
  if (seat?.room?.mode !== "bot" || !seat.canGoOn || id === terms?.opponent) return;
  const change = () => seat?.link.send({ type: "opponent", id });
  if (!id || !terms || !seat.canChangeOpponent)
    seat.play?.view.say(1, "Your pick is for the next game", "", 2500);
  else if (!seat.isUnderWay()) begin(() => termsFor(id, { ruleSet: terms.ruleSet, rules: terms.rules }));
  else if (seat.local?.practice) change();
  else {
    const text = "Changing the opponent on the way makes this game practice.";
    ask(`Play ${entry.label} now?`, text, [["From the next game"], ["Now", change]]);
  }
}

/** @param {ConstructorParameters<typeof Seat>[0]} connect */
function sitDown(connect, screen = "game") {
  seat?.leave();
  seat = null;
  closeDialogs();
  panel.hide();
  byId("notice").textContent = "";
  for (const id of ["bar", "felt"]) emptied(id);
  [seat, hasPicked] = [new Seat(connect, WAYS), false];
  showScreen(screen);
  return seat;
}

/** A game of the page's own is only put aside, since the server may have no seat. */
function putAside() {
  if (!(seat?.local && seat.isUnderWay())) return;
  seat.link.close();
  seat.play?.stop();
  seat = null;
}

/** @param {{type: string, game: string, [more: string]: unknown}} hello */
function sitAtTheServer(hello, beforehand = () => {}, screen = "game") {
  putAside();
  afterLeaving(() => {
    beforehand();
    sitDown((onMessage, onLost) => new Connection(hello, onMessage, onLost), screen);
  });
}

/** It asks first if that would throw a game away. @param {() => void} goOn */
function afterLeaving(goOn) {
  if (!seat?.isUnderWay()) return goOn();
  let text = DATA.home === "study" ? "It is kept as a game that you left." : DATA.phrases.leaving;
  if (seat.room?.invitation) text = "Your invitation will stop working.";
  else if (seat.room?.friend) text = "It ends for your friend too.";
  else if (seat.isOnlyTry)
    text = seat.local?.notes.terms.day
      ? DATA.phrases.leaving_the_daily
      : "It is your only try at this challenge.";
  ask("Leave this game?", text, [
    ["Keep playing"],
    [seat.room?.mode === "friend" ? "Leave" : "New game", goOn],
  ]);
}

/** The terms are made at the last moment, since what was seen may change while a question is open.
 * @param {() => Terms} makeTerms */
export function begin(makeTerms) {
  afterLeaving(() => {
    sitDown((onMessage) => new LocalRoom(freshGame(makeTerms()), onMessage)).want("play");
    if (!settings.knowsTheGame) changeSettings({ knowsTheGame: true });
    // The server may since have been started again for a study, or with other players. A reload loses nothing.
    if (DATA.home !== "file")
      lookAt("").then(
        ({ state }) => state === "stale" && location.reload(),
        () => {},
      );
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
  sitAtTheServer({
    type: "start",
    game: newKey(),
    mode,
    rules,
    opponent: entry.label,
    strict,
    ...names,
    house_rules: houseRules(),
  });
}

/** For one's own seat, or a friend's free one. @param {string} game */
export function join(game, beforehand = () => {}) {
  sitAtTheServer({ type: "join", game, name: settings.name.trim() }, beforehand);
}

/** One's own, behind the menu. @param {string} game */
export function holdSeat(game) {
  sitAtTheServer({ type: "join", game, name: "" }, undefined, "menu");
}

/** Whether it is on the table or was put aside. @param {import("../kept/games.js").SavedGame} saved */
export function goOnWith(saved) {
  if (seat?.local?.notes.key === saved.key) return backToTheTable();
  afterLeaving(() => sitDown((onMessage) => new LocalRoom(saved, onMessage)));
}

export function newGame() {
  const { room, local, isClosed } = seat ?? {};
  const terms = local?.notes.terms;
  if (seat?.isElsewhere) return;
  if (room?.mode === "friend" && !isClosed) seat?.want("new");
  else if (terms?.kind === "ladder") begin(() => ladderTerms(`${terms.opponent}`, terms.ruleSet));
  else beginFreeGame(room?.mode ?? "bot");
}

/** The game with that key opens at the table. Any other that was left unfinished waits behind the menu.
 * @param {string | null} own */
export function takeUpSavedGame(own) {
  const games = savedGames().filter(({ terms }) => DATA.home !== "study" || terms.kind === "guided");
  const unfinished = games.filter(({ isOver, terms }) => !isOver && terms.kind !== "guided");
  let notice = "";
  for (const saved of [...games.filter((game) => game.key === own), ...unfinished]) {
    try {
      return void sitDown(
        (onMessage) => new LocalRoom(saved, onMessage),
        saved.key === own ? "game" : "menu",
      );
    } catch (error) {
      if (saved.key === own)
        notice = `Your last game cannot go on here: ${/** @type {Error} */ (error).message}.`;
    }
  }
  showMenu(notice);
}
