// The ladder: whom you have beaten, and who is next.

import { DATA, fill } from "../data.js";
import { addChoice, byId, emptied } from "../dom.js";
import { allRecords, climbed, gamesLike, standingOf } from "../kept/records.js";
import { settings } from "../kept/settings.js";
import { PLAYERS } from "../local/players.js";
import { ladderTerms } from "../local/terms.js";
import { add, clockText } from "../table.js";
import { seconds } from "../wording.js";
import { openDialog } from "./dialogs.js";
import { begin } from "./ways.js";

export function openLadder() {
  const [games, { ruleSet }, list] = [allRecords(), settings, emptied("rungs")];
  const [beaten, top] = [climbed(games), DATA.ladder.length - 1];
  byId("ladder-standing").textContent = `${beaten} of ${top + 1} beaten`;
  byId("ladder-text").textContent = fill(DATA.phrases.ladder, { rules: ruleSet });
  for (let place = top; place >= 0; place--) {
    const { id, note } = DATA.ladder[place];
    const { label = "", reflexes } = PLAYERS.get(id) ?? {};
    const { bestMs } = standingOf(gamesLike(games, { ruleSet, isSameRank: false, opponent: id }));
    const words = bestMs < Infinity ? fill(DATA.phrases.old_best, { time: clockText(bestMs) }) : note;
    const row = addChoice(list, [label, () => begin(() => ladderTerms(id))], words, place === beaten);
    row.disabled = place > beaten;
    row.prepend(add(row, "b", "number", `${place + 1}`));
    add(row, "span", "aside", seconds(reflexes?.reaction_ms ?? 0));
    add(row, "span", `icon icon-${place < beaten ? "check" : row.disabled ? "lock" : "play"}`);
  }
  openDialog("ladder");
  const next = /** @type {HTMLElement} */ (list.children[top - Math.min(beaten, top)]);
  next.focus();
  next.scrollIntoView({ block: "center" });
}
