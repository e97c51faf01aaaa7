// A finished game as a challenge to send.

import { DATA } from "../data.js";
import { byId, copyFrom } from "../dom.js";
import { codeOf, LONGEST_TIME_MS } from "../local/challenge.js";
import { opponentOf } from "../local/players.js";
import { dailyLine } from "../local/remarks.js";
import { termsText } from "../table/panel_words.js";
import { clockText } from "../table.js";
import { seconds, setApart } from "../wording.js";
import { openDialog } from "./dialogs.js";

export const CHALLENGE_MARK = "#challenge=";

/** @param {import("../kept/games.js").Terms} terms */
export function challengeText({ opponent, ruleSet, rules }) {
  const { label = "", reflexes } = opponentOf(`${opponent}`) ?? {};
  return `${setApart(label)} at ${seconds(reflexes?.reaction_ms ?? 0)}. ${termsText({ ruleSet, rules })}.`;
}

/** Only a win that was no practice sets a time to beat.
 * @param {import("../kept/games.js").Terms} terms @param {import("../kept/records.js").GameRecord} record */
export function share(terms, record) {
  const { result, practice, timeMs } = record;
  const toBeatMs = result === "won" && !practice && timeMs <= LONGEST_TIME_MS ? timeMs : null;
  const code = codeOf(terms, toBeatMs);
  const dare = toBeatMs
    ? `Can you beat ${clockText(toBeatMs)} on my deal of Speed?`
    : "Can you win my deal of Speed?";
  const isHosted = location.protocol.startsWith("http") && !DATA.needsKey; // A link would give the key away.;
  const way = isHosted
    ? `${location.origin}${location.pathname}${CHALLENGE_MARK}${code}`
    : `Open Speed, press Challenge, and enter:\n${code}`;
  const lines = record.daily ? [dailyLine(record), way] : [dare, `Against ${challengeText(terms)}`, way];
  const text = lines.join("\n");
  Object.assign(byId("challenge-text"), { value: text });
  byId("challenge-needs").hidden = isHosted;
  byId("copy-challenge").textContent = "Copy";
  byId("copy-challenge").onclick = () => {
    if (copyFrom("challenge-text")) byId("copy-challenge").textContent = "Copied";
  };
  byId("send-challenge").hidden = !navigator.share;
  byId("send-challenge").onclick = () => navigator.share({ text }).catch(() => {}); // They thought better of it.
  openDialog("sharing");
}
