// The panel over a table that is waiting: an invitation, a pause or a result.

import { DATA } from "../data.js";
import { addButton, addFigures, byId, copyFrom, emptied } from "../dom.js";
import { add } from "../table.js";

/** @import {Invitation} from "../messages.js" */

class Panel {
  /** @type {import("./panel_words.js").Words | null} */
  words = null;
  #countdown = 0;
  #quiet = 0;
  #fingers = new Set();

  constructor() {
    for (const kind of ["pointerdown", "pointerup", "pointercancel"]) {
      addEventListener(kind, (event) => this.#follow(/** @type {PointerEvent} */ (event)), { capture: true });
    }
    byId("copy-link").onclick = () => {
      if (copyFrom("link")) byId("copy-link").textContent = "Copied";
    };
  }

  hide() {
    this.words = null;
    byId("veil").hidden = true;
    byId("felt").classList.remove("veiled");
  }

  /** The first button is the one that Enter presses, unless it is the only one, and so the way out.
   * @param {import("./panel_words.js").Words & {isTriumph?: boolean}} words @param {import("../dom.js").Button[]} buttons
   * @param {{invitation?: Invitation | null, secondsLeft?: number | null}} more */
  show(words, buttons, { invitation, secondsLeft } = {}) {
    const { title, figures = [], remarks = [] } = words;
    const { classList } = byId("panel");
    if (!figures.length) classList.remove("too-soon");
    else if (!this.words) this.#waitForQuiet();
    this.words = words;
    byId("veil").hidden = false;
    byId("felt").classList.toggle("veiled", !figures.length);
    classList.toggle("good", Boolean(words.isGood));
    classList.toggle("triumph", Boolean(words.isTriumph));
    byId("title").textContent = title;
    byId("far-title").textContent =
      figures.length && document.querySelector(".turned") ? `${title} · ${figures[0][1]}` : "";
    addFigures(emptied("figures"), figures);
    emptied("remarks");
    for (const remark of remarks) add(byId("remarks"), "p", "", remark);
    this.#showInvitation(invitation);
    this.#countDown(secondsLeft);
    emptied("buttons");
    buttons.forEach((button, place) => {
      const isPrimary = place === 0 && buttons.length > 1;
      const element = addButton(byId("buttons"), button, isPrimary ? "primary" : "");
      if (isPrimary) element.focus({ preventScroll: true });
    });
  }

  /** Fingers that are still playing keep a result's buttons away. @param {PointerEvent} event */
  #follow({ type, pointerId, isPrimary }) {
    if (type === "pointerdown" && isPrimary) this.#fingers.clear(); // In case one was lifted unseen.
    if (type === "pointerdown") this.#fingers.add(pointerId);
    else this.#fingers.delete(pointerId);
    if (byId("panel").classList.contains("too-soon")) this.#waitForQuiet();
  }

  #waitForQuiet() {
    const { classList } = byId("panel");
    classList.add("too-soon");
    clearTimeout(this.#quiet);
    if (!this.#fingers.size)
      this.#quiet = window.setTimeout(() => classList.remove("too-soon"), DATA.gestures.quiet_ms);
  }

  /** @param {Invitation | null | undefined} invitation */
  #showInvitation(invitation) {
    byId("invitation").hidden = !invitation;
    if (!invitation) return;
    Object.assign(byId("qr-code"), { src: invitation.code, hidden: invitation.isLocal });
    Object.assign(byId("link"), { value: invitation.link });
    byId("only-here").hidden = !invitation.isLocal;
    byId("copy-link").textContent = "Copy the link";
  }

  /** @param {number | null | undefined} left */
  #countDown(left) {
    clearTimeout(this.#countdown);
    byId("countdown").textContent = left ? `The game waits ${Math.ceil(left)} s more.` : "";
    if (left) this.#countdown = window.setTimeout(() => this.#countDown(Math.max(left - 1, 0)), 1000);
  }
}

export const panel = new Panel();
