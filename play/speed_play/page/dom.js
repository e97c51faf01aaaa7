// Small ways of making and finding elements. Text is only ever set as text.

import { add } from "./table.js";

/** @typedef {[label: string, action: () => unknown]} Button */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function emptied(id) {
  byId(id).replaceChildren();
  return byId(id);
}

/** @param {Element} parent @param {Button} button */
export function addButton(parent, [label, action], classes = "") {
  return Object.assign(add(parent, "button", classes, label), { type: "button", onclick: action });
}

/** @param {Element} parent @param {string[][]} figures */
export function addFigures(parent, figures) {
  for (const [caption, figure] of figures) {
    const cell = add(parent, "div");
    add(cell, "dt", "", caption);
    add(cell, "dd", "", figure);
  }
}

/** One of several to pick from: a name over a note, and perhaps more at its end.
 * @param {Element} parent @param {Button} button @param {string} note @param {boolean} isChosen */
export function addChoice(parent, [label, action], note, isChosen) {
  const button = addButton(parent, ["", action], "choice");
  const words = add(button, "span", "words");
  add(words, "bdi", "", label);
  add(words, "small", "", note);
  button.setAttribute("aria-pressed", `${isChosen}`);
  return button;
}

/** Fill an element anew, and leave the keyboard's focus at the same place in it.
 * @param {string} id @param {(element: HTMLElement) => void} fillIn */
export function refill(id, fillIn) {
  const buttons = () => [...byId(id).querySelectorAll("button")];
  const place = buttons().indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
  fillIn(emptied(id));
  buttons()[place]?.focus({ preventScroll: true });
}

/** The clipboard's newer interface is missing from a page on a home network. @param {string} id */
export function copyFrom(id) {
  /** @type {HTMLInputElement} */ (byId(id)).select();
  return document.execCommand("copy");
}

/** @param {string} name @param {string} text */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
