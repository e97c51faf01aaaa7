// Who this is to the server, and at which game. The address names the game, so a reload or a link leads back to it.

import { DATA } from "../data.js";
import { IS, Shelf } from "../kept/shelf.js";

const LOOK_PATIENCE_MS = 3000;

/** 128 random bits. */
export function newKey() {
  const text = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(16))));
  return text.replaceAll("+", "-").replaceAll("/", "_").slice(0, 22);
}

/** @param {any} stored @returns {{person: string, game: string}} */
function takeSeatKeys({ person, game }) {
  return { person: IS.text(person) ? person : "", game: IS.text(game) ? game : "" };
}

export const seatShelf = new Shelf("speed-page-seat", takeSeatKeys, {});

/** The same in every tab of a browser. The tab's history has it too, in case storage is blocked. */
export function personKey() {
  const person = history.state?.person || seatShelf.read().person || newKey();
  if (!seatShelf.read().person) seatShelf.change((kept) => Object.assign(kept, { person }));
  if (!history.state) history.replaceState({ person }, "");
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

/** Behind a proxy, the server's secret or an invitation. */
function ticket() {
  return keyInAddress("key") || gameInAddress();
}

/** Empty for none. @param {string} game */
export function putInAddress(game) {
  const key = DATA.needsKey && ticket() !== game ? ticket() : "";
  const query = Object.entries({ key, game }).filter(([, value]) => value);
  const search = query.length ? `?${new URLSearchParams(query)}` : "";
  history.replaceState(history.state, "", location.pathname + search + location.hash);
}

/** @param {string} path */
export function serverUrl(path) {
  return `${location.origin}/${path}${DATA.needsKey ? `?key=${ticket()}` : ""}`;
}

/**
 * What that game is to this person: `yours`, `open`, `taken` or `ended`, with a `text` to show. It is `refused` if
 * this page may not ask, and `stale` if the server now has another. It throws if no answer comes.
 * @param {string} game @returns {Promise<{state: string, text: string}>}
 */
export async function lookAt(game) {
  const patience = new AbortController();
  setTimeout(() => patience.abort(), LOOK_PATIENCE_MS);
  const headers = { "Speed-Game": game, "Speed-Person": personKey(), "Speed-Origin": location.origin };
  const answer = await fetch(serverUrl("look"), { headers, signal: patience.signal });
  if (answer.status === 403) return { state: "refused", text: (await answer.text()).slice(0, 200) };
  const found = await answer.json();
  const text = "The server has been started again, with other settings. Load this page again.";
  return found.stamp === DATA.stamp ? found : { state: "stale", text };
}
