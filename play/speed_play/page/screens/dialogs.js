// The dialogs that open over the menu or the table. The seat follows the event `covering`.

import { addButton, byId, emptied } from "../dom.js";

for (const dialog of document.querySelectorAll("dialog"))
  dialog.onclose = () => dispatchEvent(new Event("covering"));

/** @param {string} id */
export function openDialog(id) {
  const dialog = /** @type {HTMLDialogElement} */ (byId(id));
  if (!dialog.open) dialog.showModal();
  dispatchEvent(new Event("covering"));
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** That one, or any. */
export function isDialogOpen(id = "") {
  return document.querySelector(`dialog${id && `#${id}`}[open]`) !== null;
}

/** The first answer is the one that Enter gives. Each closes the question, and Escape gives none.
 * @param {string} title @param {string} text @param {[label: string, action?: () => unknown][]} answers */
export function ask(title, text, answers) {
  byId("question-title").textContent = title;
  byId("question-text").textContent = text;
  emptied("answers");
  const buttons = answers.map(([label, action], place) => {
    const answer = () => {
      /** @type {HTMLDialogElement} */ (byId("question")).close();
      action?.();
    };
    return addButton(byId("answers"), [label, answer], place ? "" : "primary");
  });
  openDialog("question");
  buttons[0].focus();
}
