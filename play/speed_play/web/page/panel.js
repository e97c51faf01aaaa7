// The panel over a table that is waiting: an invitation, a pause or a result, in the server's words.

import { GESTURES } from "./hands.js";
import { add } from "./table.js";

/**
 * @typedef {{title: string, text?: string, figures?: string[][], isGood?: boolean}} Words
 * @typedef {{link: string, code: string, isLocal: boolean}} Invitation
 * @typedef {[label: string, action: () => void]} Button
 */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

export class Panel {
  /** @type {Words | null} */
  words = null;
  #shownAt = 0;
  #countdown = 0;

  hide() {
    this.words = null;
    byId("veil").hidden = true;
    byId("felt").classList.remove("veiled");
  }

  /** The last button is the way out. @param {Words} words @param {Button[]} buttons
   * @param {{invitation?: Invitation | null, secondsLeft?: number | null}} more */
  show(words, buttons, { invitation, secondsLeft } = {}) {
    if (!this.words) this.#shownAt = performance.now();
    this.words = words;
    const figures = words.figures ?? [];
    byId("veil").hidden = false;
    byId("felt").classList.toggle("veiled", !figures.length);
    byId("panel").classList.toggle("good", Boolean(words.isGood));
    byId("title").textContent = words.title;
    byId("far-title").textContent = figures.length && document.querySelector(".turned") ? words.title : "";
    byId("text").textContent = words.text ?? "";
    byId("figures").replaceChildren();
    for (const [caption, figure] of figures) {
      const cell = add(byId("figures"), "div");
      add(cell, "dt", "", caption);
      add(cell, "dd", "", figure);
    }
    this.#showInvitation(invitation);
    this.#countDown(secondsLeft);
    byId("buttons").replaceChildren();
    buttons.forEach(([label, action], place) => {
      const isPrimary = place === 0 && buttons.length > 1;
      const button = add(byId("buttons"), "button", isPrimary ? "primary" : "", label);
      button.onclick = () =>
        (figures.length && performance.now() - this.#shownAt < GESTURES.late_tap_ms) || action();
      if (isPrimary) button.focus({ preventScroll: true });
    });
  }

  /** A page on a home network is not secure in the browser's eyes, so it may lack the newer ways. */
  share() {
    const link = /** @type {HTMLInputElement} */ (byId("link"));
    link.select();
    if (document.execCommand("copy")) byId("share").textContent = "Copied";
  }

  /** @param {Invitation | null | undefined} invitation */
  #showInvitation(invitation) {
    byId("invitation").hidden = !invitation;
    if (!invitation) return;
    Object.assign(byId("code"), { src: invitation.code, hidden: invitation.isLocal });
    Object.assign(byId("link"), { value: invitation.link });
    byId("local").hidden = !invitation.isLocal;
    byId("share").textContent = "Copy the link";
  }

  /** @param {number | null | undefined} seconds */
  #countDown(seconds) {
    clearTimeout(this.#countdown);
    byId("countdown").textContent = seconds ? `The game waits ${Math.ceil(seconds)} s more.` : "";
    if (seconds) this.#countdown = window.setTimeout(() => this.#countDown(Math.max(seconds - 1, 0)), 1000);
  }
}
