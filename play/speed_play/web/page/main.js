// The menu, the help, and the way from them to a game and back.

import { Connection, seatKey } from "./connection.js";
import { Game } from "./game.js";
import { byId, Panel } from "./panel.js";
import { Speaker } from "./sound.js";
import { add, paint } from "./table.js";

const CHOICES = "speed-choices";
const { body } = document;
const form = /** @type {HTMLFormElement} */ (byId("choices"));
const help = /** @type {HTMLDialogElement} */ (byId("help"));
const speaker = new Speaker((body.dataset.sounds ?? "").split(" "));
const panel = new Panel();
/** @type {{connection: Connection, game: Game} | null} */
let seat = null;
/** What the server has this page down as wanting. */
let ownWish = "wait";
let helpHasPaused = false;

function choices() {
  return /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
}

/** The opponent is remembered only while the server offers the same ones: its first may be the point of it. */
function offered() {
  return byId("opponents").textContent;
}

function restoreChoices() {
  const saved = JSON.parse(localStorage.getItem(CHOICES) ?? "{}");
  if (saved.offered !== offered()) saved.opponent = undefined;
  for (const name of ["rules", "opponent", "name", "tapping"]) {
    if (saved[name] !== undefined) Object.assign(form.elements.namedItem(name) ?? {}, { value: saved[name] });
  }
  Object.assign(form.elements.namedItem("strict") ?? {}, { checked: Boolean(saved.strict) });
}

function showMenu(notice = "") {
  seat?.connection.send({ type: "leave" });
  seat?.connection.close();
  seat?.game.stop();
  seat = null;
  body.classList.toggle("invited", location.hash.length > 1);
  body.dataset.rules = choices().rules;
  byId("notice").textContent = notice;
  [byId("menu").hidden, byId("game").hidden] = [false, true];
}

/** @param {string} wish */
function want(wish) {
  seat?.connection.send({ type: "want", wish });
}

/** @param {object} hello */
function takeSeat(hello) {
  /** @type {import("./panel.js").Button} */
  const menu = ["Menu", () => showMenu()];
  const game = new Game(byId("bar"), byId("felt"), speaker, (message) => connection.send(message));
  /** @type {import("./panel.js").Words | null} */
  let result = null;
  let mode = "";

  /** @param {any} message */
  function follow(message) {
    if (message.type === "table") game.showTable(message);
    if (message.type === "verdict") game.showVerdict(message);
    if (message.type === "room") {
      const { tapping } = choices();
      [mode, ownWish] = [message.mode, message.wish];
      body.dataset.rules = message.rules;
      game.showRoom(message, tapping ? tapping === "one" : message.rules === "quick");
      result = message.panel?.figures.length ? message.panel : null;
      if (!message.panel) return panel.hide();
      const buttons = message.panel.buttons.map((/** @type {string[]} */ [label, wish]) => [
        label,
        () => want(wish),
      ]);
      panel.show(message.panel, [...buttons, mode === "friend" ? ["Leave", menu[1]] : menu], message);
    }
    if (message.type === "closed") {
      if (!mode) return showMenu(message.reason);
      game.stop();
      /** @type {import("./panel.js").Button[]} */
      const again = mode === "friend" ? [] : [["New game", () => start(mode)]];
      panel.show({ title: "The game has ended", ...result, text: message.reason }, [...again, menu]);
    }
  }

  function lose() {
    game.stop();
    panel.show({ title: "No connection", text: "Trying again… A game waits 30 seconds for you." }, [menu]);
  }

  const connection = new Connection(hello, follow, lose);
  seat = { connection, game };
  panel.hide();
  [byId("menu").hidden, byId("game").hidden] = [true, false];
}

/** @param {string} mode */
function start(mode) {
  const { rules, opponent, strict, name } = choices();
  takeSeat({ type: "start", mode, rules, opponent, strict: Boolean(strict), name });
}

function showSound() {
  byId("sound").children[0].className = `icon icon-${speaker.isMuted ? "mute" : "sound"}`;
}

/** @type {Record<string, () => void>} */
const actions = {
  pause: () => want(ownWish === "wait" && !panel.words?.figures?.length ? "play" : "wait"),
  new: () => want("new"),
  share: () => panel.share(),
  sound() {
    speaker.switch();
    showSound();
  },
  help() {
    helpHasPaused = seat !== null && ownWish === "play";
    if (helpHasPaused) want("wait");
    help.showModal();
  },
};
/** @type {Record<string, string>} */
const SHORTCUTS = { p: "pause", escape: "pause", n: "new", m: "sound", f1: "help", "?": "help" };

for (const button of document.querySelectorAll("button")) {
  const action = actions[button.dataset.does ?? ""];
  if (action) button.onclick = action;
}
form.onchange = () => {
  body.dataset.rules = choices().rules;
  localStorage.setItem(CHOICES, JSON.stringify({ ...choices(), offered: offered() }));
};
form.onsubmit = (event) => {
  event.preventDefault();
  const invitation = location.hash.slice(1, 100);
  history.replaceState(null, "", "/");
  if (invitation) takeSeat({ type: "join", invitation, name: choices().name });
  else start(event.submitter?.getAttribute("value") ?? "bot");
};
byId("chapters").onchange = ({ target }) => {
  for (const chapter of /** @type {NodeListOf<HTMLElement>} */ (help.querySelectorAll(".chapter"))) {
    chapter.hidden = chapter.dataset.chapter !== /** @type {HTMLInputElement} */ (target).value;
  }
};
help.onclose = () => helpHasPaused && want("play");
addEventListener("keydown", (event) => {
  if (!seat || help.open || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  body.classList.add("has-keys");
  const action = actions[SHORTCUTS[event.key.toLowerCase()]];
  seat.game.key(event);
  if (!action || event.defaultPrevented) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", () => showMenu());
addEventListener("resize", () => seat?.game.hands.letGo());
for (const kind of ["contextmenu", "gesturestart", "wheel"]) {
  byId("felt").addEventListener(kind, (event) => event.preventDefault(), { passive: false });
}

body.classList.toggle("has-keys", matchMedia("(pointer: fine)").matches);
[48, 36, 11, 25, 39].forEach((face, place) => {
  const card = add(byId("fan"), "div", "card fanned");
  card.style.setProperty("--place", `${place - 2}`);
  paint(card, face);
});
restoreChoices();
showSound();
const key = seatKey.get();
if (key && location.hash.length <= 1) takeSeat({ type: "resume", key });
else showMenu();
