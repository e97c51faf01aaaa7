// Who this is to the server, and at which game. The address names the game, so a reload or a link leads back to it.

import { DATA } from "../data.js";
import { IS, Shelf } from "../kept/shelf.js";

const [LOOK_PATIENCE_MS, LEAVE_AGAIN_MS] = [3000, 1500];

/** 128 random bits. */
export function newKey() {
  const text = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(16))));
  return text.replaceAll("+", "-").replaceAll("/", "_").slice(0, 22);
}

/** `left` is a game that the server has yet to be told about leaving.
 * @param {any} stored @returns {{person: string, game: string, left: string}} */
function takeSeatKeys({ person, game, left }) {
  const key = (/** @type {string} */ value) => (IS.text(value) ? value : "");
  return { person: key(person), game: key(game), left: key(left) };
}

export const seatShelf = new Shelf("speed-page-seat", takeSeatKeys, {});

/** The same in every tab of a browser. The tab's history has it too, in case storage is blocked. */
export function personKey() {
  const person = history.state?.person || seatShelf.read().person || newKey();
  if (!seatShelf.read().person) seatShelf.change((kept) => Object.assign(kept, { person }));
  if (!history.state?.person) history.replaceState({ ...history.state, person }, "");
  return person;
}

/** Without what a chat program may have hung on to its end. @param {string} name */
function keyInAddress(name) {
  const given = DATA.home === "file" ? "" : (new URLSearchParams(location.search).get(name) ?? "");
  return /^[\w-]{0,22}/.exec(given)?.[0] ?? "";
}

export function gameInAddress() {
  return keyInAddress("game");
}

/** Behind a proxy. During a game it is out of the address, which a host may well send as the invitation. */
const secret = keyInAddress("key") || (history.state?.secret ?? "");
let lastGame = gameInAddress();

/** Empty for none. @param {string} game */
export function putInAddress(game) {
  lastGame = game || lastGame;
  const search = game ? `?game=${game}` : secret && `?key=${secret}`;
  history.replaceState({ ...history.state, secret }, "", location.pathname + search + location.hash);
}

/** @param {string} path */
export function serverUrl(path) {
  return `${location.origin}/${path}${DATA.needsKey ? `?key=${secret || lastGame}` : ""}`;
}

/**
 * What that game is to this person: `yours`, `open`, `taken` or `ended`, with a `text` to show. It is `refused` if
 * this page may not ask, and `stale` if the server now has another. It throws if no answer comes.
 * @param {string} game @returns {Promise<{state: string, text: string}>}
 */
export async function lookAt(game, isLeaving = false) {
  const patience = new AbortController();
  setTimeout(() => patience.abort(), LOOK_PATIENCE_MS);
  const headers = { "Speed-Game": game, "Speed-Person": personKey(), "Speed-Origin": location.origin };
  const answer = await fetch(serverUrl("look"), {
    method: isLeaving ? "DELETE" : "GET",
    headers,
    signal: patience.signal,
  });
  if (answer.status === 403) return { state: "refused", text: (await answer.text()).slice(0, 200) };
  const found = await answer.json();
  const text = "The server has been started again, with other settings. Load this page again.";
  return found.stamp === DATA.stamp ? found : { state: "stale", text };
}

/** A seat that was given up with no connection is given up as soon as there is one. */
export async function tellOfLeaving() {
  const { left } = seatShelf.read();
  if (!left) return;
  if (await lookAt(left, true).catch(() => null))
    seatShelf.change((kept) => kept.left === left && Object.assign(kept, { left: "" }));
  else setTimeout(tellOfLeaving, LEAVE_AGAIN_MS);
}
