// The ways from the menu to a table and back, and from one game to the next.

import { DATA } from "../data.js";
import { byId, download, emptied } from "../dom.js";
import { savedGames } from "../kept/games.js";
import { allRecords, climbed } from "../kept/records.js";
import { changeSettings, chosenRules, houseRules, settings } from "../kept/settings.js";
import { keeping } from "../kept/shelf.js";
import { freshGame } from "../local/game.js";
import { chosenOpponent, PLAYERS } from "../local/players.js";
import { remarksOn } from "../local/remarks.js";
import { LocalRoom } from "../local/room.js";
import { ladderTerms, termsFor } from "../local/terms.js";
import { lookAt, newKey } from "../remote/address.js";
import { Connection } from "../remote/connection.js";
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
/** An opponent, since the table was last in sight. */
let hasPicked = false;

const WAYS = { menu: () => showMenu(), quit, leave, newGame, after, join };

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

/** A match between friends is not ended by one slip of a finger. */
function leave() {
  if (!seat?.room?.game || !seat.canGoOn) return quit();
  ask("Leave this game?", "It ends for your friend too.", [["Stay"], ["Leave", () => quit()]]);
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

/** A game of the page's own is only put aside, since the server may have no seat. @param {{type: string, game: string, [more: string]: unknown}} hello */
function sitAtTheServer(hello) {
  if (seat?.local && seat.isUnderWay()) {
    seat.link.close();
    seat.play?.stop();
    seat = null;
  }
  afterLeaving(() => sitDown((onMessage, onLost) => new Connection(hello, onMessage, onLost)));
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
  ask("Leave this game?", text, [["Keep playing"], ["New game", goOn]]);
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
export function join(game) {
  sitAtTheServer({ type: "join", game, name: settings.name.trim() });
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
  const { terms, earlierOpponents } = local.notes;
  const [record, { remarks, isTriumph }] = [local.record(), remarksOn(local)];
  if (terms.kind === "guided")
    return { remarks, buttons: DATA.ladder.length ? [nextRung(settings.ruleSet)] : [] };
  if (isTriumph && !panel.words) sound("best");
  const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const isFree = terms.kind === "free" || terms.kind === "ladder";
  const again = isFree ? "Play again" : `Play ${chosenOpponent().entry.label}`;
  const rung = record ? climbed([record]) : 0;
  /** @type {Button[]} */
  const buttons = [
    rung > 0 && rung < DATA.ladder.length ? nextRung(terms.ruleSet) : [again, newGame],
    ["Same deal", () => begin(() => ({ ...terms, isRepeat: true }))],
    ["Save replay", () => download(`speed-${stamp}.json`, local.replay())],
  ];
  if (record && !earlierOpponents.length)
    buttons.splice(record.daily ? 0 : 1, 0, ["Share", () => share(terms, record)]);
  return { buttons, isTriumph, remarks: record && keeping.trouble ? [...remarks, keeping.trouble] : remarks };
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
