// The ladder's animals at the table, as in common/animals.py.

import { DATA } from "../data.js";
import { byId } from "../dom.js";

/** From 0, or -1 for an opponent that is none of them. @param {string | null | undefined} opponent */
export function placeOnLadder(opponent) {
  return DATA.ladder.findIndex((/** @type {{id: string}} */ { id }) => id === opponent);
}

/** A copy of the one on the climb. @param {number} place */
export function faceOf(place) {
  return /** @type {Element} */ (byId("climb").querySelectorAll(".animal")[place].cloneNode(true));
}

/** @param {Element} face @param {string} mood */
export function showMood(face, mood) {
  face.querySelector("use")?.setAttribute("href", `#${mood}`);
  return face;
}

/** Of the far seat. @param {{frame: import("../table.js").Frame, winner: number | null}} table */
export function moodAt({ frame, winner }) {
  const lead = frame.seats[0].left - frame.seats[1].left;
  if (winner !== null) return winner ? "pleased" : "worried";
  return lead >= DATA.clearLead ? "pleased" : lead <= -DATA.clearLead ? "worried" : "calm";
}
