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
    clearTimeout(this.#countdown);
    byId("veil").hidden = true;
    byId("felt").classList.remove("veiled");
  }

  /** The first button is the one that Enter presses, unless it is the only one, and so the way out.
   * @param {import("./panel_words.js").Words & {isTriumph?: boolean}} words @param {import("../dom.js").Button[]} buttons
   * @param {{invitation?: Invitation | null, endsAt?: number | null, showsWait?: boolean}} more */
  show(words, buttons, { invitation, endsAt, showsWait = false } = {}) {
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
    byId("last-words").replaceChildren(...(words.animal ?? []));
    addFigures(emptied("figures"), figures);
    emptied("remarks");
    for (const remark of remarks) add(byId("remarks"), "p", "", remark);
    this.#showInvitation(invitation);
    this.#countDown(endsAt, showsWait);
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

  /** By the calendar's clock, which runs on while a phone sleeps. The last two minutes are always shown.
   * @param {number | null | undefined} endsAt @param {boolean} isAlways */
  #countDown(endsAt, isAlways) {
    clearTimeout(this.#countdown);
    const left = Math.floor(((endsAt ?? 0) - Date.now()) / 1000);
    const text =
      left < 0
        ? "The game’s time has run out."
        : `The game waits ${left < 120 ? `${left} s` : `${Math.floor(left / 60)} minutes`} more.`;
    byId("countdown").textContent = endsAt && (isAlways || left < 120) ? text : "";
    if (endsAt) this.#countdown = window.setTimeout(() => this.#countDown(endsAt, isAlways), 1000);
  }
}

export const panel = new Panel();
