// Joins the buttons and the keys to what they do, and opens the page where the player left it.

import { DATA } from "./data.js";
import { byId } from "./dom.js";
import { changeSettings, chosenRules, prizeInUse, settings } from "./kept/settings.js";
import { guidedTerms } from "./local/terms.js";
import { acceptInvitation, arrive, declineInvitation, invitation } from "./screens/arrival.js";
import { isDialogOpen, openDialog } from "./screens/dialogs.js";
import { openHelp } from "./screens/help.js";
import { openLadder } from "./screens/ladder.js";
import { drawMenu } from "./screens/menu.js";
import { askForCode, offerDailyDeal } from "./screens/offers.js";
import { drawOpponents } from "./screens/opponents.js";
import { openRecords } from "./screens/records.js";
import { drawSettings } from "./screens/settings.js";
import { backToTheTable, begin, beginFreeGame, isAtMenu, newGame, seat, showMenu } from "./screens/ways.js";

const { body } = document;

/** What the help and the list of opponents speak of. */
function termsInForce() {
  return seat?.room && seat.canGoOn && !isAtMenu()
    ? seat.room
    : { ruleSet: settings.ruleSet, rules: chosenRules() };
}

/** @type {Record<string, () => unknown>} */
const ACTIONS = {
  play: () => beginFreeGame("bot"),
  device: () => beginFreeGame("device"),
  friend: () => beginFreeGame("friend"),
  guided: () => begin(guidedTerms),
  join: acceptInvitation,
  decline: () => declineInvitation(),
  back: backToTheTable,
  ladder: openLadder,
  daily: offerDailyDeal,
  challenge: () => askForCode(),
  records: () => openRecords(),
  settings: () => openDialog("settings"),
  opponents: () => openDialog("opponents"),
  help: () => openHelp(termsInForce()),
  menu: () => showMenu(),
  new: newGame,
  level: () => byId("level").hidden || openDialog("opponents"),
  hint: () => seat?.hint(),
  pause: () => seat?.switchPause(),
  sound: () => changeSettings({ hasSound: !settings.hasSound }),
};
/** @type {Record<string, string>} */
const SHORTCUTS = {
  escape: "menu",
  n: "new",
  l: "level",
  h: "hint",
  p: "pause",
  m: "sound",
  f1: "help",
  "?": "help",
};

function draw() {
  for (const prize of DATA.prizes)
    body.classList.toggle(`${prize.setting}-${prize.name}`, prize === prizeInUse(prize.setting));
  body.classList.toggle("invited", Boolean(invitation));
  body.classList.toggle("muted", !settings.hasSound);
  body.classList.toggle("paused", Boolean(seat?.isPaused));
  byId("level").hidden = !(
    seat?.canChangeOpponent ||
    (seat?.room?.mode === "bot" && seat.local?.notes.terms.kind === "free" && !seat.canGoOn)
  );
  if (isAtMenu()) drawMenu();
  drawOpponents(termsInForce().ruleSet);
  byId("now-playing").textContent = seat?.canChangeOpponent ? `You are playing ${seat.room?.names[1]}.` : "";
  drawSettings();
}

/** @param {KeyboardEvent} event */
function takeKey(event) {
  const isTyping =
    event.target instanceof HTMLInputElement && event.target.type === "text" && !event.target.readOnly;
  if (isTyping || isDialogOpen() || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  body.classList.add("has-keys");
  // A keyboard with no Latin letters goes by the keys' places.
  const name = (/^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  let action = SHORTCUTS[name];
  if (isAtMenu())
    action =
      name === "escape" && seat?.hasAWayBack && !invitation
        ? "back"
        : ["help", "sound"].includes(action)
          ? action
          : "";
  else seat?.play?.key(event);
  if ([" ", "enter"].includes(name) && !isAtMenu() && seat?.isPaused && event.target === body)
    action = "pause";
  if (!action || event.defaultPrevented) return;
  event.preventDefault();
  ACTIONS[action]();
}

for (const button of /** @type {NodeListOf<HTMLButtonElement>} */ (
  document.querySelectorAll("[name=does]")
)) {
  button.onclick = ({ detail: clicks }) => {
    if (clicks) button.blur(); // Or Space would press it again.
    ACTIONS[button.value]();
  };
}
for (const kind of ["contextmenu", "gesturestart", "wheel"]) {
  byId("felt").addEventListener(kind, (event) => event.preventDefault(), { passive: false });
}
addEventListener("keydown", takeKey);
addEventListener("resize", () => seat?.play?.hands.letGo());
addEventListener("seat", draw);
addEventListener("settings", () => {
  seat?.play?.showRoom();
  draw();
});

body.classList.toggle("has-keys", matchMedia("(pointer: fine)").matches);
// The newest things that the page needs. Without them, it goes on showing which browsers have them.
if ("HTMLDialogElement" in window && "structuredClone" in window && CSS.supports("rotate", "1deg")) {
  arrive();
}
